package dev.weft.ittests.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Distribution;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ittests.Eventually;
import dev.weft.storage.buckets.NodeStorage;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AlterationTest extends OneProcessTest {
  private void create(String name) {
    weft.define(
        "CREATE TABLE %s (k Int64, p Int8, v Int32) PARTITION BY p ORDER BY tuple() SETTINGS distribution = 'hash(k)', buckets = 3"
            .formatted(name));
    weft.fill(name, 0, "VALUES (1, 1, -1), (2, 2, 20)");
    weft.fill(name, 1, "VALUES (3, 1, 300)");
  }

  @Test
  void altersColumnsAndRows() {
    create("a");
    weft.define(
        "ALTER TABLE a ADD COLUMN s String DEFAULT 'x', RENAME COLUMN k TO id",
        "ALTER TABLE a MODIFY COLUMN v Decimal(9, 2)",
        "UPDATE a SET v = v + 1, s = 'y' WHERE id > 1",
        "ALTER TABLE a DROP PARTITION 2",
        "OPTIMIZE TABLE a FINAL");
    assertThat(weft.rows("a")).containsExactly("1|1|-1|x", "3|1|301|y");
    assertThat(weft.table("a").distribution()).isEqualTo(new Distribution.Hash(List.of("id"), 3));
    assertThat(weft.table("a").alterations()).hasSize(1);
    weft.define("ALTER TABLE a DELETE WHERE s = 'y'", "ALTER TABLE a DROP COLUMN v");
    assertThat(weft.rows("a")).containsExactly("1|1|x");
    weft.define("DELETE FROM a");
    assertThat(weft.rows("a")).isEmpty();
  }

  @Test
  void numbersArePackedWhileTheirTypeAllowsIt() {
    weft.define(
        "CREATE TABLE packed (k Int64, own Int64 CODEC(ZSTD(1)), n Nullable(Int32), s String) ORDER BY k SETTINGS buckets = 1");
    weft.fill(
        "packed",
        0,
        "VALUES (-9223372036854775808, 1, 2, '3'), (9223372036854775807, 4, NULL, '6')");
    assertThat(codecs("packed"))
        .containsExactly("k|CODEC(T64, LZ4)", "own|CODEC(ZSTD(1))", "n|CODEC(T64, LZ4)", "s|");

    weft.define("ALTER TABLE packed MODIFY COLUMN n Nullable(String), MODIFY COLUMN s Int32");

    assertThat(codecs("packed"))
        .containsExactly("k|CODEC(T64, LZ4)", "own|CODEC(ZSTD(1))", "n|", "s|CODEC(T64, LZ4)");
    assertThat(weft.rows("packed"))
        .containsExactly("-9223372036854775808|1|2|3", "9223372036854775807|4|NULL|6");
  }

  private List<String> codecs(String table) {
    return weft.query(
        "SELECT name, compression_codec FROM system.columns WHERE table = '%s' ORDER BY position"
            .formatted(BucketTables.name(weft.table(table).id(), 0)));
  }

  @Test
  void aChangeLeavesThePartsThatItDoesNotTouch() {
    create("cheap");
    long id = weft.table("cheap").id();
    String untouched =
        "SELECT path FROM system.parts WHERE active AND partition = '2' AND table = 't"
            + id
            + "_0'";
    List<String> before = weft.query(untouched);
    weft.define(
        "ALTER TABLE cheap ADD COLUMN s String DEFAULT 'x'",
        "ALTER TABLE cheap COMMENT COLUMN v 'note', MODIFY COMMENT 'note', MODIFY SETTING parts_to_delay_insert = 500",
        "UPDATE cheap SET s = 'y' WHERE p = 1",
        "DELETE FROM cheap WHERE k = 1");
    assertThat(weft.rows("cheap")).containsExactly("2|2|20|x", "3|1|300|y");
    weft.define("ALTER TABLE cheap DROP PARTITION 1");
    assertThat(weft.rows("cheap")).containsExactly("2|2|20|x");
    assertThat(weft.query(untouched)).hasSize(1).isEqualTo(before);
  }

  @Test
  void aSmallDeleteMasksItsRows() {
    weft.define("CREATE TABLE masked (k UInt64) ORDER BY k SETTINGS buckets = 1");
    weft.fill("masked", 0, "SELECT number FROM numbers(200000)");
    weft.define("DELETE FROM masked WHERE k < 5");
    String bucket = BucketTables.name(weft.table("masked").id(), 0);
    assertThat(
            weft.query(
                "SELECT sum(rows) FROM system.parts WHERE active AND table = '" + bucket + "'"))
        .containsExactly("200000");
    assertThat(weft.query("SELECT count(), min(k) FROM weft_buckets." + bucket))
        .containsExactly("199995|5");
  }

  @Test
  void altersIndexesProjectionsConstraintsAndTtl() {
    weft.define("CREATE TABLE tuned (k Int64, d Date, v Int32) ORDER BY k SETTINGS buckets = 1");
    weft.fill("tuned", 0, "VALUES (1, '2000-01-01', 5), (2, '2100-01-01', 6)");
    weft.define(
        "ALTER TABLE tuned ADD INDEX IF NOT EXISTS i v TYPE minmax GRANULARITY 2, ADD PROJECTION p (SELECT v, count() GROUP BY v), ADD CONSTRAINT c CHECK v > 0",
        "ALTER TABLE tuned MATERIALIZE INDEX i, MATERIALIZE PROJECTION p");
    assertThat(weft.table("tuned").definition())
        .contains("INDEX i v TYPE minmax", "PROJECTION p", "CONSTRAINT c CHECK");
    assertThat(
            weft.query(
                "SELECT count() FROM system.projection_parts WHERE active AND table = 't"
                    + weft.table("tuned").id()
                    + "_0'"))
        .containsExactly("1");
    weft.define(
        "ALTER TABLE tuned DROP PROJECTION p, DROP INDEX i, DROP CONSTRAINT c",
        "ALTER TABLE tuned MODIFY TTL d + INTERVAL 1 DAY",
        "ALTER TABLE tuned CLEAR COLUMN v",
        "ALTER TABLE tuned REMOVE TTL");
    assertThat(weft.rows("tuned")).containsExactly("2|2100-01-01|0");
    refuses("ALTER TABLE tuned ADD INDEX j file('x') TYPE minmax", "not allowed");
    refuses("ALTER TABLE tuned MODIFY SETTING disk = 'other'", "disk");
  }

  @Test
  void addAndDropNeedNoWordColumn() {
    create("brief");
    weft.define(
        "ALTER TABLE brief ADD c Int32 DEFAULT 4, ADD IF NOT EXISTS `index` Decimal(5, 1), DROP v",
        "ALTER TABLE brief DROP IF EXISTS `index`");
    assertThat(weft.rows("brief")).containsExactly("1|1|4", "2|2|4", "3|1|4");
    refuses("ALTER TABLE brief DROP k", "decides which node");
    refuses("ALTER TABLE brief DROP INDEX c", "index");
  }

  @Test
  void refusesWhatWouldLoseOrMisplaceValues() {
    create("b");
    refuses("ALTER TABLE b MODIFY COLUMN v Int8", "holds a value that Int8 cannot");
    refuses("ALTER TABLE b MODIFY COLUMN v UInt32", "holds a value that UInt32 cannot");
    refuses("ALTER TABLE b MODIFY COLUMN k Int128", "decides which node");
    refuses("ALTER TABLE b DROP COLUMN k", "decides which node");
    refuses("UPDATE b SET k = 1", "decides which node");
    refuses("UPDATE b SET v = NULL WHERE k = 1", "NULL");
    refuses("UPDATE b SET v = intDiv(1, v - 20)", "Division by zero");
    refuses("UPDATE b SET v = rand()", "another value");
    refuses("DELETE FROM b WHERE 1), DROP COLUMN v, DELETE WHERE (1", "Syntax error");
    refuses("DELETE FROM b WHERE absent = 1", "absent");
    refuses("ALTER TABLE b FREEZE", "FREEZE is not supported");
    assertThat(weft.rows("b")).containsExactly("1|1|-1", "2|2|20", "3|1|300");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          , m Int32 MATERIALIZED intDiv(100, v)) ORDER BY k              | UPDATE failing SET v = 0 WHERE k = 2
          ) ORDER BY k TTL toDate('2100-01-01') + intDiv(100, v)         | UPDATE failing SET v = 0 WHERE k = 2
          , INDEX i intDiv(100, v) TYPE minmax) ORDER BY k               | UPDATE failing SET v = 0 WHERE k = 2
          , PROJECTION p (SELECT k, sum(intDiv(9, v)) GROUP BY k)) ORDER BY k | UPDATE failing SET v = 0 WHERE k = 2
          ) ORDER BY k | ALTER TABLE failing MODIFY COLUMN v Int32 TTL toDate('2100-01-01') + intDiv(1, k - 2)
          ) ORDER BY k | ALTER TABLE failing ADD COLUMN w Int32 DEFAULT intDiv(1, v - 20)
          """)
  void aChangeThatFailsForARowIsNotCommitted(String definition, String change) throws Exception {
    weft.define(
        "CREATE OR REPLACE TABLE failing (k Int64, v Int32" + definition + " SETTINGS buckets = 2");
    weft.fill("failing", 0, "VALUES (1, 10)");
    weft.fill("failing", 1, "VALUES (2, 20)");

    refuses(change, "Division by zero");

    weft.define("UPDATE failing SET v = v + 1");
    assertThat(weft.rows("failing")).containsExactly("1|11", "2|21");
    Eventually.until(
        "no copy is left",
        () -> weft.query("SELECT name FROM system.tables WHERE endsWith(name, '_next')").isEmpty());
  }

  @Test
  void aKeyThatOnlyTheTablesOwnSettingAllowsIsBuilt() {
    weft.define(
        "CREATE TABLE odd (k Int64, v Int64) ORDER BY (k + 1, k + 1) SETTINGS allow_suspicious_indices = 1");
    weft.fill("odd", 0, "VALUES (1, 2), (3, 4)");
    weft.define("DELETE FROM odd WHERE k = 1");
    assertThat(weft.rows("odd")).containsExactly("3|4");
  }

  /** One copy may have merged its parts where another has not. */
  @ParameterizedTest
  @CsvSource({
    "ReplacingMergeTree, DELETE FROM copied WHERE v = 2, ''",
    "SummingMergeTree, UPDATE copied SET v = v + 10, 1|13"
  })
  void aChangeMeetsTheSameRowsInEveryCopy(String engine, String change, String left) {
    for (boolean merged : List.of(true, false)) {
      weft.define(
          "CREATE OR REPLACE TABLE copied (k Int64, v Int64) ENGINE = %s ORDER BY k SETTINGS distribution = 'broadcast'"
              .formatted(engine));
      weft.fill("copied", 0, "VALUES (1, 1)");
      weft.fill("copied", 0, "VALUES (1, 2)");
      if (merged) {
        weft.define("OPTIMIZE TABLE copied FINAL");
      }
      weft.define(change, "OPTIMIZE TABLE copied FINAL");
      assertThat(String.join(",", weft.rows("copied"))).isEqualTo(left);
    }
  }

  @Test
  void aNodeThatWasAwayOrKilledHalfWayCatchesUpOnce() throws Exception {
    create("c");
    create("truncated");
    weft.stopNode();
    weft.define(
        "ALTER TABLE c ADD COLUMN early Int8 DEFAULT 2",
        "ALTER TABLE c RENAME COLUMN v TO w",
        "ALTER TABLE c DROP COLUMN early",
        "ALTER TABLE c ADD COLUMN v Int8 DEFAULT 7",
        "ALTER TABLE c DROP PARTITION 2",
        "ALTER TABLE c ADD COLUMN late Int8 DEFAULT 8",
        "TRUNCATE truncated",
        "CREATE TABLE fresh AS c",
        "ALTER TABLE fresh DROP COLUMN w");
    refuses("DELETE FROM c WHERE k = 1", "node holds some of the table's rows, and is down");
    weft.engine.execute(
        EngineCall.internal(),
        "CREATE TABLE "
            + BucketTables.qualifiedName(weft.table("c").id(), 0)
            + "_next (half Int8)");
    for (int start = 0; start < 2; start++) {
      weft.startNode("node");
      assertThat(weft.rows("c")).containsExactly("1|1|-1|7|8", "3|1|300|7|8");
      assertThat(weft.rows("truncated")).isEmpty();
      assertThat(weft.rows("fresh")).isEmpty();
      weft.stopNode();
    }
    assertThatThrownBy(() -> weft.startNode("other"))
        .hasMessageContaining("belongs to the node node");
    weft.stopNode();
    weft.startNode("node");
  }

  @Test
  void bucketsGoOnlyWhenNobodyHoldsThem() throws Exception {
    create("held");
    create("free");
    long held = weft.table("held").id();
    long free = weft.table("free").id();
    try (NodeStorage.Hold _ = weft.storage.hold(List.of(held))) {
      weft.define("DROP TABLE held SYNC", "DROP TABLE free SYNC");
      Eventually.until("the free table goes", () -> buckets(free) == 0);
      assertThat(buckets(held)).isEqualTo(3);
      assertThatThrownBy(() -> weft.storage.hold(List.of(free))).hasMessageContaining("dropped");
    }
    Eventually.until("the held table goes", () -> buckets(held) == 0);
  }

  private int buckets(long id) {
    return weft.query(
            "SELECT name FROM system.tables WHERE database = 'weft_buckets' AND startsWith(name, 't"
                + id
                + "_')")
        .size();
  }
}
