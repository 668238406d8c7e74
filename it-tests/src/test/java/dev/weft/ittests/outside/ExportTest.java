package dev.weft.ittests.outside;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Mode;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.servers.ObjectServer;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Exports to a real object store. */
@Tag("full")
@Tag("views")
class ExportTest {
  private static final TestCluster CLUSTER = SharedCluster.get();
  private static ObjectServer store;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    store = new ObjectServer(folder);
    CLUSTER.execute(
        "CREATE DATABASE exports",
        "CREATE TABLE exports.facts (id Int64, name Nullable(String), day Date) ENGINE = MergeTree ORDER BY id",
        "INSERT INTO exports.facts SELECT number, IF(number % 2 = 0, NULL, CONCAT('n', number)), '2024-02-29' FROM numbers(100000)");
  }

  @AfterAll
  static void stop() throws Exception {
    store.close();
  }

  private static String s3(String path, String more) {
    return "s3('%s', '%s', '%s'%s)"
        .formatted(store.url(path), ObjectServer.KEY, ObjectServer.SECRET, more);
  }

  private static String ask(Mode mode, String sql, String... parameters) {
    return CLUSTER.http(1, mode.parameters(parameters), sql).body();
  }

  @ParameterizedTest
  @EnumSource(Mode.class)
  void eachNodeWritesAFileOfItsOwn(Mode mode) {
    String files = s3(mode + "/part-*.parquet", "");
    assertThat(ask(mode, "INSERT INTO FUNCTION " + files + " SELECT * FROM exports.facts"))
        .isEmpty();
    assertThat(store.objects(mode.name())).hasSize(mode == Mode.OWN_ENGINE ? 1 : 3);
    assertThat(ask(Mode.STANDARD, "SELECT count(*), count(name), sum(id), max(day) FROM " + files))
        .isEqualTo("100000\t50000\t4999950000\t2024-02-29\n");
  }

  @Test
  void oneFileKeepsItsOrderAndIsNotOverwritten() {
    String export =
        "INSERT INTO FUNCTION "
            + s3("one.csv", ", 'CSVWithNames'")
            + " SELECT id, name FROM exports.facts ORDER BY id DESC LIMIT %d SETTINGS format_csv_delimiter = ';'";
    assertThat(ask(Mode.CLICKHOUSE, export.formatted(2))).isEmpty();
    assertThat(store.text("one.csv")).isEqualTo("\"id\";\"name\"\n99999;\"n99999\"\n99998;\\N\n");
    assertThat(ask(Mode.CLICKHOUSE, export.formatted(1)))
        .contains("already exists")
        .doesNotContain(ObjectServer.SECRET);
    assertThat(ask(Mode.CLICKHOUSE, export.formatted(1), "s3_truncate_on_insert", "1")).isEmpty();
    assertThat(store.text("one.csv")).hasLineCount(2);
  }

  @Test
  void aQueryThatFailsLeavesNoPartOfAFile() {
    assertThat(
            ask(
                Mode.CLICKHOUSE,
                "INSERT INTO FUNCTION "
                    + s3("failed/rows.csv", "")
                    + " SELECT number, throwIf(number = 500000, 'stop') FROM numbers(1000000)"))
        .contains("stop");
    assertThat(
            ask(
                Mode.CLICKHOUSE,
                "INSERT INTO FUNCTION "
                    + s3("failed/*.csv", ", 'CSV', 'id Int8'")
                    + " SELECT id FROM exports.facts"))
        .startsWith("Code: ");
    assertThat(store.objects("failed")).isEmpty();
  }

  @Test
  void anOutsideTableTakesInsertsFromThoseWhoMayReachIt() throws SQLException {
    CLUSTER.execute(
        "CREATE TABLE exports.archive (id Int64, day Date) ENGINE = "
            + s3("archive/*.tsv.gz", ", 'TSV'").replace("s3(", "S3("),
        "CREATE USER exporter",
        "GRANT ALL ON exports.* TO exporter");
    String insert = "INSERT INTO exports.archive SELECT id, day FROM exports.facts WHERE id < 10";
    assertThat(ask(Mode.STANDARD, insert, "user", "exporter")).contains("needs URL");
    assertThat(
            ask(
                Mode.STANDARD,
                "INSERT INTO FUNCTION " + s3("denied.csv", "") + " SELECT 1",
                "user",
                "exporter"))
        .contains("needs URL");
    assertThat(
            ask(
                Mode.STANDARD,
                "INSERT INTO FUNCTION file('denied.csv') SELECT 1",
                "user",
                "exporter"))
        .contains("needs FILE");
    CLUSTER.execute("GRANT URL ON *.* TO exporter", insert);
    assertThat(ask(Mode.CLICKHOUSE, insert, "user", "exporter")).isEmpty();
    assertThat(CLUSTER.rows("SELECT count(*), sum(id) FROM exports.archive"))
        .containsExactly("20\t90");
  }
}
