package dev.weft.planner.bind;

import com.google.common.base.Suppliers;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.PlanParameter;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.desugar.Literals;
import dev.weft.planner.function.EngineFunctions;
import dev.weft.planner.logical.CollationKeys;
import dev.weft.planner.logical.Planning;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.tree.Expression.Literal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Makes parameters of the constants that WHERE and ON compare with stored columns, so that one plan
 * serves other values. No later step can fold such a comparison, so the value shapes only
 * estimates. A literal that is used in any other way is not free to change.
 */
public final class LiftedLiterals {
  private static final List<String> ARITHMETIC = List.of("plus", "minus", "multiply", "negate");

  /**
   * A comparison, of which one side is constant, and the parameter that stands for that side. The
   * subject is the column, or its collation key.
   */
  private record Site(
      Kernel comparison,
      Variable column,
      Scalar subject,
      Term constant,
      Scalar.Parameter parameter) {}

  private final String sql;
  private final List<Literal> literals;
  private final Map<Integer, Integer> literalAt = new HashMap<>();
  private final Map<Scalar.Constant, Scalar.Parameter> parameters = new LinkedHashMap<>();
  private final List<Site> sites = new ArrayList<>();
  private final BitSet lifted = new BitSet();
  private final BitSet fixed = new BitSet();
  private final Set<Term> fixedTerms = Collections.newSetFromMap(new IdentityHashMap<>());
  private int suspended;

  /** Lifts only these of the statement's numbers and strings. */
  public LiftedLiterals(String sql, List<Literal> literals) {
    this.sql = sql;
    this.literals = literals;
    literals.forEach(literal -> literalAt.put(literal.span().start(), literalAt.size()));
  }

  public static LiftedLiterals none() {
    return new LiftedLiterals("", List.of());
  }

  /** The literals that may differ in another statement with the same plan. */
  public BitSet free() {
    BitSet free = (BitSet) lifted.clone();
    free.andNot(fixed);
    return free;
  }

  /** The parameters' values in this statement. */
  public List<Value> values() {
    return parameters.keySet().stream().map(Scalar.Constant::value).toList();
  }

  /**
   * The parameters' values in a statement that differs only in its free literals, by the steps that
   * binding it would take. Empty if those lead to other comparisons, or fail.
   */
  public Optional<List<Value>> valuesFor(
      List<Literal> others, EngineFunctions functions, Planning planning) {
    Supplier<Binding> binding =
        Suppliers.memoize(
            () ->
                new Binding(
                    functions,
                    planning,
                    none(),
                    planning.session().settings().get(Settings.SQL_DIALECT)));
    Value[] values = new Value[parameters.size()];
    for (Site site : sites) {
      int index = site.parameter().slot().literal();
      Optional<Value> value =
          isRespelt(site.constant(), others)
              ? valueAt(site, others, binding.get())
              : Optional.of(site.parameter().example());
      if (value.isEmpty() || (values[index] != null && !values[index].equals(value.get()))) {
        return Optional.empty();
      }
      values[index] = value.get();
    }
    return Optional.of(List.of(values));
  }

  /**
   * The comparison, with its constant side as a parameter if that is possible. Equal constants get
   * one parameter, so that equal conditions stay equal.
   */
  Scalar lift(Scalar test, Kernel comparison, Variable column, Term constant) {
    if (!Scalars.is(test, comparison)
        || !CollationKeys.source(test.arguments().getFirst()).equals(column)
        || !(test.arguments().getLast() instanceof Scalar.Constant value)) {
      fix(constant);
      return test;
    }
    Scalar.Parameter parameter =
        parameters.computeIfAbsent(
            value,
            _ ->
                new Scalar.Parameter(
                    new PlanParameter(
                        PlanParameter.Source.LITERAL, value.type(), parameters.size()),
                    value.value()));
    sites.add(new Site(comparison, column, test.arguments().getFirst(), constant, parameter));
    markLifted(constant);
    return Scalars.test(comparison, test.arguments().getFirst(), parameter);
  }

  /** Whether a term is arithmetic on literals, and could be lifted here. */
  boolean mayLift(Term term) {
    return suspended == 0
        && !literals.isEmpty()
        && term.place().sql().equals(sql)
        && isConstant(term);
  }

  /** Keeps the term's literals as they are. */
  void fix(Term term) {
    if (!literals.isEmpty() && fixedTerms.add(term)) {
      indexOf(term).ifPresent(fixed::set);
      term.operands().forEach(this::fix);
    }
  }

  /** For a subquery whose text may be a column's name, or be matched with another's. */
  <T> T withoutLifting(Supplier<T> step) {
    suspended++;
    T result = step.get();
    suspended--;
    return result;
  }

  private Optional<Value> valueAt(Site site, List<Literal> others, Binding binding) {
    Scalar test;
    try {
      Scalar constant =
          new ExpressionBinder(binding, new Subqueries(binding), "WHERE")
              .bind(respelt(site.constant(), others));
      test = binding.functions.comparisons().compare(site.comparison(), site.column(), constant);
    } catch (WeftException _) {
      return Optional.empty();
    }
    return Scalars.is(test, site.comparison())
            && test.arguments().getFirst().equals(site.subject())
            && test.arguments().getLast() instanceof Scalar.Constant(Value value, Type type)
            && type.equals(site.parameter().type())
        ? Optional.of(value)
        : Optional.empty();
  }

  private boolean isRespelt(Term term, List<Literal> others) {
    Integer index =
        term.form() instanceof Form.Literal ? literalAt.get(term.place().offset()) : null;
    if (index != null) {
      return !others.get(index).text().equals(literals.get(index).text());
    }
    for (Term operand : term.operands()) {
      if (isRespelt(operand, others)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isConstant(Term term) {
    return (term.form() instanceof Form.Literal
            || term.form() instanceof Form.Cast
            || term.form() instanceof Form.Interval
            || ARITHMETIC.stream().anyMatch(term::calls))
        && term.operands().stream().allMatch(LiftedLiterals::isConstant);
  }

  private void markLifted(Term term) {
    indexOf(term).ifPresent(lifted::set);
    term.operands().forEach(this::markLifted);
  }

  private OptionalInt indexOf(Term term) {
    Integer index =
        term.form() instanceof Form.Literal && term.place().sql().equals(sql)
            ? literalAt.get(term.place().offset())
            : null;
    return index != null
            && Literals.of(literals.get(index), term.place()).form().equals(term.form())
        ? OptionalInt.of(index)
        : OptionalInt.empty();
  }

  private Term respelt(Term term, List<Literal> others) {
    Integer index =
        term.form() instanceof Form.Literal ? literalAt.get(term.place().offset()) : null;
    if (index != null) {
      return lifted.get(index) ? Literals.of(others.get(index), term.place()) : term;
    }
    List<Term> operands =
        term.operands().stream().map(operand -> respelt(operand, others)).toList();
    // The parser takes the type of a TIMESTAMP literal from its text.
    if (term.form() instanceof Form.Cast(Type.DateTime64 _)
        && !timestampType(term.part(0)).equals(timestampType(operands.getFirst()))) {
      throw new WeftException(ErrorCode.TYPE_MISMATCH, "The time has another precision");
    }
    return term.withOperands(operands);
  }

  private static Type timestampType(Term term) {
    return Literals.timestampType(
        term.form() instanceof Form.Literal(Value.Bytes text, _) ? text.toString() : "");
  }
}
