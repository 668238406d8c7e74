package dev.weft.deploy.server;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.initiator.watch.NodeOutage;
import dev.weft.plan.message.NodeAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.curator.framework.state.ConnectionState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs the processes that leave the cluster, and remembers the tables' names for the log's other
 * lines.
 */
final class ClusterLog {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterLog.class);
  private static final int MOST_NAMED = 20;

  /** A dropped table is still mentioned while its files are deleted. */
  private static final Duration REMEMBERED = Duration.ofHours(1);

  private final ZooKeeperCluster cluster;
  private final Cache<Long, String> formerNames =
      CacheBuilder.newBuilder().expireAfterWrite(REMEMBERED).build();
  private Map<Long, String> names = Map.of();

  ClusterLog(ZooKeeperCluster cluster) {
    this.cluster = cluster;
    cluster.onNodeLost(this::nodeLost);
    cluster.onMasterLost(master -> LOG.warn("The master {} has left the cluster", master.name()));
    cluster
        .curator()
        .getConnectionStateListenable()
        .addListener(
            (_, state) -> {
              if (state == ConnectionState.SUSPENDED) {
                LOG.warn("ZooKeeper does not answer");
              } else if (state == ConnectionState.LOST) {
                LOG.warn("This process has lost its lease");
              } else if (state == ConnectionState.RECONNECTED) {
                LOG.info("ZooKeeper answers again");
              }
            });
    cluster.onCatalogChange(this::readNames);
    readNames();
  }

  /** Of a table, or of an earlier version of it. */
  synchronized Optional<String> tableName(long id) {
    return Optional.ofNullable(names.getOrDefault(id, formerNames.getIfPresent(id)));
  }

  private synchronized void readNames() {
    Map<Long, String> current = new HashMap<>();
    for (Table table : cluster.catalog().storedTables()) {
      if (table.hasBuckets()) {
        table.lineage().forEach(id -> current.put(id, table.shownName()));
      }
    }
    formerNames.putAll(Maps.filterKeys(names, id -> !current.containsKey(id)));
    names = current;
  }

  private void nodeLost(NodeAddress node) {
    Set<String> live =
        cluster.liveNodes().stream().map(NodeAddress::name).collect(Collectors.toSet());
    List<String> tables =
        NodeOutage.of(node.name(), cluster.catalog(), live::contains).unreadable();
    LOG.warn(
        "{} has left the cluster{}{}",
        node.name(),
        tables.isEmpty()
            ? ""
            : ", and holds rows of " + String.join(", ", Iterables.limit(tables, MOST_NAMED)),
        tables.size() > MOST_NAMED ? " and " + (tables.size() - MOST_NAMED) + " more tables" : "");
  }
}
