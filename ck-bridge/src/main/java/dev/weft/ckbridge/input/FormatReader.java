package dev.weft.ckbridge.input;

import dev.weft.block.Block;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.ckbridge.LocalEngine;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Streams data in one of ClickHouse's input formats through the embedded engine. Calls block. */
public record FormatReader(LocalEngine engine, ReadOptions reading, InputFormat format) {
  private static final int BUFFER_BYTES = 1 << 16;

  /** The blocks of a format that has its own types. */
  public void readTyped(InputStream data, Consumer<NativeBlock> sink) {
    stream(data, engine.feed(format.name(), ""), "SELECT * FROM ", Map.of(), sink);
  }

  /**
   * The rows of a format that must be told its columns.
   *
   * @param wanted the columns to convert
   * @param errorPrefix stands before the number of a row that fails
   */
  public void read(
      InputStream bytes, Predicate<TableColumn> wanted, String errorPrefix, Consumer<Batch> sink)
      throws IOException {
    BufferedInputStream data = format.opened(bytes);
    Map<String, String> fixed = new HashMap<>();
    fixed.put("input_format_defaults_for_omitted_fields", "1");
    if (format.text()) {
      // The types that the reader is told are not the table's own.
      fixed.put("input_format_with_types_use_header", "0");
      fixed.put("input_format_json_validate_types_from_metadata", "0");
    }
    InputStream rows = data;
    InputFormat parsed = format;
    List<TableColumn> present = reading.columns();
    if (format.delimited()) {
      Layout layout = Layout.take(reading, format, data);
      rows = layout.rows(reading, data);
      parsed = layout.syntax().format();
      present = layout.header().isEmpty() ? present : ColumnNames.match(reading, layout.header());
      fixed.putAll(layout.settings());
      fixed.put(parsed.setting("detect_header"), "0");
    }
    List<FormatColumn> selected = new ArrayList<>();
    StringJoiner structure = new StringJoiner(", ");
    for (TableColumn column : present) {
      boolean converted = reading.columns().contains(column) && wanted.test(column);
      FormatColumn read =
          converted ? FormatColumn.of(reading, parsed, column) : FormatColumn.passedOver(column);
      structure.add(read.declaration(reading));
      if (converted) {
        selected.add(read);
      }
    }
    String list =
        selected.isEmpty()
            ? "1"
            : selected.stream().map(FormatColumn::selected).collect(Collectors.joining(", "));
    boolean refusesQuoting =
        parsed.escapedTabs() && reading.flag("format_csv_allow_double_quotes", true);
    boolean mayGroupDigits =
        parsed.csv()
            && fixed.getOrDefault("format_csv_delimiter", "").equals(";")
            && !reading.setting("format_csv_delimiter", "").equals(";");
    AtomicLong done = new AtomicLong();
    stream(
        rows,
        engine.feed(parsed.name(), structure.toString()),
        "SELECT " + list + " FROM ",
        fixed,
        read -> {
          Block block = read.block();
          Batch batch = new Batch(errorPrefix, done.getAndAdd(block.rows()), block.rows());
          for (int index = 0; index < selected.size(); index++) {
            if (refusesQuoting) {
              Delimited.refuseQuoting(batch, selected.get(index).column(), block.column(index));
            }
            if (format.delimited()) {
              Delimited.refuseThousands(
                  batch, selected.get(index).column(), block.column(index), mayGroupDigits);
            }
            selected.get(index).put(reading, batch, block.column(index));
          }
          sink.accept(batch);
        });
  }

  /** The statement lacks only the feed's name at its end. */
  private void stream(
      InputStream data,
      LocalEngine.Feed feed,
      String statement,
      Map<String, String> fixed,
      Consumer<NativeBlock> sink) {
    Map<String, String> settings = new HashMap<>(defaults());
    settings.putAll(reading.call().settings());
    settings.putAll(fixed);
    EngineCall call =
        new EngineCall(reading.call().queryId(), reading.call().login(), settings, List.of());
    CompletableFuture<Boolean> pumped = new CompletableFuture<>();
    FutureTask<?> pump = new FutureTask<>(() -> pump(data, feed, pumped), true);
    Pools.BLOCKING.execute(pump);
    reading.cancellation().onCancel(_ -> feed.close());
    try (feed;
        BlockStream stream = engine.stream(call, statement + feed.table())) {
      // The last row before a failure of the data may be cut off.
      for (Block block = stream.next();
          block != null && !pumped.isCompletedExceptionally();
          block = stream.next()) {
        sink.accept(new NativeBlock(stream.fields(), block));
      }
      feed.close();
      reading.cancellation().await(pumped);
    } catch (WeftException failure) {
      throw pumped.isCompletedExceptionally()
          ? WeftException.from(pumped.exceptionNow())
          : Delimited.explained(EngineErrors.plain(failure));
    } finally {
      if (!pumped.isDone()) {
        pump.cancel(true);
      }
    }
  }

  /** The outcome is set before the feed ends, because ClickHouse takes any end for a proper one. */
  private static void pump(
      InputStream data, LocalEngine.Feed feed, CompletableFuture<Boolean> pumped) {
    try {
      byte[] buffer = new byte[BUFFER_BYTES];
      int count = data.read(buffer);
      while (count >= 0 && feed.write(ByteBuffer.wrap(buffer, 0, count))) {
        count = data.read(buffer);
      }
      pumped.complete(true);
    } catch (IOException failure) {
      pumped.completeExceptionally(InputText.broken(failure));
    } catch (RuntimeException | Error failure) {
      pumped.completeExceptionally(failure);
    } finally {
      feed.finish();
    }
  }

  /** Where Weft's defaults differ from ClickHouse's. */
  private Map<String, String> defaults() {
    String lenient = reading.rules() == ReadOptions.Rules.OUTSIDE ? "1" : "0";
    return Map.of(
        "input_format_skip_unknown_fields", lenient,
        "input_format_json_ignore_unknown_keys_in_named_tuple", lenient,
        "input_format_json_defaults_for_missing_elements_in_named_tuple", lenient,
        "input_format_null_as_default", reading.conversion().nullIsDefault() ? "1" : lenient);
  }
}
