package dev.weft.initiator.dispatch;

import com.google.common.collect.Maps;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.ScanId;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Finds the scans that a partial answer may leave incomplete: those whose missing rows only remove
 * rows from the result, or from its last aggregates. Under an outer or an anti join, say, missing
 * rows would add wrong ones.
 */
final class OptionalScans {
  /** What the operators above do with some rows. */
  private enum Use {
    /** They are output or aggregated, so some may be missing. */
    SHOWN,
    /** A condition tests them, so each row's values must be exact. */
    TESTED,
    /** The result depends on which rows are absent, so all are needed. */
    WHOLE
  }

  private final PhysicalPlan plan;
  private final Set<PlanNode> needed = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Set<Map.Entry<Integer, Use>> visited = new HashSet<>();

  private OptionalScans(PhysicalPlan plan) {
    this.plan = plan;
  }

  static Set<ScanId> of(PhysicalPlan plan) {
    OptionalScans scans = new OptionalScans(plan);
    scans.visit(0, Use.SHOWN);
    return Set.copyOf(
        Maps.filterValues(
                plan.scans(),
                scan -> scan.readsBuckets() && scan.only() == null && !scans.needed.contains(scan))
            .keySet());
  }

  private void visit(int stage, Use use) {
    if (visited.add(Map.entry(stage, use))) {
      visit(plan.stages().get(stage).root(), use);
    }
  }

  private void visit(PlanNode node, Use use) {
    Use tested = use == Use.WHOLE ? use : Use.TESTED;
    switch (node) {
      case PlanNode.Scan _ when use == Use.WHOLE -> needed.add(node);
      case PlanNode.Scan _, PlanNode.Values _, PlanNode.WorkingRows _ -> {}
      case PlanNode.Receive receive -> visit(receive.stage(), use);
      case PlanNode.Reread reread -> visit(reread.stage(), use);
      case PlanNode.Project _,
          PlanNode.Expand _,
          PlanNode.EngineProject _,
          PlanNode.Unnest _,
          PlanNode.UnionAll _ ->
          visitInputs(node, use);
      case PlanNode.Filter _ -> visitInputs(node, tested);
      case PlanNode.Aggregate _,
          PlanNode.EngineQuery _,
          PlanNode.Window _,
          PlanNode.Sort _,
          PlanNode.Limit _ ->
          visitInputs(node, use == Use.SHOWN ? use : Use.WHOLE);
      case PlanNode.Recursion _ -> visitInputs(node, Use.WHOLE);
      case PlanNode.HashJoin join -> {
        visit(
            join.probe(),
            switch (join.kind()) {
              case INNER, SEMI, RIGHT_SEMI, LEFT, ANTI, MARK -> tested;
              case RIGHT, RIGHT_ANTI, FULL -> Use.WHOLE;
            });
        visit(
            join.build(),
            switch (join.kind()) {
              case INNER, SEMI, RIGHT_SEMI, RIGHT, RIGHT_ANTI -> tested;
              case LEFT, ANTI, MARK, FULL -> Use.WHOLE;
            });
      }
    }
  }

  private void visitInputs(PlanNode node, Use use) {
    node.inputs().forEach(input -> visit(input, use));
  }
}
