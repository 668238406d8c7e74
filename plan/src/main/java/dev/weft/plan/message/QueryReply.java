package dev.weft.plan.message;

import java.util.List;

/** What a node answers about a query. */
public sealed interface QueryReply extends Reply {
  record Finished(List<TaskReport> tasks) implements QueryReply {}

  /** What a task did: rows from ClickHouse, rows from other stages, and rows and bytes sent on. */
  record TaskReport(
      TaskId task,
      long rowsScanned,
      long rowsReceived,
      long rowsSent,
      long bytesSent,
      List<OperatorReport> operators) {}

  /**
   * What an operator of one task did.
   *
   * @param nanos on the clock, without its inputs' time and without waiting for them
   */
  record OperatorReport(long rows, long nanos, long peakBytes, long spilledBytes) {}

  /** The rows that scans have given so far. */
  record Scanned(long rows) implements QueryReply {}

  /** By the clock that orders inserts and queries. */
  record Time(long time) implements QueryReply {}

  record Flag(boolean value) implements QueryReply {}
}
