package dev.weft.storage.snapshot;

import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.storage.parts.EngineTable;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Freezes a table's rows for a snapshot, in tables of hard links. None outlives the process. */
final class SnapshotCopies {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotCopies.class);
  private static final EngineCall CALL = EngineTable.CALL;

  private final Engine engine;
  private final AtomicLong made = new AtomicLong();

  SnapshotCopies(Engine engine) {
    this.engine = engine;
    engine.execute(CALL, "CREATE DATABASE IF NOT EXISTS " + BucketTables.STAGING);
    drop("copy");
  }

  /** Copies a table's buckets, and returns the prefix of the copies' names. */
  String make(long tableId) {
    String prefix = "copy" + made.incrementAndGet() + "_";
    try {
      for (String bucket : tables(BucketTables.DATABASE, "t" + tableId + "_\\d+$")) {
        copy(bucket, prefix);
      }
      return prefix;
    } catch (WeftException failure) {
      drop(prefix);
      throw failure;
    }
  }

  /**
   * A bucket that has moved away, or whose table is gone, may be dropped at any moment. No query
   * can read it by then, so its loss must not fail those that read the table's other buckets.
   */
  private void copy(String bucket, String prefix) {
    String copy = BucketTables.STAGING + "." + prefix + bucket;
    String original = BucketTables.DATABASE + "." + bucket;
    try {
      engine.execute(CALL, "CREATE TABLE " + copy + " AS " + original);
      engine.execute(CALL, "SYSTEM STOP MERGES " + copy);
      engine.execute(CALL, "ALTER TABLE " + copy + " ATTACH PARTITION ALL FROM " + original);
    } catch (WeftException failure) {
      if (!tables(BucketTables.DATABASE, bucket + "$").isEmpty()) {
        throw failure;
      }
    }
  }

  void drop(String prefix) {
    try {
      tables(BucketTables.STAGING, prefix)
          .forEach(
              name ->
                  engine.execute(
                      CALL, "DROP TABLE IF EXISTS " + BucketTables.STAGING + "." + name + " SYNC"));
    } catch (WeftException failure) {
      LOG.warn(
          "Cannot drop a table's snapshot copy, which stays until the node restarts: {}",
          failure.getMessage());
    }
  }

  private List<String> tables(String database, String pattern) {
    String sql =
        "SELECT name FROM system.tables WHERE database = %s AND match(name, %s)"
            .formatted(SqlText.string(database), SqlText.string("^" + pattern));
    return engine.rows(CALL, sql).stream().map(row -> row.getFirst().toString()).toList();
  }
}
