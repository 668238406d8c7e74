package dev.weft.worker.scan;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.column.ByteColumn;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.pipeline.BlockQueue;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.pipeline.Transform;
import java.io.ByteArrayOutputStream;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The result of one statement over a stream of blocks. One thread writes the blocks to ClickHouse
 * and another reads the result, and input is offered whenever no result is ready; so nothing
 * deadlocks, however many rows ClickHouse wants before it answers.
 */
public final class FedStatement implements Operator {
  private static final long BATCH_BYTES = 1 << 20;

  private final Operator input;
  private final List<Field> fields;
  private final SqlTemplate sql;
  private final Map<String, String> settings;
  private final List<Type> types;
  private final ScanStatements statements;
  private final BlockQueue toEngine;
  private final BlockQueue fromEngine;
  private final Sink feeding;
  private final Operator results;
  private boolean started;
  private boolean inputEnded;

  public FedStatement(
      Operator input,
      List<Type> inputTypes,
      SqlTemplate sql,
      Map<String, String> settings,
      List<Type> types,
      ScanStatements statements,
      QueryMemory memory) {
    // Native cannot carry rows without a column.
    List<Type> sent = inputTypes.isEmpty() ? List.of(Types.UINT8) : inputTypes;
    this.input = inputTypes.isEmpty() ? new Transform(input, FedStatement::zeros) : input;
    this.fields =
        IntStream.range(0, sent.size())
            .mapToObj(index -> new Field("c" + index, sent.get(index)))
            .toList();
    this.sql = sql;
    this.settings = settings;
    this.types = types;
    this.statements = statements;
    toEngine = new BlockQueue(memory, 1, 1);
    fromEngine = new BlockQueue(memory, 1, 1);
    feeding = toEngine.writer();
    results = fromEngine.reader();
  }

  @Override
  public Step next() {
    if (!started) {
      started = true;
      statements.inBackground(this::query);
    }
    Step result = results.next();
    if (!(result instanceof Step.Wait(CompletableFuture<?> answered))
        || inputEnded
        || feeding.unwanted().isDone()) {
      return result;
    }
    CompletableFuture<?> room = feeding.ready();
    switch (room.isDone() ? input.next() : new Step.Wait(room)) {
      case Step.Rows(Block block) -> feeding.add(block);
      case Step.End _ -> {
        inputEnded = true;
        feeding.finish();
      }
      case Step.Wait(CompletableFuture<?> until) -> {
        return new Step.Wait(CompletableFuture.anyOf(until, answered));
      }
    }
    return Step.AGAIN;
  }

  private void query() {
    Operator blocks = toEngine.reader();
    Sink sink = fromEngine.writer();
    try {
      if (sql.readsDictionary()) {
        sendInBatches(blocks, sink);
      } else {
        stream(blocks, sink);
      }
      sink.finish();
    } finally {
      blocks.close();
    }
  }

  private void stream(Operator blocks, Sink sink) {
    try (LocalEngine.Feed feed = statements.feed(fields)) {
      var _ = sink.unwanted().thenRun(feed::close);
      statements.inBackground(() -> write(blocks, feed));
      statements.pump(sql, new ScanCall.Bindings(feed.table()), settings, types, sink, _ -> {});
    }
  }

  /**
   * A server takes no feed, so it gets the rows inside the statement. Only a statement that treats
   * each row by itself reads a dictionary.
   */
  private void sendInBatches(Operator blocks, Sink sink) {
    ByteArrayOutputStream batch = new ByteArrayOutputStream();
    for (boolean ended = false; !ended && !sink.unwanted().isDone(); ) {
      switch (blocks.next()) {
        case Step.Rows(Block block) ->
            batch.writeBytes(
                NativeWriter.toBytes(
                    ClickHouseForm.fields(fields), ClickHouseForm.block(fields, block)));
        case Step.Wait(CompletableFuture<?> until) ->
            CompletableFuture.anyOf(until, sink.unwanted()).join();
        case Step.End _ -> ended = true;
      }
      if (batch.size() >= (ended ? 1 : BATCH_BYTES)) {
        String table =
            "format(Native, %s, base64Decode('%s'))"
                .formatted(
                    SqlText.string(
                        ClickHouseForm.fields(fields).stream()
                            .map(field -> field.name() + " " + field.type().sql())
                            .collect(Collectors.joining(", "))),
                    Base64.getEncoder().encodeToString(batch.toByteArray()));
        statements.pump(sql, new ScanCall.Bindings(table), settings, types, sink, _ -> {});
        batch.reset();
      }
    }
  }

  private void write(Operator blocks, LocalEngine.Feed feed) {
    while (!feeding.unwanted().isDone()) {
      switch (blocks.next()) {
        case Step.Rows(Block block) -> {
          if (!feed.write(ClickHouseForm.encode(fields, block))) {
            return;
          }
        }
        case Step.Wait(CompletableFuture<?> until) -> until.join();
        case Step.End _ -> {
          feed.finish();
          return;
        }
      }
    }
  }

  private static Block zeros(Block block) {
    return new Block(List.of(new ByteColumn(new byte[block.rows()], null)), block.rows());
  }

  @Override
  public void close() {
    results.close();
    input.close();
  }
}
