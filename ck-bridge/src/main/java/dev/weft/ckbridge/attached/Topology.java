package dev.weft.ckbridge.attached;

import com.google.common.collect.Maps;
import com.google.common.net.HostAndPort;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.Server;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.server.ServerAccess;
import dev.weft.ckbridge.server.ServerEngine;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Discovers a cluster's servers by asking one of them.
 *
 * @param url that of the engine
 */
public record Topology(Engine engine, ServerAccess access, URI url) {
  /** Stands for a port that is not known. Nothing listens there, so the server counts as down. */
  private static final int NO_PORT = 0;

  /** SQL for the names of the clusters that have some server twice. */
  public static final String CIRCULAR =
      "SELECT DISTINCT cluster FROM system.clusters GROUP BY cluster, host_name, port HAVING count() > 1";

  /**
   * Lists the servers in the order of {@link AttachedCluster#servers}. Their URLs are placeholders
   * until {@link #locate}. If some server is in two shards, as in circular replication, each counts
   * as a shard of its own.
   */
  public List<Server> list(String cluster) {
    List<List<Value>> rows =
        ask(
            "SELECT shard_num, shard_weight, host_name, port FROM system.clusters WHERE cluster = %s ORDER BY shard_num, replica_num"
                .formatted(SqlText.string(cluster)));
    if (rows.isEmpty()) {
      List<String> names =
          ask("SELECT DISTINCT cluster FROM system.clusters ORDER BY cluster").stream()
              .map(row -> row.getFirst().toString())
              .toList();
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The server has no cluster %s; it has %s"
              .formatted(
                  SqlText.string(cluster), names.isEmpty() ? "none" : String.join(", ", names)));
    }
    List<Server> listed =
        rows.stream()
            .map(
                row ->
                    new Server(
                        (int) Value.whole(row.get(0)) - 1,
                        Value.whole(row.get(1)),
                        row.get(2).toString(),
                        (int) Value.whole(row.get(3)),
                        at(row.get(2).toString(), NO_PORT)))
            .toList();
    List<Server> distinct =
        List.copyOf(
            listed.stream()
                .collect(
                    Collectors.toMap(
                        Server::name, server -> server, (first, _) -> first, LinkedHashMap::new))
                .values());
    return distinct.size() == listed.size()
        ? listed
        : IntStream.range(0, distinct.size())
            .mapToObj(
                index ->
                    new Server(
                        index,
                        1,
                        distinct.get(index).host(),
                        distinct.get(index).port(),
                        distinct.get(index).url()))
            .toList();
  }

  /**
   * Finds a server's HTTP URL, which {@code system.clusters} does not have. It is the first of:
   * what the server answers through {@code remote()}; a given URL at which it says that it is that
   * server; its previous URL; and this record's port, unless that could belong to another server on
   * the same host.
   */
  public Server locate(Server server, List<Server> all, List<URI> given, Optional<Server> before) {
    boolean alone = all.stream().filter(other -> other.host().equals(server.host())).count() == 1;
    return server.at(
        askPort(server, all)
            .map(port -> at(server.host(), port))
            .or(
                () ->
                    findAmong(given, server, all).map(other -> at(server.host(), other.getPort())))
            .or(() -> before.map(Server::url))
            .orElse(at(server.host(), alone ? url.getPort() : NO_PORT)));
  }

  private Optional<Integer> askPort(Server server, List<Server> all) {
    try {
      Capabilities asked = Capabilities.of(engine, access.account());
      if (!asked.hasFunction("getServerPort")) {
        return Optional.empty();
      }
      // The password must not go in clear to a port that expects TLS.
      boolean secure = all.stream().anyMatch(listed -> listed.port() == asked.tlsPort());
      String sql =
          "SELECT port FROM %s(%s, view(SELECT materialize(getServerPort(%s)) AS port), %s, %s)"
              .formatted(
                  secure ? "remoteSecure" : "remote",
                  SqlText.string(HostAndPort.fromParts(server.host(), server.port()).toString()),
                  SqlText.string(url.getScheme() + "_port"),
                  SqlText.string(access.account().user()),
                  SqlText.string(access.account().password()));
      return Optional.of((int) Value.whole(ask(sql).getFirst().getFirst()));
    } catch (WeftException _) {
      return Optional.empty();
    }
  }

  /**
   * Old releases call every replica of their shard local, so the URLs of such a group are taken in
   * the order of its servers.
   */
  private Optional<URI> findAmong(List<URI> given, Server server, List<Server> all) {
    // A URL of another host may be a load balancer's, which answers as any server.
    Map<URI, List<String>> groups =
        Maps.filterValues(
            Maps.toMap(
                given,
                other ->
                    server.host().equalsIgnoreCase(other.getHost())
                        ? localAt(other, server.host(), all)
                        : List.of()),
            group -> group.contains(server.name()));
    return groups.values().stream()
        .findFirst()
        .filter(group -> group.size() == groups.size())
        .map(group -> List.copyOf(groups.keySet()).get(group.indexOf(server.name())));
  }

  /** The names of those servers of a host that the server at a URL calls local. */
  private List<String> localAt(URI other, String host, List<Server> all) {
    try (ServerEngine candidate = new ServerEngine(other, access)) {
      Set<Long> ports =
          candidate
              .rows(
                  EngineCall.as(access.account()),
                  "SELECT port FROM system.clusters WHERE is_local AND host_name = "
                      + SqlText.string(host))
              .stream()
              .map(row -> Value.whole(row.getFirst()))
              .collect(Collectors.toSet());
      return all.stream()
          .filter(server -> server.host().equals(host) && ports.contains((long) server.port()))
          .map(Server::name)
          .toList();
    } catch (WeftException _) {
      return List.of();
    }
  }

  private List<List<Value>> ask(String sql) {
    return engine.rows(EngineCall.as(access.account()), sql);
  }

  /** Builds a URL. A negative port means the scheme's default. */
  private String at(String host, int port) {
    return url.getScheme()
        + "://"
        + HostAndPort.fromParts(
            host, port >= 0 ? port : url.getScheme().equals("https") ? 443 : 80);
  }
}
