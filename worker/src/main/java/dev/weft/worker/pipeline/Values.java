package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import java.util.List;
import java.util.stream.IntStream;

/** Constant rows. */
public final class Values implements Operator {
  private final List<List<Value>> rows;
  private final List<Type> types;
  private boolean given;

  public Values(List<List<Value>> rows, List<Type> types) {
    this.rows = rows;
    this.types = types;
  }

  @Override
  public Step next() {
    if (given) {
      return Step.END;
    }
    given = true;
    List<Column> columns =
        IntStream.range(0, types.size())
            .mapToObj(
                index ->
                    Columns.of(types.get(index), rows.stream().map(row -> row.get(index)).toList()))
            .toList();
    return Step.of(new Block(columns, rows.size()));
  }

  @Override
  public void close() {}
}
