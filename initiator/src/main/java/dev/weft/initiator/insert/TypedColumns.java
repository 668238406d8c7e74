package dev.weft.initiator.insert;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.SqlText;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.catalog.TableColumn;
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
    if (!context.strict() && !Opaques.carrier(to).allowsNull() && values.nulls() != null) {
      IntStream.range(0, batch.rows()).filter(values::nullAt).forEach(absent::set);
    }
    if (context.strict() || from.bare().equals(to.bare()) || Opaques.is(to)) {
      batch.put(
          column,
          Conversion.column(
              from, values, to, absent, (row, failure) -> batch.at(row, column, failure)),
          absent);
      return;
    }
    // The absent rows get their defaults later; until then any value will do.
    String cast =
        absent.isEmpty()
            ? SqlText.cast("value", to)
            : "if(isNull(value), defaultValueOfTypeName(%s), %s)"
                .formatted(SqlText.string(to.sql()), SqlText.cast("assumeNotNull(value)", to));
    Block block = new Block(List.of(values), batch.rows());
    NativeBlock result =
        Calculator.namingRow(
            batch.rows(),
            count ->
                context
                    .calculator()
                    .select(cast, List.of(new Field("value", from)), block.slice(0, count)),
            (row, failure) -> batch.at(row, column, failure));
    batch.put(column, result.block().column(0), absent);
  }
}
