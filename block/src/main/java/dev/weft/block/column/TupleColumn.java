package dev.weft.block.column;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tuples: one column for each element. */
public record TupleColumn(List<Column> elements, int size, byte @Nullable [] nulls)
    implements Column {
  @Override
  public TupleColumn withNulls(byte @Nullable [] mask) {
    return new TupleColumn(elements, size, mask);
  }

  @Override
  public TupleColumn take(int[] positions, int count) {
    return new TupleColumn(
        elements.stream().map(element -> element.take(positions, count)).toList(),
        count,
        NullMasks.take(nulls, positions, count));
  }

  @Override
  public TupleColumn slice(int from, int count) {
    return new TupleColumn(
        elements.stream().map(element -> element.slice(from, count)).toList(),
        count,
        NullMasks.slice(nulls, from, count));
  }

  @Override
  public long bytes() {
    return elements.stream().mapToLong(Column::bytes).sum() + NullMasks.bytes(nulls);
  }
}
