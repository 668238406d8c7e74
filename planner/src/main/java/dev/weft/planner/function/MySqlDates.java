package dev.weft.planner.function;

import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.print.TimeFormulas;
import dev.weft.planner.resolved.TimeStep;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** MySQL's functions of dates, and of dates with a time. */
final class MySqlDates {
  /** TO_DAYS of 1970-01-01. */
  private static final long EPOCH_DAY = 719_528;

  /**
   * Of a time and its microseconds, with every month as 32 days, so that a quotient counts whole
   * months.
   */
  private static final String MONTH_POSITION =
      "((toYear(%1$s) * 12 + toMonth(%1$s)) * 32 + toDayOfMonth(%1$s)) * toInt64(86400000000) + toInt64(positiveModulo(%2$s, toInt64(86400000000)))";

  private MySqlDates() {}

  static void define(MySqlFunctions table) {
    Map.of(
            "dayofweek", "toDayOfWeek($1, 3)",
            "weekday", "toDayOfWeek($1, 1)",
            "dayofyear", "toDayOfYear($1)",
            "weekofyear", "toISOWeek($1)",
            "dayname", DateMasks.DAY_NAME.replace("#", "$1"),
            "monthname", DateMasks.MONTH_NAME.replace("#", "$1"),
            "to_days", "toInt32(toInt32(toDate32($1)) + " + EPOCH_DAY + ")",
            "last_day", "addMonths(addDays(toDate32($1), 31 - toDayOfYear($1)), toMonth($1) - 1)")
        .forEach(
            (name, sql) -> table.define(name, 1, 1, call -> call.formula(sql, call.moment(0))));
    table.define(
        "to_seconds",
        1,
        1,
        call ->
            call.formula(
                "intDiv($1 + " + EPOCH_DAY * 86_400_000_000L + ", 1000000)",
                call.coercions().micros(call.moment(0))));
    table.define(
        "week", 1, 2, call -> call.formula("toWeek($1, " + weekMode(call) + ")", call.moment(0)));
    table.define(
        "yearweek",
        1,
        2,
        call -> call.formula("toYearWeek($1, " + weekMode(call) + ")", call.moment(0)));
    table.define("date", 1, 1, call -> call.coercions().written(call.get(0), Types.DATE32));
    table.define("timestamp", 1, 2, MySqlDates::timestamp);
    table.define(
        "date_format",
        2,
        2,
        call -> DateMasks.format(call.engine(), call.moment(0), call.constantText(1)));
    table.define("str_to_date", 2, 2, MySqlDates::readByMask);
    table.define(
        "from_days",
        1,
        1,
        call ->
            daysAfter(
                call,
                new Scalar.Constant(Value.of(0), Types.DATE32),
                call.formula("if($1 < 366, NULL, $1 - " + EPOCH_DAY + ")", call.integer(0))));
    table.define("makedate", 2, 2, MySqlDates::makeDate);
    table.define("adddate", 2, 2, call -> daysAfter(call, call.get(0), call.get(1)));
    table.define(
        "subdate", 2, 2, call -> daysAfter(call, call.get(0), call.apply("negate", call.get(1))));
    table.define(
        "date_add, date_sub",
        2,
        2,
        call -> {
          throw call.unsupported("argument 2 is not an INTERVAL");
        });
    table.define(
        "datediff",
        2,
        2,
        call ->
            call.formula(
                "toInt32(toInt32(toDate32($1)) - toInt32(toDate32($2)))",
                beside(call, 0, 1),
                beside(call, 1, 0)));
    table.define("timestampdiff", 3, 3, MySqlDates::difference);
    table.define(
        "period_add",
        2,
        2,
        call ->
            call.formula(
                "intDiv(%1$s + $2, 12) * 100 + (%1$s + $2) %% 12 + 1".formatted(months("$1")),
                call.integer(0),
                call.integer(1)));
    table.define(
        "period_diff",
        2,
        2,
        call ->
            call.formula(months("$1") + " - " + months("$2"), call.integer(0), call.integer(1)));
    table.define(
        "now, current_timestamp, localtime, localtimestamp, sysdate",
        0,
        1,
        call -> now(call, call.coercions().clock()));
    table.define("utc_timestamp", 0, 1, call -> now(call, WallClock.UTC));
    table.define(
        "curdate, current_date",
        0,
        0,
        call -> call.formula("toDate($1)", now(call, call.coercions().clock())));
    table.define("unix_timestamp", 0, 1, MySqlDates::unixTimestamp);
    table.define("from_unixtime", 1, 2, MySqlDates::fromUnixTime);
    table.define("convert_tz", 3, 3, MySqlDates::convertZone);
  }

  /** The call's argument, if any, is the digits of the fraction. */
  static Scalar now(MySqlCall call, WallClock clock) {
    int precision = call.constantInteger(0, 0, MySqlCoercions.MOST_FRACTION_DIGITS, 0);
    Scalar time =
        clock.equals(WallClock.server())
            ? ScalarFunctions.NOW
            : call.coercions()
                .at(
                    clock.shown(call.engine(), call.coercions().epoch(ScalarFunctions.NOW)),
                    MySqlCoercions.MOST_FRACTION_DIGITS);
    return precision == 0
        ? call.engine().call("toDateTime", time)
        : call.formula("toDateTime64($1, " + precision + ")", time);
  }

  static Scalar beside(MySqlCall call, int index, int other) {
    return call.coercions().momentBeside(call.get(index), call.get(other));
  }

  /** SQL for a year that may be written with two digits. */
  static String fullYear(String year) {
    return "(%1$s + multiIf(%1$s < 70, 2000, %1$s < 100, 1900, 0))".formatted(year);
  }

  private static String months(String period) {
    return "(%s * 12 + %s %% 100 - 1)".formatted(fullYear("intDiv(" + period + ", 100)"), period);
  }

  private static int weekMode(MySqlCall call) {
    return call.constantInteger(1, 0, 7, 0);
  }

  private static Scalar daysAfter(MySqlCall call, Scalar start, Scalar days) {
    return call.functions().arithmetic().shifted(start, TimeStep.DAY, days, false);
  }

  private static Scalar timestamp(MySqlCall call) {
    Scalar moment = call.moment(0);
    Scalar time =
        call.coercions().written(moment, new Type.DateTime64(MySqlCoercions.precision(moment), ""));
    return call.size() == 1 ? time : call.apply("addtime", time, call.get(1));
  }

  private static Scalar readByMask(MySqlCall call) {
    String mask = call.constantText(1);
    return "%Y-%m-%d %H:%i:%s".startsWith(mask)
            && DateReading.cuttingMask(call.get(0))
                .filter(written -> written.length() == mask.length())
                .isPresent()
        ? DateReading.directly(
            call.engine(),
            call.get(0),
            mask.contains("%H") ? new Type.DateTime64(0, "") : Types.DATE32)
        : new MaskedReading(call).result();
  }

  private static Scalar makeDate(MySqlCall call) {
    String year = fullYear("$1");

    Scalar start =
        call.formula(
            "if($1 BETWEEN 0 AND 9999, "
                + TimeFormulas.made("makeDate32", year, "1, 1")
                + ", NULL)",
            call.integer(0));
    return daysAfter(call, start, call.formula("if($1 > 0, $1 - 1, NULL)", call.integer(1)));
  }

  /** Whole units, where ClickHouse's dateDiff counts the boundaries crossed. */
  private static Scalar difference(MySqlCall call) {
    Scalar earlier = beside(call, 1, 2);
    Scalar later = beside(call, 2, 1);
    Optional<TimeStep> unit =
        TimeStep.named(call.constantText(0)).filter(step -> step.digits() == 0);
    if (unit.isPresent() && unit.get().adder() == Kernel.ADD_MONTHS) {
      return call.formula(
          "toInt32(intDiv(%s - (%s), %d))"
              .formatted(
                  MONTH_POSITION.formatted("$2", "$4"),
                  MONTH_POSITION.formatted("$1", "$3"),
                  unit.get().multiple() * 32L * 86_400_000_000L),
          earlier,
          later,
          call.coercions().micros(earlier),
          call.coercions().micros(later));
    }
    long micros =
        unit.map(
                step ->
                    step.multiple()
                        * (step.adder() == Kernel.ADD_DAYS ? 86_400_000_000L : 1_000_000L))
            .orElse(1L);
    return call.formula(
        "intDiv($2 - $1, " + micros + ")",
        call.coercions().micros(earlier),
        call.coercions().micros(later));
  }

  private static Scalar unixTimestamp(MySqlCall call) {
    if (call.size() == 0) {
      return call.formula("toInt64(toDateTime($1))", ScalarFunctions.NOW);
    }
    Scalar time = call.coercions().temporal(call.get(0));
    if (time.type() instanceof Type.DateTime && call.coercions().holdsInstant(time)) {
      return call.formula("toUInt32($1)", time);
    }
    int precision = MySqlCoercions.precision(time);
    return call.strict(
        precision == 0
            ? "intDiv(greatest($1, 0), 1000000)"
            : "toDecimal64(toDecimal128(greatest($1, 0), 6) / 1000000, " + precision + ")",
        call.coercions().instant(Coercions.isTemporal(time.type()) ? time : call.moment(0)));
  }

  private static Scalar fromUnixTime(MySqlCall call) {
    MySqlCoercions coercions = call.coercions();
    Scalar seconds = call.number(0);
    // MySQL's times end early in the year 3001.
    Scalar instant =
        call.formula(
            "if($1 BETWEEN 0 AND 32536771199999999, $1, NULL)",
            MySqlTimes.microsOfSeconds(call.engine(), seconds));
    Scalar time = coercions.shownAt(instant, MySqlTimes.fractionDigits(seconds));
    return call.size() == 1 ? time : DateMasks.format(call.engine(), time, call.constantText(1));
  }

  /** As in MySQL, an unknown zone gives NULL, and a time before 1970 stays as it is. */
  private static Scalar convertZone(MySqlCall call) {
    Scalar time = call.moment(0);
    List<String> names = List.of(call.constantText(1), call.constantText(2));
    List<WallClock> zones;
    try {
      zones = names.stream().map(WallClock::of).toList();
    } catch (WeftException _) {
      return Scalars.none(new Type.DateTime64(MySqlCoercions.precision(time), ""));
    }
    Scalar shown = call.coercions().micros(time);
    Scalar instant = zones.getFirst().instant(call.engine(), shown);
    return call.coercions()
        .at(
            call.formula(
                "if($1 < 0, $2, $3)",
                instant,
                shown,
                zones.getLast().shown(call.engine(), instant)),
            MySqlCoercions.precision(time));
  }
}
