package dev.weft.initiator.insert;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.column.Columns;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Types;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.initiator.keys.KeyColumns;
import dev.weft.initiator.keys.StoredRows;
import dev.weft.plan.message.ChangeRequest;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.KeyRequest;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table's rows as a transaction sees them, which the nodes that hold them are asked for. The
 * table may be one that it does not write.
 */
public record NodeRows(Transaction transaction, Table table, Cancellation cancellation)
    implements StoredRows {
  /** So few keys are written into the SQL, which spares each bucket a table for them. */
  private static final int MOST_LITERALS = 64;

  private static final long MOST_LITERAL_BYTES = 64 << 10;

  @Override
  public NativeBlock find(KeyColumns key, NativeBlock keys, List<Field> columns) {
    List<IngestReply.Found> replies =
        find(searches(table, key, keys, "1"), selected(columns), Long.MAX_VALUE);
    int count = keys.block().rows();
    if (count > 1 && !replies.stream().allMatch(IngestReply.Found::whole)) {
      return new NativeBlock(
          columns,
          Block.concatenate(
              Stream.of(
                      keys.block().slice(0, count / 2),
                      keys.block().slice(count / 2, count - count / 2))
                  .map(half -> find(key, new NativeBlock(keys.fields(), half), columns).block())
                  .toList()));
    }
    Block none =
        new Block(columns.stream().map(field -> Columns.of(field.type(), List.of())).toList(), 0);
    return new NativeBlock(
        columns,
        Block.concatenate(
            Stream.concat(Stream.of(none), replies.stream().flatMap(NodeRows::blocks)).toList()));
  }

  @Override
  public boolean hasAny(KeyColumns key, NativeBlock keys, String condition) {
    return find(searches(table, key, keys, condition), "1", 1).stream()
        .flatMap(NodeRows::blocks)
        .findAny()
        .isPresent();
  }

  @Override
  public OptionalLong largest(String sql) {
    return find(everywhere(table, "1"), "toString(maxOrNull(" + sql + "))", 1).stream()
        .flatMap(NodeRows::blocks)
        .map(block -> block.column(0))
        .filter(column -> !column.nullAt(0))
        .mapToLong(
            column ->
                new BigInteger(Columns.valueAt(Types.STRING, column, 0).toString())
                    .min(BigInteger.valueOf(Long.MAX_VALUE))
                    .longValue())
        .max();
  }

  /**
   * Returns once the nodes have every write that has committed, even one that is not yet
   * acknowledged.
   */
  public void awaitCommitted() {
    var _ = find(everywhere(table, "0"), "1", 1);
  }

  @Override
  public void remove(KeyColumns key, NativeBlock keys) {
    remove(layout -> searches(layout, key, keys, "1"));
  }

  /**
   * Removes the rows that meet a condition in ClickHouse's SQL, given the id of a layout's insert.
   */
  public void removeWhere(UnaryOperator<String> condition) {
    remove(layout -> everywhere(layout, condition.apply(staging(layout).id())));
  }

  private void remove(Function<Table, Map<String, List<KeyRequest.Search>>> searches) {
    long version = transaction.open().version();
    for (Table layout : table.layouts()) {
      Staging staging = staging(layout);
      staging.sync();
      await(
          searches.apply(layout).entrySet().stream()
              .map(
                  share ->
                      staging.send(
                          share.getKey(),
                          new KeyRequest.Remove(
                              staging.id(), layout.id(), version, share.getValue())))
              .toList());
    }
  }

  private List<IngestReply.Found> find(
      Map<String, List<KeyRequest.Search>> searches, String columns, long mostRows) {
    long version = transaction.open().version();
    transaction.stagings().find(table).ifPresent(Staging::sync);
    List<CompletableFuture<IngestReply.Found>> replies =
        searches.entrySet().stream()
            .map(
                share ->
                    transaction
                        .stagings()
                        .ask(
                            share.getKey(),
                            new KeyRequest.Find(
                                CommitLog.insertId(transaction.id(), table.id()),
                                table.id(),
                                version,
                                share.getValue(),
                                columns,
                                mostRows)))
            .toList();
    await(replies);
    return replies.stream().map(CompletableFuture::join).toList();
  }

  /**
   * Reads the rows that meet a condition, of the snapshot that a change has taken on the table's
   * nodes.
   */
  public void scan(String columns, String condition, Consumer<Block> sink) {
    Catalog catalog = transaction.open();
    for (int bucket = 0; bucket < table.distribution().buckets(); bucket++) {
      for (boolean whole = false; !whole; ) {
        CompletableFuture<IngestReply.Found> page =
            transaction
                .stagings()
                .ask(
                    catalog.holders(table, bucket).iterator().next(),
                    new ChangeRequest.Fetch(
                        CommitLog.insertId(transaction.id(), table.id()),
                        bucket,
                        columns,
                        condition));
        cancellation.await(page);
        blocks(page.join()).forEach(sink);
        whole = page.join().whole();
      }
    }
  }

  private void await(List<? extends CompletableFuture<?>> replies) {
    replies.forEach(cancellation::await);
  }

  private Staging staging(Table layout) {
    return transaction.stagings().of(layout);
  }

  private Map<String, List<KeyRequest.Search>> everywhere(Table layout, String condition) {
    Catalog catalog = transaction.open();
    return Maps.toMap(
        catalog.holders(layout),
        node -> List.of(new KeyRequest.Search(catalog.bucketsOn(node, layout), condition)));
  }

  /** By the nodes' names. Each key is sought only in its own bucket, if it tells that. */
  private Map<String, List<KeyRequest.Search>> searches(
      Table layout, KeyColumns key, NativeBlock keys, String condition) {
    Catalog catalog = transaction.open();
    int[] buckets = key.buckets(keys, layout.distribution());
    if (buckets == null) {
      return Maps.toMap(
          catalog.holders(layout),
          node -> List.of(search(catalog.bucketsOn(node, layout), key, keys, condition)));
    }
    Map<String, List<KeyRequest.Search>> searches = new HashMap<>();
    Arrays.stream(buckets)
        .distinct()
        .forEach(
            bucket -> {
              int[] rows =
                  IntStream.range(0, buckets.length)
                      .filter(row -> buckets[row] == bucket)
                      .toArray();
              KeyRequest.Search search =
                  search(
                      List.of(bucket),
                      key,
                      new NativeBlock(keys.fields(), keys.block().take(rows, rows.length)),
                      condition);
              catalog
                  .holders(layout, bucket)
                  .forEach(
                      node -> searches.computeIfAbsent(node, _ -> new ArrayList<>()).add(search));
            });
    return Map.copyOf(searches);
  }

  private static KeyRequest.Search search(
      List<Integer> buckets, KeyColumns key, NativeBlock keys, String condition) {
    Block block = keys.block();
    if (block.rows() > MOST_LITERALS || block.bytes() > MOST_LITERAL_BYTES) {
      ByteBuffer encoded = ClickHouseForm.encode(keys.fields(), block);
      byte[] bytes = new byte[encoded.remaining()];
      encoded.get(bytes);
      return new KeyRequest.Search(buckets, condition, key.sql(), bytes);
    }
    String literals =
        IntStream.range(0, block.rows())
            .mapToObj(
                row ->
                    Streams.zip(
                            keys.fields().stream(),
                            block.columns().stream(),
                            (field, column) ->
                                SqlText.literal(
                                    field.type(), Columns.valueAt(field.type(), column, row)))
                        .collect(Collectors.joining(", ", "(", ")")))
            .collect(Collectors.joining(", "));
    return new KeyRequest.Search(
        buckets, "(%s) AND (%s) IN (%s)".formatted(condition, key.sql(), literals));
  }

  /** A select list that gives stored columns as an INSERT carries them. */
  public static String selected(List<Field> columns) {
    return columns.stream()
        .map(
            field ->
                CarriedValues.encodeExactly(
                    SqlText.identifier(field.name()),
                    CarriedValues.is(field.type()) ? field.type().bare() : field.type()))
        .collect(Collectors.joining(", "));
  }

  /** Those that have rows. */
  private static Stream<Block> blocks(IngestReply.Found reply) {
    return reply.blocks().stream()
        .filter(bytes -> bytes.length > 0)
        .map(bytes -> NativeReader.read(ByteBuffer.wrap(bytes)).block())
        .filter(block -> block.rows() > 0);
  }
}
