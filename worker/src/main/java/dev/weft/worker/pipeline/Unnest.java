package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import dev.weft.block.column.ArrayColumn;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.NullMasks;
import dev.weft.block.column.TupleColumn;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.physical.PlanNode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives each row once for each element of its arrays, in blocks of a bounded size. */
public final class Unnest implements Operator {
  /** A block ends at this many bytes of repeated strings and arrays, however few rows it has. */
  private static final long MOST_REPEATED_BYTES = 1 << 20;

  private final Operator input;
  private final PlanNode.Unnest plan;
  private final int blockRows;
  private @Nullable Block current;
  private int row;
  private int element;

  public Unnest(Operator input, PlanNode.Unnest plan, int blockRows) {
    this.input = input;
    this.plan = plan;
    this.blockRows = blockRows;
  }

  @Override
  public Step next() {
    if (current == null || row == current.rows()) {
      Step step = input.next();
      if (!(step instanceof Step.Rows(Block block))) {
        return step;
      }
      current = block;
      row = 0;
    }
    return Step.of(someRows(current));
  }

  private Block someRows(Block block) {
    ArrayColumn[] arrays = plan.arrays().stream().map(block::column).toArray(ArrayColumn[]::new);
    int[] rows = new int[blockRows];
    int[] indexes = new int[blockRows];
    Block carried = block.select(plan.carried());
    int count = 0;
    long bytes = 0;
    long rowBytes = -1;
    while (count < blockRows && bytes < MOST_REPEATED_BYTES && row < block.rows()) {
      int length = length(arrays);
      if (element < length || plan.keepsEmpty()) {
        rowBytes = rowBytes < 0 ? bytes(carried.columns(), row, row + 1) : rowBytes;
        bytes += rowBytes;
        rows[count] = row;
        indexes[count++] = length == 0 ? -1 : element;
      }
      if (++element >= length) {
        element = 0;
        row++;
        rowBytes = -1;
      }
    }
    List<Column> columns = new ArrayList<>(carried.take(rows, count).columns());
    List<Type> types = plan.types();
    for (ArrayColumn array : arrays) {
      columns.add(elements(array, types.get(columns.size()), rows, indexes, count));
    }
    return new Block(columns, count);
  }

  /** Estimates the bytes of the variable-length values in a range of rows. */
  private static long bytes(List<Column> columns, int from, int to) {
    long bytes = 0;
    for (int index = 0; index < columns.size(); index++) {
      bytes += bytes(columns.get(index), from, to);
    }
    return bytes;
  }

  private static long bytes(Column column, int from, int to) {
    return switch (column) {
      case BytesColumn(_, int[] offsets, _) -> offsets[to] - offsets[from];
      case ArrayColumn(Column elements, int[] offsets, _) ->
          (long) Long.BYTES * (offsets[to] - offsets[from])
              + bytes(elements, offsets[from], offsets[to]);
      case TupleColumn tuples -> bytes(tuples.elements(), from, to);
      default -> 0;
    };
  }

  /** The length of the current row's arrays. A NULL has no elements. */
  private int length(ArrayColumn[] arrays) {
    int length = -1;
    for (ArrayColumn array : arrays) {
      int own = array.nullAt(row) ? 0 : array.offsets()[row + 1] - array.offsets()[row];
      if (length >= 0 && own != length) {
        throw new WeftException(
            ErrorCode.BAD_ARGUMENTS,
            "The arrays of one ARRAY JOIN have different lengths in a row: "
                + length
                + " and "
                + own);
      }
      length = own;
    }
    return length;
  }

  /** An index of -1 gives NULL. */
  private Column elements(ArrayColumn array, Type type, int[] rows, int[] indexes, int count) {
    if (array.elements().size() == 0) {
      return Columns.repeat(type, Value.NULL, count);
    }
    int[] positions = new int[count];
    byte[] padded = new byte[count];
    for (int output = 0; output < count; output++) {
      padded[output] = (byte) (indexes[output] >>> 31);
      positions[output] = indexes[output] < 0 ? 0 : array.offsets()[rows[output]] + indexes[output];
    }
    Column taken = array.elements().take(positions, count);
    return plan.keepsEmpty() ? taken.withNulls(NullMasks.union(taken.nulls(), padded)) : taken;
  }

  @Override
  public void close() {
    input.close();
  }
}
