package dev.weft.worker;

import static dev.weft.worker.TestWorkers.BOTH;
import static dev.weft.worker.TestWorkers.GATHER;
import static dev.weft.worker.TestWorkers.ONE;
import static dev.weft.worker.TestWorkers.collect;
import static dev.weft.worker.TestWorkers.receive;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.AggregateCall.Function;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.Stage;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Aggregation in two phases. */
class AggregationTest extends OperatorTestBase {
  @Test
  void aggregatesInTwoPhases() throws SQLException {
    for (int round = 0; round < 60; round++) {
      List<Integer> keys = columns(round % 5);
      int any = columns(1).getFirst();
      Type anyType = TYPES.get(any).nullable();
      List<AggregateCall> calls =
          List.of(
              new AggregateCall(Function.COUNT, List.of(), null, Types.INT64),
              new AggregateCall(Function.COUNT, List.of(any), 8, Types.INT64),
              new AggregateCall(Function.SUM, List.of(2), null, SUM),
              new AggregateCall(Function.SUM, List.of(6), 8, SUM),
              new AggregateCall(Function.SUM, List.of(5), null, TYPES.get(5)),
              new AggregateCall(Function.SUM, List.of(3), null, TYPES.get(3)),
              new AggregateCall(Function.MIN, List.of(any), null, anyType),
              new AggregateCall(Function.MAX, List.of(any), 8, anyType));
      String where = "id < " + size(600);
      List<Integer> positions = IntStream.range(0, keys.size()).boxed().toList();
      Stage partial =
          new Stage(
              2,
              new PlanNode.Aggregate(scan(where, ""), keys, calls, true),
              BOTH,
              keys.isEmpty() ? GATHER : new Stage.Output.Hash(positions));
      List<AggregateCall> merging = new ArrayList<>();
      for (AggregateCall call : calls) {
        Function function =
            call.function() == Function.COUNT ? Function.SUM_OF_COUNTS : call.function();
        merging.add(
            new AggregateCall(function, List.of(keys.size() + merging.size()), null, call.type()));
      }
      Stage merged =
          new Stage(
              1,
              new PlanNode.Aggregate(receive(partial), positions, merging, false),
              keys.isEmpty() ? ONE : BOTH,
              GATHER);
      String query =
          ("SELECT %s count(*), count(%2$s) FILTER (t), sum(b), sum(u) FILTER (t), sum(d), sum(f), min(%2$s), max(%2$s) FILTER (t)"
                  + " FROM t WHERE %3$s GROUP BY ALL")
              .formatted(
                  keys.stream().map(key -> NAMES.get(key) + ",").collect(Collectors.joining()),
                  NAMES.get(any),
                  where);
      check(query, false, collect(merged), merged, partial);
    }
  }

  @Test
  void momentsMerge() throws SQLException {
    Type moments = new Type.Tuple(Collections.nCopies(6, Types.FLOAT64), List.of());
    Type real = Types.FLOAT64.nullable();
    PlanNode input =
        new PlanNode.Project(
            scan("true", ""),
            List.of(column(4, 0), cast(column(0, 0), real), cast(column(1, 0), real)));
    Stage partial =
        new Stage(
            1,
            new PlanNode.Aggregate(
                input,
                List.of(0),
                List.of(new AggregateCall(Function.MOMENTS, List.of(1, 2), null, moments)),
                true),
            BOTH,
            GATHER);
    PlanNode merged =
        new PlanNode.Aggregate(
            receive(partial),
            List.of(0),
            List.of(new AggregateCall(Function.MERGED_MOMENTS, List.of(1), null, moments)),
            false);
    List<Expression> fields = new ArrayList<>();
    for (int index = 0; index < 6; index++) {
      Expression field =
          new Expression.Call(
              Kernel.TUPLE_ELEMENT,
              List.of(
                  new Expression.ColumnReference(1, moments),
                  new Expression.Literal(Value.of(index), Types.INT64)),
              Types.FLOAT64);
      fields.add(
          index < 3
              ? field
              : new Expression.Call(Kernel.DIVIDE, List.of(field, fields.getFirst()), real));
    }
    check(
        "SELECT count(*)::DOUBLE, avg(id), avg(k), var_pop(id), var_pop(k), covar_pop(id, k) FROM t WHERE k IS NOT NULL GROUP BY s",
        false,
        new Stage(0, new PlanNode.Project(merged, fields), ONE, GATHER),
        partial);
  }
}
