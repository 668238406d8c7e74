package dev.weft.ittests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs the SQL that the manual's pages show. */
@ExtendWith(SharedCluster.class)
class ManualTest {
  @Test
  void readme(TestCluster cluster) throws IOException, SQLException {
    assertThat(run(cluster, "README.md", "manual_readme")).containsExactly("NO\t24.90", "PT\tNULL");
  }

  @Test
  void sqlPage(TestCluster cluster) throws IOException, SQLException {
    assertThat(run(cluster, "docs/sql.md", "manual_sql"))
        .containsExactly("home\t2\t1", "shop\t1\t2");
  }

  @Test
  void securityPage(TestCluster cluster) throws IOException, SQLException {
    assertThat(run(cluster, "docs/security.md", "manual_security"))
        .contains("GRANT SELECT ON `sales`.* TO `analyst`@`%`");
  }

  /** The rows of the last statement in the page's block of SQL. */
  private static List<String> run(TestCluster cluster, String page, String database)
      throws IOException, SQLException {
    Matcher block =
        Pattern.compile("(?s)```sql\n(.*?)```").matcher(Files.readString(Path.of("..", page)));
    assertThat(block.find()).isTrue();
    List<String> statements = Splitter.on(";\n").omitEmptyStrings().splitToList(block.group(1));
    try (Connection connection = cluster.connect(0);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE DATABASE " + database);
      statement.execute("USE " + database);
      for (String sql : statements.subList(0, statements.size() - 1)) {
        statement.execute(sql);
      }
      return TestCluster.rows(connection, statements.getLast());
    }
  }
}
