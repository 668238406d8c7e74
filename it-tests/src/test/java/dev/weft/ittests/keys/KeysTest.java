package dev.weft.ittests.keys;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import dev.weft.ittests.Mode;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * What MariaDB cannot be asked, and a few answers that {@link KeysAgainstMariaDbTest} has from it.
 */
class KeysTest {
  private static final String DUPLICATE = "error 1062 23000";

  private final TestCluster cluster = SharedCluster.get();

  @Test
  void aKeyHasOneRowOnEveryPort() throws Exception {
    try (Client client = Client.in(cluster, 0, "keys_basic")) {
      client.run(
          "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, mail VARCHAR(9) UNIQUE, n INT)");
      client.gives(
          "INSERT INTO t (mail, n) VALUES ('a', 1), ('b', 2), (NULL, 3), (NULL, 4)",
          "affected 4, id 1");
      client.refuses(
          "INSERT INTO t VALUES (9, 'c', 0), (2, 'd', 0)",
          "Duplicate entry '2' for key 't.PRIMARY'");
      client.gives("INSERT IGNORE INTO t VALUES (1, 'c', 0), (5, 'c', 5)", "affected 1, id 5");
      client.gives("REPLACE INTO t VALUES (1, 'B', 6)", "affected 3, id 1");
      client.gives(
          "INSERT INTO t VALUES (3, NULL, 10), (3, NULL, 20) AS new (i, m, x) ON DUPLICATE KEY UPDATE n = n + new.x",
          "affected 4, id 3");
      client.refuses(
          "INSERT INTO t SET id = 3 ON DUPLICATE KEY UPDATE n = (SELECT MAX(n) FROM t)",
          "A subquery");
      client.gives("UPDATE t SET id = 5 WHERE id = 4", DUPLICATE);
      client.gives("UPDATE t SET id = 7 WHERE id = 4", "affected 1");
      assertThat(cluster.http(1, Map.of(), "INSERT INTO keys_basic.t FORMAT CSV\n8,C,0").body())
          .contains("DUPLICATE_KEY", "'t.mail'");
      for (Mode mode : Mode.values()) {
        assertThat(
                cluster
                    .http(2, mode.parameters(), "SELECT id, n FROM keys_basic.t ORDER BY id")
                    .body())
            .isEqualTo("1\t6\n3\t33\n5\t5\n7\t4\n");
      }
    }
  }

  @Test
  @Tag("full")
  @Tag("mariadb")
  void concurrentWritersAgree() throws Exception {
    int clients = 9;
    int keys = 20;
    cluster.execute(
        "CREATE DATABASE keys_race",
        "USE keys_race",
        "CREATE TABLE once (id INT PRIMARY KEY, word VARCHAR(9) UNIQUE)",
        "CREATE TABLE sums (id INT PRIMARY KEY, n INT)",
        "CREATE TABLE numbered (id INT AUTO_INCREMENT PRIMARY KEY, tag INT)");
    Multiset<String> outcomes = ConcurrentHashMultiset.create();
    Map<Integer, String> ids = new ConcurrentHashMap<>();
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (Future<Boolean> writer :
          threads.invokeAll(
              IntStream.range(0, clients)
                  .<Callable<Boolean>>mapToObj(
                      number ->
                          () -> {
                            try (Client client = Client.in(cluster, number % 3, "keys_race")) {
                              for (int key = 0; key < keys; key++) {
                                outcomes.add(
                                    "plain "
                                        + client.outcome(
                                            "INSERT INTO once VALUES (%d, '%s%d')"
                                                .formatted(
                                                    key * clients + number,
                                                    number % 2 == 0 ? "k" : "K",
                                                    key)));
                                outcomes.add(
                                    "upsert "
                                        + client.outcome(
                                            "INSERT INTO sums VALUES (%d, 1) ON DUPLICATE KEY UPDATE n = n + VALUES(n)"
                                                .formatted(key % 4)));
                                client.run(
                                    "INSERT INTO numbered (tag) VALUES ("
                                        + (key * clients + number)
                                        + ")");
                                ids.put(
                                    key * clients + number,
                                    client.outcome("SELECT LAST_INSERT_ID()"));
                                client.gives("SELECT COUNT(*) - COUNT(DISTINCT id) FROM sums", "0");
                              }
                              return true;
                            }
                          })
                  .toList())) {
        writer.get();
      }
    }
    assertThat(outcomes)
        .isEqualTo(
            ImmutableMultiset.<String>builder()
                .addCopies("plain affected 1", keys)
                .addCopies("plain " + DUPLICATE, keys * (clients - 1))
                .addCopies("upsert affected 1", 4)
                .addCopies("upsert affected 2", keys * clients - 4)
                .build());
    assertThat(cluster.rows("SELECT DISTINCT n FROM keys_race.sums"))
        .containsExactly("" + keys * clients / 4);
    assertThat(cluster.rows("SELECT id FROM keys_race.numbered ORDER BY tag"))
        .containsExactlyElementsOf(new TreeMap<>(ids).values())
        .doesNotHaveDuplicates();
  }

  @Test
  @Tag("full")
  @Tag("mariadb")
  void whatWouldCascadeIsRefused() throws Exception {
    try (Client client = Client.in(cluster, 0, "keys_foreign")) {
      client.run(
          "CREATE TABLE parent (id INT PRIMARY KEY, n INT, boss INT, CONSTRAINT own FOREIGN KEY (boss) REFERENCES parent (id) ON DELETE SET NULL)",
          "CREATE TABLE child (p BIGINT, CONSTRAINT up FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE)",
          "INSERT INTO parent VALUES (1, 0, NULL), (2, 0, NULL), (3, 0, 2), (4, 0, NULL)",
          "INSERT INTO child VALUES (1), (99)");
      client.refuses("DELETE FROM parent WHERE id = 1", "foreign key up has ON DELETE CASCADE");
      client.refuses(
          "REPLACE INTO parent VALUES (1, 5, NULL)", "foreign key up has ON DELETE CASCADE");
      client.refuses(
          "UPDATE parent SET id = 9 WHERE id = 1", "foreign key up has ON UPDATE CASCADE");
      client.refuses(
          "INSERT INTO parent VALUES (1, 0, NULL) ON DUPLICATE KEY UPDATE id = 9",
          "foreign key up has ON UPDATE CASCADE");
      client.refuses("DELETE FROM parent WHERE id = 2", "foreign key own has ON DELETE SET NULL");
      client.gives("UPDATE parent SET id = id, n = 1 WHERE id = 1", "affected 1");
      client.gives("UPDATE parent SET id = 5 WHERE id = 4", "affected 1");
      client.gives("DELETE FROM parent WHERE id IN (2, 3) ORDER BY id LIMIT 5", "affected 2");
      client.run("SET foreign_key_checks = 0", "DELETE FROM parent WHERE id = 1");
      client.gives("SELECT id FROM parent", "5");
    }
  }

  @Test
  @Tag("full")
  @Tag("mariadb")
  void viewsPartitionsAndTokensKeepKeys() throws Exception {
    try (Client client = Client.in(cluster, 0, "keys_sources")) {
      client.run(
          "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, part INT NOT NULL) PARTITION BY part",
          "CREATE TABLE other LIKE t",
          "INSERT INTO t VALUES (1, 1), (2, 2)",
          "INSERT INTO other VALUES (1, 2), (50, 3), (2, 4), (60, 1)");
      client.refuses("ALTER TABLE t REPLACE PARTITION 2 FROM other", "Duplicate entry '1'");
      client.refuses("ALTER TABLE other MOVE PARTITION 4 TO TABLE t", "Duplicate entry '2'");
      client.run(
          "ALTER TABLE other MOVE PARTITION 3 TO TABLE t",
          "ALTER TABLE t REPLACE PARTITION 1 FROM other",
          "ALTER TABLE t DETACH PARTITION 2",
          "ALTER TABLE t ATTACH PARTITION 2");
      client.gives("SELECT * FROM t ORDER BY id", "2|2 50|3 60|1");
      client.gives("SELECT id FROM other ORDER BY id", "1 2 60");
      client.run("ALTER TABLE other ADD COLUMN code INT UNIQUE");
      client.refuses("ALTER TABLE other CLEAR COLUMN code", "unique key");

      Map<String, String> http = Map.of("database", "keys_sources");
      for (String sql :
          List.of(
              "CREATE TABLE feed (id Nullable(Int32)) ORDER BY tuple()",
              "CREATE MATERIALIZED VIEW fed TO t AS SELECT id, 7 AS part FROM feed",
              "INSERT INTO feed VALUES (3), (NULL)",
              "INSERT INTO t SETTINGS insert_deduplication_token = 'once' VALUES (4, 8)",
              "INSERT INTO t SETTINGS insert_deduplication_token = 'once' VALUES (4, 8)")) {
        assertThat(cluster.http(1, http, sql).body()).as(sql).isEmpty();
      }
      assertThat(
              cluster.http(1, http, "INSERT INTO feed SELECT number + 49 FROM numbers(2)").body())
          .contains("Duplicate entry '50'");
      client.gives("SELECT * FROM t WHERE part > 6 ORDER BY id", "3|7 4|8 61|7");
      client.gives("SELECT COUNT(*) FROM feed", "2");
      client.refuses("REPLACE INTO feed VALUES (1)", "has none");
    }
  }

  @Test
  @Tag("full")
  @Tag("mariadb")
  void overwritingNeedsItsGrants() throws Exception {
    cluster.execute(
        "CREATE DATABASE keys_grants",
        "CREATE TABLE keys_grants.t (id INT PRIMARY KEY, n INT)",
        "CREATE USER keys_writer",
        "GRANT INSERT ON keys_grants.t TO keys_writer");
    try (Client client =
        new Client(
            DriverManager.getConnection(
                cluster.processes().jdbcUrl(0).replace("user=default", "user=keys_writer")))) {
      client.gives("INSERT IGNORE INTO keys_grants.t VALUES (1, 1), (1, 2)", "affected 1");
      client.refuses("REPLACE INTO keys_grants.t VALUES (1, 2)", "DELETE");
      client.refuses(
          "INSERT INTO keys_grants.t VALUES (1, 2) ON DUPLICATE KEY UPDATE n = 2", "UPDATE");
    }
  }

  @Test
  @Tag("full")
  @Tag("mariadb")
  void equalTextsShareABucket() throws Exception {
    try (Client client = Client.in(cluster, 0, "keys_text")) {
      String names =
          IntStream.range(0, 50)
              .mapToObj(number -> "('name" + number + "')")
              .collect(Collectors.joining(","));
      client.run(
          "CREATE TABLE people (name VARCHAR(9) PRIMARY KEY)",
          "CREATE TABLE visits (name VARCHAR(9)) SETTINGS distribution = 'hash(name)'",
          "INSERT INTO people VALUES " + names,
          "INSERT INTO visits SELECT UPPER(name) FROM people UNION ALL SELECT CONCAT(name, ' ') FROM people UNION ALL SELECT 'NÄME7' UNION ALL SELECT '7'");
      String join = "SELECT COUNT(*) FROM people JOIN visits USING (name)";
      String groups = "SELECT COUNT(*) FROM (SELECT name FROM visits GROUP BY name) AS names";
      assertThat(List.of(join, groups))
          .allSatisfy(
              sql ->
                  assertThat(client.outcome("EXPLAIN " + sql))
                      .doesNotContainIgnoringCase("shuffle"));
      client.gives(join, "101");
      client.gives(groups, "51");
      client.gives("SELECT COUNT(*) FROM visits WHERE name = 'Name7'", "3");
      client.gives("SELECT COUNT(*) FROM visits WHERE name IN ('Name7', 'name8  ')", "5");
      client.gives("SELECT COUNT(*) FROM visits WHERE name = '7 '", "1");
      assertThat(
              cluster
                  .http(
                      0,
                      Mode.CLICKHOUSE.parameters(),
                      "SELECT count() FROM keys_text.visits WHERE name = 'NAME7'")
                  .body())
          .isEqualTo("1\n");

      client.run(
          "ALTER TABLE people CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",
          "BACKUP DATABASE keys_text TO File('keys_text')",
          "RESTORE TABLE keys_text.people AS keys_text.copy FROM File('keys_text')");
      assertThat(client.outcome("SHOW CREATE TABLE copy"))
          .contains("hash(name COLLATE utf8mb4_general_ci)");
      client.gives("INSERT IGNORE INTO copy VALUES " + names + ", ('NAME7')", "affected 1");
      client.gives(
          "SELECT COUNT(*) FROM copy WHERE name IN ('name1', 'name2', 'name3', 'NAME7')", "4");
    }
  }
}
