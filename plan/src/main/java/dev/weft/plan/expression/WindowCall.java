package dev.weft.plan.expression;

import dev.weft.block.type.Type;
import java.util.List;

/** A window function call. */
public sealed interface WindowCall {
  Type type();

  /**
   * Int64, or Float64 for PERCENT_RANK and CUME_DIST. Only NTILE has an argument: an Int64 column.
   */
  record Ranking(Rank rank, List<Integer> arguments, Type type) implements WindowCall {}

  /**
   * LEAD, or LAG if {@code backward}: the value some rows away, or else the fallback of the current
   * row.
   *
   * @param distance an Int64 column; NULL gives NULL
   */
  record Offset(
      int value, int distance, int fallback, boolean backward, boolean ignoreNulls, Type type)
      implements WindowCall {}

  /**
   * FIRST_VALUE, LAST_VALUE and NTH_VALUE: the frame's value at a position, or NULL.
   *
   * @param position counted from 1, at the frame's end if {@code fromLast}
   */
  record ValueAt(
      int value, long position, boolean fromLast, boolean ignoreNulls, Frame frame, Type type)
      implements WindowCall {}

  record Aggregated(AggregateCall call, Frame frame) implements WindowCall {
    @Override
    public Type type() {
      return call.type();
    }
  }

  enum Rank {
    ROW_NUMBER,
    RANK,
    DENSE_RANK,
    PERCENT_RANK,
    CUME_DIST,
    NTILE
  }

  /** Both ends belong to the frame. One that ends before it starts is empty. */
  record Frame(Bound start, Bound end) {}

  sealed interface Bound {
    /** The partition's first row as a start, its last as an end. */
    record Unbounded() implements Bound {}

    /** A frame bound {@code distance} rows after the current one; negative for before. */
    record Rows(long distance) implements Bound {}

    /** The first row that ties with the current one as a start, the last as an end. */
    record Peer() implements Bound {}

    /**
     * RANGE with a distance. Column {@code limit} holds each row's key moved by the distance, and
     * column {@code key} the window's one sort key in that same type. As a start: the first row
     * whose key does not sort before the limit; as an end: the last whose key does not sort after
     * it. For a NULL key it is {@link Peer}.
     */
    record Range(int key, int limit) implements Bound {}
  }
}
