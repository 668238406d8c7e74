package dev.weft.bench.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Builds columns from a generator's rows. */
final class GeneratedColumns {
  static final int BLOCK_ROWS = 16_384;

  private GeneratedColumns() {}

  static <R> Column integers(Type type, List<R> rows, ToLongFunction<R> stored) {
    return Columns.narrow(rows.stream().mapToLong(stored).toArray(), type.width());
  }

  static <R> Column strings(List<R> rows, Function<R, String> text) {
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    int[] offsets = new int[rows.size() + 1];
    for (int row = 0; row < rows.size(); row++) {
      data.writeBytes(text.apply(rows.get(row)).getBytes(UTF_8));
      offsets[row + 1] = data.size();
    }
    return new BytesColumn(data.toByteArray(), offsets, null);
  }
}
