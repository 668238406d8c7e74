package dev.weft.catalog.commit;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * Orders inserts and queries, in microseconds. It never runs backwards, and is set forward by any
 * later time that it hears of, so the nodes' clocks need not agree.
 */
public final class HybridLogicalClock {
  private long ahead;
  private long last;

  /** Later than every time that it has given or heard of. */
  public synchronized long now() {
    last = Math.max(last + 1, machine() + ahead);
    return last;
  }

  public synchronized void observe(long time) {
    ahead = Math.max(ahead, time - machine());
    last = Math.max(last, time);
  }

  private static long machine() {
    return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
  }
}
