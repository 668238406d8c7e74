package dev.weft.ckbridge.attached;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import java.util.Comparator;
import java.util.List;

/**
 * The freshness of one server's replica of a table.
 *
 * @param delaySeconds the age of the oldest insert that it has yet to fetch
 * @param readOnly whether it has lost Keeper, and so cannot know what it lacks
 * @param empty whether it has no rows, and may be waiting for some. A new replica's delay starts
 *     small, and a table that is not Replicated has none
 */
record ReplicaStatus(long delaySeconds, boolean readOnly, boolean empty) {
  static final ReplicaStatus FRESH = new ReplicaStatus(0, false, false);

  static final Comparator<ReplicaStatus> BEST_FIRST =
      Comparator.comparing(ReplicaStatus::empty)
          .thenComparingLong(ReplicaStatus::delaySeconds)
          .thenComparing(ReplicaStatus::readOnly);

  /** None of these columns makes the server ask Keeper. */
  static String query(Capabilities server, String database, String table) {
    String empty =
        server.hasColumn("tables", "total_rows")
            ? "total_rows = 0"
            : "engine LIKE '%%MergeTree' AND (SELECT count() FROM system.parts WHERE active AND database = %1$s AND table = %2$s) = 0";
    return ("SELECT count(), max(absolute_delay), max(is_readonly), max(inserts_in_queue), (SELECT countIf("
            + empty
            + ") FROM system.tables WHERE database = %1$s AND name = %2$s) = 1 ? 1 : 0 FROM system.replicas WHERE database = %1$s AND table = %2$s")
        .formatted(SqlText.string(database), SqlText.string(table));
  }

  static ReplicaStatus of(List<Value> row) {
    List<Long> numbers = row.stream().map(Value::whole).toList();
    boolean replicated = numbers.get(0) > 0;
    return new ReplicaStatus(
        numbers.get(1),
        numbers.get(2) > 0,
        numbers.get(4) > 0 && (!replicated || numbers.get(3) > 0));
  }

  /** The status of a statement that reads both tables: the worse of the two. */
  ReplicaStatus worst(ReplicaStatus other) {
    return new ReplicaStatus(
        Math.max(delaySeconds, other.delaySeconds),
        readOnly || other.readOnly,
        empty || other.empty);
  }

  /** Whether ClickHouse would call it stale. A limit of 0 is none. */
  boolean lags(long mostDelaySeconds) {
    return mostDelaySeconds > 0 && delaySeconds >= mostDelaySeconds;
  }

  boolean isFresh(long mostDelaySeconds) {
    return !lags(mostDelaySeconds) && !readOnly && !empty;
  }
}
