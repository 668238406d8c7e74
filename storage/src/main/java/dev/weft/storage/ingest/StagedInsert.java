package dev.weft.storage.ingest;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.InsertStream;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.IngestRequest;
import dev.weft.storage.parts.BucketStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one INSERT on one node: a staging table, made like the bucket's own, for each bucket
 * that gets rows. The names of these tables are all that recovery needs, and are part of the stored
 * format.
 */
final class StagedInsert {
  private static final String DATABASE = BucketTables.STAGING;
  private static final Pattern NAME = Pattern.compile("v1_(\\p{XDigit}+)_(\\d+)_(\\d+)");

  /**
   * The bytes that ClickHouse may buffer, over all buckets, before it writes parts: more means
   * fewer merges.
   */
  private static final long GATHERED_BYTES = 384L << 20;

  private static final EngineCall CALL = EngineCall.internal();

  private final LocalEngine engine;
  private final Executor threads;
  private final String id;
  private final long tableId;
  private final long bornNanos = System.nanoTime();
  private final Set<Integer> buckets = new TreeSet<>();
  private final Map<Integer, InsertStream> streams = new HashMap<>();
  private volatile List<Integer> shared = List.of();
  private long rows;
  private boolean ended;
  private boolean mayBeHalfMoved;
  private volatile @Nullable Stopwatch prepared;

  StagedInsert(LocalEngine engine, Executor threads, String id, long tableId) {
    this.engine = engine;
    this.threads = threads;
    this.id = id;
    this.tableId = tableId;
  }

  /** The inserts that an earlier run of the node left staged. */
  static Collection<StagedInsert> leftOver(LocalEngine engine, Executor threads) {
    engine.execute(CALL, "CREATE DATABASE IF NOT EXISTS " + DATABASE);
    Map<String, StagedInsert> inserts = new HashMap<>();
    for (List<Value> row :
        engine.rows(CALL, "SELECT name FROM system.tables WHERE database = '" + DATABASE + "'")) {
      Matcher name = NAME.matcher(row.getFirst().toString());
      if (name.matches()) {
        StagedInsert insert =
            inserts.computeIfAbsent(
                name.group(1),
                id -> new StagedInsert(engine, threads, id, Long.parseLong(name.group(2))));
        insert.buckets.add(Integer.parseInt(name.group(3)));
        insert.mayBeHalfMoved = true;
      }
    }
    return inserts.values();
  }

  static WeftException aborted() {
    return new WeftException(
        ErrorCode.ABORTED,
        "The INSERT was aborted, because a node restarted or the table was changed. No row was written");
  }

  String id() {
    return id;
  }

  long tableId() {
    return tableId;
  }

  boolean olderThan(Duration age) {
    return System.nanoTime() - bornNanos > age.toNanos();
  }

  /** Marks the insert as prepared: queries may now be waiting for its outcome. */
  void prepare() {
    prepared = Stopwatch.createStarted();
  }

  boolean preparedLongerThan(Duration time) {
    Stopwatch since = prepared;
    return since != null && since.elapsed().compareTo(time) > 0;
  }

  synchronized void add(IngestRequest.Stage request) {
    if (ended || (request.last() && rows != request.rowsBefore())) {
      throw aborted();
    }
    int width =
        (int) request.pieces().stream().mapToInt(IngestRequest.Piece::bucket).distinct().count();
    for (IngestRequest.Piece piece : request.pieces()) {
      streams
          .computeIfAbsent(piece.bucket(), bucket -> open(bucket, request, width))
          .write(ByteBuffer.wrap(piece.data()));
      rows += piece.rows();
    }
    if (request.last()) {
      CompletableFuture.allOf(
              streams.values().stream()
                  .map(stream -> CompletableFuture.runAsync(stream::finish, threads))
                  .toArray(CompletableFuture<?>[]::new))
          .join();
      closeStreams();
    }
  }

  synchronized void restore(IngestRequest.Restore request) {
    if (ended) {
      throw aborted();
    }
    request
        .places()
        .forEach(
            (bucket, place) -> {
              create(bucket);
              engine.execute(
                  CALL,
                  "RESTORE TABLE %s AS %s FROM %s SETTINGS create_table = 0, allow_different_table_def = 1, allow_s3_native_copy = 0"
                      .formatted(
                          BucketTables.qualifiedName(request.storedId(), bucket),
                          qualifiedName(bucket),
                          place));
            });
  }

  /** Makes the staged rows durable in the bucket store. Call it once all rows are staged. */
  synchronized void keepIn(BucketStore bucketStore) {
    if (ended) {
      throw aborted();
    }
    shared =
        buckets.stream()
            .filter(bucket -> bucketStore.stage(id, tableId, bucket, qualifiedName(bucket)))
            .toList();
  }

  /** The buckets whose staged rows are in the object store. */
  List<Integer> shared() {
    return shared;
  }

  /**
   * Moves the staged parts into the buckets. It is idempotent, wherever an earlier try was cut
   * short.
   */
  synchronized void publish() {
    if (ended) {
      return;
    }
    if (mayBeHalfMoved) {
      buckets.forEach(this::dropMovedParts);
    }
    mayBeHalfMoved = true;
    Map<String, Integer> tables =
        buckets.stream().collect(Collectors.toMap(this::name, bucket -> bucket));
    String partitions =
        "SELECT DISTINCT table, partition_id FROM system.parts WHERE active AND rows > 0 AND database = '%s' AND startsWith(table, %s)"
            .formatted(DATABASE, SqlText.string("v1_" + id));
    for (List<Value> row : engine.rows(CALL, partitions)) {
      move(requireNonNull(tables.get(row.getFirst().toString())), row.getLast().toString());
    }
  }

  /**
   * Drops the staging tables. Call it once the publication is recorded, since until then a restart
   * must find them.
   */
  synchronized void release() {
    ended = true;
    // The tables are empty now, so nobody need wait for them to go. Any that stay go at the next
    // start.
    var _ = CompletableFuture.runAsync(this::discard, threads);
  }

  synchronized void discard() {
    ended = true;
    closeStreams();
    for (int bucket : buckets) {
      engine.execute(CALL, "DROP TABLE IF EXISTS " + qualifiedName(bucket) + " SYNC");
    }
    buckets.clear();
  }

  private void create(int bucket) {
    buckets.add(bucket);
    try {
      engine.execute(
          CALL,
          "CREATE TABLE "
              + qualifiedName(bucket)
              + " AS "
              + BucketTables.qualifiedName(tableId, bucket));
      new PartLimits(engine, tableId, bucket).check(qualifiedName(bucket));
    } catch (WeftException failure) {
      throw bucketExists(bucket)
          ? BucketTables.hideNames(failure, "bucket " + bucket)
          : new WeftException(
              ErrorCode.ABORTED,
              "The table was dropped, truncated or altered during the INSERT. No row was written");
    }
  }

  private InsertStream open(int bucket, IngestRequest.Stage request, int width) {
    create(bucket);
    // Requests that fill one bucket each, as a random table's do, say little of how many will
    // follow.
    long bytes = GATHERED_BYTES / Math.max(4, Math.max(width, buckets.size()));
    Map<String, String> settings =
        Map.of(
            "insert_allow_materialized_columns", "1",
            "input_format_skip_unknown_fields", "0",
            "input_format_null_as_default", "0",
            "cast_string_to_dynamic_use_inference", "1",
            "deduplicate_insert", "disable",
            "min_insert_block_size_bytes", Long.toString(bytes));

    EngineCall call = new EngineCall(id, CALL.login(), settings, List.of());
    String head =
        request.columns().stream()
            .map(SqlText::identifier)
            .collect(Collectors.joining(", ", "INSERT INTO " + qualifiedName(bucket) + " (", ")"));
    return request.casts().isEmpty()
        ? engine.insert(call, head, "Native")
        : new CastingInsert(engine, threads, call, head, request.casts());
  }

  private void move(int bucket, String partition) {
    try {
      new PartLimits(engine, tableId, bucket).publish(qualifiedName(bucket), partition);
    } catch (WeftException failure) {
      // A DROP or TRUNCATE that came after the commit takes these rows with it.
      if (bucketExists(bucket)) {
        throw failure;
      }
    }
  }

  /**
   * Drops staged parts that are already in the bucket. MOVE PARTITION links parts into the bucket,
   * and only then removes them here, so a crash in between leaves a part in both tables, sharing
   * its files.
   */
  private void dropMovedParts(int bucket) {
    List<Path> published =
        parts(BucketTables.DATABASE, BucketTables.name(tableId, bucket), "1").values().stream()
            .toList();
    parts(DATABASE, name(bucket), "active AND rows > 0")
        .forEach(
            (part, file) -> {
              if (published.stream().anyMatch(other -> sameFile(file, other))) {
                engine.execute(
                    CALL,
                    "ALTER TABLE " + qualifiedName(bucket) + " DROP PART " + SqlText.string(part));
              }
            });
  }

  /** One file of each part, by the part's name. */
  private Map<String, Path> parts(String database, String table, String condition) {
    String sql =
        "SELECT name, path FROM system.parts WHERE database = %s AND table = %s AND %s"
            .formatted(SqlText.string(database), SqlText.string(table), condition);
    return engine.rows(CALL, sql).stream()
        .collect(
            Collectors.toMap(
                row -> row.getFirst().toString(),
                row -> Path.of(row.getLast().toString(), "checksums.txt")));
  }

  private static boolean sameFile(Path one, Path other) {
    try {
      return Files.isSameFile(one, other);
    } catch (NoSuchFileException _) {
      return false;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private boolean bucketExists(int bucket) {
    return engine
        .rows(CALL, "EXISTS TABLE " + BucketTables.qualifiedName(tableId, bucket))
        .getFirst()
        .getFirst()
        .equals(Value.of(1));
  }

  private void closeStreams() {
    streams.values().forEach(InsertStream::close);
    streams.clear();
  }

  private String name(int bucket) {
    return "v1_" + id + "_" + tableId + "_" + bucket;
  }

  private String qualifiedName(int bucket) {
    return DATABASE + "." + name(bucket);
  }
}
