package dev.weft.ckbridge.input;

import dev.weft.catalog.Names;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.EngineCall;
import dev.weft.sql.values.StoredValues;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The target columns of some input, and the rules for reading it.
 *
 * @param columns those that the data may have, in the order that it has without names
 * @param call has the user's settings
 * @param needsColumns says whether a default's expression names other columns
 * @param mySql see {@link Conversion#mySql}
 */
public record ReadOptions(
    List<TableColumn> columns,
    Rules rules,
    EngineCall call,
    Predicate<String> needsColumns,
    Cancellation cancellation,
    StoredValues.@Nullable Rules mySql) {
  public ReadOptions(
      List<TableColumn> columns,
      Rules rules,
      EngineCall call,
      Predicate<String> needsColumns,
      Cancellation cancellation) {
    this(columns, rules, call, needsColumns, cancellation, null);
  }

  /** Under all of them, a value that its column cannot hold is an error. */
  public enum Rules {
    /** Digits beyond a column's scale are rounded, and only a DEFAULT fills a gap. */
    STANDARD,
    /**
     * Digits beyond the scale are truncated, and NULL or an omitted column gives the type's
     * default.
     */
    CLICKHOUSE,
    /**
     * Digits beyond the scale are truncated, a missing value is NULL or an error, and the data may
     * have more columns.
     */
    OUTSIDE
  }

  public Conversion conversion() {
    return new Conversion(
        rules == Rules.STANDARD ? RoundingMode.HALF_UP : RoundingMode.DOWN,
        rules != Rules.OUTSIDE && flag("input_format_null_as_default", rules == Rules.CLICKHOUSE),
        setting("date_time_input_format", "").equals("best_effort_us"),
        setting("session_timezone", ""),
        mySql);
  }

  /** Whether data may name a column that is not read. */
  boolean skipsUnknown() {
    return flag("input_format_skip_unknown_fields", rules == Rules.OUTSIDE);
  }

  /** Whether it is an error for the data not to name this column. */
  boolean requires(TableColumn column) {
    return rules != Rules.CLICKHOUSE && hasNothingForGaps(column);
  }

  boolean hasNothingForGaps(TableColumn column) {
    return !column.hasDefault()
        && !CarriedValues.carrier(column.type()).allowsNull()
        && !flag("input_format_defaults_for_omitted_fields", false);
  }

  boolean knows(String name) {
    return !Names.matches(name, columns, TableColumn::name).isEmpty();
  }

  String setting(String name, String otherwise) {
    return call.settings().getOrDefault(name, otherwise);
  }

  boolean flag(String name, boolean otherwise) {
    return setting(name, Boolean.toString(otherwise)).matches("(?i)1|true");
  }
}
