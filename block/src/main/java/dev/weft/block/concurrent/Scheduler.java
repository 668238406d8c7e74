package dev.weft.block.concurrent;

import java.time.Duration;
import java.util.concurrent.Executor;

/** Runs tasks now or later, and tells the time. Tests supply one to choose the order of tasks. */
public interface Scheduler extends Executor {
  /**
   * Runs a task after a delay, which may be zero. Unlike {@link #execute}, it never refuses one.
   */
  void schedule(Duration delay, Runnable task);

  /** The clock by which delays are measured, like {@link System#nanoTime}. */
  default long nanoTime() {
    return System.nanoTime();
  }
}
