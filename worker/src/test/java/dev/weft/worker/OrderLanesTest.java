package dev.weft.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.Block;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.expression.WindowCall;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.sort.Sort;
import dev.weft.worker.window.PartitionedWindow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sorts and windows of many rows, against plain Java. */
class OrderLanesTest extends LanesTestBase {
  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void sortsStablyByStringsAndNumbers(boolean descending, boolean nullsFirst) {
    record Row(String text, long number, int id) {}
    List<Row> rows =
        IntStream.range(0, 20_000)
            .mapToObj(
                id ->
                    new Row(
                        random.nextInt(20) == 0 ? null : text(100),
                        random.nextLong() >> random.nextInt(Long.SIZE),
                        id))
            .toList();
    Comparator<String> texts = descending ? Comparator.reverseOrder() : Comparator.naturalOrder();
    long[] expected =
        rows.stream()
            .sorted(
                Comparator.comparing(
                        Row::text,
                        nullsFirst ? Comparator.nullsFirst(texts) : Comparator.nullsLast(texts))
                    .thenComparing(Row::number, Comparator.reverseOrder()))
            .mapToLong(Row::id)
            .toArray();
    List<Type> types = List.of(Types.STRING.nullable(), Types.INT64, Types.INT64);
    List<Block> input =
        cut(
            1000,
            Columns.of(types.getFirst(), rows.stream().map(row -> value(row.text())).toList()),
            longs(rows.stream().mapToLong(Row::number).toArray()),
            longs(rows.stream().mapToLong(Row::id).toArray()));
    List<SortKey> order =
        List.of(new SortKey(0, descending, nullsFirst), new SortKey(1, true, false));
    for (int limit : new int[] {10, 1500, rows.size()}) {
      Outcome outcome =
          run(
              input,
              1,
              PLENTY,
              false,
              (inputs, space) -> List.of(new Sort(inputs.getFirst(), types, order, limit, space)));
      assertThat(longs(Block.concatenate(outcome.blocks()), 2))
          .isEqualTo(Arrays.copyOf(expected, limit));
    }
  }

  /**
   * A tenth of the rows are one user's. A row's time is its position, so the reference is one pass.
   */
  @ParameterizedTest
  @CsvSource({
    "16, 1000000000, false, false",
    "16, 1000000000, true, true",
    "1, 1000000000, false, false",
    "2, 6000000, false, true"
  })
  void windowsOverUsers(int lanes, long memory, boolean forced, boolean spills) {
    int count = 300_000;
    long[] users =
        LongStream.generate(() -> random.nextInt(10) == 0 ? 0 : random.nextInt(20_000))
            .limit(count)
            .toArray();
    long[][] expected = new long[3][count];
    Map<Long, Integer> lastRows = new HashMap<>();
    for (int row = 0; row < count; row++) {
      Integer before = lastRows.put(users[row], row);
      expected[0][row] = before == null ? 1 : expected[0][before] + 1;
      expected[1][row] = before == null ? row : before;
      expected[2][row] = before == null ? row : expected[2][before] + row;
    }
    var soFar = new WindowCall.Frame(new WindowCall.Bound.Unbounded(), new WindowCall.Bound.Peer());
    var plan =
        new PlanNode.Window(
            rowsOf(Types.INT64, Types.INT64, Types.INT64),
            List.of(0),
            List.of(new SortKey(1, false, false)),
            List.of(
                new WindowCall.Ranking(WindowCall.Rank.ROW_NUMBER, List.of(), Types.INT64),
                new WindowCall.Offset(1, 2, 1, true, false, Types.INT64),
                new WindowCall.Aggregated(
                    new AggregateCall(AggregateCall.Function.SUM, List.of(1), null, Types.INT64),
                    soFar)));
    List<Block> input =
        new ArrayList<>(
            cut(
                1000,
                longs(users),
                longs(LongStream.range(0, count).toArray()),
                Columns.repeat(Types.INT64, Value.of(1), count)));
    Collections.shuffle(input, random);
    Outcome outcome =
        run(
            input,
            lanes,
            memory,
            forced,
            (inputs, space) -> PartitionedWindow.lanes(inputs, plan, space));
    assertThat(outcome.rows()).isEqualTo(count);
    assertThat(outcome.spilledBytes() > 0).isEqualTo(spills);
    Block all = Block.concatenate(outcome.blocks());
    long[] times = longs(all, 1);
    for (int call = 0; call < expected.length; call++) {
      long[] results = longs(all, 3 + call);
      long[] byTime = new long[count];
      for (int row = 0; row < count; row++) {
        byTime[(int) times[row]] = results[row];
      }
      assertThat(Arrays.mismatch(byTime, expected[call]))
          .as("the first wrong row of call %d", call)
          .isEqualTo(-1);
    }
  }
}
