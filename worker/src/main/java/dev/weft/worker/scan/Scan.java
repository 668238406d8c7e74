package dev.weft.worker.scan;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.filter.KeyFilter;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.pipeline.BlockQueue;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.pipeline.Step;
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
  private final PlanNode.Scan plan;
  private final List<Integer> splits;
  private final Statements statements;
  private final CompletableFuture<Map<Integer, KeyFilter>> filters;
  private final LongConsumer onRows;
  private final LongConsumer onNanos;
  private final AtomicBoolean started = new AtomicBoolean();

  public Scan(
      PlanNode.Scan plan,
      List<Integer> splits,
      Statements statements,
      CompletableFuture<Map<Integer, KeyFilter>> filters,
      LongConsumer onRows,
      LongConsumer onNanos) {
    this.plan = plan;
    this.splits = splits;
    this.statements = statements;
    this.filters = filters;
    this.onRows = onRows;
    this.onNanos = onNanos;
  }

  /** Operators that share the scan's rows among them. */
  public List<Operator> readers(int count, QueryMemory memory) {
    BlockQueue queue = new BlockQueue(memory, 1, count);
    return Stream.generate(() -> reader(queue)).limit(count).toList();
  }

  private Operator reader(BlockQueue queue) {
    Operator rows = queue.reader();
    return new Operator() {
      @Override
      public Step next() {
        if (!filters.isDone()) {
          return new Step.Wait(filters);
        }
        if (started.compareAndSet(false, true)) {
          statements.inBackground(() -> run(queue.writer()));
        }
        return rows.next();
      }

      @Override
      public void close() {
        rows.close();
      }
    };
  }

  private void run(Sink sink) {
    if (plan.readsBuckets() && !plan.sql().serverTables().isEmpty()) {
      // A node has several shards while the node of one of them is down.
      splits.forEach(shard -> read(List.of(shard), sink));
    } else if (!plan.readsBuckets() || !splits.isEmpty()) {
      read(splits, sink);
    }
    sink.finish();
  }

  private void read(List<Integer> buckets, Sink sink) {
    var bindings = new Statements.Bindings(buckets, filters.join(), "");
    AtomicBoolean anyRows = new AtomicBoolean();
    try {
      onNanos.accept(
          statements.pump(
              plan.sql(),
              bindings,
              Map.of(),
              plan.types(),
              sink,
              onRows.andThen(_ -> anyRows.set(true))));
    } catch (WeftException failure) {
      if (plan.wideSql() == null || anyRows.get() || failure.code() != ErrorCode.DECIMAL_OVERFLOW) {
        throw failure;
      }
      onNanos.accept(
          statements.pump(plan.wideSql(), bindings, Map.of(), plan.types(), sink, onRows));
    }
  }
}
