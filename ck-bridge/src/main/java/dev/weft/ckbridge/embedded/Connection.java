package dev.weft.ckbridge.embedded;

import static java.lang.foreign.ValueLayout.ADDRESS;

import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.ckbridge.EngineCall;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A session of the engine, for one statement at a time. Its settings never change. One of them is a
 * tag by which its statements are killed, so being cancellable costs a call nothing.
 */
final class Connection implements AutoCloseable {
  private static final String TAG_SETTING = "log_comment";
  private static final AtomicLong TAGS = new AtomicLong();

  private final Chdb chdb;
  private final MemorySegment owner;
  private final MemorySegment handle;
  private final Map<String, String> settings;
  private final String tag = "weft-" + TAGS.incrementAndGet();

  private final String database;

  /**
   * @param refusal the error if the engine gives no session, for which it returns no reason
   */
  Connection(
      Chdb chdb,
      List<String> options,
      String database,
      Map<String, String> settings,
      Supplier<WeftException> refusal) {
    this.database = database;
    this.chdb = chdb;
    this.settings = Map.copyOf(settings);
    owner =
        Chdb.callMain(
            chdb.connect,
            Stream.concat(options.stream(), Stream.of("--" + TAG_SETTING + "=" + tag)).toList());
    if (owner.equals(MemorySegment.NULL)) {
      throw refusal.get();
    }
    handle = owner.reinterpret(ADDRESS.byteSize()).get(ADDRESS, 0);
    String assignments =
        settings.entrySet().stream()
            .filter(entry -> !entry.getKey().equals(TAG_SETTING))
            .map(
                entry ->
                    SqlText.identifier(entry.getKey()) + " = " + SqlText.string(entry.getValue()))
            .collect(Collectors.joining(", "));
    try {
      if (!database.isEmpty()) {
        execute("USE " + SqlText.identifier(database));
      }
      if (!assignments.isEmpty()) {
        execute("SET " + assignments);
      }
    } catch (RuntimeException refused) {
      chdb.closeConnection.call(owner);
      throw refused;
    }
  }

  Chdb chdb() {
    return chdb;
  }

  MemorySegment handle() {
    return handle;
  }

  boolean suits(EngineCall call) {
    return database.equals(call.database()) && settings.equals(call.settings());
  }

  /** The statement that another connection runs to kill this one's. */
  String killStatement() {
    return "KILL QUERY WHERE " + itsProcess() + " ASYNC";
  }

  /** A condition on {@code system.processes} that matches this connection's statement. */
  String itsProcess() {
    return "Settings['%s'] = '%s'".formatted(TAG_SETTING, tag);
  }

  /** Runs a statement, and returns the number of rows that it read. */
  long execute(String sql) {
    Object result = start(chdb.query, sql, "Null");
    long rows = (long) chdb.rowsRead.call(result);
    chdb.check(result);
    return rows;
  }

  /** Calls one of the functions that take a statement and a format. */
  Object start(NativeFunction function, String sql, String format) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment text = arena.allocateFrom(sql);
      MemorySegment name = arena.allocateFrom(format);
      return function.call(handle, text, text.byteSize() - 1, name, name.byteSize() - 1);
    }
  }

  @Override
  public void close() {
    chdb.closeConnection.call(owner);
  }
}
