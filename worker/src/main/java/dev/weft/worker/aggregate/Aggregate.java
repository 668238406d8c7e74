package dev.weft.worker.aggregate;

import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.pipeline.Barrier;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.spill.Workspace;
import java.util.List;

/**
 * Hash aggregation in all lanes. Any row may come in any lane: each groups its own, and then all
 * merge the partitions of their groups.
 */
public final class Aggregate {
  private Aggregate() {}

  /** Returns a lane for each of the input's. Each needs a driver of its own. */
  public static List<Operator> lanes(
      List<Operator> inputs, PlanNode.Aggregate plan, Workspace given) {
    if (plan.partial() && !plan.keys().isEmpty()) {
      return inputs.stream()
          .<Operator>map(input -> new PartialAggregate(input, plan, given))
          .toList();
    }
    Workspace space = plan.keys().isEmpty() ? given.unforced() : given;
    GroupPartitions partitions = new GroupPartitions(space, 0);
    return Barrier.between(
        inputs.stream()
            .<Operator>map(
                input -> new LocalGrouping(input, plan, space, partitions, inputs.size() == 1))
            .toList(),
        () -> new PartitionMerge(plan, space, partitions),
        partitions::close);
  }
}
