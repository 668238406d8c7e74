package dev.weft.plan.message;

import java.util.Map;
import java.util.Set;

/**
 * What nodes tell the master that admits queries. A ticket that is not renewed is soon forgotten.
 */
public sealed interface AdmissionRequest extends Request<Reply.Done> {
  /** The reply comes when the query may run, or is a refusal. */
  record Enter(String ticket, String group, int concurrency, int queueLength)
      implements AdmissionRequest {}

  /** Ends a query's wait or its run. */
  record Leave(String ticket) implements AdmissionRequest {}

  /**
   * Keeps a node's tickets, and tells a master that has just taken over what is running.
   *
   * @param running the group of each
   */
  record Renew(Map<String, String> running, Set<String> waiting) implements AdmissionRequest {}
}
