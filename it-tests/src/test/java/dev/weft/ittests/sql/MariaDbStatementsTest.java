package dev.weft.ittests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.servers.MariaDbServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the scripts under {@code mariadb/scripts}, and generated ones, in Weft and in a real
 * MariaDB. {@code -Dscript=name} chooses a script, and {@code -Dseed} and {@code -Dseeds} the first
 * seed and their number.
 */
@Tag("full")
@Tag("mariadb")
class MariaDbStatementsTest {
  private static final Path SCRIPTS = Path.of("src/test/resources/mariadb/scripts");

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
    compare("script_" + script, MariaDbScripts.statements(SCRIPTS.resolve(script + ".sql")));
  }

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 20))
        .map(index -> index + Long.getLong("seed", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void generatedStatementsDoWhatMariaDbsDo(long seed) throws SQLException {
    compare("generated_" + seed, new MySqlGenerator(seed).statements(100));
  }

  private static void compare(String database, List<String> script) throws SQLException {
    List<String> statements =
        new ArrayList<>(
            List.of("SET NAMES utf8mb4", "CREATE DATABASE " + database, "USE " + database));
    statements.addAll(script);
    statements.add("DROP DATABASE " + database);
    try (Connection mariaDb =
            DriverManager.getConnection(
                "jdbc:mysql://" + server.address() + "/?user=root" + StatementComparison.OPTIONS);
        Connection weft =
            DriverManager.getConnection(
                SharedCluster.get().processes().jdbcUrl(0) + StatementComparison.OPTIONS)) {
      assertThat(StatementComparison.differences(mariaDb, weft, statements).size())
          .as("statements that differ")
          .isZero();
    }
  }
}
