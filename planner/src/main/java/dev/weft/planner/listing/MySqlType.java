package dev.weft.planner.listing;

import static java.util.Objects.requireNonNull;

import dev.weft.block.type.Type;
import dev.weft.sql.Dialect;
import dev.weft.sql.printer.SqlPrinter;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One of ClickHouse's types as MySQL's tools are told it. What MySQL has no type for is text.
 *
 * @param suffix what follows the name in a declaration
 * @param characters for text, the most that tools should expect
 */
record MySqlType(
    String name,
    String suffix,
    @Nullable Integer characters,
    @Nullable Integer precision,
    @Nullable Integer scale,
    @Nullable Integer timeDigits) {
  private static final int MOST_DECIMAL_DIGITS = 65;
  private static final int MOST_TIME_DIGITS = 6;
  private static final int TEXT_CHARACTERS = 65_535;
  private static final int UUID_CHARACTERS = 36;
  private static final Map<Integer, String> INTEGERS =
      Map.of(8, "tinyint", 16, "smallint", 32, "int", 64, "bigint");

  static MySqlType of(Type type) {
    return switch (type.bare()) {
      case Type.Bool _ -> number("tinyint", "(1)", 3, 0);
      case Type.Int integer when integer.bits() <= Long.SIZE ->
          number(
              requireNonNull(INTEGERS.get(integer.bits())),
              integer.signed() ? "" : " unsigned",
              integer.maximum().toString().length(),
              0);
      case Type.Floating(int bits) ->
          bits == Float.SIZE ? number("float", "", 12, null) : number("double", "", 22, null);
      case Type.Decimal(int precision, int scale) when precision <= MOST_DECIMAL_DIGITS ->
          number("decimal", "(" + precision + "," + scale + ")", precision, scale);
      case Type.Date _, Type.Date32 _ -> new MySqlType("date", "", null, null, null, null);
      case Type.DateTime _ -> time(0);
      case Type.DateTime64(int precision, _) -> time(Math.min(precision, MOST_TIME_DIGITS));
      case Type.FixedString(int length) -> text("char", "(" + length + ")", length);
      case Type.Uuid _ -> text("char", "(" + UUID_CHARACTERS + ")", UUID_CHARACTERS);
      case Type.Enumeration(_, List<String> names, _) ->
          text(
              "enum",
              names.stream().map(MySqlType::quoted).collect(Collectors.joining(",", "(", ")")),
              names.stream().mapToInt(String::length).max().orElse(0));
      default -> text("text", "", TEXT_CHARACTERS);
    };
  }

  /** Whether CREATE TABLE, given MySQL's type, would choose this one again. */
  static boolean isExact(Type type) {
    return switch (type instanceof Type.OrNull(Type inner) ? inner : type) {
      case Type.Bool _, Type.Floating _, Type.Text _, Type.Date32 _ -> true;
      case Type.Int(int bits, _) -> bits <= Long.SIZE;
      case Type.Decimal(int precision, _) -> precision <= MOST_DECIMAL_DIGITS;
      case Type.DateTime64(int precision, String zone) ->
          precision <= MOST_TIME_DIGITS && zone.isEmpty();
      default -> false;
    };
  }

  /** A string in MySQL's dialect. */
  static String quoted(String text) {
    return SqlPrinter.string(text, Dialect.MYSQL);
  }

  String declared() {
    return name + suffix;
  }

  private static MySqlType number(
      String name, String suffix, int precision, @Nullable Integer scale) {
    return new MySqlType(name, suffix, null, precision, scale, null);
  }

  private static MySqlType time(int digits) {
    return new MySqlType(
        "datetime", digits == 0 ? "" : "(" + digits + ")", null, null, null, digits);
  }

  private static MySqlType text(String name, String suffix, int characters) {
    return new MySqlType(name, suffix, characters, null, null, null);
  }
}
