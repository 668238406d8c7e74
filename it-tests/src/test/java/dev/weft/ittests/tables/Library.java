package dev.weft.ittests.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.TestCluster;
import java.sql.Connection;
import java.sql.SQLException;

/** A database with every kind of table and view that a backup must keep. */
public final class Library {
  private Library() {}

  public static void create(TestCluster cluster, String database) throws SQLException {
    cluster.execute(
        "CREATE DATABASE " + database,
        "USE " + database,
        "CREATE TABLE loans (id Int64, book Int32, fee Decimal(9, 2) DEFAULT 1.50) ENGINE = MergeTree PARTITION BY book ORDER BY id SETTINGS distribution = 'hash(id)', buckets = 5",
        "INSERT INTO loans (id, book) VALUES (1, 1), (2, 1), (3, 2), (4, 2), (5, 2), (6, 3)",
        "ALTER TABLE loans ADD COLUMN note Nullable(String)",
        "DELETE FROM loans WHERE id = 6",
        "CREATE TABLE `the books` (book Int32, title String) ENGINE = ReplacingMergeTree ORDER BY book SETTINGS distribution = 'broadcast'",
        "INSERT INTO `the books` VALUES (1, 'Draft'), (2, 'Two')",
        "INSERT INTO `the books` VALUES (1, 'One')",
        "CREATE TABLE untouched (n Int8) ENGINE = MergeTree ORDER BY tuple()",
        "CREATE VIEW titled AS SELECT title, fee FROM loans JOIN `the books` FINAL USING (book)",
        "CREATE VIEW fees (title, total) AS SELECT title, sum(fee) FROM titled GROUP BY title");
  }

  public static void check(TestCluster cluster, String database) throws SQLException {
    for (int node = 0; node < cluster.processes().nodes(); node++) {
      try (Connection connection = cluster.connect(node)) {
        connection.setCatalog(database);
        assertThat(TestCluster.rows(connection, "SHOW TABLES"))
            .containsExactly("fees", "loans", "the books", "titled", "untouched");
        assertThat(TestCluster.rows(connection, "SELECT * FROM fees ORDER BY total"))
            .containsExactly("One\t3.00", "Two\t4.50");
        assertThat(TestCluster.rows(connection, "SELECT book, note FROM loans WHERE id = 4"))
            .containsExactly("2\tNULL");
        assertThat(TestCluster.rows(connection, "SHOW CREATE TABLE loans").getFirst())
            .contains("PARTITION BY book", "distribution = 'hash(id)', buckets = 5");
      }
    }
  }
}
