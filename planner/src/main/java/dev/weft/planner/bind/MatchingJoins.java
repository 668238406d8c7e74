package dev.weft.planner.bind;

import static java.util.Objects.requireNonNull;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.AsofJoins;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.JoinKeys;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.resolved.From;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Binds the joins in which a row of the main side takes at most one match: SEMI, ANTI, ANY and
 * ASOF.
 */
final class MatchingJoins {
  private static final Map<Kernel, Kernel> MIRRORED =
      Map.of(
          Kernel.LESS,
          Kernel.GREATER,
          Kernel.GREATER,
          Kernel.LESS,
          Kernel.LESS_OR_EQUAL,
          Kernel.GREATER_OR_EQUAL,
          Kernel.GREATER_OR_EQUAL,
          Kernel.LESS_OR_EQUAL);

  /**
   * The two sides, and the conditions that are left for the join. The other side has passed those
   * that read only it.
   */
  private record Sides(
      Relation main,
      Relation other,
      List<JoinKeys.Key> keys,
      List<Scalar> onMain,
      List<Scalar> across) {}

  private final Binding binding;
  private final From.Matched join;
  private final boolean keepsUnmatched;

  MatchingJoins(Binding binding, From.Matched join) {
    this.binding = binding;
    this.join = join;
    this.keepsUnmatched = join.kind() != JoinKind.INNER;
  }

  Relation bind(SortedPlan main, SortedPlan other) {
    if (!Collections.disjoint(Relations.free(main.rows()), other.rows().outputs())) {
      throw refusal("a main side that reads the other");
    }
    Subqueries subqueries = new Subqueries(binding);
    List<Scalar> conditions =
        new ExpressionBinder(binding, subqueries, "ON").conditions(join.condition());
    if (join.strictness() == From.Strictness.SEMI || join.strictness() == From.Strictness.ANTI) {
      Variable matched = binding.fresh("matched", Types.BOOL, false);
      Relation marked =
          binding.decorrelator.join(
              JoinKind.MARK,
              main.rows(),
              Relations.filter(subqueries.attachTo(other.rows()), conditions),
              matched);
      return new Relation.Filter(
          marked,
          List.of(join.strictness() == From.Strictness.SEMI ? matched : Scalars.not(matched)));
    }
    Sides sides = split(main.rows(), other.rows(), subqueries, conditions);
    binding.padded(keepsUnmatched ? other.rows().outputs() : List.of());
    return join.strictness() == From.Strictness.ANY
        ? any(sides, main.order(), other.order())
        : asof(sides);
  }

  private Sides split(
      Relation mainRows, Relation otherRows, Subqueries subqueries, List<Scalar> conditions) {
    Relation other = subqueries.attachThoseWithout(mainRows.outputs(), otherRows);
    Relation main = subqueries.attachThoseWithout(other.outputs(), mainRows);
    if (!subqueries.isEmpty() || !Relations.free(other).isEmpty()) {
      throw refusal("a correlated subquery");
    }
    Set<Variable> ofMain = Relations.outputSet(main);
    Set<Variable> ofOther = Relations.outputSet(other);
    JoinKeys split = JoinKeys.of(conditions, ofMain, ofOther);
    List<Scalar> onMain = new ArrayList<>();
    List<Scalar> onOther = new ArrayList<>();
    List<Scalar> across = new ArrayList<>();
    for (Scalar condition : split.residual()) {
      Set<Variable> read = Scalars.variables(condition);
      (ofOther.containsAll(read) ? onOther : Collections.disjoint(read, ofOther) ? onMain : across)
          .add(condition);
    }
    return new Sides(main, Relations.filter(other, onOther), split.keys(), onMain, across);
  }

  /**
   * The other side keeps the first row of each key. As in ClickHouse, an inner join does the same
   * to the main side.
   */
  private Relation any(Sides sides, List<OrderKey> mainOrder, List<OrderKey> otherOrder) {
    if (!sides.across().isEmpty()) {
      throw refusal("a condition on both sides that is no equality");
    }
    Relation other =
        firstOfEach(
            sides.other(), sides.keys().stream().map(JoinKeys.Key::right).toList(), otherOrder);
    List<Scalar> equalities = sides.keys().stream().map(JoinKeys.Key::condition).toList();
    if (keepsUnmatched) {
      return new Relation.Join(
          JoinKind.LEFT, sides.main(), other, Relations.concatenate(equalities, sides.onMain()));
    }
    return new Relation.Join(
        JoinKind.INNER,
        firstOfEach(
            Relations.filter(sides.main(), sides.onMain()),
            sides.keys().stream().map(JoinKeys.Key::left).toList(),
            mainOrder),
        other,
        equalities);
  }

  private Relation firstOfEach(Relation rows, List<Scalar> keys, List<OrderKey> order) {
    Computed computed = new Computed(binding.variables, rows.outputs());
    List<Variable> partition = computed.variablesFor(keys).stream().distinct().toList();
    return Relations.limitEach(computed.over(rows), partition, order, 0, 1, binding.variables);
  }

  private Relation asof(Sides sides) {
    if (sides.across().size() != 1
        || !(sides.across().getFirst() instanceof Scalar.Call(Kernel kernel, List<Scalar> times, _))
        || !MIRRORED.containsKey(kernel)
        || sides.keys().stream().anyMatch(JoinKeys.Key::nullsMatch)) {
      throw refusal("anything but equalities and one inequality between its sides");
    }
    Set<Variable> ofOther = Relations.outputSet(sides.other());
    boolean mirrored = ofOther.containsAll(Scalars.variables(times.getFirst()));
    List<Scalar> sided = mirrored ? times.reversed() : times;
    if (!ofOther.containsAll(Scalars.variables(sided.getLast()))
        || !Collections.disjoint(Scalars.variables(sided.getFirst()), ofOther)) {
      throw refusal("an inequality that mixes its sides");
    }
    // A main row that fails its own conditions has no time, and so no match.
    Scalar time =
        Scalars.choose(
            Scalars.and(sides.onMain()), sided.getFirst(), Scalars.none(sided.getFirst().type()));
    List<List<Scalar>> pairs =
        Stream.concat(
                sides.keys().stream().map(key -> List.of(key.left(), key.right())),
                Stream.of(List.of(time, sided.getLast())))
            .map(binding.coercions::unify)
            .toList();
    return new AsofJoins(binding.variables)
        .join(
            side(sides.main(), pairs.stream().map(List::getFirst).toList()),
            side(sides.other(), pairs.stream().map(List::getLast).toList()),
            mirrored ? requireNonNull(MIRRORED.get(kernel)) : kernel,
            keepsUnmatched);
  }

  private AsofJoins.Side side(Relation rows, List<Scalar> keys) {
    Computed computed = new Computed(binding.variables, rows.outputs());
    List<Variable> variables = computed.variablesFor(keys);
    return new AsofJoins.Side(computed.over(rows), variables);
  }

  private WeftException refusal(String what) {
    return join.condition()
        .place()
        .error(
            ErrorCode.NOT_IMPLEMENTED,
            join.strictness()
                + " JOIN with "
                + what
                + " is not supported under use_mpp_engine = 1");
  }
}
