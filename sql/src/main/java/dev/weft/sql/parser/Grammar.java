package dev.weft.sql.parser;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.Dialect;
import dev.weft.sql.Position;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Expression.Literal;
import dev.weft.sql.tree.Expression.Name;
import dev.weft.sql.tree.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The parsers of one text, and what they share. */
final class Grammar {
  final TokenCursor cursor;
  final ExpressionParser expressions;
  final OperandParser operands;
  final CallParser calls;
  final TypeNameParser types;
  final WindowParser windows;
  final QueryParser queries;
  final SelectParser selects;
  final FromParser tables;
  private int depth;

  Grammar(String sql, Dialect dialect) {
    cursor = new TokenCursor(sql, dialect);
    expressions = new ExpressionParser(this);
    operands = new OperandParser(this);
    calls = new CallParser(this);
    types = new TypeNameParser(this);
    windows = new WindowParser(this);
    queries = new QueryParser(this);
    selects = new SelectParser(this);
    tables = new FromParser(this);
  }

  Expression expression() {
    return expressions.expression();
  }

  /** Parses something that may hold more of its kind, within the limit of nesting. */
  <T extends @Nullable Object> T nested(Supplier<T> parser) {
    requireDepth(1);
    depth++;
    try {
      return parser.get();
    } finally {
      depth--;
    }
  }

  /** Refuses a tree that has grown by so many levels at this place, if that is too deep. */
  void requireDepth(int levels) {
    if (depth + levels > Node.MOST_NESTING) {
      throw Node.nestedTooDeep(Position.of(cursor.sql(), cursor.peek().start()));
    }
  }

  boolean isOutermost() {
    return depth == 0;
  }

  <T> T parenthesized(Supplier<T> parser) {
    cursor.expect("(");
    T result = nested(parser);
    cursor.expect(")");
    return result;
  }

  <T> List<T> parenthesizedList(Supplier<T> parser) {
    return parenthesized(() -> cursor.commaSeparated(parser));
  }

  /** A list that may be empty or end in a comma, and its closing bracket. */
  <T> List<T> listUpTo(String bracket, Supplier<T> parser) {
    List<T> items = new ArrayList<>(2);
    while (!cursor.accept(bracket)) {
      items.add(parser.get());
      if (!cursor.at(bracket) && !cursor.accept(",")) {
        throw cursor.unexpected(bracket);
      }
    }
    return items;
  }

  Name simpleName() {
    Token first = cursor.peek();
    return new Name(cursor.span(first), List.of(cursor.name()));
  }

  /** A table's name after its database or not, or that of a column of a Nested. */
  Name qualifiedName() {
    Token first = cursor.peek();
    String head = cursor.name();
    List<String> parts = cursor.accept(".") ? List.of(head, cursor.name()) : List.of(head);
    return new Name(cursor.from(first), parts);
  }

  /** Takes the string or the number that comes next. */
  Literal literal() {
    Token token = cursor.next();
    return new Literal(
        cursor.span(token),
        token.isString() ? Literal.Kind.STRING : Literal.Kind.NUMBER,
        token.text());
  }

  Literal string() {
    if (!cursor.peek().isString()) {
      throw cursor.unexpected("a string");
    }
    return literal();
  }

  /** Takes an alias, with or without AS. */
  @Nullable String alias() {
    boolean announced = cursor.accept("AS");
    if (cursor.peek().isString() && (announced || cursor.inMySql())) {
      return cursor.next().text();
    }
    return announced || Keywords.atBareAlias(cursor) ? cursor.name() : null;
  }

  /** Takes the word SETTINGS and its list. */
  Expression.SettingsClause settings() {
    Token first = cursor.next();
    List<Expression.Setting> settings = cursor.commaSeparated(this::setting);
    return new Expression.SettingsClause(cursor.from(first), settings);
  }

  Expression.Setting setting() {
    Token first = cursor.peek();
    String name = cursor.name();
    cursor.expect("=");
    Expression value =
        cursor.peek().isName() && !cursor.peek(1).is("(") ? simpleName() : expressions.arithmetic();
    return new Expression.Setting(cursor.from(first), name, value);
  }

  WeftException unsupported(String what) {
    return cursor.error(cursor.peek(), ErrorCode.NOT_IMPLEMENTED, what + " is not supported");
  }
}
