package dev.weft.master.ddl;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import dev.weft.plan.message.StorageRequest;
import dev.weft.shuffle.Messenger;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/** Commits changes to the catalog, and has the nodes act on them. */
public record CatalogChanges(ZooKeeperCluster cluster, Messenger messenger) {

  /** Returns once every live node has applied the change. The others do before they serve again. */
  public void commit(Consumer<CatalogDraft> edit) {
    AtomicReference<Catalog> base = new AtomicReference<>(cluster.catalog());
    Catalog catalog = whenSettled(edit.andThen(draft -> base.set(draft.base())));
    Catalog before = requireNonNull(base.get());
    List<Long> made =
        catalog.storedTables().stream()
            .filter(
                table ->
                    table.hasBuckets()
                        && before
                            .storedTable(table.id())
                            .filter(old -> old.amendments().equals(table.amendments()))
                            .isEmpty())
            .map(Table::id)
            .toList();
    List<NodeAddress> nodes = cluster.liveNodes();
    var replies = messenger.sendAll(nodes, new StorageRequest.Apply(catalog.version(), made));
    for (int index = 0; index < nodes.size(); index++) {
      try {
        await(nodes.get(index), replies.get(index));
      } catch (WeftException failure) {
        if (failure.code() != ErrorCode.NETWORK_ERROR) {
          throw new WeftException(
              failure.code(), "The change is committed. " + failure.getMessage());
        }
      }
    }
  }

  /** Commits a change, whether or not buckets are moving, and does not wait for the nodes. */
  public Catalog update(Consumer<CatalogDraft> edit) {
    // Asked after the draft's version was read, so that any change by a new leader comes to light.
    return cluster.store().update(edit.andThen(_ -> requireLead()));
  }

  private Catalog whenSettled(Consumer<CatalogDraft> edit) {
    AtomicBoolean settled = new AtomicBoolean();
    while (true) {
      Catalog catalog =
          update(
              draft -> {
                settled.set(draft.catalog().layout().isSettled());
                if (settled.get()) {
                  edit.accept(draft);
                }
              });
      if (settled.get()) {
        return catalog;
      }
      cluster
          .changes()
          .await(
              () -> {
                requireLead();
                return cluster.latestCatalog().version() > catalog.version();
              });
    }
  }

  /** Asks some nodes side by side, and gives their replies in order. */
  public <R extends Reply> List<R> ask(
      List<NodeAddress> nodes, Function<NodeAddress, Request<R>> request) {
    List<CompletableFuture<R>> replies =
        nodes.stream().map(node -> messenger.send(node, request.apply(node))).toList();
    return IntStream.range(0, nodes.size())
        .mapToObj(index -> await(nodes.get(index), replies.get(index)))
        .toList();
  }

  private void requireLead() {
    if (!cluster.leads()) {
      throw new WeftException(
          ErrorCode.ABORTED, "Another master took the lead while the statement ran; run it again");
    }
  }

  /**
   * Asks every node that holds some of a table. It is an error if one of them is down.
   *
   * @param request is given the catalog version by which the nodes are chosen
   */
  <R extends Reply> List<R> askHolders(Table table, LongFunction<StorageRequest<R>> request) {
    while (true) {
      Catalog catalog = cluster.latestCatalog();
      if (catalog.table(table.id()).isEmpty()) {
        throw ChangeStatements.raced(table);
      }
      List<NodeAddress> holders = holders(catalog, table);
      try {
        return ask(holders, _ -> request.apply(catalog.version()));
      } catch (WeftException failure) {
        if (cluster.latestCatalog().layout().epoch() <= catalog.version()) {
          throw failure;
        }
      }
    }
  }

  /** It is an error if one of them is down. */
  List<NodeAddress> holders(Catalog catalog, Table table) {
    Map<String, NodeAddress> live = Maps.uniqueIndex(cluster.liveNodes(), NodeAddress::name);
    return catalog.holders(table).stream()
        .map(name -> Optional.ofNullable(live.get(name)).orElseThrow(() -> down(name)))
        .toList();
  }

  /** A node may take any time over its buckets, so only the end of its lease ends the wait. */
  private <R> R await(NodeAddress node, CompletableFuture<R> reply) {
    var _ = reply.whenComplete((_, _) -> cluster.changes().signalAll());
    cluster.changes().await(() -> reply.isDone() || !cluster.liveNodes().contains(node));
    if (!reply.isDone()) {
      throw down(node.name());
    }
    try {
      return reply.join();
    } catch (CompletionException failure) {
      throw WeftException.from(failure);
    }
  }

  private static WeftException down(String node) {
    return new WeftException(
        ErrorCode.NETWORK_ERROR,
        "The node " + node + " holds some of the table's rows, and is down");
  }
}
