package dev.weft.block.text;

import dev.weft.block.type.ServerZone;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.block.type.Years;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses dates and times. The year must come first, because 01/02/2024 is ambiguous. Precision that
 * the type lacks, such as a Date's time of day, is truncated.
 */
final class TimeParser {
  private static final Pattern WRITTEN =
      Pattern.compile(
          """
          (\\d{4}) (?: [-/.](\\d\\d?)[-/.](\\d\\d?) | (\\d\\d)(\\d\\d) )
          (?: [\\ T] (\\d\\d?):(\\d\\d) (?: :(\\d\\d) (?:\\.(\\d++))? )?
              \\ ? (Z | UTC | [-+]\\d\\d(?::?\\d\\d)?)? )?
          """,
          Pattern.COMMENTS);

  /** Shorter runs of digits could be dates, and longer ones milliseconds. */
  private static final Pattern UNIX_TIME = Pattern.compile("\\d{9,10}(\\.\\d{1,9})?");

  private TimeParser() {}

  static Value parse(Type type, String text, Years years) {
    ZonedDateTime time;
    try {
      time = read(type, text);
    } catch (DateTimeException _) {
      throw ValueParser.invalid(type, text, ": there is no such date or time");
    }
    long day = time.toLocalDate().toEpochDay();
    long second = time.toEpochSecond();
    boolean fits =
        switch (type) {
          case Type.Date _ -> day >> Short.SIZE == 0;

          case Type.DateTime _ -> second >> Integer.SIZE == 0;
          default -> years.hasDay(day);
        };
    BigInteger stored =
        switch (type) {
          case Type.DateTime _ -> BigInteger.valueOf(second);
          case Type.DateTime64(int precision, _) ->
              BigDecimal.valueOf(second)
                  .add(BigDecimal.valueOf(time.getNano(), 9))
                  .setScale(precision, RoundingMode.FLOOR)
                  .unscaledValue();
          default -> BigInteger.valueOf(day);
        };
    if (!fits || stored.bitLength() >= Long.SIZE) {
      throw ValueParser.outOfRange(type, text);
    }
    return new Value.Whole(stored);
  }

  private static ZonedDateTime read(Type type, String text) {
    Matcher parts = WRITTEN.matcher(text);
    if (!parts.matches()) {
      if (type instanceof Type.Date || type instanceof Type.Date32) {
        throw ValueParser.invalid(type, text, "; write it as YYYY-MM-DD");
      }
      if (!UNIX_TIME.matcher(text).matches()) {
        throw ValueParser.invalid(type, text, "; write it as YYYY-MM-DD hh:mm:ss");
      }
      return Instant.EPOCH.plus(Duration.parse("PT" + text + "S")).atZone(ZoneOffset.UTC);
    }
    int month = parts.group(2) == null ? 4 : 2;
    String fraction = Objects.requireNonNullElse(parts.group(9), "") + "000000000";
    LocalDateTime local =
        LocalDateTime.of(
            part(parts, 1),
            part(parts, month),
            part(parts, month + 1),
            part(parts, 6),
            part(parts, 7),
            part(parts, 8),
            Integer.parseInt(fraction, 0, 9, 10));
    ZoneId zone = parts.group(10) == null ? ServerZone.of(type) : ZoneId.of(parts.group(10));
    if (parts.group(6) != null && zone.getRules().getValidOffsets(local).isEmpty()) {
      throw new DateTimeException("The clocks skip this time");
    }
    return local.atZone(zone);
  }

  private static int part(Matcher parts, int group) {
    return parts.group(group) == null ? 0 : Integer.parseInt(parts.group(group));
  }
}
