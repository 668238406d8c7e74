package dev.weft.initiator.keys;

import com.google.common.math.LongMath;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.commit.AutoIncrementCounters;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the rows of one transaction. As in InnoDB, a number that was given out is spent, even if
 * its row is never stored.
 */
public final class AutoIncrement {
  private final Table table;
  private final TableColumn column;
  private final AutoIncrementCounters counters;
  private final Catalog catalog;
  private final StoredRows stored;
  private AutoIncrementCounters.@Nullable Counter counter;

  /** The transaction must have the table's turn. */
  public AutoIncrement(
      Table table, AutoIncrementCounters counters, Catalog catalog, StoredRows stored) {
    this.table = table;
    this.column = table.autoIncrementColumn().orElseThrow();
    this.counters = counters;
    this.catalog = catalog;
    this.stored = stored;
  }

  /**
   * The column with a new number for each NULL. Its other values raise the counter.
   *
   * @param zeroIsNull whether 0 asks for a number too
   * @param numbered is given the rows that got one
   */
  Column fill(Column given, boolean zeroIsNull, BitSet numbered) {
    Type type = column.type().bare();
    long[] values = Columns.widen(type, given).clone();
    long most = largestValue();
    long next = next();
    for (int row = 0; row < values.length; row++) {
      if (given.nullAt(row) || (zeroIsNull && values[row] == 0)) {
        if (next > most) {
          throw new WeftException(
              ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
              "The AUTO_INCREMENT column %s of %s has run out of values"
                  .formatted(column.name(), table.shownName()));
        }
        values[row] = next++;
        numbered.set(row);
      } else {
        next = after(next, values[row]);
      }
    }
    advance(next);
    return Columns.narrow(values, type.width());
  }

  /** For values that an update has given the column. */
  void raise(Column given) {
    long next = next();
    for (long value : Columns.widen(column.type().bare(), given)) {
      next = after(next, value);
    }
    advance(next);
  }

  private long after(long next, long value) {
    return value < 0 && column.type().unsigned()
        ? Long.MAX_VALUE
        : Math.max(next, LongMath.saturatedAdd(value, 1));
  }

  private long largestValue() {
    int bits = column.type().bare().width() * Byte.SIZE - (column.type().unsigned() ? 0 : 1);
    return bits >= Long.SIZE - 1 ? Long.MAX_VALUE - 1 : (1L << bits) - 1;
  }

  private long next() {
    if (counter == null) {
      counter =
          counters
              .read(table.root())
              .orElseGet(
                  () -> {
                    AutoIncrementCounters.Counter made =
                        counters.write(
                            table.root(),
                            null,
                            after(
                                Math.max(1, table.mySql().autoIncrement()),
                                Math.max(
                                    0,
                                    stored.largest(SqlText.identifier(column.name())).orElse(0))));
                    counters.sweep(catalog);
                    return made;
                  });
    }
    return counter.next();
  }

  private void advance(long next) {
    if (next > next()) {
      counter = counters.write(table.root(), counter, next);
    }
  }
}
