package dev.weft.worker.scan;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.column.ByteColumn;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.ckbridge.FetchedBlock;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.pipeline.BlockQueue;
import dev.weft.worker.pipeline.EncodedRows;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.pipeline.Step;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One statement over streams of blocks. Each stream has a pipe to ClickHouse and a thread that
 * writes it, and another thread reads the result. It starts when its rows are first asked for.
 */
public final class FedStatement {
  /**
   * A pipe is written by one thread and parsed by one, which together take a small part of the time
   * that most statements do.
   */
  private static final int LANES_PER_PIPE = 4;

  private static final long BATCH_BYTES = 1 << 20;

  private final List<EncodedRows> inputs;
  private final List<Field> fields;
  private final SqlTemplate sql;
  private final Map<String, String> settings;
  private final ScanStatements statements;
  private final AtomicBoolean started = new AtomicBoolean();
  private final AtomicBoolean inputsClosed = new AtomicBoolean();

  /** The inputs are read in no order, but one alone keeps its own. */
  public FedStatement(
      List<EncodedRows> inputs,
      List<Type> inputTypes,
      SqlTemplate sql,
      Map<String, String> settings,
      ScanStatements statements) {
    this.inputs = inputs;
    this.fields = fields(inputTypes);
    this.sql = sql;
    this.settings = settings;
    this.statements = statements;
  }

  /** How many inputs keep ClickHouse busy on so many threads. */
  public static int pipes(int lanes) {
    return Math.ceilDiv(lanes, LANES_PER_PIPE);
  }

  /** An input that encodes what it reads from a queue. */
  public static EncodedRows encoding(BlockQueue queue, List<Type> types) {
    Operator blocks = queue.reader();
    List<Field> fields = fields(types);
    List<Field> declared = ClickHouseForm.fields(fields);
    return new EncodedRows() {
      @Override
      public @Nullable ByteBuffer take() {
        Step step = blocks.next();
        for (; step instanceof Step.Wait(CompletableFuture<?> until); step = blocks.next()) {
          until.join();
        }
        return step instanceof Step.Rows(Block block)
            ? NativeWriter.encodeKeepingDictionaries(
                declared, types.isEmpty() ? zeros(block) : ClickHouseForm.block(fields, block))
            : null;
      }

      @Override
      public void close() {
        blocks.close();
      }
    };
  }

  /**
   * Operators that share the result among them, in blocks of about {@code blockRows}. One alone
   * keeps its order.
   */
  public List<Operator> readers(int count, List<Type> types, int blockRows, QueryMemory memory) {
    BlockQueue results = new BlockQueue(memory, 1, count);
    BlockQueue.Writer sink = results.writer();
    ResultDecoder decoder = new ResultDecoder(types, blockRows, null);
    var _ = sink.unwanted().thenRun(this::closeInputs);
    Runnable job = () -> query(sink, fetched -> sink.defer(decoder.deferred(fetched)));
    return Stream.generate(() -> reader(results.reader(), job)).limit(count).toList();
  }

  private Operator reader(Operator rows, Runnable job) {
    return new Operator() {
      @Override
      public Step next() {
        if (started.compareAndSet(false, true)) {
          statements.inBackground(job);
        }
        return rows.next();
      }

      @Override
      public void close() {
        rows.close();
      }
    };
  }

  private void query(Sink sink, Consumer<FetchedBlock> taker) {
    Consumer<String> pump =
        table -> statements.pump(sql, new ScanCall.Bindings(table), settings, sink, taker);
    try {
      if (sql.readsDictionary()) {
        sendInBatches(pump);
      } else {
        stream(pump, sink.unwanted());
      }
      sink.finish();
    } finally {
      closeInputs();
    }
  }

  private void stream(Consumer<String> pump, CompletableFuture<?> unwanted) {
    List<LocalEngine.Feed> feeds = new ArrayList<>();
    try {
      for (EncodedRows input : inputs) {
        LocalEngine.Feed feed = statements.feed(fields);
        feeds.add(feed);
        var _ = unwanted.thenRun(feed::close);
        statements.inBackground(() -> write(input, feed));
      }
      pump.accept(
          feeds.size() == 1
              ? feeds.getFirst().table()
              : feeds.stream()
                  .map(feed -> "SELECT * FROM " + feed.table())
                  .collect(Collectors.joining(" UNION ALL ", "(", ")")));
    } finally {
      feeds.forEach(LocalEngine.Feed::close);
    }
  }

  /**
   * If the input fails, the feed stays open until the query has failed, or ClickHouse would answer
   * for part of the rows.
   */
  private static void write(EncodedRows input, LocalEngine.Feed feed) {
    for (ByteBuffer block = input.take(); block != null; block = input.take()) {
      if (!feed.write(block)) {
        return;
      }
    }
    feed.finish();
  }

  /**
   * A server takes no feed, so it gets the rows inside the statement. Only a statement that treats
   * each row by itself reads a dictionary.
   */
  private void sendInBatches(Consumer<String> pump) {
    String structure =
        SqlText.string(
            ClickHouseForm.fields(fields).stream()
                .map(field -> field.name() + " " + field.type().sql())
                .collect(Collectors.joining(", ")));
    ByteArrayOutputStream batch = new ByteArrayOutputStream();
    for (EncodedRows input : inputs) {
      ByteBuffer block;
      do {
        block = input.take();
        if (block != null) {
          batch.write(block.array(), block.arrayOffset() + block.position(), block.remaining());
        }
        if (batch.size() >= (block == null ? 1 : BATCH_BYTES)) {
          pump.accept(
              "format(Native, %s, base64Decode('%s'))"
                  .formatted(structure, Base64.getEncoder().encodeToString(batch.toByteArray())));
          batch.reset();
        }
      } while (block != null);
    }
  }

  private void closeInputs() {
    if (inputsClosed.compareAndSet(false, true)) {
      inputs.forEach(EncodedRows::close);
    }
  }

  /** Native cannot carry rows without a column. */
  private static List<Field> fields(List<Type> types) {
    return Field.numbered(types.isEmpty() ? List.of(Types.UINT8) : types);
  }

  private static Block zeros(Block block) {
    return new Block(List.of(new ByteColumn(new byte[block.rows()], null)), block.rows());
  }
}
