package dev.weft.catalog.access;

import com.google.common.graph.Traverser;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.sql.Dialect;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** All users and roles, by their exact names. */
public record Accounts(Map<String, Account> byName) {
  /** The accounts of a new cluster: {@code default}, who has no password and may do everything. */
  public static final Accounts INITIAL =
      new Accounts(
          Map.of(
              Login.DEFAULT.user(),
              new Account(
                  Login.DEFAULT.user(),
                  Login.DEFAULT.password(),
                  false,
                  null,
                  Grant.all(Scope.ALL, true),
                  Set.of())));

  public Optional<Account> user(String name) {
    return Optional.ofNullable(byName.get(name)).filter(account -> !account.role());
  }

  public Stream<Account> users() {
    return byName.values().stream().filter(account -> !account.role());
  }

  public Account named(String name) {
    Account account = byName.get(name);
    if (account == null) {
      throw new WeftException(
          ErrorCode.UNKNOWN_USER, "There is no user or role " + SqlText.string(name));
    }
    return account;
  }

  /** The effective rights of a session's user. Throws if that user has been dropped. */
  public Rights rights(Login login) {
    return rights(
        user(login.user())
            .filter(account -> account.login().equals(login))
            .orElseThrow(
                () ->
                    new WeftException(
                        ErrorCode.AUTHENTICATION_FAILED,
                        "Access denied for user "
                            + SqlText.string(login.user())
                            + ", who has been dropped")));
  }

  /** The effective rights of an account: its own grants, and those of its roles, transitively. */
  public Rights rights(Account account) {
    if (account.roles().isEmpty()) {
      return new Rights(account.name(), account.grants());
    }
    Set<Grant> grants = new HashSet<>();
    Traverser.<Account>forGraph(holder -> holder.roles().stream().map(this::named).toList())
        .breadthFirst(account)
        .forEach(holder -> grants.addAll(holder.grants()));
    return new Rights(account.name(), grants);
  }

  /**
   * A session with default settings, for what runs unattended on a user's behalf. It is an error if
   * the user has been dropped.
   */
  public SessionState sessionOf(String user, String database, Dialect dialect) {
    return new SessionState(
        named(user).login(),
        database,
        Settings.DEFAULTS
            .with(Settings.USE_MPP_ENGINE.name(), "1")
            .with(Settings.SQL_DIALECT.name(), dialect.name().toLowerCase(Locale.ROOT)));
  }
}
