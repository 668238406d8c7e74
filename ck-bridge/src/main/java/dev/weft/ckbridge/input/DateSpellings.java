package dev.weft.ckbridge.input;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.Month;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Normalizes the unambiguous date formats that files have to year-first text. */
final class DateSpellings {
  private static final String WEEKDAY = "(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?";
  private static final String YEAR = ",?[ -](?<year>\\d{4}),?(?<time>[ T].*)?";
  private static final Pattern DAY_AND_NAME =
      Pattern.compile(WEEKDAY + "(?<day>\\d\\d?)[ -](?<month>[a-z]{3,9})\\.?" + YEAR);
  private static final Pattern NAME_AND_DAY =
      Pattern.compile(WEEKDAY + "(?<month>[a-z]{3,9})\\.? (?<day>\\d\\d?)" + YEAR);
  private static final Pattern YEAR_LAST =
      Pattern.compile(
          "(?<month>\\d\\d?)[-/.](?<day>\\d\\d?)[-/.](?<year>\\d{4}|\\d\\d)(?<time>[ T].*)?");
  private static final Pattern TWELVE_HOURS =
      Pattern.compile("(?i)(\\S++) (0?[1-9]|1[0-2])(:[\\d:.]++) ?([ap])m");

  /** Milliseconds, microseconds or nanoseconds since 1970. */
  private static final Pattern TICKS = Pattern.compile("\\d{12,13}|\\d{15,16}|\\d{18,19}");

  private DateSpellings() {}

  /**
   * Returns the date with the year first, or any other text unchanged.
   *
   * @param monthFirst whether the user has said what {@code 3/4/2024} means
   */
  static String yearFirst(Type type, String written, boolean monthFirst) {
    String text = written.strip();
    if (text.equals("0")) {
      return Instant.EPOCH.toString();
    }
    if (type instanceof Type.DateTime64 && TICKS.matcher(text).matches()) {
      BigDecimal seconds = new BigDecimal(text).movePointLeft((text.length() - 9) / 3 * 3);
      long nanos = seconds.remainder(BigDecimal.ONE).movePointRight(9).longValue();
      return Instant.ofEpochSecond(seconds.longValue(), nanos).toString();
    }
    Matcher date = YEAR_LAST.matcher(text);
    if (date.matches()) {
      if (!monthFirst || date.group("year").length() < 4) {
        throw new WeftException(
            ErrorCode.CANNOT_PARSE_TEXT,
            SqlText.string(Excerpt.of(text, 60))
                + " is an ambiguous date, since some write the day first and some the month; write it as YYYY-MM-DD, or set date_time_input_format = 'best_effort_us' for MM/DD/YYYY");
      }
      text = reordered(date, date.group("month"));
    } else if (date.usePattern(DAY_AND_NAME).matches() || date.usePattern(NAME_AND_DAY).matches()) {
      for (Month month : Month.values()) {
        if (month.name().startsWith(date.group("month").toUpperCase(Locale.ROOT))) {
          text = reordered(date, String.valueOf(month.getValue()));
        }
      }
    }
    Matcher clock = TWELVE_HOURS.matcher(text);
    if (clock.matches()) {
      int hour = Integer.parseInt(clock.group(2)) % 12;
      hour += clock.group(4).equalsIgnoreCase("p") ? 12 : 0;
      text = clock.group(1) + " " + hour + clock.group(3);
    }
    return text.endsWith(" GMT") ? text.replace(" GMT", "Z") : text;
  }

  private static String reordered(Matcher date, String month) {
    String time = date.group("time");
    return date.group("year") + "-" + month + "-" + date.group("day") + (time == null ? "" : time);
  }
}
