package dev.weft.initiator.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.net.InetAddress;
import java.time.Duration;

/**
 * Exponential back-off for the logins of one user from one address, after some have failed. The
 * wait comes before the check, so guessing on many connections, or disconnecting early, is no
 * faster.
 */
final class Throttle {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(100);

  /** The pause grows to 3.2 s. */
  private static final int MOST_DOUBLINGS = 5;

  private static final Duration LONGEST_WAIT = Duration.ofSeconds(8);
  private static final Duration MEMORY = Duration.ofMinutes(10);
  private static final int MOST_REMEMBERED = 100_000;

  /** A name may be long, so only its hash is kept. */
  private record Key(InetAddress address, HashCode user) {}

  private record Failures(int doublings, long nextTurnNanos) {
    Failures after(long nanos) {
      return new Failures(doublings, nanos + (FIRST_PAUSE.toNanos() << doublings));
    }
  }

  private final Cache<Key, Failures> failures =
      CacheBuilder.newBuilder().expireAfterWrite(MEMORY).maximumSize(MOST_REMEMBERED).build();

  /** Reserves the next login attempt, and returns the time to wait for it. */
  synchronized Duration turn(InetAddress address, String user) {
    Key key = key(address, user);
    Failures known = failures.getIfPresent(key);
    if (known == null) {
      return Duration.ZERO;
    }
    long now = System.nanoTime();
    long wait = Math.max(0, known.nextTurnNanos() - now);
    if (wait > LONGEST_WAIT.toNanos()) {
      throw new WeftException(
          ErrorCode.AUTHENTICATION_FAILED,
          "Access denied: too many logins of this user from this address have failed; try again later");
    }
    failures.put(key, known.after(now + wait));
    return Duration.ofNanos(wait);
  }

  synchronized void failed(InetAddress address, String user) {
    Key key = key(address, user);
    Failures known = failures.getIfPresent(key);
    failures.put(
        key,
        known == null
            ? new Failures(0, 0).after(System.nanoTime())
            : new Failures(Math.min(known.doublings() + 1, MOST_DOUBLINGS), known.nextTurnNanos()));
  }

  void succeeded(InetAddress address, String user) {
    failures.invalidate(key(address, user));
  }

  private static Key key(InetAddress address, String user) {
    return new Key(address, Hashing.sha256().hashString(user, UTF_8));
  }
}
