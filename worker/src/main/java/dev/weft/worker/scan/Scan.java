package dev.weft.worker.scan;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.filter.KeyFilter;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.pipeline.BlockQueue;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.spill.Spool;
import dev.weft.worker.spill.Workspace;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/**
 * One task's scan. It starts when its rows are first asked for and its runtime filters are there.
 */
public final class Scan {
  private static final CompletableFuture<Boolean> NEEDED = CompletableFuture.completedFuture(true);

  private final PlanNode.Scan plan;
  private final ScanPeers.Member member;
  private final List<Integer> splits;
  private final ScanStatements statements;
  private final CompletableFuture<Map<Integer, KeyFilter>> filters;
  private final LongConsumer onRows;
  private final LongConsumer onNanos;
  private final AtomicBoolean started = new AtomicBoolean();

  public Scan(
      PlanNode.Scan plan,
      ScanPeers.Member member,
      List<Integer> splits,
      ScanStatements statements,
      CompletableFuture<Map<Integer, KeyFilter>> filters,
      LongConsumer onRows,
      LongConsumer onNanos) {
    this.plan = plan;
    this.member = member;
    this.splits = splits;
    this.statements = statements;
    this.filters = filters;
    this.onRows = onRows;
    this.onNanos = onNanos;
  }

  /** Operators that share the scan's rows among them. */
  public List<Operator> readers(int count, Workspace space, QueryMemory memory) {
    if (!member.isOptional()) {
      BlockQueue queue = new BlockQueue(memory, 1, count);
      return Stream.generate(() -> reader(queue.reader(), () -> run(queue.writer()), NEEDED))
          .limit(count)
          .toList();
    }
    // Rows cannot be taken back, so none is given until it is known that they all count.
    Spool held = new Spool(memory);
    Sink sink = held.writer(plan.types(), space);
    return held.reader(count).stream()
        .map(rows -> reader(rows, () -> runOptional(sink), member.verdict()))
        .toList();
  }

  private Operator reader(Operator rows, Runnable job, CompletableFuture<Boolean> needed) {
    return new Operator() {
      @Override
      public Step next() {
        if (!filters.isDone()) {
          return new Step.Wait(filters);
        }
        if (started.compareAndSet(false, true)) {
          statements.inBackground(job);
        }
        return !needed.isDone() ? new Step.Wait(needed) : needed.join() ? rows.next() : Step.END;
      }

      @Override
      public void close() {
        rows.close();
      }
    };
  }

  private void runOptional(Sink sink) {
    try {
      run(sink);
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

  private void run(Sink sink) {
    if (!plan.readsBuckets()) {
      read(splits, sink);
    } else if (!splits.isEmpty()) {
      statements.batches(plan.sql(), splits).forEach(batch -> read(batch, sink));
    }
    member.markAnswered();
    sink.finish();
  }

  private void read(List<Integer> buckets, Sink sink) {
    var bindings =
        new ScanCall.Bindings(
            buckets, filters.join(), "", member::watch, member.task(), member.tasks());
    AtomicBoolean anyRows = new AtomicBoolean();
    try {
      onNanos.accept(
          statements.pump(
              plan.sql(),
              bindings,
              Map.of(),
              plan.types(),
              sink,
              onRows.andThen(
                  _ -> {
                    anyRows.set(true);
                    member.markAnswered();
                  })));
    } catch (WeftException failure) {
      if (plan.wideSql() == null || anyRows.get() || failure.code() != ErrorCode.DECIMAL_OVERFLOW) {
        throw failure;
      }
      onNanos.accept(
          statements.pump(plan.wideSql(), bindings, Map.of(), plan.types(), sink, onRows));
    }
  }
}
