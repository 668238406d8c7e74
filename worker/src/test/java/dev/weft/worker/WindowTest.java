package dev.weft.worker;

import static dev.weft.worker.TestWorkers.BOTH;
import static dev.weft.worker.TestWorkers.GATHER;
import static dev.weft.worker.TestWorkers.collect;
import static dev.weft.worker.TestWorkers.receive;

import dev.weft.block.type.Types;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.AggregateCall.Function;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.expression.WindowCall;
import dev.weft.plan.expression.WindowCall.Bound;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.Stage;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Window functions over every kind of frame. */
class WindowTest extends OperatorTestBase {
  @Test
  void windows() throws SQLException {
    for (int round = 0; round < 60; round++) {
      List<Integer> partition = columns(random.nextInt(2));
      // ROWS frames and offsets are determined only under a total order; RANGE frames keep ties.
      boolean byRows = round % 2 == 0;
      SortKey byK = new SortKey(1, random.nextBoolean(), random.nextBoolean());
      List<SortKey> order = byRows ? total(order(1)) : List.of(byK);
      int low = random.nextInt(-30, 5);
      int high = Math.max(low, 0) + random.nextInt(30);
      int distance = random.nextInt(4);
      int direction = byK.descending() ? -1 : 1;
      List<Expression> columns =
          new ArrayList<>(IntStream.range(0, WIDTH).mapToObj(index -> column(index, 0)).toList());
      Expression key = cast(column(1, 0), Types.INT64.nullable());
      columns.addAll(
          List.of(
              key,
              plus(key, direction * low),
              plus(key, direction * high),
              number(distance),
              number(distance + 1)));
      int startKind = random.nextInt(4);
      int endKind = low > 0 ? 2 : random.nextInt(4);
      Bound current = byRows ? new Bound.Rows(0) : new Bound.Peer();
      var frame =
          new WindowCall.Frame(
              startKind == 0
                  ? new Bound.Unbounded()
                  : startKind == 1
                      ? current
                      : byRows ? new Bound.Rows(low) : new Bound.Range(WIDTH, WIDTH + 1),
              endKind == 0
                  ? new Bound.Unbounded()
                  : endKind == 1
                      ? current
                      : byRows ? new Bound.Rows(high) : new Bound.Range(WIDTH, WIDTH + 2));
      Map<String, WindowCall> calls = new LinkedHashMap<>();
      calls.put(
          "rank() OVER w", new WindowCall.Ranking(WindowCall.Rank.RANK, List.of(), Types.INT64));
      calls.put(
          "dense_rank() OVER w",
          new WindowCall.Ranking(WindowCall.Rank.DENSE_RANK, List.of(), Types.INT64));
      calls.put(
          "percent_rank() OVER w",
          new WindowCall.Ranking(WindowCall.Rank.PERCENT_RANK, List.of(), Types.FLOAT64));
      calls.put(
          "cume_dist() OVER w",
          new WindowCall.Ranking(WindowCall.Rank.CUME_DIST, List.of(), Types.FLOAT64));
      calls.put(
          "count(s) OVER f",
          new WindowCall.Aggregated(
              new AggregateCall(Function.COUNT, List.of(4), null, Types.INT64), frame));
      calls.put(
          "sum(b) FILTER (t) OVER f",
          new WindowCall.Aggregated(new AggregateCall(Function.SUM, List.of(2), 8, SUM), frame));
      calls.put(
          "max(s) OVER f",
          new WindowCall.Aggregated(
              new AggregateCall(Function.MAX, List.of(4), null, TYPES.get(4)), frame));
      if (byRows) {
        calls.put(
            "row_number() OVER w",
            new WindowCall.Ranking(WindowCall.Rank.ROW_NUMBER, List.of(), Types.INT64));
        calls.put(
            "ntile(" + (distance + 1) + ") OVER w",
            new WindowCall.Ranking(WindowCall.Rank.NTILE, List.of(WIDTH + 4), Types.INT64));
        calls.put(
            "lag(b, " + distance + ", id) OVER w",
            new WindowCall.Offset(2, WIDTH + 3, 0, true, false, TYPES.get(2)));
        calls.put(
            "lead(b, " + (distance + 1) + ", id IGNORE NULLS) OVER w",
            new WindowCall.Offset(2, WIDTH + 4, 0, false, true, TYPES.get(2)));
        calls.put(
            "nth_value(s, 2 IGNORE NULLS) OVER f",
            new WindowCall.ValueAt(4, 2, false, true, frame, TYPES.get(4)));
        calls.put(
            "last_value(d) OVER f", new WindowCall.ValueAt(5, 1, true, false, frame, TYPES.get(5)));
      }
      String where = "id < " + size(300);
      Stage scanned =
          new Stage(
              2,
              new PlanNode.Project(scan(where, ""), columns),
              BOTH,
              new Stage.Output.Hash(partition));
      PlanNode window =
          new PlanNode.Window(receive(scanned), partition, order, List.copyOf(calls.values()));
      List<Expression> shown =
          IntStream.concat(IntStream.of(0), IntStream.range(columns.size(), window.types().size()))
              .<Expression>mapToObj(
                  index -> new Expression.ColumnReference(index, window.types().get(index)))
              .toList();
      Stage windowed = new Stage(1, new PlanNode.Project(window, shown), BOTH, GATHER);
      String over =
          (partition.isEmpty() ? "" : "PARTITION BY " + NAMES.get(partition.getFirst()))
              + orderBy(order);
      String query =
          "SELECT id, %s FROM t WHERE %s WINDOW w AS (%s), f AS (%s %s BETWEEN %s AND %s)"
              .formatted(
                  String.join(", ", calls.keySet()),
                  where,
                  over,
                  over,
                  byRows ? "ROWS" : "RANGE",
                  startKind == 0
                      ? "UNBOUNDED PRECEDING"
                      : startKind == 1
                          ? "CURRENT ROW"
                          : Math.abs(low) + (low > 0 ? " FOLLOWING" : " PRECEDING"),
                  endKind == 0
                      ? "UNBOUNDED FOLLOWING"
                      : endKind == 1 ? "CURRENT ROW" : high + " FOLLOWING");
      check(query, false, collect(windowed), windowed, scanned);
    }
  }

  private static Expression plus(Expression value, int amount) {
    return new Expression.Call(Kernel.ADD, List.of(value, number(amount)), value.type());
  }
}
