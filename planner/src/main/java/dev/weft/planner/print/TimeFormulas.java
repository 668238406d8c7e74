package dev.weft.planner.print;

import dev.weft.block.type.ServerZone;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Years;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;

/** The kernels on dates and times, for ClickHouse, which would let a result go out of range. */
public final class TimeFormulas {

  private static final long DAY_SECONDS = 86_400;

  private TimeFormulas() {}

  /** Whether a type's calendar is UTC's, and all {@link Years} fit it. */
  static boolean isPlain(Type type) {
    return holdsAllYears(type) && ServerZone.isUtc(type);
  }

  /**
   * Whether ClickHouse may compute with a value in a type's calendar. It rounds some old offsets of
   * other zones than UTC, so there it gets only what is the same for all rows, such as {@code
   * now()}: a scan needs those bounds for its index.
   */
  static boolean isProvenCalendar(Type type, Scalar value) {
    return isPlain(type) || (holdsAllYears(type) && Scalars.variables(value).isEmpty());
  }

  private static boolean holdsAllYears(Type type) {
    return type instanceof Type.Date32
        || (type instanceof Type.DateTime64(int precision, _) && precision < 8);
  }

  /** Whether a cast between dates and times cannot fail, and {@link #cast} writes it. */
  static boolean isProvenCast(Scalar value, Type to) {
    Type from = value.type();
    if (to instanceof Type.Date32) {
      return from instanceof Type.DateTime || isProvenCalendar(from, value);
    }
    return (from instanceof Type.Date || from instanceof Type.Date32)
        ? isProvenCalendar(to, value)
        : holdsAllYears(from) && holdsAllYears(to);
  }

  /** The formula of such a cast. ClickHouse would cut the fraction of a time before 1970 upward. */
  static String cast(Type from, Type to) {
    if (!(to instanceof Type.DateTime64(int precision, String zone))) {
      return "toDate32($1)";
    }
    if (from instanceof Type.DateTime64 finer && finer.precision() > precision) {
      long step = Math.powExact(10L, finer.precision() - precision);
      return "reinterpret(intDiv(reinterpretAsInt64($1) - positiveModulo(reinterpretAsInt64($1), toInt64(%d)), %d), %s)"
          .formatted(step, step, SqlText.string(to.sql()));
    }
    // Unless it is given a zone, the function keeps its argument's.
    String target =
        zone.isEmpty() && from instanceof Type.DateTime64(_, String own) && !own.isEmpty()
            ? ServerZone.name()
            : zone;
    return "toDateTime64($1, %d%s)"
        .formatted(precision, target.isEmpty() ? "" : ", " + SqlText.string(target));
  }

  /** The formula of ADD_DAYS, ADD_MONTHS or ADD_SECONDS. */
  static String shift(Scalar.Call call) {
    return switch (call.kernel()) {
      case ADD_DAYS ->
          checked(
              call, "addDays", "toInt32(toDate32($1))", Years.ALL.firstDay(), Years.ALL.lastDay());
      case ADD_MONTHS ->
          checked(
              call,
              "addMonths",
              "toYear($1) * 12 + toMonth($1)",
              Years.ALL.first() * 12L + 1,
              Years.ALL.last() * 12L + 12);
      default ->
          checked(
              call,
              "addSeconds",
              "toUnixTimestamp64Second(toStartOfSecond($1))",
              Years.ALL.firstDay() * DAY_SECONDS,
              (Years.ALL.lastDay() + 1) * DAY_SECONDS - 1);
    };
  }

  private static String checked(
      Scalar.Call call, String function, String position, long first, long last) {
    String outside =
        "abs(toFloat64($2) + %s - %s) > %s"
            .formatted(position, (first + last) / 2.0, (last - first) / 2.0);
    return "%s($1, $2 + %s)".formatted(function, Formulas.overflowing(outside, call.type()));
  }

  /** SQL for a text as a date or a time. ClickHouse reads a Date32 only within its usual years. */
  public static String read(String text, Type type) {
    return type instanceof Type.Date32
        ? "toDate32(toDateTime64(" + text + ", 0, 'UTC'))"
        : SqlText.cast(text, type);
  }

  /**
   * SQL for what a function such as makeDate32 would give for any year. It takes only the usual
   * ones, which are one cycle of the calendar.
   */
  public static String made(String function, String year, String rest) {
    String usual =
        "(%1$d + positiveModulo(toInt32(%2$s) - %1$d, 400))".formatted(Years.USUAL.first(), year);
    return "addYears(%s(%s, %s), toInt32(%s) - %s)".formatted(function, usual, rest, year, usual);
  }
}
