package dev.weft.initiator.session;

import dev.weft.catalog.store.SessionLocks;
import dev.weft.initiator.insert.InsertOutcome;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The state that persists between a client's statements. One thread uses it at a time. */
public final class Session implements AutoCloseable {

  private static final Pattern NAMES_LAST_INSERT_ID =
      Pattern.compile("(?i)last_insert_id|identity");

  private final Settings initial;
  private SessionState state;
  private long lastInsertId;
  private final RowCounts counts = new RowCounts();
  private final ClientTransaction transaction = new ClientTransaction();

  private Supplier<Optional<String>> warning = Optional::empty;

  private Runnable dropTemporaryTables = () -> {};
  private SessionLocks.@Nullable Held locks;

  Session(SessionState start) {
    this.initial = start.settings();
    this.state = start;
  }

  public SessionState state() {
    return state;
  }

  /** Forgets all but the user and the database. */
  public void reset() {
    close();
    change(initial);
    lastInsertId = 0;
    transaction.end();
  }

  /** Gives it a database for its temporary tables, and what drops that without blocking. */
  public void keepTemporaryTablesIn(String database, Runnable drop) {
    state = state.with(state.settings().with(Settings.TEMPORARY_DATABASE, database));
    dropTemporaryTables = drop;
  }

  /** What its last LOCK TABLES gave it, until it unlocks. */
  public SessionLocks.@Nullable Held locks() {
    return locks;
  }

  /** Gives up the locks that it had. It does not block. */
  public void holdLocks(SessionLocks.@Nullable Held others) {
    if (locks != null) {
      locks.close();
    }
    locks = others;
  }

  /** Drops its temporary tables and its locks. It does not block. */
  @Override
  public void close() {
    holdLocks(null);
    dropTemporaryTables.run();
    dropTemporaryTables = () -> {};
  }

  public RowCounts counts() {
    return counts;
  }

  public boolean autocommit() {
    return MySqlVariables.value("autocommit", state.settings()).equals("1");
  }

  public boolean inTransaction() {
    return transaction.isOpen();
  }

  Settings initial() {
    return initial;
  }

  void use(String database) {
    state = state.in(database);
  }

  void change(Settings settings) {
    boolean manual = !autocommit();
    state = state.with(settings);
    if (manual && autocommit()) {
      transaction.end();
    }
  }

  ClientTransaction transaction() {
    return transaction;
  }

  void noteWrite() {
    transaction.noteWrite(autocommit());
  }

  /** The warning of the last statement, not counting statements that only ask for it. */
  Optional<String> warning() {
    return warning.get();
  }

  void warnBy(Supplier<Optional<String>> source) {
    warning = source;
  }

  Result inserted(InsertOutcome outcome) {
    lastInsertId = outcome.lastInsertId() == 0 ? lastInsertId : outcome.lastInsertId();
    return new Result.Done(outcome.affected(), outcome.matched(), outcome.insertId());
  }

  /** Only a statement that names the value gets it, since plans are cached by their settings. */
  SessionState withLastInsertId(String sql, SessionState statement) {
    return lastInsertId != 0 && NAMES_LAST_INSERT_ID.matcher(sql).find()
        ? statement.with(MySqlVariables.withLastInsertId(lastInsertId, statement.settings()))
        : statement;
  }
}
