package dev.weft.ckbridge.outside;

import com.google.common.collect.Maps;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.input.Batch;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.ckbridge.input.FormatReader;
import dev.weft.ckbridge.input.InputFormat;
import dev.weft.ckbridge.input.ReadOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Reads an outside table's text by the rules of an INSERT, into a feed of the wanted columns.
 * Opaque values are fed as their text. Several threads may read at once.
 */
final class FedRows {
  private static final Pattern FORMAT_SETTING =
      Pattern.compile(
          "(input_)?format_\\w+|date_time_input_format|session_timezone|schema_inference_\\w+|column_names_for_schema_inference");

  private final LocalEngine engine;
  private final EngineCall call;
  private final List<TableColumn> columns;
  private final List<TableColumn> wanted;
  private final List<Field> fields;
  private final LocalEngine.Feed feed;

  FedRows(LocalEngine engine, EngineCall call, List<Field> declared, List<String> names) {
    this.engine = engine;
    this.call = call;
    columns =
        declared.stream()
            .map(
                each ->
                    new TableColumn(each.name(), each.type(), TableColumn.Kind.ORDINARY, "", ""))
            .toList();
    wanted = columns.stream().filter(column -> names.contains(column.name())).toList();
    fields =
        wanted.isEmpty()
            ? List.of(new Field("none", Types.UINT8))
            : wanted.stream()
                .map(column -> new Field(column.name(), CarriedValues.carrier(column.type())))
                .toList();
    feed = engine.feed("Native", fields);
  }

  LocalEngine.Feed feed() {
    return feed;
  }

  /** Builds the read options. Of the user's settings, only those of formats apply. */
  static ReadOptions reading(
      EngineCall call, List<TableColumn> columns, Cancellation cancellation) {
    Map<String, String> settings =
        new HashMap<>(Maps.filterKeys(call.settings(), FORMAT_SETTING.asMatchPredicate()::test));
    settings.put("max_threads", "1");
    settings.put("max_query_size", "0");
    settings.put("input_format_max_block_size_bytes", Integer.toString(8 << 20));
    settings.put("cast_string_to_dynamic_use_inference", "1");
    return new ReadOptions(
        columns,
        ReadOptions.Rules.OUTSIDE,
        new EngineCall(call.queryId(), call.login(), settings, List.of()),
        _ -> false,
        cancellation);
  }

  /** {@code constants} has the text of those columns that are not in the data. */
  void read(
      InputStream data,
      InputFormat format,
      Map<String, String> constants,
      Cancellation cancellation)
      throws IOException {
    ReadOptions reading =
        reading(
            call,
            columns.stream().filter(column -> !constants.containsKey(column.name())).toList(),
            cancellation);
    new FormatReader(engine, reading, format)
        .read(
            data,
            wanted::contains,
            "",
            batch -> {
              for (TableColumn column : wanted) {
                String constant = constants.get(column.name());
                if (constant != null) {
                  Column texts = Columns.repeat(Types.STRING, Value.of(constant), batch.rows());
                  reading.conversion().put(batch, column, Types.STRING, texts, new BitSet());
                }
              }
              write(batch);
            });
  }

  private void write(Batch batch) {
    List<Column> values =
        wanted.isEmpty()
            ? List.of(Columns.narrow(new long[batch.rows()], 1))
            : wanted.stream().map(column -> valuesOf(column, batch)).toList();
    ByteBuffer encoded = ClickHouseForm.encode(fields, new Block(values, batch.rows()));
    synchronized (feed) {
      if (!feed.write(encoded)) {
        throw EngineErrors.cancelled();
      }
    }
  }

  /** A column that a file lacks is Nullable, or else the user has asked for defaults. */
  private static Column valuesOf(TableColumn column, Batch batch) {
    Column values = batch.values(column);
    Type type = CarriedValues.carrier(column.type());
    return values == null
        ? Columns.repeat(type, ClickHouseForm.defaultValue(type), batch.rows())
        : values;
  }
}
