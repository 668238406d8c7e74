package dev.weft.ckbridge.embedded;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.EngineCall;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;

/**
 * Idle connections. A call gets one that already has exactly its database and settings, or else a
 * new one.
 */
final class ConnectionPool implements AutoCloseable {
  private static final int MOST_IDLE = 32;

  /**
   * The engine's memory for each idle connection that is allowed. One holds about 2 MiB, so
   * together they take at most a sixteenth.
   */
  private static final long MEMORY_PER_IDLE = 32 << 20;

  private final Chdb chdb;
  private final List<String> options;
  private final int mostIdle;
  private final Deque<Connection> idle = new ArrayDeque<>();
  private volatile boolean started;

  ConnectionPool(Chdb chdb, List<String> options, long memoryBytes) {
    this.mostIdle = Math.clamp(memoryBytes / MEMORY_PER_IDLE, 1, MOST_IDLE);
    this.chdb = chdb;
    this.options = options;
  }

  Connection take(EngineCall call) {
    synchronized (idle) {
      for (Iterator<Connection> each = idle.iterator(); each.hasNext(); ) {
        Connection connection = each.next();
        if (connection.suits(call)) {
          each.remove();
          return connection;
        }
      }
    }
    Connection fresh =
        new Connection(chdb, options, call.database(), call.settings(), this::refusal);
    started = true;
    return fresh;
  }

  /**
   * The error for a connection that cannot be opened. Only the first opens the data folder, so a
   * later one can lack only memory.
   */
  private WeftException refusal() {
    return started
        ? new WeftException(
            ErrorCode.MEMORY_LIMIT_EXCEEDED,
            "This node's ClickHouse has no memory left for another statement. Try again, or give the node more memory")
        : new WeftException(
            ErrorCode.ENGINE_ERROR,
            "The ClickHouse engine did not start, and has printed why. Does another process have its data folder open, or is engine_memory too small?");
  }

  void giveBack(Connection connection) {
    Connection oldest;
    synchronized (idle) {
      idle.addFirst(connection);
      oldest = idle.size() > mostIdle ? idle.removeLast() : null;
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
