package dev.weft.ckbridge.outside;

import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import dev.weft.block.error.Excerpt;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the dates of an Elasticsearch field as its mapping's {@code format} says. A document keeps
 * them as they were sent, and one without a zone is in UTC.
 */
final class SearchDates {
  private static final String DEFAULT = "strict_date_optional_time||epoch_millis";
  private static final Pattern EPOCH = Pattern.compile("-?\\d{1,17}(\\.\\d{1,12})?");

  /** Other letters, such as those of weeks, mean different things in different versions. */
  private static final Pattern KNOWN_LETTERS =
      Pattern.compile("(?:'[^']*+'|[uyMdEHhamsSXxZzV\\P{L}])++");

  private static final String ZONE = "[XXX][XX][X]";

  /** The patterns of the built-in formats, in which F is a fraction of any length. */
  private static final Map<String, String> BUILT_IN =
      Map.ofEntries(
          Map.entry("date_optional_time", "uuuu[-M[-d]]['T'[H[:m[:sF]]]" + ZONE + "]"),
          Map.entry("date_optional_time_nanos", "uuuu[-M[-d]]['T'[H[:m[:sF]]]" + ZONE + "]"),
          Map.entry("year", "uuuu"),
          Map.entry("year_month", "uuuu-M"),
          Map.entry("year_month_day", "uuuu-M-d"),
          Map.entry("date", "uuuu-M-d"),
          Map.entry("date_hour", "uuuu-M-d'T'H"),
          Map.entry("date_hour_minute", "uuuu-M-d'T'H:m"),
          Map.entry("date_hour_minute_second", "uuuu-M-d'T'H:m:s"),
          Map.entry("date_hour_minute_second_fraction", "uuuu-M-d'T'H:m:sF"),
          Map.entry("date_hour_minute_second_millis", "uuuu-M-d'T'H:m:sF"),
          Map.entry("date_time", "uuuu-M-d'T'H:m:sF" + ZONE),
          Map.entry("date_time_no_millis", "uuuu-M-d'T'H:m:s" + ZONE),
          Map.entry("basic_date", "uuuuMMdd"),
          Map.entry("basic_date_time", "uuuuMMdd'T'HHmmssF" + ZONE),
          Map.entry("basic_date_time_no_millis", "uuuuMMdd'T'HHmmss" + ZONE));

  private final String column;
  private final String format;
  private final List<Function<String, @Nullable Instant>> readers;

  SearchDates(String column, JsonNode mapping) {
    this.column = column;
    format = mapping.path("format").asText(DEFAULT);
    Locale locale = Locale.forLanguageTag(mapping.path("locale").asText("en").replace('_', '-'));
    // A leading 8 asks version 6 for Java's patterns.
    readers =
        Splitter.on("||")
            .trimResults()
            .splitToStream(format.replaceFirst("^8", ""))
            .map(each -> reader(each, locale))
            .toList();
  }

  /** Parses a value by the first of the formats that fits. */
  Instant read(JsonNode value) {
    String text = value.isNumber() ? value.decimalValue().toPlainString() : value.asText();
    for (Function<String, @Nullable Instant> reader : readers) {
      Instant instant = reader.apply(text);
      if (instant != null) {
        return instant;
      }
    }
    throw SearchIndex.failed(
        "The field %s has the value %s, which does not fit its format %s"
            .formatted(column, Excerpt.of(text, 60), format));
  }

  private Function<String, @Nullable Instant> reader(String name, Locale locale) {
    if (name.equals("epoch_millis") || name.equals("epoch_second")) {
      int digits = name.equals("epoch_millis") ? 3 : 0;
      return text -> EPOCH.matcher(text).matches() ? sinceEpoch(text, digits) : null;
    }
    String builtIn = BUILT_IN.get(name.replaceFirst("^strict_", ""));
    boolean halfClock = name.contains("h") && !name.contains("a");
    if (builtIn == null && (halfClock || !KNOWN_LETTERS.matcher(name).matches())) {
      return _ -> {
        throw SearchIndex.failed(
            "The field %s has the date format %s, which Weft cannot read; declare the column as a String"
                .formatted(column, name));
      };
    }
    DateTimeFormatter formatter =
        builtIn == null ? DateTimeFormatter.ofPattern(name, locale) : builtIn(builtIn);
    return text -> parsed(formatter, text);
  }

  private static DateTimeFormatter builtIn(String pattern) {
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder();
    List<String> pieces = Splitter.on('F').splitToList(pattern.substring("uuuu".length()));
    builder.appendValue(YEAR, 4).appendPattern(pieces.getFirst());
    if (pieces.size() > 1) {
      builder.appendFraction(NANO_OF_SECOND, 0, 9, true).appendPattern(pieces.getLast());
    }
    return builder.toFormatter(Locale.ROOT);
  }

  private static @Nullable Instant sinceEpoch(String text, int digits) {
    BigDecimal seconds = new BigDecimal(text).movePointLeft(digits);
    BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
    try {
      return Instant.ofEpochSecond(
          whole.longValue(), seconds.subtract(whole).movePointRight(9).longValue());
    } catch (DateTimeException _) {
      return null;
    }
  }

  private static @Nullable Instant parsed(DateTimeFormatter formatter, String text) {
    // Most values of a field with two formats fail the first, and an exception for each is slow.
    ParsePosition position = new ParsePosition(0);
    if (formatter.parseUnresolved(text, position) == null || position.getIndex() < text.length()) {
      return null;
    }
    try {
      TemporalAccessor time = formatter.parse(text);
      ZoneId zone = Objects.requireNonNullElse(time.query(TemporalQueries.zone()), ZoneOffset.UTC);
      return time.isSupported(ChronoField.INSTANT_SECONDS)
          ? Instant.from(time)
          : LocalDateTime.of(
                  part(time, YEAR, 1970),
                  part(time, MONTH_OF_YEAR, 1),
                  part(time, DAY_OF_MONTH, 1),
                  part(time, HOUR_OF_DAY, 0),
                  part(time, MINUTE_OF_HOUR, 0),
                  part(time, SECOND_OF_MINUTE, 0),
                  part(time, NANO_OF_SECOND, 0))
              .atZone(zone)
              .toInstant();
    } catch (DateTimeException _) {
      return null;
    }
  }

  private static int part(TemporalAccessor time, ChronoField field, int otherwise) {
    return time.isSupported(field) ? time.get(field) : otherwise;
  }
}
