package dev.weft.ittests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.bench.workload.Workload;
import dev.weft.bench.workload.WorkloadTable;
import dev.weft.block.codec.NativeWriter;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineSql;
import dev.weft.ckbridge.InsertStream;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.ittests.Command;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.Mode;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.protocol.Clients;
import dev.weft.ittests.servers.OldServers;
import dev.weft.plan.trust.Login;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Weft attached to real ReplicatedMergeTree tables, on {@link OldServers}. */
@Tag("full")
@Tag("attached-old")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class OldReplicasTest {
  @TempDir static Path folder;
  private static OldServers servers;
  private static TestCluster weft;

  @BeforeAll
  static void attach() throws Exception {
    servers = new OldServers(folder.resolve("servers"));
    weft = attach(OldServers.CLUSTER, servers.urls());
  }

  private static TestCluster attach(String cluster, List<String> urls) {
    return new TestCluster(
        LocalCluster.attach(
            folder.resolve(cluster),
            2,
            Stream.concat(urls.stream(), Stream.of("--cluster", cluster, "--node-heap", "512m"))
                .toList()));
  }

  @AfterAll
  static void stop() {
    weft.close();
    SharedCluster.keepLogs(folder.resolve(OldServers.CLUSTER), "old-logs");
    servers.close();
  }

  private static String ask(Mode mode, String sql, String... more) {
    return weft.http(0, mode.parameters(more), sql).body();
  }

  private static void run(Mode mode, String... statements) {
    for (String sql : statements) {
      assertThat(ask(mode, sql)).as(sql).doesNotContain("Code: ");
    }
  }

  /** Through Weft, with a macro for the cluster. */
  private static void create(
      Mode mode, String name, String columns, String sortingKey, String path, String shardingKey) {
    run(
        mode,
        "CREATE TABLE %1$s_local ON CLUSTER '{cluster}' (%2$s) ENGINE = ReplicatedMergeTree('/%3$s/%1$s', '{replica}') ORDER BY (%4$s)"
            .formatted(name, columns, path, sortingKey),
        "CREATE TABLE %1$s ON CLUSTER '{cluster}' (%2$s) ENGINE = Distributed(replicated, default, %1$s_local, %3$s)"
            .formatted(name, columns, shardingKey));
  }

  @Test
  void theCheckNamesEachServerAndWhatIsNotPushedDown() {
    assertThat(weft.processes().output())
        .anyMatch(line -> line.contains("2 shards on 4 servers"))
        .anyMatch(line -> line.startsWith("Not pushed down: anything but columns"))
        .filteredOn(line -> line.contains("ClickHouse 18.16, Asia/Tokyo"))
        .hasSize(4);
  }

  @TestFactory
  Stream<DynamicNode> tpch() throws Exception {
    Workload workload = Workload.tpch(0.01).storedIn(folder.resolve("generated"));
    for (WorkloadTable table : workload.tables()) {
      create(
          Mode.STANDARD,
          table.name(),
          EngineSql.structure(table.fields()),
          String.join(", ", table.primaryKey()),
          "{shard}",
          table.primaryKey().getFirst());
    }
    // Server 2 will lack the rows of its shard, and its node prefers it.
    servers.run(2, "SYSTEM STOP FETCHES");
    try (ServerEngine engine = new ServerEngine(URI.create(servers.urls().get(3)), Login.DEFAULT)) {
      for (WorkloadTable table : workload.tables()) {
        try (InsertStream insert =
            engine.insert(
                new EngineCall(
                    "load", Login.DEFAULT, Map.of("insert_distributed_sync", "1"), List.of()),
                "INSERT INTO " + table.name(),
                "Native")) {
          table.blocks().forEach(block -> insert.write(NativeWriter.encode(table.fields(), block)));
          insert.finish();
        }
      }
    }
    for (WorkloadTable table : workload.tables()) {
      for (int server : List.of(0, 1)) {
        servers.run(server, "SYSTEM SYNC REPLICA " + table.name() + "_local");
      }
    }
    List<DynamicTest> queries =
        BenchmarkQueriesTest.each(
                workload, (_, _) -> SqlSession.byHttp(weft, 1, "default"), Switches.DEFAULTS)
            .toList();
    return Stream.of(
        DynamicTest.dynamicTest(
            "a replica lags",
            () ->
                assertThat(servers.run(2, "SELECT count() FROM lineitem_local")).isEqualTo("0\n")),
        DynamicContainer.dynamicContainer("with a replica lagging", queries),
        DynamicTest.dynamicTest(
            "it catches up, and the keys are checked",
            () -> {
              servers.run(2, "SYSTEM START FETCHES");
              workload
                  .tables()
                  .forEach(
                      table -> servers.run(2, "SYSTEM SYNC REPLICA " + table.name() + "_local"));
              run(Mode.STANDARD, "ANALYZE TABLE orders, lineitem");
              assertThat(
                      ask(
                          Mode.STANDARD,
                          "EXPLAIN SELECT count(*) FROM orders JOIN lineitem ON o_orderkey = l_orderkey"))
                  .contains("Stage 1")
                  .doesNotContain("Stage 2");
            }),
        DynamicContainer.dynamicContainer("with all replicas", queries),
        DynamicTest.dynamicTest("a replica stops", () -> servers.stop(0)),
        DynamicContainer.dynamicContainer("with a replica stopped", queries),
        DynamicTest.dynamicTest(
            "it starts again",
            () -> {
              servers.start(0);
              Eventually.until(
                  "it can write",
                  () ->
                      servers.run(0, "SELECT sum(is_readonly) FROM system.replicas").equals("0\n"));
            }));
  }

  @ParameterizedTest
  @CsvSource({
    "STANDARD, {shard}, 2",
    "STANDARD, all, 4",
    "CLICKHOUSE, {shard}, 2",
    "OWN_ENGINE, {shard}, 2"
  })
  void anInsertAndAnUpdateTakeEffectOnce(Mode mode, String path, int rowsOnEach) throws Exception {
    String table = "counters_" + mode + rowsOnEach;
    create(mode, table, "id Int32, n Int32", "id", path, "id");
    run(mode, "INSERT INTO " + table + " VALUES (1, 10), (2, 10), (3, 10), (4, 10)");
    run(
        mode,
        "ALTER TABLE " + table + "_local ON CLUSTER '{cluster}' UPDATE n = n + 1 WHERE id > 0");
    Eventually.until(
        "every replica has the change",
        () ->
            servers.runOnAll("SELECT count(), min(n) FROM " + table + "_local").stream()
                .allMatch((rowsOnEach + "\t11")::equals));
    assertThat(
            servers.runOnAll(
                "SELECT count() FROM system.mutations WHERE table = '" + table + "_local'"))
        .containsOnly("1");
    assertThat(ask(mode, "SELECT count(*), sum(n) FROM " + table)).isEqualTo("4\t44\n");
  }

  @Test
  void onClusterGoesThroughTheServersOwnQueue() {
    String queued =
        "SELECT count() FROM system.zookeeper WHERE path = '/ddl' AND value LIKE '%noted%'";
    create(Mode.STANDARD, "noted", "id Int32", "id", "{shard}", "id");
    assertThat(servers.run(3, queued)).isEqualTo("2\n");
    assertThat(servers.runOnAll("EXISTS noted_local")).containsOnly("1");
    assertThat(
            ask(
                Mode.STANDARD,
                "CREATE TABLE spread (n Int8) ENGINE = MergeTree ORDER BY n SETTINGS distribution = 'random'"))
        .contains("takes ClickHouse 21.6");
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "viewing"})
  void timesAndOtherTypesMeanWhatTheyDoOnTheServer(String user) {
    String table = "visits_" + user;
    create(
        Mode.CLICKHOUSE,
        table,
        "id UInt32, at DateTime, day Date, tag Nullable(String), kind Enum8('a' = 1, 'b' = 2), paid Decimal(9, 2), seen Array(UInt8), key UUID",
        "id",
        "{shard}",
        "id");
    run(
        Mode.STANDARD,
        "INSERT INTO "
            + table
            + " VALUES (1, '2024-03-01 02:00:00', '2024-03-01', NULL, 'a', 1.25, [1], '00000000-0000-0000-0000-000000000001'), (2, '2024-03-01 23:30:00', '2024-03-02', 'x', 'b', 2.75, [], '00000000-0000-0000-0000-000000000002')");
    for (String query :
        List.of(
            "SELECT * FROM %s ORDER BY id",
            "SELECT toDate(at) AS d, toHour(at) AS h, count() FROM %s GROUP BY d, h ORDER BY h",
            "SELECT id FROM %s WHERE at >= '2024-03-01 03:00:00' AND day > '2024-03-01' AND tag = 'x'",
            "SELECT id FROM %s WHERE at < now() - 60 AND id IN (1, 5) AND key = toUUID('00000000-0000-0000-0000-000000000001')",
            "SELECT count() FROM %s")) {
      assertThat(ask(Mode.CLICKHOUSE, query.formatted(table), "user", user, "mpp_fallback", "0"))
          .as(query)
          .isNotEmpty()
          .isEqualTo(servers.run(0, query.formatted(table)));
    }
  }

  @Test
  void anErrorAfterSomeRowsIsTheServersOwn() {
    servers.runOnAll(
        "CREATE VIEW failing AS SELECT number + throwIf(number = 3000000) AS n FROM numbers(4000000)");
    assertThat(ask(Mode.STANDARD, "SELECT sum(n) FROM failing")).contains("Code: 395", "throwIf");
  }

  @Test
  void theNativeClientInsertsAndQueries() throws Exception {
    create(Mode.OWN_ENGINE, "typed", "id Int32", "id", "{shard}", "id");
    List<String> outputs = new ArrayList<>();
    for (String sql :
        List.of(
            "INSERT INTO typed VALUES (1), (2)",
            "SELECT sum(id) FROM typed",
            "SELECT sum(id) FROM typed SETTINGS use_mpp_engine = 1")) {
      outputs.add(
          Clients.run(
                  new byte[0],
                  List.of(
                      "clickhouse-client",
                      "--host",
                      "127.0.0.1",
                      "--port",
                      "" + weft.processes().tcpPort(0),
                      "--query",
                      sql))
              .output());
    }
    assertThat(outputs).containsExactly("", "3\n", "3\n");
  }

  @Test
  void aClusterWithAServerInTwoShardsIsReadThroughClickHouse() {
    servers.runOnAll("CREATE TABLE ring_local ENGINE = Log AS SELECT toInt32(1) AS n");
    servers.runOnAll(
        "CREATE TABLE ring AS ring_local ENGINE = Distributed(circular, default, ring_local)");
    try (TestCluster circular = attach(OldServers.CIRCULAR, servers.urls().subList(0, 2))) {
      assertThat(circular.processes().output())
          .anyMatch(line -> line.contains("a server is in two of them"));
      assertThat(circular.http(0, "SELECT count(*) FROM ring a JOIN ring b ON a.n = b.n").body())
          .isEqualTo("4\n");
    }
  }

  @Test
  void replayReadsTheQueryLogAndStartsItsOwnWeft() throws Exception {
    create(Mode.OWN_ENGINE, "logged", "id Int32", "id", "{shard}", "id");
    run(Mode.OWN_ENGINE, "INSERT INTO logged VALUES (1), (2), (3)");
    for (int server = 0; server < 3; server++) {
      servers.run(server, "SELECT max(id) AS most FROM logged WHERE id > " + server);
    }
    Eventually.until(
        "they are logged",
        () ->
            servers
                .run(
                    2,
                    "SELECT count() FROM system.query_log WHERE query LIKE 'SELECT max(id) AS most%' AND is_initial_query")
                .equals("2\n"));
    List<String> arguments =
        Stream.of(
                List.of("replay"),
                servers.urls(),
                List.of(
                    "--cluster",
                    OldServers.CLUSTER,
                    "--top",
                    "500",
                    "--seconds",
                    "30",
                    "--load",
                    "100",
                    "--html",
                    folder.resolve("replay.html").toString()))
            .flatMap(List::stream)
            .toList();
    try (Command replay = new Command(folder, arguments.toArray(String[]::new))) {
      replay.status();
      assertThat(replay.lines())
          .anyMatch(line -> line.matches(" *\\d+ +3 .* s +same rows +SELECT max\\(id\\) AS most.*"))
          .noneMatch(line -> line.contains("INSERT"));
    }
  }
}
