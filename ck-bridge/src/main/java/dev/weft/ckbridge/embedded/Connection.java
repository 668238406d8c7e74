package dev.weft.ckbridge.embedded;

import static java.lang.foreign.ValueLayout.ADDRESS;

import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.message.ReadCounts;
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

  /** The tag of a row of {@code system.processes}. */
  static final String TAG = "Settings['" + TAG_SETTING + "']";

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
    return "KILL QUERY WHERE %s = '%s' ASYNC".formatted(TAG, tag);
  }

  /** What {@link #TAG} is for this connection's statement. */
  String tag() {
    return tag;
  }

  /** Runs a statement, and returns what it read. */
  ReadCounts execute(String sql) {
    Object result = start(chdb.query, sql, "Null");
    ReadCounts read = chdb.read(result);
    chdb.check(result);
    return read;
  }

  /**
   * What the last statement has read in all, once it has ended or failed. A stream's last result
   * has no counts, so it misses all that was read after the last row. An empty statement runs
   * nothing, and returns the counts of the one before it.
   */
  ReadCounts lastRead() {
    Object result = start(chdb.query, "", "Null");
    ReadCounts read = chdb.read(result);
    chdb.destroyResult.call(result);
    return read;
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
