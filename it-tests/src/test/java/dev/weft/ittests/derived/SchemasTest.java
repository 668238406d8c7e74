package dev.weft.ittests.derived;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.SharedCluster;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Definitions as they are written for ClickHouse, and the statements around them. */
@Tag("full")
@Tag("views")
class SchemasTest {
  private static final Session WEFT = Session.in(SharedCluster.get(), "schemas");

  @Test
  void aSettingIsTakenUnlessItWouldBreakAGuarantee() {
    WEFT.run(
        "CREATE TABLE tuned (id Int32) ENGINE = MergeTree ORDER BY id SETTINGS fsync_after_insert = 1, merge_max_block_size = 100, storage_policy = 'default'");
    assertThat(WEFT.ask("SHOW CREATE TABLE tuned")).contains("merge_max_block_size = 100");
    for (String setting :
        List.of(
            "fsync_after_insert = 0",
            "disk = 'other'",
            "non_replicated_deduplication_window = 5",
            "max_threads = 1",
            "index_granularty = 1")) {
      WEFT.refuses(
          "CREATE TABLE untuned (id Int32) ENGINE = MergeTree ORDER BY id SETTINGS " + setting,
          setting.substring(0, setting.indexOf(' ')));
    }
  }

  @Test
  void theSessionSaysHowStrictlyADefinitionIsJudged() {
    String suspicious =
        "CREATE TABLE lenient (id LowCardinality(Int32)) ENGINE = MergeTree ORDER BY id SETTINGS buckets = 2";
    WEFT.refuses(suspicious, "allow_suspicious_low_cardinality_types");
    WEFT.with("allow_suspicious_low_cardinality_types", "1").run(suspicious);
    WEFT.with("allow_deprecated_syntax_for_merge_tree", "1")
        .run(
            "CREATE TABLE aged (day Date, id Int32, total Int64) ENGINE = SummingMergeTree(day, (id, day), 8192, total)");
    WEFT.run(
        "INSERT INTO lenient VALUES (1), (2)",
        "INSERT INTO aged VALUES ('2024-01-01', 1, 2), ('2024-01-01', 1, 3)");
    assertThat(WEFT.rows("SELECT id, total FROM lenient JOIN aged FINAL USING id"))
        .containsExactly("1|5");
  }

  @Test
  void aClustersSchemaLoads() {
    String local =
        "CREATE TABLE hits_local ON CLUSTER '{cluster}' (id Int32, version Int32) ENGINE = ReplicatedReplacingMergeTree('/tables/{shard}/hits', '{replica}', version) ORDER BY id";
    WEFT.refuses(local, "asks for several copies");
    WEFT.with("mpp_allow_single_copy", "1").run(local);
    WEFT.run(
        "CREATE TABLE hits ON CLUSTER '{cluster}' AS hits_local ENGINE = Distributed('{cluster}', currentDatabase(), hits_local, rand())",
        "CREATE TABLE sites (id Int32) ENGINE = ReplicatedMergeTree('/tables/sites', '{replica}') ORDER BY id",
        "INSERT INTO hits VALUES (1, 2), (2, 1)",
        "INSERT INTO hits VALUES (1, 1)",
        "ALTER TABLE hits_local ON CLUSTER c ADD COLUMN page String DEFAULT 'home'",
        "ALTER TABLE hits ON CLUSTER c ADD COLUMN page String DEFAULT 'home'");
    WEFT.inEveryMode()
        .forEach(
            session ->
                assertThat(session.rows("SELECT * FROM hits FINAL ORDER BY hits.id"))
                    .containsExactly("1|2|home", "2|1|home"));
    assertThat(WEFT.ask("SHOW CREATE TABLE sites")).contains("broadcast");
    assertThat(WEFT.rows("SHOW FULL TABLES LIKE 'hits'")).containsExactly("hits|Distributed");

    Session outsider =
        WEFT.ofUser(
            "schemas_outsider", "SELECT, INSERT ON schemas.hits", "CREATE, SELECT ON schemas.mine");
    outsider
        .inEveryMode()
        .forEach(session -> session.refuses("SELECT count(*) FROM hits", "Access denied"));
    outsider.refuses("INSERT INTO hits (id) VALUES (3)", "Access denied");
    outsider.refuses(
        "CREATE TABLE mine ENGINE = Distributed(c, schemas, hits_local)", "Access denied");
  }

  @Test
  void tablesWithoutAKeyKeepTheirEngineAndOrder() {
    WEFT.run(
        "CREATE TABLE noted (n Int32) ENGINE = Memory",
        "INSERT INTO noted VALUES (3), (1), (2)",
        "ALTER TABLE noted ADD COLUMN m Int8",
        "CREATE TABLE logged ENGINE = Log AS SELECT n FROM noted",
        "CREATE TABLE sink AS noted ENGINE = Null",
        "INSERT INTO sink VALUES (1, 1)");
    assertThat(WEFT.rows("SELECT n FROM logged")).containsExactly("3", "1", "2");
    WEFT.inEveryMode()
        .forEach(
            session -> assertThat(session.rows("SELECT count(*) FROM sink")).containsExactly("0"));
    assertThat(WEFT.rows("SHOW FULL TABLES")).contains("noted|Memory", "logged|Log", "sink|Null");

    WEFT.run("EXCHANGE TABLES logged AND sink");
    assertThat(WEFT.on(1).rows("SELECT (SELECT count() FROM logged), (SELECT count() FROM sink)"))
        .containsExactly("0|3");
  }

  @Test
  void systemStatementsReachEveryNode() {
    WEFT.run(
        "CREATE TABLE merged (id Int32) ENGINE = MergeTree ORDER BY id SETTINGS buckets = 3",
        "SYSTEM STOP MERGES merged",
        "SYSTEM DROP MARK CACHE",
        "SYSTEM FLUSH LOGS");
    IntStream.range(0, 2)
        .forEach(_ -> WEFT.run("INSERT INTO merged SELECT number FROM numbers(100)"));
    String parts =
        "SELECT uniqExact(node), count(), sum(rows) FROM system.parts WHERE database = currentDatabase() AND table = 'merged' AND active";
    WEFT.refuses("OPTIMIZE TABLE merged FINAL", "merging");
    assertThat(WEFT.rows(parts)).containsExactly("3|6|200");
    WEFT.on(2).run("SYSTEM START MERGES ON CLUSTER c merged", "OPTIMIZE TABLE merged FINAL");
    assertThat(WEFT.rows(parts)).containsExactly("3|3|200");

    Session other = WEFT.ofUser("schemas_other", "SELECT ON schemas.nothing");
    assertThat(other.rows("SELECT count() FROM system.parts")).containsExactly("0");
    other.refuses("SYSTEM STOP MERGES merged", "Access denied");
    other.refuses("SYSTEM DROP MARK CACHE", "Access denied");
    WEFT.refuses("SYSTEM SHUTDOWN", "SYSTEM SHUTDOWN is not supported");
  }

  @Test
  void anIndexWithoutATypeIsIgnoredOnlyOnRequest() {
    WEFT.run("CREATE TABLE indexed (id Int32, size Int32) ENGINE = Memory");
    WEFT.refuses("CREATE INDEX by_size ON indexed (size DESC)", "takes a TYPE");
    WEFT.with("allow_create_index_without_type", "1")
        .run(
            "CREATE INDEX by_size ON indexed (size DESC)", "CREATE INDEX by_size ON absent (size)");
    WEFT.with("sql_dialect", "mysql")
        .refuses("CREATE INDEX by_size ON absent (size)", "UNKNOWN_TABLE");
    WEFT.with("sql_dialect", "mysql")
        .refuses("CREATE UNIQUE INDEX by_size ON indexed (size)", "UNIQUE");
    WEFT.run("CREATE INDEX by_size ON indexed (size) TYPE minmax GRANULARITY 2");
    assertThat(WEFT.ask("SHOW CREATE TABLE indexed")).contains("INDEX by_size");
    WEFT.run("DROP INDEX by_size ON indexed");
    assertThat(WEFT.ask("SHOW CREATE TABLE indexed")).doesNotContain("by_size");
  }

  @Test
  void aViewsDeclaredColumnsFindTheQuerysByName() {
    WEFT.run(
        "CREATE TABLE declared (id Int32, town String) ORDER BY id",
        "INSERT INTO declared VALUES (300, 'Oslo')",
        "CREATE VIEW dumped (`id` Int32, `town` String) AS SELECT id, town FROM declared",
        "CREATE VIEW converted (town Nullable(String), id String) AS SELECT id, town FROM declared");
    assertThat(WEFT.ask("SELECT * FROM dumped")).isEqualTo("300\tOslo\n");
    assertThat(WEFT.ask("SHOW CREATE VIEW dumped")).doesNotContain("CAST");
    assertThat(WEFT.ask("SELECT *, toTypeName(town), toTypeName(id) FROM converted"))
        .isEqualTo("Oslo\t300\tNullable(String)\tString\n");
    WEFT.refuses("CREATE VIEW lacking (size Int32) AS SELECT id FROM declared", "size");
    WEFT.refuses(
        "CREATE VIEW computed (id Int32 DEFAULT 1) AS SELECT id FROM declared",
        "a name and a type");
  }

  @Test
  void aChangeTakesTheSettingsThatAskToWait() {
    WEFT.run(
        "CREATE TABLE awaited (id Int32, size Int32) ORDER BY id",
        "INSERT INTO awaited VALUES (1, 1), (2, 2)",
        "ALTER TABLE awaited UPDATE size = 5 WHERE id = 1 SETTINGS mutations_sync = 2",
        "DELETE FROM awaited WHERE id = 2 SETTINGS lightweight_deletes_sync = 0",
        "OPTIMIZE TABLE awaited FINAL SETTINGS alter_sync = 1");
    WEFT.refuses(
        "DELETE FROM awaited WHERE 1 SETTINGS mutations_sync = 1, max_threads = 1",
        "the setting max_threads");
    assertThat(WEFT.ask("SELECT * FROM awaited")).isEqualTo("1\t5\n");
  }
}
