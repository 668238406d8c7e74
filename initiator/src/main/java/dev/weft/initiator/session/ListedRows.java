package dev.weft.initiator.session;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Value;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A small result that is already known. */
final class ListedRows implements Result.Rows {
  private final List<Field> fields;
  private List<List<Value>> unread;

  ListedRows(List<Field> fields, List<List<Value>> rows) {
    this.fields = fields;
    this.unread = rows;
  }

  @Override
  public List<Field> fields() {
    return fields;
  }

  @Override
  public @Nullable Block next() {
    List<List<Value>> rows = unread;
    unread = List.of();
    if (rows.isEmpty()) {
      return null;
    }
    return new Block(
        IntStream.range(0, fields.size())
            .mapToObj(
                index ->
                    Columns.of(
                        fields.get(index).type(),
                        rows.stream().map(row -> row.get(index)).toList()))
            .toList(),
        rows.size());
  }

  @Override
  public void close() {}
}
