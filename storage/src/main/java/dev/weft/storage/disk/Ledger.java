package dev.weft.storage.disk;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The list of parts that a table's buckets on this node must hold. ClickHouse keeps no such list,
 * and silently starts without a missing part. It is a stored format.
 *
 * @param time the commit time of the last insert in the buckets, or a later time
 * @param parts for each bucket, the names of its parts; merges may have made larger ones of them
 * @param damage for each quarantined bucket, what is wrong with it
 * @param loss why rows are missing that no file can bring back; or empty
 */
record Ledger(
    long time, Map<Integer, Set<String>> parts, Map<Integer, String> damage, String loss) {
  static final Ledger EMPTY = new Ledger(0, Map.of(), Map.of(), "");

  boolean hasRows() {
    return parts.values().stream().anyMatch(names -> !names.isEmpty());
  }

  Ledger reaching(long later) {
    return new Ledger(Math.max(time, later), parts, damage, loss);
  }

  Ledger withLoss(String reason) {
    return new Ledger(time, parts, damage, reason);
  }

  /** Returns this ledger with a bucket marked as intact and holding these parts. */
  Ledger with(int bucket, Set<String> names) {
    return new Ledger(time, plus(parts, bucket, Set.copyOf(names)), minus(damage, bucket), loss);
  }

  Ledger damaged(int bucket, String reason) {
    return new Ledger(
        time,
        plus(parts, bucket, parts.getOrDefault(bucket, Set.of())),
        plus(damage, bucket, reason),
        loss);
  }

  Ledger without(int bucket) {
    return new Ledger(time, minus(parts, bucket), minus(damage, bucket), loss);
  }

  private static <T> Map<Integer, T> plus(Map<Integer, T> map, int bucket, T value) {
    Map<Integer, T> changed = new TreeMap<>(map);
    changed.put(bucket, value);
    return changed;
  }

  private static <T> Map<Integer, T> minus(Map<Integer, T> map, int bucket) {
    Map<Integer, T> changed = new TreeMap<>(map);
    changed.remove(bucket);
    return changed;
  }
}
