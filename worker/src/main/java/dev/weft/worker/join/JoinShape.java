package dev.weft.worker.join;

import dev.weft.block.type.Type;
import dev.weft.plan.physical.PlanNode;
import java.util.List;

/** A join's plan, with the column and key types that follow from it. */
record JoinShape(
    PlanNode.HashJoin plan, List<Type> probeTypes, List<Type> buildTypes, JoinKeys keys) {
  static JoinShape of(PlanNode.HashJoin plan) {
    List<Type> probe = plan.probe().types();
    List<Type> build = plan.build().types();
    return new JoinShape(plan, probe, build, new JoinKeys(plan.keys(), probe, build));
  }

  boolean givesBuildRowsAtEnd() {
    return switch (plan.kind()) {
      case RIGHT, FULL, RIGHT_SEMI, RIGHT_ANTI -> true;
      case INNER, LEFT, SEMI, ANTI, MARK -> false;
    };
  }

  boolean givesUnmatchedProbeRows() {
    return switch (plan.kind()) {
      case LEFT, FULL, ANTI, MARK -> true;
      case INNER, RIGHT, SEMI, RIGHT_SEMI, RIGHT_ANTI -> false;
    };
  }
}
