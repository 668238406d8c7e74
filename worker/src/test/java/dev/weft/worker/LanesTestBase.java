package dev.weft.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.LongColumn;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.memory.MemoryBudget;
import dev.weft.worker.pipeline.Driver;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Replay;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.spill.QueryDisk;
import dev.weft.worker.spill.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs an operator's lanes on sixteen threads without a node around them, and checks that they
 * leave nothing behind.
 */
abstract class LanesTestBase {
  static final int LANES = 16;
  static final long PLENTY = 1L << 30;

  /**
   * @param peakBytes the most that was reserved at once
   */
  record Outcome(List<Block> blocks, long spilledBytes, long peakBytes) {
    long rows() {
      return blocks.stream().mapToLong(Block::rows).sum();
    }

    List<List<Value>> values(List<Type> types) {
      return blocks.stream()
          .flatMap(
              block ->
                  IntStream.range(0, block.rows())
                      .mapToObj(
                          row ->
                              IntStream.range(0, types.size())
                                  .mapToObj(
                                      column ->
                                          Columns.valueAt(
                                              types.get(column), block.column(column), row))
                                  .toList()))
          .toList();
    }
  }

  @TempDir Path folder;
  final Random random = new Random(19);

  /** Deals the blocks out to the lanes in turn. */
  Outcome run(
      List<Block> input,
      int lanes,
      long memory,
      boolean forced,
      BiFunction<List<Operator>, Workspace, List<Operator>> operator) {
    MemoryBudget budget = new MemoryBudget(memory);
    Workspace space =
        new Workspace(budget.open(0), 4096, new QueryDisk(folder, 0), forced, new LongAdder());
    List<Operator> inputs =
        IntStream.range(0, lanes)
            .<Operator>mapToObj(
                lane ->
                    new Replay(
                        IntStream.range(0, input.size())
                            .filter(index -> index % lanes == lane)
                            .mapToObj(input::get)
                            .toList()))
            .toList();
    Queue<Block> output = new ConcurrentLinkedQueue<>();
    Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    Sink sink =
        new Sink() {
          @Override
          public void add(Block block) {
            output.add(block);
          }

          @Override
          public void finish() {}

          @Override
          public CompletableFuture<?> unwanted() {
            return new CompletableFuture<>();
          }
        };
    try (ExecutorService pool = Executors.newFixedThreadPool(LANES)) {
      operator.apply(inputs, space).stream()
          .map(lane -> new Driver(lane, sink, pool, failures::add).start())
          .toList()
          .forEach(CompletableFuture::join);
    }
    assertThat(budget.reserved()).as("reserved bytes").isZero();
    if (!failures.isEmpty()) {
      throw WeftException.from(failures.remove());
    }
    return new Outcome(List.copyOf(output), space.spilledBytes().sum(), space.memory().peakBytes());
  }

  static List<Block> cut(int blockRows, Column... columns) {
    Block all = new Block(List.of(columns), columns[0].size());
    return IntStream.iterate(0, from -> from < all.rows(), from -> from + blockRows)
        .mapToObj(from -> all.slice(from, Math.min(blockRows, all.rows() - from)))
        .toList();
  }

  static PlanNode rowsOf(Type... types) {
    return new PlanNode.Values(List.of(), List.of(types));
  }

  static Column longs(long[] values) {
    return new LongColumn(values, null);
  }

  static long[] longs(Block block, int column) {
    return Columns.widen(Types.INT64, block.column(column));
  }

  /**
   * One of about {@code kinds} strings, which have long common prefixes, zero bytes, and every
   * length around a word's and the short form's limits.
   */
  String text(int kinds) {
    int kind = random.nextInt(kinds);
    int length = kind % 7 == 0 ? 245 + kind % 15 : kind % 19;
    return "p".repeat(length) + (kind < 40 ? "\0".repeat(kind % 3) : "é" + kind);
  }

  static Value value(String text) {
    return text == null ? Value.NULL : Value.of(text);
  }
}
