package dev.weft.plan.message;

import java.util.List;

/** What a node answers about a query. */
public sealed interface QueryReply extends Reply {
  /**
   * @param read by the node's scans that have ended
   */
  record Reports(List<TaskReport> tasks, ReadCounts read) implements QueryReply {
    public static final Reports NONE = new Reports(List.of(), ReadCounts.NONE);
  }

  /**
   * What a task did: what its scans read, the rows that ClickHouse gave for that, rows from other
   * stages, and rows and bytes sent on.
   *
   * @param firstRowNanos from the query's arrival on its node until it had a row, or -1
   * @param endNanos likewise until it ended, or -1
   */
  record TaskReport(
      TaskId task,
      ReadCounts read,
      long rowsFetched,
      long rowsReceived,
      long rowsSent,
      long bytesSent,
      long firstRowNanos,
      long endNanos,
      List<OperatorReport> operators) {}

  /**
   * What an operator of one task did.
   *
   * @param nanos on the clock, without its inputs' time and without waiting for them
   */
  record OperatorReport(long rows, long nanos, long peakBytes, long spilledBytes) {}

  /** A timestamp of the hybrid logical clock. */
  record Time(long time) implements QueryReply {}

  record Flag(boolean value) implements QueryReply {}
}
