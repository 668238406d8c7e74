package dev.weft.ittests.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import dev.weft.bench.oracle.Answer;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.servers.MariaDbServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Asks Weft and a real MariaDB the queries under {@code mariadb/}, on the tables of {@code
 * mysql.test}, which both make with MySQL's types and the default collation. It also checks that
 * file's recorded rows, for which the text is ClickHouse's String, and MariaDB's is binary. {@code
 * -Dsql.rewrite} records them anew.
 */
@Tag("full")
@Tag("mariadb")
class MariaDbComparisonTest {
  private static final Path RECORDED = Path.of("src/test/resources/sql/mysql.test");
  private static final List<String> TOOLS =
      List.of("tableau", "metabase", "superset", "grafana", "power-bi", "dbeaver");
  private static final Set<Integer> NUMBERS =
      Set.of(Types.DECIMAL, Types.DOUBLE, Types.REAL, Types.BIGINT, Types.INTEGER);

  private static final Pattern GROUPS =
      Pattern.compile("(?i)GROUP BY|DISTINCT|UNION|\\b(MIN|MAX)\\(");

  /** A sum of doubles depends on the order of its terms. */
  private static final BigDecimal DOUBLE_ERROR = new BigDecimal("1e-13");

  private record Cell(String text, int type) {
    @Override
    public String toString() {
      return text;
    }
  }

  private static MariaDbServer server;
  private static Connection mariaDb;
  private static Connection weft;

  @BeforeAll
  static void load(@TempDir Path folder) throws Exception {
    server = new MariaDbServer(folder);
    mariaDb = server.connect();
    weft = SharedCluster.get().connect(0);
    inBoth("CREATE DATABASE compared");
    inBoth("USE compared");
    for (String sql : SqlFile.read(RECORDED).blocks().getFirst().statements()) {
      inBoth(MariaDbServer.translated(sql));
    }
  }

  @AfterAll
  static void stop() throws SQLException {
    try (MariaDbServer _ = server;
        Connection _ = mariaDb;
        Connection _ = weft) {
      inBoth("DROP DATABASE compared");
    }
  }

  @Test
  void recordedRowsAreMariaDbs() throws IOException, SQLException {
    SqlFile file = SqlFile.read(RECORDED);
    List<SqlFile.Block> blocks = new ArrayList<>();
    try (Connection binary = server.connect();
        Statement statement = binary.createStatement()) {
      statement.execute("CREATE DATABASE recorded COLLATE utf8mb4_nopad_bin");
      statement.execute("USE recorded");
      for (String sql : file.blocks().getFirst().statements()) {
        statement.execute(MariaDbServer.translated(sql));
      }
      for (SqlFile.Block block : file.blocks()) {
        if (block.sql().startsWith("SET ")) {
          statement.execute(block.statements().getFirst());
        }
        blocks.add(
            block.marker().equals("---- mariadb")
                ? block.expecting(SqlFile.lines(block.sql(), Answer.of(binary, block.sql())))
                : block);
      }
    }
    if (System.getProperty("sql.rewrite") != null) {
      new SqlFile(RECORDED, blocks).write();
    } else {
      assertThat(file.blocks()).containsExactlyElementsOf(blocks);
    }
  }

  @Test
  void queriesOfBiTools() throws IOException, SQLException {
    List<String> statements = new ArrayList<>();
    for (String tool : TOOLS) {
      statements.addAll(statements(tool));
    }
    assertThat(compare(statements)).isGreaterThanOrEqualTo(300);
  }

  @Test
  void functions() throws IOException, SQLException {
    assertThat(compare(statements("functions"))).isPositive();
  }

  /** The number of distinct queries. */
  private static long compare(List<String> statements) throws SQLException {
    inBoth("SET time_zone = '+00:00'");
    List<String> faults = new ArrayList<>();
    for (String sql : statements) {
      if (sql.startsWith("SET ")) {
        inBoth(sql);
        continue;
      }
      try {
        difference(rows(mariaDb, sql), rows(weft, sql), SqlFile.isOrdered(sql))
            .ifPresent(fault -> faults.add(sql + "\n  " + fault));
      } catch (SQLException failure) {
        faults.add(sql + "\n  " + failure.getMessage());
      }
    }
    long queries = statements.stream().filter(sql -> !sql.startsWith("SET ")).distinct().count();
    System.out.println(queries + " distinct queries were compared with MariaDB");
    assertThat(String.join("\n", faults)).isEmpty();
    return queries;
  }

  private static Optional<String> difference(
      List<List<Cell>> expected, List<List<Cell>> actual, boolean ordered) {
    List<List<Cell>> unmatched = new ArrayList<>(actual);
    List<List<Cell>> missing = new ArrayList<>();
    for (List<Cell> row : expected) {
      IntStream.range(0, ordered ? Math.min(1, unmatched.size()) : unmatched.size())
          .filter(index -> isSame(row, unmatched.get(index)))
          .findFirst()
          .ifPresentOrElse(unmatched::remove, () -> missing.add(row));
    }
    return missing.isEmpty() && unmatched.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "only MariaDB has "
                + missing.stream().limit(3).toList()
                + "\n  only Weft has "
                + unmatched.stream().limit(3).toList());
  }

  private static boolean isSame(List<Cell> expected, List<Cell> actual) {
    return expected.size() == actual.size()
        && IntStream.range(0, expected.size())
            .allMatch(column -> isSame(expected.get(column), actual.get(column)));
  }

  /** The same text; or a double, or a time's fraction, that differs only in the digits it shows. */
  private static boolean isSame(Cell expected, Cell actual) {
    if (expected.text().equals(actual.text())) {
      return true;
    }
    if (expected.text().equals("NULL") || actual.text().equals("NULL")) {
      return false;
    }
    if (!NUMBERS.contains(expected.type()) || !NUMBERS.contains(actual.type())) {
      return withoutZeroFraction(expected.text()).equals(withoutZeroFraction(actual.text()));
    }
    BigDecimal number = new BigDecimal(expected.text());
    BigDecimal printed = number.scale() > 0 ? number.ulp().divide(BigDecimal.TWO) : BigDecimal.ZERO;
    BigDecimal allowed =
        actual.type() == Types.DOUBLE
            ? number
                .abs()
                .multiply(DOUBLE_ERROR)
                .add(
                    expected.type() == Types.DOUBLE && !hasFixedDigits(number, actual)
                        ? BigDecimal.ZERO
                        : printed)
            : BigDecimal.ZERO;
    return number.subtract(new BigDecimal(actual.text())).abs().compareTo(allowed) <= 0;
  }

  /** MariaDB prints some doubles, such as STD's, with 4 or more digits after the point. */
  private static boolean hasFixedDigits(BigDecimal expected, Cell actual) {
    return expected.scale() >= 4 && expected.scale() < new BigDecimal(actual.text()).scale();
  }

  private static String withoutZeroFraction(String text) {
    return text.replaceFirst("(:\\d\\d)\\.0+$", "$1");
  }

  private static List<List<Cell>> rows(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      // Any of a group's spellings may stand for it.
      boolean groups = GROUPS.matcher(sql).find();
      List<List<Cell>> rows = new ArrayList<>();
      try (ResultSet result = statement.executeQuery(sql)) {
        while (result.next()) {
          List<Cell> row = new ArrayList<>();
          for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            byte[] text = result.getBytes(column);
            row.add(
                new Cell(
                    text == null
                        ? "NULL"
                        : groups
                            ? Ascii.toUpperCase(new String(text, UTF_8))
                            : new String(text, UTF_8),
                    result.getMetaData().getColumnType(column)));
          }
          rows.add(row);
        }
      }
      return rows;
    }
  }

  private static void inBoth(String sql) throws SQLException {
    try (Statement first = mariaDb.createStatement();
        Statement second = weft.createStatement()) {
      first.execute(sql);
      second.execute(sql);
    }
  }

  private static List<String> statements(String name) throws IOException {
    return MariaDbScripts.statements(Path.of("src/test/resources/mariadb", name + ".sql"));
  }
}
