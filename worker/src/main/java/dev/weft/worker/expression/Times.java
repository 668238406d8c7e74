package dev.weft.worker.expression;

import dev.weft.block.column.Columns;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Years;
import dev.weft.worker.vector.Exact;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.ToIntFunction;

/** Date and time kernels for one type, in its time zone. */
final class Times {
  private static final long SECONDS_PER_DAY = 86_400;

  private final Type type;
  private final boolean date;
  private final long ticksPerSecond;
  private final ZoneId zone;
  private final ZoneRules rules;
  private final boolean utc;

  Times(Type type) {
    this.type = type;
    date = type instanceof Type.Date || type instanceof Type.Date32;
    ticksPerSecond =
        type instanceof Type.DateTime64 time ? Exact.powerOfTen(time.precision()).longValue() : 1;
    zone = ServerZone.of(type);
    rules = zone.getRules();
    utc = ServerZone.isUtc(type);
  }

  static boolean supports(Type type) {
    return type instanceof Type.Date
        || type instanceof Type.Date32
        || type instanceof Type.DateTime
        || type instanceof Type.DateTime64;
  }

  Function ofDay(ToIntFunction<LocalDate> part) {
    return unary(Types.INT32, stored -> part.applyAsInt(LocalDate.ofEpochDay(day(stored))));
  }

  /**
   * Extracts a field of the time of day, such as the minute: units of {@code unitSeconds}, modulo
   * {@code cycle}.
   */
  Function ofClock(int unitSeconds, int cycle) {
    return unary(
        Types.INT32,
        stored -> Math.floorMod(Math.floorDiv(localSecond(stored), unitSeconds), cycle));
  }

  Function addDays() {
    if (date || utc) {
      return addTicks(date ? 1 : SECONDS_PER_DAY * ticksPerSecond);
    }
    return binary((stored, days) -> moved(stored, shown(stored).plusDays(days)));
  }

  Function addMonths() {
    return date
        ? binary((day, months) -> LocalDate.ofEpochDay(day).plusMonths(months).toEpochDay())
        : binary((stored, months) -> moved(stored, shown(stored).plusMonths(months)));
  }

  Function addSeconds() {
    return addTicks(ticksPerSecond);
  }

  /** Converts to another date or time type, truncating the digits that it lacks. */
  Function convertTo(Times target) {
    LongUnaryOperator conversion;
    if (target.date) {
      conversion = this::day;
    } else if (date) {
      conversion = day -> Math.multiplyExact(target.startOf(day), target.ticksPerSecond);
    } else if (target.ticksPerSecond >= ticksPerSecond) {
      conversion = stored -> Math.multiplyExact(stored, target.ticksPerSecond / ticksPerSecond);
    } else {
      conversion = stored -> Math.floorDiv(stored, ticksPerSecond / target.ticksPerSecond);
    }
    return unary(target.type, stored -> target.checked(conversion.applyAsLong(stored)));
  }

  private Function addTicks(long ticksPerUnit) {
    return binary(
        (stored, units) -> Math.addExact(stored, Math.multiplyExact(units, ticksPerUnit)));
  }

  private Function unary(Type result, LongUnaryOperator operator) {
    return (arguments, rows) -> {
      long[] values = Columns.widen(type, arguments[0]);
      long[] results = new long[rows];
      for (int row = 0; row < rows; row++) {
        results[row] = operator.applyAsLong(values[row]);
      }
      return Columns.narrow(results, result.width());
    };
  }

  private Function binary(LongBinaryOperator operator) {
    return (arguments, rows) -> {
      long[] values = Columns.widen(type, arguments[0]);
      long[] amounts = Columns.widen(Types.INT64, arguments[1]);
      int valueMask = Function.mask(arguments[0]);
      int amountMask = Function.mask(arguments[1]);
      long[] results = new long[rows];
      for (int row = 0; row < rows; row++) {
        results[row] =
            checked(operator.applyAsLong(values[row & valueMask], amounts[row & amountMask]));
      }
      return Columns.narrow(results, type.width());
    };
  }

  private long checked(long stored) {
    boolean valid =
        type.unsigned()
            ? stored >>> (type.width() * Byte.SIZE) == 0
            : Years.ALL.hasDay(day(stored));
    if (!valid) {
      throw Exact.outOfRange(type);
    }
    return stored;
  }

  private long day(long stored) {
    return date ? stored : Math.floorDiv(localSecond(stored), SECONDS_PER_DAY);
  }

  private long localSecond(long stored) {
    if (date) {
      return stored * SECONDS_PER_DAY;
    }
    long second = Math.floorDiv(stored, ticksPerSecond);
    return utc ? second : second + rules.getOffset(Instant.ofEpochSecond(second)).getTotalSeconds();
  }

  private long startOf(long day) {
    return utc
        ? day * SECONDS_PER_DAY
        : LocalDate.ofEpochDay(day).atStartOfDay(zone).toEpochSecond();
  }

  private LocalDateTime shown(long stored) {
    return LocalDateTime.ofEpochSecond(localSecond(stored), 0, ZoneOffset.UTC);
  }

  /**
   * Returns the local time {@code time}, with the fraction of a second of {@code stored}. As in
   * ClickHouse, a local time that daylight saving skips or repeats becomes the earlier instant.
   */
  private long moved(long stored, LocalDateTime time) {
    ZoneOffsetTransition change = rules.getTransition(time);
    ZoneOffset offset =
        change != null && change.isGap() ? change.getOffsetAfter() : rules.getOffset(time);
    return Math.addExact(
        Math.multiplyExact(time.toEpochSecond(offset), ticksPerSecond),
        Math.floorMod(stored, ticksPerSecond));
  }
}
