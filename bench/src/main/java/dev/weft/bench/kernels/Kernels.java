package dev.weft.bench.kernels;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.column.LongColumn;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.Settings;
import dev.weft.worker.aggregate.Aggregate;
import dev.weft.worker.exchange.HashRouter;
import dev.weft.worker.join.HashJoin;
import dev.weft.worker.memory.MemoryBudget;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Replay;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.spill.QueryDisk;
import dev.weft.worker.spill.Workspace;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Each benchmark handles a million rows of an Int64 key and a Decimal(15, 2) value, in blocks of
 * the default size, through the operators that queries use.
 */
@State(Scope.Thread)
@OperationsPerInvocation(Kernels.ROWS)
public class Kernels {
  static final int ROWS = 1 << 20;

  private static final int BLOCK_ROWS = Settings.DEFAULTS.get(Settings.BLOCK_ROWS).intValue();
  private static final List<Field> FIELDS =
      List.of(new Field("key", Types.INT64), new Field("value", new Type.Decimal(15, 2)));
  private static final List<Type> TYPES = Field.types(FIELDS);
  private static final PlanNode ROWS_IN = new PlanNode.Values(List.of(), TYPES);

  /** How many different keys there are. */
  @Param({"1000", "1000000"})
  public int keys;

  /** The distance between keys: dense ones are joined without hashing. */
  @Param({"1", "1000003"})
  public long spacing;

  private final Workspace space = unlimitedSpace();
  private List<Block> blocks;
  private List<Block> build;
  private List<byte[]> encoded;

  @Setup
  public void generate() {
    blocks = blocks(new SplittableRandom(1).longs(ROWS, 0, keys).toArray());
    build = blocks(LongStream.range(0, keys).toArray());
    encoded = blocks.stream().map(block -> NativeWriter.toBytes(FIELDS, block)).toList();
  }

  /** The baseline for the others: a plain copy. */
  @Benchmark
  public void copy(Blackhole sink) {
    encoded.forEach(bytes -> sink.consume(bytes.clone()));
  }

  @Benchmark
  public void decode(Blackhole sink) {
    encoded.forEach(bytes -> sink.consume(NativeReader.read(ByteBuffer.wrap(bytes))));
  }

  /** Hash-partitions the rows among three tasks. */
  @Benchmark
  public void partition(Blackhole sink) {
    Sink target =
        new Sink() {
          @Override
          public void add(Block block) {
            sink.consume(block);
          }

          @Override
          public void finish() {}

          @Override
          public CompletableFuture<?> unwanted() {
            return new CompletableFuture<>();
          }
        };
    blocks.forEach(
        HashRouter.toTasks(
                TYPES,
                new Stage.Output.Hash(List.of(0)),
                List.of(target, target, target),
                new int[] {0, 1, 2})
            ::add);
  }

  /** Builds a table with one row for each key, and finds every row's partner. */
  @Benchmark
  public void join(Blackhole sink) {
    HashJoin join =
        new HashJoin(
            new PlanNode.HashJoin(
                JoinKind.INNER,
                ROWS_IN,
                ROWS_IN,
                List.of(new PlanNode.JoinKey(0, 0, false)),
                null,
                List.of(0, 3),
                List.of(),
                TYPES),
            new HashJoin.Listener() {
              @Override
              public void built(Block rows) {}

              @Override
              public void unknown() {}
            },
            space);
    Sink builder = join.builder();
    Operator probe = join.probe(new Replay(blocks), null);
    build.forEach(builder::add);
    builder.finish();
    builder.close();
    drain(probe, sink);
  }

  /** Sums the values of each key. */
  @Benchmark
  public void group(Blackhole sink) {
    AggregateCall sum =
        new AggregateCall(AggregateCall.Function.SUM, List.of(1), null, new Type.Decimal(38, 2));
    drain(
        Aggregate.lanes(
                List.of(new Replay(blocks)),
                new PlanNode.Aggregate(ROWS_IN, List.of(0), List.of(sum), false),
                space)
            .getFirst(),
        sink);
  }

  /**
   * Runs these and {@link Analytics} in another JVM, and gives each one's nanoseconds for a row,
   * and then the memory of a group.
   */
  public static Map<String, Double> measure() {
    Map<String, Double> figures = new LinkedHashMap<>();
    try {
      for (RunResult result :
          new Runner(
                  new OptionsBuilder()
                      .include(Kernels.class.getName())
                      .include(Analytics.class.getName())
                      .mode(Mode.AverageTime)
                      .timeUnit(TimeUnit.NANOSECONDS)
                      .forks(1)
                      .jvmArgs(
                          "-XX:+UseParallelGC",
                          "-Xms4g",
                          "-Xmx4g",
                          "-XX:+UseTransparentHugePages",
                          "--sun-misc-unsafe-memory-access=allow")
                      .warmupIterations(2)
                      .warmupTime(TimeValue.seconds(1))
                      .measurementIterations(2)
                      .measurementTime(TimeValue.seconds(1))
                      .shouldFailOnError(true)
                      .verbosity(VerboseMode.SILENT)
                      .build())
              .run()) {
        String keys = result.getParams().getParam("keys");
        String variant =
            keys == null
                ? ""
                : ", %s keys %s apart".formatted(keys, result.getParams().getParam("spacing"));
        figures.put(
            result.getPrimaryResult().getLabel() + variant + ", ns a row",
            result.getPrimaryResult().getScore());
      }
    } catch (RunnerException failure) {
      throw new WeftException(
          ErrorCode.ENGINE_ERROR, "JMH stopped: " + failure.getMessage(), failure);
    }
    figures.putAll(Analytics.memoryForEachGroup());
    return figures;
  }

  static Workspace unlimitedSpace() {
    return new Workspace(
        new MemoryBudget(Long.MAX_VALUE).open(0),
        BLOCK_ROWS,
        new QueryDisk(Path.of("unused"), 0),
        false,
        new LongAdder());
  }

  private List<Block> blocks(long[] numbers) {
    Block all =
        new Block(
            List.of(
                new LongColumn(
                    LongStream.of(numbers).map(number -> number * spacing).toArray(), null),
                new LongColumn(numbers, null)),
            numbers.length);
    return IntStream.iterate(0, from -> from < all.rows(), from -> from + BLOCK_ROWS)
        .mapToObj(from -> all.slice(from, Math.min(BLOCK_ROWS, all.rows() - from)))
        .toList();
  }

  private static void drain(Operator operator, Blackhole sink) {
    for (Step step = operator.next(); !(step instanceof Step.End); step = operator.next()) {
      sink.consume(step);
    }
    operator.close();
  }
}
