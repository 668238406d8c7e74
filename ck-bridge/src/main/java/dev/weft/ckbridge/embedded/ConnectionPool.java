package dev.weft.ckbridge.embedded;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Idle connections. A call gets one that already has exactly its settings, or else a new one. */
final class ConnectionPool implements AutoCloseable {
  private static final int MOST_IDLE = 32;

  private final Chdb chdb;
  private final List<String> options;
  private final Deque<Connection> idle = new ArrayDeque<>();

  ConnectionPool(Chdb chdb, List<String> options) {
    this.chdb = chdb;
    this.options = options;
  }

  Connection take(Map<String, String> settings) {
    synchronized (idle) {
      for (Iterator<Connection> each = idle.iterator(); each.hasNext(); ) {
        Connection connection = each.next();
        if (connection.settings().equals(settings)) {
          each.remove();
          return connection;
        }
      }
    }
    return new Connection(chdb, options, settings);
  }

  void giveBack(Connection connection) {
    Connection oldest;
    synchronized (idle) {
      idle.addFirst(connection);
      oldest = idle.size() > MOST_IDLE ? idle.removeLast() : null;
    }
    if (oldest != null) {
      oldest.close();
    }
  }

  @Override
  public void close() {
    synchronized (idle) {
      idle.forEach(Connection::close);
      idle.clear();
    }
  }
}
