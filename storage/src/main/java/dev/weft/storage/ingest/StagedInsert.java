package dev.weft.storage.ingest;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.InsertStream;
import dev.weft.ckbridge.embedded.PartSync;
import dev.weft.plan.message.IngestRequest;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.TableClause;
import dev.weft.storage.parts.BucketStamp;
import dev.weft.storage.parts.CommitOrder;
import dev.weft.storage.parts.EngineTable;
import dev.weft.storage.parts.Publication;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The rows of one large INSERT or of one mutation on one node: a staging table, made like the
 * bucket's own, for each bucket that gets rows. The names of these tables and their {@link
 * BucketStamp}s are all that recovery needs, and are part of the stored format.
 */
public final class StagedInsert implements Uncommitted {
  private static final String WAITING = "v1_";

  /** The prefix of a table whose parts are not yet on disk, so that broken ones mean no loss. */
  private static final String UNSYNCED = "raw_";

  /** The prefix of a table whose parts are in the bucket. It stays until that is on record. */
  private static final String PUBLISHED = "done_";

  private static final Pattern NAME =
      Pattern.compile("(?:raw|v1|done)_(\\p{XDigit}+)_(\\d+)_(\\d+)");

  /**
   * The bytes that ClickHouse may buffer, over all buckets, before it writes parts: more means
   * fewer merges.
   */
  private static final long GATHERED_BYTES = 384L << 20;

  /** Senders differ in their columns if one was added meanwhile. */
  private record Target(int bucket, List<String> columns) {}

  private final IngestContext context;
  private final String id;
  private final long tableId;
  private final Map<Integer, EngineTable> tables = new ConcurrentSkipListMap<>();
  private final Map<Integer, List<String>> replaced = new ConcurrentHashMap<>();
  private final Map<Target, InsertStream> streams = new HashMap<>();
  private final Set<Integer> unsaved = new HashSet<>();
  private final Set<Integer> shared = ConcurrentHashMap.newKeySet();
  private long rows;
  private volatile boolean ended;
  private boolean mayBeHalfAttached;

  public StagedInsert(IngestContext context, String id, long tableId) {
    this.context = context;
    this.id = id;
    this.tableId = tableId;
  }

  /** The inserts that an earlier run of the node left staged. */
  static Collection<StagedInsert> leftOver(IngestContext context) {
    Map<String, StagedInsert> inserts = new HashMap<>();
    for (List<Value> row :
        context
            .engine()
            .rows(
                EngineTable.CALL,
                "SELECT name, comment FROM system.tables WHERE database = '"
                    + BucketTables.STAGING
                    + "'")) {
      Matcher name = NAME.matcher(row.getFirst().toString());
      if (name.matches()) {
        StagedInsert insert =
            inserts.computeIfAbsent(
                name.group(1), id -> new StagedInsert(context, id, Long.parseLong(name.group(2))));
        int bucket = Integer.parseInt(name.group(3));
        insert.tables.put(
            bucket, new EngineTable(context.engine(), BucketTables.STAGING, name.group()));
        insert.replace(
            bucket, BucketStamp.parse(insert.tableId, row.getLast().toString()).replaced());
        insert.mayBeHalfAttached = true;
      }
    }
    return inserts.values();
  }

  public static WeftException aborted() {
    return new WeftException(
        ErrorCode.ABORTED,
        "The statement was aborted, because a node restarted or the table was dropped or truncated. No row was written");
  }

  String id() {
    return id;
  }

  long tableId() {
    return tableId;
  }

  boolean replacesRows() {
    return !replaced.isEmpty();
  }

  synchronized void add(IngestRequest.Stage request) {
    if (ended || (request.last() && rows != request.rowsBefore())) {
      throw aborted();
    }
    IngestRequest.Rows more = request.rows();
    // Requests that fill one bucket each, as a random table's do, say little of how many will
    // follow.
    long gathered = GATHERED_BYTES / Math.max(4, Math.max(more.buckets().size(), tables.size()));
    for (IngestRequest.Piece piece : more.pieces()) {
      streams
          .computeIfAbsent(
              new Target(piece.bucket(), more.columns()),
              _ ->
                  context
                      .writer()
                      .open(id, amended(piece.bucket()), more, gathered, request.mostPartitions()))
          .write(ByteBuffer.wrap(piece.data()));
      rows += piece.rows();
    }
    if (request.last()) {
      IngestContext.inParallel(streams.values(), InsertStream::finish);
      closeStreams();
      save();
    }
  }

  synchronized void restore(IngestRequest.Restore request) {
    context
        .engine()
        .execute(
            EngineTable.call(id),
            "RESTORE TABLE %s AS %s FROM %s SETTINGS create_table = 0, allow_different_table_def = 1, allow_s3_native_copy = 0"
                .formatted(
                    BucketTables.qualifiedName(request.storedId(), request.bucket()),
                    table(request.bucket(), WAITING),
                    request.place()));
    save();
  }

  public Optional<EngineTable> tableOf(int bucket) {
    return Optional.ofNullable(tables.get(bucket));
  }

  /** The partitions of a bucket that its staging table is to replace. */
  public List<String> replaced(int bucket) {
    return replaced.getOrDefault(bucket, List.of());
  }

  /**
   * A bucket's staging table, whose rows are to take the place of these partitions and no others.
   */
  public synchronized EngineTable replacing(int bucket, List<String> partitions) {
    EngineTable table = table(bucket, WAITING);
    table.alter(
        new BucketStamp(tableId, BucketStamp.of(table, tableId).revision(), partitions).command());
    replace(bucket, partitions);
    return table;
  }

  private void replace(int bucket, List<String> partitions) {
    if (!partitions.isEmpty()) {
      replaced.put(bucket, partitions);
    }
  }

  /** Makes the staged rows durable in the bucket store. */
  public synchronized void save() {
    if (ended) {
      throw aborted();
    }
    syncParts();
    for (int bucket : unsaved) {
      if (context
          .bucketStore()
          .stage(
              id,
              tableId,
              bucket,
              requireNonNull(tables.get(bucket)),
              replaced.getOrDefault(bucket, List.of()))) {
        shared.add(bucket);
      }
    }
    unsaved.clear();
  }

  @Override
  public StagedInsert staged() {
    return this;
  }

  @Override
  public List<Integer> shared() {
    return List.copyOf(shared);
  }

  @Override
  public CompletableFuture<?> commit(long time) {
    return context.timeline().commit(id, tableId, time, () -> publish(time));
  }

  /** It is idempotent, wherever an earlier try was cut short. */
  private synchronized void publish(long time) {
    if (ended) {
      return;
    }
    boolean again = mayBeHalfAttached;
    mayBeHalfAttached = true;
    List<Integer> buckets = List.copyOf(tables.keySet());
    context
        .bucketStore()
        .publish(
            new Publication(
                tableId,
                new CommitOrder(time, id),
                Maps.toMap(buckets, _ -> List.of(id)),
                Map.of(),
                replaced),
            () -> IngestContext.inParallel(buckets, bucket -> attach(bucket, again)));
    if (again || replacesRows()) {
      context.deltas().spoil(tableId, time);
    } else {
      tables.forEach(
          (bucket, table) ->
              context.deltas().add(tableId, time, bucket, delta -> delta.attachAll(table)));
    }
    ended = true;
    // Any table that stays goes at the next start.
    Pools.BLOCKING.schedule(
        Duration.ZERO,
        () -> {
          var _ = CompletableFuture.runAsync(this::drop, Runnable::run);
        });
  }

  private void attach(int number, boolean again) {
    EngineTable table = requireNonNull(tables.get(number));
    if (table.name().startsWith(PUBLISHED)) {
      return;
    }
    EngineTable bucket = EngineTable.bucket(context.engine(), tableId, number);
    IngestContext.unlessDropped(
        bucket,
        () -> {
          catchUp(table, bucket);
          if (replaced.containsKey(number)) {
            bucket.dropPartitions(replaced.get(number));
          } else if (again) {
            dropAttachedParts(table, bucket);
          }
          bucket.attachAll(table);
        });
    tables.put(number, table.renamed(name(PUBLISHED, number)));
  }

  /** Gives a staging table the amendments that its bucket has taken since it was made. */
  private void catchUp(EngineTable table, EngineTable bucket) {
    List<String> amendments = context.amendments(tableId);
    if (!amendments.isEmpty()) {
      var _ =
          BucketStamp.amend(
              table,
              tableId,
              amendments.subList(
                  0, Math.min(amendments.size(), BucketStamp.of(bucket, tableId).revision())));
    }
  }

  /** A crash may have left a part in both tables, where it shares its files. */
  private void dropAttachedParts(EngineTable table, EngineTable bucket) {
    Set<Object> published = Set.copyOf(parts(bucket, "1").values());
    parts(table, "active AND rows > 0")
        .forEach(
            (part, file) -> {
              if (published.contains(file)) {
                table.alter("DROP PART " + SqlText.string(part));
              }
            });
  }

  /** The identity of one file of each part, by the part's name. */
  private Map<String, Object> parts(EngineTable table, String condition) {
    Map<String, Object> files = new HashMap<>();
    for (List<Value> row :
        context
            .engine()
            .rows(
                EngineTable.CALL,
                "SELECT name, path FROM system.parts WHERE %s AND %s"
                    .formatted(table.naming("table"), condition))) {
      try {
        files.put(
            row.getFirst().toString(),
            Files.readAttributes(
                    Path.of(row.getLast().toString(), "checksums.txt"), BasicFileAttributes.class)
                .fileKey());
      } catch (NoSuchFileException _) {
        // The part was merged away, and has just been deleted.
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
    return files;
  }

  @Override
  public void discard() {
    ended = true;
    context.engine().cancel(id);
    drop();
  }

  private synchronized void drop() {
    closeStreams();
    tables.values().forEach(EngineTable::drop);
    tables.clear();
  }

  private void syncParts() {
    Map<Integer, EngineTable> unsynced =
        Map.copyOf(Maps.filterValues(tables, table -> table.name().startsWith(UNSYNCED)));
    List<Path> parts = new ArrayList<>();
    for (EngineTable table : unsynced.values()) {
      table.alter("RESET SETTING fsync_after_insert, fsync_part_directory");
      // With those that a merge has just replaced, or is replacing.
      context
          .engine()
          .rows(EngineTable.CALL, "SELECT path FROM system.parts WHERE " + table.naming("table"))
          .forEach(row -> parts.add(Path.of(row.getFirst().toString())));
    }
    PartSync.sync(parts);
    unsynced.forEach((bucket, table) -> tables.put(bucket, table.renamed(name(WAITING, bucket))));
  }

  /** Whether an INSERT may make very many parts, which are synced ten times as fast together. */
  private boolean syncsLate() {
    return !context.bucketStore().kind().allowsTakeover()
        && context
            .catalog()
            .get()
            .storedTable(tableId)
            .filter(
                table ->
                    Parser.definition(table.definition())
                        .key(TableClause.Key.Kind.PARTITION)
                        .isPresent())
            .isPresent();
  }

  private EngineTable amended(int bucket) {
    boolean known = tables.containsKey(bucket);
    EngineTable table = table(bucket, !known && syncsLate() ? UNSYNCED : WAITING);
    if (known) {
      catchUp(table, EngineTable.bucket(context.engine(), tableId, bucket));
    }
    return table;
  }

  /** A bucket's staging table, which is about to get rows. */
  private EngineTable table(int bucket, String prefix) {
    if (ended) {
      throw aborted();
    }
    unsaved.add(bucket);
    EngineTable table =
        new EngineTable(context.engine(), BucketTables.STAGING, name(prefix, bucket));
    if (tables.putIfAbsent(bucket, table) == null) {
      EngineTable model = EngineTable.bucket(context.engine(), tableId, bucket);
      try {
        table.createLike(model);
        if (prefix.equals(UNSYNCED)) {
          table.alter("MODIFY SETTING fsync_after_insert = 0, fsync_part_directory = 0");
        }
      } catch (WeftException failure) {
        throw model.exists() ? BucketTables.hideNames(failure, "bucket " + bucket) : aborted();
      }
    }
    return requireNonNull(tables.get(bucket));
  }

  private void closeStreams() {
    streams.values().forEach(InsertStream::close);
    streams.clear();
  }

  private String name(String prefix, int bucket) {
    return prefix + id + "_" + tableId + "_" + bucket;
  }
}
