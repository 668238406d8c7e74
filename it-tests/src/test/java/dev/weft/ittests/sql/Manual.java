package dev.weft.ittests.sql;

import dev.weft.ittests.TestCluster;
import dev.weft.sql.Dialect;
import dev.weft.sql.text.Scripts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The SQL that the manual's pages show. */
public final class Manual {
  private static final Pattern BLOCK = Pattern.compile("(?s)```sql\n(.*?)```");

  private Manual() {}

  /** The statements of all its blocks. The page is named from the project's root. */
  public static List<String> statements(String page) throws IOException {
    return BLOCK
        .matcher(Files.readString(Path.of("..", page)))
        .results()
        .flatMap(block -> Scripts.split(block.group(1), Dialect.MYSQL).stream())
        .toList();
  }

  /** Runs them in a new database, and gives the rows of all that have any. */
  public static List<String> run(TestCluster cluster, String database, List<String> statements)
      throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Connection connection = cluster.connect(0);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE DATABASE " + database);
      statement.execute("USE " + database);
      for (String sql : statements) {
        if (statement.execute(sql)) {
          rows.addAll(TestCluster.rows(statement.getResultSet()));
        }
      }
    }
    return rows;
  }
}
