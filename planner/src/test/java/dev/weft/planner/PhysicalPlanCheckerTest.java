package dev.weft.planner;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.Stage;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PhysicalPlanCheckerTest {
  private static final List<Type> NUMBER = List.of(Types.INT64);
  private static final PlanNode ROWS = new PlanNode.Values(List.of(), NUMBER);
  private static final PlanNode RECEIVE = new PlanNode.Receive(1, List.of(), NUMBER);
  private static final PlanNode REREAD = new PlanNode.Reread(1, NUMBER);
  private static final Stage.Placement ONE = new Stage.Placement.Single();
  private static final Stage.Placement ALL = new Stage.Placement.AllNodes();
  private static final Stage.Output GATHER = new Stage.Output.Gather();
  private static final Stage.Output KEEP = new Stage.Output.Keep();

  @Test
  void aStageSendsItsOwnTypesToOneReader() {
    assertValid(plan(RECEIVE, ONE, GATHER));
    assertBroken(plan(ROWS, ONE, GATHER), "Nothing reads stage 1");
    assertBroken(
        plan(new PlanNode.UnionAll(List.of(RECEIVE, RECEIVE), NUMBER), ONE, GATHER),
        "exactly one reader");
    assertBroken(
        plan(new PlanNode.Receive(1, List.of(), List.of(Types.STRING)), ONE, GATHER),
        "No stage 1 gives");
    assertBroken(plan(RECEIVE, ALL, GATHER), "into several tasks");
  }

  @Test
  void keptRowsAreReadWhereTheyLie() {
    assertValid(plan(new PlanNode.UnionAll(List.of(REREAD, REREAD), NUMBER), ALL, KEEP));
    assertBroken(plan(REREAD, ONE, KEEP), "keeps no rows");
    assertBroken(plan(RECEIVE, ALL, KEEP), "exactly one reader");
  }

  @Test
  void aHashJoinsKeysHaveOneLayout() {
    assertValid(plan(joinWith(Types.INT32), ONE, GATHER));
    assertBroken(plan(joinWith(Types.STRING), ONE, GATHER), "A hash join matches");
  }

  private static PlanNode joinWith(Type key) {
    return new PlanNode.HashJoin(
        JoinKind.INNER,
        RECEIVE,
        new PlanNode.Values(List.of(), List.of(key)),
        List.of(new PlanNode.JoinKey(0, 0, false)),
        null,
        List.of(0),
        List.of(),
        NUMBER);
  }

  /** Stage 0 is the reader, and stage 1 gives numbers on all nodes. */
  private static PhysicalPlan plan(
      PlanNode reader, Stage.Placement placement, Stage.Output output) {
    return new PhysicalPlan(
        1,
        List.of(new Stage(0, reader, placement, GATHER), new Stage(1, ROWS, ALL, output)),
        List.of(),
        List.of(),
        0,
        false,
        List.of(),
        Map.of());
  }

  private static void assertValid(PhysicalPlan plan) {
    assertThatCode(() -> PhysicalPlanChecker.check(plan)).doesNotThrowAnyException();
  }

  private static void assertBroken(PhysicalPlan plan, String message) {
    assertThatIllegalStateException()
        .isThrownBy(() -> PhysicalPlanChecker.check(plan))
        .withMessageContaining(message);
  }
}
