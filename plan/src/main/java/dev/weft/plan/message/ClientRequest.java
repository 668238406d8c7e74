package dev.weft.plan.message;

/**
 * What one node asks of another about the clients that are connected to it. Users see and kill only
 * their own connections, or all with the privilege PROCESS.
 */
public sealed interface ClientRequest<R extends Reply> extends Request<R> {
  record ListConnections(String user) implements ClientRequest<ClientReply.Listed> {}

  /** Stops the connection's statement and, if {@code disconnect}, the connection too. */
  record Kill(String user, long connectionId, boolean disconnect)
      implements ClientRequest<ClientReply.Matched> {}

  record KillQuery(String user, String queryId) implements ClientRequest<ClientReply.Matched> {}

  /**
   * Returns once the node obeys a session's table locks, and its earlier writes to those tables
   * have ended.
   */
  record ObeyLock(String lock) implements ClientRequest<Reply.Done> {}

  /** Asks where the node serves its buckets to the ClickHouse of other nodes. */
  record FindBucketPort() implements ClientRequest<ClientReply.Port> {}
}
