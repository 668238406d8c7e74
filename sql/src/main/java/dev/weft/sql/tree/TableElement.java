package dev.weft.sql.tree;

import dev.weft.sql.Span;
import dev.weft.sql.mysql.MySqlColumn;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An item in the parentheses of a CREATE TABLE. */
public sealed interface TableElement extends Node {
  /**
   * @param type null where ClickHouse is to take it from the default, or to leave it as it is
   * @param mySql null unless it was declared with one of MySQL's types
   */
  record Column(
      Span span,
      Expression.Name name,
      @Nullable TypeName type,
      List<Attribute> attributes,
      @Nullable MySqlColumn mySql)
      implements TableElement {
    public Column(
        Span span, Expression.Name name, @Nullable TypeName type, List<Attribute> attributes) {
      this(span, name, type, attributes, null);
    }

    public Optional<Attribute> attribute(Attribute.Kind kind) {
      return attributes.stream().filter(attribute -> attribute.kind() == kind).findFirst();
    }
  }

  /**
   * A clause after a column's type.
   *
   * @param operands its expression, its text, its codecs or its settings
   */
  record Attribute(Span span, Kind kind, List<Node> operands) implements Node {
    public enum Kind {
      NULL,
      NOT_NULL,
      DEFAULT,
      MATERIALIZED,
      ALIAS,
      EPHEMERAL,
      COMMENT,
      CODEC,
      STATISTICS,
      TTL,
      COLLATE,
      PRIMARY_KEY,
      SETTINGS,
      /** Of ALTER TABLE: FIRST, AFTER, REMOVE, MODIFY SETTING and RESET SETTING. */
      ALTERATION,
      /** MySQL's. Its text is the declaration in ClickHouse's dialect. */
      ENGINE_ATTRIBUTE,
      /** MySQL's too. These last only until the parser has translated the column. */
      CHARSET,
      BINARY,
      AUTO_INCREMENT,
      ON_UPDATE,
      STORED,
      VIRTUAL;

      /** Whether it gives the column a value. */
      public boolean computes() {
        return this == DEFAULT || this == MATERIALIZED || this == ALIAS || this == EPHEMERAL;
      }
    }
  }

  /** One of ClickHouse's skip indexes. */
  record Index(Span span, List<Expression> expressions) implements TableElement {}

  /**
   * @param parts its query, or its index's expressions, and its settings
   */
  record Projection(Span span, List<Node> parts) implements TableElement {}

  /**
   * @param checked false for ASSUME
   */
  record Constraint(Span span, String name, boolean checked, Expression condition)
      implements TableElement {}

  record PrimaryKey(Span span, List<OrderItem> keys) implements TableElement {}
}
