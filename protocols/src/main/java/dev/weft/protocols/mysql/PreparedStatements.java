package dev.weft.protocols.mysql;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.Result;
import dev.weft.sql.text.CommandText;
import dev.weft.sql.text.Placeholders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Answers the commands about one connection's prepared statements. An execution writes its values
 * into the text as literals, and the master's cache of plans spares it the planning.
 */
final class PreparedStatements implements AutoCloseable {
  private static final int MOST_STATEMENTS = 4096;

  /** The limit on open cursors, each of which is a running query. */
  private static final int MOST_CURSORS = 16;

  /** The limit on statements' texts and long data together. */
  private static final long MOST_HELD_BYTES = Packet.LONGEST_COMMAND;

  private static final int WANTS_CURSOR = 1;

  /** Rows that wait to be fetched, and the execution that lasts as long as they do. */
  private record Cursor(RowStream rows, Execution execution) {}

  private final StatementRunner runner;
  private final ResultWriter results;
  private final Map<Integer, Prepared> statements = new HashMap<>();
  private final Map<Integer, Cursor> cursors = new HashMap<>();
  private int lastId;

  PreparedStatements(StatementRunner runner, ResultWriter results) {
    this.runner = runner;
    this.results = results;
  }

  void prepare(Arguments input) {
    if (statements.size() == MOST_STATEMENTS) {
      throw tooMany("4,096 prepared statements");
    }
    Placeholders placeholders =
        Placeholders.of(CommandText.sql(input.rest(), runner.dialect()), runner.dialect());
    Prepared statement = new Prepared(placeholders, runner.database());
    requireRoom(statement.heldBytes());
    try (Execution execution = runner.begin()) {
      Signature signature = Signature.of(placeholders, sql -> runner.describe(sql, execution));
      do {
        lastId++;
      } while (statements.putIfAbsent(lastId, statement) != null);
      results.prepared(lastId, signature, runner.status());
    }
  }

  void execute(Arguments input) {
    int id = id(input);
    Prepared statement = statement(id);
    closeCursor(id);
    boolean wantsCursor = (input.int1() & WANTS_CURSOR) != 0;
    // The number of iterations, which is always 1.
    input.unsigned(Integer.BYTES);
    String sql = statement.bind(input);
    if (wantsCursor && cursors.size() == MOST_CURSORS) {
      throw tooMany(MOST_CURSORS + " open cursors");
    }
    Execution execution = runner.begin();
    try {
      Result result = runner.start(sql, statement.database(), execution);
      if (wantsCursor && result instanceof Result.Rows rows) {
        RowStream stream = results.stream(rows, RowFormat.BINARY);
        cursors.put(id, new Cursor(stream, execution));
        results.cursor(stream, runner.status());
      } else {
        results.result(result, RowFormat.BINARY, runner.status(), execution);
      }
    } catch (RuntimeException | Error failure) {
      execution.trace().failed(failure);
      throw failure;
    } finally {
      if (!cursors.containsKey(id)) {
        execution.close();
      }
    }
  }

  void fetch(Arguments input) {
    int id = id(input);
    long count = input.unsigned(Integer.BYTES);
    statement(id);
    Cursor cursor = cursors.get(id);
    if (cursor == null) {
      throw new WeftException(
          ErrorCode.NO_OPEN_CURSOR, "The statement " + id + " has no open cursor");
    }
    boolean more = false;
    // Other statements may have run since, and KILL finds only the latest.
    try (Execution execution = runner.begin()) {
      execution.onCancel(cursor.execution()::cancel);
      more = cursor.rows().send(count, execution);
      results.end(
          runner.status() | (more ? ResultWriter.CURSOR_EXISTS : ResultWriter.LAST_ROW_SENT),
          cursor.execution());
    } catch (RuntimeException | Error failure) {
      cursor.execution().trace().failed(failure);
      throw failure;
    } finally {
      if (!more) {
        closeCursor(id);
      }
    }
  }

  /** Handles COM_STMT_SEND_LONG_DATA, which has no answer, not even an error. */
  void sendLongData(Arguments input) {
    Prepared statement = hasId(input) ? statements.get(id(input)) : null;
    if (statement != null) {
      try {
        int slot = input.int2();
        requireRoom(input.rest().remaining());
        statement.append(slot, input.rest());
      } catch (RuntimeException | OutOfMemoryError failure) {
        statement.failLongData(WeftException.from(failure));
      }
    }
  }

  void reset(Arguments input) {
    int id = id(input);
    statement(id).forgetLongData();
    closeCursor(id);
    results.ok(0, runner.status());
  }

  /** Handles COM_STMT_CLOSE, which has no answer, not even an error. */
  void deallocate(Arguments input) {
    if (hasId(input)) {
      int id = id(input);
      statements.remove(id);
      closeCursor(id);
    }
  }

  /** Forgets every statement. More may be prepared afterwards. */
  @Override
  public void close() {
    statements.clear();
    List.copyOf(cursors.keySet()).forEach(this::closeCursor);
  }

  private void closeCursor(int id) {
    Cursor cursor = cursors.remove(id);
    if (cursor != null) {
      try (Execution _ = cursor.execution()) {
        cursor.rows().close();
      }
    }
  }

  private Prepared statement(int id) {
    Prepared statement = statements.get(id);
    if (statement == null) {
      throw new WeftException(
          ErrorCode.UNKNOWN_STATEMENT,
          "Unknown prepared statement handler " + Integer.toUnsignedString(id));
    }
    return statement;
  }

  private void requireRoom(long bytes) {
    if (bytes + statements.values().stream().mapToLong(Prepared::heldBytes).sum()
        > MOST_HELD_BYTES) {
      throw new WeftException(
          ErrorCode.LIMIT_EXCEEDED,
          "A connection's prepared statements and their long data may take up to "
              + (MOST_HELD_BYTES >> 20)
              + " MiB");
    }
  }

  private static boolean hasId(Arguments input) {
    return input.rest().remaining() >= Integer.BYTES;
  }

  private static int id(Arguments input) {
    return (int) input.unsigned(Integer.BYTES);
  }

  private static WeftException tooMany(String what) {
    return new WeftException(
        ErrorCode.TOO_MANY_STATEMENTS, "A connection may have up to " + what + "; close some");
  }
}
