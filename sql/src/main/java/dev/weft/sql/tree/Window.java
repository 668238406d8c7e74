package dev.weft.sql.tree;

import dev.weft.sql.Span;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What follows OVER, or a name's definition in a WINDOW clause.
 *
 * @param base the named window that it starts from
 */
public record Window(
    Span span,
    Expression.@Nullable Name base,
    List<Expression> partition,
    List<OrderItem> order,
    @Nullable Frame frame)
    implements Node {
  public record Named(Span span, String name, Window window) implements Node {}

  /**
   * @param unit ROWS, RANGE or GROUPS
   */
  public record Frame(Span span, String unit, Edge start, Edge end) implements Node {}

  /**
   * One end of a frame.
   *
   * @param direction -1 for PRECEDING, 0 for CURRENT ROW, 1 for FOLLOWING
   * @param distance null for UNBOUNDED and CURRENT ROW
   */
  public record Edge(Span span, int direction, @Nullable Expression distance) implements Node {}
}
