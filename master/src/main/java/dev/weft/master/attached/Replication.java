package dev.weft.master.attached;

import com.google.common.collect.Maps;
import dev.weft.catalog.Server;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** How far ClickHouse itself replicates a change to a table, or DDL in a database. */
enum Replication {
  NONE,
  WITHIN_SHARDS,
  /** All servers have one Keeper path, and so the same rows. */
  ACROSS_SHARDS,
  /** Some shards share a Keeper path and others do not, or Keeper cannot say whether they do. */
  IRREGULAR;

  /**
   * One server's place in Keeper.
   *
   * @param path empty if the server's copy is not replicated
   * @param known the names of the replicas that Keeper lists under the path, if it was asked
   */
  record Replica(String path, String name, Set<String> known) {
    static final Replica ALONE = new Replica("", "", Set.of());
  }

  /** For databases, whose paths alone decide. */
  static Replication ofPaths(Map<Server, String> paths) {
    Collection<List<Server>> groups =
        paths.keySet().stream()
            .collect(
                Collectors.groupingBy(
                    server ->
                        paths.getOrDefault(server, "").isEmpty() ? server : paths.get(server)))
            .values();
    if (groups.stream().anyMatch(group -> shards(group) > 1)) {
      return groups.size() == 1 ? ACROSS_SHARDS : IRREGULAR;
    }
    if (!paths.isEmpty() && groups.size() == shards(paths.keySet()) && !paths.containsValue("")) {
      return WITHIN_SHARDS;
    }
    return groups.size() == paths.size() ? NONE : IRREGULAR;
  }

  /**
   * For tables. Shards that have a Keeper each may use one path for different rows, so a path spans
   * shards only where Keeper lists one shard's replica to another.
   */
  static Replication of(Map<Server, Replica> replicas) {
    Map<Server, String> paths = new HashMap<>();
    for (Map.Entry<Server, Replica> entry : replicas.entrySet()) {
      String path = entry.getValue().path();
      Map<Server, Replica> sharing =
          Maps.filterValues(replicas, other -> other.path().equals(path));
      boolean apart = false;
      if (!path.isEmpty() && shards(sharing.keySet()) > 1) {
        boolean namesRepeat =
            sharing.values().stream().map(Replica::name).distinct().count() < sharing.size();
        apart = namesRepeat || !seesAnotherShard(entry.getKey().shard(), sharing);
        if (apart && !namesRepeat && entry.getValue().known().isEmpty()) {
          return IRREGULAR;
        }
      }
      paths.put(entry.getKey(), apart ? entry.getKey().shard() + ":" + path : path);
    }
    return ofPaths(paths);
  }

  /**
   * Whether Keeper lists replicas across this shard's boundary. Both directions count, since either
   * server may have been polled before the other made its replica.
   */
  private static boolean seesAnotherShard(int shard, Map<Server, Replica> sharing) {
    Collection<Replica> inside =
        Maps.filterKeys(sharing, server -> server.shard() == shard).values();
    return Maps.filterKeys(sharing, server -> server.shard() != shard).values().stream()
        .anyMatch(
            other ->
                inside.stream()
                    .anyMatch(
                        own ->
                            own.known().contains(other.name())
                                || other.known().contains(own.name())));
  }

  private static long shards(Collection<Server> servers) {
    return servers.stream().map(Server::shard).distinct().count();
  }
}
