package dev.weft.ittests.derived;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands that take partitions from one table to another, or remove duplicates from them. */
@Tag("full")
@Tag("views")
class PartitionsTest {
  private static Twins both;

  @BeforeAll
  static void start(@TempDir Path folder) {
    both = new Twins("parted", folder);
  }

  @AfterAll
  static void stop() {
    both.close();
  }

  @ParameterizedTest
  @CsvSource({"hash(k), hash(k)", "random, hash(v)", "broadcast, random", "hash(k), broadcast"})
  void partitionsPassBetweenAnyLayouts(String one, String other) {
    String table =
        "CREATE TABLE %s (p Int8, k Int32, v String) ENGINE = MergeTree PARTITION BY p ORDER BY k | SETTINGS distribution = '%s'";
    both.run(
        "DROP TABLE IF EXISTS a, b, `a.detached`",
        table.formatted("a", one),
        table.formatted("b", other),
        "INSERT INTO a SELECT number % 4, number, 'a' FROM numbers(40)",
        "INSERT INTO b SELECT number % 3, number, toString(number) FROM numbers(9)");
    for (String command :
        List.of(
            "b REPLACE PARTITION 1 FROM a",
            "b ATTACH PARTITION ID '2' FROM a",
            "a MOVE PARTITION 3 TO TABLE b",
            "a MOVE PARTITION 9 TO TABLE b",
            "a DETACH PARTITION 0",
            "a DETACH PARTITION 1",
            "a ATTACH PARTITION 0",
            "a ATTACH PARTITION 0")) {
      both.run("ALTER TABLE " + command);
      both.agreeOn("SELECT * FROM a ORDER BY ALL", "SELECT * FROM b ORDER BY ALL");
    }
    both.weft.run("ALTER TABLE a DROP DETACHED PARTITION 1", "ALTER TABLE a ATTACH PARTITION 1");
    both.agreeOn("SELECT count() FROM a", "SELECT count() FROM b WHERE v = 'a'");
  }

  @Test
  void whatWouldLoseOrLeakRowsIsRefused() {
    Session weft = both.weft;
    weft.run(
        "CREATE TABLE kept (p Int8, k Int32) PARTITION BY p ORDER BY k",
        "CREATE TABLE twin AS kept",
        "CREATE TABLE wide (p Int8, k Int64) PARTITION BY p ORDER BY k",
        "INSERT INTO kept VALUES (1, 1)");
    weft.refuses("ALTER TABLE kept REPLACE PARTITION 1 FROM twin", "no rows in that partition");
    weft.refuses("ALTER TABLE kept MOVE PARTITION 1 TO TABLE wide", "different columns");
    weft.refuses("ALTER TABLE kept MOVE PARTITION 1 TO TABLE kept", "one table");
    weft.refuses("ALTER TABLE kept ATTACH PARTITION 1", "no detached partitions");
    weft.ofUser("parted_taker", "ALL ON parted.twin")
        .refuses("ALTER TABLE twin ATTACH PARTITION 1 FROM kept", "Access denied");
    assertThat(weft.rows("SELECT * FROM kept")).containsExactly("1|1");
  }

  @Test
  void duplicatesGo() {
    both.run(
        "CREATE TABLE twice (p Int8, k Int32, v Int8) ENGINE = MergeTree PARTITION BY p ORDER BY k",
        "INSERT INTO twice SELECT number % 2, number % 10, number % 3 FROM numbers(90)",
        "OPTIMIZE TABLE twice PARTITION 1 FINAL DEDUPLICATE");
    both.agreeOn("SELECT * FROM twice ORDER BY ALL");
    both.run(
        "OPTIMIZE TABLE twice FINAL DEDUPLICATE BY * EXCEPT v",
        "ALTER TABLE twice DELETE WHERE k = 1");
    both.agreeOn(
        "SELECT p, k FROM twice ORDER BY ALL",
        "SELECT table, is_done FROM system.mutations WHERE database = currentDatabase() AND table = 'twice'");
    both.weft.run("CREATE TABLE spread (k Int32) ORDER BY k SETTINGS distribution = 'random'");
    both.weft.refuses("OPTIMIZE TABLE spread DEDUPLICATE", "equal rows in one bucket");
  }
}
