package dev.weft.ittests.sql;

import dev.weft.bench.oracle.Answer;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.ittests.TestCluster;
import dev.weft.plan.trust.Login;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A client's session in the MySQL dialect, under {@code use_mpp_engine = 1}. */
interface SqlSession extends AutoCloseable {
  void execute(String sql) throws SQLException;

  Answer answer(String sql) throws SQLException;

  default List<String> expected(SqlFile.Block block) {
    return block.expected();
  }

  @Override
  void close() throws SQLException;

  /** Through Connector/J. */
  static SqlSession byMySql(Connection connection) {
    return new SqlSession() {
      @Override
      public void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
          statement.setEscapeProcessing(false);
          statement.execute(sql);
        }
      }

      @Override
      public Answer answer(String sql) throws SQLException {
        return Answer.of(connection, sql);
      }

      @Override
      public void close() throws SQLException {
        connection.close();
      }
    };
  }

  /** Through the HTTP port. */
  static SqlSession byHttp(TestCluster cluster, int node, String database) {
    return byHttp(cluster, node, database, Login.DEFAULT);
  }

  /** The same, but the queries that give rows are those of another user. */
  static SqlSession byHttp(TestCluster cluster, int node, String database, Login reader) {
    ServerEngine client = new ServerEngine(cluster.processes().httpUrl(node), Login.DEFAULT);
    EngineCall call =
        new EngineCall(
            "test",
            Login.DEFAULT,
            database,
            Map.of("session_id", UUID.randomUUID().toString(), "session_timeout", "3600"),
            List.of());
    client.execute(call, "SET use_mpp_engine = true, sql_dialect = 'mysql'");
    return new SqlSession() {
      @Override
      public void execute(String sql) {
        client.execute(call, sql);
      }

      @Override
      public Answer answer(String sql) throws SQLException {
        try (BlockStream rows =
            client.stream(
                reader.equals(Login.DEFAULT)
                    ? call
                    : new EngineCall(
                        "test",
                        reader,
                        database,
                        Map.of("use_mpp_engine", "1", "sql_dialect", "mysql"),
                        List.of()),
                sql)) {
          return Answer.of(rows);
        } catch (WeftException failure) {
          throw new SQLException(failure.getMessage(), failure);
        }
      }

      @Override
      public List<String> expected(SqlFile.Block block) {
        return block.expectedByHttp();
      }

      @Override
      public void close() {
        client.close();
      }
    };
  }
}
