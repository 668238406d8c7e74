package dev.weft.worker.scheduling;

import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Threads that go to whichever query has had the least of them, so that a short query overtakes a
 * long one. A query's time counts as many times over as its weight.
 */
final class FairPool implements AutoCloseable {
  /** A query that is new, or has been waiting for something else, is so far behind the others. */
  private static final long HEAD_START_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /**
   * The clock also moves by this share of all work, so that a stream of new queries starves nobody.
   */
  private static final int DRIFT = 8;

  private record Turn(long due, long number, Runnable work) implements Runnable, Comparable<Turn> {
    @Override
    public void run() {
      work.run();
    }

    @Override
    public int compareTo(Turn other) {
      return due == other.due ? Long.compare(number, other.number) : Long.compare(due, other.due);
    }
  }

  private final ThreadPoolExecutor pool;
  private final AtomicLong clock = new AtomicLong();
  private final AtomicLong turns = new AtomicLong();

  /**
   * @param pool runs the least of its waiting tasks first
   */
  FairPool(ThreadPoolExecutor pool) {
    this.pool = pool;
  }

  /** For one query. */
  Executor account(int weight) {
    AtomicLong used = new AtomicLong(Long.MIN_VALUE);
    return work -> {
      long due = used.accumulateAndGet(clock.get() - HEAD_START_NANOS, Math::max);
      pool.execute(
          new Turn(
              due,
              turns.incrementAndGet(),
              () -> {
                clock.accumulateAndGet(due, Math::max);
                long start = System.nanoTime();
                work.run();
                long cost = (System.nanoTime() - start) * weight;
                used.addAndGet(cost);
                clock.addAndGet(cost / DRIFT);
              }));
    };
  }

  int busy() {
    return pool.getActiveCount();
  }

  @Override
  public void close() {
    pool.shutdown();
  }
}
