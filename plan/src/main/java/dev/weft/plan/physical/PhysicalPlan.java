package dev.weft.plan.physical;

import dev.weft.block.Field;
import dev.weft.block.type.Value;
import java.util.List;

/**
 * A query, ready to run on any cluster that has applied the catalog version.
 *
 * @param stages a tree. A stage's id is its index; stage 0 is the last to finish. If its rows are
 *     for a client, it runs on the initiator's node
 * @param fields the result's columns
 */
public record PhysicalPlan(
    long catalogVersion, List<Stage> stages, List<Field> fields, List<ParameterSlot> parameters) {

  /** A plan whose answer is already known, as SHOW's and EXPLAIN's are. */
  public static PhysicalPlan ofRows(
      long catalogVersion, List<Field> fields, List<List<Value>> rows) {
    PlanNode values = new PlanNode.Values(rows, Field.types(fields));
    Stage only = new Stage(0, values, new Stage.Placement.Single(), new Stage.Output.Gather());
    return new PhysicalPlan(catalogVersion, List.of(only), fields, List.of());
  }
}
