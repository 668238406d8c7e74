package dev.weft.planner.function;

import dev.weft.block.type.ServerZone;
import dev.weft.block.type.Type;
import dev.weft.plan.settings.TimeZones;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.print.Formulas;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/**
 * A time zone, as the conversion between an instant and its wall-clock time there. Both are
 * microseconds since 1970.
 *
 * @param name in the zone database; or empty for a fixed offset
 * @param offset that offset, in seconds
 */
record WallClock(String name, int offset) {
  static final WallClock UTC = new WallClock("", 0);

  /** From any spelling that {@code time_zone} takes. */
  static WallClock of(String text) {
    String spelling = TimeZones.spelling(text);
    return of(
        spelling.equals("SYSTEM") ? ServerZone.of(new Type.DateTime("")) : ZoneId.of(spelling));
  }

  /** The zone that a date or a time is shown in. */
  static WallClock of(Type temporal) {
    return of(ServerZone.of(temporal));
  }

  private static WallClock of(ZoneId zone) {
    return zone.normalized() instanceof ZoneOffset fixed
        ? new WallClock("", fixed.getTotalSeconds())
        : new WallClock(zone.getId(), 0);
  }

  ZoneId zone() {
    return name.isEmpty() ? ZoneOffset.ofTotalSeconds(offset) : ZoneId.of(name);
  }

  static WallClock server() {
    return of("SYSTEM");
  }

  Scalar shown(EngineCalls engine, Scalar instant) {
    return name.isEmpty()
        ? moved(engine, instant, offset)
        : engine.formula(
            "local_time",
            "$1 + 1000000 * toInt64(timezoneOffset(fromUnixTimestamp64Micro($1, $2)))",
            instant,
            Scalars.string(name));
  }

  /**
   * Converts a wall-clock time to an instant. As in MySQL, an ambiguous time is the earlier
   * instant, and a skipped one the gap's end.
   */
  Scalar instant(EngineCalls engine, Scalar shown) {
    if (name.isEmpty()) {
      return moved(engine, shown, -offset);
    }
    String read = "toDateTime64(toString(fromUnixTimestamp64Micro($1, 'UTC')), 6, $2)";
    String gap = "($1 - toUnixTimestamp64Micro(@read) - 1000000 * toInt64(timezoneOffset(@read)))";
    String body =
        "toUnixTimestamp64Micro(@read) + %s - toInt64(positiveModulo(intDiv($1, 1000000) * 1000000, greatest(%s, 1)))"
            .formatted(gap, gap);
    return engine.strict(
        "instant",
        Formulas.let(List.of("@read"), List.of(read), body),
        shown,
        Scalars.string(name));
  }

  private static Scalar moved(EngineCalls engine, Scalar micros, long seconds) {
    return seconds == 0
        ? micros
        : engine.call("plus", micros, Scalars.integer(seconds * 1_000_000));
  }
}
