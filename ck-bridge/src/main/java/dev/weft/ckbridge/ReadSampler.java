package dev.weft.ckbridge;

import dev.weft.block.error.WeftException;
import dev.weft.block.type.Value;
import dev.weft.plan.message.ReadCounts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * What an engine's running calls have read. One query of {@code system.processes} serves all who
 * ask at about the same time. Safe for many threads.
 */
public final class ReadSampler {
  /** The shortest interval at which a client is told of progress. */
  private static final Duration FRESH = Duration.ofMillis(100);

  private final Supplier<Map<String, ReadCounts>> source;
  private final AtomicBoolean asking = new AtomicBoolean();
  private volatile Map<String, ReadCounts> latest = Map.of();
  private volatile long askedAt = System.nanoTime() - FRESH.toNanos();

  /**
   * @param source asks the engine, and gives the counts by query id
   */
  public ReadSampler(Supplier<Map<String, ReadCounts>> source) {
    this.source = source;
  }

  /** The counts of a row that ends with {@code read_rows} and {@code read_bytes}. */
  public static ReadCounts counts(List<Value> row) {
    return new ReadCounts(Value.whole(row.get(row.size() - 2)), Value.whole(row.getLast()));
  }

  /** Only one thread at a time waits for the engine. The others get its last answer. */
  public ReadCounts of(String queryId) {
    if (System.nanoTime() - askedAt >= FRESH.toNanos() && asking.compareAndSet(false, true)) {
      try {
        latest = source.get();
      } catch (WeftException _) {
        // An engine that is short of memory, or denies the table, still runs the calls.
      } finally {
        askedAt = System.nanoTime();
        asking.set(false);
      }
    }
    return latest.getOrDefault(queryId, ReadCounts.NONE);
  }
}
