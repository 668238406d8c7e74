package dev.weft.initiator.insert;

import dev.weft.block.Block;
import dev.weft.block.ErrorCode;
import dev.weft.block.Field;
import dev.weft.block.WeftException;
import dev.weft.initiator.dispatch.RunningQuery;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The rows of a SELECT, whose columns count by position. */
record QuerySource(InsertContext context, List<Field> fields, Supplier<RunningQuery> start)
    implements RowSource {
  QuerySource {
    if (fields.size() != context.given().size()) {
      throw new WeftException(
          ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
          "The SELECT gives "
              + fields.size()
              + " values for "
              + context.given().size()
              + " columns");
    }
  }

  @Override
  public void read(Consumer<Batch> sink) {
    try (RunningQuery query = start.get()) {
      context.cancellation().onCancel(query::cancel);
      long done = 0;
      for (Block block = query.next(); block != null; block = query.next()) {
        Batch batch = new Batch(done, block.rows());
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
