package dev.weft.storage.ingest;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.storage.parts.EngineTable;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps, for each change that is being prepared, the rows that reach its table after its snapshot.
 * Safe for many threads.
 */
public final class Deltas {
  private final Engine engine;
  private final Set<Delta> open = ConcurrentHashMap.newKeySet();
  private final AtomicLong made = new AtomicLong();

  Deltas(Engine engine) {
    this.engine = engine;
  }

  /** Call it while nothing later than the time has been published into the table. */
  public Delta begin(long tableId, long after) {
    Delta delta = new Delta(tableId, after);
    open.add(delta);
    return delta;
  }

  /**
   * Has rows that were just published into a bucket written to each delta too. A failure there
   * fails the change, and never the insert.
   */
  void add(long tableId, long time, int bucket, Consumer<EngineTable> write) {
    following(tableId, time).forEach(delta -> delta.add(bucket, write));
  }

  /** For a publication that a delta cannot repeat. */
  void spoil(long tableId, long time) {
    following(tableId, time)
        .forEach(
            delta ->
                delta.spoil(
                    new WeftException(
                        ErrorCode.ABORTED,
                        "The table was changed while the statement ran. Nothing was changed; run it again")));
  }

  private Stream<Delta> following(long tableId, long time) {
    return open.stream().filter(delta -> delta.tableId == tableId && delta.after < time);
  }

  /** One change's rows, in a table for each bucket. */
  public final class Delta implements AutoCloseable {
    private final long tableId;
    private final long after;
    private final Map<Integer, EngineTable> tables = new HashMap<>();
    private @Nullable WeftException failure;

    private Delta(long tableId, long after) {
      this.tableId = tableId;
      this.after = after;
    }

    /**
     * The rows since the last call, in a table that the caller must drop; empty if there are none.
     */
    public synchronized Optional<EngineTable> take(int bucket) {
      if (failure != null) {
        throw failure;
      }
      return Optional.ofNullable(tables.remove(bucket));
    }

    private synchronized void add(int bucket, Consumer<EngineTable> write) {
      try {
        if (failure == null) {
          write.accept(tables.computeIfAbsent(bucket, this::create));
        }
      } catch (WeftException cause) {
        spoil(cause);
      }
    }

    private EngineTable create(int bucket) {
      EngineTable table =
          new EngineTable(
              engine,
              BucketTables.DATABASE,
              BucketTables.name(tableId, bucket)
                  + "_delta"
                  + made.incrementAndGet()
                  + BucketTables.UNFINISHED);
      table.createLike(EngineTable.bucket(engine, tableId, bucket));
      return table;
    }

    private synchronized void spoil(WeftException cause) {
      failure = cause;
    }

    @Override
    public synchronized void close() {
      open.remove(this);
      spoil(EngineErrors.cancelled());
      tables.values().forEach(EngineTable::drop);
      tables.clear();
    }
  }
}
