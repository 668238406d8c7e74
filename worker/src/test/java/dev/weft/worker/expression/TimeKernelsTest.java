package dev.weft.worker.expression;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.IsoFields;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Dates and times, against java.time. */
class TimeKernelsTest extends KernelTestBase {
  /**
   * ClickHouse's addDays gave these: Oslo's 02:30 is skipped in March, and comes twice in October.
   */
  @Test
  void aStepOntoAChangeOfTheClocksTakesTheEarlierReading() {
    Type type = new Type.DateTime64(0, "Europe/Oslo");
    Map.of(1_711_931_400L, 1_711_845_000L, 1_730_079_000L, 1_729_989_000L)
        .forEach(
            (dayAfter, expected) ->
                check(
                    Kernel.ADD_DAYS,
                    List.of(type, Types.INT64),
                    List.of(Value.of(dayAfter), Value.of(-1)),
                    type,
                    Value.of(expected)));
  }

  @Test
  void datesAndTimes() {
    for (int round = 0; round < 600; round++) {
      ZoneId zone = ZoneId.of(List.of("UTC", "America/New_York", "Asia/Kathmandu").get(round % 3));
      Type type = new Type.DateTime64(3, zone.getId());
      long millis = random.nextLong(-2_000_000_000_000L, 10_000_000_000_000L);
      ZonedDateTime time = Instant.ofEpochMilli(millis).atZone(zone);
      long day = time.toLocalDate().toEpochDay();
      Map.of(
              Kernel.YEAR,
              time.getYear(),
              Kernel.QUARTER,
              time.get(IsoFields.QUARTER_OF_YEAR),
              Kernel.MONTH,
              time.getMonthValue(),
              Kernel.DAY,
              time.getDayOfMonth(),
              Kernel.HOUR,
              time.getHour(),
              Kernel.MINUTE,
              time.getMinute(),
              Kernel.SECOND,
              time.getSecond())
          .forEach(
              (kernel, part) ->
                  check(
                      kernel,
                      List.of(type),
                      List.of(Value.of(millis)),
                      Types.INT32,
                      Value.of(part)));
      long amount = random.nextLong(-3000, 3000) * (random.nextInt(10) == 0 ? 40 : 1);
      Map.of(
              Kernel.ADD_DAYS,
              time.plusDays(amount),
              Kernel.ADD_MONTHS,
              time.plusMonths(amount),
              Kernel.ADD_SECONDS,
              time.plusSeconds(amount))
          .forEach(
              (kernel, moved) -> {
                boolean valid = moved.getYear() >= 1 && moved.getYear() <= 9999;
                List<Type> types = List.of(type, Types.INT64);
                check(
                    kernel,
                    types,
                    List.of(Value.of(millis), Value.of(amount)),
                    type,
                    valid ? Value.of(moved.toInstant().toEpochMilli()) : OVERFLOW);
                check(
                    kernel,
                    types,
                    List.of(Value.of(millis), Value.of(Long.MAX_VALUE)),
                    type,
                    OVERFLOW);
                if (kernel != Kernel.ADD_SECONDS) {
                  check(
                      kernel,
                      List.of(Types.DATE32, Types.INT64),
                      List.of(Value.of(day), Value.of(amount)),
                      Types.DATE32,
                      valid ? Value.of(moved.toLocalDate().toEpochDay()) : OVERFLOW);
                }
              });
      cast(type, Value.of(millis), Types.DATE, day >= 0 && day < 65_536 ? Value.of(day) : OVERFLOW);
      cast(
          type,
          Value.of(millis),
          new Type.DateTime(""),
          millis >= 0 && millis < 1000L << 32 ? Value.of(time.toEpochSecond()) : OVERFLOW);
      cast(
          Types.DATE32,
          Value.of(day),
          type,
          Value.of(time.toLocalDate().atStartOfDay(zone).toInstant().toEpochMilli()));
    }
  }
}
