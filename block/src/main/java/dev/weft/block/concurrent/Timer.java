package dev.weft.block.concurrent;

import java.time.Duration;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One thread that runs short steps when they are due, and logs those that fail. */
final class Timer implements Scheduler {
  private static final Logger LOG = LoggerFactory.getLogger(Timer.class);

  private final ScheduledThreadPoolExecutor thread;

  /** The thread starts now, so that it does not inherit the niceness of its first user. */
  Timer(ThreadFactory factory) {
    thread = new ScheduledThreadPoolExecutor(1, factory);
    thread.prestartAllCoreThreads();
  }

  @Override
  public void execute(Runnable step) {
    schedule(Duration.ZERO, step);
  }

  @Override
  public void schedule(Duration delay, Runnable step) {
    Runnable logged =
        () -> {
          try {
            step.run();
          } catch (RuntimeException | Error failure) {
            LOG.error("A timer's step failed", failure);
          }
        };
    var _ = thread.schedule(logged, TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS);
  }
}
