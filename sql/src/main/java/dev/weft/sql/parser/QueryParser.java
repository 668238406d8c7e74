package dev.weft.sql.parser;

import dev.weft.block.error.WeftException;
import dev.weft.sql.Span;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.OrderItem;
import dev.weft.sql.tree.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Parses the parts of a query that are above SELECT: EXPLAIN, WITH, set operations, ORDER BY and
 * LIMIT.
 */
final class QueryParser {

  private static final Set<String> SET_OPERATORS = Set.of("UNION", "INTERSECT", "EXCEPT");

  /** What may follow a query's closing parenthesis, if it is part of a larger query. */
  private static final Set<String> AFTER_QUERY =
      Set.of(")", "UNION", "INTERSECT", "EXCEPT", "ORDER", "LIMIT", "OFFSET", "FETCH", "SETTINGS");

  private static final List<String> EXPLAINS =
      List.of("ANALYZE", "AST", "SYNTAX", "QUERY TREE", "PLAN", "PIPELINE", "ESTIMATE");

  /**
   * After any other word, but for an option's name, EXPLAIN is the column that an EXPLAIN gives.
   */
  private static final Set<String> AFTER_EXPLAIN =
      Set.of("SELECT", "WITH", "ANALYZE", "AST", "SYNTAX", "QUERY", "PLAN", "PIPELINE", "ESTIMATE");

  private final Grammar grammar;
  private final TokenCursor cursor;

  QueryParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  /**
   * Whether a query starts so many tokens ahead. A parenthesis that opens with a query may also be
   * a join or an expression.
   */
  boolean atQuery(int start) {
    int opened = 0;
    while (cursor.peek(start + opened).is("(") && opened <= Node.MOST_NESTING) {
      opened++;
    }
    int first = start + opened;
    boolean starts =
        switch (cursor.peek(first).keyword()) {
          case "SELECT" ->
              Keywords.atOperand(cursor, first + 1)
                  || cursor.peek(first + 1).isName()
                  || cursor.peek(first + 1).is("*");
          case "WITH" -> cursor.peek(first + 1).isName() || Keywords.atOperand(cursor, first + 1);
          case "FROM" -> !cursor.inMySql() && Keywords.atOperand(cursor, first + 1);
          case "EXPLAIN" ->
              !cursor.inMySql()
                  && (cursor.peek(first + 1).isAmong(AFTER_EXPLAIN)
                      || cursor.peek(first + 2).is("="))
                  && cursor.peek(first + 1).isName();
          case "VALUES" ->
              start > 0 && (cursor.peek(first + 1).is("(") || cursor.peek(first + 1).is("ROW"));
          default -> false;
        };
    if (!starts) {
      return false;
    }
    int level = opened;
    for (int ahead = first; opened > 0 && cursor.peek(ahead).kind() != Token.Kind.END; ahead++) {
      level += cursor.peek(ahead).nesting();
      if (level < opened) {
        opened--;
        if (!cursor.peek(ahead + 1).isAmong(AFTER_QUERY)
            && !cursor.peek(ahead + 1).endsStatement()) {
          return false;
        }
      }
    }
    return true;
  }

  Query query() {
    return cursor.at("EXPLAIN") ? explain() : with(this::setOperations);
  }

  private Query explain() {
    Token first = cursor.next();
    String kind =
        EXPLAINS.stream()
            .filter(words -> cursor.accept(words.split(" ", -1)))
            .findFirst()
            .orElse("");
    List<Expression.Setting> options =
        cursor.peek(1).is("=") ? cursor.commaSeparated(this::option) : List.of();
    Query query;
    if (kind.equals("AST") && !atQuery(0)) {
      // ClickHouse shows the tree of any statement.
      Token start = cursor.peek();
      WeftException refusal = cursor.unexpected("a query");
      while (!cursor.peek().endsStatement() && !cursor.at(")") && !Keywords.atFormat(cursor, 0)) {
        cursor.skip();
      }
      query = new Query.Opaque(cursor.from(start), refusal);
    } else {
      query = cursor.at("EXPLAIN") ? grammar.nested(this::query) : query();
    }
    return new Query.Explain(cursor.from(first), kind, options, query);
  }

  /**
   * Unlike a setting's value, an option's cannot go on, since a parenthesis after it opens the
   * query.
   */
  private Expression.Setting option() {
    Token first = cursor.peek();
    String name = cursor.name();
    cursor.expect("=");
    Expression value = cursor.peek().isName() ? grammar.simpleName() : grammar.operands.operand();
    return new Expression.Setting(cursor.from(first), name, value);
  }

  private Query with(Supplier<Query> body) {
    Token first = cursor.peek();
    if (!cursor.accept("WITH")) {
      return body.get();
    }
    boolean recursive =
        cursor.peek(1).isName() && !cursor.peek(1).is("AS") && cursor.accept("RECURSIVE");
    List<Query.CommonTable> tables = new ArrayList<>();
    List<Expression> expressions = new ArrayList<>();
    do {
      if (cursor.inMySql() || atCommonTable()) {
        tables.add(commonTable());
        grammar.requireDepth(tables.size());
      } else {
        expressions.add(grammar.calls.argument());
      }
    } while (cursor.accept(",") && !cursor.at("SELECT"));
    Query query = body.get();
    return new Query.With(cursor.from(first), recursive, tables, expressions, query);
  }

  private boolean atCommonTable() {
    int ahead = 1;
    if (cursor.peek(1).is("(")) {
      do {
        ahead += 2;
      } while (cursor.peek(ahead - 1).isName() && cursor.peek(ahead).is(","));
      ahead++;
    }
    return cursor.peek().isName()
        && cursor.peek(ahead).is("AS")
        && cursor.peek(ahead + (cursor.peek(ahead + 1).is("MATERIALIZED") ? 2 : 1)).is("(");
  }

  private Query.CommonTable commonTable() {
    Token first = cursor.peek();
    String name = cursor.name();
    List<Expression.Name> columns =
        cursor.at("(") ? grammar.parenthesizedList(grammar::simpleName) : List.of();
    cursor.expect("AS");
    cursor.accept("MATERIALIZED");
    Query query = grammar.parenthesized(this::query);
    return new Query.CommonTable(cursor.from(first), name, columns, query);
  }

  /**
   * An ORDER BY or a LIMIT before an operator belongs to its operand, and one at the end stands
   * above the whole.
   */
  private Query setOperations() {
    List<Query> operands = new ArrayList<>();
    List<Query.SetOperator> operators = new ArrayList<>();
    while (true) {
      Query operand = with(this::primary);
      Query ordered = ordered(operand);
      if (!cursor.peek().isAmong(SET_OPERATORS)) {
        operands.add(operand);
        Query whole = combined(operands, operators);
        return ordered
                instanceof
                Query.Ordered(
                    Span span,
                    _,
                    var order,
                    var interpolate,
                    var limitBy,
                    var limit,
                    var settings)
            ? new Query.Ordered(
                whole.span().through(span), whole, order, interpolate, limitBy, limit, settings)
            : whole;
      }
      operands.add(ordered);
      Query.SetOperator.Kind kind = Query.SetOperator.Kind.valueOf(cursor.next().keyword());
      operators.add(
          new Query.SetOperator(
              kind, cursor.acceptAny("ALL", "DISTINCT") ? cursor.previous().is("ALL") : null));
    }
  }

  /** INTERSECT binds more tightly than the others. */
  private static Query combined(List<Query> operands, List<Query.SetOperator> operators) {
    List<Query> runs = new ArrayList<>();
    List<Query.SetOperator> between = new ArrayList<>();
    int start = 0;
    for (int index = 0; index <= operators.size(); index++) {
      if (index == operators.size()
          || operators.get(index).kind() != Query.SetOperator.Kind.INTERSECT) {
        runs.add(run(operands.subList(start, index + 1), operators.subList(start, index)));
        between.addAll(operators.subList(index, Math.min(index + 1, operators.size())));
        start = index + 1;
      }
    }
    return run(runs, between);
  }

  private static Query run(List<Query> operands, List<Query.SetOperator> operators) {
    return operators.isEmpty()
        ? operands.getFirst()
        : new Query.SetOperation(
            operands.getFirst().span().through(operands.getLast().span()), operands, operators);
  }

  private Query primary() {
    Token first = cursor.peek();
    if (first.is("(")) {
      Query inner = grammar.parenthesized(this::query);
      return new Query.Parenthesized(cursor.from(first), inner);
    }
    if (!cursor.accept("VALUES")) {
      return grammar.selects.select();
    }
    List<List<Expression>> rows =
        cursor.commaSeparated(
            () -> {
              cursor.accept("ROW");
              return grammar.parenthesizedList(grammar::expression);
            });
    return new Query.Values(cursor.from(first), rows);
  }

  private Query ordered(Query body) {
    int start = cursor.mark();
    List<OrderItem> order =
        cursor.accept("ORDER", "BY")
            ? cursor.commaSeparated(grammar.expressions::orderItem)
            : List.of();
    List<Expression> interpolate =
        !cursor.accept("INTERPOLATE")
            ? null
            : cursor.accept("(")
                ? grammar.nested(() -> grammar.listUpTo(")", this::interpolated))
                : List.of();
    Query.Limit limit = limit();
    Query.Limit limitBy = limit == null || limit.by().isEmpty() ? null : limit;
    limit = limitBy == null ? limit : limit();
    Expression.SettingsClause settings = settings();
    return cursor.mark() == start
        ? body
        : new Query.Ordered(
            cursor.from(body.span()), body, order, interpolate, limitBy, limit, settings);
  }

  /** Those that end a statement are left to it. */
  private Expression.@Nullable SettingsClause settings() {
    if (!Keywords.atSettings(cursor, 0)) {
      return null;
    }
    int start = cursor.mark();
    Expression.SettingsClause settings = grammar.settings();
    if (grammar.isOutermost() && !cursor.peek().isAmong(SET_OPERATORS)) {
      cursor.reset(start);
      return null;
    }
    return settings;
  }

  private Expression interpolated() {
    Expression.Name column = grammar.qualifiedName();
    Expression value = grammar.expressions.after("AS");
    return value == null
        ? column
        : new Expression.Aliased(
            cursor.from(column.span()), value, String.join(".", column.parts()));
  }

  private Query.@Nullable Limit limit() {
    Token first = cursor.peek();
    int start = cursor.mark();
    Expression offset = cursor.accept("OFFSET") ? rows() : null;
    Expression count = null;
    if (cursor.accept("LIMIT")) {
      count = cursor.accept("ALL") ? null : grammar.expressions.aliasable();
      if (offset == null && count != null && cursor.accept(",")) {
        offset = count;
        count = grammar.expressions.aliasable();
      } else if (offset == null && cursor.accept("OFFSET")) {
        offset = rows();
      }
    } else if (cursor.accept("FETCH", "FIRST") || cursor.accept("FETCH", "NEXT")) {
      count =
          cursor.acceptAny("ROW", "ROWS")
              ? new Expression.Literal(cursor.from(first), Expression.Literal.Kind.NUMBER, "1")
              : rows();
      if (!cursor.at("WITH")) {
        cursor.expect("ONLY");
      }
    }
    if (cursor.mark() == start) {
      return null;
    }
    boolean withTies = cursor.accept("WITH", "TIES");
    List<Expression> by = cursor.accept("BY") ? grammar.expressions.list() : List.of();
    return new Query.Limit(cursor.from(first), count, offset, withTies, by);
  }

  private Expression rows() {
    Expression count = grammar.expressions.aliasable();
    cursor.acceptAny("ROWS", "ROW");
    return count;
  }
}
