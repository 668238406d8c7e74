package dev.weft.deploy.config;

import dev.weft.plan.message.NodeAddress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** How a node runs. docs/operations.md explains each key. */
public record NodeConfig(
    NodeAddress address,
    Path dataFolder,
    String zooKeeper,
    String clientHost,
    int httpPort,
    int mysqlPort,
    int threads,
    long queryMemory,
    long engineMemory) {
  public static final List<String> KEYS =
      List.of(
          "name",
          "data_dir",
          "host",
          "port",
          "zookeeper",
          "client_host",
          "http_port",
          "mysql_port",
          "threads",
          "query_memory",
          "engine_memory");
  public static final int HTTP_PORT = 8123;
  public static final int MYSQL_PORT = 9004;
  public static final int MOST_THREADS = 1024;
  private static final int PORT = 9181;

  public static NodeConfig read(Path path) throws IOException {
    ConfigFile file = new ConfigFile(path, KEYS);
    long heap = Runtime.getRuntime().maxMemory();
    // The rest of the heap is for blocks in flight, and for the collector to work in.
    long queryMemory = file.size("query_memory", heap / 2);
    if (queryMemory >= heap) {
      throw file.invalid("query_memory must be less than the Java heap, " + Sizes.format(heap));
    }
    return new NodeConfig(
        new NodeAddress(file.required("name"), file.reachableHost("host"), file.port("port", PORT)),
        file.path("data_dir"),
        file.text("zookeeper").orElse(ConfigFile.LOOPBACK + ":" + MasterConfig.ZOOKEEPER_PORT),
        file.text("client_host").orElse(ConfigFile.LOOPBACK),
        file.port("http_port", HTTP_PORT),
        file.port("mysql_port", MYSQL_PORT),
        file.number("threads", 1, MOST_THREADS, Runtime.getRuntime().availableProcessors()),
        queryMemory,
        file.size("engine_memory", Sizes.machineMemory() / 2));
  }
}
