package dev.weft.sql.parser;

import dev.weft.block.error.ErrorCode;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.OrderItem;
import dev.weft.sql.tree.Window;
import java.util.List;
import java.util.Set;

/** Parses OVER and WINDOW. */
final class WindowParser {

  private static final Set<String> CLAUSES =
      Set.of("PARTITION", "ORDER", "ROWS", "RANGE", "GROUPS");

  private final Grammar grammar;
  private final TokenCursor cursor;

  WindowParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  /** What follows OVER. */
  Window over() {
    if (cursor.at("(")) {
      return grammar.parenthesized(this::window);
    }
    Expression.Name name = grammar.simpleName();
    return new Window(name.span(), name, List.of(), List.of(), null);
  }

  Window.Named named() {
    Token first = cursor.peek();
    String name = cursor.name();
    cursor.expect("AS");
    Window window = grammar.parenthesized(this::window);
    return new Window.Named(cursor.from(first), name, window);
  }

  private Window window() {
    Token first = cursor.peek();
    Expression.Name base = first.isName() && !first.isAmong(CLAUSES) ? grammar.simpleName() : null;
    List<Expression> partition =
        cursor.accept("PARTITION", "BY") ? grammar.expressions.list() : List.of();
    List<OrderItem> order =
        cursor.accept("ORDER", "BY")
            ? cursor.commaSeparated(grammar.expressions::orderItem)
            : List.of();
    Window.Frame frame =
        cursor.acceptAny("ROWS", "RANGE", "GROUPS") ? frame(cursor.previous()) : null;
    if (cursor.at("EXCLUDE")) {
      throw grammar.unsupported("EXCLUDE in a window's frame");
    }
    return new Window(cursor.from(first), base, partition, order, frame);
  }

  private Window.Frame frame(Token unit) {
    boolean between = cursor.accept("BETWEEN");
    Window.Edge start = edge();
    if (between) {
      cursor.expect("AND");
    }
    Window.Edge end = between ? edge() : new Window.Edge(start.span(), 0, null);
    if ((start.distance() == null && start.direction() > 0)
        || (end.distance() == null && end.direction() < 0)) {
      throw cursor.error(
          unit,
          ErrorCode.SYNTAX_ERROR,
          "A frame cannot start at UNBOUNDED FOLLOWING, or end at UNBOUNDED PRECEDING");
    }
    return new Window.Frame(cursor.from(unit), unit.keyword(), start, end);
  }

  private Window.Edge edge() {
    Token first = cursor.peek();
    if (cursor.accept("CURRENT", "ROW")) {
      return new Window.Edge(cursor.from(first), 0, null);
    }
    Expression distance = cursor.accept("UNBOUNDED") ? null : grammar.expressions.arithmetic();
    boolean preceding = cursor.accept("PRECEDING");
    if (!preceding) {
      cursor.expect("FOLLOWING");
    }
    return new Window.Edge(cursor.from(first), preceding ? -1 : 1, distance);
  }
}
