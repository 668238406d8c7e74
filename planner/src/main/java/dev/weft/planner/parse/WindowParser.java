package dev.weft.planner.parse;

import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.Names;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Parses OVER and WINDOW. A named window is parsed anew from its text wherever it is used. */
final class WindowParser {
  /** The token at which a named window's parenthesis opens. */
  record Definition(int mark) {}

  private record Window(List<Term> partition, List<Term> order, Form.Frame frame) {}

  private final Tokens tokens;
  private final TokenCursor cursor;
  private final ExpressionParser expressions;
  private Map<String, Definition> definitions = Map.of();

  WindowParser(Tokens tokens, ExpressionParser expressions) {
    this.tokens = tokens;
    this.cursor = tokens.cursor;
    this.expressions = expressions;
  }

  /** Hides the enclosing query's windows, and returns them. */
  Map<String, Definition> openScope() {
    Map<String, Definition> outer = definitions;
    definitions = Map.of();
    return outer;
  }

  void closeScope(Map<String, Definition> outer) {
    definitions = outer;
  }

  /**
   * Finds the WINDOW clause of the SELECT that has just begun, since its list uses the names first.
   */
  void readDefinitionsAhead() {
    definitions = new HashMap<>();
    int level = 0;
    boolean inClause = false;
    for (int ahead = 0; level >= 0; ahead++) {
      Token token = cursor.peek(ahead);
      if (token.kind() == Token.Kind.END || (level == 0 && token.is("SELECT"))) {
        return;
      }
      level += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      if (level == 0
          && (token.is("WINDOW") || (inClause && token.is(",")))
          && cursor.peek(ahead + 2).is("AS")) {
        inClause = true;
        definitions.put(cursor.peek(ahead + 1).text(), new Definition(cursor.mark() + ahead + 3));
      }
    }
  }

  void skipDefinitions() {
    if (cursor.accept("WINDOW")) {
      tokens.commaSeparated(
          () -> {
            cursor.name();
            cursor.expect("AS");
            return tokens.parenthesized(this::window);
          });
    }
  }

  Term over(Term call) {
    Window window = cursor.at("(") ? tokens.parenthesized(this::window) : named();
    List<Term> operands =
        Stream.of(List.of(call), window.partition(), window.order()).flatMap(List::stream).toList();
    return new Term(
        new Form.Over(window.partition().size(), window.frame()), operands, call.place());
  }

  private Window named() {
    SourceLocation place = tokens.place();
    String name = cursor.name();
    Definition definition =
        Names.find(name, definitions)
            .orElseThrow(
                () ->
                    place.error(
                        ErrorCode.UNKNOWN_IDENTIFIER,
                        "Unknown window " + name + Names.suggestion(name, definitions.keySet())));
    int resume = cursor.mark();
    cursor.reset(definition.mark());
    Window window = tokens.parenthesized(this::window);
    cursor.reset(resume);
    return window;
  }

  private Window window() {
    boolean based =
        cursor.peek().isName()
            && Stream.of("PARTITION", "ORDER", "ROWS", "RANGE", "GROUPS").noneMatch(cursor::at);
    Window base = based ? named() : new Window(List.of(), List.of(), Form.Frame.DEFAULT);
    List<Term> partition = cursor.accept("PARTITION", "BY") ? expressions.list() : base.partition();
    List<Term> order =
        cursor.accept("ORDER", "BY") ? tokens.commaSeparated(expressions::sortKey) : base.order();
    Form.Frame frame = cursor.at("ROWS") || cursor.at("RANGE") ? frame() : base.frame();
    if (cursor.at("GROUPS") || cursor.at("EXCLUDE")) {
      throw tokens.unsupported(
          cursor.peek().text().toUpperCase(Locale.ROOT) + " in a window's frame");
    }
    return new Window(partition, order, frame);
  }

  private Form.Frame frame() {
    SourceLocation place = tokens.place();
    boolean rows = cursor.next().is("ROWS");
    boolean between = cursor.accept("BETWEEN");
    Form.Edge start = edge();
    if (between) {
      cursor.expect("AND");
    }
    Form.Edge end = between ? edge() : new Form.Edge(0, null);
    if ((start.distance() == null && start.direction() > 0)
        || (end.distance() == null && end.direction() < 0)) {
      throw place.error(
          ErrorCode.SYNTAX_ERROR,
          "A frame cannot start at UNBOUNDED FOLLOWING, or end at UNBOUNDED PRECEDING");
    }
    return new Form.Frame(rows, start, end);
  }

  private Form.Edge edge() {
    if (cursor.accept("CURRENT", "ROW")) {
      return new Form.Edge(0, null);
    }
    Term distance = cursor.accept("UNBOUNDED") ? null : expressions.arithmetic();
    if (cursor.accept("PRECEDING")) {
      return new Form.Edge(-1, distance);
    }
    cursor.expect("FOLLOWING");
    return new Form.Edge(1, distance);
  }
}
