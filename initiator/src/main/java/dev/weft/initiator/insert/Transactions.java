package dev.weft.initiator.insert;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.plan.settings.Settings;
import dev.weft.shuffle.Messenger;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Begins a node's transactions, and fails those that lose a node. Safe for many threads. */
public final class Transactions {
  private final Messenger messenger;
  private final ClusterView cluster;
  private final CommitLog log;
  private final Set<Stagings> running = ConcurrentHashMap.newKeySet();

  public Transactions(Messenger messenger, ClusterView cluster, CommitLog log) {
    this.messenger = messenger;
    this.cluster = cluster;
    this.log = log;
    cluster.onNodeLost(node -> running.forEach(stagings -> stagings.nodeLost(node)));
  }

  /**
   * Nothing happens until it is opened.
   *
   * @param tables all that it may write or hold in place
   * @param current whether a catalog still has what it was planned on, besides those tables
   */
  public Transaction begin(
      String id,
      List<Table> tables,
      Predicate<Catalog> current,
      Settings settings,
      Cancellation cancellation) {
    return new Transaction(
        id,
        tables,
        current,
        this,
        cancellation,
        placement -> stagings(id, settings, cancellation, placement));
  }

  /**
   * For rows that this node sends on behalf of a transaction that is open. The caller closes the
   * result.
   */
  public Stagings stagings(
      String id, Settings settings, Cancellation cancellation, Supplier<Catalog> placement) {
    String limit = "max_partitions_per_insert_block";
    Stagings stagings =
        new Stagings(
            id,
            this,
            cancellation,
            placement,
            settings.changed().containsKey(limit)
                ? OptionalLong.of(settings.amount(limit))
                : OptionalLong.empty());
    running.add(stagings);
    return stagings;
  }

  public Messenger messenger() {
    return messenger;
  }

  public ClusterView cluster() {
    return cluster;
  }

  public CommitLog log() {
    return log;
  }

  void forget(Stagings stagings) {
    running.remove(stagings);
  }
}
