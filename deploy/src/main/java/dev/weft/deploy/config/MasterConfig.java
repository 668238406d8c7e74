package dev.weft.deploy.config;

import dev.weft.master.attached.Attachment;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.trust.Trust;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * How a master runs. docs/operations.md explains each key.
 *
 * @param zooKeeper an outside ZooKeeper or Keeper; without one the master runs its own
 */
public record MasterConfig(
    NodeAddress address,
    Path dataFolder,
    Optional<String> zooKeeper,
    int zooKeeperPort,
    long engineMemory,
    Trust trust,
    Optional<Attachment> attachment) {
  public static final List<String> KEYS =
      List.of(
          "name",
          "data_dir",
          "host",
          "port",
          "zookeeper",
          "zookeeper_port",
          "engine_memory",
          "secret_file",
          "tls_certificate",
          "tls_key",
          "tls_authority",
          "clickhouse_url",
          "clickhouse_cluster",
          "clickhouse_user");

  /** The master's engine holds no table data. */
  public static final long ENGINE_MEMORY = 1L << 30;

  public static final int ZOOKEEPER_PORT = 2181;
  private static final int PORT = 9180;

  public static MasterConfig read(Path path) throws IOException {
    ConfigFile file = new ConfigFile(path, KEYS);
    if (file.text("zookeeper").isPresent() && file.text("zookeeper_port").isPresent()) {
      throw file.invalid("give zookeeper, for an outside one, or zookeeper_port, but not both");
    }
    return new MasterConfig(
        new NodeAddress(
            file.text("name").orElse("master"),
            file.reachableHost("host"),
            file.port("port", PORT)),
        file.path("data_dir"),
        file.text("zookeeper"),
        file.port("zookeeper_port", ZOOKEEPER_PORT),
        file.size("engine_memory", ENGINE_MEMORY),
        file.trust(),
        file.text("clickhouse_url")
            .or(() -> file.text("clickhouse_cluster"))
            .map(
                _ ->
                    new Attachment(
                        Account.url(file.required("clickhouse_url")),
                        file.required("clickhouse_cluster"),
                        Account.in(file))));
  }
}
