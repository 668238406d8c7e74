package dev.weft.plan.settings;

import com.google.common.collect.ImmutableSortedMap;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The time zones that a cluster, and MySQL's variable {@code time_zone}, can have. */
public final class TimeZones {
  private static final Pattern OFFSET = Pattern.compile("([-+])(\\d{1,2}):([0-5]?\\d)");
  private static final int MOST_MINUTES = 14 * 60;

  /**
   * The zones by their names, in any letter case. The SystemV zones are left out, since only Java
   * has them.
   */
  private static final Map<String, String> NAMES =
      ZoneId.getAvailableZoneIds().stream()
          .filter(zone -> !zone.startsWith("SystemV/"))
          .collect(
              ImmutableSortedMap.toImmutableSortedMap(
                  String.CASE_INSENSITIVE_ORDER, zone -> zone, zone -> zone));

  private TimeZones() {}

  /** A name as the zone database spells it. */
  public static String name(String text) {
    return Optional.ofNullable(NAMES.get(text))
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Unknown time zone "
                        + SqlText.string(text)
                        + "; timezone takes a name such as Europe/Berlin"));
  }

  /** {@code SYSTEM}, an offset as {@code +HH:MM}, or a name as the zone database spells it. */
  public static String spelling(String text) {
    if (text.equalsIgnoreCase("SYSTEM")) {
      return "SYSTEM";
    }
    Matcher offset = OFFSET.matcher(text);
    if (offset.matches()) {
      int minutes = 60 * Integer.parseInt(offset.group(2)) + Integer.parseInt(offset.group(3));
      if (minutes <= MOST_MINUTES) {
        return String.format(
            Locale.ROOT,
            "%s%02d:%02d",
            minutes == 0 ? "+" : offset.group(1),
            minutes / 60,
            minutes % 60);
      }
    }
    return Optional.ofNullable(NAMES.get(text))
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Unknown or incorrect time zone: "
                        + SqlText.string(text)
                        + "; time_zone takes SYSTEM, an offset from -14:00 to +14:00, or a name such as Europe/Berlin"));
  }

  /** That of a session's {@code time_zone}. */
  public static ZoneId of(Settings settings) {
    String spelling = spelling(MySqlVariables.value("time_zone", settings));
    return spelling.equals("SYSTEM") ? ServerZone.of(new Type.DateTime("")) : ZoneId.of(spelling);
  }
}
