package dev.weft.block.column;

import java.lang.reflect.Array;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Joins columns of one layout end to end. */
public final class Concatenation {
  private Concatenation() {}

  /** The rows of one or more columns, one column after another. */
  public static Column of(List<Column> columns) {
    if (columns.size() == 1) {
      return columns.getFirst();
    }
    List<Column> parts = columns.stream().map(Column::flat).toList();
    int rows = Offsets.checkedSize(parts.stream().mapToLong(Column::size).sum());
    byte[] nulls = nulls(parts, rows);
    return switch (parts.getFirst()) {
      case ByteColumn _ ->
          new ByteColumn(joined(parts, part -> ((ByteColumn) part).values(), byte[]::new), nulls);
      case ShortColumn _ ->
          new ShortColumn(
              joined(parts, part -> ((ShortColumn) part).values(), short[]::new), nulls);
      case IntColumn _ ->
          new IntColumn(joined(parts, part -> ((IntColumn) part).values(), int[]::new), nulls);
      case LongColumn _ ->
          new LongColumn(joined(parts, part -> ((LongColumn) part).values(), long[]::new), nulls);
      case FloatColumn _ ->
          new FloatColumn(
              joined(parts, part -> ((FloatColumn) part).values(), float[]::new), nulls);
      case DoubleColumn _ ->
          new DoubleColumn(
              joined(parts, part -> ((DoubleColumn) part).values(), double[]::new), nulls);
      case WideColumn first ->
          new WideColumn(
              joined(parts, part -> ((WideColumn) part).words(), long[]::new),
              first.wordsPerValue(),
              nulls);
      case BytesColumn _ ->
          new BytesColumn(
              joined(parts, part -> ((BytesColumn) part).data(), byte[]::new),
              Offsets.concatenate(each(parts, part -> ((BytesColumn) part).offsets()), rows),
              nulls);
      case ArrayColumn _ ->
          new ArrayColumn(
              of(each(parts, part -> ((ArrayColumn) part).elements())),
              Offsets.concatenate(each(parts, part -> ((ArrayColumn) part).offsets()), rows),
              nulls);
      case TupleColumn first ->
          new TupleColumn(
              IntStream.range(0, first.elements().size())
                  .mapToObj(
                      index -> of(each(parts, part -> ((TupleColumn) part).elements().get(index))))
                  .toList(),
              rows,
              nulls);
      case DictionaryColumn _ -> throw new IllegalStateException("A flat column has no dictionary");
    };
  }

  private static <T> List<T> each(List<Column> parts, Function<Column, T> piece) {
    return parts.stream().map(piece).toList();
  }

  private static <A> A joined(
      List<Column> parts, Function<Column, A> array, IntFunction<A> allocate) {
    List<A> arrays = each(parts, array);
    A whole =
        allocate.apply(Offsets.checkedSize(arrays.stream().mapToLong(Array::getLength).sum()));
    int done = 0;
    for (A part : arrays) {
      int length = Array.getLength(part);
      System.arraycopy(part, 0, whole, done, length);
      done += length;
    }
    return whole;
  }

  private static byte @Nullable [] nulls(List<Column> parts, int rows) {
    byte[] whole = null;
    int done = 0;
    for (Column part : parts) {
      byte[] nulls = part.nulls();
      if (nulls != null) {
        whole = whole == null ? new byte[rows] : whole;
        System.arraycopy(nulls, 0, whole, done, nulls.length);
      }
      done += part.size();
    }
    return whole;
  }
}
