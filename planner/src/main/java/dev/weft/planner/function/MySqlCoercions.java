package dev.weft.planner.function;

import static java.util.Objects.requireNonNull;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.block.type.Years;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.FailureAnalysis;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.print.Formulas;
import dev.weft.sql.mysql.MySqlType;
import java.util.List;
import java.util.Optional;

/**
 * MySQL's conversions between text, numbers and times. A time without a zone is a DATETIME: a
 * wall-clock time, which is in the session's zone where an instant is needed. It is stored as the
 * instant at which the server's zone has that wall-clock time.
 */
record MySqlCoercions(Coercions standard, EngineCalls engine, WallClock clock) {
  static final int MOST_FRACTION_DIGITS = 6;

  private static final String LEADING_NUMBER =
      "extract($1, "
          + SqlText.string("^\\s*([-+]?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?)")
          + ")";
  private static final String LEADING_INTEGER =
      "extract($1, " + SqlText.string("^\\s*([-+]?\\d{1,30})") + ")";
  private static final long DAY_MICROS = 86_400_000_000L;

  /** The digits of a second that MySQL keeps of a time. */
  static int precision(Scalar time) {
    return Math.min(MOST_FRACTION_DIGITS, Coercions.precision(time.type()));
  }

  Scalar text(Scalar value) {
    return standard.cast(value, Types.STRING);
  }

  /** A date is the number YYYYMMDD, and a time YYYYMMDDhhmmss. Other types stay as they are. */
  Scalar number(Scalar value) {
    if (!Coercions.isTemporal(value.type())) {
      return standard.number(value);
    }
    int precision = precision(value);
    String sql =
        Coercions.isDate(value.type())
            ? "toYYYYMMDD($1)"
            : precision == 0
                ? "toInt64(toYYYYMMDDhhmmss($1))"
                : "toDecimal128(replaceRegexpAll(toString($1), '[-: ]', ''), " + precision + ")";
    return engine.strict("number", sql, value);
  }

  /** The number that a text starts with, or 0. That of a TIME is exact. */
  Scalar leadingNumber(Scalar text) {
    if (MySqlTimes.isTime(text)) {
      return engine.strict(
          "number",
          "toDecimal64($1, " + requireNonNull(MySqlValues.typeOf(text)).fractionDigits() + ")",
          numeral(text));
    }

    return engine.formula("number", "toFloat64OrZero(" + LEADING_NUMBER + ")", numeral(text));
  }

  /** A number is rounded, and a text is cut at its first other character. */
  Scalar integer(Scalar value) {
    return written(value, Types.INT64);
  }

  /** Text or a number as a date or a time, which is NULL if a row has none. */
  Scalar temporal(Scalar value) {
    if (!Coercions.isText(value.type()) && !Numbers.isNumber(value.type())) {
      return value;
    }
    Scalar text = MySqlJson.unquotedIfJson(engine, text(value));
    if (MySqlTimes.isTime(text)) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED, "A TIME cannot be used as a date; use TIMESTAMP(date, time)");
    }
    Optional<Scalar> known =
        Numbers.valueOf(value).map(number -> Scalars.string(number.toPlainString()));
    return DateReading.loosely(this, known.orElse(text));
  }

  /** The value as a date or a time, which it must be. */
  Scalar moment(Scalar value) {
    Scalar time = temporal(value);
    if (!Coercions.isTemporal(time.type())) {
      throw new WeftException(
          ErrorCode.TYPE_MISMATCH, "A value of " + time.type().sql() + " is no date");
    }
    return time;
  }

  /** As {@link #moment}, but on the session's clock if the other is in another zone. */
  Scalar momentBeside(Scalar value, Scalar other) {
    return isZoned(value) && !Coercions.zone(value.type()).equals(Coercions.zone(other.type()))
        ? ofEpoch(
            clock.shown(engine, epoch(value)),
            new Type.DateTime64(precision(value), ServerZone.UTC))
        : moment(value);
  }

  /** The wall-clock time of a date or a time in its own zone, in microseconds since 1970. */
  Scalar micros(Scalar time) {
    return WallClock.of(time.type()).shown(engine, epoch(time));
  }

  /** The instant that a date or a time stands for, in microseconds since 1970. */
  Scalar instant(Scalar time) {
    return holdsInstant(time) ? epoch(time) : clock.instant(engine, micros(time));
  }

  /** Whether what is stored is the instant that the session means by it. */
  boolean holdsInstant(Scalar time) {
    return isZoned(time) || clock.equals(WallClock.of(time.type()));
  }

  /** The microseconds since 1970 that are stored. A date starts at midnight in UTC. */
  Scalar epoch(Scalar time) {
    return engine.formula(
        "microseconds", "toUnixTimestamp64Micro(toDateTime64($1, 6, 'UTC'))", time);
  }

  /** The DATETIME that shows these {@link #micros}. */
  Scalar at(Scalar micros, int precision) {
    Type type = new Type.DateTime64(precision, "");
    WallClock server = WallClock.server();
    // A zone's rules apply only to a time that is in range.
    return ofEpoch(
        server.equals(WallClock.UTC)
            ? micros
            : server.instant(engine, engine.formula("microseconds", inRange(type), micros)),
        type);
  }

  /** The DATETIME of an instant, in the session's zone. */
  Scalar shownAt(Scalar instant, int precision) {
    return clock.equals(WallClock.server())
        ? ofEpoch(instant, new Type.DateTime64(precision, ""))
        : at(clock.shown(engine, instant), precision);
  }

  private Scalar ofEpoch(Scalar micros, Type type) {
    return standard.cast(
        engine.formula("datetime", "fromUnixTimestamp64Micro(" + inRange(type) + ")", micros),
        type);
  }

  /** SQL for the microseconds {@code $1}, which fails if the type does not hold them. */
  private static String inRange(Type type) {
    String outside =
        "$1 NOT BETWEEN %d AND %d"
            .formatted(
                Years.ALL.firstDay() * DAY_MICROS, (Years.ALL.lastDay() + 1) * DAY_MICROS - 1);
    return "toInt64($1 + " + Formulas.overflowing(outside, type) + ")";
  }

  /** A CAST to one of MySQL's types reads what it can of a text. */
  Scalar written(Scalar given, Type to) {
    Scalar value = Numbers.isAnyNumber(to) ? standard.hidden().behind(given) : given;
    if (to instanceof Type.Date32
        || (to instanceof Type.DateTime64(int precision, String zone)
            && zone.isEmpty()
            && precision <= MOST_FRACTION_DIGITS)) {
      Scalar time = temporal(value);
      return standard.cast(
          isZoned(time) && !(to instanceof Type.Date32) ? at(micros(time), precision(time)) : time,
          to);
    }
    if (!Numbers.isNumber(to) || (Numbers.isInteger(to) && to.width() < Long.BYTES)) {
      return standard.cast(value, Coercions.inZoneOf(value, to));
    }
    if (!(value.type() instanceof Type.Text || value.type() instanceof Type.FixedString)
        || MySqlValues.is(value, MySqlType.Name.SET)) {
      boolean cut = to instanceof Type.Int && precision(value) > 0;
      return standard.cast(number(cut ? written(value, new Type.DateTime64(0, "")) : value), to);
    }
    if (standard.cast(value, to) instanceof Scalar.Constant wellFormed) {
      return wellFormed;
    }
    if (to instanceof Type.Floating) {
      return standard.cast(leadingNumber(value), to);
    }
    int scale = Numbers.scale(to);
    String wide =
        to instanceof Type.Int
            ? "toInt128OrZero(" + LEADING_INTEGER + ")"
            : "round(toDecimal256(ifNull(nullIf(%s, ''), '0'), %d), %d)"
                .formatted(LEADING_NUMBER, scale + 1, scale);
    String outside =
        to instanceof Type.Int integer
            ? "@wide NOT BETWEEN %s AND %s".formatted(integer.minimum(), integer.maximum())
            : "abs(@wide) >= toDecimal256('1e%d', 0)".formatted(Numbers.wholeDigits(to));
    String narrow = SqlText.cast("@wide + " + Formulas.overflowing(outside, to), to);
    return engine.strict(
        "cast", Formulas.let(List.of("@wide"), List.of(wide), narrow), numeral(value));
  }

  /** One side of a comparison, as the kind of value that MySQL compares the two as. */
  Scalar comparedWith(Scalar value, Scalar other) {
    Type type = other.type();
    if (MySqlTimes.isTime(value) || MySqlTimes.isTime(other)) {
      return Scalars.isNull(value) ? value : MySqlTimes.micros(this, value);
    }
    if (MySqlJson.isJson(value) && Coercions.isText(type) && !MySqlJson.isJson(other)) {
      return MySqlJson.unquotedIfJson(engine, value);
    }
    if (Coercions.isTemporal(type) && beyondAllDates(value, type).isPresent()) {
      return beyondAllDates(value, type).orElseThrow();
    }
    if (Coercions.isTemporal(value.type())
        && (Numbers.isNumber(type) || beyondAllDates(other, value.type()).isPresent())) {
      return isDateNumber(other) ? value : number(value);
    }
    if (!Coercions.isTemporal(type)) {
      return value;
    }
    if (isDateNumber(value) || (value.type() instanceof Type.Text && !isZoned(other))) {
      return temporal(value);
    }
    return besideZoned(value, type);
  }

  /**
   * A date or a time in the zone of a type that has one, if the session means another instant by it
   * than is stored.
   */
  Scalar besideZoned(Scalar value, Type other) {
    String zone = Coercions.zone(other);
    return Coercions.isTemporal(value.type()) && !zone.isEmpty() && !holdsInstant(value)
        ? ofEpoch(instant(value), new Type.DateTime64(precision(value), zone))
        : value;
  }

  /**
   * A CAST to SIGNED or UNSIGNED. It keeps an integer's 64 bits, and makes any other negative
   * number 0 without a sign.
   */
  Scalar toWord(Scalar given, Type.Int to) {
    Scalar value = standard.hidden().behind(given);
    if (value.type() instanceof Type.Floating) {
      return standard.cast(
          engine.formula(
              "round",
              to.signed() ? "round($1)" : "if($1 < 0, 0, round($1))",
              standard.cast(value, Types.FLOAT64)),
          to);
    }
    if (value.type() instanceof Type.Text
        && !to.signed()
        && !MySqlValues.is(value, MySqlType.Name.SET)) {
      String outside = "@wide NOT BETWEEN %d AND %s".formatted(Long.MIN_VALUE, to.maximum());
      return engine.strict(
          "cast",
          Formulas.let(
              List.of("@wide"),
              List.of("toInt128OrZero(" + LEADING_INTEGER + ")"),
              "toUInt64(@wide + " + Formulas.overflowing(outside, to) + ")"),
          numeral(value));
    }
    if (!Numbers.isExact(value.type())
        || Numbers.range(to).contains(FailureAnalysis.range(value))) {
      return written(value, to);
    }
    return Numbers.isInteger(value.type())
        ? engine.call("to" + to.sql(), value)
        : written(
            to.signed()
                ? value
                : Scalars.choose(
                    Scalars.test(
                        Kernel.LESS, value, standard.cast(Scalars.integer(0), value.type())),
                    standard.cast(Scalars.integer(0), value.type()),
                    value),
            to);
  }

  /**
   * For a bound such as '9999-12-31' or '0000-00-00', a number on the same side of every value of a
   * type that does not hold it.
   */
  private static Optional<Scalar> beyondAllDates(Scalar value, Type type) {
    Years years =
        type instanceof Type.Date32
                || (type instanceof Type.DateTime64(int precision, _)
                    && precision <= MOST_FRACTION_DIGITS)
            ? Years.ALL
            : Years.USUAL;
    if (!(value instanceof Scalar.Constant(Value.Bytes text, Type.Text _))
        || !text.toString().matches("\\d{4}-\\d\\d-\\d\\d( [\\d:.]+)?")) {
      return Optional.empty();
    }
    int year = Integer.parseInt(text.toString().substring(0, 4));
    return year < years.first()
        ? Optional.of(Scalars.integer(0))
        : year > years.last() ? Optional.of(Scalars.integer(Long.MAX_VALUE)) : Optional.empty();
  }

  private static boolean isDateNumber(Scalar value) {
    return Numbers.valueOf(value)
        .filter(
            number ->
                number
                    .toPlainString()
                    .matches("[1-9]\\d{3}(0[1-9]|1[012])(0[1-9]|[12]\\d|3[01])(\\d{6})?"))
        .isPresent();
  }

  private static boolean isZoned(Scalar time) {
    return !Coercions.zone(time.type()).isEmpty();
  }

  /** The text that a number is read from: a TIME's is hhmmss, and JSON's true is 1. */
  private Scalar numeral(Scalar text) {
    if (MySqlTimes.isTime(text)) {
      return engine.formula("digits", "replaceAll($1, ':', '')", text);
    }
    return MySqlJson.isJson(text)
        ? engine.formula("digits", "if($1 = 'true', '1', trimLeft($1, '\"'))", text)
        : text(text);
  }
}
