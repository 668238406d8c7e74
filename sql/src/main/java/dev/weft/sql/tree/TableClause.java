package dev.weft.sql.tree;

import dev.weft.sql.Span;
import java.util.List;

/** A clause after the parentheses of a CREATE TABLE. */
public sealed interface TableClause extends Node {
  record Engine(Span span, Expression.Name name, List<Expression> arguments)
      implements TableClause {}

  /**
   * @param keys the items of a tuple, or the one expression
   */
  record Key(Span span, Kind kind, List<OrderItem> keys) implements TableClause {
    public enum Kind {
      PARTITION,
      PRIMARY,
      ORDER,
      SAMPLE
    }
  }

  /**
   * @param groups whether expired rows are aggregated by GROUP BY
   */
  record Ttl(Span span, List<Node> operands, boolean groups) implements TableClause {}

  record Settings(Span span, List<Expression.Setting> settings) implements TableClause {}

  record Comment(Span span, String text) implements TableClause {}
}
