package dev.weft.initiator.session;

import dev.weft.block.ErrorCode;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import dev.weft.plan.message.SessionState;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.Settings;

/** What a client's statements leave behind for its later ones. One thread uses it at a time. */
public final class Session {
  public static final String DEFAULT_USER = "default";
  private static final String DEFAULT_DATABASE = "default";

  private final Settings initial;
  private SessionState state;
  private boolean begun;
  private boolean wrote;

  private Session(String user, Settings initial) {
    this.initial = initial;
    this.state = new SessionState(user, DEFAULT_DATABASE, initial);
  }

  /**
   * Logs a user in.
   *
   * @param initial the port's defaults
   */
  public static Session open(String user, boolean withPassword, Settings initial) {
    if (!user.equals(DEFAULT_USER) || withPassword) {
      throw new WeftException(
          ErrorCode.AUTHENTICATION_FAILED,
          "Access denied for user "
              + SqlText.string(user)
              + ": the only user is default, without a password");
    }
    return new Session(user, initial);
  }

  public SessionState state() {
    return state;
  }

  /** Forgets all but the user and the database. */
  public void reset() {
    change(initial);
    endTransaction();
  }

  public boolean autocommit() {
    return MySqlVariables.value("autocommit", state.settings()).equals("1");
  }

  public boolean inTransaction() {
    return begun || wrote;
  }

  Settings initial() {
    return initial;
  }

  void use(String database) {
    state = new SessionState(state.user(), database, state.settings());
  }

  void change(Settings settings) {
    boolean manual = !autocommit();
    state = new SessionState(state.user(), state.database(), settings);
    if (manual && autocommit()) {
      endTransaction();
    }
  }

  void beginTransaction() {
    begun = true;
    wrote = false;
  }

  void noteWrite() {
    wrote |= begun || !autocommit();
  }

  /** Tells whether the client wrote while it took a transaction to be open. */
  boolean endTransaction() {
    boolean hadWritten = wrote;
    begun = false;
    wrote = false;
    return hadWritten;
  }
}
