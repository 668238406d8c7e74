package dev.weft.ckbridge.input;

import static dev.weft.ckbridge.input.FastConversion.UNSURE;

import com.fasterxml.jackson.core.io.NumberInput;
import com.google.common.math.LongMath;
import dev.weft.block.column.BytesColumn;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.HexFormat;
import java.util.List;

/**
 * Reads numbers and times in the spellings that programs write, straight from a column's bytes. Any
 * other spelling gives {@link FastConversion#UNSURE}.
 */
final class PlainText {
  static final long SECONDS_A_DAY = 86_400;
  static final int LONG_DIGITS = 18;

  private static final int DATE = "2024-01-31".length();
  private static final int DATE_TIME = "2024-01-31 23:59:59".length();
  private static final int UNIX_TIME = "1700000000".length();
  private static final String UUID = "00000000-0000-0000-0000-000000000000";

  private final byte[] data;
  private final int[] offsets;
  private final char[] characters = new char[32];
  private int fractionDigits;

  PlainText(BytesColumn texts) {
    data = texts.data();
    offsets = texts.offsets();
  }

  /** How many digits of the last number or instant stood after its point. */
  int fractionDigits() {
    return fractionDigits;
  }

  /** The digits of {@code -12.50}, without the point. */
  long number(int row) {
    int start = offsets[row];
    int end = offsets[row + 1];
    boolean negative = start < end && data[start] == '-';
    start += negative ? 1 : 0;
    int point = start;
    while (point < end && data[point] != '.') {
      point++;
    }
    fractionDigits = Math.max(0, end - point - 1);
    long whole = digits(start, point);
    long fraction = point == end ? 0 : digits(point + 1, end);
    if (whole < 0 || fraction < 0 || (point < end && end - start > LONG_DIGITS + 1)) {
      return UNSURE;
    }
    long value = whole * LongMath.pow(10, fractionDigits) + fraction;
    return negative ? -value : value;
  }

  /** The bits of the value as a double. */
  long floating(int row, int bits) {
    int start = offsets[row];
    int length = offsets[row + 1] - start;
    if (length > characters.length) {
      return UNSURE;
    }
    int digits = 0;
    int points = 0;
    for (int index = 0; index < length; index++) {
      char next = (char) data[start + index];
      characters[index] = next;
      if (next >= '0' && next <= '9') {
        digits++;
      } else if (next == '.') {
        points++;
      } else if (next != '-' || index > 0) {
        return UNSURE;
      }
    }
    if (digits == 0 || points > 1) {
      return UNSURE;
    }
    return Double.doubleToRawLongBits(
        bits == Float.SIZE
            ? NumberInput.parseFloat(characters, 0, length, true)
            : NumberInput.parseDouble(characters, 0, length, true));
  }

  /** Days since 1970. */
  long day(int row) {
    return offsets[row + 1] - offsets[row] == DATE ? dayAt(offsets[row]) : UNSURE;
  }

  /** Seconds since 1970, with the digits of their fraction. */
  long instant(int row, ZoneRules zone) {
    int start = offsets[row];
    int end = offsets[row + 1];
    fractionDigits = 0;
    if (end - start == UNIX_TIME) {
      long seconds = digits(start, end);
      return seconds < 0 ? UNSURE : seconds;
    }
    boolean utc = end > start && data[end - 1] == 'Z';
    end -= utc ? 1 : 0;
    int time = start + DATE + 1;
    if (end - start < DATE_TIME
        || (data[time - 1] != ' ' && data[time - 1] != 'T')
        || data[time + 2] != ':'
        || data[time + 5] != ':') {
      return UNSURE;
    }
    long day = dayAt(start);
    long hour = digits(time, time + 2);
    long minute = digits(time + 3, time + 5);
    long second = digits(time + 6, time + 8);
    long fraction = 0;
    if (end - start > DATE_TIME) {
      fractionDigits = end - start - DATE_TIME - 1;
      fraction = data[time + 8] == '.' && fractionDigits <= 9 ? digits(time + 9, end) : -1;
    }
    if (day == UNSURE
        || (hour | minute | second | fraction) < 0
        || hour > 23
        || minute > 59
        || second > 59) {
      return UNSURE;
    }
    long seconds = day * SECONDS_A_DAY + hour * 3600 + minute * 60 + second;
    if (!utc) {
      List<ZoneOffset> valid =
          zone.getValidOffsets(LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC));
      if (valid.size() != 1) {
        return UNSURE;
      }
      seconds -= valid.getFirst().getTotalSeconds();
    }
    long ticks = LongMath.saturatedMultiply(seconds, LongMath.pow(10, fractionDigits));
    return ticks == UNSURE || ticks >= Long.MAX_VALUE - fraction ? UNSURE : ticks + fraction;
  }

  boolean isUuid(int row) {
    if (offsets[row + 1] - offsets[row] != UUID.length()) {
      return false;
    }
    for (int index = 0; index < UUID.length(); index++) {
      byte next = data[offsets[row] + index];
      if (UUID.charAt(index) == '-' ? next != '-' : !HexFormat.isHexDigit(next)) {
        return false;
      }
    }
    return true;
  }

  /** Sixteen digits of a UUID, from one of its characters on. */
  long hexadecimal(int row, int from) {
    long word = 0;
    int left = 16;
    for (int index = offsets[row] + from; left > 0; index++) {
      if (data[index] != '-') {
        word = (word << 4) | HexFormat.fromHexDigit(data[index]);
        left--;
      }
    }
    return word;
  }

  private long dayAt(int start) {
    int year = (int) digits(start, start + 4);
    int month = (int) digits(start + 5, start + 7);
    int day = (int) digits(start + 8, start + 10);
    boolean exists =
        data[start + 4] == '-'
            && data[start + 7] == '-'
            && year >= 0
            && month >= 1
            && month <= 12
            && day >= 1
            && day <= Month.of(month).length(Year.isLeap(year));
    return exists ? LocalDate.of(year, month, day).toEpochDay() : UNSURE;
  }

  /** Negative unless these are digits, and a long holds them. */
  private long digits(int start, int end) {
    if (start >= end || end - start > LONG_DIGITS + 1) {
      return -1;
    }
    long value = 0;
    for (int index = start; index < end; index++) {
      int digit = data[index] - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      // Nineteen digits overflow into the sign, and no further.
      value = value * 10 + digit;
    }
    return value;
  }
}
