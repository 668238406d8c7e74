package dev.weft.ckbridge.input;

import dev.weft.block.column.Column;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.TableColumn;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Some rows of the input, in their columns' own types, with defaults still to be filled in. */
public final class Batch {
  /** For {@code rowsBefore}, where several nodes make the rows and so they have no order. */
  public static final long UNNUMBERED = -1;

  public static final String INSERTING = "Cannot insert ";
  public static final String UPDATING = "Cannot update ";

  private final String errorPrefix;
  private final long rowsBefore;
  private final int rows;
  private final IntUnaryOperator places;
  private final Map<String, Column> values = new HashMap<>();
  private final Map<String, BitSet> absences = new HashMap<>();

  /** A batch of an INSERT. */
  public Batch(long rowsBefore, int rows) {
    this(INSERTING, rowsBefore, rows);
  }

  public Batch(String errorPrefix, long rowsBefore, int rows) {
    this(errorPrefix, rowsBefore, rows, IntUnaryOperator.identity());
  }

  private Batch(String errorPrefix, long rowsBefore, int rows, IntUnaryOperator places) {
    this.places = places;
    this.errorPrefix = errorPrefix;
    this.rowsBefore = rowsBefore;
    this.rows = rows;
  }

  public int rows() {
    return rows;
  }

  /** An empty batch of some of its rows, whose errors give their numbers in this one. */
  public Batch part(int[] chosen) {
    return new Batch(errorPrefix, rowsBefore, chosen.length, row -> places.applyAsInt(chosen[row]));
  }

  /** Has every row get a column's default. */
  public void forget(TableColumn column) {
    values.remove(column.name());
    absences.remove(column.name());
  }

  /** Sets a column. The rows in {@code absent} get its default, whatever they hold. */
  public void put(TableColumn column, Column given, BitSet absent) {
    values.put(column.name(), given);
    absences.put(column.name(), absent);
  }

  public @Nullable Column values(TableColumn column) {
    return values.get(column.name());
  }

  public BitSet absent(TableColumn column) {
    BitSet absent = absences.get(column.name());
    if (absent == null) {
      absent = new BitSet();
      absent.set(0, rows);
    }
    return absent;
  }

  /**
   * Adds the row and the column to a failure's message. Rows are counted from 1 over the statement.
   */
  public WeftException at(int row, TableColumn column, WeftException failure) {
    return at(row, ", column " + column.name(), failure);
  }

  public WeftException at(int row, WeftException failure) {
    return at(row, "", failure);
  }

  private WeftException at(int row, String column, WeftException failure) {
    return new WeftException(
        failure.clickHouseNumber(),
        failure.clickHouseName(),
        errorPrefix
            + (rowsBefore == UNNUMBERED
                ? "a row"
                : "row " + (rowsBefore + places.applyAsInt(row) + 1))
            + column
            + ": "
            + failure.getMessage());
  }
}
