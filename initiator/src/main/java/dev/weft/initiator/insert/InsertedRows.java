package dev.weft.initiator.insert;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.ckbridge.input.Batch;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.initiator.engine.OwnEngine;
import dev.weft.initiator.keys.KeyedRows;
import dev.weft.plan.message.ViewFeed;
import dev.weft.plan.settings.SessionState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Completes the rows of an INSERT, routes them, and runs the materialized views' queries on them.
 * For one thread.
 */
public final class InsertedRows {
  /** A view's query sees so much at once, as in ClickHouse. */
  private static final int BLOCK_ROWS = 1 << 20;

  private static final long BLOCK_BYTES = 64 << 20;

  /**
   * Prepares a view's query on the node's own engine. It waits in no queue, since the INSERT has
   * its place.
   */
  @FunctionalInterface
  public interface ViewQueries {
    OwnEngine.Prepared prepare(
        String sql, SessionState session, String callId, EngineCall.TemporaryTable rows);
  }

  private final InsertContext insert;
  private final List<ViewFeed> feeds;
  private final Stagings stagings;
  private final ViewQueries queries;

  /** Null where several nodes write, which they do only to tables without keys. */
  private final @Nullable KeyedTables keyed;

  InsertedRows(
      InsertContext insert,
      List<ViewFeed> feeds,
      Stagings stagings,
      ViewQueries queries,
      @Nullable KeyedTables keyed) {
    this.keyed = keyed;
    this.insert = insert;
    this.feeds = feeds;
    this.stagings = stagings;
    this.queries = queries;
  }

  /** Gives the number of rows. */
  long write(RowSource source) throws IOException {
    return write(insert, source);
  }

  private long write(InsertContext context, RowSource source) throws IOException {
    Table table = insert.catalog().table(context.table().id()).orElseThrow(Transaction::aborted);
    DefaultsAndConstraints completion = new DefaultsAndConstraints(context);
    Consumer<Block> router = stagings.router(table);
    Pending pending = new Pending(table);
    AtomicLong rows = new AtomicLong();
    // Views see the rows that are added, and no update.
    KeyedRows.Output output = new KeyedRows.Output(router.andThen(pending::add), router);
    KeyedRows keys = table.isKeyed() ? requireNonNull(keyed).of(table) : null;
    source.read(
        batch -> {
          context.cancellation().check();
          Block block = completion.complete(batch);
          if (keys == null) {
            output.added().accept(block);
          } else {
            keys.add(block, output);
          }
          rows.addAndGet(batch.rows());
        });
    if (keys != null) {
      keys.flush(output);
    }
    pending.feed();
    return rows.get();
  }

  /** The rows of one table that its views have yet to see. */
  private final class Pending {
    private final Table table;
    private final List<ViewFeed> views;
    private final List<Block> blocks = new ArrayList<>();
    private long rows;
    private long bytes;

    Pending(Table table) {
      this.table = table;
      this.views = feeds.stream().filter(feed -> feed.sourceId() == table.id()).toList();
    }

    void add(Block block) {
      if (!views.isEmpty() && block.rows() > 0) {
        blocks.add(block);
        rows += block.rows();
        bytes += block.bytes();
        if (rows >= BLOCK_ROWS || bytes >= BLOCK_BYTES) {
          feed();
        }
      }
    }

    void feed() {
      if (blocks.isEmpty()) {
        return;
      }
      EngineCall.TemporaryTable inserted =
          new EngineCall.TemporaryTable(
              ViewFeed.ROWS, InsertContext.stored(table), List.copyOf(blocks));
      blocks.clear();
      rows = 0;
      bytes = 0;
      for (ViewFeed view : views) {
        try {
          run(view, inserted);
        } catch (IOException failure) {
          throw new UncheckedIOException(failure);
        } catch (WeftException failure) {
          insert.cancellation().check();
          throw Feeds.blame(view.name(), EngineErrors.plain(failure));
        }
      }
    }
  }

  private void run(ViewFeed view, EngineCall.TemporaryTable inserted) throws IOException {
    Table target = insert.catalog().table(view.targetId()).orElseThrow(Transaction::aborted);
    String callId = UUID.randomUUID().toString();
    OwnEngine.Prepared query = queries.prepare(view.sql(), view.session(), callId, inserted);
    try {
      insert.cancellation().onCancel(_ -> query.engine().cancel(callId));
      insert.cancellation().check();
      Map<TableColumn, Field> fields =
          matched(
              view,
              target,
              query.engine().rows(query.call(), "DESCRIBE (" + query.sql() + "\n)").stream()
                  .map(
                      row ->
                          new Field(row.get(0).toString(), TypeParser.parse(row.get(1).toString())))
                  .toList());
      String selected =
          fields.values().stream()
              .map(
                  field ->
                      CarriedValues.encodeExactly(SqlText.identifier(field.name()), field.type()))
              .collect(Collectors.joining(", "));
      InsertContext context =
          KeyedTables.unnumbered(
              new InsertContext(
                  insert.id(),
                  insert.catalog(),
                  target,
                  List.copyOf(fields.keySet()),
                  view.session(),
                  insert.calculator().as(view.session()),
                  insert.cancellation()));
      var _ =
          write(
              context,
              sink -> {
                try (BlockStream rows =
                    query.engine().stream(
                        query.call(), "SELECT " + selected + " FROM (" + query.sql() + "\n)")) {
                  for (Block block = rows.next(); block != null; block = rows.next()) {
                    Batch batch = new Batch(Batch.UNNUMBERED, block.rows());
                    int index = 0;
                    for (Field field : fields.values()) {
                      Type described = field.type();
                      // Native says nothing of a carried type, nor of a time zone.
                      boolean lost =
                          CarriedValues.is(described) || described.bare() instanceof Type.DateTime;
                      TypedColumns.put(
                          context,
                          batch,
                          context.given().get(index),
                          lost ? CarriedValues.carrier(described) : rows.fields().get(index).type(),
                          block.column(index));
                      index++;
                    }
                    sink.accept(batch);
                  }
                }
              });
    } finally {
      query.release().run();
    }
  }

  /**
   * A query's columns find the table's by name, and those without one are left out. An expression
   * whose name told its table goes by its place.
   */
  private static Map<TableColumn, Field> matched(ViewFeed view, Table target, List<Field> fields) {
    Set<String> names = fields.stream().map(Field::name).collect(Collectors.toSet());
    Map<TableColumn, Field> matched = new LinkedHashMap<>();
    for (int index = 0; index < fields.size(); index++) {
      Field field = fields.get(index);
      boolean byPlace =
          fields.size() == view.columns().size()
              && !names.contains(view.columns().get(index))
              && !view.columns().contains(field.name())
              && field.name().contains("(");
      String name = byPlace ? view.columns().get(index) : field.name();
      if (view.columns().contains(name) || !view.unwanted().contains(name)) {
        target.columns().stream()
            .filter(
                column ->
                    column.name().equals(name)
                        && column.kind() != TableColumn.Kind.ALIAS
                        && column.kind() != TableColumn.Kind.MATERIALIZED)
            .forEach(column -> matched.putIfAbsent(column, field));
      }
    }
    if (matched.isEmpty()) {
      throw new WeftException(
          ErrorCode.UNKNOWN_IDENTIFIER, target.shownName() + " has none of the query's columns");
    }
    return matched;
  }
}
