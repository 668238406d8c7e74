package dev.weft.worker.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.column.IntColumn;
import dev.weft.block.column.NullMasks;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.memory.MemoryBudget;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.pipeline.BlockQueue;
import dev.weft.worker.pipeline.Driver;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Replay;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.spill.QueryDisk;
import dev.weft.worker.spill.Workspace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tables of several chunks and partitions, built and probed by 16 threads, against a plain map of
 * the keys' numbers.
 */
class ParallelJoinTest {
  private static final int LANES = 16;
  private static final int KEYS = 40_000;
  private static final int BUILD_ROWS = 140_000;
  private static final int PROBE_ROWS = 30_000;

  /**
   * What {@link BucketFunction} codes a NULL as, so that an array of it has the hash of an array of
   * NULL.
   */
  private static final long LIKE_NULL = 0x5851F42D4C957F2DL;

  /** Different numbers give different keys. Only the key of number 0 may be NULL. */
  record Keys(String type, IntFunction<List<Value>> key) {
    List<Type> types() {
      return ((Type.Tuple) TypeParser.parse("Tuple(" + type + ")")).elements();
    }

    @Override
    public String toString() {
      return type + " like " + key.apply(KEYS - 1);
    }
  }

  private final Random random = new Random(3);

  static Stream<Keys> keys() {
    return Stream.of(
        new Keys("Int32", number -> List.of(Value.of(3L * number - 1000))),
        new Keys(
            "Nullable(Int64)",
            number -> List.of(number == 0 ? Value.NULL : Value.of(number * 0x9E3779B97F4A7C15L))),
        new Keys(
            "Int8, Int32", number -> List.of(Value.of(number % 100 - 50), Value.of(number / 100))),
        new Keys(
            "Int64, Decimal(38, 0), Float64",
            number ->
                List.of(
                    Value.of(Long.MIN_VALUE + number % 2),
                    Value.of((number / 2 % 100 - 50) * (1L << 56)),
                    new Value.Real(Math.floorDiv(number, 200)))),
        new Keys(
            "Nullable(String)",
            number ->
                List.of(
                    number == 0
                        ? Value.NULL
                        : Value.of(number / 2 + (number % 2 == 0 ? "" : "\0")))),
        new Keys(
            "String, Int16",
            number ->
                List.of(
                    Value.of("x".repeat(number % 20) + number / 40), Value.of(number / 20 % 2))),
        new Keys(
            "Nullable(String)",
            number ->
                List.of(
                    number == 0
                        ? Value.NULL
                        : Value.of("https://example.com/catalogue/" + number))),
        new Keys(
            "Array(Nullable(Int64))",
            number ->
                List.of(
                    new Value.Items(
                        List.of(
                            number % 2 == 0 ? Value.NULL : Value.of(LIKE_NULL),
                            Value.of(number / 2))))));
  }

  /**
   * The build side has a heavy key, repeated ones and unique ones, and lacks the numbers at both
   * ends of the probe's.
   */
  @ParameterizedTest
  @MethodSource("keys")
  void aFullJoinPairsEqualKeys(Keys keys) {
    int[] build =
        IntStream.range(0, BUILD_ROWS)
            .map(row -> row % 1000 == 0 ? 0 : row % 3 == 0 ? 777 : random.nextInt(500, KEYS - 9000))
            .toArray();
    int[] probe =
        IntStream.range(0, PROBE_ROWS)
            .map(
                row ->
                    row < 2
                        ? 777 * row
                        : row % 2 == 0 ? random.nextInt(1, 700) : random.nextInt(800, KEYS))
            .toArray();
    boolean nullable = keys.types().getFirst().allowsNull();
    for (boolean nullsMatch : nullable ? List.of(false, true) : List.of(false)) {
      assertThat(
              Arrays.mismatch(
                  join(keys, probe, build, nullsMatch),
                  expected(probe, build, nullable && !nullsMatch)))
          .as("the first wrong pair")
          .isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 1_000_003})
  void uniqueKeysNeedNoRuns(long spacing) {
    int[] build = IntStream.range(0, KEYS - 5).map(row -> row * 7919 % (KEYS - 5)).toArray();
    int[] probe = random.ints(PROBE_ROWS, 0, KEYS).toArray();
    assertThat(
            Arrays.mismatch(
                join(
                    new Keys("Int64", number -> List.of(Value.of(number * spacing))),
                    probe,
                    build,
                    false),
                expected(probe, build, false)))
        .isEqualTo(-1);
  }

  @Test
  void dictionariesOfBothSidesAreLookedUp() {
    int[] build = random.ints(BUILD_ROWS, 0, 30).toArray();
    int[] probe =
        IntStream.range(0, PROBE_ROWS)
            .map(row -> row % 5000 == 0 ? row / 5000 : random.nextInt(30, 60))
            .toArray();
    Keys keys =
        new Keys(
            "Nullable(String)",
            number -> List.of(number == 0 ? Value.NULL : Value.of("city " + number)));
    for (boolean nullsMatch : List.of(false, true)) {
      assertThat(
              Arrays.mismatch(
                  join(keys, probe, build, nullsMatch), expected(probe, build, !nullsMatch)))
          .isEqualTo(-1);
    }
  }

  @Test
  void aColumnInPiecesKeepsItsRowsAndItsDictionary() {
    Type type = Types.STRING.nullable();
    Column names = Columns.of(type, List.of(Value.of("a"), Value.NULL, Value.of("a longer name")));
    List<Column> parts =
        Stream.generate(() -> encoded(names, random.ints(100, 0, 3).toArray())).limit(9).toList();
    int[] rows = random.ints(500, 0, 900).toArray();
    List<Value> expected =
        IntStream.of(rows)
            .mapToObj(row -> Columns.valueAt(type, parts.get(row / 100), row % 100))
            .toList();
    for (long pieceBytes : new long[] {1, 1200, BuildColumn.PIECE_BYTES}) {
      BuildColumn column =
          new BuildColumn(
              type, parts, pieceBytes, new MemoryBudget(1 << 20).open(0).reservation("a test"));
      Column taken = column.take(rows, rows.length);
      assertThat(column.whole().isPresent()).isEqualTo(pieceBytes == BuildColumn.PIECE_BYTES);
      assertThat(taken).isInstanceOf(DictionaryColumn.class);
      assertThat(IntStream.range(0, rows.length).mapToObj(row -> Columns.valueAt(type, taken, row)))
          .containsExactlyElementsOf(expected);
      assertThat(Columns.valueAt(type, column.slice(150, 700), 699))
          .isEqualTo(Columns.valueAt(type, parts.getLast(), 49));
    }
  }

  private static long[] expected(int[] probe, int[] build, boolean zeroIsUnmatched) {
    Map<Integer, List<Integer>> rowsOfKey =
        IntStream.range(0, build.length).boxed().collect(Collectors.groupingBy(row -> build[row]));
    if (zeroIsUnmatched) {
      rowsOfKey.remove(0);
    }
    LongStream.Builder pairs = LongStream.builder();
    BitSet matched = new BitSet();
    for (int row = 0; row < probe.length; row++) {
      for (int partner : rowsOfKey.getOrDefault(probe[row], List.of(-1))) {
        pairs.add(pair(row, partner));
        matched.set(partner + 1);
      }
    }
    IntStream.range(0, build.length)
        .filter(row -> !matched.get(row + 1))
        .forEach(row -> pairs.add(pair(-1, row)));
    return pairs.build().sorted().toArray();
  }

  private static long pair(int probeRow, int buildRow) {
    return ((probeRow + 1L) << Integer.SIZE) + buildRow + 1;
  }

  /** Each side has its keys, and then its row number. */
  private static long[] join(Keys keys, int[] probe, int[] build, boolean nullsMatch) {
    int width = keys.types().size();
    PlanNode side =
        new PlanNode.Values(
            List.of(), Stream.concat(keys.types().stream(), Stream.of(Types.INT32)).toList());
    var plan =
        new PlanNode.HashJoin(
            JoinKind.FULL,
            side,
            side,
            IntStream.range(0, width)
                .mapToObj(key -> new PlanNode.JoinKey(key, key, nullsMatch))
                .toList(),
            null,
            List.of(width, 2 * width + 1),
            List.of(),
            List.of(Types.INT32.nullable(), Types.INT32.nullable()));
    MemoryBudget budget = new MemoryBudget(1L << 30);
    QueryMemory memory = budget.open(0);
    HashJoin join =
        new HashJoin(
            plan,
            HashJoin.Listener.NONE,
            new Workspace(
                memory, 4096, new QueryDisk(Path.of("unused"), 0), false, new LongAdder()));
    List<List<Value>> values =
        IntStream.rangeClosed(
                0, IntStream.concat(IntStream.of(probe), IntStream.of(build)).max().orElseThrow())
            .mapToObj(keys.key())
            .toList();
    List<Column> domain =
        IntStream.range(0, width)
            .mapToObj(
                key ->
                    Columns.of(
                        keys.types().get(key), values.stream().map(row -> row.get(key)).toList()))
            .toList();
    BlockQueue results = new BlockQueue(memory, LANES, 1);
    CompletableFuture<Void> failed = new CompletableFuture<>();
    LongStream.Builder pairs = LongStream.builder();
    try (ExecutorService pool = Executors.newFixedThreadPool(LANES)) {
      List<Driver> drivers = new ArrayList<>();
      for (int lane = 0; lane < LANES; lane++) {
        drivers.add(
            new Driver(
                lane(domain, build, lane), join.builder(), pool, failed::completeExceptionally));
        drivers.add(
            new Driver(join.tableBuilder(), Sink.none(), pool, failed::completeExceptionally));
        drivers.add(
            new Driver(
                join.probe(lane(domain, probe, lane), null),
                results.writer(),
                pool,
                failed::completeExceptionally));
      }
      List<CompletableFuture<Void>> closed = drivers.stream().map(Driver::start).toList();
      Operator reader = results.reader();
      for (Step step = reader.next(); !(step instanceof Step.End); step = reader.next()) {
        if (step instanceof Step.Rows(Block block)) {
          IntStream.range(0, block.rows())
              .forEach(
                  row ->
                      pairs.add(pair(number(block.column(0), row), number(block.column(1), row))));
        } else {
          CompletableFuture.anyOf(((Step.Wait) step).until(), failed)
              .orTimeout(60, TimeUnit.SECONDS)
              .join();
        }
      }
      closed.forEach(CompletableFuture::join);
    }
    assertThat(budget.reserved()).isZero();
    return pairs.build().sorted().toArray();
  }

  private static int number(Column column, int row) {
    return column.nullAt(row) ? -1 : ((IntColumn) column).values()[row];
  }

  /** One lane's share of the rows. A small domain comes as a dictionary. */
  private static Operator lane(List<Column> domain, int[] numbers, int lane) {
    List<Block> blocks = new ArrayList<>();
    for (int from = lane * 1000; from < numbers.length; from += LANES * 1000) {
      int to = Math.min(numbers.length, from + 1000);
      int[] own = Arrays.copyOfRange(numbers, from, to);
      List<Column> columns =
          new ArrayList<>(
              domain.stream()
                  .map(keys -> keys.size() < 100 ? encoded(keys, own) : keys.take(own, own.length))
                  .toList());
      columns.add(new IntColumn(IntStream.range(from, to).toArray(), null));
      blocks.add(new Block(columns, own.length));
    }
    return new Replay(blocks);
  }

  private static Column encoded(Column values, int[] ids) {
    return new DictionaryColumn(
        values.withNulls(null), ids, NullMasks.take(values.nulls(), ids, ids.length));
  }
}
