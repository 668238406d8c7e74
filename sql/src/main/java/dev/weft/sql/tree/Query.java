package dev.weft.sql.tree;

import dev.weft.block.error.WeftException;
import dev.weft.sql.Span;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A query in any of its forms. */
public sealed interface Query extends Node {
  /** The tables, views and CTEs that it names after FROM or JOIN, at any depth. */
  static Stream<Expression.Name> tablesIn(Node node) {
    return node.find(TableExpression.Item.class)
        .flatMap(
            item ->
                item.source() instanceof Expression.Name name ? Stream.of(name) : Stream.empty());
  }

  /**
   * Whether a table's name stands for a CTE at its place in a statement. Inside its own definition,
   * only a recursive one's does.
   */
  static boolean isCommonTable(Node root, Expression.Name name) {
    return name.parts().size() == 1
        && root.find(With.class)
            .filter(with -> with.span().contains(name.span()))
            .anyMatch(
                with ->
                    with.tables().stream()
                        .anyMatch(
                            table ->
                                table.name().equals(name.last())
                                    && (with.recursive() || !table.span().contains(name.span()))));
  }

  /**
   * The parts of this query that give it rows and do not stand in parentheses, itself among them.
   */
  default Stream<Query> outermost() {
    Stream<Query> parts =
        switch (this) {
          case With with -> with.body().outermost();
          case Ordered ordered -> ordered.body().outermost();
          case SetOperation operation -> operation.operands().stream().flatMap(Query::outermost);
          case Select _, Values _, Parenthesized _, Explain _, Opaque _ -> Stream.empty();
        };
    return Stream.concat(Stream.of(this), parts);
  }

  /**
   * One SELECT, from its list to QUALIFY.
   *
   * @param top ClickHouse's {@code TOP n}
   * @param foundRows where MySQL's SQL_CALC_FOUND_ROWS stands
   */
  record Select(
      Span span,
      boolean distinct,
      List<Expression> distinctOn,
      @Nullable Limit top,
      @Nullable Span foundRows,
      List<Expression> items,
      @Nullable TableExpression from,
      @Nullable Expression prewhere,
      @Nullable Expression where,
      @Nullable GroupBy groupBy,
      @Nullable Expression having,
      List<Window.Named> windows,
      @Nullable Expression qualify)
      implements Query {
    /** {@code SELECT items FROM table WHERE condition}. */
    public Select(
        Span span, List<Expression> items, Expression.Name table, @Nullable Expression where) {
      this(
          span,
          false,
          List.of(),
          null,
          null,
          items,
          new TableExpression.Item(table),
          null,
          where,
          null,
          null,
          List.of(),
          null);
    }
  }

  /**
   * GROUP BY, with what may follow it.
   *
   * @param keys among which ROLLUP and CUBE are calls
   * @param all whether it is GROUP BY ALL
   */
  record GroupBy(
      Span span,
      List<Expression> keys,
      boolean all,
      boolean withRollup,
      boolean withCube,
      boolean withTotals)
      implements Node {}

  /**
   * @param expressions ClickHouse's {@code WITH expression AS name}
   */
  record With(
      Span span,
      boolean recursive,
      List<CommonTable> tables,
      List<Expression> expressions,
      Query body)
      implements Query {}

  record CommonTable(Span span, String name, List<Expression.Name> columns, Query query)
      implements Node {}

  /**
   * A run of operators that bind equally tightly. Each stands between the operand of its index and
   * the next.
   */
  record SetOperation(Span span, List<Query> operands, List<SetOperator> operators)
      implements Query {}

  /**
   * @param all null if it says neither ALL nor DISTINCT
   */
  record SetOperator(Kind kind, @Nullable Boolean all) {
    public enum Kind {
      UNION,
      INTERSECT,
      EXCEPT
    }
  }

  /**
   * A query with the clauses that follow its rows' computation.
   *
   * @param interpolate null without INTERPOLATE; each item is a column, or an expression under a
   *     column's alias
   */
  record Ordered(
      Span span,
      Query body,
      List<OrderItem> order,
      @Nullable List<Expression> interpolate,
      @Nullable Limit limitBy,
      @Nullable Limit limit,
      Expression.@Nullable SettingsClause settings)
      implements Query {}

  /**
   * LIMIT, OFFSET or FETCH.
   *
   * @param by the keys of {@code LIMIT n BY}
   */
  record Limit(
      Span span,
      @Nullable Expression count,
      @Nullable Expression offset,
      boolean withTies,
      List<Expression> by)
      implements Node {}

  record Values(Span span, List<List<Expression>> rows) implements Query {}

  record Parenthesized(Span span, Query inner) implements Query {}

  /**
   * @param kind the words after EXPLAIN, such as ANALYZE or QUERY TREE; or empty
   */
  record Explain(Span span, String kind, List<Expression.Setting> options, Query query)
      implements Query {
    /**
     * Whether it is one of the two that Weft answers: EXPLAIN and EXPLAIN ANALYZE, without options.
     */
    public boolean isPlain() {
      return options.isEmpty() && (kind.isEmpty() || kind.equals("ANALYZE"));
    }
  }

  /**
   * Text that the grammar does not know, which only ClickHouse's own engine may take.
   *
   * @param refusal the answer anywhere else
   */
  record Opaque(Span span, WeftException refusal) implements Query {}
}
