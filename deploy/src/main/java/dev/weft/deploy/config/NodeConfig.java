package dev.weft.deploy.config;

import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.server.ServerAccess;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.trust.Trust;
import dev.weft.protocols.ClientServices;
import dev.weft.shuffle.wire.TlsContexts;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a node runs. docs/operations.md explains each key. */
public record NodeConfig(
    NodeAddress address,
    Path dataFolder,
    Path spillFolder,
    Path backupFolder,
    String zooKeeper,
    boolean plainZooKeeper,
    ClientServices.Ports ports,
    int threads,
    long queryMemory,
    long engineMemory,
    Duration lease,
    Duration drain,
    int historyDays,
    Trust trust,
    Optional<Path> filesFolder,
    Optional<StorageConfig> storage,
    Optional<Beside> beside) {
  /** The attached server that a node stands beside, by its name in {@code system.clusters}. */
  public record Beside(String server, ServerAccess access) {}

  public static final List<String> KEYS =
      List.of(
          "name",
          "data_dir",
          "spill_dir",
          "backup_dir",
          "storage_url",
          "storage_region",
          "storage_addressing",
          "storage_credentials",
          "storage_sweep_seconds",
          "cache_dir",
          "cache_size",
          "host",
          "port",
          "zookeeper",
          "zookeeper_plain",
          "client_host",
          "http_port",
          "tcp_port",
          "mysql_port",
          "tls_certificate",
          "tls_key",
          "tls_authority",
          "secret_file",
          "files_dir",
          "clickhouse_server",
          "clickhouse_user",
          "clickhouse_authority",
          "threads",
          "lease_seconds",
          "drain_seconds",
          "history_days",
          "memory",
          "heap",
          "query_memory",
          "engine_memory");
  public static final int HTTP_PORT = 8123;
  public static final int TCP_PORT = 9000;
  public static final int MYSQL_PORT = 9004;
  public static final int MOST_THREADS = 1024;
  public static final Duration USUAL_DRAIN = Duration.ofSeconds(30);

  private static final int PORT = 9181;
  private static final int HISTORY_DAYS = 7;

  /**
   * Starts this program anew with the JVM flags for a file, unless the JVM's own have sized the
   * heap.
   */
  public static void applyJavaFlags(Path path) throws IOException {
    ConfigFile file = new ConfigFile(path, KEYS);
    JavaHeap.resize(wantedHeap(path).orElse(JavaHeap.size()), threads(file), file.path("data_dir"));
  }

  private static int threads(ConfigFile file) {
    return file.number("threads", 1, MOST_THREADS, Runtime.getRuntime().availableProcessors());
  }

  /** The Java heap that a file asks for, by {@code heap} or as a share of {@code memory}. */
  public static Optional<Long> wantedHeap(Path path) throws IOException {
    ConfigFile file = new ConfigFile(path, KEYS);
    if (file.text("heap").isEmpty()) {
      return file.text("memory").map(_ -> NodeMemory.defaultHeap(file.size("memory", 0)));
    }
    long heap = file.size("heap", 0);
    if (heap < NodeMemory.LEAST_HEAP) {
      throw file.invalid("heap must be at least " + Sizes.format(NodeMemory.LEAST_HEAP));
    }
    return Optional.of(heap);
  }

  public static NodeConfig read(Path path) throws IOException {
    ConfigFile file = new ConfigFile(path, KEYS);
    long heap = JavaHeap.size();
    // The rest of the heap is for blocks in flight, and for the collector to work in.
    long queryMemory = file.size("query_memory", heap / 2);
    if (queryMemory >= heap) {
      throw file.invalid("query_memory must be less than the Java heap, " + Sizes.format(heap));
    }
    if (file.text("storage_url").isPresent() && file.text("clickhouse_server").isPresent()) {
      throw file.invalid("an attached node stores no table, so it takes no storage_url");
    }
    return new NodeConfig(
        new NodeAddress(file.required("name"), file.reachableHost("host"), file.port("port", PORT)),
        file.path("data_dir"),
        file.path("spill_dir", file.path("data_dir").resolve("spill")),
        file.path("backup_dir", file.path("data_dir").resolve("backups")),
        file.text("zookeeper").orElse(ConfigFile.LOOPBACK + ":" + MasterConfig.ZOOKEEPER_PORT),
        file.flag("zookeeper_plain"),
        new ClientServices.Ports(
            file.text("client_host").orElse(ConfigFile.LOOPBACK),
            file.port("http_port", HTTP_PORT),
            file.port("tcp_port", TCP_PORT),
            file.port("mysql_port", MYSQL_PORT),
            tls(file)),
        threads(file),
        queryMemory,
        engineMemory(file, heap),
        Duration.ofSeconds(
            file.number("lease_seconds", 2, 600, (int) ZooKeeperCluster.USUAL_LEASE.toSeconds())),
        Duration.ofSeconds(file.number("drain_seconds", 0, 86_400, (int) USUAL_DRAIN.toSeconds())),
        file.number("history_days", 0, 3_650, HISTORY_DAYS),
        file.trust(),
        file.text("files_dir").map(_ -> file.path("files_dir")),
        file.text("storage_url").map(_ -> StorageConfig.read(file)),
        file.text("clickhouse_server").map(server -> new Beside(server, Account.in(file))));
  }

  private static long engineMemory(ConfigFile file, long heap) {
    if (file.text("memory").isEmpty()) {
      return file.size("engine_memory", Sizes.machineMemory() / 2);
    }
    long budget = file.size("memory", 0);
    if (budget < NodeMemory.least(heap)) {
      throw file.invalid(
          "with a Java heap of %s, memory must be at least %s"
              .formatted(Sizes.format(heap), Sizes.format(NodeMemory.least(heap))));
    }
    long rest = budget - NodeMemory.besidesEngine(heap);
    return Math.min(rest, file.size("engine_memory", rest));
  }

  private static @Nullable SslContext tls(ConfigFile file) {
    return file.text("tls_certificate").or(() -> file.text("tls_key")).isEmpty()
        ? null
        : TlsContexts.server(file.path("tls_certificate"), file.path("tls_key"));
  }
}
