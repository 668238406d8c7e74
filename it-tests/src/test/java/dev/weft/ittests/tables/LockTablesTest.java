package dev.weft.ittests.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;

/** LOCK TABLES between sessions on different nodes. */
class LockTablesTest {
  private static final int TIMED_OUT = 1205;

  @Test
  void keepsOthersOutUntilItsSessionUnlocksOrEnds() throws SQLException {
    TestCluster cluster = SharedCluster.get();
    try (Connection other = cluster.connect(1)) {
      run(
          other,
          "CREATE DATABASE locking",
          "USE locking",
          "CREATE TABLE held (id INT PRIMARY KEY)",
          "CREATE TABLE loose (id INT)",
          "SET lock_wait_timeout = 0");
      try (Connection holder = cluster.connect(0)) {
        run(holder, "USE locking", "SET lock_wait_timeout = 0", "LOCK TABLES held AS h READ LOCAL");
        run(
            other,
            "SELECT * FROM held",
            "INSERT INTO loose SELECT id FROM held",
            "LOCK TABLES held READ",
            "UNLOCK TABLES");
        waits(
            other,
            "INSERT INTO held VALUES (1)",
            "DELETE FROM locking.held",
            "TRUNCATE held",
            "DROP TABLE held",
            "LOCK TABLES loose READ, held WRITE");
        assertThatThrownBy(() -> run(holder, "INSERT INTO held VALUES (1)"))
            .hasMessageContaining("locked for reading");

        run(
            holder,
            "SET lock_wait_timeout = 50",
            "LOCK TABLES held WRITE",
            "INSERT INTO held VALUES (1)",
            "ALTER TABLE held DISABLE KEYS",
            "SELECT * FROM held");
        waits(other, "SELECT 1 FROM loose JOIN held USING (id)", "INSERT INTO held VALUES (2)");
        run(holder, "BEGIN");
        run(other, "SET lock_wait_timeout = 50", "INSERT INTO held VALUES (2)");
        run(holder, "LOCK TABLES held WRITE");
      }
      run(other, "INSERT INTO held VALUES (3)");
      assertThat(cluster.rows("SELECT id FROM locking.held ORDER BY id"))
          .containsExactly("1", "2", "3");
      run(other, "DROP DATABASE locking");
    }
  }

  private static void waits(Connection connection, String... statements) {
    for (String sql : statements) {
      assertThatThrownBy(() -> run(connection, sql))
          .as(sql)
          .isInstanceOfSatisfying(
              SQLException.class,
              failure -> assertThat(failure.getErrorCode()).isEqualTo(TIMED_OUT));
    }
  }

  private static void run(Connection connection, String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }
}
