package dev.weft.storage.change;

import com.google.common.collect.ImmutableMap;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.KeyRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.trust.Login;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.TableElement;
import dev.weft.storage.buckets.BucketBuilder;
import dev.weft.storage.ingest.Ingest;
import dev.weft.storage.ingest.IngestContext;
import dev.weft.storage.ingest.StagedInsert;
import dev.weft.storage.parts.EngineTable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Carries out {@link KeyRequest}s. A row is removed as a DELETE does it: its partition is copied
 * into the insert's staging table by hard links, and changed there. So a table never holds two rows
 * of one key, and no reader has to merge.
 */
record KeySearches(Ingest ingest) {
  private static final long MOST_FOUND_BYTES = 32 << 20;
  private static final String KEYS = "weft_keys";

  /**
   * Statements with other keys have the same text, so ClickHouse must not remember which rows met a
   * condition.
   */
  private static final Map<String, String> SETTINGS =
      ImmutableMap.<String, String>builder()
          .putAll(EngineTable.SETTINGS)
          .put("use_query_condition_cache", "0")
          .buildOrThrow();

  IngestReply.Found find(Table table, KeyRequest.Find request) {
    awaitEarlierWrites(table);
    Optional<StagedInsert> staged = ingest.findStaged(request.insert());
    Queue<IngestReply.Found> found = new ConcurrentLinkedQueue<>();
    long share =
        MOST_FOUND_BYTES
            / request.searches().stream().mapToInt(search -> search.buckets().size()).sum();
    forEachBucket(
        table,
        request.searches(),
        (search, bucket) -> {
          EngineCall call =
              call(
                  request.insert(),
                  search.key().isEmpty() ? List.of() : List.of(temporary(search)));
          Map<EngineTable, String> sources =
              new HashMap<>(
                  Map.of(
                      bucket(table, bucket),
                      outside(staged.map(own -> own.replaced(bucket)).orElse(List.of()))));
          staged.flatMap(own -> own.tableOf(bucket)).ifPresent(own -> sources.put(own, ""));
          sources.forEach(
              (source, kept) -> {
                String sql =
                    "SELECT %s FROM %s WHERE (%s)%s LIMIT %d"
                        .formatted(
                            request.columns(),
                            source,
                            search.where(KEYS),
                            kept,
                            request.mostRows());
                try (LocalEngine.EncodedBlocks blocks =
                    ingest
                        .context()
                        .timeline()
                        .betweenInserts(List.of(table.id()), () -> engine().blocks(call, sql))) {
                  found.add(read(blocks, share));
                }
              });
        });
    return new IngestReply.Found(
        found.stream().flatMap(each -> each.blocks().stream()).toList(),
        found.stream().allMatch(IngestReply.Found::whole));
  }

  /** Stops at the first block that comes after so many bytes. */
  static IngestReply.Found read(LocalEngine.EncodedBlocks result, long mostBytes) {
    List<byte[]> blocks = new ArrayList<>();
    long bytes = 0;
    for (byte[] block = result.nextEncoded(); block != null; block = result.nextEncoded()) {
      blocks.add(block);
      if (bytes > mostBytes) {
        return new IngestReply.Found(blocks, false);
      }
      bytes += block.length;
    }
    return new IngestReply.Found(blocks, true);
  }

  Reply.Done remove(Table table, KeyRequest.Remove request) {
    awaitEarlierWrites(table);
    StagedInsert staged = ingest.staged(request.insert(), table.id());
    EngineCall call = call(request.insert(), List.of());
    forEachBucket(
        table,
        request.searches(),
        (search, bucket) -> {
          if (search.key().isEmpty()) {
            remove(table, bucket, search.condition(), staged, call);
            return;
          }
          // A mutation runs outside of any session, and so sees no temporary table.
          EngineTable keys =
              EngineTable.named(engine(), BucketTables.lookup(request.insert() + "_" + bucket));
          try {
            engine()
                .execute(
                    call(request.insert(), List.of(temporary(search))),
                    "CREATE TABLE " + keys + " ENGINE = Memory AS SELECT * FROM " + KEYS);
            remove(table, bucket, search.where(keys.toString()), staged, call);
          } finally {
            keys.drop();
          }
        });
    staged.save();
    return Reply.DONE;
  }

  private void remove(
      Table table, int bucket, String condition, StagedInsert staged, EngineCall call) {
    EngineTable source = bucket(table, bucket);
    List<String> replaced = staged.replaced(bucket);
    Map<String, Long> matches = count(source, "(" + condition + ")" + outside(replaced), call);
    long own = staged.tableOf(bucket).map(draft -> sum(count(draft, condition, call))).orElse(0L);
    if (own == 0 && matches.isEmpty()) {
      return;
    }
    EngineTable draft =
        staged.replacing(
            bucket, Stream.concat(replaced.stream(), matches.keySet().stream()).toList());
    draft.attach(source, matches.keySet());
    long rows = draft.partitions().stream().mapToLong(EngineTable.Partition::rows).sum();
    boolean masked =
        MutatedDrafts.isWorthMasking(own + sum(matches), rows)
            && Parser.definition(table.definition())
                .find(TableElement.Projection.class)
                .findAny()
                .isEmpty();
    BucketBuilder.mutating(
        () ->
            engine()
                .execute(
                    call,
                    (masked ? "DELETE FROM " + draft : "ALTER TABLE " + draft + " DELETE")
                        + " WHERE "
                        + condition));
  }

  /** The last holder of the turn may have died between its commit and the news of it. */
  private void awaitEarlierWrites(Table table) {
    ingest.context().timeline().obstacle(table.id()).ifPresent(IngestContext::await);
    ingest.flush(table.id());
  }

  private static void forEachBucket(
      Table table, List<KeyRequest.Search> searches, BiConsumer<KeyRequest.Search, Integer> step) {
    try {
      IngestContext.inParallel(
          searches.stream()
              .flatMap(search -> search.buckets().stream().map(bucket -> Map.entry(search, bucket)))
              .toList(),
          each -> step.accept(each.getKey(), each.getValue()));
    } catch (WeftException failure) {
      throw BucketTables.hideNames(failure, table.shownName());
    }
  }

  /** The matching rows, by their partitions. */
  private Map<String, Long> count(EngineTable source, String condition, EngineCall call) {
    return engine()
        .rows(
            call,
            "SELECT _partition_id, count() FROM %s WHERE %s GROUP BY _partition_id"
                .formatted(source, condition))
        .stream()
        .collect(
            Collectors.toMap(row -> row.getFirst().toString(), row -> Value.whole(row.getLast())));
  }

  private static long sum(Map<String, Long> counts) {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  /** What a condition needs to leave some partitions out. */
  private static String outside(List<String> partitions) {
    return partitions.isEmpty()
        ? ""
        : partitions.stream()
            .map(SqlText::string)
            .collect(Collectors.joining(", ", " AND _partition_id NOT IN (", ")"));
  }

  private static EngineCall call(String insert, List<EngineCall.TemporaryTable> tables) {
    return new EngineCall(insert, Login.DEFAULT, SETTINGS, tables);
  }

  private static EngineCall.TemporaryTable temporary(KeyRequest.Search search) {
    NativeBlock keys = NativeReader.read(ByteBuffer.wrap(search.keys()));
    return new EngineCall.TemporaryTable(KEYS, keys.fields(), List.of(keys.block()));
  }

  private EngineTable bucket(Table table, int bucket) {
    return EngineTable.bucket(engine(), table.id(), bucket);
  }

  private LocalEngine engine() {
    return ingest.context().engine();
  }
}
