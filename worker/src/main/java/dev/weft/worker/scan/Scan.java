package dev.weft.worker.scan;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.FetchedBlock;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.filter.ScanFilters;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.pipeline.BlockQueue;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.spill.Spool;
import dev.weft.worker.spill.Workspace;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One task's scan. It starts when its rows are first asked for and its runtime filters are there.
 */
public final class Scan {
  private static final CompletableFuture<Boolean> NEEDED = CompletableFuture.completedFuture(true);

  private final PlanNode.Scan plan;
  private final ScanPeers.Member member;
  private final List<Integer> splits;
  private final ScanStatements statements;
  private final CompletableFuture<ScanFilters> filters;
  private final ReadMeter meter;
  private final LongConsumer onNanos;
  private final Runnable opened;
  private final AtomicBoolean started = new AtomicBoolean();

  public Scan(
      PlanNode.Scan plan,
      ScanPeers.Member member,
      List<Integer> splits,
      ScanStatements statements,
      CompletableFuture<ScanFilters> filters,
      ReadMeter meter,
      LongConsumer onNanos) {
    this.plan = plan;
    this.member = member;
    this.splits = splits;
    this.statements = statements;
    this.filters = filters;
    this.meter = meter;
    this.onNanos = onNanos;
    opened = statements.expect(plan.sql());
  }

  /**
   * Operators that share the scan's rows among them, and decode them.
   *
   * @param pieceRows the preferred size of their blocks, which may be of any size
   * @param forwarder may be given Native blocks in place of their rows, on a reader's thread
   */
  public List<Operator> readers(
      int count,
      int pieceRows,
      @Nullable Consumer<ByteBuffer> forwarder,
      Workspace space,
      QueryMemory memory) {
    ResultDecoder decoder = new ResultDecoder(plan.types(), pieceRows, forwarder);
    if (!member.isOptional()) {
      BlockQueue queue = new BlockQueue(memory, 1, count);
      BlockQueue.Writer sink = queue.writer();
      Runnable job = () -> run(sink, fetched -> sink.defer(decoder.deferred(fetched)));
      return Stream.generate(() -> reader(queue.reader(), job, NEEDED)).limit(count).toList();
    }
    // Rows cannot be taken back, so none is given until it is known that they all count.
    Spool held = new Spool(memory);
    Sink sink = held.writer(plan.types(), space);
    Consumer<FetchedBlock> taker =
        fetched -> {
          try (fetched) {
            decoder.decode(fetched).forEach(sink::add);
          }
        };
    return held.reader(count).stream()
        .map(rows -> reader(rows, () -> runOptional(sink, taker), member.verdict()))
        .toList();
  }

  private Operator reader(Operator rows, Runnable job, CompletableFuture<Boolean> needed) {
    return new Operator() {
      private @Nullable Operator tested;

      @Override
      public Step next() {
        if (!filters.isDone()) {
          return new Step.Wait(filters);
        }
        if (started.compareAndSet(false, true)) {
          statements.inBackground(job);
        }
        if (tested == null) {
          tested = filters.join().tested(rows);
        }
        return !needed.isDone() ? new Step.Wait(needed) : needed.join() ? tested.next() : Step.END;
      }

      @Override
      public void close() {
        rows.close();
      }
    };
  }

  private void runOptional(Sink sink, Consumer<FetchedBlock> taker) {
    try {
      run(sink, taker);
    } catch (WeftException failure) {
      if (failure.code() != ErrorCode.NETWORK_ERROR || member.isNeeded(false)) {
        throw failure;
      }
      return;
    }
    if (!sink.unwanted().isDone()) {
      member.isNeeded(true);
    }
  }

  private void run(Sink sink, Consumer<FetchedBlock> taker) {
    if (!plan.readsBuckets()) {
      read(splits, sink, taker, opened);
    } else if (!splits.isEmpty()) {
      List<List<Integer>> batches = statements.batches(plan.sql(), splits);
      for (int index = 0; index < batches.size(); index++) {
        read(batches.get(index), sink, taker, index == batches.size() - 1 ? opened : () -> {});
      }
    }
    opened.run();
    member.markAnswered();
    sink.finish();
  }

  /**
   * @param onOpen is run, perhaps often, once no further statement is needed for these buckets
   */
  private void read(
      List<Integer> buckets, Sink sink, Consumer<FetchedBlock> taker, Runnable onOpen) {
    var bindings =
        new ScanCall.Bindings(
            buckets,
            filters.join().inSql(),
            "",
            member::watch,
            member.task(),
            member.tasks(),
            meter);
    AtomicBoolean anyRows = new AtomicBoolean();
    Consumer<FetchedBlock> counting =
        fetched -> {
          anyRows.set(true);
          onOpen.run();
          member.markAnswered();
          taker.accept(fetched);
        };
    try {
      onNanos.accept(
          statements.pump(
              plan.sql(),
              bindings,
              Map.of(),
              sink,
              counting,
              plan.wideSql() == null ? onOpen : () -> {}));
    } catch (WeftException failure) {
      if (plan.wideSql() == null || anyRows.get() || failure.code() != ErrorCode.DECIMAL_OVERFLOW) {
        throw failure;
      }
      onNanos.accept(statements.pump(plan.wideSql(), bindings, Map.of(), sink, counting));
    }
  }
}
