package dev.weft.worker;

import static dev.weft.worker.TestWorkers.BOTH;
import static dev.weft.worker.TestWorkers.GATHER;
import static dev.weft.worker.TestWorkers.collect;
import static dev.weft.worker.TestWorkers.receive;

import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.Stage;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The operators that hold no rows. */
class StreamingTest extends OperatorTestBase {
  @Test
  void expandsUnitesAndFilters() throws SQLException {
    Stage copies = new Stage(2, scan("id < 9", ""), BOTH, Stage.Output.Broadcast.OF_ANY_SIZE);
    Stage spread = new Stage(3, scan("id < 50", ""), BOTH, new Stage.Output.Anywhere());
    PlanNode filtered =
        new PlanNode.Filter(
            new PlanNode.UnionAll(List.of(receive(copies), receive(spread)), TYPES), column(8, 0));
    Stage expanded =
        new Stage(
            1,
            new PlanNode.Expand(filtered, List.of(List.of(column(0, 0)), List.of(number(-1)))),
            BOTH,
            GATHER);
    check(
        "SELECT unnest([id, -1]) FROM (FROM t WHERE id < 9 UNION ALL FROM t WHERE id < 9 UNION ALL FROM t WHERE id < 50) WHERE t",
        false,
        collect(expanded),
        expanded,
        copies,
        spread);
  }
}
