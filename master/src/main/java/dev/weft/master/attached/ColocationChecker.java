package dev.weft.master.attached;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Server;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.CatalogStore;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.master.attached.CheckedParts.Verdict;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.Colocation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A sharding key is a claim: people insert into local tables, and add shards. This checks it, keeps
 * the check current, and withdraws one that no longer holds.
 */
final class ColocationChecker {
  /**
   * A query waits while so many new rows are checked on a server, which takes a few tens of
   * milliseconds. With more it shuffles, and the check catches up behind it.
   */
  private static final long MOST_AWAITED_ROWS = 4_000_000;

  private static final int MOST_REMEMBERED = 20_000;

  private final CatalogStore store;
  private final Servers servers;
  private final Executor background;

  /** By a table's id and a server. */
  private final Cache<List<Object>, CheckedParts> parts =
      Caffeine.newBuilder().maximumSize(MOST_REMEMBERED).build();

  ColocationChecker(CatalogStore store, Servers servers, Executor background) {
    this.store = store;
    this.servers = servers;
    this.background = background;
  }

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
   * Checks all that is not checked yet, on every replica that answers, and has plans rely on the
   * key if it holds.
   */
  void check(Table table) {
    if (AttachedStorage.of(table).claim() == null) {
      return;
    }
    AttachedCluster cluster = servers.cluster();
    List<Server> live =
        cluster.servers().stream()
            .filter(server -> !cluster.lags(server) && servers.answers(server))
            .toList();
    boolean holds =
        Servers.atOnce(live, server -> of(table, server).verify(Long.MAX_VALUE)).stream()
                .allMatch(Verdict.HOLDS::equals)
            && live.stream().map(Server::shard).distinct().count() == cluster.shards();
    record(
        table.id(),
        holds
            ? live.stream()
                .collect(Collectors.toMap(Server::name, server -> of(table, server).digest()))
            : Map.of());
  }

  /** Fails unless the parts that a server has now keep the claim. */
  void require(MasterRequest.CheckParts request) {
    Optional<Table> table = store.current().table(request.tableId());
    Optional<Server> server = servers.cluster().server(request.server());
    if (table.isEmpty()
        || server.isEmpty()
        || of(table.get(), server.get()).verify(Long.MAX_VALUE) != Verdict.HOLDS) {
      record(request.tableId(), Map.of());
      throw new WeftException(
          ErrorCode.NO_SUCH_DATA_PART,
          "The rows of %s on %s are no longer all on the shard that their key names; run the query again"
              .formatted(table.map(Table::shownName).orElse("a table"), request.server()));
    }
  }

  /**
   * Whether the keys that a plan rests on still hold. The check of any that does not, or not
   * provably so in a short time, is withdrawn.
   */
  boolean stillHold(PhysicalPlan plan) {
    boolean hold = true;
    for (long id :
        scanned(plan)
            .filter(SqlTemplate.ServerTable::checked)
            .mapToLong(SqlTemplate.ServerTable::tableId)
            .distinct()
            .toArray()) {
      Table table = store.current().table(id).orElse(null);
      List<Verdict> verdicts =
          table == null
              ? List.of(Verdict.BROKEN)
              : Servers.atOnce(servers.cluster().servers(), server -> verifyBriefly(table, server));
      if (!verdicts.stream().allMatch(Verdict.HOLDS::equals)) {
        hold = false;
        record(id, Map.of());
        if (table != null && !verdicts.contains(Verdict.BROKEN)) {
          background.execute(() -> check(table));
        }
      }
    }
    return hold;
  }

  static Stream<SqlTemplate.ServerTable> scanned(PhysicalPlan plan) {
    return plan.stages().stream()
        .flatMap(Stage::operators)
        .flatMap(
            operator ->
                operator instanceof PlanNode.Scan scan
                    ? scan.sql().tables(SqlTemplate.ServerTable.class).stream()
                    : Stream.empty());
  }

  /** A server that is down is not read; and if it is after all, it is checked then. */
  private Verdict verifyBriefly(Table table, Server server) {
    try {
      return servers.isSuspect(server)
          ? Verdict.HOLDS
          : of(table, server).verify(MOST_AWAITED_ROWS);
    } catch (WeftException failure) {
      if (failure.code() != ErrorCode.NETWORK_ERROR) {
        throw failure;
      }
      servers.suspect(server);
      return Verdict.HOLDS;
    }
  }

  private CheckedParts of(Table table, Server server) {
    AttachedStorage adoption = AttachedStorage.of(table);
    return parts.get(
        List.of(table.id(), server),
        _ ->
            new CheckedParts(
                servers,
                server,
                adoption,
                adoption.checkedParts().getOrDefault(server.name(), "")));
  }

  private void record(long tableId, Map<String, String> digests) {
    store.update(
        draft ->
            draft
                .catalog()
                .table(tableId)
                .filter(table -> !AttachedStorage.of(table).checkedParts().equals(digests))
                .ifPresent(
                    table ->
                        draft.put(
                            table.laidOut(
                                table.distribution(),
                                AttachedStorage.of(table).checked(digests)))));
  }
}
