package dev.weft.initiator.insert;

import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.codec.NativeReader;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.input.Batch;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.ckbridge.input.ColumnNames;
import dev.weft.ckbridge.input.FormatReader;
import dev.weft.ckbridge.input.InputFormat;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Consumer;

/**
 * The rows of one of ClickHouse's input formats. Native is decoded here; ClickHouse reads the rest.
 */
final class FormatSource implements RowSource {
  private final InsertContext context;
  private final FormatReader reader;
  private final InputStream data;
  private long done;

  FormatSource(InsertContext context, LocalEngine engine, String format, InputStream data) {
    this.context = context;
    this.reader = new FormatReader(engine, context.reading(), new InputFormat(format));
    this.data = data;
  }

  @Override
  public void read(Consumer<Batch> sink) throws IOException {
    boolean decodable =
        context.given().stream().noneMatch(column -> CarriedValues.is(column.type()));
    if (decodable && reader.format().matches("native")) {
      NativeReader blocks = new NativeReader(new BufferedInputStream(data));
      for (NativeBlock block = blocks.next(); block != null; block = blocks.next()) {
        if (block.block().rows() > 0) {
          sink.accept(typed(block));
        }
      }
    } else if (decodable && reader.format().typed()) {
      reader.readTyped(data, block -> sink.accept(typed(block)));
    } else {
      reader.read(data, _ -> true, Batch.INSERTING, sink);
    }
  }

  private Batch typed(NativeBlock block) {
    Batch batch = new Batch(done, block.block().rows());
    done += batch.rows();
    List<TableColumn> columns =
        ColumnNames.match(reader.reading(), block.fields().stream().map(Field::name).toList());
    for (int index = 0; index < columns.size(); index++) {
      if (context.given().contains(columns.get(index))) {
        TypedColumns.put(
            context,
            batch,
            columns.get(index),
            block.fields().get(index).type(),
            block.block().column(index));
      }
    }
    return batch;
  }
}
