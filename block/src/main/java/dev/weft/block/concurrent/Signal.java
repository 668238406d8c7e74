package dev.weft.block.concurrent;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Wakes the threads that wait for some state to change. Unlike with a condition variable, they test
 * the state under no lock, so the test may block. A signal too many does no harm.
 */
public final class Signal {
  private long signals;

  /** Call it after the change. It does not block. */
  public synchronized void signalAll() {
    signals++;
    notifyAll();
  }

  /** Tests a condition now and after each signal, until it holds. An interrupt fails the wait. */
  public void await(BooleanSupplier condition) {
    var _ = await(ChronoUnit.FOREVER.getDuration(), condition);
  }

  /** The same, but false if the condition still does not hold after the timeout. */
  public boolean await(Duration timeout, BooleanSupplier condition) {
    long start = System.nanoTime();
    long nanos = TimeUnit.NANOSECONDS.convert(timeout);
    while (true) {
      long seen = signals();
      if (condition.getAsBoolean()) {
        return true;
      }
      long left = nanos - (System.nanoTime() - start);
      if (left <= 0) {
        return false;
      }
      awaitSignal(seen, left);
    }
  }

  private synchronized long signals() {
    return signals;
  }

  // The caller's loop covers a spurious wakeup.
  @SuppressWarnings("WaitNotInLoop")
  private synchronized void awaitSignal(long seen, long nanos) {
    try {
      if (signals == seen) {
        TimeUnit.NANOSECONDS.timedWait(this, nanos);
      }
    } catch (InterruptedException interrupt) {
      throw Backoff.interrupted(interrupt);
    }
  }
}
