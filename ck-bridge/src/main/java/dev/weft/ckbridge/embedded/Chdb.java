package dev.weft.ckbridge.embedded;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.plan.message.ReadCounts;
import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The functions of {@code chdb.h}. The library is loaded once, and stays. */
final class Chdb {
  /** Unless it is set, the engine asks a cloud's metadata service for credentials. */
  private static final String NO_METADATA = "AWS_EC2_METADATA_DISABLED";

  /**
   * Matches the engine's suggestion in an error, which could name a bucket, or a table that the
   * user may not see.
   */
  private static final Pattern SUGGESTED_TABLE =
      Pattern.compile("(?s)^(Code: (?:60|81)\\..*?) Maybe you meant .*?\\?");

  private static @Nullable Chdb loaded;

  final NativeFunction connect;
  final NativeFunction closeConnection;
  final NativeFunction commandLine;
  final NativeFunction query;
  final NativeFunction streamQuery;
  final NativeFunction fetch;
  final NativeFunction cancelStream;
  final NativeFunction destroyResult;
  final NativeFunction insert;
  final NativeFunction append;
  final NativeFunction finishInsert;
  final NativeFunction insertError;
  final NativeFunction cancelInsert;
  final NativeFunction destroyInsert;
  final NativeFunction resultError;
  private final NativeFunction rowsRead;
  private final NativeFunction bytesRead;
  private final NativeFunction resultBuffer;
  private final NativeFunction resultLength;

  private Chdb(SymbolLookup library) {
    // ClickHouse's handlers would replace those that the JVM needs for safepoints and null checks.
    new NativeFunction(library, "chdb_set_signal_handlers_enabled", null, JAVA_INT).call(0);
    MemoryLayout[] statement = {ADDRESS, ADDRESS, JAVA_LONG, ADDRESS, JAVA_LONG};
    connect = new NativeFunction(library, "chdb_connect", ADDRESS, JAVA_INT, ADDRESS);
    closeConnection = new NativeFunction(library, "chdb_close_conn", null, ADDRESS);
    commandLine = new NativeFunction(library, "chdb_query_cmdline", ADDRESS, JAVA_INT, ADDRESS);
    query = new NativeFunction(library, "chdb_query_n", ADDRESS, statement);
    streamQuery = new NativeFunction(library, "chdb_stream_query_n", ADDRESS, statement);
    fetch = new NativeFunction(library, "chdb_stream_fetch_result", ADDRESS, ADDRESS, ADDRESS);
    cancelStream = new NativeFunction(library, "chdb_stream_cancel_query", null, ADDRESS, ADDRESS);
    destroyResult = new NativeFunction(library, "chdb_destroy_query_result", null, ADDRESS);
    insert = new NativeFunction(library, "chdb_stream_insert_n", ADDRESS, statement);
    append =
        new NativeFunction(library, "chdb_stream_append", JAVA_INT, ADDRESS, ADDRESS, JAVA_LONG);
    finishInsert = new NativeFunction(library, "chdb_stream_done", ADDRESS, ADDRESS);
    insertError = new NativeFunction(library, "chdb_stream_insert_error", ADDRESS, ADDRESS);
    cancelInsert = new NativeFunction(library, "chdb_stream_cancel_insert", null, ADDRESS);
    destroyInsert = new NativeFunction(library, "chdb_destroy_insert_stream", null, ADDRESS);
    resultError = new NativeFunction(library, "chdb_result_error", ADDRESS, ADDRESS);
    rowsRead = new NativeFunction(library, "chdb_result_storage_rows_read", JAVA_LONG, ADDRESS);
    bytesRead = new NativeFunction(library, "chdb_result_storage_bytes_read", JAVA_LONG, ADDRESS);
    resultBuffer = new NativeFunction(library, "chdb_result_buffer", ADDRESS, ADDRESS);
    resultLength = new NativeFunction(library, "chdb_result_length", JAVA_LONG, ADDRESS);
  }

  static synchronized Chdb load() {
    if (loaded == null) {
      String path = System.getenv("WEFT_ENGINE");
      if (path == null || !Files.isRegularFile(Path.of(path))) {
        throw new WeftException(
            ErrorCode.ENGINE_ERROR,
            "The ClickHouse engine is missing; set WEFT_ENGINE to the path of libchdb.so");
      }
      // The library takes these from the environment alone. The JVM keeps the zone it has read.
      var _ = ZoneId.systemDefault();
      Libc.setEnvironment("TZ", ServerZone.name());
      Libc.setEnvironment(NO_METADATA, System.getenv().getOrDefault(NO_METADATA, "true"));
      loaded = new Chdb(SymbolLookup.libraryLookup(Path.of(path), Arena.global()));
    }
    return loaded;
  }

  /** Calls a function that takes {@code argc} and {@code argv}. */
  static MemorySegment callMain(NativeFunction function, List<String> options) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment arguments = arena.allocate(ADDRESS, options.size() + 2L);
      arguments.setAtIndex(ADDRESS, 0, arena.allocateFrom("clickhouse"));
      for (int index = 0; index < options.size(); index++) {
        arguments.setAtIndex(ADDRESS, index + 1L, arena.allocateFrom(options.get(index)));
      }
      return (MemorySegment) function.call(options.size() + 1, arguments);
    }
  }

  /** Throws a result's error and frees it, or else hands its bytes over to the caller. */
  EngineBlock open(Object result) {
    try {
      throwIfError(resultError.call(result));
      MemorySegment bytes = (MemorySegment) resultBuffer.call(result);
      return new EngineBlock(
          this, result, bytes.reinterpret((long) resultLength.call(result)).asByteBuffer());
    } catch (RuntimeException | Error failure) {
      destroyResult.call(result);
      throw failure;
    }
  }

  /** What the engine has read from tables for a result. */
  ReadCounts read(Object result) {
    return new ReadCounts((long) rowsRead.call(result), (long) bytesRead.call(result));
  }

  void check(Object result) {
    open(result).close();
  }

  static void throwIfError(Object message) {
    if (!message.equals(MemorySegment.NULL)) {
      String text = ((MemorySegment) message).reinterpret(Long.MAX_VALUE).getString(0);
      throw EngineErrors.parse(SUGGESTED_TABLE.matcher(text).replaceAll("$1"));
    }
  }
}
