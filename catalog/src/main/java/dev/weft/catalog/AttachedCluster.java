package dev.weft.catalog;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.SqlText;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The ClickHouse cluster that Weft is attached to.
 *
 * @param servers by shard, and then as ClickHouse lists the replicas
 * @param missed the DDL that is queued for servers that were down, oldest first
 * @param zone the {@link ServerZone} that the leading master took from the servers
 */
public record AttachedCluster(String name, List<Server> servers, List<Missed> missed, String zone)
    implements ClusterKind {
  /** Format 1 of the catalog has no zone. */
  public AttachedCluster {
    zone = Objects.requireNonNullElse(zone, ServerZone.UTC);
  }

  /**
   * Throws if this process's time zone differs from the cluster's, since results would mix the two.
   */
  public void requireOwnZone() {
    if (!zone.equals(ServerZone.name())) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The time zone of the cluster %s is %s, but one of Weft's processes was started in %s; restart Weft"
              .formatted(name, zone, ServerZone.name()));
    }
  }

  /** A statement that a server has yet to run. */
  public record Missed(String server, String database, String sql, Map<String, String> settings) {}

  @Override
  public boolean keepsAccounts() {
    return false;
  }

  @Override
  public boolean hasEmbeddedRelease() {
    return false;
  }

  @Override
  public void requireBuckets(String node) {
    throw new WeftException(
        ErrorCode.BAD_ARGUMENTS,
        "The node "
            + node
            + " cannot start: the cluster is attached to ClickHouse servers, so the node needs clickhouse_server");
  }

  @Override
  public void requireTableFunctions() {
    throw new WeftException(
        ErrorCode.NOT_IMPLEMENTED,
        "On an attached cluster, table functions run only under use_mpp_engine = 0; or declare a table on the servers");
  }

  @Override
  public void requireReplaceable(Table table) {
    if (!AttachedStorage.isClusterWide(table)) {
      throw AttachedStorage.needsOnCluster(table.shownName());
    }
  }

  @Override
  public String everywhere(String written) {
    return written.isEmpty() ? " ON CLUSTER " + SqlText.string(name) : written;
  }

  public int shards() {
    return servers.getLast().shard() + 1;
  }

  public List<Server> replicas(int shard) {
    return servers.stream().filter(server -> server.shard() == shard).toList();
  }

  public Optional<Server> server(String wanted) {
    return servers.stream().filter(server -> server.name().equals(wanted)).findFirst();
  }

  /**
   * Whether the server has DDL queued. It may then hold rows that are gone elsewhere, so it is not
   * read.
   */
  public boolean lags(Server server) {
    return missed.stream().anyMatch(statement -> statement.server().equals(server.name()));
  }
}
