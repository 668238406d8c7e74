package dev.weft.storage.disk;

import dev.weft.storage.parts.Attempt;
import dev.weft.storage.parts.CommitOrder;
import dev.weft.storage.parts.Publication;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The list of parts that a table's buckets on this node must hold. ClickHouse keeps no such list,
 * and silently starts without a missing part. It is a stored format.
 *
 * @param time the commit time of the last insert in the buckets, or a later time
 * @param parts for each bucket, the names of its parts; merges may have made larger ones of them
 * @param damage for each quarantined bucket, what is wrong with it
 * @param loss why rows are missing that no file can bring back; or empty
 * @param published the last commit in the buckets, if that is known
 * @param attempt the publication that has begun and not ended
 */
record Ledger(
    long time,
    Map<Integer, Set<String>> parts,
    Map<Integer, String> damage,
    String loss,
    @Nullable CommitOrder published,
    @Nullable Attempt attempt) {
  static final Ledger EMPTY = new Ledger(0, Map.of(), Map.of(), "", null, null);

  boolean hasRows() {
    return parts.values().stream().anyMatch(names -> !names.isEmpty());
  }

  Ledger reaching(long later) {
    return new Ledger(Math.max(time, later), parts, damage, loss, published, attempt);
  }

  Ledger withLoss(String reason) {
    return new Ledger(time, parts, damage, reason, published, attempt);
  }

  /** Returns this ledger with a bucket marked as intact and holding these parts. */
  Ledger with(int bucket, Set<String> names) {
    return new Ledger(
        time,
        plus(parts, bucket, Set.copyOf(names)),
        minus(damage, bucket),
        loss,
        published,
        attempt);
  }

  Ledger damaged(int bucket, String reason) {
    return new Ledger(
        time,
        plus(parts, bucket, parts.getOrDefault(bucket, Set.of())),
        plus(damage, bucket, reason),
        loss,
        published,
        attempt);
  }

  Ledger without(int bucket) {
    return new Ledger(time, minus(parts, bucket), minus(damage, bucket), loss, published, attempt);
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

  /** Without the parts that a publication replaces, since their absence would pass for damage. */
  Ledger beginning(Publication next) {
    Map<Integer, Set<String>> kept = new TreeMap<>(parts);
    next.replaced()
        .forEach(
            (bucket, partitions) ->
                kept.computeIfPresent(
                    bucket, (_, names) -> PartNames.outside(names, Set.copyOf(partitions))));
    return new Ledger(time, kept, damage, loss, published, new Attempt(next.last(), next.marks()));
  }

  Ledger having(CommitOrder commit) {
    return new Ledger(
        Math.max(time, commit.time()),
        parts,
        damage,
        loss,
        published != null && published.isAfter(commit) ? published : commit,
        null);
  }
}
