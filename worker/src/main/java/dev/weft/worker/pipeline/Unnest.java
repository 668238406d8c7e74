package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.block.column.ArrayColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.NullMasks;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.physical.PlanNode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives each row once for each element of its arrays, in blocks of a bounded size. */
public final class Unnest implements Operator {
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
    int count = 0;
    while (count < blockRows && row < block.rows()) {
      int length = length(arrays);
      if (element < length || plan.keepsEmpty()) {
        rows[count] = row;
        indexes[count++] = length == 0 ? -1 : element;
      }
      if (++element >= length) {
        element = 0;
        row++;
      }
    }
    List<Column> columns = new ArrayList<>(block.take(rows, count).columns());
    List<Type> types = plan.types();
    for (ArrayColumn array : arrays) {
      columns.add(elements(array, types.get(columns.size()), rows, indexes, count));
    }
    return new Block(columns, count);
  }

  /** Of the current row's arrays. A NULL has no elements. */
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
