package dev.weft.bench.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.bench.workload.Workload;
import dev.weft.bench.workload.WorkloadTable;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * DuckDB, set to mean what Weft's MySQL dialect means: NULLs sort first, and division by zero is
 * NULL. It is for one thread at a time.
 *
 * <pre>
 * oracle.expect(sql).mismatch(Answer.of(connection, sql))   // empty if the answer is right
 * </pre>
 */
public final class DuckDbOracle implements AutoCloseable {
  private static final String MYSQL_NULL_ORDER = "NULLS_FIRST_ON_ASC_LAST_ON_DESC";

  /** Two runs of one float sum may differ in their last digits. */
  private static final MathContext STABLE_DIGITS = new MathContext(9);

  private final Connection connection;

  private DuckDbOracle(String location) throws SQLException {
    connection = DriverManager.getConnection("jdbc:duckdb:" + location);
    execute("SET autoinstall_known_extensions = false");
    execute("SET ieee_floating_point_ops = false");
    sortNulls(MYSQL_NULL_ORDER);
  }

  public static DuckDbOracle inMemory() throws SQLException {
    return new DuckDbOracle("");
  }

  /** Opens or creates a DuckDB database file. */
  public static DuckDbOracle open(Path file) throws SQLException {
    return new DuckDbOracle(file.toAbsolutePath().toString());
  }

  /** Runs statements in DuckDB's own dialect. */
  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Creates and fills the workload's tables, in the current schema. */
  public void load(Workload workload) throws SQLException {
    for (WorkloadTable table : workload.tables()) {
      execute(
          table.fields().stream()
              .map(field -> field.name() + " " + typeName(field.type()))
              .collect(Collectors.joining(", ", "CREATE TABLE " + table.name() + " (", ")")));
      try (DuckDBAppender appender =
          connection.unwrap(DuckDBConnection.class).createAppender(table.name())) {
        for (Block block : table.blocks()) {
          append(appender, Field.types(table.fields()), block);
        }
      }
    }
    execute("CHECKPOINT");
  }

  private static String typeName(Type type) {
    return switch (type.bare()) {
      case Type.Int(int bits, _) -> bits == Long.SIZE ? "BIGINT" : "INTEGER";
      case Type.Date32 _ -> "DATE";
      default -> type.bare().sql();
    };
  }

  private static void append(DuckDBAppender appender, List<Type> types, Block block)
      throws SQLException {
    long[][] numbers = new long[types.size()][];
    Arrays.setAll(
        numbers,
        index ->
            types.get(index).width() == 0
                ? new long[0]
                : Columns.widen(types.get(index), block.column(index)));
    for (int row = 0; row < block.rows(); row++) {
      appender.beginRow();
      for (int index = 0; index < types.size(); index++) {
        Column column = block.column(index);
        if (column.nullAt(row)) {
          appender.appendNull();
        } else if (column instanceof BytesColumn text) {
          appender.append(new String(text.data(), text.offsets()[row], text.length(row), UTF_8));
        } else {
          long stored = numbers[index][row];
          switch (types.get(index).bare()) {
            case Type.Decimal(_, int scale) -> appender.append(BigDecimal.valueOf(stored, scale));
            case Type.Date _, Type.Date32 _ -> appender.append(LocalDate.ofEpochDay(stored));
            case Type.Int(int bits, _) when bits == Integer.SIZE -> appender.append((int) stored);
            default -> appender.append(stored);
          }
        }
      }
      appender.endRow();
    }
  }

  /** DuckDB's own answer to a query in the MySQL dialect. */
  public Answer answer(String sql, Duration timeout) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(Math.toIntExact(timeout.toSeconds()));
      try (ResultSet result = statement.executeQuery(DuckDbText.of(sql).whole())) {
        return Answer.of(result);
      }
    }
  }

  /** The set of correct answers to a query in the MySQL dialect. */
  public Expectation expect(String sql) throws SQLException {
    DuckDbText text = DuckDbText.of(sql);
    List<Answer> ties = text.ordered() ? ties(text) : List.of(Answer.of(connection, text.body()));
    return new Expectation(ties, text.offset(), text.limit());
  }

  /** The same, for a system that sorts NULLs last, as ClickHouse does. */
  public Expectation expectWithNullsLast(String sql) throws SQLException {
    sortNulls("NULLS_LAST");
    try {
      return expect(sql);
    } finally {
      sortNulls(MYSQL_NULL_ORDER);
    }
  }

  private void sortNulls(String order) throws SQLException {
    execute("SET default_null_order = '" + order + "'");
  }

  /**
   * The runs of rows that tie, in order. The sort keys need not be among the columns, so the query
   * runs twice with its ties broken in opposite ways: a run ends wherever both have given the same
   * rows so far.
   */
  private List<Answer> ties(DuckDbText text) throws SQLException {
    int columns;
    try (PreparedStatement statement = connection.prepareStatement(text.body())) {
      columns = statement.getMetaData().getColumnCount();
    }
    List<Answer> ties = new ArrayList<>();
    try (Statement first = connection.createStatement();
        Statement second = connection.createStatement();
        ResultSet rising = first.executeQuery(text.withTiesSorted(columns, "ASC NULLS FIRST"));
        ResultSet falling = second.executeQuery(text.withTiesSorted(columns, "DESC NULLS LAST"))) {
      Map<List<@Nullable Object>, Integer> surplus = new HashMap<>();
      List<List<@Nullable Object>> run = new ArrayList<>();
      long wanted = text.offset() + text.limit();
      while (wanted > 0 && rising.next() && falling.next()) {
        run.add(Answer.row(rising, columns));
        count(surplus, run.getLast(), 1);
        count(surplus, Answer.row(falling, columns), -1);
        if (surplus.isEmpty()) {
          ties.add(new Answer(run));
          wanted -= run.size();
          run = new ArrayList<>();
        }
      }
      if (!run.isEmpty()) {
        throw new SQLException("DuckDB's rows differ from one run of the query to the next");
      }
    }
    return ties;
  }

  private static void count(
      Map<List<@Nullable Object>, Integer> counts, List<@Nullable Object> row, int change) {
    List<@Nullable Object> key = new ArrayList<>(row);
    key.replaceAll(
        value ->
            value instanceof Double number && Double.isFinite(number)
                ? BigDecimal.valueOf(number).round(STABLE_DIGITS).stripTrailingZeros()
                : value);
    counts.merge(key, change, (left, right) -> left + right == 0 ? null : left + right);
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
