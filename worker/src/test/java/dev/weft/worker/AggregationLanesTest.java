package dev.weft.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import com.google.common.primitives.Bytes;
import dev.weft.block.Block;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.IntColumn;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.AggregateCall.Function;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.aggregate.Aggregate;
import dev.weft.worker.pipeline.Limit;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.vector.Floats;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Aggregation in one and in many lanes, against plain Java. */
class AggregationLanesTest extends LanesTestBase {
  private static final Type TEXT = Types.STRING.nullable();
  private static final Type SUM = new Type.Decimal(38, 0).nullable();
  private static final AggregateCall COUNT =
      new AggregateCall(Function.COUNT, List.of(), null, Types.INT64);

  @ParameterizedTest
  @CsvSource({"1, false", "1, true", "16, false", "16, true"})
  void groupsByStringsAndNumbers(int lanes, boolean forced) {
    record Row(String first, int number, String second, long amount, String label) {}
    List<Row> rows =
        Stream.generate(
                () ->
                    new Row(
                        random.nextInt(9) == 0 ? null : text(300),
                        random.nextInt(5) - 2,
                        text(10),
                        random.nextLong(),
                        random.nextBoolean() ? null : text(1000)))
            .limit(30_000)
            .toList();
    List<Block> input =
        cut(
            1500,
            Columns.of(TEXT, rows.stream().map(row -> value(row.first())).toList()),
            new IntColumn(rows.stream().mapToInt(Row::number).toArray(), null),
            Columns.of(Types.STRING, rows.stream().map(row -> value(row.second())).toList()),
            longs(rows.stream().mapToLong(Row::amount).toArray()),
            Columns.of(TEXT, rows.stream().map(row -> value(row.label())).toList()));
    List<AggregateCall> calls =
        List.of(
            COUNT,
            new AggregateCall(Function.SUM, List.of(3), null, SUM),
            new AggregateCall(Function.MIN, List.of(3), null, Types.INT64),
            new AggregateCall(Function.MAX, List.of(4), null, TEXT));
    for (List<Integer> keys : List.of(List.<Integer>of(), List.of(1), List.of(0, 1, 2))) {
      Map<List<Value>, List<Row>> groups =
          rows.stream()
              .collect(
                  Collectors.groupingBy(
                      row ->
                          keys.stream()
                              .map(
                                  List.of(
                                          value(row.first()),
                                          Value.of(row.number()),
                                          value(row.second()))
                                      ::get)
                              .toList()));
      Set<List<Value>> expected = new HashSet<>();
      groups.forEach(
          (key, members) ->
              expected.add(
                  Stream.concat(
                          key.stream(),
                          Stream.of(
                              Value.of(members.size()),
                              new Value.Whole(
                                  members.stream()
                                      .map(row -> BigInteger.valueOf(row.amount()))
                                      .reduce(BigInteger.ZERO, BigInteger::add)),
                              Value.of(members.stream().mapToLong(Row::amount).min().orElseThrow()),
                              value(
                                  members.stream()
                                      .map(Row::label)
                                      .filter(Objects::nonNull)
                                      .max(String::compareTo)
                                      .orElse(null))))
                      .toList()));
      var plan =
          new PlanNode.Aggregate(
              rowsOf(TEXT, Types.INT32, Types.STRING, Types.INT64, TEXT), keys, calls, false);
      Outcome outcome = aggregate(input, lanes, PLENTY, forced, plan);
      assertThat(outcome.rows()).isEqualTo(expected.size());
      assertThat(Sets.symmetricDifference(Set.copyOf(outcome.values(plan.types())), expected))
          .isEmpty();
      assertThat(outcome.spilledBytes() > 0).isEqualTo(forced && !keys.isEmpty());
    }
  }

  @Test
  void withoutKeysOrRowsThereIsOneGroup() {
    var plan =
        new PlanNode.Aggregate(
            rowsOf(Types.INT64),
            List.of(),
            List.of(COUNT, new AggregateCall(Function.SUM, List.of(0), null, SUM)),
            true);
    assertThat(aggregate(List.of(), LANES, PLENTY, false, plan).values(plan.types()))
        .containsExactly(List.of(Value.of(0), Value.NULL));
  }

  @Test
  void dictionariesMayRepeatValuesAndHaveNulls() {
    Column names =
        new DictionaryColumn(
            Columns.of(Types.STRING, Stream.of("a", "b", "a", "unused").map(Value::of).toList()),
            IntStream.range(0, 600).map(row -> row % 3).toArray(),
            Bytes.toArray(IntStream.range(0, 600).mapToObj(row -> row < 60 ? 1 : 0).toList()));
    Column constant = new DictionaryColumn(longs(new long[] {7}), new int[600], null);
    var plan =
        new PlanNode.Aggregate(rowsOf(TEXT, Types.INT64), List.of(0, 1), List.of(COUNT), false);
    assertThat(aggregate(cut(100, names, constant), 2, PLENTY, false, plan).values(plan.types()))
        .containsExactlyInAnyOrder(
            List.of(Value.NULL, Value.of(7), Value.of(60)),
            List.of(Value.of("a"), Value.of(7), Value.of(360)),
            List.of(Value.of("b"), Value.of(7), Value.of(180)));
  }

  @Test
  void aFloatKeyKeepsItsFirstSign() {
    var plan = new PlanNode.Aggregate(rowsOf(Types.FLOAT64), List.of(0), List.of(COUNT), false);
    Block groups =
        aggregate(cut(1, new DoubleColumn(new double[] {-0.0, 0.0}, null)), 1, PLENTY, true, plan)
            .blocks()
            .getFirst();
    assertThat(1 / Floats.doubles(groups.column(0))[0]).isEqualTo(Double.NEGATIVE_INFINITY);
    assertThat(longs(groups, 1)).containsExactly(2);
  }

  @ParameterizedTest
  @CsvSource({"16, 1000000000, false", "16, 24000000, true", "1, 3000000, true"})
  void manyGroups(int lanes, long memory, boolean spills) {
    long[] keys = random.ints(1_200_000, 0, 900_000).asLongStream().toArray();
    Outcome outcome = aggregate(cut(2000, longs(keys)), lanes, memory, false, counting(false));
    assertCounts(outcome, keys, false);
    assertThat(outcome.spilledBytes() > 0).isEqualTo(spills);
  }

  /** The 256th part of the groups is still more than the memory holds. */
  @Test
  void aPartitionThatDoesNotFitIsSplit() {
    int groups = 8000;
    byte[] data = new byte[groups * 12_000];
    for (int group = 0; group < groups; group++) {
      ByteBuffer.wrap(data).putInt(group * 12_000, group);
    }
    List<Block> once =
        cut(
            4,
            new BytesColumn(
                data,
                IntStream.rangeClosed(0, groups).map(group -> group * 12_000).toArray(),
                null));
    List<Block> input = Stream.concat(once.stream(), once.stream().limit(100)).toList();
    var plan = new PlanNode.Aggregate(rowsOf(Types.STRING), List.of(0), List.of(COUNT), false);
    Outcome outcome = aggregate(input, 1, 1_300_000, false, plan);
    assertThat(outcome.rows()).isEqualTo(groups);
    assertThat(
            outcome.blocks().stream().flatMapToLong(block -> LongStream.of(longs(block, 1))).sum())
        .isEqualTo(groups + 400);
  }

  /** The records of all rows would take 230 MB. */
  @Test
  void memoryFollowsTheGroupsAndNotTheRows() {
    long[] keys = LongStream.range(0, 600_000).toArray();
    List<Block> input =
        Collections.nCopies(16, cut(10_000, longs(keys))).stream().flatMap(List::stream).toList();
    Outcome outcome = aggregate(input, 1, PLENTY, false, counting(false));
    assertThat(outcome.rows()).isEqualTo(keys.length);
    assertThat(
            outcome.blocks().stream()
                .flatMapToLong(block -> LongStream.of(longs(block, 1)))
                .distinct())
        .containsExactly(16L);
    assertThat(outcome.peakBytes()).isLessThan(100_000_000);
  }

  @Test
  void aPartialAggregationGivesUpAndTriesAgain() {
    long[] keys =
        LongStream.range(0, 3_000_000).map(row -> row < 300_000 ? row : row % 10).toArray();
    Outcome outcome = aggregate(cut(10_000, longs(keys)), 1, PLENTY, false, counting(true));
    assertCounts(outcome, keys, true);
    assertThat(outcome.rows()).isBetween(2_000_000L, 2_400_000L);
  }

  @Test
  void aPartialAggregationGoesOnWhileNewGroupsGrowRarer() {
    long[] keys = random.ints(1_000_000, 0, 400_000).asLongStream().toArray();
    assertCounts(
        aggregate(cut(10_000, longs(keys)), 1, PLENTY, false, counting(true)), keys, false);
  }

  @Test
  void noGroupComesOutAfterALaneWasClosedEarly() {
    Outcome outcome =
        run(
            cut(1, longs(new long[] {1, 1})),
            2,
            PLENTY,
            false,
            (inputs, space) -> {
              List<Operator> lanes = Aggregate.lanes(inputs, counting(false), space);
              return List.of(lanes.getFirst(), new Limit(lanes.getLast(), 0, 0));
            });
    assertThat(outcome.rows()).isZero();
  }

  private Outcome aggregate(
      List<Block> input, int lanes, long memory, boolean forced, PlanNode.Aggregate plan) {
    return run(
        input, lanes, memory, forced, (inputs, space) -> Aggregate.lanes(inputs, plan, space));
  }

  private static PlanNode.Aggregate counting(boolean partial) {
    return new PlanNode.Aggregate(rowsOf(Types.INT64), List.of(0), List.of(COUNT), partial);
  }

  private static void assertCounts(Outcome outcome, long[] keys, boolean groupsMayRepeat) {
    long[] expected = new long[1_000_000];
    for (long key : keys) {
      expected[(int) key]++;
    }
    long[] actual = new long[expected.length];
    for (Block block : outcome.blocks()) {
      long[] groups = longs(block, 0);
      long[] counts = longs(block, 1);
      for (int row = 0; row < block.rows(); row++) {
        actual[(int) groups[row]] += counts[row];
      }
    }
    assertThat(Arrays.mismatch(actual, expected))
        .as("the first key with a wrong count")
        .isEqualTo(-1);
    if (!groupsMayRepeat) {
      assertThat(outcome.rows())
          .isEqualTo(LongStream.of(expected).filter(count -> count > 0).count());
    }
  }
}
