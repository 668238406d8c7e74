package dev.weft.catalog;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The ClickHouse cluster that Weft is attached to.
 *
 * @param servers by shard, and then as ClickHouse lists the replicas
 * @param missed the DDL that servers were away for, oldest first
 */
public record AttachedCluster(String name, List<Server> servers, List<Missed> missed) {
  /** A statement that a server has yet to run. */
  public record Missed(String server, String database, String sql, Map<String, String> settings) {}

  public int shards() {
    return servers.getLast().shard() + 1;
  }

  public List<Server> replicas(int shard) {
    return servers.stream().filter(server -> server.shard() == shard).toList();
  }

  public Optional<Server> server(String wanted) {
    return servers.stream().filter(server -> server.name().equals(wanted)).findFirst();
  }

  /** Such a server may hold rows that are gone elsewhere, so it is not read. */
  public boolean lags(Server server) {
    return missed.stream().anyMatch(statement -> statement.server().equals(server.name()));
  }
}
