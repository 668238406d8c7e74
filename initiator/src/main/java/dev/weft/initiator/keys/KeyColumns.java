package dev.weft.initiator.keys;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.collation.Collation;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.FloatColumn;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.sql.mysql.TableKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a key, and how their values compare. Two rows have the same key if {@link #of}
 * gives them equal values and no NULL.
 */
public record KeyColumns(String name, List<Part> parts) {
  private static final int LONGEST_ENTRY = 192;

  /**
   * @param prefix see {@link TableKey.Part}
   */
  public record Part(TableColumn column, int prefix, Collation collation) {
    /** Whether it compares the stored values. */
    boolean isPlain() {
      return prefix == 0
          && collation.comparesBytes()
          && !(column.type().bare() instanceof Type.Floating);
    }

    private String sql() {
      String value = SqlText.identifier(column.name());
      if (column.type().bare() instanceof Type.Floating) {
        return "toFloat64(" + value + ") + 0";
      }
      return collation.keySql(
          prefix == 0
              ? value
              : "%s(%s, 1, %d)"
                  .formatted(
                      collation == Collation.BINARY ? "substring" : "substringUTF8",
                      value,
                      prefix));
    }

    private Column of(Column values) {
      return switch (values.flat()) {
        // Adding zero turns -0 into 0.
        case FloatColumn(float[] floats, byte[] nulls) ->
            new DoubleColumn(
                IntStream.range(0, floats.length).mapToDouble(row -> floats[row] + 0.0).toArray(),
                nulls);
        case DoubleColumn(double[] doubles, byte[] nulls) ->
            new DoubleColumn(Arrays.stream(doubles).map(value -> value + 0.0).toArray(), nulls);
        case BytesColumn texts -> collation.keys(prefix == 0 ? texts : cut(texts));
        case Column other -> other;
      };
    }

    private BytesColumn cut(BytesColumn texts) {
      byte[] data = new byte[texts.data().length];
      int[] offsets = new int[texts.size() + 1];
      for (int row = 0; row < texts.size(); row++) {
        int end = offsets[row];
        int characters = 0;
        for (int index = texts.offsets()[row]; index < texts.offsets()[row + 1]; index++) {
          boolean continues = collation != Collation.BINARY && (texts.data()[index] & 0xC0) == 0x80;
          if (!continues && ++characters > prefix) {
            break;
          }
          data[end++] = texts.data()[index];
        }
        offsets[row + 1] = end;
      }
      return new BytesColumn(Arrays.copyOf(data, offsets[texts.size()]), offsets, texts.nulls());
    }
  }

  public static KeyColumns of(Table table, TableKey key) {
    Map<String, TableColumn> columns = Maps.uniqueIndex(table.columns(), TableColumn::name);
    return new KeyColumns(
        key.name(),
        key.parts().stream()
            .map(
                part -> {
                  TableColumn column = requireNonNull(columns.get(part.column()));
                  return new Part(
                      column,
                      part.prefix(),
                      column.type().bare() instanceof Type.Text
                          ? column.collation()
                          : Collation.BINARY);
                })
            .toList());
  }

  /** A table's unique keys, in the order in which MySQL tests them. */
  public static List<KeyColumns> uniqueOf(Table table) {
    return table.mySql().uniqueKeys().stream()
        .map(key -> of(table, key))
        .sorted(
            Comparator.comparing((KeyColumns key) -> !key.name.equals(TableKey.PRIMARY_NAME))
                .thenComparing(
                    key -> key.parts.stream().anyMatch(part -> part.column.type().allowsNull()))
                .thenComparing(key -> key.parts.stream().anyMatch(part -> part.prefix > 0)))
        .toList();
  }

  /**
   * The same columns, compared as they are stored. That finds a known row, and lets ClickHouse use
   * its index.
   */
  KeyColumns exact() {
    return new KeyColumns(
        name, parts.stream().map(part -> new Part(part.column, 0, Collation.BINARY)).toList());
  }

  public List<Field> fields() {
    return parts.stream().map(part -> new Field(part.column.name(), part.column.type())).toList();
  }

  /** The same values as {@link #of}, as a list in ClickHouse's SQL. */
  public String sql() {
    return parts.stream().map(Part::sql).collect(Collectors.joining(", "));
  }

  /** The keys of some rows, whose columns are found by name. */
  public NativeBlock of(NativeBlock rows) {
    List<Field> fields = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (Part part : parts) {
      int index = indexOf(rows, part.column.name());
      Type type = rows.fields().get(index).type().bare();
      fields.add(
          new Field(
              "k" + fields.size(),
              type instanceof Type.Floating
                  ? Types.FLOAT64
                  : part.isPlain() ? type : Types.STRING));
      columns.add(part.of(rows.block().column(index)));
    }
    return new NativeBlock(fields, new Block(columns, rows.block().rows()));
  }

  /** The bucket of the row that has each of some keys; null if the key does not tell. */
  public int @Nullable [] buckets(NativeBlock keys, Distribution distribution) {
    if (!(distribution instanceof Distribution.Hash hash)) {
      return null;
    }
    List<Type> types = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (String name : hash.columns()) {
      int index =
          Iterables.indexOf(parts, part -> part.column.name().equals(name) && part.prefix == 0);
      if (index < 0
          || !BucketFunction.hashesAlike(
              parts.get(index).column.type(), keys.fields().get(index).type())) {
        return null;
      }
      Collation compared = Distribution.Hash.hashing(parts.get(index).collation);
      Collation hashed = hash.collations().get(types.size());
      if (compared != hashed && compared != Collation.BINARY) {
        return null;
      }
      types.add(keys.fields().get(index).type());
      columns.add(
          compared == hashed
              ? keys.block().column(index)
              : hashed.keys(keys.block().column(index)));
    }
    return Arrays.stream(BucketFunction.hash(types, columns, keys.block().rows()))
        .mapToInt(code -> BucketFunction.bucket(code, hash.buckets()))
        .toArray();
  }

  /** MySQL's error for a row that repeats this key. */
  WeftException repeated(Table table, NativeBlock rows, int row) {
    return repeated(
        table,
        name,
        parts.stream()
            .map(
                part -> {
                  Column values =
                      rows.block().column(indexOf(rows, part.column.name())).slice(row, 1).flat();
                  Type type = part.column.type();
                  return ValueFormatter.text(
                      type,
                      Columns.valueAt(
                          type,
                          part.prefix > 0 && values instanceof BytesColumn texts
                              ? part.cut(texts)
                              : values,
                          0));
                }));
  }

  public static WeftException repeated(Table table, String key, Stream<String> values) {
    return new WeftException(
        ErrorCode.DUPLICATE_KEY,
        "Duplicate entry '%s' for key '%s.%s'"
            .formatted(
                Excerpt.of(values.collect(Collectors.joining("-")), LONGEST_ENTRY),
                table.name(),
                key));
  }

  /** Whether two rows hold other values in a column, as they are stored. */
  public static boolean differ(
      NativeBlock one, int oneRow, NativeBlock other, int otherRow, int column) {
    Type type = one.fields().get(column).type();
    return !Columns.valueAt(type, one.block().column(column), oneRow)
        .equals(Columns.valueAt(type, other.block().column(column), otherRow));
  }

  public static int indexOf(NativeBlock rows, String column) {
    return rows.fields().stream().map(Field::name).toList().indexOf(column);
  }

  static long[] hashes(NativeBlock keys) {
    return BucketFunction.hash(
        Field.types(keys.fields()), keys.block().columns(), keys.block().rows());
  }

  /** The rows whose keys have no NULL. */
  static BitSet whole(NativeBlock keys) {
    BitSet rows = new BitSet();
    rows.set(0, keys.block().rows());
    for (Column column : keys.block().columns()) {
      byte[] nulls = column.nulls();
      for (int row = 0; nulls != null && row < nulls.length; row++) {
        if (nulls[row] != 0) {
          rows.clear(row);
        }
      }
    }
    return rows;
  }

  /** Some of the keys that have no NULL, in columns without masks. */
  static NativeBlock take(NativeBlock keys, BitSet rows) {
    int[] positions = rows.stream().toArray();
    return new NativeBlock(
        keys.fields(),
        new Block(
            keys.block().columns().stream()
                .map(column -> column.take(positions, positions.length).withNulls(null))
                .toList(),
            positions.length));
  }
}
