package dev.weft.plan.message;

/** What one node asks of another about the clients that are connected to it. */
public sealed interface ClientRequest<R extends Reply> extends Request<R> {
  record ListConnections() implements ClientRequest<ClientReply.Listed> {}

  /** Stops the connection's statement and, if {@code disconnect}, the connection too. */
  record Kill(long connectionId, boolean disconnect)
      implements ClientRequest<ClientReply.Matched> {}

  record KillQuery(String queryId) implements ClientRequest<ClientReply.Matched> {}
}
