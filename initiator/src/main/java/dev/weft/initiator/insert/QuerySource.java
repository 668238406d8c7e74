package dev.weft.initiator.insert;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.input.Batch;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The rows that a SELECT makes on this node. Its columns count by position.
 *
 * @param whole whether they are all its rows, and so can be numbered
 */
record QuerySource(InsertContext context, Supplier<BlockStream> query, boolean whole)
    implements RowSource {
  static void requireFit(InsertContext context, List<Field> fields) {
    if (fields.size() != context.given().size()) {
      throw new WeftException(
          ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
          "The SELECT gives %s values for %s columns"
              .formatted(fields.size(), context.given().size()));
    }
  }

  @Override
  public void read(Consumer<Batch> sink) {
    try (BlockStream rows = query.get()) {
      List<Field> fields = rows.fields();
      requireFit(context, fields);
      long done = 0;
      for (Block block = rows.next(); block != null; block = rows.next()) {
        Batch batch = new Batch(whole ? done : Batch.UNNUMBERED, block.rows());
        for (int index = 0; index < fields.size(); index++) {
          TypedColumns.put(
              context,
              batch,
              context.given().get(index),
              fields.get(index).type(),
              block.column(index));
        }
        sink.accept(batch);
        done += block.rows();
      }
    }
  }
}
