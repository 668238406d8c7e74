package dev.weft.block.column;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Joins columns of one layout end to end. */
public final class Concatenation {
  private Concatenation() {}

  /**
   * The rows of one or more columns, one column after another. Dictionaries are kept where they
   * stay small.
   */
  public static Column of(List<Column> columns) {
    if (columns.size() == 1) {
      return columns.getFirst();
    }
    int rows = Offsets.checkedSize(columns.stream().mapToLong(Column::size).sum());
    if (columns.stream().anyMatch(DictionaryColumn.class::isInstance)) {
      Column encoded = withDictionaries(columns, rows);
      if (encoded != null) {
        return encoded;
      }
    }
    List<Column> parts = columns.stream().map(Column::flat).toList();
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

  /**
   * Joins the dictionaries too, with a flat column as its own. Returns null if they would have more
   * than one entry for two rows.
   */
  private static @Nullable Column withDictionaries(List<Column> columns, int rows) {
    IdentityHashMap<Column, Integer> firstIds = new IdentityHashMap<>();
    List<Column> dictionaries = new ArrayList<>();
    int entries = 0;
    for (Column column : columns) {
      Column dictionary =
          column instanceof DictionaryColumn encoded ? encoded.dictionary() : column;
      if (firstIds.putIfAbsent(dictionary, entries) == null) {
        if (dictionary.size() > rows / 2 - entries) {
          return null;
        }
        dictionaries.add(dictionary.nulls() == null ? dictionary : dictionary.withNulls(null));
        entries += dictionary.size();
      }
    }
    int[] ids = new int[rows];
    int done = 0;
    for (Column column : columns) {
      int[] own = column instanceof DictionaryColumn encoded ? encoded.ids() : null;
      int firstId =
          requireNonNull(
              firstIds.get(
                  column instanceof DictionaryColumn encoded ? encoded.dictionary() : column));
      int size = column.size();
      for (int row = 0; row < size; row++) {
        ids[done + row] = firstId + (own == null ? row : own[row]);
      }
      done += size;
    }
    return new DictionaryColumn(of(dictionaries), ids, nulls(columns, rows));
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
