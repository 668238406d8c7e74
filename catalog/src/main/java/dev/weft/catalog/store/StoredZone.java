package dev.weft.catalog.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher;

/**
 * The {@link ServerZone} of a cluster of embedded nodes. It is written once: stored parts have
 * partitions and keys that were computed in it, and ClickHouse would skip the wrong ones in
 * another.
 */
public final class StoredZone {
  private static final String PATH = "/timezone";
  private static final Duration MOST_WAITING = Duration.ofMinutes(2);

  private StoredZone() {}

  /** For a master. A new cluster gets the configured zone, or UTC; any other must keep its own. */
  public static String settle(ZooKeeperCluster cluster, Optional<String> configured) {
    String zone =
        ZooKeeperCalls.call(
            () -> {
              String first = find(cluster).or(() -> configured).orElse(ServerZone.UTC);
              try {
                cluster.curator().create().forPath(PATH, first.getBytes(UTF_8));
                return first;
              } catch (KeeperException.NodeExistsException _) {
                return find(cluster).orElseThrow();
              }
            });
    if (!configured.orElse(zone).equals(zone)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The cluster's time zone is %s, and cannot become %s, since the partitions and keys of stored rows depend on it; leave timezone out, or load the rows into a new cluster"
              .formatted(zone, configured.orElseThrow()));
    }
    return zone;
  }

  /** For a node, which may be started before the first master. */
  public static String await(ZooKeeperCluster cluster) {
    Watcher watcher = _ -> cluster.changes().signalAll();
    BooleanSupplier known =
        () ->
            ZooKeeperCalls.call(
                () ->
                    cluster.curator().checkExists().usingWatcher(watcher).forPath(PATH) != null
                        || find(cluster).isPresent());
    if (!cluster.changes().await(MOST_WAITING, known)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "No master has started, so the cluster has no time zone");
    }
    return ZooKeeperCalls.call(() -> find(cluster).orElseThrow());
  }

  /** A cluster that has nodes and no record is from release 0.1.0, whose zone is UTC. */
  private static Optional<String> find(ZooKeeperCluster cluster) throws Exception {
    // A node joins only after it has read the record, so the nodes are looked at first.
    boolean hasNodes = !cluster.latestCatalog().nodes().isEmpty();
    try {
      return Optional.of(new String(cluster.curator().getData().forPath(PATH), UTF_8));
    } catch (KeeperException.NoNodeException _) {
      return hasNodes ? Optional.of(ServerZone.UTC) : Optional.empty();
    }
  }
}
