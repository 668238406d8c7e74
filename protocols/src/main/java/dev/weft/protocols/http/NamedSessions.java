package dev.weft.protocols.http;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.initiator.session.Session;
import dev.weft.plan.trust.Login;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The sessions that requests share through {@code session_id}. Each serves one request at a time.
 */
final class NamedSessions implements AutoCloseable {
  private static final int MOST_SESSIONS = 10_000;
  private static final int LONGEST_TIMEOUT_SECONDS = 3600;

  private record Key(Login login, String id) {}

  private record Idle(Session session, long expiryNanos) {
    boolean expired() {
      return System.nanoTime() - expiryNanos > 0;
    }
  }

  /** The use of a session by one request. */
  record Lease(Session session, Runnable release) implements AutoCloseable {
    @Override
    public void close() {
      release.run();
    }
  }

  private final Map<Key, Idle> idle = new HashMap<>();
  private final Set<Key> busy = new HashSet<>();
  private final TaskGroup expiry = TaskGroup.serial(Pools.BLOCKING);

  NamedSessions() {
    expiry.repeat("end idle sessions", Duration.ofSeconds(1), this::closeExpired);
  }

  private synchronized void closeExpired() {
    idle.values()
        .removeIf(
            each -> {
              boolean expired = each.expired();
              if (expired) {
                each.session().close();
              }
              return expired;
            });
  }

  @Override
  public void close() {
    expiry.shutdownNow();
  }

  /** The session that the request names, or else the fresh one. */
  synchronized Lease acquire(RequestOptions options, Session fresh) {
    Optional<String> id = options.parameter("session_id");
    if (id.isEmpty()) {
      return new Lease(fresh, fresh::close);
    }
    Duration timeout = timeout(options.parameter("session_timeout").orElse("60"));
    Key key = new Key(fresh.state().login(), id.get());
    String named = "The session " + SqlText.string(key.id());
    if (busy.contains(key)) {
      throw new WeftException(ErrorCode.SESSION_IS_LOCKED, named + " is in use by another request");
    }
    Idle kept = idle.remove(key);
    if (kept != null && !kept.expired()) {
      return lease(key, kept.session(), timeout);
    }
    if (kept != null) {
      kept.session().close();
    }
    if (options.flag("session_check")) {
      throw new WeftException(ErrorCode.SESSION_NOT_FOUND, named + " does not exist on this node");
    }
    closeExpired();
    if (idle.size() >= MOST_SESSIONS) {
      throw new WeftException(
          ErrorCode.LIMIT_EXCEEDED, "A node keeps at most " + MOST_SESSIONS + " sessions");
    }
    return lease(key, fresh, timeout);
  }

  private Lease lease(Key key, Session session, Duration timeout) {
    busy.add(key);
    return new Lease(
        session, () -> release(key, new Idle(session, System.nanoTime() + timeout.toNanos())));
  }

  private synchronized void release(Key key, Idle session) {
    busy.remove(key);
    idle.put(key, session);
  }

  private static Duration timeout(String seconds) {
    if (!seconds.matches("\\d{1,4}") || Integer.parseInt(seconds) > LONGEST_TIMEOUT_SECONDS) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "session_timeout takes whole seconds up to " + LONGEST_TIMEOUT_SECONDS);
    }
    return Duration.ofSeconds(Integer.parseInt(seconds));
  }
}
