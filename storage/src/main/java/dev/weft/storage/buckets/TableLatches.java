package dev.weft.storage.buckets;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.weft.block.concurrent.Signal;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Table;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which tables may be used on a node, and who is using them. A scan over several buckets would
 * silently miss one that was dropped under it, so a table goes only when nobody holds it.
 */
final class TableLatches {
  private final Map<Long, Table> ready = new HashMap<>();
  private final Map<Long, WeftException> failed = new HashMap<>();
  private final Multiset<Long> held = HashMultiset.create();
  private final Signal changes = new Signal();
  private Map<Long, WeftException> lost = Map.of();

  synchronized void markReady(Table table) {
    ready.put(table.id(), table);
    failed.remove(table.id());
    changes.signalAll();
  }

  /** True unless it had failed for this reason before. */
  synchronized boolean markFailed(long tableId, WeftException reason) {
    ready.remove(tableId);
    WeftException earlier = failed.put(tableId, reason);
    changes.signalAll();
    return earlier == null || !earlier.getMessage().equals(reason.getMessage());
  }

  /** What is left of these tables may move, but may not be used. */
  synchronized void setLost(Map<Long, WeftException> reasons) {
    lost = Map.copyOf(reasons);
    changes.signalAll();
  }

  synchronized boolean isReady(long tableId) {
    return ready.containsKey(tableId);
  }

  /** The tables that could not be built. */
  synchronized Set<Long> failedIds() {
    return Set.copyOf(failed.keySet());
  }

  /** Why each table that may not be used fails. */
  synchronized Map<Long, String> problems() {
    Map<Long, WeftException> all = new HashMap<>(failed);
    all.putAll(lost);
    return Map.copyOf(Maps.transformValues(all, WeftException::getMessage));
  }

  /** The table, if it may be used. */
  synchronized Table require(long tableId) {
    requireNotFailed(tableId);
    return requireBuilt(tableId);
  }

  private Table requireBuilt(long tableId) {
    Table table = ready.get(tableId);
    if (table == null) {
      throw failed.getOrDefault(tableId, gone());
    }
    return table;
  }

  static WeftException gone() {
    return new WeftException(
        ErrorCode.UNKNOWN_TABLE,
        "A table was dropped, truncated or altered while the statement ran; run it again");
  }

  void requireNotFailed(long tableId) {
    WeftException reason = failure(tableId);
    if (reason != null) {
      throw reason;
    }
  }

  /** Waits while a table fails only because one of its buckets is moving. */
  void awaitMove(long tableId, Duration timeout) {
    var _ =
        changes.await(
            timeout,
            () -> {
              WeftException reason = failure(tableId);
              return reason == null || reason.code() != ErrorCode.UNEXPECTED_CLUSTER;
            });
  }

  private synchronized @Nullable WeftException failure(long tableId) {
    return lost.containsKey(tableId) ? lost.get(tableId) : failed.get(tableId);
  }

  synchronized void hold(Collection<Long> tableIds) {
    tableIds.forEach(this::require);
    held.addAll(tableIds);
  }

  synchronized void holdToMove(long tableId) {
    requireBuilt(tableId);
    held.add(tableId);
  }

  synchronized void release(Collection<Long> tableIds) {
    tableIds.forEach(held::remove);
  }

  /** Refuses new uses, and tells whether the last one has ended. */
  synchronized boolean retire(long tableId) {
    ready.remove(tableId);
    failed.remove(tableId);
    changes.signalAll();
    return !held.contains(tableId);
  }

  synchronized Set<Long> tableIds() {
    return Sets.union(ready.keySet(), failed.keySet()).immutableCopy();
  }
}
