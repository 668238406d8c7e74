package dev.weft.initiator.login;

import dev.weft.block.concurrent.Backoff;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.access.Account;
import dev.weft.initiator.session.ClientConnection;
import dev.weft.initiator.session.Session;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import java.net.InetAddress;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one way from a connection to a session, on every port. Its methods block. */
public final class Authenticator {
  private static final Logger LOG = LoggerFactory.getLogger(Authenticator.class);

  /** What a client shows. */
  public sealed interface Evidence {
    record Typed(String password) implements Evidence {}

    /** Its answer to a challenge, which the protocol has found to be that of this account. */
    record Proven(Account account) implements Evidence {}

    /** An answer that is wrong, or a password that was not asked for because it is refused. */
    record Disproven() implements Evidence {}
  }

  private final StatementExecutor executor;
  private final @Nullable Passwords passwords;
  private final Throttle throttle = new Throttle();
  private volatile boolean offersTls;

  public Authenticator(StatementExecutor executor, ClusterView cluster) {
    this.executor = executor;
    this.passwords = executor.ownEngine().runsAsUser() ? null : new Passwords(cluster);
  }

  /** Null if ClickHouse's servers check logins. */
  public @Nullable Passwords passwords() {
    return passwords;
  }

  /**
   * From now on, takes no password and no proof of one without TLS. Call it before a port opens.
   */
  public void requireTlsForPasswords() {
    offersTls = true;
  }

  public boolean takesPassword(ClientConnection connection) {
    return !offersTls || connection.isEncrypted();
  }

  public Session logIn(ClientConnection connection, Login typed, Settings portDefaults) {
    return logIn(
        connection, typed.user(), () -> new Evidence.Typed(typed.password()), portDefaults);
  }

  /** Asks for the evidence once it is this user's turn. */
  public Session logIn(
      ClientConnection connection,
      String user,
      Supplier<Evidence> evidence,
      Settings portDefaults) {
    InetAddress address = connection.address();
    Backoff.pause(throttle.turn(address, user));
    try {
      Session session = executor.logIn(checked(user, evidence.get(), connection), portDefaults);
      throttle.succeeded(address, user);
      connection.admit();
      return session;
    } catch (WeftException refusal) {
      if (refusal.code() == ErrorCode.AUTHENTICATION_FAILED
          || refusal.code() == ErrorCode.REQUIRED_PASSWORD) {
        throttle.failed(address, user);
        // People type a password in place of a name, so the name is not logged.
        LOG.info("A login from {} failed", address.getHostAddress());
      }
      throw refusal;
    }
  }

  private Login checked(String user, Evidence evidence, ClientConnection connection) {
    boolean none = evidence.equals(new Evidence.Typed(""));
    if (!takesPassword(connection) && !(none && connection.address().isLoopbackAddress())) {
      // The same for a right password and a wrong one.
      throw denial(
          user,
          "this node has a certificate, so it takes a password only over TLS. Connect to the same port with https://, --secure, or your MySQL client's SSL mode");
    }
    return switch (evidence) {
      case Evidence.Typed(String password)
          when password.isEmpty() && !connection.address().isLoopbackAddress() ->
          throw denial(user, "from beyond loopback, every login needs a password");
      case Evidence.Typed(String password) ->
          passwords == null
              ? new Login(user, password)
              : passwords.check(new Login(user, password)).orElseThrow(() -> wrong(user)).login();
      case Evidence.Proven(Account account) -> account.login();
      case Evidence.Disproven _ -> throw wrong(user);
    };
  }

  private static WeftException wrong(String user) {
    return denial(user, "the password is wrong, or there is no such user");
  }

  private static WeftException denial(String user, String reason) {
    return new WeftException(
        ErrorCode.AUTHENTICATION_FAILED,
        "Access denied for user " + SqlText.string(user) + ": " + reason);
  }
}
