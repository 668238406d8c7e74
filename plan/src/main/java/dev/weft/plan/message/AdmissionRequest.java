package dev.weft.plan.message;

import java.util.Map;
import java.util.Set;

/**
 * Admission control: what nodes tell the master that queues queries. A ticket expires soon unless
 * it is renewed.
 */
public sealed interface AdmissionRequest extends Request<Reply.Done> {
  /** Joins a resource group's queue. The reply comes when the query may run, or is a refusal. */
  record Enter(String ticket, String group, int concurrency, int queueLength)
      implements AdmissionRequest {}

  /** Ends a query's wait or its run. */
  record Leave(String ticket) implements AdmissionRequest {}

  /**
   * A heartbeat that renews a node's tickets, and tells a master that has just taken over what is
   * running.
   *
   * @param running the resource group of each running ticket
   */
  record Renew(Map<String, String> running, Set<String> waiting) implements AdmissionRequest {}
}
