package dev.weft.master.attached;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.Server;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.plan.trust.Login;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Compares the copies of broadcast tables, as one user sees them. A write that is passed to a
 * server changes only that server's.
 */
final class BroadcastCopyChecker {
  private static final int MOST_REMEMBERED = 10_000;

  private final Servers servers;
  private final Login login;

  /** A checksum of a copy's rows, by its server, its table and the state of its storage. */
  private final Cache<List<Object>, List<Value>> checksums =
      Caffeine.newBuilder().maximumSize(MOST_REMEMBERED).build();

  BroadcastCopyChecker(Servers servers, Login login) {
    this.servers = servers;
    this.login = login;
  }

  /** Whether all servers that would be read are known to have the same rows. */
  boolean agree(Table table) {
    AttachedCluster cluster = servers.cluster();
    List<Server> read =
        cluster.servers().stream()
            .filter(server -> !cluster.lags(server) && !servers.isSuspect(server))
            .toList();
    try {
      return Servers.atOnce(read, server -> checksum(server, table)).stream()
              .flatMap(Optional::stream)
              .distinct()
              .count()
          <= 1;
    } catch (WeftException _) {
      // The user's grants or limits may allow their query, and not a read of the whole table.
      return false;
    }
  }

  /** Empty if the server is down. */
  private Optional<List<Value>> checksum(Server server, Table table) {
    String storage =
        """
        SELECT uuid, total_rows, total_bytes, (SELECT groupBitXor(sipHash64(name, hash_of_all_files)) FROM system.parts WHERE active AND database = %1$s AND table = %2$s)
        FROM system.tables WHERE database = %1$s AND name = %2$s"""
            .formatted(SqlText.string(table.database()), SqlText.string(table.name()));
    String rows =
        "SELECT count(), sum(sipHash64(toString(tuple(%s)))) FROM %s"
            .formatted(
                table.columns().stream()
                    .map(column -> SqlText.identifier(column.name()))
                    .collect(Collectors.joining(", ")),
                SqlText.qualified(table.database(), table.name()));

    try {
      return Optional.of(
          checksums.get(
              List.of(server, rows, servers.ask(server, storage)),
              _ ->
                  servers
                      .engine(server)
                      .rows(servers.call(server, login, Map.of()), rows)
                      .getFirst()));
    } catch (WeftException failure) {
      if (failure.code() != ErrorCode.NETWORK_ERROR) {
        throw failure;
      }
      servers.suspect(server);
      return Optional.empty();
    }
  }
}
