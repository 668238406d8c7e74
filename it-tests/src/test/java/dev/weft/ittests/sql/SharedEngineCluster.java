package dev.weft.ittests.sql;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.deploy.config.MasterConfig;
import dev.weft.deploy.config.NodeConfig;
import dev.weft.deploy.server.MasterServer;
import dev.weft.deploy.server.NodeServer;
import dev.weft.deploy.server.StartedServices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * A master and three nodes in the test's own process, wired as in their own and joined by real
 * sockets. Each has an {@link EngineShare}.
 *
 * <p>It serves {@code use_mpp_engine = 1}. What ClickHouse's own engine, moves of buckets and
 * restarts do needs a {@link dev.weft.ittests.TestCluster}.
 */
final class SharedEngineCluster implements AutoCloseable {
  private static final int NODES = 3;

  private final Path folder;
  private final int portOffset = LocalCluster.freePortOffset(NODES + 1);
  private final EmbeddedEngine engine;
  private final Deque<StartedServices> servers = new ArrayDeque<>();

  SharedEngineCluster(Path folder) {
    this.folder = folder;
    this.engine = EmbeddedEngine.open(folder.resolve("engine"), 2L << 30, 2);
  }

  /** Close the cluster even if this fails. */
  void start() throws IOException {
    engine.closeDefaultToFiles();
    // It takes a port that a further node would have had.
    int zooKeeperPort = port(NodeConfig.TCP_PORT, NODES);
    MasterServer.start(
        MasterConfig.read(
            configuration("master", "zookeeper_port: " + zooKeeperPort, "timezone: UTC")),
        newServer(),
        (_, _) -> new EngineShare(engine, "master"));
    for (int node = 0; node < NODES; node++) {
      String name = "node_" + node;
      Path file =
          configuration(
              name,
              "zookeeper: " + LocalCluster.HOST + ":" + zooKeeperPort,
              "http_port: " + port(NodeConfig.HTTP_PORT, node),
              "tcp_port: " + port(NodeConfig.TCP_PORT, node),
              "mysql_port: " + port(NodeConfig.MYSQL_PORT, node),
              "threads: 2",
              "query_memory: 384m",
              "engine_memory: 1g");
      NodeServer.start(NodeConfig.read(file), newServer(), (_, _) -> new EngineShare(engine, name));
    }
  }

  /** Through Connector/J. */
  Connection connect(int node) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:mysql://"
            + LocalCluster.HOST
            + ":"
            + port(NodeConfig.MYSQL_PORT, node)
            + "/?user=default");
  }

  private int port(int usual, int node) {
    return usual + portOffset + LocalCluster.NODE_STEP * node;
  }

  private Path configuration(String name, String... lines) throws IOException {
    return Files.writeString(
        folder.resolve(name + ".yaml"),
        "name: %s\ndata_dir: %s\nport: 0\n%s\n".formatted(name, name, String.join("\n", lines)));
  }

  private StartedServices newServer() {
    servers.push(new StartedServices());
    return servers.getFirst();
  }

  @Override
  public void close() {
    servers.forEach(StartedServices::close);
    engine.close();
  }
}
