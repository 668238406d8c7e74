package dev.weft.sql.parser;

import dev.weft.sql.Span;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TableExpression;
import dev.weft.sql.tree.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses one SELECT, from its list to QUALIFY. */
final class SelectParser {

  /** MySQL's words after SELECT that change no answer. */
  private static final Set<String> HINTS =
      Set.of(
          "HIGH_PRIORITY",
          "STRAIGHT_JOIN",
          "SQL_SMALL_RESULT",
          "SQL_BIG_RESULT",
          "SQL_BUFFER_RESULT",
          "SQL_CACHE",
          "SQL_NO_CACHE");

  private final Grammar grammar;
  private final TokenCursor cursor;

  SelectParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  Query.Select select() {
    Token first = cursor.peek();
    TableExpression from =
        !cursor.inMySql() && cursor.accept("FROM") ? grammar.tables.from() : null;
    cursor.expect("SELECT");
    Span foundRows = hints(null);
    boolean distinct =
        !cursor.accept("ALL")
            && (cursor.accept("DISTINCT") || (cursor.inMySql() && cursor.accept("DISTINCTROW")));
    foundRows = hints(foundRows);
    List<Expression> distinctOn =
        distinct && cursor.at("ON", "(") && cursor.accept("ON")
            ? grammar.parenthesized(grammar.expressions::list)
            : List.of();
    Query.Limit top = top();
    List<Expression> items = new ArrayList<>();
    do {
      items.add(item());
    } while (cursor.accept(",") && !atEndOfList());
    from = from == null && cursor.accept("FROM") ? grammar.tables.from() : from;
    Expression prewhere = grammar.expressions.after("PREWHERE");
    Expression where = grammar.expressions.after("WHERE");
    Query.GroupBy groupBy = groupBy();
    Expression having = grammar.expressions.after("HAVING");
    List<Window.Named> windows =
        cursor.accept("WINDOW") ? cursor.commaSeparated(grammar.windows::named) : List.of();
    Expression qualify = grammar.expressions.after("QUALIFY");
    return new Query.Select(
        cursor.from(first),
        distinct,
        distinctOn,
        top,
        foundRows,
        items,
        from,
        prewhere,
        where,
        groupBy,
        having,
        windows,
        qualify);
  }

  /** An entry of a select list or of an ARRAY JOIN. */
  Expression item() {
    Expression value = grammar.expression();
    String alias = value instanceof Expression.Star ? null : grammar.alias();
    return alias == null ? value : new Expression.Aliased(cursor.from(value.span()), value, alias);
  }

  /** ClickHouse lets the list end in a comma. */
  private boolean atEndOfList() {
    return !cursor.inMySql() && cursor.at("FROM") && !Keywords.atName(cursor);
  }

  /**
   * Takes MySQL's hints, and gives where SQL_CALC_FOUND_ROWS stands among them or the earlier ones.
   */
  private @Nullable Span hints(@Nullable Span earlier) {
    Span foundRows = earlier;
    while ((cursor.inMySql() && cursor.peek().isAmong(HINTS)) || cursor.at("SQL_CALC_FOUND_ROWS")) {
      Token hint = cursor.next();
      foundRows = hint.isAmong(HINTS) ? foundRows : cursor.span(hint);
    }
    return foundRows;
  }

  private Query.@Nullable Limit top() {
    Token first = cursor.peek();
    if (cursor.inMySql()
        || !first.is("TOP")
        || cursor.peek(cursor.peek(1).is("(") ? 2 : 1).kind() != Token.Kind.NUMBER) {
      return null;
    }
    cursor.next();
    Expression count = cursor.at("(") ? grammar.parenthesized(grammar::literal) : grammar.literal();
    boolean withTies = cursor.accept("WITH", "TIES");
    return new Query.Limit(cursor.from(first), count, null, withTies, List.of());
  }

  private Query.@Nullable GroupBy groupBy() {
    Token first = cursor.peek();
    int start = cursor.mark();
    boolean all = cursor.accept("GROUP", "BY", "ALL");
    List<Expression> keys =
        !all && cursor.accept("GROUP", "BY")
            ? cursor.commaSeparated(this::groupingElement)
            : List.of();
    boolean withTotals = cursor.accept("WITH", "TOTALS");
    boolean withRollup = cursor.accept("WITH", "ROLLUP");
    boolean withCube = !withRollup && cursor.accept("WITH", "CUBE");
    withTotals |= cursor.accept("WITH", "TOTALS");
    return cursor.mark() == start
        ? null
        : new Query.GroupBy(cursor.from(first), keys, all, withRollup, withCube, withTotals);
  }

  private Expression groupingElement() {
    Token first = cursor.peek();
    if (!cursor.accept("GROUPING", "SETS")) {
      return grammar.expressions.aliasable();
    }
    List<Expression> sets = grammar.parenthesizedList(this::groupingElement);
    return new Expression.Operation(
        cursor.from(first), Operator.GROUPING_SETS, first.start(), sets);
  }
}
