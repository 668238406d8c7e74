package dev.weft.ittests.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Mode;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What MariaDB cannot be asked, and a few answers that it gives. */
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

      client.gives("UPDATE t SET id = 5 WHERE id = 4", DUPLICATE);
      client.gives("UPDATE t SET id = 7 WHERE id = 4", "affected 1");
      assertThat(cluster.http(1, Map.of(), "INSERT INTO keys_basic.t FORMAT CSV\n8,C,0").body())
          .contains("DUPLICATE_KEY", "'t.mail'");
      for (Mode mode : Mode.values()) {
        assertThat(
                cluster
                    .http(2, mode.parameters(), "SELECT id, n FROM keys_basic.t ORDER BY id")
                    .body())
            .isEqualTo("1\t6\n3\t3\n5\t5\n7\t4\n");
      }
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
}
