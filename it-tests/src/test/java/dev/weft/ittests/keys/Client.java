package dev.weft.ittests.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.ittests.TestCluster;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Collectors;

/**
 * A connection through Connector/J that tells what each statement did, in words that two servers
 * can share.
 */
record Client(Connection connection) implements AutoCloseable {
  /**
   * @param url with a query part
   */
  static Client in(String url, String database) throws SQLException {
    Client client = new Client(DriverManager.getConnection(url));
    client.run(
        "CREATE DATABASE IF NOT EXISTS " + database + " COLLATE utf8mb4_general_ci",
        "USE " + database);
    return client;
  }

  /** One that is told the rows that changed, and not those that matched. */
  static Client in(TestCluster cluster, int node, String database) throws SQLException {
    return in(cluster.processes().jdbcUrl(node) + "&useAffectedRows=true", database);
  }

  /**
   * The rows of a query; or else the affected rows and any first generated key; or the error's
   * number and SQLSTATE.
   */
  String outcome(String sql) {
    try (Statement statement = connection.createStatement()) {
      if (statement.execute(sql, Statement.RETURN_GENERATED_KEYS)) {
        return String.join(" ", TestCluster.rows(statement.getResultSet())).replace('\t', '|');
      }
      return "affected "
          + statement.getUpdateCount()
          + TestCluster.rows(statement.getGeneratedKeys()).stream()
              .limit(1)
              .map(id -> ", id " + id)
              .collect(Collectors.joining());
    } catch (SQLException failure) {
      return "error "
          + failure.getErrorCode()
          + " "
          + failure.getSQLState()
          + (failure.getErrorCode() == 1062 ? "" : " " + failure.getMessage());
    }
  }

  void gives(String sql, String outcome) {
    assertThat(outcome(sql)).as(sql).isEqualTo(outcome);
  }

  void refuses(String sql, String reason) {
    assertThatThrownBy(() -> run(sql), sql.replace("%", "%%")).hasMessageContaining(reason);
  }

  void run(String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
