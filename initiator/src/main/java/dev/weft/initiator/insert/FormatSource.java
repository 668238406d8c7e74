package dev.weft.initiator.insert;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.WeftException;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.codec.NativeReader;
import dev.weft.catalog.Names;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * The rows of one of ClickHouse's input formats. Native is decoded here; ClickHouse reads the rest.
 */
final class FormatSource implements RowSource {
  private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);
  private static final int BUFFER_BYTES = 1 << 16;

  private final InsertContext context;
  private final LocalEngine engine;
  private final InputFormat format;
  private final BufferedInputStream data;
  private long done;

  FormatSource(InsertContext context, LocalEngine engine, String format, InputStream data) {
    this.context = context;
    this.engine = engine;
    this.format = new InputFormat(format);
    this.data = new BufferedInputStream(data);
  }

  @Override
  public void read(Consumer<Batch> sink) throws IOException {
    boolean decodable = context.given().stream().noneMatch(column -> Opaques.is(column.type()));
    if (decodable && format.matches("native")) {
      NativeReader reader = new NativeReader(data);
      for (NativeBlock block = reader.next(); block != null; block = reader.next()) {
        if (block.block().rows() > 0) {
          sink.accept(typed(block));
        }
      }
    } else if (decodable && format.typed()) {
      stream(
          engine.feed(format.name(), List.of()), "*", Map.of(), block -> sink.accept(typed(block)));
    } else {
      readDeclared(sink);
    }
  }

  private Batch typed(NativeBlock block) {
    Batch batch = nextBatch(block.block());
    List<String> names = block.fields().stream().map(Field::name).toList();
    List<String> wanted = names;
    if (ColumnNames.turnedOn(context, "input_format_skip_unknown_fields")) {
      wanted =
          names.stream()
              .filter(name -> !Names.matches(name, context.given(), TableColumn::name).isEmpty())
              .toList();
    }
    List<TableColumn> columns = ColumnNames.match(context, wanted);
    for (int index = 0; index < columns.size(); index++) {
      int source = names.indexOf(wanted.get(index));
      TypedColumns.put(
          context,
          batch,
          columns.get(index),
          block.fields().get(source).type(),
          block.block().column(source));
    }
    return batch;
  }

  /** Reads a format that must be told its columns. */
  private void readDeclared(Consumer<Batch> sink) throws IOException {
    if (format.text()) {
      data.mark(BYTE_ORDER_MARK.length);
      if (!Arrays.equals(data.readNBytes(BYTE_ORDER_MARK.length), BYTE_ORDER_MARK)) {
        data.reset();
      }
    }
    Optional<List<String>> header = ColumnNames.header(context, format, data);
    boolean named = format.named() && header.isEmpty();
    List<FormatColumn> columns =
        header.map(names -> ColumnNames.match(context, names)).orElse(context.given()).stream()
            .map(column -> FormatColumn.of(context, format, named, column))
            .toList();
    Map<String, String> fixed = new HashMap<>();
    fixed.put("input_format_defaults_for_omitted_fields", "1");
    if (header.isPresent()) {
      fixed.put("input_format_with_names_use_header", "0");
      fixed.put(
          format.csv() ? "input_format_csv_skip_first_lines" : "input_format_tsv_skip_first_lines",
          format.named() ? "0" : "1");
    }
    if (format.text()) {
      // The types that the reader is told are not the table's own.
      fixed.put("input_format_with_types_use_header", "0");
      fixed.put("input_format_json_validate_types_from_metadata", "0");
    }
    boolean refusesQuoting = context.strict() && format.escapedTabs();
    String structure =
        columns.stream()
            .map(column -> column.declaration(context))
            .collect(Collectors.joining(", "));
    stream(
        engine.feed(format.name(), structure),
        columns.stream().map(FormatColumn::selected).collect(Collectors.joining(", ")),
        fixed,
        block -> {
          Batch batch = nextBatch(block.block());
          for (int index = 0; index < columns.size(); index++) {
            if (refusesQuoting) {
              Delimited.refuseQuoting(
                  batch, columns.get(index).column(), block.block().column(index));
            }
            columns.get(index).put(context, batch, block.block().column(index));
          }
          sink.accept(batch);
        });
  }

  private Batch nextBatch(Block block) {
    done += block.rows();
    return new Batch(done - block.rows(), block.rows());
  }

  private void stream(
      LocalEngine.Feed feed,
      String selected,
      Map<String, String> fixed,
      Consumer<NativeBlock> sink) {
    CompletableFuture<Boolean> pumped = new CompletableFuture<>();
    Thread pump = Thread.ofPlatform().daemon().name("insert-input").start(() -> pump(feed, pumped));
    context.cancellation().onCancel(_ -> feed.close());
    EngineCall call = context.calculator().call(defaults(), fixed, List.of());
    try (feed;
        BlockStream stream = engine.stream(call, "SELECT " + selected + " FROM " + feed.table())) {
      for (Block block = stream.next(); block != null; block = stream.next()) {
        sink.accept(new NativeBlock(stream.fields(), block));
      }
      feed.close();
      context.cancellation().await(pumped);
    } catch (WeftException failure) {
      throw pumped.isCompletedExceptionally()
          ? WeftException.from(pumped.exceptionNow())
          : Delimited.explained(Calculator.plain(failure));
    } finally {
      if (!pumped.isDone()) {
        pump.interrupt();
      }
    }
  }

  /** The outcome is set before the feed ends, because ClickHouse takes any end for a proper one. */
  private void pump(LocalEngine.Feed feed, CompletableFuture<Boolean> pumped) {
    try {
      byte[] buffer = new byte[BUFFER_BYTES];
      int count = data.read(buffer);
      while (count >= 0 && feed.write(ByteBuffer.wrap(buffer, 0, count))) {
        count = data.read(buffer);
      }
      pumped.complete(true);
    } catch (IOException failure) {
      pumped.completeExceptionally(InputText.broken(failure));
    } catch (RuntimeException failure) {
      pumped.completeExceptionally(failure);
    } finally {
      feed.finish();
    }
  }

  /** Where Weft's defaults differ from ClickHouse's. */
  private Map<String, String> defaults() {
    String skipsEmptyLines = context.given().size() > 1 ? "1" : "0";
    return Map.of(
        "input_format_skip_unknown_fields", "0",
        "input_format_json_ignore_unknown_keys_in_named_tuple", "0",
        "input_format_json_defaults_for_missing_elements_in_named_tuple", "0",
        "input_format_null_as_default", context.strict() ? "0" : "1",
        "input_format_csv_detect_header", "0",
        "input_format_tsv_detect_header", "0",
        "input_format_tsv_crlf_end_of_line", "1",
        "input_format_csv_skip_trailing_empty_lines", skipsEmptyLines,
        "input_format_tsv_skip_trailing_empty_lines", skipsEmptyLines);
  }
}
