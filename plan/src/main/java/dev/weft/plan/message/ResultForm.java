package dev.weft.plan.message;

/** How a query's result reaches its client, which decides what a plan may put in it. */
public enum ResultForm {
  /** As blocks that Weft reads. Opaque values come as text. */
  ROWS,
  /** The same, for an INSERT. A value that has a type of its own, as in a Dynamic, keeps it. */
  INSERTED,
  /** As {@link #ROWS}; and under WITH TOTALS, a last column marks the row of totals. */
  ROWS_AND_TOTALS,
  /**
   * Through the initiator's ClickHouse, which writes an output format. It takes totals too, and
   * opaque values as bytes.
   */
  FORMATTED
}
