package dev.weft.storage.objectstore;

import com.google.common.base.Stopwatch;
import java.time.Duration;

/**
 * Tells a request that was lost or slow, which is worth repeating, from a store that gives no
 * answer at all. Safe for many threads.
 */
final class Outage {
  /** Counted from the first failure, so a request that timed out is always tried once more. */
  private static final Duration PATIENCE = Duration.ofSeconds(6);

  /** A failure after so long without any request begins a new outage. */
  private static final Duration FORGOTTEN = Duration.ofSeconds(20);

  private final Stopwatch sinceFirst = Stopwatch.createUnstarted();
  private final Stopwatch sinceLast = Stopwatch.createUnstarted();

  /** Notes a request that got no answer, and tells whether none has for too long. */
  synchronized boolean note() {
    if (!sinceFirst.isRunning() || sinceLast.elapsed().compareTo(FORGOTTEN) > 0) {
      sinceFirst.reset().start();
    }
    sinceLast.reset().start();
    return sinceFirst.elapsed().compareTo(PATIENCE) > 0;
  }

  /** Notes an answer of any kind. */
  synchronized void end() {
    sinceFirst.reset();
  }
}
