package dev.weft.initiator.engine;

import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Admission control for ClickHouse's own engine: it queues queries, first in first out, until the
 * node's ClickHouse has the memory to start them. A query counts by an estimate while it starts,
 * and from then on by what ClickHouse measures, so a slow query or client delays no other while
 * there is room.
 */
public final class EngineQueue {
  /** As long as a resource group's queue by default. */
  private static final Duration MOST_WAITING = Duration.ofMinutes(5);

  /** By then a query has taken its buffers, also on a busy machine. */
  private static final Duration STARTING = Duration.ofSeconds(2);

  private static final Duration POLL = Duration.ofMillis(50);

  /** A session and a pipeline. A query of no table was measured at 7 MiB. */
  private static final long QUERY_BYTES = 8 << 20;

  /**
   * Reading one node's share of a table takes 2 MiB here and up to 3 there. Both are counted here,
   * since every node may be reading from this one in the same way.
   */
  private static final long SHARE_BYTES = 5 << 20;

  /** The allocator's own tables, and what threads have not reported yet. */
  private static final long UNTRACKED_BYTES = 64 << 20;

  /** One FIFO queue. Its first query always starts if no other of the queue is running. */
  private record Lane(long ceiling, Semaphore turn) {
    Lane(long ceiling) {
      this(ceiling, new Semaphore(1, true));
    }
  }

  /** A running query's claim, which ends when it is closed. */
  public final class Place implements AutoCloseable {
    private final Lane lane;
    private final long bytes;
    private final Duration waited;
    private final Stopwatch age = Stopwatch.createStarted();

    private Place(Lane lane, long bytes, Duration waited) {
      this.lane = lane;
      this.bytes = bytes;
      this.waited = waited;
    }

    public Duration waited() {
      return waited;
    }

    @Override
    public void close() {
      synchronized (running) {
        running.remove(this);
        running.notifyAll();
      }
    }
  }

  private final Set<Place> running = new HashSet<>();
  private final Supplier<Long> used;
  private final Lane usual;

  /**
   * The queue of the queries that call a server, which may be this node. They leave room for the
   * queries that they cause, and those never wait behind them.
   */
  private final Lane calling;

  EngineQueue(Engine engine) {
    long limit =
        number(
            engine,
            "SELECT toInt64(value) FROM system.server_settings WHERE name = 'max_server_memory_usage'");
    // The limit is on resident memory, of which the allocator may keep a fifth as freed pages.
    usual = new Lane(limit / 5 * 4 - UNTRACKED_BYTES);
    calling = new Lane(usual.ceiling() / 2);
    used =
        Suppliers.memoizeWithExpiration(
            () -> {
              try {
                return number(
                    engine, "SELECT value FROM system.metrics WHERE metric = 'MemoryTracking'");
              } catch (WeftException _) {
                // It has no memory even for that.
                return limit;
              }
            },
            POLL);
  }

  /**
   * Waits for a query's turn.
   *
   * @param shares how many reads of one table on one node it is expected to make
   * @param timeLimit its {@code max_execution_time}, or zero
   */
  Place enter(long shares, boolean callsServer, Duration timeLimit) throws InterruptedException {
    Lane lane = callsServer ? calling : usual;
    long bytes = QUERY_BYTES + shares * SHARE_BYTES;
    boolean limited = timeLimit.isPositive() && timeLimit.compareTo(MOST_WAITING) < 0;
    Duration patience = limited ? timeLimit : MOST_WAITING;
    Stopwatch waiting = Stopwatch.createStarted();
    if (lane.turn().tryAcquire(patience.toNanos(), TimeUnit.NANOSECONDS)) {
      try {
        do {
          // Measuring costs a statement, so it is skipped when nothing else runs.
          long taken = isIdle(lane) ? 0 : used.get();
          synchronized (running) {
            if (isIdle(lane) || taken + reserved() + bytes <= lane.ceiling()) {
              Place place = new Place(lane, bytes, waiting.elapsed());
              running.add(place);
              return place;
            }
            running.wait(POLL.toMillis());
          }
        } while (waiting.elapsed().compareTo(patience) < 0);
      } finally {
        lane.turn().release();
      }
    }
    throw limited
        ? new WeftException(
            ErrorCode.TIMEOUT_EXCEEDED,
            "The query reached max_execution_time while it waited for memory in this node's ClickHouse")
        : new WeftException(
            ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES,
            "The query waited %d s for memory in this node's ClickHouse, which other queries hold. Try again, or give the node more memory"
                .formatted(MOST_WAITING.toSeconds()));
  }

  private boolean isIdle(Lane lane) {
    synchronized (running) {
      return running.stream().noneMatch(place -> place.lane.equals(lane));
    }
  }

  private long reserved() {
    return running.stream()
        .filter(place -> place.age.elapsed().compareTo(STARTING) < 0)
        .mapToLong(place -> place.bytes)
        .sum();
  }

  private static long number(Engine engine, String sql) {
    return Value.whole(engine.rows(EngineCall.internal(), sql).getFirst().getFirst());
  }
}
