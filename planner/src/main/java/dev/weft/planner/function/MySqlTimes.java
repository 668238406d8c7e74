package dev.weft.planner.function;

import static java.util.Objects.requireNonNull;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.print.Formulas;
import dev.weft.sql.mysql.MySqlType;
import java.util.List;
import java.util.Map;

/**
 * MySQL's functions of TIME. A TIME is its text. A function makes it by a labelled formula from
 * microseconds and the digits of its fraction, which later functions take back out.
 */
final class MySqlTimes {
  static final String LABEL = "time";

  /** 838:59:59. */
  private static final long MOST_SECONDS = 3_020_399;

  /** After any date: a sign, days, hours or else hhmmss, minutes, seconds and a fraction. */
  private static final String WRITTEN =
      "^\\s*(?:\\d+[-/.]\\d+[-/.]\\d+[ T]+)?(-?)(?:(\\d{1,6}) +)?(\\d{1,9})(?::(\\d\\d?)(?::(\\d\\d?))?)?(?:\\.(\\d*))?";

  private static final String SIGN = "if($1 < 0, '-', '')";
  private static final String HOURS = "toString(intDiv(abs($1), 3600000000))";
  private static final String PADDED_HOURS = "if(abs($1) < 36000000000, '0', ''), " + HOURS;
  private static final String CLOCK = "fromUnixTimestamp64Micro(toInt64(abs($1)), 'UTC')";

  private MySqlTimes() {}

  static void define(MySqlFunctions table) {
    table.define(
        "time",
        1,
        1,
        call -> of(call.engine(), micros(call.coercions(), call.get(0)), precision(call.get(0))));
    table.define(
        "cast as time",
        2,
        2,
        call ->
            of(
                call.engine(),
                micros(call.coercions(), call.get(0)),
                call.constantInteger(1, 0, MySqlCoercions.MOST_FRACTION_DIGITS, 0)));
    table.define(
        "curtime, current_time",
        0,
        1,
        call -> call.apply("time", MySqlDates.now(call, call.coercions().clock())));
    table.define("utc_time", 0, 1, call -> call.apply("time", MySqlDates.now(call, WallClock.UTC)));
    table.define("hour", 1, 1, call -> part(call, "toHour", "intDiv(abs($1), 3600000000)"));
    table.define("minute", 1, 1, call -> part(call, "toMinute", "intDiv(abs($1), 60000000) % 60"));
    table.define("second", 1, 1, call -> part(call, "toSecond", "intDiv(abs($1), 1000000) % 60"));
    table.define(
        "microsecond",
        1,
        1,
        call -> call.formula("toInt32(abs($1) % 1000000)", micros(call.coercions(), call.get(0))));
    table.define(
        "time_to_sec",
        1,
        1,
        call -> {
          int precision = precision(call.get(0));
          return call.formula(
              precision == 0
                  ? "toInt32(intDiv($1, 1000000))"
                  : "toDecimal64(toDecimal128($1, 6) / 1000000, " + precision + ")",
              micros(call.coercions(), call.get(0)));
        });
    table.define(
        "sec_to_time",
        1,
        1,
        call ->
            of(
                call.engine(),
                microsOfSeconds(call.engine(), call.number(0)),
                fractionDigits(call.number(0))));
    table.define(
        "maketime",
        3,
        3,
        call ->
            of(
                call.engine(),
                call.strict(
                    "if($2 BETWEEN 0 AND 59 AND $3 BETWEEN 0 AND 59999999, if($1 < 0, -1, 1) * toInt64((least(abs($1), 839) * 60 + $2) * 60000000 + $3), NULL)",
                    call.integer(0),
                    call.integer(1),
                    microsOfSeconds(call.engine(), call.number(2))),
                fractionDigits(call.number(2))));
    table.define("timediff", 2, 2, MySqlTimes::difference);
    table.define("addtime", 2, 2, call -> addTime(call, "$1"));
    table.define("subtime", 2, 2, call -> addTime(call, "-$1"));
    table.define("time_format", 2, 2, MySqlTimes::format);
  }

  static boolean isTime(Scalar value) {
    return MySqlValues.is(value, MySqlType.Name.TIME);
  }

  /**
   * A TIME that was stored or passed on has only its text, in the one form in which MySQL prints
   * it.
   */
  static Scalar microsOfTime(EngineCalls engine, Scalar time) {
    return EngineCalls.isLabelled(time, LABEL)
        ? time.arguments().getFirst()
        : engine.strict(
            "microseconds",
            Formulas.let(
                List.of("@part"),
                List.of("splitByChar(':', $1)"),
                "if(startsWith($1, '-'), -1, 1) * ((toInt64(abs(toInt32OrZero(@part[1]))) * 60 + toInt64OrZero(@part[2])) * 60000000 + toInt64(toDecimal64OrZero(@part[3], 6) * 1000000))"),
            time);
  }

  static Scalar of(EngineCalls engine, Scalar micros, int precision) {
    long step = Math.powExact(10L, MySqlCoercions.MOST_FRACTION_DIGITS - precision);
    long most = (MOST_SECONDS + 1) * 1_000_000 - 1;
    Scalar kept =
        engine.strict(
            "microseconds",
            "intDiv(least(greatest($1, -%d), %d), %d) * %d".formatted(most, most, step, step),
            micros);
    String rest =
        "substring(toString(%s), 14, %d)".formatted(CLOCK, precision == 0 ? 6 : 7 + precision);
    return engine.labelled(
        LABEL,
        "concat(%s, %s, %s)".formatted(SIGN, PADDED_HOURS, rest),
        kept,
        Scalars.integer(precision));
  }

  /** The length of a TIME, or the time of day of a date and time. NULL for other text. */
  static Scalar micros(MySqlCoercions coercions, Scalar value) {
    if (isTime(value)) {
      return microsOfTime(coercions.engine(), value);
    }
    if (Coercions.isTemporal(value.type())) {
      return coercions
          .engine()
          .formula(
              "time_of_day",
              "toInt64(positiveModulo($1, toInt64(86400000000)))",
              coercions.micros(coercions.moment(value)));
    }
    String packed = "@part[2] = '' AND @part[4] = ''";
    String first = "toInt64OrZero(@part[3])";
    String length =
        Formulas.let(
            List.of("@hour", "@minute", "@second"),
            List.of(
                "if(%s, intDiv(%s, 10000), toInt64OrZero(@part[2]) * 24 + %s)"
                    .formatted(packed, first, first),
                "if(%s, intDiv(%s, 100) %% 100, toInt64OrZero(@part[4]))".formatted(packed, first),
                "if(%s, %s %% 100, toInt64OrZero(@part[5]))".formatted(packed, first)),
            "if(empty(@part) OR @minute > 59 OR @second > 59, NULL, if(@part[1] = '-', -1, 1) * (((least(@hour, 839) * 60 + @minute) * 60 + @second) * 1000000 + "
                + DateReading.fraction("@part[6]")
                + "))");
    return coercions
        .engine()
        .formula(
            "microseconds",
            DateReading.withParts(length),
            coercions.text(value),
            Scalars.string(WRITTEN));
  }

  /** It stops far past any time, before it could wrap. */
  static Scalar microsOfSeconds(EngineCalls engine, Scalar seconds) {
    String exact =
        seconds.type() instanceof Type.Floating
            ? "round($1 * 1000000)"
            : Numbers.isInteger(seconds.type())
                ? "toInt64($1) * 1000000"
                : "round(toDecimal256($1, 7) * 1000000)";
    return engine.formula(
        "microseconds",
        "if(abs(toFloat64($1)) > 1e11, sign($1) * toInt64(100000000000000000), toInt64("
            + exact
            + "))",
        seconds);
  }

  static int fractionDigits(Scalar seconds) {
    return seconds.type() instanceof Type.Floating
        ? MySqlCoercions.MOST_FRACTION_DIGITS
        : Math.min(MySqlCoercions.MOST_FRACTION_DIGITS, Numbers.scale(seconds.type()));
  }

  /** A TIME, a date or a time, moved by seconds that may have a fraction. */
  static Scalar addSeconds(MySqlCoercions coercions, Scalar start, Scalar seconds) {
    return add(
        coercions,
        isTime(start) ? start : coercions.moment(start),
        microsOfSeconds(coercions.engine(), seconds),
        fractionDigits(seconds));
  }

  private static Scalar add(MySqlCoercions coercions, Scalar start, Scalar micros, int digits) {
    EngineCalls engine = coercions.engine();
    int precision = Math.max(precision(start), digits);
    return Coercions.isTemporal(start.type())
        ? coercions.at(engine.call("plus", coercions.micros(start), micros), precision)
        : of(engine, engine.call("plus", micros(coercions, start), micros), precision);
  }

  private static Scalar addTime(MySqlCall call, String signed) {
    return add(
        call.coercions(),
        hasDate(call, 0) ? call.moment(0) : call.get(0),
        call.formula(signed, micros(call.coercions(), call.get(1))),
        precision(call.get(1)));
  }

  private static Scalar difference(MySqlCall call) {
    MySqlCoercions coercions = call.coercions();
    boolean dates = hasDate(call, 0);
    if (dates != hasDate(call, 1)) {
      return Scalars.none(Types.STRING);
    }
    Scalar later =
        dates ? coercions.micros(MySqlDates.beside(call, 0, 1)) : micros(coercions, call.get(0));
    Scalar earlier =
        dates ? coercions.micros(MySqlDates.beside(call, 1, 0)) : micros(coercions, call.get(1));
    return of(
        call.engine(),
        call.engine().call("minus", later, earlier),
        Math.max(precision(call.get(0)), precision(call.get(1))));
  }

  private static boolean hasDate(MySqlCall call, int index) {
    Scalar value = call.get(index);
    return !isTime(value)
        && !Numbers.isNumber(value.type())
        && (Coercions.isTemporal(value.type())
            || DateReading.example(value)
                .orElseThrow(
                    () ->
                        call.unsupported(
                            "argument "
                                + (index + 1)
                                + " is text of unknown form; cast it to DATETIME or TIME"))
                .matches("\\s*\\d+[-/]\\d+[-/].*"));
  }

  private static int precision(Scalar value) {
    if (isTime(value)) {
      return requireNonNull(MySqlValues.typeOf(value)).fractionDigits();
    }
    return Coercions.isTemporal(value.type())
        ? MySqlCoercions.precision(value)
        : Numbers.isNumber(value.type())
            ? fractionDigits(value)
            : DateReading.fractionDigits(value);
  }

  private static Scalar part(MySqlCall call, String ofDateTime, String sql) {
    return Coercions.isTemporal(call.get(0).type())
        ? call.apply(
            ofDateTime,
            Coercions.isDate(call.get(0).type())
                ? call.cast(call.get(0), new Type.DateTime64(0, ""))
                : call.get(0))
        : call.formula("toInt32(" + sql + ")", micros(call.coercions(), call.get(0)));
  }

  /**
   * Hours may pass 23. A part of a date is zero if it is a number, and otherwise makes all NULL.
   */
  private static Scalar format(MySqlCall call) {
    String mask = call.constantText(1);
    if (DateMasks.pieces(mask).stream().anyMatch(piece -> piece.matches("%[abDjMUuVvWwXx]"))) {
      return Scalars.none(Types.STRING);
    }
    Map<String, String> own =
        Map.of(
            "%H",
            PADDED_HOURS,
            "%k",
            HOURS,
            "%T",
            PADDED_HOURS + ", formatDateTime(" + CLOCK + ", ':%i:%S')",
            "%Y",
            "'0000'",
            "%y",
            "'00'",
            "%m",
            "'00'",
            "%d",
            "'00'",
            "%c",
            "'0'",
            "%e",
            "'0'");
    Scalar micros = micros(call.coercions(), call.get(0));
    return call.apply(
        "concat",
        call.strict(SIGN, micros),
        DateMasks.written(call.engine(), call.name(), micros, CLOCK, mask, own));
  }
}
