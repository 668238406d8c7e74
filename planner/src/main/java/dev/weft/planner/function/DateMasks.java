package dev.weft.planner.function;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Formats a time by DATE_FORMAT's format string (its mask), whose specifiers are not all
 * ClickHouse's.
 */
final class DateMasks {
  static final String LABEL = "date_format";

  /** SQL, with {@code #} for the time. ClickHouse's dateName misreads a fraction before 1970. */
  static final String DAY_NAME = "dateName('weekday', toDate32(#))";

  static final String MONTH_NAME = "dateName('month', toDate32(#))";

  private static final int LONGEST = 250;
  private static final Pattern PIECE = Pattern.compile("(?s)%?.");

  /** What formatDateTime writes as MySQL does, under any settings. */
  private static final Map<String, String> SHARED =
      Map.ofEntries(
          Map.entry("%a", "%a"),
          Map.entry("%b", "%b"),
          Map.entry("%d", "%d"),
          Map.entry("%H", "%H"),
          Map.entry("%h", "%I"),
          Map.entry("%I", "%I"),
          Map.entry("%i", "%i"),
          Map.entry("%j", "%j"),
          Map.entry("%m", "%m"),
          Map.entry("%p", "%p"),
          Map.entry("%r", "%I:%i:%S %p"),
          Map.entry("%S", "%S"),
          Map.entry("%s", "%S"),
          Map.entry("%T", "%T"),
          Map.entry("%w", "%w"),
          Map.entry("%Y", "%Y"),
          Map.entry("%y", "%y"),
          Map.entry("%%", "%%"),
          Map.entry("%", "%%"));

  /** SQL for the other letters, with {@code #} for the time. */
  private static final Map<String, String> COMPUTED =
      Map.ofEntries(
          Map.entry("%c", "toString(toMonth(#))"),
          Map.entry(
              "%D",
              "toString(toDayOfMonth(#)), transform(toDayOfMonth(#), [1, 21, 31, 2, 22, 3, 23], ['st', 'st', 'st', 'nd', 'nd', 'rd', 'rd'], 'th')"),
          Map.entry("%e", "toString(toDayOfMonth(#))"),
          Map.entry("%f", "right(toString(toDateTime64(#, 6)), 6)"),
          Map.entry("%k", "toString(toHour(toDateTime64(#, 6)))"),
          Map.entry("%l", "toString((toHour(toDateTime64(#, 6)) + 11) % 12 + 1)"),
          Map.entry("%M", MONTH_NAME),
          Map.entry("%U", "leftPad(toString(toWeek(#, 0)), 2, '0')"),
          Map.entry("%u", "leftPad(toString(toWeek(#, 1)), 2, '0')"),
          Map.entry("%V", "leftPad(toString(toWeek(#, 2)), 2, '0')"),
          Map.entry("%v", "leftPad(toString(toWeek(#, 3)), 2, '0')"),
          Map.entry("%W", DAY_NAME),
          Map.entry("%X", "toString(intDiv(toYearWeek(#, 2), 100))"),
          Map.entry("%x", "toString(intDiv(toYearWeek(#, 3), 100))"));

  private DateMasks() {}

  /** Splits a mask into pieces: each a character, or a percent sign and its letter. */
  static List<String> pieces(String mask) {
    if (mask.length() > LONGEST) {
      throw new WeftException(
          ErrorCode.LIMIT_EXCEEDED,
          "A date's format string may have at most " + LONGEST + " characters");
    }
    return PIECE.matcher(mask).results().map(MatchResult::group).toList();
  }

  static Scalar format(EngineCalls engine, Scalar time, String mask) {
    return mask.isEmpty()
        ? Scalars.none(Types.STRING)
        : written(engine, LABEL, time, "$1", mask, Map.of());
  }

  /** The mask of what {@link #format} gave. */
  static Optional<String> maskOf(Scalar text) {
    return EngineCalls.isLabelled(text, LABEL)
            && text.arguments().get(1) instanceof Scalar.Constant(Value.Bytes mask, _)
        ? Optional.of(mask.toString())
        : Optional.empty();
  }

  /**
   * @param time SQL for the time, over the value as {@code $1}
   * @param own SQL for the pieces that mean something else here
   */
  static Scalar written(
      EngineCalls engine,
      String label,
      Scalar value,
      String time,
      String mask,
      Map<String, String> own) {
    List<Scalar> arguments = new ArrayList<>(List.of(value, Scalars.string(mask)));
    List<String> parts = new ArrayList<>();
    StringBuilder run = new StringBuilder();
    Runnable endRun =
        () -> {
          if (!run.isEmpty()) {
            arguments.add(Scalars.string(run.toString()));
            parts.add("formatDateTime(%s, $%d)".formatted(time, arguments.size()));
            run.setLength(0);
          }
        };
    for (String piece : pieces(mask)) {
      String computed = own.getOrDefault(piece, COMPUTED.get(piece));
      if (computed == null) {
        run.append(SHARED.getOrDefault(piece, piece.replace("%", "")));
      } else {
        endRun.run();
        parts.add(computed.replace("#", time));
      }
    }
    endRun.run();
    String joined = String.join(", ", parts);
    return engine.formula(
        label,
        parts.size() == 1 && joined.startsWith("formatDateTime")
            ? joined
            : "concat('', " + joined + ")",
        arguments);
  }
}
