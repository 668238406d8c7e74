package dev.weft.planner.estimate;

import dev.weft.planner.logical.JoinKeys;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Variable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Estimates a join: each side's keys are taken as drawn at random from the larger of the two
 * domains.
 */
final class JoinSizes {
  /** An anti join is seldom written to give nothing. */
  private static final double LEAST_UNMATCHED = 0.1;

  private JoinSizes() {}

  static Estimate of(Relation.Join join, Estimate left, Estimate right) {
    JoinKeys split = JoinKeys.of(join);
    Map<Variable, Estimate.Values> both = new HashMap<>(left.columns());
    both.putAll(right.columns());
    double residual =
        new Selectivity(new Estimate(Math.max(left.rows(), right.rows()), both))
            .ofAll(split.residual());
    double pairs = left.rows() * right.rows() / combinations(split.keys(), left, right) * residual;
    double leftMatched =
        Math.min(
            pairs / left.rows(),
            covered(split.keys(), left, right, JoinKeys.Key::left, JoinKeys.Key::right));
    double rightMatched =
        Math.min(
            pairs / right.rows(),
            covered(split.keys(), right, left, JoinKeys.Key::right, JoinKeys.Key::left));
    double leftAlone = left.rows() * (1 - leftMatched);
    double rightAlone = right.rows() * (1 - rightMatched);
    return switch (join.kind()) {
      case INNER -> inner(split, left.thinned(leftMatched), right.thinned(rightMatched), pairs);
      case LEFT -> new Estimate(pairs + leftAlone, both);
      case RIGHT -> new Estimate(pairs + rightAlone, both);
      case FULL -> new Estimate(pairs + leftAlone + rightAlone, both);
      case SEMI -> left.thinned(leftMatched);
      case RIGHT_SEMI -> right.thinned(rightMatched);
      case ANTI -> left.thinned(Math.max(LEAST_UNMATCHED, 1 - leftMatched));
      case RIGHT_ANTI -> right.thinned(Math.max(LEAST_UNMATCHED, 1 - rightMatched));
      case MARK -> left;
    };
  }

  /**
   * How many values the key can have. Several columns between two tables are assumed to be the
   * smaller one's key.
   */
  private static double combinations(List<JoinKeys.Key> keys, Estimate left, Estimate right) {
    Map<List<Integer>, Double> byTables = new HashMap<>();
    for (JoinKeys.Key key : keys) {
      Estimate.Values first = left.of(key.left());
      Estimate.Values second = right.of(key.right());
      double smaller = Math.min(first.tableRows(), second.tableRows());
      byTables.merge(
          List.of(first.table(), second.table()),
          first.domainWith(second),
          (some, more) -> Math.max(Math.max(some, more), Math.min(some * more, smaller)));
    }
    return byTables.values().stream().reduce(1.0, (some, more) -> some * more);
  }

  /** The share of one side's keys that the other side has. */
  private static double covered(
      List<JoinKeys.Key> keys,
      Estimate side,
      Estimate other,
      Function<JoinKeys.Key, Scalar> own,
      Function<JoinKeys.Key, Scalar> theirs) {
    return keys.stream()
        .mapToDouble(
            key ->
                other.of(theirs.apply(key)).distinct()
                    / side.of(own.apply(key)).domainWith(other.of(theirs.apply(key))))
        .reduce(1, Math::min);
  }

  private static Estimate inner(JoinKeys split, Estimate left, Estimate right, double rows) {
    Map<Variable, Estimate.Values> columns = new HashMap<>(left.columns());
    columns.putAll(right.columns());
    for (JoinKeys.Key key : split.keys()) {
      Estimate.Values first = left.of(key.left());
      Estimate.Values second = right.of(key.right());
      for (Scalar side : List.of(key.left(), key.right())) {
        if (side instanceof Variable variable) {
          columns.computeIfPresent(
              variable,
              (_, values) ->
                  values.with(
                      Math.min(first.distinct(), second.distinct()),
                      Math.min(first.domain(), second.domain())));
        }
      }
    }
    return new Estimate(rows, columns);
  }
}
