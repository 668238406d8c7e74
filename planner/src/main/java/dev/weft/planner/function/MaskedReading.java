package dev.weft.planner.function;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import java.time.DayOfWeek;
import java.time.Month;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One call of STR_TO_DATE: its format string (its mask) as a regular expression, and the time that
 * the groups give.
 */
final class MaskedReading {
  private static final List<String> MONTHS =
      Arrays.stream(Month.values()).map(Month::name).toList();
  private static final List<String> DAYS =
      Arrays.stream(DayOfWeek.values()).map(DayOfWeek::name).toList();

  private final MySqlCall call;
  private final StringBuilder pattern = new StringBuilder("(?s)^");

  /** SQL for each letter's text, under one letter for those that differ only in padding. */
  private final Map<Character, String> found = new HashMap<>();

  private int groups;

  /**
   * Each piece may be missing with all after it, so that nothing is matched twice. The last group
   * is then the text that did not fit. As in MySQL, text may end early, or go on past the mask.
   */
  MaskedReading(MySqlCall call) {
    this.call = call;
    List<String> pieces =
        DateMasks.pieces(call.constantText(1)).stream()
            .flatMap(
                piece ->
                    switch (piece) {
                      case "%T" -> DateMasks.pieces("%H:%i:%S").stream();
                      case "%r" -> DateMasks.pieces("%I:%i:%S%p").stream();
                      default -> Stream.of(piece);
                    })
            .filter(piece -> !piece.isBlank())
            .toList();
    pieces.forEach(
        piece ->
            pattern
                .append("(?:\\s*")
                .append(
                    piece.length() == 2 && piece.startsWith("%")
                        ? field(piece.charAt(1))
                        : "\\x{%x}".formatted(piece.codePointAt(0))));
    pattern.append(".*").append(")?".repeat(pieces.size())).append("\\s*(.*)");
  }

  Scalar result() {
    String wellFormed = "@part[" + (groups + 1) + "] = ''";
    String hour = number('H');
    if (has("h")) {
      wellFormed += " AND " + number('h') + " BETWEEN 1 AND 12";
      hour = "%s %% 12 + 12 * (upper(%s) = 'PM')".formatted(number('h'), text('p'));
    } else if (has("p")) {
      wellFormed = "0";
    }
    String micro = DateReading.fraction(text('f'));
    int precision = has("f") ? MySqlCoercions.MOST_FRACTION_DIGITS : 0;
    boolean clock = has("HhiSf");
    if (clock && !has("YmMdjWwUuVvXx")) {
      String sql =
          "if(isNotNull($1) AND %s AND %s < 24 AND %s < 60 AND %s < 60, (((%s) * 60 + %s) * 60 + %s) * 1000000 + %s, NULL)"
              .formatted(
                  wellFormed,
                  hour,
                  number('i'),
                  number('S'),
                  hour,
                  number('i'),
                  number('S'),
                  micro);
      return MySqlTimes.of(call.engine(), read(sql), precision);
    }
    boolean byWeek = has("UuVv") && has("Ww");
    String year = DateReading.year(text(!byWeek ? 'Y' : has("V") ? 'X' : has("v") ? 'x' : 'Y'));
    String month = byWeek || has("j") ? "1" : has("M") ? position(MONTHS, 'M') : number('m');
    String laterDays = "0";
    if (byWeek) {
      char week = has("U") ? 'U' : has("u") ? 'u' : has("V") ? 'V' : 'v';
      wellFormed +=
          " AND %s != '' AND %s BETWEEN %d AND 53"
              .formatted(text(has("W") ? 'W' : 'w'), number(week), has("Vv") ? 1 : 0);
      laterDays = daysToWeekday(week);
    } else if (has("j")) {
      wellFormed += " AND " + number('j') + " > 0";
      laterDays = number('j') + " - 1";
    }
    List<String> fields =
        List.of(
            year,
            month,
            byWeek || has("j") ? "1" : number('d'),
            hour,
            number('i'),
            number('S'),
            micro);
    return call.cast(
        read(DateReading.assembled(fields, wellFormed, laterDays)),
        clock ? new Type.DateTime64(precision, "") : Types.DATE32);
  }

  /** From January 1. Week 1 starts on the first Sunday; or on a Monday, and has January 4. */
  private String daysToWeekday(char week) {
    String weekday = has("W") ? position(DAYS, 'W') : number('w');
    String inWeekOne =
        Character.isUpperCase(week)
            ? "6 - toDayOfWeek(makeDate32(1900 + (@year + 100) % 400, 1, 7), 2) + "
                + weekday
                + " % 7"
            : "3 - toDayOfWeek(makeDate32(1900 + (@year + 100) % 400, 1, 4), 1) + ("
                + weekday
                + " + 6) % 7";
    return inWeekOne + " + (" + number(week) + " - 1) * 7";
  }

  private Scalar read(String sql) {
    return call.formula(
        DateReading.withParts(sql), call.text(0), Scalars.string(pattern.toString()));
  }

  private String field(char letter) {
    return switch (letter) {
      case 'Y', 'X', 'x' -> group(letter, "\\d{1,4}");
      case 'y' -> group('Y', "\\d\\d?");
      case 'm', 'c' -> group('m', "\\d\\d?");
      case 'd', 'e' -> group('d', "\\d\\d?");
      case 'D' -> group('d', "\\d\\d?") + ".{0,2}";
      case 'H', 'k' -> group('H', "\\d\\d?");
      case 'h', 'I', 'l' -> group('h', "\\d\\d?");
      case 'S', 's' -> group('S', "\\d\\d?");
      case 'i', 'U', 'u', 'V', 'v' -> group(letter, "\\d\\d?");
      case 'f' -> group(letter, "\\d{1,6}");
      case 'j' -> group(letter, "\\d{1,3}");
      case 'w' -> group(letter, "[0-6]");
      case 'p' -> group(letter, "(?i:[AP]M)");
      case 'M', 'b' -> group('M', names(MONTHS));
      case 'W', 'a' -> group('W', names(DAYS));
      case '#' -> "\\d*";
      case '.' -> "[[:punct:]]*";
      case '@' -> "[[:alpha:]]*";
      case '%' -> "%";
      default -> throw call.unsupported("the mask has %" + letter);
    };
  }

  private String group(char letter, String expression) {
    found.put(letter, "@part[" + ++groups + "]");
    return "(" + expression + ")";
  }

  private boolean has(String letters) {
    return letters.chars().anyMatch(letter -> found.containsKey((char) letter));
  }

  private String text(char letter) {
    return found.getOrDefault(letter, "''");
  }

  private String number(char letter) {
    return "toInt64OrZero(" + text(letter) + ")";
  }

  private String position(List<String> names, char letter) {
    return names.stream()
        .map(name -> SqlText.string(name.substring(0, 3)))
        .collect(Collectors.joining(", ", "indexOf([", "], upper(left(" + text(letter) + ", 3)))"));
  }

  private static String names(List<String> names) {
    return names.stream()
        .map(name -> name + "|" + name.substring(0, 3))
        .collect(Collectors.joining("|", "(?i:", ")"));
  }
}
