package dev.weft.ittests.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Strings;
import com.google.common.io.Resources;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.servers.MariaDbServer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the same writes on Weft and on MariaDB, and compares their errors, affected rows, generated
 * keys and tables.
 */
@Tag("full")
@Tag("mariadb")
class KeysAgainstMariaDbTest {
  private static final int STATEMENTS = Integer.getInteger("statements", 150);
  private static final List<String> WORDS =
      List.of(
          "NULL",
          "'ab'",
          "'AB'",
          "'ab '",
          "'\u00e4b'",
          "'abc'",
          "'abd'",
          "'b'",
          "''",
          "'\u00df'",
          "'s'");

  private static MariaDbServer server;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new MariaDbServer(folder);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  private record Pair(Client weft, Client mariaDb) implements AutoCloseable {
    static Pair in(String database, boolean foundRows) throws SQLException {
      String counting = "&useAffectedRows=" + !foundRows;
      return new Pair(
          Client.in(SharedCluster.get().processes().jdbcUrl(1) + counting, database),
          Client.in("jdbc:mysql://" + server.address() + "/?user=root" + counting, database));
    }

    void compare(String sql) {
      weft.gives(sql, mariaDb.outcome(sql));
    }

    @Override
    public void close() throws SQLException {
      try (mariaDb) {
        weft.close();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aScript(boolean foundRows) throws Exception {
    try (Pair pair = Pair.in("keys_script_" + foundRows, foundRows)) {
      List<String> differences = new ArrayList<>();
      for (String line : Resources.readLines(Resources.getResource("mariadb/keys.sql"), UTF_8)) {
        if (!line.isBlank() && !line.startsWith("--")) {
          // MariaDB counts the rows that an ALTER copies.
          String ignored = line.matches("(CREATE|ALTER|TRUNCATE) .*") ? "^affected.*" : "^$";
          String expected = pair.mariaDb.outcome(line).replaceFirst(ignored, "");
          String actual = pair.weft.outcome(line).replaceFirst(ignored, "");
          if (!actual.equals(expected)) {
            differences.add("%s%n  MariaDB: %s%n  Weft: %s".formatted(line, expected, actual));
          }
        }
      }
      assertThat(String.join("\n", differences)).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
      1; PRIMARY KEY (a);
      2; PRIMARY KEY (a), UNIQUE (word), UNIQUE (b, c);
      3; UNIQUE (b), UNIQUE (word(2), c);
      4; PRIMARY KEY (a), UNIQUE (word); PARTITION BY n % 3 SETTINGS distribution = 'hash(c)'
      5; PRIMARY KEY (a), UNIQUE (b); SETTINGS distribution = 'broadcast'
      """)
  void generatedWrites(int seed, String keys, @Nullable String layout) throws Exception {
    try (Pair pair = Pair.in("keys_" + seed, seed % 2 == 0)) {
      String create =
          "CREATE TABLE t (a INT NOT NULL, b INT, c TINYINT, word VARCHAR(9), n INT NOT NULL, "
              + keys
              + ") ";
      pair.mariaDb.run(create);
      pair.weft.run(create + Strings.nullToEmpty(layout));
      Random random = new Random(seed);
      for (int count = 0; count < STATEMENTS; count++) {
        String sql = write(random, keys.startsWith("PRIMARY"));
        pair.compare(sql);
        String rows = "SELECT a, b, c, HEX(word), n FROM t ORDER BY 1, 2, 3, 4, 5";
        assertThat(pair.weft.outcome(rows))
            .as("after %s", sql)
            .isEqualTo(pair.mariaDb.outcome(rows));
      }
    }
  }

  /**
   * MariaDB tests an UPDATE's keys after each row, so one that moves keys past each other changes a
   * single row here.
   */
  private static String write(Random random, boolean hasPrimaryKey) {
    String values =
        " INTO t VALUES "
            + Stream.generate(
                    () ->
                        "(%d, %s, %s, %s, %d)"
                            .formatted(
                                random.nextInt(20),
                                number(random, 12),
                                number(random, 3),
                                pick(random, WORDS),
                                random.nextInt(3)))
                .limit(random.nextInt(1, 6))
                .collect(Collectors.joining(", "));
    String update =
        " ON DUPLICATE KEY UPDATE "
            + pick(
                random,
                List.of(
                    "n = n + 1",
                    "n = VALUES(n)",
                    "n = n + VALUES(n), c = n % 3",
                    "word = VALUES(word)",
                    "b = VALUES(b), n = a",
                    "a = (a + 7) % 20",
                    "a = a"));
    String where = " WHERE a = " + random.nextInt(20);
    return switch (random.nextInt(10)) {
      case 0 -> "INSERT" + values;
      case 1, 2 -> "INSERT IGNORE" + values;
      case 3, 4 -> "REPLACE" + values;
      case 5, 6 -> "INSERT" + values + update;
      case 7 -> "INSERT IGNORE" + values + update;
      case 8 ->
          "UPDATE t SET "
              + pick(
                  random,
                  List.of(
                      "a = " + random.nextInt(20),
                      "word = " + pick(random, WORDS),
                      "b = " + number(random, 12) + ", n = n + 1"))
              + (hasPrimaryKey && random.nextBoolean()
                  ? where
                  : " WHERE a % 7 = " + random.nextInt(7));
      default -> "DELETE FROM t WHERE a % 4 = " + random.nextInt(4);
    };
  }

  private static String number(Random random, int bound) {
    return random.nextInt(4) == 0 ? "NULL" : "" + random.nextInt(bound);
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /**
   * More rows than one chunk holds, so that later ones meet rows which the same statement has
   * staged.
   */
  @Test
  void largeStatements() throws Exception {
    try (Pair pair = Pair.in("keys_large", false)) {
      String digits =
          IntStream.range(0, 900)
              .mapToObj(number -> "(" + number + ")")
              .collect(Collectors.joining(","));
      for (Client client : List.of(pair.weft, pair.mariaDb)) {
        client.run(
            "CREATE TABLE d (i INT NOT NULL)",
            "INSERT INTO d VALUES " + digits,
            "CREATE TABLE t (id INT PRIMARY KEY, code VARCHAR(12), n INT NOT NULL, UNIQUE (code))");
      }
      String source =
          " INTO t SELECT %s, CONCAT('%s', %s), x FROM (SELECT p.i * 900 + q.i AS x FROM d p, d q) AS s WHERE x < %d ORDER BY x";
      for (String sql :
          List.of(
              "INSERT" + source.formatted("x % 99999", "a", "x", 100_000),
              "INSERT" + source.formatted("x", "a", "x", 150_000),
              "INSERT" + source.formatted("x + 150000", "A", "300000 - x * 2", 80_000),
              "INSERT IGNORE" + source.formatted("x * 7 % 200003", "A", "x * 11 % 300007", 700_000),
              "REPLACE" + source.formatted("x * 13 % 250007", "a", "x * 3 % 400009", 700_000),
              "INSERT"
                  + source.formatted("x * 17 % 300007", "b", "x", 700_000)
                  + " ON DUPLICATE KEY UPDATE n = n % 1000 + VALUES(n)",
              "UPDATE t SET id = id + 1000000 WHERE id % 3 = 0",
              "UPDATE t SET code = 'same' WHERE id % 1000 = 1")) {
        pair.compare(sql);
        pair.compare(
            "SELECT COUNT(*), COUNT(DISTINCT id), SUM(id), SUM(n), SUM(CRC32(CONCAT(id, code, n))) FROM t");
      }
    }
  }
}
