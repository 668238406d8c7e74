package dev.weft.initiator.session;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.plan.settings.Settings;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One statement, from its arrival until its last byte is sent. Any thread may cancel it. */
public final class Execution implements AutoCloseable {
  private static final int LONGEST_DESCRIPTION = 1000;
  private static final Duration REPEAT_INTERVAL = Duration.ofMillis(50);

  /** What a password may follow. */
  private static final Pattern BEFORE_SECRET =
      Pattern.compile(
          "(?is)(\\b(?:IDENTIFIED|PASSWORD)\\b|\\b(?:remote|remoteSecure|url|s3|mysql|postgresql|mongodb|elasticsearch|iceberg\\w*)\\W*\\().*");

  /** A wait that an interrupt ends. */
  public interface Wait<T extends @Nullable Object> {
    T get() throws InterruptedException;
  }

  private final long connectionId;
  private final String queryId;
  private final Executor threads;
  private final Runnable onClose;
  private final CompletableFuture<WeftException> cancelled = new CompletableFuture<>();
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  private final Set<Thread> waiting = new HashSet<>();
  private volatile String description = "";
  private volatile IntSupplier scannedPercent = () -> 100;
  private volatile LongSupplier rowsRead = () -> -1;

  Execution(long connectionId, String queryId, Executor threads, Runnable onClose) {
    this.connectionId = connectionId;
    this.queryId = queryId;
    this.threads = threads;
    this.onClose = onClose;
  }

  public String queryId() {
    return queryId;
  }

  /** Gives the text that SHOW PROCESSLIST shows. */
  public void describe(String sql) {
    description = sql.substring(0, Math.min(sql.length(), LONGEST_DESCRIPTION));
  }

  /** Never blocks. Only the first reason counts. */
  public synchronized void cancel(WeftException reason) {
    cancelled.complete(reason);
    waiting.forEach(Thread::interrupt);
  }

  /** Runs the action, which may block, on another thread if the statement is cancelled. */
  public void onCancel(Consumer<WeftException> action) {
    var _ = cancelled.thenAcceptAsync(action, threads);
  }

  /**
   * Repeats an action from the cancellation until the statement has ended, since it may overtake
   * what it is to stop.
   */
  public void whileCancelled(Runnable action) {
    onCancel(
        _ -> {
          action.run();
          every(REPEAT_INTERVAL, action);
        });
  }

  /**
   * Tells another thread, at intervals until the statement ends, how many rows it has read: -1 if
   * that is not known.
   */
  public void reportProgress(Duration interval, LongConsumer listener) {
    every(interval, () -> listener.accept(rowsRead.getAsLong()));
  }

  private void every(Duration interval, Runnable action) {
    CompletableFuture.delayedExecutor(interval.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
        .execute(
            () -> {
              if (!closed.isDone()) {
                threads.execute(
                    () -> {
                      action.run();
                      every(interval, action);
                    });
              }
            });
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

  void countRowsBy(LongSupplier counter) {
    rowsRead = counter;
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

  @Override
  public void close() {
    closed.complete(true);
    onClose.run();
  }

  long connectionId() {
    return connectionId;
  }

  String description() {
    return BEFORE_SECRET.matcher(description).replaceFirst("$1 [HIDDEN]");
  }

  void limitTime(Settings settings) {
    Duration limit = settings.get(Settings.MAX_EXECUTION_TIME);
    if (limit.isZero()) {
      return;
    }
    var _ =
        closed
            .copy()
            .orTimeout(limit.toNanos(), TimeUnit.NANOSECONDS)
            .exceptionally(
                _ -> {
                  cancel(
                      new WeftException(
                          ErrorCode.TIMEOUT_EXCEEDED,
                          "The query ran longer than max_execution_time, "
                              + settings.text(Settings.MAX_EXECUTION_TIME)
                              + " s"));
                  return false;
                });
  }
}
