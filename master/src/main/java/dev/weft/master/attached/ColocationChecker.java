package dev.weft.master.attached;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Server;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.CatalogStore;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.ckbridge.attached.ShardStream;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.Colocation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A sharding key is a claim: people insert into local tables, and add shards. This checks it, and
 * withdraws a check that no longer holds.
 */
record ColocationChecker(CatalogStore store, Servers servers) {
  /** An adopted table as a session's plans take it to lie. */
  static Table under(Colocation trust, Table table) {
    AttachedStorage adoption = AttachedStorage.of(table);
    if (adoption.claim() == null) {
      return table;
    }
    return switch (trust) {
      case NEVER -> table;
      case DECLARED -> table.laidOut(adoption.claim(), adoption.checked(Map.of()));
      case CHECKED ->
          adoption.checkedParts().isEmpty() ? table : table.laidOut(adoption.claim(), adoption);
    };
  }

  /**
   * Reads the key of every row, on every replica that answers. It runs under Weft's own account,
   * since a user's row policy could hide a misplaced row.
   */
  void check(Table table) {
    AttachedStorage adoption = AttachedStorage.of(table);
    if (adoption.claim() == null) {
      return;
    }
    AttachedCluster cluster = servers.cluster();
    List<Server> live =
        cluster.servers().stream()
            .filter(server -> !cluster.lags(server) && servers.answers(server))
            .toList();
    List<Optional<String>> digests = Servers.atOnce(live, server -> check(server, adoption));
    boolean holds =
        digests.stream().allMatch(Optional::isPresent)
            && live.stream().map(Server::shard).distinct().count() == cluster.shards();
    record(
        table.id(),
        holds
            ? IntStream.range(0, live.size())
                .boxed()
                .collect(
                    Collectors.toMap(
                        index -> live.get(index).name(), index -> digests.get(index).orElseThrow()))
            : Map.of());
  }

  /**
   * The digest of the parts, if all their rows are in place. It is taken first, so that a later
   * part cannot pass for checked.
   */
  private Optional<String> check(Server server, AttachedStorage adoption) {
    String digest = servers.partsDigest(server, adoption.database(), adoption.table());
    String stored = SqlText.qualified(adoption.database(), adoption.table());
    Map<String, String> settings = new HashMap<>(ShardStream.WHOLE_RESULTS);
    settings.putAll(Map.of("final", "0", "apply_deleted_mask", "0"));
    List<Value> counts =
        servers
            .engine(server)
            .rows(
                new EngineCall("colocation", servers.account(), settings, List.of()),
                "WITH %s AS %s SELECT countIf(%s), count(), (SELECT sum(rows) FROM system.parts WHERE active AND database = %s AND table = %s) FROM %s"
                    .formatted(
                        server.shard(),
                        AttachedStorage.SHARD,
                        adoption.misplaced(),
                        SqlText.string(adoption.database()),
                        SqlText.string(adoption.table()),
                        stored))
            .getFirst();
    // A row policy may hide rows from this account too.
    return Value.whole(counts.get(0)) == 0 && counts.get(1).equals(counts.get(2))
        ? Optional.of(digest)
        : Optional.empty();
  }

  /**
   * Whether the parts that a plan rests on are unchanged. The check of any that are not is
   * withdrawn.
   */
  boolean stillHold(PhysicalPlan plan) {
    List<SqlTemplate.ServerTable> tables =
        scanned(plan).filter(table -> !table.checkedParts().isEmpty()).toList();
    if (tables.isEmpty()) {
      return true;
    }
    Set<String> changed =
        Servers.atOnce(servers.cluster().servers(), server -> changedOn(server, tables)).stream()
            .flatMap(List::stream)
            .map(SqlTemplate.ServerTable::shownName)
            .collect(Collectors.toSet());
    store.current().tables().stream()
        .filter(table -> changed.contains(table.shownName()))
        .forEach(table -> record(table.id(), Map.of()));
    return changed.isEmpty();
  }

  static Stream<SqlTemplate.ServerTable> scanned(PhysicalPlan plan) {
    return plan.stages().stream()
        .flatMap(Stage::operators)
        .flatMap(
            operator ->
                operator instanceof PlanNode.Scan scan
                    ? scan.sql().tables(SqlTemplate.ServerTable.class).stream()
                    : Stream.empty())
        .distinct();
  }

  /** A server that is down is not read. */
  private List<SqlTemplate.ServerTable> changedOn(
      Server server, List<SqlTemplate.ServerTable> tables) {
    try {
      return servers.isSuspect(server) ? List.of() : servers.changed(server, tables);
    } catch (WeftException failure) {
      if (failure.code() != ErrorCode.NETWORK_ERROR) {
        throw failure;
      }
      servers.suspect(server);
      return List.of();
    }
  }

  private void record(long tableId, Map<String, String> digests) {
    store.update(
        draft ->
            draft.catalog().tables().stream()
                .filter(table -> table.id() == tableId)
                .forEach(
                    table ->
                        draft.put(
                            table.laidOut(
                                table.distribution(),
                                AttachedStorage.of(table).checked(digests)))));
  }
}
