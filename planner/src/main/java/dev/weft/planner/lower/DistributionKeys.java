package dev.weft.planner.lower;

import static java.util.Objects.requireNonNull;

import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.plan.physical.Caption;
import dev.weft.plan.physical.Stage;
import dev.weft.planner.estimate.Estimate;
import dev.weft.planner.estimate.Estimator;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Variable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Judges whether the columns by which a scan's rows are shuffled would be a good distribution of
 * its table.
 */
final class DistributionKeys {
  /** With fewer values for each bucket, the buckets' sizes differ by more than a fifth. */
  private static final int LEAST_VALUES_PER_BUCKET = 100;

  /** The rows of one value all land in one bucket. */
  private static final double MOST_SHARE_OF_VALUE = 0.02;

  private DistributionKeys() {}

  /**
   * Empty unless the table could be distributed or sharded so, is not, and is known to spread
   * evenly under it.
   */
  static Optional<Caption.Shuffle> suggest(
      Relation.Scan scan, List<Variable> keys, Estimator estimator) {
    Table table = scan.table();
    if (!scan.columns().keySet().containsAll(keys)
        || !(table.distribution().placement() instanceof Stage.Placement.Buckets(int buckets))) {
      return Optional.empty();
    }
    List<TableColumn> columns =
        keys.stream().map(key -> requireNonNull(scan.columns().get(key))).toList();
    List<String> names = columns.stream().map(TableColumn::name).toList();
    boolean allowed =
        columns.stream()
                .allMatch(
                    column ->
                        BucketFunction.allowedAsKey(column.type())
                            && column.kind() != TableColumn.Kind.ALIAS)
            && (!table.mayMergeRows()
                || (!table.definition().contains("GROUP BY")
                    && table.sortingKey().containsAll(names)));
    // A key spreads at least as evenly as its best column.
    return allowed
            && !names.equals(table.distribution().columns())
            && keys.stream()
                .anyMatch(key -> spreads(estimator.of(scan).columns().get(key), buckets))
        ? Optional.of(new Caption.Shuffle(table.database(), table.name(), names))
        : Optional.empty();
  }

  /**
   * @param values null if they were not measured
   */
  private static boolean spreads(Estimate.@Nullable Values values, int buckets) {
    return values != null
        && values.distinct() >= LEAST_VALUES_PER_BUCKET * buckets
        && values.nullShare() <= MOST_SHARE_OF_VALUE
        && values.frequent().values().stream().allMatch(share -> share <= MOST_SHARE_OF_VALUE);
  }
}
