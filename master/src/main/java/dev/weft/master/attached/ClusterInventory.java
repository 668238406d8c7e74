package dev.weft.master.attached;

import com.google.common.collect.Maps;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Server;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The combined inventory of the servers that answer. */
record ClusterInventory(Map<Server, ServerInventory> surveys) {
  /** How a database is replicated, judging by the servers that have it. */
  Replication ofDatabase(String name) {
    return Replication.ofPaths(
        Maps.transformValues(
            Maps.filterValues(surveys, survey -> survey.databases().containsKey(name)),
            survey -> survey.databases().getOrDefault(name, "")));
  }

  Replication ofTable(ObjectName name) {
    return Replication.of(
        Maps.transformValues(
            Maps.filterValues(surveys, survey -> survey.tables().containsKey(name)),
            survey -> survey.replicas().getOrDefault(name, Replication.Replica.ALONE)));
  }

  boolean hasDatabase(String name) {
    return surveys.values().stream().anyMatch(survey -> survey.databases().containsKey(name));
  }

  boolean has(ObjectName name) {
    return surveys.values().stream().anyMatch(survey -> survey.tables().containsKey(name));
  }

  /** Whether some server keeps rows under the name, as it does not for a view or a dictionary. */
  boolean holdsRows(ObjectName name) {
    return surveys.values().stream()
        .map(survey -> survey.tables().get(name))
        .anyMatch(found -> found != null && found.holdsRows());
  }

  List<ObjectName> namesIn(String database) {
    return surveys.values().stream()
        .flatMap(survey -> survey.tables().keySet().stream())
        .filter(name -> name.database().equals(database))
        .distinct()
        .toList();
  }

  /** A text with one server's macros filled in. Those that it lacks stay. */
  String expand(String text, String server) {
    return surveys.entrySet().stream()
        .filter(entry -> server.isEmpty() || entry.getKey().name().equals(server))
        .findFirst()
        .map(entry -> ServerInventory.expand(text, entry.getValue().macros()))
        .orElse(text);
  }

  /** Why the servers cannot hold a table with this {@code distribution}, if they cannot. */
  Optional<String> findObstacle(String cluster, boolean broadcast) {
    if (!surveys.values().stream().allMatch(survey -> survey.release().isAtLeast(21, 6))) {
      return Optional.of("Weft marks such a table by its comment, which takes ClickHouse 21.6");
    }
    return !broadcast && isCircular(cluster)
        ? Optional.of("the cluster has a server in two shards")
        : Optional.empty();
  }

  boolean isCircular(String cluster) {
    return surveys.values().stream().anyMatch(survey -> survey.circular().contains(cluster));
  }
}
