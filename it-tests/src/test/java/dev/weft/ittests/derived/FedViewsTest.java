package dev.weft.ittests.derived;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Materialized views that inserts feed. */
class FedViewsTest {
  private static Twins both;

  @BeforeAll
  static void start(@TempDir Path folder) {
    both = new Twins("fed", folder);
  }

  @AfterAll
  static void stop() {
    both.close();
  }

  @Test
  void aPipelineHoldsWhatClickHousesDoes() {
    both.run(
        "CREATE TABLE raw (line String, at DateTime('Asia/Tokyo') DEFAULT 1700000000) ENGINE = Null",
        "CREATE TABLE hits (user UInt32, page LowCardinality(String), at DateTime('Asia/Tokyo'), note String DEFAULT 'none', twice UInt64 MATERIALIZED user * 2, next ALIAS user + 1) ENGINE = MergeTree ORDER BY user",
        "CREATE TABLE pages ENGINE = MergeTree ORDER BY page AS SELECT 'p1' AS page, 'first' AS title",
        "CREATE MATERIALIZED VIEW parsed TO hits AS SELECT at, JSONExtractString(line, 'p') AS page, JSONExtractUInt(line, 'u') AS user FROM raw WHERE user > 0",
        "INSERT INTO raw (line) VALUES ('{\"u\":1,\"p\":\"p1\"}'), ('bad')",
        "CREATE MATERIALIZED VIEW by_page ENGINE = AggregatingMergeTree ORDER BY (page, day) POPULATE AS SELECT page, toDate(at) AS day, uniqExactState(user) AS users, sumState(twice + next) AS total FROM hits GROUP BY page, day",
        "CREATE MATERIALIZED VIEW titled ENGINE = SummingMergeTree ORDER BY title AS WITH seen AS (SELECT * FROM fed.hits) SELECT title, count() AS hits FROM seen LEFT JOIN pages USING page GROUP BY title",
        "INSERT INTO raw SELECT concat('{\"u\":', toString(number % 50), ',\"p\":\"p', toString(number % 3), '\"}'), 1700000000 + number * 300 FROM numbers(1000)",
        "INSERT INTO hits (user, page, at) SELECT user + 1000, page, at FROM hits WHERE user < 9",
        "INSERT INTO hits (user, page) VALUES (7, 'p9')");
    both.agreeOn(
        "SELECT count() FROM raw",
        "SELECT * FROM hits ORDER BY ALL",
        "SELECT page, day, uniqExactMerge(users), sumMerge(total) FROM by_page GROUP BY page, day ORDER BY page, day",
        "SELECT title, sum(hits) FROM titled GROUP BY title ORDER BY title");
    both.weft.refuses("ALTER TABLE hits DROP COLUMN twice", "fed.by_page reads the column twice");
    both.weft.refuses(
        "CREATE MATERIALIZED VIEW back TO raw AS SELECT page AS line FROM by_page", "its own rows");
  }

  @Test
  void aViewThatFailsTakesTheWholeInsertBack() {
    Session weft = both.weft;
    weft.run(
        "CREATE TABLE parts (n Int32) ORDER BY n",
        "CREATE TABLE shares (share Int32) ORDER BY share SETTINGS distribution = 'broadcast'",
        "CREATE MATERIALIZED VIEW dividing TO shares AS SELECT intDiv(12, n) AS share FROM parts");
    weft.refuses(
        "INSERT INTO parts VALUES (1), (0)",
        "fed.dividing failed, so no row was written: Division by zero");
    weft.refuses(
        "CREATE MATERIALIZED VIEW merged TO shares AS SELECT n AS share FROM parts PREWHERE n > 0",
        "PREWHERE");
    Session once = weft.with("insert_deduplication_token", "once");
    once.run("INSERT INTO parts VALUES (2), (3)", "INSERT INTO parts VALUES (2), (3)");
    assertThat(weft.rows("SELECT (SELECT sum(n) FROM parts), sum(share) FROM shares"))
        .containsExactly("5|10");

    Session owner = weft.ofUser("fed_owner", "SELECT ON fed.parts", "CREATE ON fed.owned");
    owner.refuses(
        "CREATE MATERIALIZED VIEW owned TO shares AS SELECT n AS share FROM parts",
        "Access denied");
    weft.ofUser("fed_writer", "INSERT ON fed.parts").run("INSERT INTO parts VALUES (12)");
    weft.run("DROP VIEW dividing", "INSERT INTO parts VALUES (0)");
    assertThat(weft.rows("SELECT sum(share) FROM shares")).containsExactly("11");
  }
}
