package dev.weft.plan.message;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a node answers about its clients. */
public sealed interface ClientReply extends Reply {
  record Listed(List<ConnectionReport> connections) implements ClientReply {}

  /** Whether the node had such a connection or query. */
  record Matched(boolean found) implements ClientReply {}

  record Port(int number, boolean secure, String password) implements ClientReply {
    /** Keeps the password out of logs. */
    @Override
    public String toString() {
      return "Port " + number;
    }
  }

  /**
   * One row of SHOW PROCESSLIST.
   *
   * @param seconds since the statement began or, if none runs, since the last one ended
   * @param sql the beginning of the running statement; null if there is none
   */
  record ConnectionReport(
      long id,
      String user,
      String host,
      String database,
      long seconds,
      @Nullable String sql,
      @Nullable String queryId,
      String node) {}
}
