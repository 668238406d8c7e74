package dev.weft.sql.tree;

import com.google.common.collect.Streams;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.Position;
import dev.weft.sql.Span;
import java.util.stream.Stream;

/**
 * A part of a statement. Every node is a record, whose components that are nodes, or lists of them,
 * are its children.
 */
public interface Node {
  /** The deepest that expressions, queries and joins may nest. */
  int MOST_NESTING = 1_000;

  Span span();

  /** This node and all below it that have a type, parents first. */
  default <T> Stream<T> find(Class<T> type) {
    return Streams.stream(Children.TRAVERSER.depthFirstPreOrder(this))
        .filter(type::isInstance)
        .map(type::cast);
  }

  /** Whether a name below this node has exactly this part. */
  default boolean mentions(String name) {
    return find(Expression.Name.class).anyMatch(found -> found.parts().contains(name));
  }

  static WeftException nestedTooDeep(Position position) {
    return position.error(
        ErrorCode.LIMIT_EXCEEDED, "The query is nested more than " + MOST_NESTING + " deep");
  }
}
