package dev.weft.bench.run;

import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.sun.management.OperatingSystemMXBean;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.bench.load.WeftLoader;
import dev.weft.bench.oracle.Answer;
import dev.weft.bench.oracle.DuckDbOracle;
import dev.weft.bench.workload.DeclaredTable;
import dev.weft.bench.workload.Workload;
import dev.weft.bench.workload.WorkloadTable;
import dev.weft.block.type.SqlText;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.ckbridge.server.ListeningServer;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.ckbridge.server.TestClusterLayout;
import dev.weft.plan.trust.Login;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The systems of one run, each with its data in a subfolder. A system is loaded unless a marker
 * says that an earlier run finished doing so.
 */
final class Testbed implements AutoCloseable {
  private static final String NODE_HEAP = "3g";

  private static final Map<String, String> SCAN_ONLY = Map.of("mpp_pushdown", "scan");

  private final Workload workload;
  private final Path folder;
  private final int portOffset;
  private final PrintStream output;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final Map<TimedSystem, QueryRunner> runners = new EnumMap<>(TimedSystem.class);
  private @Nullable DuckDbOracle oracle;
  private @Nullable LocalCluster cluster;
  private @Nullable LocalCluster onStore;
  private @Nullable LocalCluster alone;
  private List<ListeningServer> shards = List.of();
  private List<ServerEngine> shardEngines = List.of();

  Testbed(Workload workload, Path root, int portOffset, PrintStream output) {
    String scale = BigDecimal.valueOf(workload.scale()).stripTrailingZeros().toPlainString();
    folder = root.resolve(workload.name() + "-" + scale);
    this.workload = workload.storedIn(folder.resolve("generated"));
    this.portOffset = portOffset;
    this.output = output;
  }

  /** Starts the nodes of the systems that need an object store. */
  void useStore(String url) throws IOException, SQLException {
    LocalCluster started =
        keep(
            LocalCluster.start(
                dataFolder(TimedSystem.WEFT_WARM),
                Benchmark.NODES,
                "--node-heap",
                NODE_HEAP,
                "--storage",
                url));
    loadOnce(TimedSystem.WEFT_WARM, () -> WeftLoader.load(workload, started.httpUrl(0), output));
    onStore = started;
  }

  void start(TimedSystem system) throws IOException, SQLException {
    if (runners.containsKey(system)) {
      return;
    }
    QueryRunner runner =
        switch (system) {
          case WEFT -> weft(Map.of());
          case WEFT_SCAN_ONLY -> weft(SCAN_ONLY);
          case WEFT_ONE_NODE -> oneNode(Map.of());
          case WEFT_ONE_NODE_SCAN_ONLY -> oneNode(SCAN_ONLY);
          case WEFT_ONE_THREAD_SCAN_ONLY ->
              oneNode(Map.of("mpp_pushdown", "scan", "mpp_rows_per_slot", "1000000000000"));
          case WEFT_WARM -> client(requireNonNull(onStore), workload.name(), Map.of());
          case WEFT_COLD ->
              client(
                  requireNonNull(onStore), workload.name(), Map.of("enable_filesystem_cache", "0"));
          case WEFT_ATTACHED -> attachedWeft();
          case CLICKHOUSE_ONE -> oneClickHouse();

          case CLICKHOUSE_SHARDED -> shardedClickHouse();
          case DUCKDB -> duckDb();
        };
    runners.put(system, runner);
  }

  QueryRunner runner(TimedSystem system) {
    shards.forEach(ListeningServer::restartIfDead);
    return requireNonNull(runners.get(system));
  }

  Workload workload() {
    return workload;
  }

  /** Weft's cluster, which must have been started. */
  LocalCluster cluster() {
    return requireNonNull(cluster);
  }

  List<ServerEngine> shardEngines() {
    return shardEngines;
  }

  DuckDbOracle oracle() throws IOException, SQLException {
    if (oracle == null) {
      Path data = dataFolder(TimedSystem.DUCKDB);
      DuckDbOracle duckDb = keep(DuckDbOracle.open(data.resolve("data.duckdb")));
      loadOnce(TimedSystem.DUCKDB, () -> duckDb.load(workload));
      oracle = duckDb;
    }
    return oracle;
  }

  private QueryRunner duckDb() throws IOException, SQLException {
    DuckDbOracle duckDb = oracle();
    return sql -> duckDb.answer(sql, QueryRunner.TIMEOUT);
  }

  private QueryRunner weft(Map<String, String> settings) throws IOException, SQLException {
    if (cluster == null) {
      Path data = dataFolder(TimedSystem.WEFT);
      LocalCluster started =
          keep(LocalCluster.startAt(data, Benchmark.NODES, portOffset, "--node-heap", NODE_HEAP));
      loadOnce(TimedSystem.WEFT, () -> WeftLoader.load(workload, started.httpUrl(0), output));
      cluster = started;
    }
    return client(cluster, workload.name(), settings);
  }

  /**
   * Attaches Weft as a user would: it marks the small tables as broadcast, and has the sharding
   * keys checked.
   */
  private QueryRunner attachedWeft() throws IOException, SQLException {
    startShards();
    Path data = dataFolder(TimedSystem.WEFT_ATTACHED);
    LocalCluster attached =
        keep(
            LocalCluster.attach(
                data,
                shards.getFirst().url(),
                TestClusterLayout.CLUSTER,
                Benchmark.NODES,
                "--node-heap",
                NODE_HEAP));
    try (Connection connection = WeftClient.connect(attached.mysqlPort(0), "default");
        Statement statement = connection.createStatement()) {
      for (WorkloadTable table : workload.tables()) {
        statement.execute(
            table.hashKey().isEmpty()
                ? broadcasting(table.name())
                : "ANALYZE TABLE " + table.name());
      }
      for (DeclaredTable table : workload.declared()) {
        if (table.small()) {
          statement.execute(broadcasting(table.name()));
        }
      }
    }
    return client(attached, "default", Map.of());
  }

  private static String broadcasting(String table) {
    return "ALTER TABLE " + table + " MODIFY COMMENT 'weft:broadcast'";
  }

  /** A client of the port whose dialect the queries are in. */
  private QueryRunner client(LocalCluster nodes, String database, Map<String, String> settings)
      throws SQLException {
    if (workload.isInClickHouseDialect()) {
      Map<String, String> all = new HashMap<>(ClickHousePeer.EVERYWHERE);
      all.putAll(Map.of("use_mpp_engine", "1", "mpp_fallback", "0"));
      all.putAll(settings);
      return ClickHousePeer.runner(
          keep(new ServerEngine(nodes.httpUrl(0), Login.DEFAULT)),
          new EngineCall("benchmark", Login.DEFAULT, database, all, List.of()));
    }
    Connection connection = keep(WeftClient.connect(nodes.mysqlPort(0), database));
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET max_execution_time = " + QueryRunner.TIMEOUT.toMillis());
      statement.execute(WeftClient.PRECISE_DIVISION);
      for (Map.Entry<String, String> setting : settings.entrySet()) {
        statement.execute("SET " + setting.getKey() + " = " + SqlText.string(setting.getValue()));
      }
    }
    return sql -> Answer.of(connection, sql);
  }

  private QueryRunner oneNode(Map<String, String> settings) throws IOException, SQLException {
    if (alone == null) {
      LocalCluster started =
          keep(
              LocalCluster.start(
                  dataFolder(TimedSystem.WEFT_ONE_NODE), 1, "--node-heap", NODE_HEAP));
      loadOnce(
          TimedSystem.WEFT_ONE_NODE, () -> WeftLoader.load(workload, started.httpUrl(0), output));
      alone = started;
    }
    return client(alone, workload.name(), settings);
  }

  /** Embedded in this process, so that no socket slows it. */
  private QueryRunner oneClickHouse() throws IOException, SQLException {
    long memory =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    int cores = Runtime.getRuntime().availableProcessors();
    Engine engine =
        keep(EmbeddedEngine.open(dataFolder(TimedSystem.CLICKHOUSE_ONE), memory / 2, cores));
    loadOnce(TimedSystem.CLICKHOUSE_ONE, () -> ClickHousePeer.loadOne(workload, engine));
    return ClickHousePeer.one(engine, workload);
  }

  private QueryRunner shardedClickHouse() throws IOException, SQLException {
    startShards();
    return ClickHousePeer.sharded(shardEngines.getFirst(), workload);
  }

  private void startShards() throws IOException, SQLException {
    if (!shards.isEmpty()) {
      return;
    }
    shards =
        ListeningServer.startShards(dataFolder(TimedSystem.CLICKHOUSE_SHARDED), Benchmark.NODES);
    shards.forEach(opened::push);
    shardEngines = shards.stream().map(shard -> keep(shard.connect())).toList();
    loadOnce(
        TimedSystem.CLICKHOUSE_SHARDED, () -> ClickHousePeer.loadSharded(workload, shardEngines));
  }

  /** The system's subfolder, emptied of any load that did not finish. */
  private Path dataFolder(TimedSystem system) throws IOException {
    Path data = folder.resolve(system.key());
    if (Files.exists(data) && !Files.exists(marker(system))) {
      MoreFiles.deleteRecursively(data);
    }
    return Files.createDirectories(data);
  }

  private Path marker(TimedSystem system) {
    return folder.resolve(system.key()).resolve("loaded");
  }

  private interface Load {
    void run() throws SQLException;
  }

  private void loadOnce(TimedSystem system, Load load) throws IOException, SQLException {
    if (!Files.exists(marker(system))) {
      output.println("Loading " + system.key());
      load.run();
      Files.createFile(marker(system));
    }
  }

  private <T extends AutoCloseable> T keep(T resource) {
    opened.push(resource);
    return resource;
  }

  @Override
  public void close() {
    for (AutoCloseable resource : opened) {
      try {
        resource.close();
      } catch (Exception failure) {
        output.println("A system did not stop cleanly: " + failure.getMessage());
      }
    }
  }
}
