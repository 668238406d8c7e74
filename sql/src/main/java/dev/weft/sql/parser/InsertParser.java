package dev.weft.sql.parser;

import dev.weft.sql.Span;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Clauses;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Parses an INSERT. It reads nothing past VALUES or a format's name, so any text may follow them.
 */
final class InsertParser {

  private final Grammar grammar;
  private final TokenCursor cursor;

  InsertParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  Statement insert() {
    cursor.expect("INSERT", "INTO");
    if (cursor.at("TABLE") && cursor.peek(1).isName() && !cursor.at("TABLE", "VALUES")) {
      cursor.next();
    }
    if (cursor.at("FUNCTION") && cursor.peek(2).is("(") && !cursor.at("FUNCTION", "VALUES")) {
      return export();
    }
    Expression.Name table = grammar.qualifiedName();
    List<String> columns = columns();
    Token first = cursor.peek();
    List<Expression.SettingsClause> settings = new ArrayList<>(0);
    if (first.is("SETTINGS")) {
      settings.add(grammar.settings());
    }
    if (cursor.at("FROM", "INFILE")) {
      return file();
    }
    Map<String, String> hinted = Map.of();
    InsertHead.Source source;
    int start = cursor.peek().start();
    if (cursor.acceptAny("VALUES", "VALUE")) {
      source = new InsertHead.Source.Values();
      start = cursor.previous().end();
    } else if (cursor.accept("FORMAT")) {
      source = new InsertHead.Source.Format(cursor.name());
      start = afterFormatName(cursor.sql(), cursor.previous().end());
    } else if (cursor.at("SELECT") || cursor.at("WITH") || cursor.at("(")) {
      Statement.Select select = new ReadingParser(grammar).select();
      source = new InsertHead.Source.Select(select);
      settings.addAll(select.clauses().written());
      hinted = select.clauses().hinted();
    } else {
      throw cursor.unexpected("VALUES, FORMAT or SELECT");
    }
    return new Statement.Insert(
        cursor.sql(),
        new InsertHead(
            table,
            columns,
            new Clauses(cursor.from(first), settings, hinted, null),
            source,
            start));
  }

  private List<String> columns() {
    if (!cursor.at("(")
        || cursor.at("(", "SELECT")
        || cursor.at("(", "WITH")
        || cursor.at("(", "(")
        || cursor.accept("(", "*", ")")) {
      return List.of();
    }
    // The columns of a Nested have a dot in their names.
    return grammar.parenthesizedList(() -> String.join(".", grammar.qualifiedName().parts()));
  }

  private Statement file() {
    Token from = cursor.next();
    cursor.next();
    String path = cursor.string("a file's name in single quotes after INFILE");
    Span clause = cursor.from(from);
    boolean namesFormat = false;
    while (!cursor.peek().endsStatement()) {
      namesFormat |= cursor.next().is("FORMAT");
    }
    return new Statement.InsertFile(clause, path, namesFormat);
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

  private Statement export() {
    Token first = cursor.next();
    Expression.Call function = grammar.calls.plainCall();
    if (cursor.at("PARTITION", "BY")) {
      throw grammar.unsupported("PARTITION BY in INSERT INTO FUNCTION");
    }
    List<Expression.SettingsClause> settings = new ArrayList<>();
    if (cursor.at("SETTINGS")) {
      settings.add(grammar.settings());
    }
    if (!cursor.at("SELECT") && !cursor.at("WITH") && !grammar.queries.atQuery(1)) {
      throw grammar.unsupported("INSERT INTO FUNCTION with anything but a query");
    }
    Statement.Select select = new ReadingParser(grammar).select();
    settings.addAll(select.clauses().written());
    return new Statement.Export(
        function,
        select,
        new Clauses(cursor.from(first), settings, select.clauses().hinted(), null));
  }
}
