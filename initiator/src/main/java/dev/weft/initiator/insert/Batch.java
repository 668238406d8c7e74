package dev.weft.initiator.insert;

import dev.weft.block.WeftException;
import dev.weft.block.column.Column;
import dev.weft.catalog.TableColumn;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Some of an INSERT's rows, in their columns' own types, with defaults still to be filled in. */
final class Batch {
  /** For {@code rowsBefore}, where several nodes make the rows and so they have no order. */
  static final long UNNUMBERED = -1;

  private final long rowsBefore;
  private final int rows;
  private final Map<String, Column> values = new HashMap<>();
  private final Map<String, BitSet> absences = new HashMap<>();

  Batch(long rowsBefore, int rows) {
    this.rowsBefore = rowsBefore;
    this.rows = rows;
  }

  int rows() {
    return rows;
  }

  /** Sets a column. The rows in {@code absent} get its default, whatever they hold. */
  void put(TableColumn column, Column given, BitSet absent) {
    values.put(column.name(), given);
    absences.put(column.name(), absent);
  }

  @Nullable Column values(TableColumn column) {
    return values.get(column.name());
  }

  BitSet absent(TableColumn column) {
    BitSet absent = absences.get(column.name());
    if (absent == null) {
      absent = new BitSet();
      absent.set(0, rows);
    }
    return absent;
  }

  /** The failure, with the place where it happened. Rows are counted from 1 over the statement. */
  WeftException at(int row, TableColumn column, WeftException failure) {
    return at(row, ", column " + column.name(), failure);
  }

  WeftException at(int row, WeftException failure) {
    return at(row, "", failure);
  }

  private WeftException at(int row, String column, WeftException failure) {
    return new WeftException(
        failure.clickHouseNumber(),
        failure.clickHouseName(),
        "Cannot insert "
            + (rowsBefore == UNNUMBERED ? "a row" : "row " + (rowsBefore + row + 1))
            + column
            + ": "
            + failure.getMessage());
  }
}
