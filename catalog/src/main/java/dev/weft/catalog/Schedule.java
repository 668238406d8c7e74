package dev.weft.catalog;

import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * When a materialized view or a dictionary is refreshed. Its period is a number of months or of
 * seconds; with neither, it is refreshed only on request.
 *
 * @param id never used again, so it names the record of its refreshes
 * @param aligned whether refreshes fall on multiples of the period in UTC, and are not counted from
 *     the end of the last
 * @param dependencies the views that are refreshed first, if they are due too
 * @param append whether a refresh adds its rows to the earlier ones
 * @param sinceMillis the time from which the first period counts; 0 if the first refresh is due at
 *     once
 */
public record Schedule(
    long id,
    boolean aligned,
    long months,
    long seconds,
    long offsetSeconds,
    List<ObjectName> dependencies,
    boolean append,
    long sinceMillis) {
  /** So that a period of weeks begins on a Monday. */
  private static final long FIRST_MONDAY_SECONDS = Duration.ofDays(4).toSeconds();

  /**
   * The time of the next refresh after one that ended at this time, which is 0 if there was none.
   */
  public long dueMillis(long lastMillis) {
    long from = Math.max(lastMillis, sinceMillis);
    if (from == 0 || months + seconds == 0) {
      return from == 0 ? 0 : Long.MAX_VALUE;
    }
    Instant last = Instant.ofEpochMilli(from);
    if (!aligned) {
      return last.atOffset(ZoneOffset.UTC)
          .plusMonths(months)
          .plusSeconds(seconds)
          .toInstant()
          .toEpochMilli();
    }
    if (months > 0) {
      OffsetDateTime epoch = Instant.EPOCH.atOffset(ZoneOffset.UTC);
      long periods =
          ChronoUnit.MONTHS.between(
                  epoch, last.minusSeconds(offsetSeconds).atOffset(ZoneOffset.UTC))
              / months;
      return epoch
          .plusMonths((periods + 1) * months)
          .plusSeconds(offsetSeconds)
          .toInstant()
          .toEpochMilli();
    }
    long origin =
        offsetSeconds + (seconds % Duration.ofDays(7).toSeconds() == 0 ? FIRST_MONDAY_SECONDS : 0);
    return Instant.ofEpochSecond(
            origin + (Math.floorDiv(last.getEpochSecond() - origin, seconds) + 1) * seconds)
        .toEpochMilli();
  }

  Schedule moved(UnaryOperator<String> databases) {
    return new Schedule(
        id,
        aligned,
        months,
        seconds,
        offsetSeconds,
        dependencies.stream().map(name -> name.moved(databases)).toList(),
        append,
        sinceMillis);
  }
}
