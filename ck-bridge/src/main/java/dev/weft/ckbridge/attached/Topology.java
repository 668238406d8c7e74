package dev.weft.ckbridge.attached;

import com.google.common.net.HostAndPort;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.Server;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.trust.Login;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Discovers a cluster's servers by asking one of them.
 *
 * @param url that of the engine
 */
public record Topology(Engine engine, Login account, URI url) {
  /** Stands for a port that is not known. Nothing listens there, so the server counts as down. */
  private static final int NO_PORT = 0;

  /**
   * Lists the servers in the order of {@link AttachedCluster#servers}. Their URLs are placeholders
   * until {@link #locate}.
   */
  public List<Server> list(String cluster) {
    EngineCall call = EngineCall.as(account);
    List<List<Value>> rows =
        engine.rows(
            call,
            "SELECT shard_num, shard_weight, host_name, port FROM system.clusters WHERE cluster = %s ORDER BY shard_num, replica_num"
                .formatted(SqlText.string(cluster)));
    if (rows.isEmpty()) {
      List<String> names =
          engine.rows(call, "SELECT DISTINCT cluster FROM system.clusters ORDER BY 1").stream()
              .map(row -> row.getFirst().toString())
              .toList();
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The server has no cluster %s; it has %s"
              .formatted(
                  SqlText.string(cluster), names.isEmpty() ? "none" : String.join(", ", names)));
    }
    List<Server> servers = new ArrayList<>();
    for (List<Value> row : rows) {
      String host = row.get(2).toString();
      Server server =
          new Server(
              (int) Value.whole(row.get(0)) - 1,
              Value.whole(row.get(1)),
              host,
              (int) Value.whole(row.get(3)),
              at(host, NO_PORT));
      if (servers.stream().anyMatch(other -> other.name().equals(server.name()))) {
        throw new WeftException(
            ErrorCode.NOT_IMPLEMENTED,
            "The server %s is in the cluster %s twice; Weft needs each to hold one shard"
                .formatted(server.name(), cluster));
      }
      servers.add(server);
    }
    return servers;
  }

  /**
   * Finds a server's HTTP URL. {@code system.clusters} has no HTTP ports, so the server is asked.
   * If it does not answer, it keeps its previous URL; without one, it gets the port of this
   * record's URL, unless that could belong to another server on the same host.
   */
  public Server locate(Server server, List<Server> all, Optional<Server> before) {
    String sql =
        "SELECT port FROM remote(%s, view(SELECT materialize(getServerPort(%s)) AS port), %s, %s)"
            .formatted(
                SqlText.string(HostAndPort.fromParts(server.host(), server.port()).toString()),
                SqlText.string(url.getScheme() + "_port"),
                SqlText.string(account.user()),
                SqlText.string(account.password()));
    try {
      return server.at(
          at(
              server.host(),
              (int) Value.whole(engine.rows(EngineCall.as(account), sql).getFirst().getFirst())));
    } catch (WeftException _) {
      boolean alone = all.stream().filter(other -> other.host().equals(server.host())).count() == 1;
      return server.at(
          before.map(Server::url).orElse(at(server.host(), alone ? url.getPort() : NO_PORT)));
    }
  }

  /** Builds a URL. A negative port means the scheme's default. */
  private String at(String host, int port) {
    return url.getScheme()
        + "://"
        + HostAndPort.fromParts(
            host, port >= 0 ? port : url.getScheme().equals("https") ? 443 : 80);
  }
}
