package dev.weft.ckbridge.embedded;

import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.ckbridge.EngineSql;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/**
 * One call's hold on a connection and on its feeds. Every use of the connection is under the
 * lease's lock, so nothing is freed under a running C function; {@link #cancel} takes no lock.
 */
final class ConnectionLease implements AutoCloseable {
  private enum State {
    OPEN,
    CANCELLED,
    RELEASED
  }

  private final EngineCall call;
  private final Connection connection;
  private final ConnectionPool pool;
  private final List<PipeFeed> feeds;
  private final Consumer<ConnectionLease> onAbandon;
  private final Consumer<ConnectionLease> onRelease;
  private final AtomicReference<State> state = new AtomicReference<>(State.OPEN);
  private volatile boolean busy;
  private Runnable cleanUp = () -> {};
  private boolean reusable;

  ConnectionLease(
      EngineCall call,
      Connection connection,
      ConnectionPool pool,
      List<PipeFeed> feeds,
      Consumer<ConnectionLease> onAbandon,
      Consumer<ConnectionLease> onRelease) {
    this.call = call;
    this.connection = connection;
    this.pool = pool;
    this.feeds = feeds;
    this.onAbandon = onAbandon;
    this.onRelease = onRelease;
  }

  String queryId() {
    return call.queryId();
  }

  Connection connection() {
    return connection;
  }

  /** Whether a C function may be running. */
  boolean busy() {
    return busy;
  }

  /** The statement, with each feed's name replaced by the table function that reads it. */
  String resolve(String sql) {
    String resolved = sql;
    for (PipeFeed feed : feeds) {
      resolved = resolved.replace(feed.table(), feed.tableFunction());
    }
    return resolved;
  }

  /** Uses the connection. A cancelled call fails even if ClickHouse saw only the end of a feed. */
  synchronized void run(Runnable action) {
    busy = true;
    try {
      requireOpen();
      action.run();
    } finally {
      busy = false;
      requireOpen();
    }
  }

  /** Sets what frees the open stream or insert. Call it inside {@link #run}. */
  void onClose(Runnable action) {
    cleanUp = action;
  }

  /**
   * Marks the connection as fit for the pool: its statement succeeded and changed nothing in the
   * session.
   */
  synchronized void markReusable() {
    reusable = true;
  }

  /**
   * Cancels the call. Returns true if it was open until now; the caller must then kill its
   * statement.
   */
  boolean cancel() {
    boolean first = state.compareAndSet(State.OPEN, State.CANCELLED);
    if (first) {
      // KILL does not wake a query that waits for data.
      feeds.forEach(PipeFeed::close);
    }
    return first;
  }

  private void requireOpen() {
    if (state.get() != State.OPEN) {
      throw EngineErrors.cancelled();
    }
  }

  @Override
  public synchronized void close() {
    State before = state.getAndSet(State.RELEASED);
    if (before == State.RELEASED) {
      return;
    }
    try {
      feeds.forEach(PipeFeed::close);
      freeStatement();
      // A KILL may still be on its way to a cancelled connection.
      if (reusable && before == State.OPEN && dropTables()) {
        pool.giveBack(connection);
      } else {
        connection.close();
      }
      feeds.forEach(PipeFeed::closeReadingEnd);
    } finally {
      onRelease.accept(this);
    }
  }

  /** To cancel a stream that was never fetched, the engine first runs it, until it is killed. */
  private void freeStatement() {
    busy = true;
    try {
      if (!reusable) {
        onAbandon.accept(this);
      }
      cleanUp.run();
    } finally {
      busy = false;
    }
  }

  private boolean dropTables() {
    try {
      call.tables().forEach(table -> connection.execute(EngineSql.drop(table)));
      return true;
    } catch (WeftException _) {
      return false;
    }
  }
}
