package dev.weft.ittests.attached;

import static dev.weft.ittests.Mode.OWN_ENGINE;
import static dev.weft.ittests.Mode.STANDARD;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Attached;
import dev.weft.ittests.Mode;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.TestServers;
import dev.weft.ittests.protocol.Clients;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which servers a statement reaches. It is sent to node 1, which stands beside server 2. */
@Tag("full")
@Tag("attached")
class GuestTest {
  private static TestServers servers;
  private static TestCluster weft;
  private static int tables;

  @BeforeAll
  static void attach() {
    servers = Attached.get().servers();
    weft = Attached.get().weft();
    servers.runOnAll("CREATE DATABASE guest");
  }

  private static String ask(Mode mode, String sql) {
    return weft.http(1, mode.parameters("database", "guest"), sql).body();
  }

  private static void run(Mode mode, String... statements) {
    for (String sql : statements) {
      assertThat(ask(mode, sql)).as(sql).isEmpty();
    }
  }

  /** A table that has the same two rows on each server. */
  private static String localTable() {
    String name = "guest.own" + ++tables;
    servers.runOnAll(
        "CREATE TABLE "
            + name
            + " ENGINE = MergeTree PARTITION BY id ORDER BY id AS SELECT toInt32(number) AS id, toInt32(7) AS n FROM numbers(2)");
    return name;
  }

  private static String onEach(String query) {
    return IntStream.range(0, 4)
        .mapToObj(server -> servers.run(server, query).strip())
        .collect(Collectors.joining(" "));
  }

  /** For each server, whether the table is still as {@link #localTable} made it. */
  private static String intact(String table) {
    return IntStream.range(0, 4)
        .mapToObj(
            server ->
                servers.run(server, "EXISTS " + table).equals("1\n")
                        && servers
                            .run(server, "SELECT * FROM " + table + " ORDER BY 1")
                            .equals("0\t7\n1\t7\n")
                    ? "kept"
                    : "changed")
        .collect(Collectors.joining(" "));
  }

  @Test
  void ddlUnderZeroIsThatServersAlone() throws SQLException {
    String byHttp = localTable();
    run(OWN_ENGINE, "TRUNCATE TABLE " + byHttp);
    assertThat(intact(byHttp)).isEqualTo("kept kept changed kept");

    String byMySql = localTable();
    weft.execute("SET use_mpp_engine = 0", "DELETE FROM " + byMySql + " WHERE id = 1");
    assertThat(intact(byMySql)).isEqualTo("changed kept kept kept");

    run(OWN_ENGINE, "CREATE TABLE filled ENGINE = Memory AS SELECT 1 AS n");
    assertThat(onEach("EXISTS guest.filled")).isEqualTo("0 0 1 0");
  }

  @Test
  void ddlUnderZeroIsThatServersAloneOnTheTcpPort() throws Exception {
    String table = localTable();
    String port = Integer.toString(weft.processes().tcpPort(1));
    assertThat(
            Clients.run(
                    new byte[0],
                    List.of(
                        "clickhouse-client",
                        "--host",
                        "127.0.0.1",
                        "--port",
                        port,
                        "--query",
                        "TRUNCATE TABLE " + table))
                .output())
        .isEmpty();
    assertThat(intact(table)).isEqualTo("kept kept changed kept");
  }

  @Test
  void ddlThatWasPassedOnShowsInTheNextPlan() {
    String table = localTable();
    assertThat(ask(STANDARD, "SELECT * FROM " + table + " WHERE id = 1")).isEqualTo("1\t7\n");
    for (int server : List.of(0, 1, 3)) {
      servers.run(server, "ALTER TABLE " + table + " ADD COLUMN more Int8");
    }
    run(OWN_ENGINE, "ALTER TABLE " + table + " ADD COLUMN more Int8");
    assertThat(ask(STANDARD, "SELECT * FROM " + table + " WHERE id = 1")).isEqualTo("1\t7\t0\n");
  }

  @Test
  void theDataOfAnInsertUnderZeroIsReadByTheServer() throws Exception {
    servers.runOnAll("CREATE TABLE guest.read (n UInt8, note String) ENGINE = Memory");
    assertThat(ask(STANDARD, "INSERT INTO read FORMAT CSV\n300,weft")).contains("out of range");
    run(
        OWN_ENGINE,
        "INSERT INTO read FORMAT CSV\n300,csv",
        "INSERT INTO read FORMAT JSONEachRow {\"n\": 1, \"unknown\": 2}");
    String binary =
        "INSERT INTO guest.read SELECT n, 'binary' FROM input('n UInt8') FORMAT RowBinary\n\u00ff";
    try (HttpClient client = HttpClient.newHttpClient()) {
      HttpRequest request =
          HttpRequest.newBuilder(weft.processes().httpUrl(1))
              .version(HttpClient.Version.HTTP_1_1)
              .POST(HttpRequest.BodyPublishers.ofString(binary, ISO_8859_1))
              .build();
      assertThat(client.send(request, HttpResponse.BodyHandlers.ofString()).body()).isEmpty();
    }
    assertThat(servers.run(2, "SELECT * FROM guest.read ORDER BY n"))
        .isEqualTo("1\t\n44\tcsv\n255\tbinary\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "TRUNCATE TABLE %s%s",
        "DROP TABLE %s%s",
        "DETACH TABLE %s%s",
        "DELETE FROM %s%s WHERE id = 1",
        "UPDATE %s%s SET n = n + 1 WHERE id = 1",
        "ALTER TABLE %s%s DELETE WHERE id = 1",
        "ALTER TABLE %s%s DROP PARTITION 1",
        "ALTER TABLE %s%s ADD INDEX i id TYPE minmax, DROP COLUMN n",
        "ALTER TABLE %s%s CLEAR COLUMN n",
        "REPLACE TABLE %s%s (id Int32) ENGINE = Memory",
        "CREATE OR REPLACE TABLE %s%s (id Int32) ENGINE = Memory"
      })
  void destroyingALocalTablesRowsReachesOtherServersOnlyOnCluster(String statement) {
    String table = localTable();
    run(STANDARD, statement.formatted(table, ""));
    assertThat(intact(table)).isEqualTo("kept kept changed kept");

    table = localTable();
    run(STANDARD, statement.formatted(table, " ON CLUSTER shards"));
    assertThat(intact(table)).isEqualTo("changed changed changed changed");
  }

  @Test
  void whatDestroysNoLocalRowsReachesAllServers() {
    String table = localTable();
    servers.runOnAll(
        "CREATE TABLE guest.sink (id Int32) ENGINE = Memory",
        "CREATE MATERIALIZED VIEW guest.feeding TO guest.sink AS SELECT id FROM " + table,
        "CREATE MATERIALIZED VIEW guest.keeping ENGINE = Memory AS SELECT id FROM " + table);
    run(
        STANDARD,
        "DROP VIEW feeding",
        "DROP VIEW keeping",
        "ALTER TABLE " + table + " ADD COLUMN more Int8");
    assertThat(onEach("SELECT count(more) FROM " + table)).isEqualTo("2 2 2 2");
    assertThat(onEach("EXISTS guest.feeding")).isEqualTo("0 0 0 0");
    assertThat(onEach("EXISTS guest.keeping")).isEqualTo("1 1 0 1");
  }

  @Test
  void aDatabaseIsDroppedEverywhereOnlyIfAllItsRowsAreInWeftsTables() {
    for (String database : List.of("guest_made", "guest_found")) {
      run(
          STANDARD,
          "CREATE DATABASE " + database,
          "CREATE TABLE " + database + ".pair (n Int8) ENGINE = MergeTree ORDER BY n");
    }
    servers.runOnAll("CREATE TABLE guest_found.own ENGINE = Log AS SELECT 1");
    run(STANDARD, "TRUNCATE ALL TABLES FROM guest_found");
    assertThat(onEach("SELECT count() FROM guest_found.own")).isEqualTo("1 1 0 1");
    run(STANDARD, "DROP DATABASE guest_made", "DROP DATABASE guest_found");
    assertThat(onEach("EXISTS DATABASE guest_made")).isEqualTo("0 0 0 0");
    assertThat(onEach("EXISTS DATABASE guest_found")).isEqualTo("1 1 0 1");
  }

  @Test
  void aDistributedTableReplacesALocalOneOnlyOnCluster() {
    String table = localTable();
    String filled =
        "CREATE OR REPLACE TABLE " + table + "%s ENGINE = MergeTree ORDER BY id AS SELECT 5 AS id";
    assertThat(
            List.of(
                ask(
                    STANDARD,
                    "CREATE OR REPLACE TABLE "
                        + table
                        + " (id Int8) ENGINE = MergeTree ORDER BY id"),
                ask(STANDARD, filled.formatted(""))))
        .allMatch(reply -> reply.contains("add ON CLUSTER"));
    assertThat(intact(table)).isEqualTo("kept kept kept kept");

    run(STANDARD, filled.formatted(" ON CLUSTER shards"));
    assertThat(onEach("SELECT * FROM " + table)).isEqualTo("5 5 5 5");
    assertThat(
            onEach(
                "SELECT count() FROM system.tables WHERE database = 'guest' AND match(name, 'filling|replaced')"))
        .isEqualTo("0 0 0 0");
  }

  @Test
  void theRowsOfAQueryAreStoredOnce() {
    run(STANDARD, "CREATE TABLE once ENGINE = Log AS SELECT 1 AS n");
    assertThat(onEach("SELECT count() FROM guest.once")).isEqualTo("0 0 1 0");
    run(
        STANDARD,
        "CREATE TABLE spread (n Int8) ENGINE = MergeTree ORDER BY n",
        "INSERT INTO spread VALUES (1)",
        "CREATE MATERIALIZED VIEW populated ENGINE = Log POPULATE AS SELECT n FROM guest.spread");
    assertThat(onEach("EXISTS guest.populated")).isEqualTo("0 0 1 0");
  }

  /**
   * On these servers, {@code main} stands for the attached cluster and {@code cluster} for another.
   */
  @Test
  void aClustersNameMayBeAMacro() {
    String table = localTable();
    String other = "TRUNCATE TABLE " + table + " ON CLUSTER '{cluster}'";
    assertThat(ask(STANDARD, other))
        .startsWith(ask(OWN_ENGINE, other).substring(0, "Code: 392.".length()));
    assertThat(intact(table)).isEqualTo("kept kept kept kept");

    run(STANDARD, "TRUNCATE TABLE " + table + " ON CLUSTER '{main}'");
    assertThat(intact(table)).isEqualTo("changed changed changed changed");
  }

  @Test
  void aBroadcastTableWhoseCopiesDifferIsReadOnTheNodesOwnServer() {
    run(
        OWN_ENGINE,
        "CREATE TABLE towns (id Int32, size Int32) ENGINE = MergeTree ORDER BY id SETTINGS distribution = 'broadcast'",
        "CREATE TABLE visits (id Int32, town Int32) ENGINE = MergeTree ORDER BY id SETTINGS distribution = 'hash(id)'",
        "INSERT INTO visits SELECT number, number % 1000 FROM numbers(3000)");
    run(STANDARD, "INSERT INTO towns SELECT town, 1 FROM visits WHERE id < 1000");
    String total = "SELECT sum(size) FROM visits JOIN towns ON towns.id = town";
    assertThat(ask(STANDARD, total)).isEqualTo("3000\n");
    String plan = ask(STANDARD, "EXPLAIN " + total);

    String change = "ALTER TABLE guest.towns UPDATE size = 2 WHERE 1 SETTINGS mutations_sync = 1";
    run(OWN_ENGINE, change);
    assertThat(ask(STANDARD, total)).isEqualTo("6000\n");

    List.of(0, 1, 3).forEach(server -> servers.run(server, change));
    assertThat(ask(STANDARD, total)).isEqualTo("6000\n");
    assertThat(ask(STANDARD, "EXPLAIN " + total)).isEqualTo(plan);
  }
}
