package dev.weft.initiator.insert;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.column.Column;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.input.Batch;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.ckbridge.input.Conversion;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Takes columns that come with types of their own: from a SELECT, Native, Parquet and the like. */
final class TypedColumns {
  private TypedColumns() {}

  /** Adds the values to the batch, in the type of their column. */
  static void put(
      InsertContext context, Batch batch, TableColumn column, Type from, Column values) {
    Type to = column.type();
    BitSet absent = new BitSet();
    Conversion conversion = context.reading().conversion();
    if (column.mySql() != null && !CarriedValues.isSelfTyped(from)) {
      conversion.put(batch, column, from, values, absent);
      return;
    }
    if (column.mySql() != null) {
      Type text = Types.STRING.nullable();
      conversion.put(
          batch,
          column,
          text,
          context
              .calculator()
              .select(
                  SqlText.cast("value", text),
                  List.of(new Field("value", from)),
                  new Block(List.of(values), batch.rows()))
              .block()
              .column(0),
          absent);
      return;
    }
    if (needsEngine(from, to)) {
      // This engine would look for a number or a date in a string that becomes a Dynamic.
      boolean staysText = from.bare() instanceof Type.Text && to.sql().startsWith("Dynamic");
      String carried =
          CarriedValues.encodeExactly(
              SqlText.cast(staysText ? "CAST(value AS Variant(String))" : "value", to), to);
      batch.put(
          column,
          context
              .calculator()
              .select(
                  carried,
                  List.of(new Field("value", from)),
                  new Block(List.of(values), batch.rows()))
              .block()
              .column(0),
          absent);
      return;
    }
    boolean standard = context.session().settings().meanStandard();
    if (standard
        || from.bare() instanceof Type.Nothing
        || from.bare().equals(to.bare())
        || mayWrap(to)) {
      // ClickHouse's cast gives an integer column the number that such a value is stored as.
      boolean asStored = !standard && to.bare() instanceof Type.Int && isCounted(from);
      Type read = asStored ? new Type.Int(from.width() * Byte.SIZE, !from.unsigned()) : from;
      conversion.put(batch, column, read, values, absent);
      return;
    }
    if (!to.allowsNull() && values.nulls() != null && conversion.nullIsDefault()) {
      IntStream.range(0, batch.rows()).filter(values::nullAt).forEach(absent::set);
    }
    // The absent rows get their defaults later; until then any value will do.
    String cast =
        absent.isEmpty()
            ? SqlText.cast("value", to)
            : "if(isNull(value), defaultValueOfTypeName(%s), %s)"
                .formatted(SqlText.string(to.sql()), SqlText.cast("assumeNotNull(value)", to));
    Block block = new Block(List.of(values), batch.rows());
    NativeBlock result =
        RowEvaluator.namingRow(
            batch.rows(),
            count ->
                context
                    .calculator()
                    .select(cast, List.of(new Field("value", from)), block.slice(0, count)),
            (row, failure) -> batch.at(row, column, failure));
    batch.put(column, result.block().column(0), absent);
  }

  /** Whether the value's text would not tell ClickHouse what to store, or is not text at all. */
  private static boolean needsEngine(Type from, Type to) {
    return !from.bare().equals(to.bare())
        && !(from.bare() instanceof Type.Nothing)
        && (CarriedValues.isSelfTyped(from)
            || CarriedValues.isSelfTyped(to)
            || (CarriedValues.is(to)
                && !CarriedValues.is(from)
                && !(from.bare() instanceof Type.Text)));
  }

  /** Whether ClickHouse's cast to this type could store another value without an error. */
  private static boolean mayWrap(Type type) {
    return switch (type.bare()) {
      case Type.Text _, Type.FixedString _, Type.Bool _, Type.Ipv6 _ -> false;
      case Type.Floating(int bits) -> bits < Double.SIZE;
      default -> true;
    };
  }

  private static boolean isCounted(Type type) {
    return switch (type.bare()) {
      case Type.Date _, Type.Date32 _, Type.DateTime _, Type.Ipv4 _ -> true;
      default -> false;
    };
  }
}
