package dev.weft.ittests.sql;

import com.google.common.base.Splitter;
import dev.weft.bench.oracle.Answer;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A file of SQL tests: blocks with blank lines between them. A block is statements, each ending in
 * a semicolon, or a query, a line that starts with {@code ----}, and what it gives:
 *
 * <pre>
 * ----            rows, with | between values. DuckDB must give them too
 * ---- mariadb    rows recorded from MariaDB, which {@link MariaDbComparisonTest} checks
 * ---- reasoned   rows that follow from the stated meaning, where DuckDB has another or lacks the syntax
 * ---- error      a regular expression for a part of the message
 * </pre>
 *
 * Rows are in order if the query has an outermost ORDER BY, and otherwise sorted as text.
 */
public record SqlFile(Path path, List<SqlFile.Block> blocks) {
  private static final MathContext FLOAT_DIGITS = new MathContext(12);

  /** The marker is empty for statements. */
  public record Block(List<String> comments, String sql, String marker, List<String> expected) {
    public List<String> statements() {
      return Splitter.onPattern(";(\n|$)").omitEmptyStrings().splitToList(sql);
    }

    /** ClickHouse's clients have no NULL array or map, so comments may give them other rows. */
    List<String> expectedByHttp() {
      String mark = "# by HTTP: ";
      List<String> own =
          comments.stream()
              .filter(line -> line.startsWith(mark))
              .map(line -> line.substring(mark.length()))
              .toList();
      return own.isEmpty() ? expected : own;
    }

    Block expecting(List<String> rows) {
      return new Block(comments, sql, marker, rows);
    }

    String text() {
      return Stream.of(comments, List.of(sql, marker), expected)
          .flatMap(List::stream)
          .filter(line -> !line.isEmpty())
          .collect(Collectors.joining("\n", "", "\n"));
    }
  }

  public static SqlFile read(Path path) throws IOException {
    List<Block> blocks = new ArrayList<>();
    for (String text : Splitter.on("\n\n").split(Files.readString(path).strip())) {
      List<String> lines = text.lines().toList();
      List<String> comments = lines.stream().takeWhile(line -> line.startsWith("#")).toList();
      int marker = (int) lines.stream().takeWhile(line -> !line.startsWith("----")).count();
      blocks.add(
          new Block(
              comments,
              String.join("\n", lines.subList(comments.size(), marker)),
              marker < lines.size() ? lines.get(marker) : "",
              lines.stream().skip(marker + 1L).toList()));
    }
    return new SqlFile(path, blocks);
  }

  void write() throws IOException {
    Files.writeString(path, blocks.stream().map(Block::text).collect(Collectors.joining("\n")));
  }

  String database() {
    return "sql_" + path.getFileName().toString().replace(".test", "").replace('-', '_');
  }

  /** An answer as the file writes it. */
  static List<String> lines(String query, Answer answer) {
    Stream<String> lines =
        answer.rows().stream()
            .map(row -> row.stream().map(SqlFile::text).collect(Collectors.joining("|")));
    return (isOrdered(query) ? lines : lines.sorted()).toList();
  }

  static boolean isOrdered(String query) {
    return Parser.statement(query, Dialect.MYSQL) instanceof Statement.Select select
        && select
            .query()
            .outermost()
            .anyMatch(part -> part instanceof Query.Ordered ordered && !ordered.order().isEmpty());
  }

  private static String text(Object value) {
    return switch (value) {
      case null -> "NULL";
      case BigDecimal number -> number.stripTrailingZeros().toPlainString();
      case Double number when Double.isFinite(number) ->
          text(BigDecimal.valueOf(number).round(FLOAT_DIGITS));
      case LocalDateTime time ->
          time.toString()
              .replace("T00:00", "")
              .replaceFirst("^(.{10}):", "$1 00:00:")
              .replace('T', ' ');
      default -> value.toString().isEmpty() ? "(empty)" : value.toString();
    };
  }
}
