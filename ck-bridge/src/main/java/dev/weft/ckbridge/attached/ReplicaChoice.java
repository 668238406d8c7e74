package dev.weft.ckbridge.attached;

import com.google.common.primitives.Longs;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Server;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.settings.SessionState;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Chooses the replica that a scan reads, as a Distributed table would: a stale one only if no fresh
 * one answers, and the user's settings allow that.
 */
public record ReplicaChoice(
    Servers servers, int shard, SessionState session, List<SqlTemplate.ServerTable> tables) {
  /** The shard's replicas; or all servers, if the tables are replicated across all shards. */
  List<Server> candidates() {
    return tables.stream()
            .allMatch(table -> adoption(table).filter(AttachedStorage::spansShards).isPresent())
        ? servers.cluster().servers()
        : servers.cluster().replicas(shard);
  }

  /**
   * Runs a call on the best replica that answers, and reports each one that it tries to {@code
   * tried}.
   */
  <T> T onBest(Consumer<Server> tried, Servers.Visit<T> visit) {
    Map<Server, ReplicaStatus> stale = new LinkedHashMap<>();
    try {
      return onFresh(candidates(), tried, stale, visit);
    } catch (WeftException failure) {
      if (failure.code() != ErrorCode.NETWORK_ERROR || stale.isEmpty()) {
        throw failure;
      }
    }
    List<Server> allowed =
        stale.entrySet().stream()
            .filter(
                entry ->
                    !entry.getValue().lags(mostDelay(entry.getKey())) || fallsBack(entry.getKey()))
            .sorted(Map.Entry.comparingByValue(ReplicaStatus.BEST_FIRST))
            .map(Map.Entry::getKey)
            .toList();
    if (allowed.isEmpty()) {
      throw new WeftException(
          ErrorCode.ALL_REPLICAS_ARE_STALE,
          "No replica of shard %d is within %s, and %s is off: %s"
              .formatted(
                  shard + 1,
                  Profile.MOST_DELAY,
                  Profile.FALL_BACK,
                  stale.entrySet().stream()
                      .map(
                          entry ->
                              entry.getKey().name()
                                  + " is "
                                  + entry.getValue().delaySeconds()
                                  + " s behind")
                      .collect(Collectors.joining(", "))));
    }
    return servers.onFirst(shard, allowed, visit);
  }

  /**
   * Runs a hedged request on a fresh replica that was not tried yet. A stale one could win just by
   * having less to read.
   */
  <T> T onAnotherFresh(Set<Server> tried, Servers.Visit<T> visit) {
    return onFresh(
        candidates().stream().filter(server -> !tried.contains(server)).toList(),
        _ -> {},
        new HashMap<>(),
        visit);
  }

  private <T> T onFresh(
      List<Server> replicas,
      Consumer<Server> tried,
      Map<Server, ReplicaStatus> stale,
      Servers.Visit<T> visit) {
    return servers.onFirst(
        shard,
        servers.preferred(replicas),
        server -> {
          tried.accept(server);
          ReplicaStatus status = status(server);
          if (!status.isFresh(mostDelay(server))) {
            stale.put(server, status);
            throw new WeftException(ErrorCode.ALL_REPLICAS_ARE_STALE, "it is stale");
          }
          return visit.on(server);
        });
  }

  /**
   * The worst status of the tables on one server. A table that is local to each server counts as
   * fresh.
   */
  private ReplicaStatus status(Server server) {
    boolean several = candidates().size() > 1;
    return tables.stream()
        .filter(
            table ->
                (several && table.sharded())
                    || adoption(table).filter(AttachedStorage::replicated).isPresent())
        .map(table -> servers.status(server, table.database(), table.name()))
        .reduce(ReplicaStatus.FRESH, ReplicaStatus::worst);
  }

  private Optional<AttachedStorage> adoption(SqlTemplate.ServerTable table) {
    return servers.adoption(table.database(), table.name());
  }

  private long mostDelay(Server server) {
    return Objects.requireNonNullElse(
        Longs.tryParse(setting(server, Profile.MOST_DELAY)), Long.MAX_VALUE);
  }

  private boolean fallsBack(Server server) {
    return !setting(server, Profile.FALL_BACK).matches("(?i)0|false");
  }

  private String setting(Server server, String name) {
    return servers.profile(server, session.login()).value(name, session.settings().ofClickHouse());
  }
}
