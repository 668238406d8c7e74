package dev.weft.block.concurrent;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.time.Duration;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Gives each task a thread at once, an idle one or a new one. Its tasks wait for each other and for
 * other processes, so a queue could deadlock, or hold one table's work behind another's. At its
 * limit it refuses a task instead.
 */
final class ElasticPool implements Scheduler {
  private static final Duration RETRY_DELAY = Duration.ofMillis(100);
  private static final ScopedValue<Boolean> NICE = ScopedValue.newInstance();

  private final ThreadPoolExecutor threads;
  private final Scheduler timer;

  ElasticPool(String name, int mostThreads, ThreadFactory factory, Scheduler timer) {
    this.timer = timer;
    threads =
        new ThreadPoolExecutor(
            0,
            mostThreads,
            1,
            TimeUnit.MINUTES,
            new SynchronousQueue<>(),
            factory,
            (_, _) -> {
              throw new WeftException(
                  ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES,
                  "All %d %s threads of the process are in use; try again"
                      .formatted(mostThreads, name));
            });
  }

  /**
   * Runs the body of a thread whose niceness is raised. A thread that it started would inherit the
   * niceness and pass it on to ClickHouse's own, so the timer submits its tasks for it.
   */
  static void runNice(Runnable body) {
    ScopedValue.where(NICE, true).run(body);
  }

  @Override
  public void execute(Runnable task) {
    if (NICE.isBound()) {
      timer.execute(() -> insist(task));
    } else {
      threads.execute(task);
    }
  }

  @Override
  public void schedule(Duration delay, Runnable task) {
    if (delay.isPositive()) {
      timer.schedule(delay, () -> insist(task));
    } else {
      insist(task);
    }
  }

  private void insist(Runnable task) {
    try {
      execute(task);
    } catch (WeftException | OutOfMemoryError _) {
      // The pool is full, or the operating system has no thread to give.
      schedule(RETRY_DELAY, task);
    }
  }
}
