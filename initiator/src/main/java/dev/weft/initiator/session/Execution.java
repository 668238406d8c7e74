package dev.weft.initiator.session;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.initiator.dispatch.Origin;
import dev.weft.initiator.dispatch.TimeLimit;
import dev.weft.initiator.engine.EngineQueue;
import dev.weft.initiator.watch.Trace;
import dev.weft.plan.settings.Settings;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** One statement, from its arrival until its last byte is sent. Any thread may cancel it. */
public final class Execution implements AutoCloseable {
  private static final Duration REPEAT_INTERVAL = Duration.ofMillis(50);

  /** All or a part of a statement's work. */
  public interface Work<E extends Exception> {
    void run() throws E;
  }

  /** A wait that an interrupt ends. */
  public interface Wait<T extends @Nullable Object> {
    T get() throws InterruptedException;
  }

  private final Origin origin;
  private final Trace trace;
  private final Runnable onClose;
  private final CompletableFuture<WeftException> cancelled = new CompletableFuture<>();
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  private final Set<Thread> waiting = new HashSet<>();
  private volatile IntSupplier scannedPercent = () -> 100;
  private final CompletableFuture<WeftException> stopped = new CompletableFuture<>();
  private Runnable leaveQueue = () -> {};

  Execution(Origin origin, Trace trace, Runnable onClose) {
    this.origin = origin;
    this.trace = trace;
    this.onClose = onClose;
  }

  public String queryId() {
    return origin.queryId();
  }

  public Trace trace() {
    return trace;
  }

  /** Lets the trace know if the work fails. */
  public <E extends Exception> void perform(Work<E> work) throws E {
    try {
      work.run();
    } catch (Exception | Error failure) {
      trace.failed(failure);
      throw failure;
    }
  }

  /** Never blocks. Only the first reason counts. */
  public void cancel(WeftException reason) {
    abandon(reason);
    stopped.complete(reason);
  }

  /** Cancels it because its client has gone. */
  synchronized void abandon(WeftException reason) {
    cancelled.complete(reason);
    waiting.forEach(Thread::interrupt);
  }

  /** Like {@link #onCancel}, but not for the loss of the client, which DDL outlasts. */
  void onStop(Consumer<WeftException> action) {
    var _ = stopped.thenAcceptAsync(action, Pools.CLIENTS);
  }

  /** Runs the action, which may block, on another thread if the statement is cancelled. */
  public void onCancel(Consumer<WeftException> action) {
    var _ = cancelled.thenAcceptAsync(action, Pools.CLIENTS);
  }

  /**
   * Repeats an action from the cancellation until the statement has ended, since it may overtake
   * what it is to stop.
   */
  public void whileCancelled(Runnable action) {
    onCancel(
        _ -> {
          action.run();
          every("cancel a statement", REPEAT_INTERVAL, action);
        });
  }

  /**
   * Runs the listener on another thread at intervals until the statement ends, each time after the
   * trace was brought up to date.
   */
  public void reportProgress(Duration interval, Runnable listener) {
    every(
        "report progress",
        interval,
        () -> {
          trace.refresh();
          listener.run();
        });
  }

  private void every(String purpose, Duration interval, Runnable action) {
    TaskGroup job = TaskGroup.serial(Pools.CLIENTS);
    job.repeat(purpose, interval, action);
    var _ = closed.thenRun(job::shutdown);
  }

  /** The action must not block. */
  void onClose(Runnable action) {
    var _ = closed.whenComplete((_, _) -> action.run());
  }

  /**
   * The share of its buckets or shards that the answer rests on. It is final after the last row.
   */
  public int scannedPercent() {
    return scannedPercent.getAsInt();
  }

  /** What its client must be told besides the rows. It is final after the last of them. */
  public Optional<String> warning() {
    int percent = scannedPercent();
    return percent == 100
        ? Optional.empty()
        : Optional.of(
            "The answer is partial: under mpp_min_scan_percent, only "
                + percent
                + "% of a table's buckets or shards were read");
  }

  void measureShareBy(IntSupplier percent) {
    scannedPercent = percent;
  }

  /** Throws the reason, if the statement has been cancelled. */
  public void check() {
    if (cancelled.isDone()) {
      throw cancelled.join();
    }
  }

  /** Waits until the wait ends or the statement is cancelled, and leaves no interrupt behind. */
  public <T extends @Nullable Object> T await(Wait<T> wait) {
    synchronized (this) {
      check();
      waiting.add(Thread.currentThread());
    }
    try {
      return wait.get();
    } catch (InterruptedException _) {
      cancel(new WeftException(ErrorCode.QUERY_WAS_CANCELLED, "The query was cancelled"));
      throw cancelled.join();
    } catch (WeftException failure) {
      check();
      throw failure;
    } finally {
      synchronized (this) {
        waiting.remove(Thread.currentThread());
        var _ = Thread.interrupted();
      }
    }
  }

  /**
   * Waits for a place in the embedded engine's queue, and holds it until the statement ends. Any
   * earlier place is given up first, so that a statement never waits for itself.
   */
  EngineQueue.Place queue(Wait<EngineQueue.Place> entering) {
    leaveQueue.run();
    trace.waitsForEngine(true);
    try {
      EngineQueue.Place place = await(entering);
      leaveQueue = place::close;
      onClose(leaveQueue);
      return place;
    } finally {
      trace.waitsForEngine(false);
    }
  }

  @Override
  public void close() {
    closed.complete(true);
    onClose.run();
    trace.end();
  }

  public Origin origin() {
    return origin;
  }

  void limitTime(Settings settings) {
    TimeLimit.start(settings, closed, this::cancel);
  }
}
