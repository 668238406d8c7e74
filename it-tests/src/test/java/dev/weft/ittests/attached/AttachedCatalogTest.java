package dev.weft.ittests.attached;

import static dev.weft.ittests.Mode.OWN_ENGINE;
import static dev.weft.ittests.Mode.STANDARD;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ckbridge.server.TestClusterLayout;
import dev.weft.ittests.Attached;
import dev.weft.ittests.Command;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.Mode;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.TestServers;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What Weft makes of an existing cluster's tables, and of DDL. Servers 0 and 1 are the replicas of
 * the first shard.
 */
@Tag("full")
@Tag("attached")
class AttachedCatalogTest {
  private static TestServers servers;
  private static TestCluster weft;

  @BeforeAll
  static void attach() {
    servers = Attached.get().servers();
    weft = Attached.get().weft();
    servers.runOnAll("CREATE DATABASE adopted");
  }

  private static void sharded(String name, String columns, String key) {
    servers.runOnAll(
        "CREATE TABLE adopted.%s_parts (%s) ENGINE = MergeTree ORDER BY tuple()"
            .formatted(name, columns),
        "CREATE TABLE adopted.%1$s AS adopted.%1$s_parts ENGINE = Distributed(shards, adopted, %1$s_parts, %2$s)"
            .formatted(name, key));
  }

  private static String ask(Mode mode, String sql) {
    return weft.http(0, mode.parameters("database", "adopted"), sql).body();
  }

  private static String standard(String sql) {
    return ask(STANDARD, sql);
  }

  private static void run(Mode mode, String... statements) {
    for (String sql : statements) {
      assertThat(ask(mode, sql)).as(sql).isEmpty();
    }
  }

  @Test
  void aShardingKeyIsAClaimUntilItIsChecked() {
    sharded("badges", "scan Int32, badge Int32", "badge");
    servers.run(2, "INSERT INTO adopted.badges_parts VALUES (1, 70), (3, 71)");
    servers.run(3, "INSERT INTO adopted.badges_parts VALUES (2, 70), (4, 71)");
    String distinct = "SELECT count(*) FROM (SELECT DISTINCT badge FROM badges)";
    assertThat(standard(distinct)).isEqualTo("2\n");
    run(STANDARD, "ANALYZE TABLE badges");
    assertThat(standard(distinct)).isEqualTo("2\n");
    assertThat(standard("EXPLAIN " + distinct)).contains("Aggregate by");
    assertThat(standard("EXPLAIN " + distinct + " SETTINGS mpp_colocation = 'declared'"))
        .doesNotContain("Aggregate by");

    servers.runOnAll("TRUNCATE TABLE adopted.badges_parts");
    servers.run(0, "INSERT INTO adopted.badges VALUES (1, 70), (2, 70), (3, 71), (4, -72)");
    run(STANDARD, "ANALYZE TABLE badges");
    assertThat(standard("EXPLAIN " + distinct)).doesNotContain("Aggregate by");
    assertThat(standard(distinct)).isEqualTo("3\n");

    servers.run(3, "INSERT INTO adopted.badges_parts VALUES (5, 70)");
    assertThat(standard(distinct)).isEqualTo("3\n");
    assertThat(standard("EXPLAIN " + distinct)).contains("Aggregate by");
  }

  @Test
  void aCheckedKeyStaysTrustedUnderInsertsAndMerges() {
    sharded("ticks", "sensor Int32", "sensor");
    run(STANDARD, "ANALYZE TABLE ticks");
    String distinct = "SELECT count(*) FROM (SELECT DISTINCT sensor FROM ticks)";
    for (int round = 1; round <= 6; round++) {
      servers.run(
          0, "INSERT INTO adopted.ticks SELECT number FROM numbers(%d)".formatted(10 * round));
      if (round % 2 == 0) {
        servers.runOnAll("OPTIMIZE TABLE adopted.ticks_parts FINAL");
      }
      assertThat(standard(distinct)).isEqualTo(10 * round + "\n");
      assertThat(standard("EXPLAIN " + distinct)).doesNotContain("Aggregate by");
    }
    // A misplaced row that is merged before Weft sees its part.
    servers.run(3, "INSERT INTO adopted.ticks_parts VALUES (0)");
    servers.run(3, "OPTIMIZE TABLE adopted.ticks_parts FINAL");
    assertThat(standard(distinct)).isEqualTo("60\n");
    assertThat(standard("EXPLAIN " + distinct)).contains("Aggregate by");
  }

  @Test
  void aMutationOfTheKeyIsChecked() {
    sharded("moved", "sensor Int32", "sensor");
    servers.run(0, "INSERT INTO adopted.moved SELECT number FROM numbers(9)");
    run(STANDARD, "ANALYZE TABLE moved");
    servers.runOnAll(
        "ALTER TABLE adopted.moved_parts UPDATE sensor = 1 WHERE 1 SETTINGS mutations_sync = 1");
    assertThat(standard("SELECT count(*) FROM (SELECT DISTINCT sensor FROM moved)"))
        .isEqualTo("1\n");
  }

  @Test
  void aReplicaThatLacksTheTableIsPassedOver() {
    for (int server = 1; server < 4; server++) {
      servers.run(
          server,
          "CREATE TABLE adopted.sparse_parts ENGINE = MergeTree ORDER BY n AS SELECT toInt8(%d) AS n"
              .formatted(server));
    }
    servers.run(
        3,
        "CREATE TABLE adopted.sparse AS adopted.sparse_parts ENGINE = Distributed(shards, adopted, sparse_parts)");
    assertThat(standard("SELECT sum(n) FROM sparse"))
        .isEqualTo(servers.run(3, "SELECT sum(n) FROM adopted.sparse"))
        .isEqualTo("6\n");
  }

  @Test
  void twoChangesWithinASecondAreBothNoticed() throws Exception {
    for (int value = 0; value < 5; value++) {
      String expected = value + "\n";
      servers.runOnAll(
          "CREATE TABLE IF NOT EXISTS adopted.quick (n Int8) ENGINE = MergeTree ORDER BY n",
          "ALTER TABLE adopted.quick ADD COLUMN c" + value + " Int8");
      Eventually.until(
          "the column is there",
          () ->
              standard("SELECT count(c%s) + %s FROM quick".formatted(expected.strip(), expected))
                  .equals(expected));
    }
  }

  @Test
  void aLargeTableIsMeasuredFromASampleOfAllOfIt() {
    servers.runOnAll(
        "CREATE TABLE adopted.large_parts (n Int64) ENGINE = MergeTree ORDER BY n",
        "CREATE TABLE adopted.large AS adopted.large_parts ENGINE = Distributed(shards, adopted, large_parts)");
    servers.run(2, "INSERT INTO adopted.large_parts SELECT number FROM numbers(10000000)");
    servers.run(2, "OPTIMIZE TABLE adopted.large_parts FINAL");
    String read = "SELECT value FROM system.events WHERE event = 'SelectedRows'";
    long before = Long.parseLong(servers.run(2, read).strip());
    run(STANDARD, "ANALYZE TABLE large");
    assertThat(Long.parseLong(servers.run(2, read).strip()) - before)
        .isBetween(1_000_000L, 4_000_000L);
    assertThat(standard("EXPLAIN SELECT n FROM large WHERE n > 8000000"))
        .containsPattern("Scan large +~[12],\\d{3},\\d{3} rows");
  }

  @Test
  void onlyTablesWithOneShardingFunctionJoinInPlace() {
    sharded("hens", "id Int64", "id");
    sharded("eggs", "hen Int64", "hen");
    sharded("nests", "hen Int64", "intHash64(hen)");
    for (String table : List.of("hens", "eggs", "nests")) {
      servers.run(0, "INSERT INTO adopted." + table + " SELECT number FROM numbers(30000)");
    }
    run(STANDARD, "ANALYZE TABLE hens, eggs, nests");
    for (String other : List.of("eggs", "nests")) {
      String join = "SELECT count(*) FROM hens JOIN " + other + " ON id = hen";
      assertThat(standard(join)).isEqualTo("30000\n");
      assertThat(standard("EXPLAIN " + join).contains("Stage 2")).isEqualTo(other.equals("nests"));
    }
  }

  @Test
  void adoptsViewsAndDictionariesAndNoticesChanges() throws Exception {
    sharded("trips", "id Int32, port Int32", "rand()");
    servers.run(0, "INSERT INTO adopted.trips SELECT number, number % 2 FROM numbers(10)");
    servers.runOnAll(
        "CREATE VIEW adopted.twins AS SELECT a.id AS id FROM adopted.trips a JOIN adopted.trips b ON a.port = b.port",
        "CREATE TABLE adopted.port_list (port UInt64, town String) ENGINE = Memory",
        "INSERT INTO adopted.port_list VALUES (0, 'Cobh'), (1, 'Wick')",
        "CREATE DICTIONARY adopted.ports (port UInt64, town String) PRIMARY KEY port SOURCE(NULL()) LAYOUT(FLAT()) LIFETIME(0)");
    assertThat(standard("SELECT count(*) FROM twins")).isEqualTo("50\n");
    assertThat(
            standard(
                "SELECT town, count(*) FROM trips JOIN port_list USING (port) GROUP BY town ORDER BY town"))
        .isEqualTo("Cobh\t5\nWick\t5\n");
    assertThat(standard("SELECT count(*), count(town) FROM trips LEFT JOIN ports USING (port)"))
        .isEqualTo("10\t0\n");
    assertThat(standard("SELECT * FROM trips_parts"))
        .contains("is one shard's part of adopted.trips");

    servers.runOnAll(
        "ALTER TABLE adopted.trips_parts ADD COLUMN fare Int8 DEFAULT 3",
        "ALTER TABLE adopted.trips ADD COLUMN fare Int8 DEFAULT 3");
    assertThat(standard("SELECT sum(fare) FROM trips")).isEqualTo("30\n");
    servers.runOnAll("DROP VIEW adopted.twins");
    Eventually.until(
        "the view is gone",
        () -> standard("SELECT count(*) FROM twins").contains("(UNKNOWN_TABLE)"));
  }

  @Test
  void aNodeComputesNoDefaultThatReachesBeyondItsRow() {
    servers.runOnAll(
        "CREATE TABLE adopted.tagged (n Int8, tag String DEFAULT toString(hasColumnInTable('system', 'one', 'dummy'))) ENGINE = Memory");
    assertThat(standard("INSERT INTO tagged VALUES (1, DEFAULT)"))
        .contains("Only the server can compute the default of tag");
    run(STANDARD, "INSERT INTO tagged FORMAT CSV\n2,own\n");
    assertThat(standard("SELECT * FROM tagged")).isEqualTo("2\town\n");
  }

  @Test
  void aBodyThatIsCutShortIsNotTakenForWhole() throws Exception {
    run(STANDARD, "CREATE TABLE cut (n UInt8) ENGINE = MergeTree ORDER BY n");
    for (String format : List.of("RowBinary", "CSV")) {
      try (Socket socket =
          new Socket(InetAddress.getLoopbackAddress(), weft.processes().httpPort(0))) {
        String head =
            "POST /?async_insert=0&query=INSERT+INTO+adopted.cut+FORMAT+"
                + format
                + " HTTP/1.1\r\nHost: weft\r\nContent-Length: 999999\r\n\r\n";
        socket.getOutputStream().write((head + "1\n".repeat(100_000)).getBytes(UTF_8));
        Eventually.until("it runs", () -> standard("SHOW PROCESSLIST").contains("adopted.cut"));
      }
      Eventually.until(
          "it has ended",
          () ->
              !standard("SHOW PROCESSLIST").contains("adopted.cut")
                  && servers
                      .run(0, "SELECT count() FROM system.processes WHERE query_kind = 'Insert'")
                      .equals("0\n"));
    }
    assertThat(standard("SELECT count(*) FROM cut")).isEqualTo("0\n");
  }

  @Test
  void theCheckSaysWhichGrantsAreMissing(@TempDir Path folder) throws Exception {
    try (Command check =
        new Command(
            folder,
            "attach",
            servers.url(0).toString(),
            "--cluster",
            TestClusterLayout.CLUSTER,
            "--user",
            "bare",
            "--check")) {
      assertThat(check.status()).as("%s", check.lines()).isNotZero();
      assertThat(String.join("\n", check.lines()))
          .contains(
              "3 shards on 4 servers",
              servers.name(0) + ": ClickHouse 26.7, UTC",
              "GRANT SELECT ON system.macros TO `bare`",
              "GRANT KILL QUERY ON *.* TO `bare`",
              "add its URL to the command");
    }
  }

  @Test
  void reportsATableThatSomeServersLack() {
    servers.run(2, "CREATE TABLE adopted.stray (n Int8) ENGINE = Memory");
    assertThat(standard("SELECT * FROM stray"))
        .contains(
            "adopted.stray is missing on "
                + servers.name(0)
                + ", "
                + servers.name(1)
                + ", "
                + servers.name(3));
    assertThat(standard("CREATE TABLE stray (n Int8) ENGINE = Memory"))
        .contains(
            "It ran on " + servers.name(0) + ", " + servers.name(1),
            "failed on " + servers.name(2),
            "not tried on " + servers.name(3),
            "(TABLE_ALREADY_EXISTS)");
  }

  @Test
  void ddlMakesAndKeepsAPairWhoseInsertsFireViews() {
    run(
        OWN_ENGINE,
        "CREATE TABLE sales ON CLUSTER shards (id Int32, cents Nullable(Int32), day Date DEFAULT '2024-01-02') ENGINE = MergeTree ORDER BY id SETTINGS distribution = 'hash(id)'",
        "CREATE TABLE tally (n UInt64) ENGINE = MergeTree ORDER BY n SETTINGS distribution = 'random'");
    run(
        STANDARD,
        "CREATE MATERIALIZED VIEW counting TO tally_local AS SELECT count() AS n FROM sales_local");
    run(OWN_ENGINE, "INSERT INTO sales (id, cents) VALUES (1, 10), (2, NULL)");
    run(
        STANDARD,
        "INSERT INTO sales FORMAT CSVWithNames\nCENTS,Id\r\n30,3\r\n",
        "INSERT INTO sales (id, cents) SELECT id + 10, cents FROM sales");
    assertThat(
            servers.run(
                3,
                "SELECT count(), sum(cents), min(day), (SELECT sum(n) FROM adopted.tally) FROM adopted.sales"))
        .isEqualTo("6\t80\t2024-01-02\t6\n");
    assertThat(servers.run(0, "SELECT * FROM adopted.sales_local ORDER BY id"))
        .isEqualTo(servers.run(1, "SELECT * FROM adopted.sales_local ORDER BY id"));
    assertThat(standard("INSERT INTO sales (id) VALUES (3000000000)"))
        .contains("row 1", "out of range");

    run(
        STANDARD,
        "DROP VIEW counting",
        "ALTER TABLE sales ADD COLUMN note String DEFAULT 'x'",
        "DELETE FROM sales WHERE cents / 0 IS NULL AND id > 10",
        "UPDATE sales SET cents = cents + 1 WHERE id = 3",
        "RENAME TABLE sales TO sold",
        "CREATE TABLE copied ENGINE = MergeTree ORDER BY id AS SELECT id, note FROM sold");
    assertThat(
            servers.run(
                2,
                "SELECT id, cents, note, (SELECT count() FROM adopted.copied) FROM adopted.sold ORDER BY id"))
        .isEqualTo("1\t10\tx\t3\n2\t\\N\tx\t3\n3\t31\tx\t3\n");
    run(STANDARD, "TRUNCATE TABLE sold");
    assertThat(standard("SELECT count(*) FROM sold")).isEqualTo("0\n");
    run(STANDARD, "DROP TABLE sold, copied");
    assertThat(
            servers.run(
                1,
                "SELECT count() FROM system.tables WHERE database = 'adopted' AND match(name, 'sold|sales|copied|filling')"))
        .isEqualTo("0\n");
  }

  @Test
  void aServerThatWasAwayIsPassedOverAndCatchesUp() throws Exception {
    run(
        STANDARD,
        "CREATE TABLE buoys (n Int32) ENGINE = MergeTree ORDER BY n",
        "INSERT INTO buoys VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9)",
        "CREATE TABLE lights (n Int32, lit DateTime64(9) DEFAULT now64(9)) ENGINE = MergeTree ORDER BY n SETTINGS distribution = 'broadcast'");
    run(STANDARD, "INSERT INTO lights (n) VALUES (2), (3)");
    assertThat(servers.run(1, "SELECT * FROM adopted.lights"))
        .hasLineCount(2)
        .isEqualTo(servers.run(3, "SELECT * FROM adopted.lights"));
    servers.stop(0);
    try {
      assertThat(standard("SELECT sum(n), count(lit) FROM buoys LEFT JOIN lights USING (n)"))
          .isEqualTo("45\t2\n");
      assertThat(ask(OWN_ENGINE, "SELECT count() FROM lights")).isEqualTo("2\n");
      assertThat(standard("INSERT INTO lights (n) VALUES (4)"))
          .contains(servers.name(0), "No row was written");
      assertThat(standard("CREATE MATERIALIZED VIEW seen ENGINE = Memory AS SELECT * FROM lights"))
          .contains("depends on who runs it");
      run(
          STANDARD,
          "TRUNCATE TABLE buoys",
          "CREATE TABLE later (n Int8) ENGINE = MergeTree ORDER BY n");
    } finally {
      servers.restart(0);
    }
    assertThat(standard("SELECT count(*) FROM buoys")).isEqualTo("0\n");
    Eventually.until(
        "the server has caught up",
        () ->
            ask(OWN_ENGINE, "SELECT concat('127.0.0.1:', toString(tcpPort()))")
                .strip()
                .equals(servers.name(0)));
    assertThat(
            servers.run(
                0, "SELECT count(), (SELECT count() FROM adopted.later) FROM adopted.buoys_local"))
        .isEqualTo("0\t0\n");
  }
}
