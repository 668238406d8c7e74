package dev.weft.block.text;

import java.time.Instant;
import java.time.LocalDate;

/** Formats numbers, dates and addresses as text. */
final class ScalarText {
  private static final int SECONDS_A_DAY = 86_400;

  // Numbers from 1e-6 (inclusive) to 1e21 (exclusive) are written with no exponent.
  private static final int LEAST_PLAIN_POINT = -5;
  private static final int GREATEST_PLAIN_POINT = 21;

  private ScalarText() {}

  static void decimal(long unscaled, int scale, TextBuffer text) {
    if (unscaled < 0) {
      text.appendByte('-');
    }
    text.appendDigits(unscaled < 0 ? -unscaled : unscaled, scale + 1);
    if (scale > 0) {
      text.insertPoint(scale);
    }
  }

  /**
   * Reformats Java's shortest representation of a number as ClickHouse prints it. It overwrites
   * {@code digits}.
   */
  static void floating(double number, StringBuilder digits, TextBuffer text) {
    if (!Double.isFinite(number)) {
      text.appendAscii(Double.isNaN(number) ? "nan" : number > 0 ? "inf" : "-inf");
      return;
    }
    if (digits.charAt(0) == '-') {
      text.appendByte('-');
      digits.deleteCharAt(0);
    }
    if (number == 0) {
      text.appendByte('0');
      return;
    }
    int point = digits.indexOf(".");
    digits.deleteCharAt(point);
    int exponent = digits.indexOf("E");
    if (exponent >= 0) {
      point += Integer.parseInt(digits, exponent + 1, digits.length(), 10);
      digits.setLength(exponent);
    }
    for (; digits.charAt(0) == '0'; point--) {
      digits.deleteCharAt(0);
    }
    while (digits.charAt(digits.length() - 1) == '0') {
      digits.setLength(digits.length() - 1);
    }
    boolean plain = point >= LEAST_PLAIN_POINT && point <= GREATEST_PLAIN_POINT;
    int whole = plain ? point : 1;
    for (int index = Math.min(0, whole - 1); index < Math.max(whole, digits.length()); index++) {
      if (index == whole) {
        text.appendByte('.');
      }
      text.appendByte(index >= 0 && index < digits.length() ? digits.charAt(index) : '0');
    }
    if (!plain) {
      text.appendByte('e');
      decimal(point - 1L, 0, text);
    }
  }

  static void date(long days, TextBuffer text) {
    LocalDate date = LocalDate.ofEpochDay(days);
    text.appendDigits(date.getYear(), 4);
    text.appendByte('-');
    text.appendDigits(date.getMonthValue(), 2);
    text.appendByte('-');
    text.appendDigits(date.getDayOfMonth(), 2);
  }

  static void dateTime(long seconds, java.time.zone.ZoneRules zone, TextBuffer text) {
    long local = seconds + zone.getOffset(Instant.ofEpochSecond(seconds)).getTotalSeconds();
    date(Math.floorDiv(local, SECONDS_A_DAY), text);
    int time = Math.floorMod(local, SECONDS_A_DAY);
    text.appendByte(' ');
    text.appendDigits(time / 3600, 2);
    text.appendByte(':');
    text.appendDigits(time / 60 % 60, 2);
    text.appendByte(':');
    text.appendDigits(time % 60, 2);
  }

  static void ipv4(long address, TextBuffer text) {
    for (int shift = 24; shift >= 0; shift -= Byte.SIZE) {
      text.appendDigits((address >>> shift) & 0xFF, 1);
      text.appendAscii(shift > 0 ? "." : "");
    }
  }

  /**
   * Formats an IPv6 address from its two halves. The first longest run of zero groups becomes "::".
   */
  static void ipv6(long high, long low, TextBuffer text) {
    int[] groups = new int[8];
    int gapStart = -1;
    int gapLength = 1;
    int run = 0;
    for (int index = 0; index < groups.length; index++) {
      groups[index] = (int) ((index < 4 ? high : low) >>> (48 - 16 * (index % 4))) & 0xFFFF;
      run = groups[index] == 0 ? run + 1 : 0;
      if (run > gapLength) {
        gapLength = run;
        gapStart = index - run + 1;
      }
    }
    if (gapStart == 0 && (gapLength == 6 || (gapLength == 5 && groups[5] == 0xFFFF))) {
      text.appendAscii(gapLength == 6 ? "::" : "::ffff:");
      ipv4(low, text);
      return;
    }
    for (int index = 0; index < groups.length; index++) {
      boolean afterGap = gapStart >= 0 && index == gapStart + gapLength;
      if (index == gapStart) {
        text.appendAscii("::");
      } else if (gapStart < 0 || index < gapStart || index >= gapStart + gapLength) {
        text.appendAscii(index == 0 || afterGap ? "" : ":");
        text.appendAscii(Integer.toHexString(groups[index]));
      }
    }
  }
}
