package dev.weft.block.concurrent;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Retries with exponential backoff, for state that sends no event: another process's port, or what
 * ClickHouse is doing. Where there is an event, use a future or a {@link Signal}. An interrupt
 * fails the wait.
 */
public final class Backoff {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(1);

  /** The most by which a change is noticed late. */
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(50);

  private Backoff() {}

  /** Tests a condition until it holds. */
  public static void await(BooleanSupplier condition) {
    var _ = await(ChronoUnit.FOREVER.getDuration(), condition);
  }

  /** The same, but false if the condition still does not hold after the timeout. */
  public static boolean await(Duration timeout, BooleanSupplier condition) {
    long start = System.nanoTime();
    Duration pause = FIRST_PAUSE;
    while (!condition.getAsBoolean()) {
      if (Duration.ofNanos(System.nanoTime() - start).compareTo(timeout) >= 0) {
        return false;
      }
      pause(pause);
      pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
    }
    return true;
  }

  /** Holds the calling thread back, for a caller that computes its own backoff. */
  public static void pause(Duration time) {
    try {
      if (time.isPositive()) {
        Thread.sleep(time);
      }
    } catch (InterruptedException interrupt) {
      throw interrupted(interrupt);
    }
  }

  static WeftException interrupted(InterruptedException interrupt) {
    Thread.currentThread().interrupt();
    return new WeftException(
        ErrorCode.QUERY_WAS_CANCELLED, "The process is shutting down", interrupt);
  }
}
