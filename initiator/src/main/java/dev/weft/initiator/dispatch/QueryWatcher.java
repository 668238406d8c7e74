package dev.weft.initiator.dispatch;

/** A listener for a query's progress. */
public interface QueryWatcher {
  void queued(AdmissionTicket place);

  /** A later attempt takes the place of an earlier one. */
  void dispatched(TaskReports attempt);

  /** How far a change, a backup or a restore has come. */
  default void advanced(int percent) {}
}
