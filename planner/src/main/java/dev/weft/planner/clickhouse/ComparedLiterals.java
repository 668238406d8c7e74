package dev.weft.planner.clickhouse;

import dev.weft.block.Field;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.physical.PlanParameter;
import dev.weft.planner.logical.Parameterization;
import dev.weft.planner.logical.Scalar;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.Query;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes parameters of the literals that WHERE compares with a column. A query tree does not say
 * where a constant was written, so a literal is known by its value, and is free only if every
 * constant of that value in the tree became a parameter.
 */
final class ComparedLiterals implements Parameterization {
  private static final Set<Operator> COMPARISONS =
      EnumSet.of(
          Operator.EQUALS,
          Operator.NOT_EQUALS,
          Operator.LESS,
          Operator.LESS_OR_EQUALS,
          Operator.GREATER,
          Operator.GREATER_OR_EQUALS,
          Operator.BETWEEN);

  private record Site(int literal, Scalar.Parameter parameter) {}

  /** The index of each literal that may become a parameter. */
  private final Map<Value, Integer> candidates = new HashMap<>();

  private final List<Site> sites = new ArrayList<>();
  private final Set<Integer> liftedNodes = new HashSet<>();
  private final BitSet free = new BitSet();
  private final List<Expression.Literal> written;
  private final boolean utc;

  /**
   * @param utc whether the session leaves times in their own zones
   */
  ComparedLiterals(Query query, List<Expression.Literal> written, boolean utc) {
    this.written = written;
    this.utc = utc;
    if (written.isEmpty()) {
      return;
    }
    Set<Integer> compared =
        query
            .find(Query.Select.class)
            .flatMap(select -> Stream.ofNullable(select.where()))
            .flatMap(where -> where.find(Expression.Operation.class))
            .filter(
                test ->
                    COMPARISONS.contains(test.operator())
                        && test.operands().getFirst() instanceof Expression.Name)
            .flatMap(test -> test.operands().stream())
            .filter(Expression.Literal.class::isInstance)
            .map(literal -> literal.span().start())
            .collect(Collectors.toSet());
    Set<Value> repeated = new HashSet<>();
    for (int index = 0; index < written.size(); index++) {
      Value value = constant(written.get(index)).map(Scalar.Constant::value).orElse(Value.NULL);
      if (candidates.put(value, index) != null
          || !compared.contains(written.get(index).span().start())) {
        repeated.add(value);
      }
    }
    candidates.keySet().removeAll(repeated);
    candidates.remove(Value.NULL);
  }

  private static Optional<Scalar.Constant> constant(Expression.Literal literal) {
    if (literal.kind() == Expression.Literal.Kind.STRING) {
      return Optional.of(new Scalar.Constant(new Value.Bytes(literal.bytes()), Types.STRING));
    }
    return Optional.ofNullable(
        literal.text().matches("0|[1-9]\\d{0,19}")
            ? new Scalar.Constant(
                new Value.Whole(new BigInteger(literal.text())), new Type.Int(128, true))
            : null);
  }

  /**
   * The constant of a comparison with a column, in that column's type: as a parameter, if its node
   * is a candidate.
   */
  Scalar lift(QueryTree node, Scalar.Constant converted) {
    Integer literal =
        node.is("CONSTANT") && node.child("EXPRESSION").isEmpty()
            ? candidates.get(valueOf(node))
            : null;
    if (literal == null
        || !valueAs(written.get(literal), converted.type())
            .equals(Optional.of(converted.value()))) {
      return converted;
    }
    liftedNodes.add(node.id);
    for (Site site : sites) {
      if (site.literal() == literal && site.parameter().type().equals(converted.type())) {
        return site.parameter();
      }
    }
    sites.add(
        new Site(
            literal,
            new Scalar.Parameter(
                new PlanParameter(PlanParameter.Source.LITERAL, converted.type(), sites.size()),
                converted.value())));
    return sites.getLast().parameter();
  }

  private static Value valueOf(QueryTree node) {
    return Constants.simple(node).map(Scalar.Constant::value).orElse(Value.NULL);
  }

  /**
   * Settles which literals are free, once the tree is bound. One that names a column of the result
   * is not.
   */
  void finish(QueryTree root, List<Field> fields) {
    sites.forEach(site -> free.set(site.literal()));
    if (!free.isEmpty()) {
      root.all()
          .filter(node -> node.is("CONSTANT") && !liftedNodes.contains(node.id))
          .flatMap(node -> Stream.ofNullable(candidates.get(valueOf(node))))
          .forEach(free::clear);
    }
    if (fields.stream().anyMatch(field -> field.name().contains("SELECT"))) {
      free.clear();
    }
  }

  private Optional<Value> valueAs(Expression.Literal literal, Type type) {
    return constant(literal)
        .flatMap(constant -> Predicates.as(constant, type, utc))
        .map(Scalar.Constant::value);
  }

  @Override
  public BitSet free() {
    return free;
  }

  @Override
  public List<Value> values() {
    return sites.stream().map(site -> site.parameter().example()).toList();
  }

  @Override
  public Optional<List<Value>> valuesFor(List<Expression.Literal> others) {
    List<Value> values =
        sites.stream()
            .flatMap(site -> valueAs(others.get(site.literal()), site.parameter().type()).stream())
            .toList();
    return values.size() == sites.size() ? Optional.of(values) : Optional.empty();
  }
}
