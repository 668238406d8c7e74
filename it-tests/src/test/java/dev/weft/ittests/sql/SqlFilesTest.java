package dev.weft.ittests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.oracle.DuckDbOracle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs each {@link SqlFile} under two sets of {@link Switches}, with the whole cluster in this
 * process. {@code ./verify sql NAME}, or {@code -Dsql.only=NAME}, runs one file under all sets, and
 * {@code -Dsql.rewrite} first fills in DuckDB's rows.
 */
class SqlFilesTest {
  private static final String ONLY = System.getProperty("sql.only", "");

  private static SharedEngineCluster cluster;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    cluster = new SharedEngineCluster(folder);
    cluster.start();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @TestFactory
  Stream<DynamicTest> files() throws IOException {
    return each(
        (switches, database) -> switches.inOneProcess(cluster, database),
        ONLY.isEmpty() ? new Switches[] {Switches.DEFAULTS, Switches.SPILLED} : Switches.values());
  }

  static Stream<DynamicTest> each(Switches.Opener opener, Switches... all) throws IOException {
    try (Stream<Path> paths = Files.list(Path.of("src/test/resources/sql"))) {
      List<Path> chosen =
          paths.filter(path -> path.getFileName().toString().startsWith(ONLY)).sorted().toList();
      assertThat(chosen).as("the files whose names start with '%s'", ONLY).isNotEmpty();
      return chosen.stream()
          .map(
              path ->
                  DynamicTest.dynamicTest(
                      path.getFileName().toString(),
                      () -> run(checkedByDuckDb(SqlFile.read(path)), opener, all)));
    }
  }

  private static SqlFile checkedByDuckDb(SqlFile file) throws SQLException, IOException {
    List<SqlFile.Block> blocks = new ArrayList<>();
    try (DuckDbOracle oracle = DuckDbOracle.inMemory()) {
      boolean needed = file.blocks().stream().anyMatch(block -> block.marker().equals("----"));
      for (SqlFile.Block block : file.blocks()) {
        for (String statement :
            needed && block.marker().isEmpty() ? block.statements() : List.<String>of()) {
          if (!statement.startsWith("SET ")) {
            oracle.execute(forDuckDb(statement));
          }
        }
        blocks.add(
            block.marker().equals("----")
                ? block.expecting(
                    SqlFile.lines(block.sql(), oracle.answer(block.sql(), Duration.ofMinutes(1))))
                : block);
      }
    }
    SqlFile checked = new SqlFile(file.path(), blocks);
    if (System.getProperty("sql.rewrite") != null) {
      checked.write();
    } else {
      assertThat(file.blocks())
          .as("the rows in %s, against DuckDB's", file.path())
          .containsExactlyElementsOf(blocks);
    }
    return checked;
  }

  private static String forDuckDb(String statement) {
    return statement
        .replaceAll("(?s) ENGINE = .*", "")
        .replaceAll("(Nullable|LowCardinality)\\((\\w+(\\([^)]*\\))?)\\)", "$2")
        .replaceAll("\\bInt8\\b", "TINYINT")
        .replace("Float64", "DOUBLE")
        .replace("Date32", "DATE")
        .replaceAll("DateTime64\\(\\d\\)", "TIMESTAMP");
  }

  private static void run(SqlFile file, Switches.Opener opener, Switches... all)
      throws SQLException {
    try (SqlSession session = opener.open(Switches.DEFAULTS, "default")) {
      session.execute("DROP DATABASE IF EXISTS " + file.database());
      session.execute("CREATE DATABASE " + file.database());
    }
    Map<Switches, SqlSession> sessions = new EnumMap<>(Switches.class);
    SoftAssertions softly = new SoftAssertions();
    try {
      for (Switches switches : all) {
        sessions.put(switches, opener.open(switches, file.database()));
      }
      for (SqlFile.Block block : file.blocks()) {
        if (block.marker().isEmpty()) {
          execute(block, sessions);
        } else {
          sessions.entrySet().stream()
              .flatMap(
                  session ->
                      fault(block, session.getValue())
                          .map(fault -> block.sql() + "\n under " + session.getKey() + ": " + fault)
                          .stream())
              .findFirst()
              .ifPresent(softly::fail);
        }
      }
    } finally {
      for (SqlSession session : sessions.values()) {
        session.close();
      }
    }
    softly.assertAll();
  }

  private static void execute(SqlFile.Block block, Map<Switches, SqlSession> sessions)
      throws SQLException {
    for (String sql : block.statements()) {
      for (SqlSession session :
          sql.startsWith("SET ") ? sessions.values() : List.of(sessions.get(Switches.DEFAULTS))) {
        session.execute(sql);
      }
    }
  }

  private static Optional<String> fault(SqlFile.Block block, SqlSession session) {
    boolean error = block.marker().equals("---- error");
    try {
      List<String> rows = SqlFile.lines(block.sql(), session.answer(block.sql()));
      return !error && rows.equals(session.expected(block))
          ? Optional.empty()
          : Optional.of(rows + " instead of " + block.expected());
    } catch (SQLException failure) {
      boolean expected =
          error
              && Pattern.compile(block.expected().getFirst()).matcher(failure.getMessage()).find();
      return expected ? Optional.empty() : Optional.of(failure.getMessage());
    }
  }
}
