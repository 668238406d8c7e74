package dev.weft.sql.values;

import com.google.common.base.Strings;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads dates and times in the spellings that MySQL takes for a column. */
final class WrittenTimes {
  /** A date or a time as it was written. */
  record Moment(LocalDateTime shown, @Nullable ZoneOffset offset, boolean dateOnly) {}

  private static final Pattern DELIMITED =
      Pattern.compile(
          "(\\d{1,4})P(\\d\\d?)P(\\d\\d?)(?:(?:T|\\s++)(\\d\\d?)(?:P(\\d\\d?)(?:P(\\d\\d?)(?:\\.(\\d*+))?(Z|[-+]\\d\\d:\\d\\d)?)?)?)?"
              .replace("P", "\\p{Punct}"));
  private static final Pattern PACKED =
      Pattern.compile(
          "(\\d{4}(?=\\d{4}(?:T?\\d{6}|$))|\\d\\d)(\\d\\d)(\\d\\d)(?:T?(\\d\\d)(\\d\\d)(?:(\\d\\d)(?:\\.(\\d*+))?)?)?()");
  private static final Pattern CLOCK =
      Pattern.compile(
          "(-?)(?:(\\d\\d?) ++(?=\\d[\\d:]))?(\\d{1,3})(?::(\\d\\d?)(?::(\\d\\d?))?)?(?:\\.(\\d*+))?");
  private static final Pattern PACKED_CLOCK = Pattern.compile("(-?)(\\d{1,7})(?:\\.(\\d*+))?");
  private static final int FIRST_YEAR_OF_LAST_CENTURY = 70;

  private WrittenTimes() {}

  /** Null if the text is no date. */
  static @Nullable Moment moment(String text) {
    Matcher parts = DELIMITED.matcher(text.strip());
    if (!parts.matches() && !parts.usePattern(PACKED).matches()) {
      return null;
    }
    if (part(parts, 2) == 0 || part(parts, 3) == 0) {
      throw new WeftException(
          ErrorCode.CANNOT_PARSE_TEXT,
          SqlText.string(Excerpt.of(text, 40))
              + " is a zero date, and those are not supported; use NULL");
    }
    int year = part(parts, 1);
    year += parts.group(1).length() != 2 ? 0 : year < FIRST_YEAR_OF_LAST_CENTURY ? 2000 : 1900;
    try {
      return new Moment(
          LocalDateTime.of(
              year,
              part(parts, 2),
              part(parts, 3),
              part(parts, 4),
              part(parts, 5),
              part(parts, 6),
              nanos(parts.group(7))),
          Strings.isNullOrEmpty(parts.group(8)) ? null : ZoneOffset.of(parts.group(8)),
          parts.group(4) == null);
    } catch (DateTimeException _) {
      return null;
    }
  }

  /** The text that a number stands for as a date: YYMMDD, YYYYMMDD, or either with hhmmss. */
  static String padded(BigDecimal number) {
    String text = number.toPlainString();
    int digits = number.toBigInteger().toString().length();
    return "0"
            .repeat(
                Math.max(0, (digits <= 6 ? 6 : digits <= 8 ? 8 : digits <= 12 ? 12 : 14) - digits))
        + text;
  }

  /** Null if the text is no TIME, nor a date with a time of day. */
  static @Nullable Duration duration(String text) {
    Matcher parts = PACKED_CLOCK.matcher(text.strip());
    if (parts.matches()) {
      int packed = part(parts, 2);
      return duration(
          parts.group(1), packed / 10_000, packed / 100 % 100, packed % 100, parts.group(3));
    }
    if (parts.usePattern(CLOCK).matches()) {
      return duration(
          parts.group(1),
          part(parts, 2) * 24 + part(parts, 3),
          part(parts, 4),
          part(parts, 5),
          parts.group(6));
    }
    Moment moment = moment(text);
    return moment == null || moment.dateOnly()
        ? null
        : Duration.ofNanos(moment.shown().toLocalTime().toNanoOfDay());
  }

  private static @Nullable Duration duration(
      String sign, int hours, int minutes, int seconds, @Nullable String fraction) {
    Duration length =
        Duration.ofHours(hours)
            .plusMinutes(minutes)
            .plusSeconds(seconds)
            .plusNanos(nanos(fraction));
    return minutes >= 60 || seconds >= 60 ? null : sign.isEmpty() ? length : length.negated();
  }

  private static int nanos(@Nullable String fraction) {
    return fraction == null ? 0 : Integer.parseInt(fraction + "000000000", 0, 9, 10);
  }

  private static int part(Matcher parts, int group) {
    return parts.group(group) == null ? 0 : Integer.parseInt(parts.group(group));
  }
}
