package dev.weft.ittests.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.bench.client.HttpSql;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.protocol.Clients;
import dev.weft.sql.Dialect;
import dev.weft.sql.text.Scripts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Opens the folder of two nodes that a release wrote, by the statements beside its archive. Once a
 * version is released its archive never changes. Until then, {@code -Dkeep=VERSION} writes it.
 */
class KeptDataTest {
  private static final Path KEPT = Path.of("src/test/resources/kept").toAbsolutePath();
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"0.1.0", "0.2.0"})
  void opensWhole(String version) throws Exception {
    String archive = KEPT.resolve(version + ".tar.gz").toString();
    if (version.equals(System.getProperty("keep"))) {
      write(version, archive);
    }
    tar("-xf", archive, "-C", folder.toString());
    try (TestCluster cluster = TestCluster.start(folder, 2, "256m");
        HttpSql analyst =
            new HttpSql(cluster.processes().httpUrl(1), "analyst", "a kept password")) {
      assertThat(cluster.rows("SELECT * FROM shop.spending ORDER BY name"))
          .containsExactly("Norway\t2\t19.90", "Portugal\t1\t5.00");
      assertThat(cluster.rows("SELECT tags, @@sql_select_limit FROM shop.users WHERE id = 5"))
          .containsExactly("['a','b']\t5000");
      assertThat(cluster.rows("SHOW RESOURCE GROUPS"))
          .anyMatch(row -> row.matches("reports\t7\t.*analyst.*"));
      assertThat(analyst.send("SELECT * FROM shop.notes")).isEqualTo("één\t3\n");
      assertThatThrownBy(() -> analyst.send("SELECT * FROM shop.users"))
          .hasMessageContaining("SELECT");

      // Release 0.1.0 stored the view as `clickhouse`, which then had the standard's meaning.

      assertThat(
              cluster
                  .http(0, Map.of(), "SELECT toTypeName(orders) FROM shop.spending LIMIT 1")
                  .body())
          .isEqualTo("Int64\n");
      assertThat(cluster.http(0, Map.of(), "SELECT hostName() FROM shop.spending").body())
          .contains("(NOT_IMPLEMENTED)");
      // The join is made in place, so new rows must land in the buckets of the old ones.
      cluster.execute(
          "INSERT INTO shop.orders SELECT 20 + id, id, DATE '2025-04-01', 1 FROM shop.users",
          "RESTORE DATABASE shop AS before FROM File('shop')");
      assertThat(cluster.rows("SELECT * FROM shop.spending ORDER BY name"))
          .containsExactly("Norway\t5\t22.90", "Portugal\t3\t7.00");
      assertThat(cluster.rows("SELECT count(*), sum(total) FROM before.orders"))
          .containsExactly("3\t24.90");
      if (!version.equals("0.1.0")) {
        checkDerived(cluster);
      }
    }
  }

  /** What releases have had since 0.2.0, in the folder and in a backup. */
  private static void checkDerived(TestCluster cluster) throws SQLException {
    cluster.execute("RESTORE DATABASE site AS site_before FROM File('site')");
    for (String database : List.of("site", "site_before")) {
      Function<String, String> ask =
          sql -> cluster.http(1, Map.of("database", database), sql).body();
      assertThat(
              ask.apply("ALTER TABLE hits ATTACH PARTITION 1")
                  + ask.apply("INSERT INTO all_hits VALUES (3, 'PT')"))
          .isEmpty();
      assertThat(
              ask.apply(
                  "SELECT dictGet('names', 'name', page) AS name, twice(sum(seen)) FROM counts GROUP BY name ORDER BY name"))
          .isEqualTo("Norway\t4\nPortugal\t4\n");
      assertThat(ask.apply("SELECT count(), (SELECT max(day) FROM days) FROM hits"))
          .isEqualTo("4\t2\n");
    }
  }

  @Tag("full")
  @Tag("damage")
  @Test
  void opensWhatAReleaseCommittedAndCouldNotApply() throws Exception {
    tar("-xf", KEPT.resolve("0.1.0-stuck.tar.gz").toString(), "-C", folder.toString());

    try (TestCluster cluster = TestCluster.start(folder, 1, "256m")) {
      cluster.execute("INSERT INTO odd VALUES (7)");
      assertThat(cluster.rows("SELECT sum(k) FROM sound")).containsExactly("6");
      assertThat(cluster.rows("SELECT sum(k) FROM odd")).containsExactly("7");
      assertThat(cluster.rows("SELECT count(*), sum(k) FROM crowded")).containsExactly("4\t10");
      assertThatThrownBy(() -> cluster.rows("SELECT count(*) FROM halved"))
          .hasMessageContaining("default.halved is damaged");
      assertThatThrownBy(() -> cluster.rows("SELECT * FROM updated"))
          .hasMessageContainingAll("default.updated", "Division by zero", "ACCEPT LOSS");

      cluster.execute("ALTER TABLE updated ACCEPT LOSS", "UPDATE updated SET v = 50 WHERE k = 2");
      assertThat(cluster.rows("SELECT k, v, m FROM updated ORDER BY k"))
          .containsExactly("1\t10\t10", "2\t50\t2");
    }
  }

  private void write(String version, String archive) throws Exception {
    Path data = Files.createDirectory(folder.resolve("written"));
    Files.writeString(data.resolve("secret"), "only for the kept test folder");
    try (TestCluster cluster = TestCluster.start(data, 2, "256m")) {
      cluster.execute(
          Scripts.split(Files.readString(KEPT.resolve(version + ".sql")), Dialect.MYSQL)
              .toArray(String[]::new));
    }
    tar(
        "-czf",
        archive,
        "--sparse",
        "--owner=0",
        "--group=0",
        "--exclude=./*.log",
        "--exclude=engine.xml",
        "--exclude=*.properties",
        "--exclude=./master.yaml",
        "--exclude=./node-?.yaml",
        "-C",
        data.toString(),
        ".");
  }

  private static void tar(String... arguments) throws Exception {
    assertThat(
            Clients.run(
                new byte[0], Stream.concat(Stream.of("tar"), Stream.of(arguments)).toList()))
        .isEqualTo(new Clients.Outcome(0, ""));
  }
}
