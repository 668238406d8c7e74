package dev.weft.catalog.commit;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.LongSupplier;

/**
 * Orders inserts and queries, in microseconds. It never runs backwards, and is set forward by any
 * later time that it hears of, so the nodes' clocks need not agree.
 */
public final class HybridLogicalClock {
  private final LongSupplier machine;
  private long ahead;
  private long last;

  public HybridLogicalClock() {
    this(() -> ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()));
  }

  /**
   * @param machine the physical clock, in microseconds
   */
  public HybridLogicalClock(LongSupplier machine) {
    this.machine = machine;
  }

  /** Later than every time that it has given or heard of. */
  public synchronized long now() {
    last = Math.max(last + 1, machine.getAsLong() + ahead);
    return last;
  }

  public synchronized void observe(long time) {
    ahead = Math.max(ahead, time - machine.getAsLong());
    last = Math.max(last, time);
  }
}
