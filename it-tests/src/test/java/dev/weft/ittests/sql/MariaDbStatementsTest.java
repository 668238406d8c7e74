package dev.weft.ittests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.type.SqlText;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.servers.MariaDbServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the scripts under {@code mariadb/scripts} in Weft and in a real MariaDB. Each statement must
 * give the same bytes, the same count of affected rows, or the same error number. {@code
 * -Dscript=name} chooses one.
 */
@Tag("full")
@Tag("mariadb")
class MariaDbStatementsTest {
  private static final Path SCRIPTS = Path.of("src/test/resources/mariadb/scripts");
  private static final String OPTIONS =
      "&useAffectedRows=true&allowLoadLocalInfile=true&tinyInt1isBit=false&yearIsDateType=false&jdbcCompliantTruncation=false";

  /**
   * MariaDB's numbers for the errors to which MySQL 8 gives others: a check, JSON's among them, and
   * a generated column.
   */
  private static final Map<Integer, Integer> OF_MARIADB =
      Map.of(3819, 4025, 3140, 4025, 3105, 1906);

  private static MariaDbServer server;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new MariaDbServer(folder);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  static List<String> scripts() throws IOException {
    try (Stream<Path> files = Files.list(SCRIPTS)) {
      return files
          .map(file -> file.getFileName().toString().replace(".sql", ""))
          .filter(name -> name.matches(System.getProperty("script", ".*")))
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("scripts")
  void statementsDoWhatMariaDbsDo(String script) throws IOException, SQLException {
    List<String> statements =
        new ArrayList<>(
            List.of(
                "SET NAMES utf8mb4",
                "CREATE DATABASE script_" + script + " COLLATE utf8mb4_general_ci",
                "USE script_" + script));
    statements.addAll(MariaDbScripts.statements(SCRIPTS.resolve(script + ".sql")));
    statements.add("DROP DATABASE script_" + script);
    List<String> faults = new ArrayList<>();
    try (Connection mariaDb =
            DriverManager.getConnection(
                "jdbc:mysql://" + server.address() + "/?user=root" + OPTIONS);
        Connection weft =
            DriverManager.getConnection(SharedCluster.get().processes().jdbcUrl(0) + OPTIONS)) {
      for (String sql : statements) {
        Outcome expected = run(mariaDb, sql);
        Outcome actual = run(weft, sql);
        if (!expected.result().equals(actual.result())) {
          faults.add("%s%n  MariaDB: %s%n  Weft:    %s".formatted(sql, expected, actual));
        }
      }
    }
    System.out.println(
        statements.size() + " statements of " + script + " were compared with MariaDB");
    faults.forEach(System.out::println);
    assertThat(faults.size()).as("statements that differ").isZero();
  }

  private record Outcome(String result, String message) {
    @Override
    public String toString() {
      return result + " " + message;
    }
  }

  private static Outcome run(Connection connection, String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      if (!statement.execute(sql)) {
        return new Outcome(
            sql.matches("(CREATE|DROP|ALTER) .*")
                ? "done"
                : statement.getLargeUpdateCount() + " affected",
            "");
      }
      List<String> rows = rows(statement.getResultSet());
      return new Outcome(
          (SqlFile.isOrdered(sql) ? rows : rows.stream().sorted().toList()).toString(), "");
    } catch (SQLException failure) {
      return new Outcome(
          "error " + OF_MARIADB.getOrDefault(failure.getErrorCode(), failure.getErrorCode()),
          failure.getMessage());
    }
  }

  private static List<String> rows(ResultSet result) throws SQLException {
    List<String> rows = new ArrayList<>();
    while (result.next()) {
      StringJoiner row = new StringJoiner("|");
      for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
        byte[] text = result.getBytes(column);
        row.add(text == null ? "NULL" : SqlText.string(text));
      }
      rows.add(row.toString());
    }
    return rows;
  }
}
