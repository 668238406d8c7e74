package dev.weft.worker;

import static dev.weft.worker.TestWorkers.BOTH;
import static dev.weft.worker.TestWorkers.GATHER;
import static dev.weft.worker.TestWorkers.ONE;

import dev.weft.plan.expression.SortKey;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.Stage;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Sorts, limits and the merge of sorted streams. */
class SortTest extends OperatorTestBase {
  @Test
  void sortsAndMerges() throws SQLException {
    for (int round = 0; round < 40; round++) {
      List<SortKey> order = total(order(random.nextInt(3)));
      Long limit = round % 2 == 0 ? (long) size(40) + 3 : null;
      String where = "id < " + (limit == null ? size(500) : ROWS);
      Stage sorted = new Stage(1, new PlanNode.Sort(scan(where, ""), order, limit), BOTH, GATHER);
      long count = limit == null ? ROWS : limit - 3;
      Stage merged =
          new Stage(
              0, new PlanNode.Limit(new PlanNode.Receive(1, order, TYPES), 3, count), ONE, GATHER);
      check(
          "FROM t WHERE %s %s LIMIT %d OFFSET 3".formatted(where, orderBy(order), count),
          true,
          merged,
          sorted);
    }
  }
}
