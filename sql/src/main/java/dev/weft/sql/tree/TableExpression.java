package dev.weft.sql.tree;

import dev.weft.sql.Span;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What stands after FROM. */
public sealed interface TableExpression extends Node {
  /** The tables that it joins, from left to right. */
  default Stream<Item> items() {
    return switch (this) {
      case Item item -> Stream.of(item);
      case Joins joins ->
          Stream.concat(
              joins.first().items(),
              joins.steps().stream()
                  .flatMap(
                      step -> step instanceof Join join ? join.right().items() : Stream.empty()));
    };
  }

  /** The table whose columns a name qualifies. */
  default Optional<Item> item(String qualifier) {
    return items().filter(item -> item.qualifier().equalsIgnoreCase(qualifier)).findFirst();
  }

  /** Whether an outer join may make up rows of one of its tables. */
  default boolean pads(Item table) {
    if (!(this instanceof Joins joins)) {
      return false;
    }
    boolean before = joins.first().span().contains(table.span());
    for (Step step : joins.steps()) {
      if (step instanceof Join join) {
        boolean here = join.right().span().contains(table.span());
        boolean full = join.kind() == Join.Kind.FULL;
        if ((before && (full || join.kind() == Join.Kind.RIGHT))
            || (here && (full || join.kind() == Join.Kind.LEFT || join.right().pads(table)))) {
          return true;
        }
        before |= here;
      }
    }
    return joins.first().pads(table);
  }

  /** A table's or a CTE's name, a table function, or a subquery. */
  sealed interface Source extends Node
      permits Expression.Name, Expression.Call, Expression.Subquery {}

  /**
   * One source of rows.
   *
   * @param columns the names that follow the alias
   * @param merged whether FINAL follows it
   */
  record Item(
      Span span,
      Source source,
      boolean lateral,
      @Nullable String alias,
      List<Expression.Name> columns,
      boolean merged,
      @Nullable Sample sample)
      implements TableExpression {
    public Item(Source source) {
      this(source.span(), source, false, null, List.of(), false, null);
    }

    /** What qualifies its columns; empty if nothing does. */
    public String qualifier() {
      return alias != null ? alias : source instanceof Expression.Name name ? name.last() : "";
    }
  }

  record Sample(Span span, Expression size, @Nullable Expression offset) implements Node {}

  /**
   * Joins as they were written, from left to right. One that is part of another stood in
   * parentheses.
   */
  record Joins(Span span, TableExpression first, List<Step> steps) implements TableExpression {}

  sealed interface Step extends Node {}

  /**
   * A join, or a comma.
   *
   * @param strictness ANY, SEMI, ANTI, ASOF or the like; null for an ordinary join
   */
  record Join(
      Span span,
      Kind kind,
      @Nullable String strictness,
      boolean natural,
      TableExpression right,
      @Nullable Expression on,
      List<Expression> using)
      implements Step {
    /** A CROSS JOIN is an inner one without a condition. */
    public enum Kind {
      COMMA,
      INNER,
      LEFT,
      RIGHT,
      FULL
    }
  }

  /**
   * @param keepsEmpty whether it is a LEFT ARRAY JOIN
   */
  record ArrayJoin(Span span, boolean keepsEmpty, List<Expression> arrays) implements Step {}
}
