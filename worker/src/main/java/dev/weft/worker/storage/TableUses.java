package dev.weft.worker.storage;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.catalog.Table;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Which tables may be used on a node, and who is using them. A scan over several buckets would
 * silently miss one that was dropped under it, so a table goes only when nobody holds it.
 */
final class TableUses {
  private final Map<Long, Table> ready = new HashMap<>();
  private final Map<Long, WeftException> failed = new HashMap<>();
  private final Multiset<Long> held = HashMultiset.create();

  synchronized void markReady(Table table) {
    ready.put(table.id(), table);
    failed.remove(table.id());
  }

  synchronized void markFailed(long tableId, WeftException reason) {
    failed.put(tableId, reason);
  }

  /** The table, if it may be used. */
  synchronized Table require(long tableId) {
    Table table = ready.get(tableId);
    if (table == null) {
      requireNotFailed(tableId);
      throw gone();
    }
    return table;
  }

  static WeftException gone() {
    return new WeftException(
        ErrorCode.UNKNOWN_TABLE,
        "A table was dropped, truncated or altered while the statement ran; run it again");
  }

  synchronized void requireNotFailed(long tableId) {
    WeftException reason = failed.get(tableId);
    if (reason != null) {
      throw reason;
    }
  }

  synchronized void hold(Collection<Long> tableIds) {
    tableIds.forEach(this::require);
    held.addAll(tableIds);
  }

  synchronized void release(Collection<Long> tableIds) {
    tableIds.forEach(held::remove);
  }

  /** Refuses new uses, and tells whether the last one has ended. */
  synchronized boolean retire(long tableId) {
    ready.remove(tableId);
    failed.remove(tableId);
    return !held.contains(tableId);
  }

  synchronized Set<Long> tableIds() {
    return Sets.union(ready.keySet(), failed.keySet()).immutableCopy();
  }
}
