package dev.weft.plan.message;

import java.util.List;

/** What a node answers about a query. */
public sealed interface QueryReply extends Reply {
  record Finished(List<TaskReport> tasks) implements QueryReply {}

  /** What a task did: rows from ClickHouse, rows from other stages, and rows and bytes sent on. */
  record TaskReport(
      TaskId task, long rowsScanned, long rowsReceived, long rowsSent, long bytesSent) {}
}
