package dev.weft.initiator.dispatch;

/** Is told how far a query has come. */
public interface QueryWatcher {
  void queued(AdmissionTicket place);

  /** A later attempt takes the place of an earlier one. */
  void dispatched(TaskReports attempt);
}
