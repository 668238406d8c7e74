package dev.weft.catalog;

import dev.weft.block.concurrent.Signal;
import dev.weft.plan.message.NodeAddress;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What one process knows of the cluster. Only a call for a newer catalog goes to the store and
 * waits.
 */
public interface ClusterView {
  /** The newest catalog that this process has seen. */
  Catalog catalog();

  /** The catalog with every change that has been acknowledged to anyone. */
  Catalog latestCatalog();

  /** The catalog at this version or a later one. It waits only if that has not been seen. */
  default Catalog catalogSince(long version) {
    Catalog seen = catalog();
    return seen.version() >= version ? seen : latestCatalog();
  }

  /** Signals when the catalog, a lease or the connection to the store may have changed. */
  Signal changes();

  /** The nodes that hold a lease, by name. */
  List<NodeAddress> liveNodes();

  List<NodeAddress> liveMasters();

  /** The master that carries out DDL: the one with the oldest lease. */
  Optional<NodeAddress> leader();

  /** Calls the listener, which must not block, with each node whose lease ends. */
  void onNodeLost(Consumer<NodeAddress> listener);
}
