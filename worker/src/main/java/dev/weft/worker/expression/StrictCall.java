package dev.weft.worker.expression;

import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.column.NullMasks;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.worker.vector.Exact;
import dev.weft.worker.vector.Positions;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies a function, taking care of NULLs, constants and dictionaries. */
final class StrictCall implements Evaluator {
  private final Function function;
  private final List<Evaluator> arguments;
  private final Type type;

  StrictCall(Function function, List<Evaluator> arguments, Type type) {
    this.function = function;
    this.arguments = arguments;
    this.type = type;
  }

  @Override
  public Column evaluate(Rows rows) {
    Column[] columns = new Column[arguments.size()];
    byte[] nulls = null;
    int varying = 0;
    int lastVarying = 0;
    for (int index = 0; index < columns.length; index++) {
      Column column = arguments.get(index).evaluate(rows);
      if (column.size() > 1) {
        nulls = NullMasks.union(nulls, column.nulls());
        varying++;
        lastVarying = index;
      } else if (column.nullAt(0)) {
        return nullConstant();
      }
      columns[index] = column;
    }
    Column result = varying == 1 ? byEntry(columns, lastVarying) : null;
    if (result == null) {
      result = byRow(flat(columns), varying == 0 ? 1 : rows.count(), nulls);
    }
    return result.size() == 1 ? result : result.withNulls(NullMasks.union(result.nulls(), nulls));
  }

  /**
   * Evaluates the function once for each dictionary entry instead of each row. Returns null if that
   * would save nothing, or fails.
   */
  private @Nullable Column byEntry(Column[] columns, int index) {
    if (!(columns[index] instanceof DictionaryColumn(Column dictionary, int[] ids, _))
        || dictionary.size() > ids.length / 2) {
      return null;
    }
    Column[] entries = columns.clone();
    entries[index] = dictionary;
    try {
      Column results = apply(flat(entries), dictionary.size());
      return results instanceof BytesColumn && results.nulls() == null
          ? new DictionaryColumn(results, ids, null)
          : results.take(ids, ids.length);
    } catch (WeftException _) {
      // The entry that failed may be unused by every row.
      return null;
    }
  }

  private Column byRow(Column[] columns, int rows, byte @Nullable [] nulls) {
    try {
      return apply(columns, rows);
    } catch (WeftException failure) {
      if (nulls == null) {
        throw failure;
      }
      // The failure may come from the arbitrary value under a NULL.
      return skippingNulls(columns, nulls);
    }
  }

  private Column skippingNulls(Column[] columns, byte[] nulls) {
    int[] present = Positions.where(nulls, false);
    if (present.length == 0) {
      return nullConstant();
    }
    Column[] kept = new Column[columns.length];
    Arrays.setAll(
        kept,
        index ->
            columns[index].size() == 1
                ? columns[index]
                : columns[index].take(present, present.length));
    int[] back = new int[nulls.length];
    for (int index = 0; index < present.length; index++) {
      back[present[index]] = index;
    }
    return apply(kept, present.length).take(back, back.length);
  }

  private Column apply(Column[] columns, int rows) {
    try {
      return function.apply(columns, rows);
    } catch (ArithmeticException | DateTimeException _) {
      throw Exact.outOfRange(type);
    }
  }

  private Column nullConstant() {
    return Columns.of(type, List.of(Value.NULL));
  }

  private static Column[] flat(Column[] columns) {
    Column[] flat = new Column[columns.length];
    Arrays.setAll(flat, index -> columns[index].flat());
    return flat;
  }
}
