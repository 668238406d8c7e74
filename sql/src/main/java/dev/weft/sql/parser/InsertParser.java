package dev.weft.sql.parser;

import dev.weft.block.error.WeftException;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Clauses;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.OnDuplicate;
import dev.weft.sql.tree.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Parses an INSERT. It reads nothing past VALUES or a format's name, so any text may follow them.
 */
final class InsertParser {

  private static final Pattern DUPLICATE =
      Pattern.compile("DUPLICATE", Pattern.CASE_INSENSITIVE | Pattern.LITERAL);

  private final Grammar grammar;
  private final TokenCursor cursor;

  InsertParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  Statement insert() {
    OnDuplicate.Mode mode =
        cursor.next().is("REPLACE") ? OnDuplicate.Mode.REPLACE : OnDuplicate.Mode.FAIL;
    cursor.acceptAny("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED");
    if (mode == OnDuplicate.Mode.FAIL && cursor.accept("IGNORE")) {
      mode = OnDuplicate.Mode.IGNORE;
    }
    if (!cursor.inMySql() || cursor.at("INTO")) {
      cursor.expect("INTO");
    }
    if (cursor.at("TABLE") && cursor.peek(1).isName() && !cursor.at("TABLE", "VALUES")) {
      cursor.next();
    }
    if (mode == OnDuplicate.Mode.FAIL
        && cursor.at("FUNCTION")
        && cursor.peek(2).is("(")
        && !cursor.at("FUNCTION", "VALUES")) {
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
    if (cursor.at("SET") || cursor.at("SELECT") || cursor.at("WITH") || cursor.at("(")) {
      String sql = cursor.sql();
      Dialect dialect = cursor.span(first).dialect();
      int end = updateStart(sql, dialect, cursor.at("SET"));
      if (end < sql.length()
          && new InsertParser(new Grammar(sql.substring(0, end), dialect)).insert()
              instanceof Statement.Insert rows) {
        return new Statement.Insert(sql, rows.head().withUpdate(sql.substring(end)));
      }
    }
    Map<String, String> hinted = Map.of();
    InsertHead.Source source;
    int start = cursor.peek().start();
    if (cursor.acceptAny("VALUES", "VALUE")) {
      source = new InsertHead.Source.Values();
      start = cursor.previous().end();
    } else if (columns.isEmpty() && cursor.accept("SET")) {
      List<Ddl.ColumnValue> values = cursor.commaSeparated(this::assignment);
      cursor.expectEnd();
      columns = values.stream().map(Ddl.ColumnValue::column).toList();
      SqlPrinter printer = new SqlPrinter(cursor.span(first).dialect());
      source =
          new InsertHead.Source.Row(
              values.stream()
                  .map(each -> printer.print(each.value().span()))
                  .collect(Collectors.joining(", ", "(", ")")));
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
            start,
            new OnDuplicate(mode, "")));
  }

  private List<String> columns() {
    if (!cursor.at("(")
        || cursor.at("(", "SELECT")
        || cursor.at("(", "WITH")
        || cursor.at("(", "(")
        || cursor.accept("(", "*", ")")
        || cursor.accept("(", ")")) {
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

  /**
   * Where ON DUPLICATE KEY UPDATE begins; the text's length if it has none.
   *
   * @param withAlias whether an AS outside of brackets begins it
   */
  static int updateStart(String sql, Dialect dialect, boolean withAlias) {
    if (!DUPLICATE.matcher(sql).find()) {
      return sql.length();
    }
    TokenCursor tokens = new TokenCursor(sql, dialect);
    int alias = sql.length();
    try {
      for (int depth = 0; !tokens.peek().endsStatement(); tokens.forgetTaken()) {
        if (depth == 0 && tokens.at("ON", "DUPLICATE", "KEY")) {
          return Math.min(alias, tokens.peek().start());
        }
        Token token = tokens.next();
        depth += token.nesting();
        alias = withAlias && depth == 0 && token.is("AS") ? token.start() : alias;
      }
    } catch (WeftException _) {
      // The reader of the rows meets the same error, and knows the row.
    }
    return sql.length();
  }

  OnDuplicate.Update update() {
    Token first = cursor.peek();
    String alias = cursor.accept("AS") ? cursor.name() : "";
    List<String> columns =
        !alias.isEmpty() && cursor.at("(") ? grammar.parenthesizedList(cursor::name) : List.of();
    cursor.expect("ON", "DUPLICATE", "KEY", "UPDATE");
    List<Ddl.ColumnValue> assignments = cursor.commaSeparated(this::assignment);
    return new OnDuplicate.Update(cursor.from(first), alias, columns, assignments);
  }

  Ddl.ColumnValue assignment() {
    Token first = cursor.peek();
    String column = cursor.name();
    while (cursor.accept(".")) {
      column = cursor.name();
    }
    cursor.expect("=");
    Expression value = grammar.expression();
    return new Ddl.ColumnValue(cursor.from(first), null, column, value);
  }
}
