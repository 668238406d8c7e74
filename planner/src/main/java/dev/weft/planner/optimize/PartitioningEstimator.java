package dev.weft.planner.optimize;

import dev.weft.catalog.Distribution;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Variable;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** Predicts a relation's partitioning, for costing joins before any exchange is placed. */
final class PartitioningEstimator {
  private PartitioningEstimator() {}

  /** The columns by each of which the rows are likely to be hashed. */
  static Set<Variable> hashedOn(Relation relation) {
    return switch (relation) {
      case Relation.Scan scan -> {
        List<Variable> key = scan.distributionKey();
        yield key.size() == 1 ? Set.copyOf(key) : Set.of();
      }
      case Relation.Aggregate aggregate -> {
        Set<Variable> below = hashedOn(aggregate.input());
        yield !Collections.disjoint(below, aggregate.keys())
            ? below
            : aggregate.keys().size() == 1 ? Set.copyOf(aggregate.keys()) : Set.of();
      }
      case Relation.Shared shared -> shared.standingFor(hashedOn(shared.definition()));
      case Relation.Filter _, Relation.Project _, Relation.Join _ ->
          hashedOn(relation.inputs().getFirst());
      default -> Set.of();
    };
  }

  static boolean isReplicated(Relation relation) {
    return Relations.scans(relation)
        .allMatch(scan -> scan.table().distribution() instanceof Distribution.Broadcast);
  }
}
