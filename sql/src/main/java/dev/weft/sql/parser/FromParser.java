package dev.weft.sql.parser;

import dev.weft.block.error.ErrorCode;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.TableExpression;
import dev.weft.sql.tree.TableExpression.Join;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses tables and joins. */
final class FromParser {

  private static final Set<String> JOIN_STARTS =
      Set.of(
          "JOIN",
          "INNER",
          "LEFT",
          "RIGHT",
          "FULL",
          "CROSS",
          "NATURAL",
          "GLOBAL",
          "STRAIGHT_JOIN",
          "ALL",
          "ANY",
          "SEMI",
          "ANTI",
          "ASOF",
          "ARRAY");

  /** Where the last alias of one word, without AS or quotes, ended. */
  private int bareAliasEnd = -1;

  private final Grammar grammar;
  private final TokenCursor cursor;

  FromParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  /** Null for MySQL's DUAL. */
  @Nullable TableExpression from() {
    return cursor.inMySql() && cursor.accept("DUAL") ? null : joins();
  }

  private TableExpression joins() {
    TableExpression first = primary();
    List<TableExpression.Step> steps = new ArrayList<>();
    while (cursor.at(",")
        || cursor.peek().isAmong(JOIN_STARTS)
        || Keywords.atJoinModifier(cursor)) {
      grammar.requireDepth(steps.size() + 1);
      steps.add(step());
    }
    return steps.isEmpty()
        ? first
        : new TableExpression.Joins(cursor.from(first.span()), first, steps);
  }

  private TableExpression.Step step() {
    Token before = cursor.previous();
    boolean afterBareAlias = bareAliasEnd == before.end();
    Token first = cursor.peek();
    if (cursor.accept(",")) {
      TableExpression right = primary();
      return new Join(cursor.from(first), Join.Kind.COMMA, null, false, right, null, List.of());
    }
    if (cursor.accept("ARRAY", "JOIN")
        || cursor.accept("LEFT", "ARRAY", "JOIN")
        || cursor.accept("INNER", "ARRAY", "JOIN")) {
      List<Expression> arrays = cursor.commaSeparated(grammar.selects::item);
      return new TableExpression.ArrayJoin(cursor.from(first), first.is("LEFT"), arrays);
    }
    cursor.acceptAny("GLOBAL", "LOCAL");
    boolean natural = cursor.accept("NATURAL");
    if (cursor.at("OUTER", "JOIN")) {
      throw cursor.unexpected("LEFT, RIGHT or FULL");
    }
    Join.Kind kind = Join.Kind.INNER;
    String strictness = null;
    while (!cursor.acceptAny("JOIN", "STRAIGHT_JOIN")) {
      if (cursor.acceptAny("ANY", "SEMI", "ANTI", "ONLY", "ASOF", "PASTE", "POSITIONAL")) {
        strictness = cursor.previous().keyword();
      } else if (cursor.acceptAny("LEFT", "RIGHT", "FULL")) {
        kind = Join.Kind.valueOf(cursor.previous().keyword());
      } else if (!cursor.acceptAny("INNER", "OUTER", "CROSS", "ALL")) {
        throw cursor.unexpected("JOIN");
      }
    }
    TableExpression right = primary();
    Expression on = natural ? null : grammar.expressions.after("ON");
    List<Expression> using =
        natural || on != null || !cursor.accept("USING")
            ? List.of()
            : cursor.at("(")
                ? grammar.parenthesized(grammar.expressions::list)
                : usingWithoutParentheses();
    if (!natural && on == null && using.isEmpty()) {
      if (kind != Join.Kind.INNER) {
        throw cursor.unexpected("ON or USING");
      }
      if (afterBareAlias && first.is("JOIN") && !cursor.inMySql()) {
        // Taken as an alias, an unknown kind of join would silently become a cross join.
        throw cursor.error(
            first,
            ErrorCode.SYNTAX_ERROR,
            "Syntax error: %1$s JOIN is no kind of join; if %1$s is an alias, add ON or USING, or write CROSS JOIN"
                .formatted(before.text()));
      }
    }
    return new Join(cursor.from(first), kind, strictness, natural, right, on, using);
  }

  private TableExpression primary() {
    if (cursor.inMySql() && cursor.accept("{", "OJ")) {
      TableExpression joined = grammar.nested(this::joins);
      cursor.expect("}");
      return joined;
    }
    return cursor.at("(") && !grammar.queries.atQuery(1)
        ? grammar.parenthesized(this::joins)
        : item(true);
  }

  /**
   * @param aliased whether an alias may follow
   */
  TableExpression.Item item(boolean aliased) {
    Token first = cursor.peek();
    boolean lateral = cursor.at("LATERAL", "(") && cursor.accept("LATERAL");
    TableExpression.Source source = source();
    boolean merged = cursor.accept("FINAL");
    Token word = cursor.peek();
    String alias = aliased && !atIndexHint() ? grammar.alias() : null;
    bareAliasEnd = alias != null && word.kind() == Token.Kind.WORD ? word.end() : -1;
    List<Expression.Name> columns =
        alias != null && cursor.at("(")
            ? grammar.parenthesizedList(grammar::simpleName)
            : List.of();
    merged |= cursor.accept("FINAL");
    while (atIndexHint()) {
      while (!cursor.at("(")) {
        cursor.skip();
      }
      cursor.skip();
    }
    TableExpression.Sample sample = cursor.accept("SAMPLE") ? sample(cursor.previous()) : null;
    return new TableExpression.Item(
        cursor.from(first), source, lateral, alias, columns, merged, sample);
  }

  private TableExpression.Source source() {
    if (cursor.at("(")) {
      return grammar.operands.subquery();
    }
    if (!Keywords.atName(cursor)) {
      throw cursor.unexpected("a table");
    }
    if (cursor.peek(1).is("(")) {
      return grammar.calls.plainCall();
    }
    Expression.Name name = grammar.qualifiedName();
    if (!cursor.accept("(")) {
      return name;
    }
    // A parameterized view.
    List<Expression> arguments =
        grammar.nested(() -> grammar.listUpTo(")", grammar.calls::argument));
    return new Expression.Call(cursor.from(name.span()), String.join(".", name.parts()), arguments);
  }

  private TableExpression.Sample sample(Token first) {
    Expression size = grammar.expressions.arithmetic();
    Expression offset = cursor.accept("OFFSET") ? grammar.expressions.arithmetic() : null;
    return new TableExpression.Sample(cursor.from(first), size, offset);
  }

  /** MySQL's, which changes no answer. */
  private boolean atIndexHint() {
    return (cursor.at("USE") || cursor.at("FORCE") || cursor.at("IGNORE"))
        && (cursor.peek(1).is("INDEX") || cursor.peek(1).is("KEY"));
  }

  /** To ClickHouse, a comma goes on with the list. */
  private List<Expression> usingWithoutParentheses() {
    List<Expression> columns = new ArrayList<>();
    do {
      columns.add(grammar.simpleName());
    } while (!cursor.inMySql() && cursor.accept(","));
    return columns;
  }
}
