package dev.weft.plan.statement;

import dev.weft.block.error.ErrorCode;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An INSERT, up to its rows.
 *
 * @param database null for the session's
 * @param columns empty for all
 * @param settings those before the rows, and those that end a SELECT
 * @param dataStart the offset in the text where the rows, or the SELECT, begin
 */
public record InsertHead(
    @Nullable String database,
    String table,
    List<String> columns,
    Map<String, String> settings,
    Source source,
    int dataStart) {

  public sealed interface Source {
    record Values() implements Source {}

    record Format(String name) implements Source {}

    /** The query has blanks where the head was, so that positions hold, and no trailing clauses. */
    record Select(String sql) implements Source {}
  }

  /** Reads nothing past VALUES or a format's name, so any text may follow them. */
  public static InsertHead parse(String sql, Dialect dialect) {
    TokenCursor cursor = new TokenCursor(sql, dialect);
    cursor.expect("INSERT", "INTO");
    if (cursor.at("TABLE") && cursor.peek(1).isName() && !cursor.at("TABLE", "VALUES")) {
      cursor.next();
    }
    if (cursor.at("FUNCTION") && cursor.peek(2).is("(") && !cursor.at("FUNCTION", "VALUES")) {
      throw cursor.error(
          cursor.peek(), ErrorCode.NOT_IMPLEMENTED, "INSERT INTO FUNCTION is not supported");
    }
    String database = null;
    String table = cursor.name();
    if (cursor.accept(".")) {
      database = table;
      table = cursor.name();
    }
    List<String> columns = columns(cursor);
    Map<String, String> settings = new HashMap<>();
    if (cursor.accept("SETTINGS")) {
      settings.putAll(Clauses.settings(cursor));
    }
    Source source;
    int start;
    if (cursor.accept("VALUES") || cursor.accept("VALUE")) {
      source = new Source.Values();
      start = cursor.previous().end();
    } else if (cursor.accept("FORMAT")) {
      source = new Source.Format(cursor.name());
      start = afterFormatName(sql, cursor.previous().end());
    } else if (cursor.at("SELECT") || cursor.at("WITH") || cursor.at("(")) {
      start = cursor.peek().start();
      Statement.Query query = Statements.query(cursor);
      settings.putAll(query.clauses().settings());
      String blanks = sql.substring(0, start).replaceAll("[^\n]", " ");
      source = new Source.Select(blanks + query.sql().substring(start));
    } else {
      throw cursor.unexpected("VALUES, FORMAT or SELECT");
    }
    return new InsertHead(database, table, columns, Map.copyOf(settings), source, start);
  }

  private static List<String> columns(TokenCursor cursor) {
    List<String> columns = new ArrayList<>();
    boolean query = cursor.at("(", "SELECT") || cursor.at("(", "WITH") || cursor.at("(", "(");
    if (!query && !cursor.accept("(", "*", ")") && cursor.accept("(")) {
      do {
        // The columns of a Nested have a dot in their names.
        String name = cursor.name();
        columns.add(cursor.accept(".") ? name + "." + cursor.name() : name);
      } while (cursor.accept(","));
      cursor.expect(")");
    }
    return List.copyOf(columns);
  }

  /** ClickHouse's rule: the data begins after any spaces and at most one line break. */
  private static int afterFormatName(String sql, int nameEnd) {
    int offset = nameEnd;
    while (offset < sql.length() && " \t\f".indexOf(sql.charAt(offset)) >= 0) {
      offset++;
    }
    offset += sql.startsWith("\r", offset) ? 1 : 0;
    return offset + (sql.startsWith("\n", offset) ? 1 : 0);
  }
}
