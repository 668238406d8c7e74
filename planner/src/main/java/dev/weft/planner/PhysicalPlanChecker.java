package dev.weft.planner;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Maps;
import dev.weft.block.type.Type;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.Stage;
import dev.weft.planner.logical.Numbers;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks the invariants of a lowered plan that workers rely on. A broken one is a bug in the
 * planner, and throws an {@link IllegalStateException}.
 */
final class PhysicalPlanChecker {
  private final Map<Integer, Stage> stages;
  private final Set<Integer> read = new HashSet<>();

  private PhysicalPlanChecker(PhysicalPlan plan) {
    this.stages = Maps.uniqueIndex(plan.stages(), Stage::id);
  }

  static void check(PhysicalPlan plan) {
    PhysicalPlanChecker checker = new PhysicalPlanChecker(plan);
    for (Stage stage : plan.stages()) {
      stage.operators().forEach(operator -> checker.checkOperator(operator, stage));
    }
    for (Stage stage : plan.stages()) {
      checkState(
          stage.id() == 0 || checker.read.contains(stage.id()),
          "Nothing reads stage %s",
          stage.id());
    }
  }

  private void checkOperator(PlanNode operator, Stage reader) {
    if (operator instanceof PlanNode.Receive receive) {
      Stage sender = source(receive.stage(), receive.types());
      checkState(
          read.add(sender.id()) && !(sender.output() instanceof Stage.Output.Keep),
          "Stage %s does not send to exactly one reader",
          sender.id());
      checkState(
          !(sender.output() instanceof Stage.Output.Gather)
              || reader.placement() instanceof Stage.Placement.Single,
          "Stage %s gathers into several tasks",
          sender.id());
    } else if (operator instanceof PlanNode.Reread reread) {
      Stage keeper = source(reread.stage(), reread.types());
      read.add(keeper.id());
      checkState(
          keeper.output() instanceof Stage.Output.Keep
              && keeper.placement().equals(reader.placement()),
          "Stage %s keeps no rows where stage %s runs",
          keeper.id(),
          reader.id());
    } else if (operator instanceof PlanNode.HashJoin join) {
      for (PlanNode.JoinKey key : join.keys()) {
        Type probe = join.probe().types().get(key.probe()).bare();
        Type build = join.build().types().get(key.build()).bare();
        checkState(
            probe.equals(build) || (Numbers.fitsInt64(probe) && Numbers.fitsInt64(build)),
            "A hash join matches %s with %s",
            probe,
            build);
      }
    }
  }

  private Stage source(int id, List<Type> expected) {
    Stage source = stages.get(id);
    if (source == null || !source.root().types().equals(expected)) {
      throw new IllegalStateException("No stage " + id + " gives " + expected);
    }
    return source;
  }
}
