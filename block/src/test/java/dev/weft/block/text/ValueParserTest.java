package dev.weft.block.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Expected values come from BigDecimal and java.time. */
class ValueParserTest {
  private static final int TRIALS = 3_000;

  private final Random random = new Random(20_240_229);

  @Test
  void integersAreExactUpToTheEndsOfTheirRange() {
    for (int bits = 8; bits <= 256; bits *= 2) {
      for (boolean signed : new boolean[] {true, false}) {
        Type type = new Type.Int(bits, signed);
        BigInteger least = signed ? BigInteger.TWO.pow(bits - 1).negate() : BigInteger.ZERO;
        BigInteger beyond = least.add(BigInteger.TWO.pow(bits));
        for (BigInteger number :
            List.of(
                least, beyond.subtract(BigInteger.ONE), least.add(new BigInteger(bits, random)))) {
          assertThat(parse(type, " " + number + " ")).isEqualTo(new Value.Whole(number));
        }
        refuses(type, beyond.toString(), "out of range");
        refuses(type, least.subtract(BigInteger.ONE).toString(), "out of range");
      }
    }
  }

  @Test
  void decimalsRoundHalfAwayFromZeroOrAreRefused() {
    for (int trial = 0; trial < TRIALS; trial++) {
      int precision = random.nextInt(1, 77);
      int scale = random.nextInt(precision + 1);
      BigDecimal number =
          new BigDecimal(
              new BigInteger(random.nextInt(precision * 4), random), scale + random.nextInt(-2, 4));
      number = random.nextBoolean() ? number : number.negate();
      String text = random.nextBoolean() ? number.toPlainString() : number.toString();
      BigInteger stored = number.setScale(scale, RoundingMode.HALF_UP).unscaledValue();
      Type type = new Type.Decimal(precision, scale);
      if (stored.abs().compareTo(BigInteger.TEN.pow(precision)) < 0) {
        assertThat(parse(type, text)).as("%s as %s", text, type).isEqualTo(new Value.Whole(stored));
      } else {
        refuses(type, text, "out of range");
      }
    }
    assertThat(parse(new Type.Decimal(3, 2), "-0.005")).isEqualTo(Value.of(-1));
    refuses(new Type.Decimal(3, 2), "9.995", "out of range");
  }

  @Test
  void aHugeExponentTakesNoTime() {
    assertThat(parse(new Type.Decimal(9, 2), "1e-999999999")).isEqualTo(Value.of(0));
    refuses(Types.INT64, "1e999999999", "out of range");
    refuses(Types.FLOAT64, "1e999", "out of range");
  }

  @Test
  void ambiguousNumbersAreRefused() {
    for (String text : List.of("1.234", "1,234", "1 234", "", "-", "0x10", "1d", "12%", "٣")) {
      refuses(Types.INT32, text, "not a valid Int32");
    }
  }

  @Test
  void datesExistExactlyWhereJavaSaysSo() {
    for (int trial = 0; trial < TRIALS; trial++) {
      YearMonth month = YearMonth.of(random.nextInt(1890, 2310), random.nextInt(1, 13));
      int day = random.nextInt(1, 32);
      String text =
          List.of("%d-%02d-%02d", "%d/%d/%d", "%d.%02d.%02d", "%d%02d%02d")
              .get(trial % 4)
              .formatted(month.getYear(), month.getMonthValue(), day);
      if (month.isValidDay(day)) {
        LocalDate date = month.atDay(day);
        checkDate(new Type.Date(), text, date, LocalDate.EPOCH, LocalDate.of(2149, 6, 6));
        checkDate(new Type.Date32(), text, date, LocalDate.of(1, 1, 1), LocalDate.of(9999, 12, 31));
      } else {
        refuses(new Type.Date32(), text, "no such date");
      }
    }
    refuses(new Type.Date(), "01/02/2024", "YYYY-MM-DD");
  }

  @Test
  void timesKeepTheirInstantAndLoseFinerDigits() {
    for (int trial = 0; trial < TRIALS; trial++) {
      Instant instant =
          Instant.ofEpochSecond(
              random.nextLong(-2_000_000_000L, 9_000_000_000L), random.nextInt(1_000_000_000));
      String text =
          DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
              instant.atOffset(ZoneOffset.ofTotalSeconds(900 * random.nextInt(-48, 57))));
      assertThat(parse(new Type.DateTime64(3, "Asia/Tokyo"), text))
          .as(text)
          .isEqualTo(Value.of(instant.toEpochMilli()));
      long second = instant.getEpochSecond();
      if (second >= 0 && second < 1L << 32) {
        assertThat(parse(new Type.DateTime(""), text)).as(text).isEqualTo(Value.of(second));
      } else {
        refuses(new Type.DateTime(""), text, "out of range");
      }
    }
  }

  @Test
  void aTimeWithoutOffsetIsInTheColumnsZone() {
    Type berlin = new Type.DateTime("Europe/Berlin");
    assertThat(parse(berlin, "2024-07-01 12:00:00"))
        .isEqualTo(Value.of(Instant.parse("2024-07-01T10:00:00Z").getEpochSecond()));
    refuses(berlin, "2024-03-31 02:30:00", "no such date or time");
  }

  private static void checkDate(
      Type type, String text, LocalDate date, LocalDate first, LocalDate last) {
    if (date.isBefore(first) || date.isAfter(last)) {
      refuses(type, text, "out of range");
    } else {
      assertThat(parse(type, text)).as(text).isEqualTo(Value.of(date.toEpochDay()));
    }
  }

  private static Value parse(Type type, String text) {
    return ValueParser.parse(type, text.getBytes(UTF_8));
  }

  private static void refuses(Type type, String text, String message) {
    assertThatThrownBy(() -> parse(type, text), "%s as %s", text, type)
        .isInstanceOf(WeftException.class)
        .hasMessageContaining(message);
  }
}
