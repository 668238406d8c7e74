package dev.weft.initiator.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.access.Account;
import dev.weft.catalog.access.Password;
import dev.weft.plan.trust.Login;
import java.util.Optional;

/**
 * Checks the passwords of embedded nodes' users. The stored hash is slow by design, and HTTP logs
 * in with every request, so a verified password is cached under a fast hash.
 */
public final class Passwords {
  private static final int MOST_REMEMBERED = 10_000;

  private final ClusterView cluster;
  private final Cache<Password, HashCode> proven =
      CacheBuilder.newBuilder().maximumSize(MOST_REMEMBERED).build();

  Passwords(ClusterView cluster) {
    this.cluster = cluster;
  }

  public Optional<Account> user(String name) {
    return cluster.catalog().accounts().user(name);
  }

  /**
   * SHA-256 applied twice to the user's password, as {@code caching_sha2_password} needs it; if
   * that has been seen since this node started.
   */
  public Optional<HashCode> remembered(Account user) {
    return Optional.ofNullable(user.password()).map(proven::getIfPresent);
  }

  /**
   * Returns the account if the password is right. A wrong password takes as long whether or not
   * there is such a user.
   */
  Optional<Account> check(Login typed) {
    Optional<Account> user = user(typed.user());
    if (typed.password().isEmpty()) {
      return user.filter(found -> found.password() == null);
    }
    Password stored = user.map(Account::password).orElse(Password.UNMATCHED);
    HashCode quick =
        Hashing.sha256().hashBytes(Hashing.sha256().hashString(typed.password(), UTF_8).asBytes());
    if (!quick.equals(proven.getIfPresent(stored))) {
      if (!stored.matches(typed.password())) {
        return Optional.empty();
      }
      proven.put(stored, quick);
    }
    return user;
  }
}
