package dev.weft.ittests.generated;

import java.util.List;

/** A family of Weft's types, and the one type that DuckDB holds all of them in. */
enum Kind {
  /** Every integer type but UInt64. */
  INTEGER("BIGINT", 9e18),
  /** Decimals, UInt64 and sums of integers. */
  DECIMAL("DECIMAL(38, 6)", 1e31),
  /** Floats whose every bit is determined. */
  FLOAT("DOUBLE", 1e305),
  TEXT("VARCHAR", 0),
  DATE("DATE", 95),
  TIME("TIMESTAMP", 95),
  BOOL("BOOLEAN", 0),
  /** Floats whose last bits are not determined. They are only ever a result's columns. */
  APPROXIMATE("DOUBLE", 0);

  private static final List<Kind> BY_FREQUENCY =
      List.of(
          INTEGER, INTEGER, INTEGER, INTEGER, DECIMAL, DECIMAL, FLOAT, TEXT, TEXT, DATE, TIME,
          BOOL);

  final String duckType;

  /** The greatest {@link Term#bound} that a computed value may have. */
  final double limit;

  Kind(String duckType, double limit) {
    this.duckType = duckType;
    this.limit = limit;
  }

  /** Any kind whose values can be compared. */
  static Kind any(Dice dice) {
    return dice.pick(BY_FREQUENCY);
  }

  /** An ordinary value. There are few, so that equal ones meet. */
  String ordinary(Dice dice) {
    return switch (this) {
      case INTEGER ->
          Integer.toString(dice.percent(85) ? dice.between(0, 5) : dice.between(-9, 40));
      case DECIMAL -> dice.pick("0.00", "1.00", "2.00", "3.00", "0.10", "1.50", "-2.50", "12.35");
      case FLOAT, APPROXIMATE -> dice.pick("0", "1", "2", "3", "0.25", "1.5", "-2.5", "-1");
      case TEXT ->
          dice.pick("", "a", "a", "b", "ab", "A", "a ", "abc", "1", "é", "aéb", "日本", "😀");
      case DATE -> dice.pick("1999-12-31", "2000-01-01", "2000-01-31", "2000-02-29", "2001-03-31");
      case TIME -> DATE.ordinary(dice) + dice.pick(" 00:00:00", " 12:30:45", " 23:59:59");
      case BOOL -> dice.pick("TRUE", "FALSE");
    };
  }

  /** See {@link Term#bound}. */
  double bound(String value) {
    return switch (this) {
      case INTEGER, DECIMAL, FLOAT, APPROXIMATE ->
          value.matches("nan|-?inf") ? 0 : Math.abs(Double.parseDouble(value));
      case DATE, TIME -> Math.abs(Integer.parseInt(value.substring(0, 4)) - 2000);
      case TEXT, BOOL -> 0;
    };
  }

  Term literal(String value) {
    String quoted = "'" + value + "'";
    String weft =
        switch (this) {
          case INTEGER, DECIMAL, BOOL -> value.startsWith("-") ? "(" + value + ")" : value;
          case FLOAT, APPROXIMATE ->
              value.matches("[\\d.]+") ? value + "e0" : "CAST(" + quoted + " AS DOUBLE)";
          case TEXT -> quoted;
          case DATE, TIME -> duckType + " " + quoted;
        };
    boolean fraction = this == FLOAT || (this == DECIMAL && value.contains("."));
    return new Term(
        Sql.twice(weft, "CAST(" + quoted + " AS " + duckType + ")"),
        this,
        bound(value),
        fraction ? 2 : 0);
  }

  Term none() {
    return new Term(Sql.twice("NULL", "CAST(NULL AS " + duckType + ")"), this, 0, 0);
  }
}
