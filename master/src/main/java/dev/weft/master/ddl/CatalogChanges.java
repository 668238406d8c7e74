package dev.weft.master.ddl;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.StorageRequest;
import dev.weft.shuffle.Messenger;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Commits changes to the catalog, and has the nodes act on them. */
public record CatalogChanges(ZooKeeperCluster cluster, Messenger messenger) {
  private static final Duration LEASE_CHECK_INTERVAL = Duration.ofMillis(250);

  /** Returns once every live node has applied the change. The others do before they serve again. */
  public void commit(Consumer<CatalogDraft> edit) {
    // Asked after the draft's version was read, so that any change by a new leader comes to light.
    long version = cluster.store().update(edit.andThen(_ -> requireLead())).version();
    List<NodeAddress> nodes = cluster.liveNodes();
    var replies = messenger.sendAll(nodes, new StorageRequest.Apply(version));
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

  private void requireLead() {
    if (!cluster.leads()) {
      throw new WeftException(
          ErrorCode.ABORTED, "Another master took the lead while the statement ran; run it again");
    }
  }

  /** Asks every node that holds some of a table. It is an error if one of them is down. */
  <R extends Reply> List<R> askHolders(Catalog catalog, Table table, StorageRequest<R> request) {
    List<NodeAddress> live = cluster.liveNodes();
    List<NodeAddress> holders =
        catalog.holders(table).stream()
            .map(
                name ->
                    live.stream()
                        .filter(node -> node.name().equals(name))
                        .findFirst()
                        .orElseThrow(() -> down(name)))
            .toList();
    List<CompletableFuture<R>> replies = messenger.sendAll(holders, request);
    return IntStream.range(0, holders.size())
        .mapToObj(index -> await(holders.get(index), replies.get(index)))
        .toList();
  }

  /** A node may take any time over its buckets, so only the end of its lease ends the wait. */
  private <R> R await(NodeAddress node, CompletableFuture<R> reply) {
    while (true) {
      try {
        return reply.get(LEASE_CHECK_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
      } catch (TimeoutException _) {
        if (!cluster.liveNodes().contains(node)) {
          throw down(node.name());
        }
      } catch (ExecutionException failure) {
        throw WeftException.from(failure);
      } catch (InterruptedException interrupted) {
        Thread.currentThread().interrupt();
        throw new WeftException(
            ErrorCode.QUERY_WAS_CANCELLED, "The master is shutting down", interrupted);
      }
    }
  }

  private static WeftException down(String node) {
    return new WeftException(
        ErrorCode.NETWORK_ERROR,
        "The node " + node + " holds some of the table's rows, and is down");
  }
}
