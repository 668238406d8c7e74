package dev.weft.ittests.browse;

import dev.weft.ittests.sql.SqlFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each {@link SqlFile} under {@code browse} in one session of {@link Shop}. Those named after
 * a tool replay what it sends. The answers follow from the tables' definitions and MySQL's manual.
 * Rows are in order, a line break in a value starts a line, and there are two more markers:
 *
 * <pre>
 * ---- headed     the columns' names come before the rows
 * ---- includes   some of the rows
 * </pre>
 *
 * An error's message follows its number.
 */
class ScriptsTest {
  static List<Path> scripts() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("src/test/resources/browse"))) {
      return files.sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("scripts")
  void answers(Path script) throws IOException, SQLException {
    SoftAssertions softly = new SoftAssertions();
    try (Connection connection = Shop.connect("mariadb", "tinyInt1isBit=false");
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (SqlFile.Block block : SqlFile.read(script).blocks()) {
        List<String> lines = run(statement, block);
        String sql = script.getFileName() + ": " + block.sql();
        switch (block.marker()) {
          case "---- error" ->
              softly
                  .assertThat(String.join("\n", lines))
                  .as(sql)
                  .containsPattern("^ERROR .*" + block.expected().getFirst());
          case "---- includes" -> softly.assertThat(lines).as(sql).containsAll(block.expected());
          default -> softly.assertThat(lines).as(sql).isEqualTo(block.expected());
        }
      }
    }
    softly.assertAll();
  }

  private static List<String> run(Statement statement, SqlFile.Block block) {
    List<String> lines = new ArrayList<>();
    try {
      for (String sql : block.statements()) {
        if (statement.execute(sql) && !block.marker().isEmpty()) {
          ResultSet rows = statement.getResultSet();
          if (block.marker().equals("---- headed")) {
            lines.add(headings(rows.getMetaData()));
          }
          Shop.lines(rows)
              .forEach(
                  row -> lines.addAll(row.isEmpty() ? List.of("(empty)") : row.lines().toList()));
        }
      }
    } catch (SQLException failure) {
      return List.of(
          "ERROR "
              + failure.getErrorCode()
              + " "
              + failure.getMessage().replaceFirst("^\\(conn=\\d+\\) ", ""));
    }
    return lines;
  }

  private static String headings(ResultSetMetaData columns) throws SQLException {
    StringJoiner names = new StringJoiner("|");
    for (int column = 1; column <= columns.getColumnCount(); column++) {
      names.add(columns.getColumnLabel(column));
    }
    return names.toString();
  }
}
