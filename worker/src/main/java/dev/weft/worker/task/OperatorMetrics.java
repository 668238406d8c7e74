package dev.weft.worker.task;

import dev.weft.block.Block;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.settings.Settings;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.spill.Workspace;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** Counts the rows, the time and the memory of one operator of a task, over all its lanes. */
final class OperatorMetrics {
  /**
   * The time already attributed to operators on this thread. It is subtracted, so that an
   * operator's time excludes its inputs'.
   */
  private static final ThreadLocal<long[]> COUNTED = ThreadLocal.withInitial(() -> new long[1]);

  private final AtomicLong rows = new AtomicLong();
  private final AtomicLong nanos = new AtomicLong();
  private final Workspace space;
  private volatile long firstRowAt = Long.MAX_VALUE;

  OperatorMetrics(QueryContext query) {
    Settings settings = query.run().session().settings();
    space =
        new Workspace(
            query.memory().part(),
            settings.get(Settings.BLOCK_ROWS).intValue(),
            query.disk(),
            settings.get(Settings.FORCE_SPILL),
            new LongAdder());
  }

  Workspace space() {
    return space;
  }

  /** For work that is done on another thread than a driver's. */
  void addNanos(long spent) {
    nanos.addAndGet(spent);
  }

  /** For rows that leave the operator otherwise than through {@link #around}. */
  void addRows(long more) {
    if (rows.getAndAdd(more) == 0 && more > 0) {
      firstRowAt = System.nanoTime();
    }
  }

  Operator around(Operator lane) {
    return new Operator() {
      @Override
      public Step next() {
        long[] counted = COUNTED.get();
        long start = System.nanoTime() - counted[0];
        Step step = lane.next();
        long own = System.nanoTime() - counted[0] - start;
        counted[0] += own;
        addNanos(own);
        if (step instanceof Step.Rows(Block block)) {
          addRows(block.rows());
        }
        return step;
      }

      @Override
      public void close() {
        lane.close();
      }
    };
  }

  Sink around(Sink sink) {
    return new Sink() {
      @Override
      public CompletableFuture<?> ready() {
        return sink.ready();
      }

      @Override
      public void add(Block block) {
        timed(() -> sink.add(block));
      }

      @Override
      public void finish() {
        timed(sink::finish);
      }

      @Override
      public CompletableFuture<?> unwanted() {
        return sink.unwanted();
      }

      @Override
      public void close() {
        sink.close();
      }
    };
  }

  /** When the first row came, by {@link System#nanoTime}; or {@link Long#MAX_VALUE} if none has. */
  long firstRowAt() {
    return firstRowAt;
  }

  QueryReply.OperatorReport report() {
    return new QueryReply.OperatorReport(
        rows.get(), nanos.get(), space.memory().peakBytes(), space.spilledBytes().sum());
  }

  private void timed(Runnable work) {
    long start = System.nanoTime();
    work.run();
    addNanos(System.nanoTime() - start);
  }
}
