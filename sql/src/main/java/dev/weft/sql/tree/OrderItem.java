package dev.weft.sql.tree;

import dev.weft.sql.Span;
import org.jspecify.annotations.Nullable;

/**
 * A key of ORDER BY.
 *
 * @param nullsFirst null if it does not say
 */
public record OrderItem(
    Span span,
    Expression key,
    boolean descending,
    @Nullable Boolean nullsFirst,
    Expression.@Nullable Name collation,
    @Nullable Fill fill)
    implements Node {
  /** WITH FILL. */
  public record Fill(
      Span span,
      @Nullable Expression from,
      @Nullable Expression to,
      @Nullable Expression step,
      @Nullable Expression staleness)
      implements Node {}
}
