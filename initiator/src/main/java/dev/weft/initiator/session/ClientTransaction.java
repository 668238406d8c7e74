package dev.weft.initiator.session;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.Statement;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a client takes to be its transaction. Each statement commits when it ends, so this only
 * keeps a read-only one from writing, and knows when a ROLLBACK would have had something to undo.
 */
final class ClientTransaction {
  private static final int MOST_SAVEPOINTS = 1_000;

  /** The number of writes at each, by its name in lower case. */
  private final Map<String, Long> savepoints = new HashMap<>();

  private boolean begun;
  private long writes;

  /** Null leaves it to the session. */
  private @Nullable Boolean readOnly;

  boolean isOpen() {
    return begun || writes > 0;
  }

  void apply(Statement.Transacting statement) {
    switch (statement) {
      case Statement.Begin(Boolean said) -> begin((said != null || isOpen()) ? said : readOnly);
      case Statement.NextTransaction(Boolean said) -> {
        if (isOpen()) {
          throw new WeftException(
              ErrorCode.INVALID_TRANSACTION,
              "SET TRANSACTION cannot change a transaction that is in progress");
        }
        readOnly = said == null ? readOnly : said;
      }
      case Statement.End(boolean rollback, boolean chain) -> {
        long written = writes;
        if (chain) {
          begin(readOnly);
        } else {
          end();
        }
        refuseUndoing(rollback ? written : 0);
      }
      case Statement.Lock _ -> end();
      case Statement.Savepoint(String name) -> {
        if (savepoints.size() >= MOST_SAVEPOINTS) {
          throw new WeftException(
              ErrorCode.LIMIT_EXCEEDED,
              "A transaction has at most " + MOST_SAVEPOINTS + " savepoints");
        }
        savepoints.put(name.toLowerCase(Locale.ROOT), writes);
      }
      case Statement.RollbackTo(String name) -> refuseUndoing(writes - savepoint(name));
      case Statement.Release(String name) ->
          savepoints.remove(name.toLowerCase(Locale.ROOT), savepoint(name));
    }
  }

  /**
   * The state that a statement about tables runs in. Under autocommit it may be a whole
   * transaction.
   */
  SessionState enter(SessionState state, boolean autocommit) {
    Boolean own = readOnly;
    if (autocommit && !begun) {
      end();
    }
    return own == null
        ? state
        : state.with(
            MySqlVariables.assign("transaction_read_only", own.toString(), state.settings()));
  }

  void noteWrite(boolean autocommit) {
    writes += begun || !autocommit ? 1 : 0;
  }

  void end() {
    begun = false;
    writes = 0;
    readOnly = null;
    savepoints.clear();
  }

  private void begin(@Nullable Boolean mode) {
    end();
    begun = true;
    readOnly = mode;
  }

  private long savepoint(String name) {
    Long earlier = savepoints.get(name.toLowerCase(Locale.ROOT));
    if (earlier == null) {
      throw new WeftException(
          ErrorCode.INVALID_TRANSACTION, "SAVEPOINT " + name + " does not exist");
    }
    return earlier;
  }

  private static void refuseUndoing(long writes) {
    if (writes > 0) {
      throw new WeftException(
          ErrorCode.INVALID_TRANSACTION,
          "Nothing was rolled back: Weft has no transactions, and each write was committed when it ended");
    }
  }
}
