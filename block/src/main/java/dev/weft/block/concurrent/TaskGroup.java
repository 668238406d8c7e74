package dev.weft.block.concurrent;

import dev.weft.block.error.WeftException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tasks and periodic jobs of one service, which stop together. It borrows its threads from a
 * pool, and holds none while it is idle.
 */
public final class TaskGroup implements Executor {
  private static final Logger LOG = LoggerFactory.getLogger(TaskGroup.class);

  private final Scheduler pool;
  private final boolean serial;
  private final Queue<Runnable> waiting = new ArrayDeque<>();
  private final Set<Thread> running = new HashSet<>();
  private final CompletableFuture<Void> terminated = new CompletableFuture<>();

  /** The tasks that were accepted and have not ended. */
  private int unfinished;

  private boolean shutDown;
  private boolean interrupting;

  private TaskGroup(Scheduler pool, boolean serial) {
    this.pool = pool;
    this.serial = serial;
  }

  /** Its tasks run side by side. */
  public static TaskGroup parallel(Scheduler pool) {
    return new TaskGroup(pool, false);
  }

  /** Its tasks run one at a time, in order, and each sees what the earlier ones wrote. */
  public static TaskGroup serial(Scheduler pool) {
    return new TaskGroup(pool, true);
  }

  @Override
  public void execute(Runnable task) {
    if (!offer(task)) {
      throw new RejectedExecutionException("The service has stopped");
    }
  }

  /** Like {@link #execute}, but false if the group is shut down. */
  public boolean offer(Runnable task) {
    return submit(task, pool);
  }

  /** Runs a task after a delay, unless the group is shut down by then. */
  public void schedule(Duration delay, Runnable task) {
    pool.schedule(
        delay,
        () -> {
          var _ = submit(task, Runnable::run);
        });
  }

  /** Runs a job after each period, until the group is shut down. */
  public void repeat(String purpose, Duration period, Runnable job) {
    repeat(purpose, period, period, job);
  }

  /**
   * Runs a job again and again, with a period between the end of one run and the start of the next.
   * A run that fails is logged, and the next one takes place all the same.
   *
   * @param purpose completes "Cannot ..." in the log
   */
  public void repeat(String purpose, Duration firstDelay, Duration period, Runnable job) {
    schedule(
        firstDelay,
        () -> {
          try {
            job.run();
          } catch (RuntimeException | Error failure) {
            if (!isShutDown()) {
              LOG.warn(
                  "Cannot {}, and will try again: {}",
                  purpose,
                  WeftException.from(failure).getMessage());
            }
          } finally {
            repeat(purpose, period, period, job);
          }
        });
  }

  /** Takes no more tasks. Those that were accepted still run. */
  public synchronized void shutdown() {
    shutDown = true;
    finish(0);
  }

  /** Also interrupts the running tasks, and drops those that wait for their turn. */
  public synchronized void shutdownNow() {
    interrupting = true;
    running.forEach(Thread::interrupt);
    unfinished -= waiting.size();
    waiting.clear();
    shutdown();
  }

  /** Returns once the group is shut down and its last task has ended. */
  public void awaitTermination() {
    terminated.join();
  }

  private synchronized boolean isShutDown() {
    return shutDown;
  }

  private boolean submit(Runnable task, Executor starter) {
    synchronized (this) {
      if (shutDown) {
        return false;
      }
      if (unfinished++ > 0 && serial) {
        waiting.add(task);
        return true;
      }
    }
    try {
      starter.execute(() -> runFrom(task));
    } catch (RuntimeException | Error refusal) {
      // Tasks may have queued up behind the one that was refused.
      Runnable next = next();
      if (next != null) {
        pool.schedule(Duration.ZERO, () -> runFrom(next));
      }
      throw refusal;
    }
    return true;
  }

  private void runFrom(Runnable first) {
    for (Runnable task = first; task != null; task = next()) {
      enter();
      try {
        task.run();
      } catch (RuntimeException | Error failure) {
        LOG.error("A background task failed", failure);
      } finally {
        leave();
      }
    }
  }

  private synchronized void enter() {
    running.add(Thread.currentThread());
    if (interrupting) {
      Thread.currentThread().interrupt();
    }
  }

  /** The thread goes on to other tasks, which an interrupt of this one must not reach. */
  private synchronized void leave() {
    running.remove(Thread.currentThread());
    var _ = Thread.interrupted();
  }

  /** Counts a task as ended, and gives the one whose turn it is. */
  private synchronized @Nullable Runnable next() {
    finish(1);
    return waiting.poll();
  }

  private void finish(int tasks) {
    unfinished -= tasks;
    if (shutDown && unfinished == 0) {
      terminated.complete(null);
    }
  }
}
