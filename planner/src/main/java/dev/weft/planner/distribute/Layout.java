package dev.weft.planner.distribute;

import dev.weft.plan.physical.Stage;
import dev.weft.planner.logical.Variable;
import java.util.Collection;
import java.util.List;

/**
 * The cluster that a plan is distributed over.
 *
 * @param shuffled where rows are shuffled to, unless something else already lies on their key
 * @param soleNode whether the plan may rely on each stage having one task, which reads all its
 *     buckets in one statement
 */
public record Layout(Stage.Placement shuffled, int nodes, boolean soleNode) {
  /** Whether rows that agree in these columns meet in one task. */
  boolean keepsTogether(Partitioning spread, Collection<Variable> key) {
    return soleNode
        || spread.keepsTogether(key)
        || spread.source().equals(new Stage.Placement.Buckets(1));
  }

  PlacedRelation together(PlacedRelation input, List<Variable> key) {
    if (keepsTogether(input.spread(), key)) {
      return input;
    }
    return key.isEmpty() ? input.gathered() : input.hashed(shuffled, key);
  }
}
