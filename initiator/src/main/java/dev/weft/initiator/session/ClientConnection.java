package dev.weft.initiator.session;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.initiator.dispatch.Origin;
import dev.weft.initiator.watch.QueryLog;
import dev.weft.plan.message.ClientReply;
import dev.weft.plan.settings.SessionState;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A client's connection, as KILL and SHOW PROCESSLIST see it. It runs one statement at a time. */
public final class ClientConnection {
  private static final int LONGEST_DESCRIPTION = 1000;

  private final long id;
  private final InetSocketAddress remote;
  private final BooleanSupplier encrypted;
  private final Runnable disconnect;
  private final QueryLog log;
  private final CompletableFuture<Boolean> admitted = new CompletableFuture<>();
  private String user = "";
  private String database = "";
  private long sinceNanos = System.nanoTime();
  private @Nullable Execution running;
  private @Nullable WeftException ended;

  ClientConnection(
      long id,
      InetSocketAddress remote,
      BooleanSupplier encrypted,
      Runnable disconnect,
      QueryLog log) {
    this.log = log;
    this.id = id;
    this.remote = remote;
    this.encrypted = encrypted;
    this.disconnect = disconnect;
  }

  public long id() {
    return id;
  }

  public InetAddress address() {
    return remote.getAddress();
  }

  /** Whether its client has started TLS. */
  public boolean isEncrypted() {
    return encrypted.getAsBoolean();
  }

  /** Lifts the limits on a connection that has not logged in. */
  public void admit() {
    admitted.complete(true);
  }

  /** Done once it has logged in, and false if it has closed without. */
  public CompletableFuture<Boolean> admitted() {
    return admitted;
  }

  /** Sets the user and the database that are shown. */
  public synchronized void describe(SessionState state) {
    user = state.user();
    database = state.database();
  }

  /** The caller closes the result when it has answered the statement. */
  public synchronized Execution begin(String queryId) {
    Execution execution = new Execution(new Origin(id, queryId), log.trace(queryId), this::idle);
    running = execution;
    sinceNanos = System.nanoTime();
    if (ended != null) {
      execution.cancel(ended);
    }
    return execution;
  }

  synchronized boolean belongsTo(String asker) {
    return user.equals(asker);
  }

  synchronized boolean isIdle() {
    return running == null;
  }

  private synchronized void idle() {
    running = null;
    sinceNanos = System.nanoTime();
  }

  /**
   * Cancels the running statement, and any that has arrived but not begun.
   *
   * @param onIdle is run once the running statement has ended
   */
  synchronized void end(WeftException reason, Runnable onIdle) {
    ended = reason;
    admitted.complete(false);
    if (running == null) {
      onIdle.run();
    } else {
      running.abandon(reason);
      running.onClose(onIdle);
    }
  }

  synchronized void kill(boolean disconnecting) {
    if (running != null) {
      running.cancel(
          new WeftException(ErrorCode.QUERY_WAS_CANCELLED, "The query was cancelled by KILL"));
    }
    if (disconnecting) {
      disconnect.run();
    }
  }

  synchronized boolean killQuery(String queryId) {
    boolean found = running != null && running.queryId().equals(queryId);
    if (found) {
      kill(false);
    }
    return found;
  }

  synchronized ClientReply.ConnectionReport report(String node) {
    return new ClientReply.ConnectionReport(
        id,
        user,
        NetUtil.toSocketAddressString(remote),
        database,
        Duration.ofNanos(System.nanoTime() - sinceNanos).toSeconds(),
        running == null ? null : Excerpt.of(running.trace().sql(), LONGEST_DESCRIPTION),
        running == null ? null : running.queryId(),
        node);
  }
}
