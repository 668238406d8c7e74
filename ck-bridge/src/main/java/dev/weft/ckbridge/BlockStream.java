package dev.weft.ckbridge;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Value;
import dev.weft.plan.message.ReadCounts;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query's result, for one thread at a time. Closing it early stops the query. */
public interface BlockStream extends AutoCloseable {
  /** The next block, which has rows; or null after the last. An error may follow good blocks. */
  @Nullable Block next();

  /**
   * Like {@link #next}, but leaves the decoding to the caller if it can. It does not set {@link
   * #fields}.
   */
  default @Nullable FetchedBlock fetch() {
    Block block = next();
    return block == null ? null : new FetchedBlock.Decoded(new NativeBlock(fields(), block));
  }

  /** The columns of the last block. ClickHouse does not describe an empty result. */
  List<Field> fields();

  /**
   * What ClickHouse has read for the blocks so far. It is final once the last was taken. Old
   * servers do not tell.
   */
  default ReadCounts read() {
    return ReadCounts.NONE;
  }

  /** Boxes the rows that are left of a small result, and closes it. */
  default List<List<Value>> rest() {
    List<List<Value>> rows = new ArrayList<>();
    try (BlockStream stream = this) {
      for (Block block = stream.next(); block != null; block = stream.next()) {
        for (int row = 0; row < block.rows(); row++) {
          List<Value> values = new ArrayList<>();
          for (Field field : stream.fields()) {
            values.add(Columns.valueAt(field.type(), block.column(values.size()), row));
          }
          rows.add(values);
        }
      }
    }
    return rows;
  }

  @Override
  void close();
}
