package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Runs one pipeline: it moves an operator's rows into a sink. Drivers are scheduled cooperatively,
 * in time slices on a fixed pool, and hold no thread while they wait.
 */
public final class Driver {
  /** Long enough that switching costs nothing, short enough that a small query is not held up. */
  private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private final Operator source;
  private final Sink sink;
  private final Executor pool;
  private final Consumer<Throwable> onFailure;
  private final CompletableFuture<Void> closed = new CompletableFuture<>();

  /** Whether the driver is neither running nor queued. Whoever clears it queues the driver. */
  private final AtomicBoolean parked = new AtomicBoolean();

  private volatile boolean stopped;

  /** A failure is reported before anything is closed, so that it precedes its consequences. */
  public Driver(Operator source, Sink sink, Executor pool, Consumer<Throwable> onFailure) {
    this.source = source;
    this.sink = sink;
    this.pool = pool;
    this.onFailure = onFailure;
  }

  /** Starts the driver. The future is done when it has closed its source and sink. */
  public CompletableFuture<Void> start() {
    pool.execute(this::firstTurn);
    return closed;
  }

  /** Ends the driver without finishing its sink, from any thread. */
  public void stop() {
    stopped = true;
    wake();
  }

  private void firstTurn() {
    try {
      var _ = sink.unwanted().thenRun(this::stop);
    } catch (RuntimeException failure) {
      onFailure.accept(failure);
      stopped = true;
    }
    turn();
  }

  private void wake() {
    if (parked.compareAndSet(true, false)) {
      pool.execute(this::turn);
    }
  }

  private void turn() {
    try {
      if (work()) {
        return;
      }
    } catch (Throwable failure) {
      onFailure.accept(failure);
    }
    for (Runnable close : List.<Runnable>of(sink::close, source::close)) {
      try {
        close.run();
      } catch (Throwable failure) {
        onFailure.accept(failure);
      }
    }
    closed.complete(null);
  }

  /** Runs for one time slice, and returns whether there is more to do. */
  private boolean work() {
    long start = System.nanoTime();
    while (!stopped) {
      CompletableFuture<?> room = sink.ready();
      switch (room.isDone() ? source.next() : new Step.Wait(room)) {
        case Step.Rows(Block block) -> sink.add(block);
        case Step.Wait(CompletableFuture<?> until) -> {
          if (!until.isDone()) {
            park(until);
            return true;
          }
        }
        case Step.End _ -> {
          sink.finish();
          return false;
        }
      }
      if (System.nanoTime() - start > SLICE_NANOS) {
        pool.execute(this::turn);
        return true;
      }
    }
    return false;
  }

  private void park(CompletableFuture<?> until) {
    parked.set(true);
    var _ = until.whenComplete((_, _) -> wake());
    if (stopped) {
      wake();
    }
  }
}
