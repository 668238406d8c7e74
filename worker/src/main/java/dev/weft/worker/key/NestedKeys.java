package dev.weft.worker.key;

import dev.weft.block.column.ArrayColumn;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.TupleColumn;
import dev.weft.block.type.Type;
import dev.weft.worker.vector.BytesBuilder;
import java.util.Arrays;
import java.util.List;

/** Serializes arrays, maps and tuples to bytes that are equal exactly where the values are. */
final class NestedKeys {
  private interface Writer {
    void write(int row, BytesBuilder output);
  }

  private NestedKeys() {}

  static BytesColumn encode(Type type, Column column) {
    Writer writer = values(type, column);
    BytesBuilder output = new BytesBuilder(column.size());
    for (int row = 0; row < column.size(); row++) {
      writer.write(row, output);
      output.endRow();
    }
    return output.build();
  }

  private static Writer elements(Type type, Column column) {
    Writer values = values(type, column.flat());
    return (row, output) -> {
      output.appendWord(column.nullAt(row) ? 1 : 0, 1);
      if (!column.nullAt(row)) {
        values.write(row, output);
      }
    };
  }

  private static Writer values(Type type, Column column) {
    if (column instanceof BytesColumn bytes) {
      return (row, output) -> {
        output.appendWord(bytes.length(row), Integer.BYTES);
        output.append(bytes, row);
      };
    }
    if (column instanceof ArrayColumn(Column items, int[] offsets, _)) {
      Writer writer =
          elements(
              type.bare() instanceof Type.Map map
                  ? map.entry()
                  : ((Type.Array) type.bare()).element(),
              items);
      return (row, output) -> {
        output.appendWord(offsets[row + 1] - offsets[row], Integer.BYTES);
        for (int item = offsets[row]; item < offsets[row + 1]; item++) {
          writer.write(item, output);
        }
      };
    }
    if (column instanceof TupleColumn tuples) {
      List<Type> types = ((Type.Tuple) type.bare()).elements();
      Writer[] writers = new Writer[types.size()];
      Arrays.setAll(writers, index -> elements(types.get(index), tuples.elements().get(index)));
      return (row, output) -> {
        for (Writer writer : writers) {
          writer.write(row, output);
        }
      };
    }
    long[] words = KeyTable.words(type, column);
    int count = Math.ceilDiv(type.width(), Long.BYTES);
    int width = Math.min(type.width(), Long.BYTES);
    return (row, output) -> {
      for (int word = 0; word < count; word++) {
        output.appendWord(words[row * count + word], width);
      }
    };
  }
}
