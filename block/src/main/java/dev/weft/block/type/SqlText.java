package dev.weft.block.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The one place where names and values are written into the SQL that ClickHouse gets. */
public final class SqlText {
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  /**
   * ClickHouse analyses an element with its casts in 0.3 ms, and reads it from a string in a
   * hundredth of that.
   */
  private static final int LONGEST_PLAIN_ARRAY = 32;

  private SqlText() {}

  public static String identifier(String name) {
    return quoted(name, '`');
  }

  public static String string(String text) {
    return quoted(text, '\'');
  }

  /** Returns a string literal for any bytes, valid UTF-8 or not. */
  public static String string(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    if (Arrays.equals(text.getBytes(UTF_8), bytes)) {
      return string(text);
    }
    return "'" + HEX.withPrefix("\\x").formatHex(bytes) + "'";
  }

  /** Returns a constant expression of exactly this type, except for nullability. */
  public static String literal(Type type, Value value) {
    Type bare = type.bare();
    return switch (value) {
      case Value.Null _ -> bare instanceof Type.Nothing ? "NULL" : cast("NULL", bare.nullable());
      case Value.Bytes(byte[] bytes) ->
          bare instanceof Type.Text ? string(bytes) : cast(string(bytes), bare);
      // ClickHouse's text parser may miss the nearest double by a bit; the bits cannot be misread.
      case Value.Real(double number) ->
          cast(
              number == (int) number && number != 0
                  ? Integer.toString((int) number)
                  : "reinterpretAsFloat64(toInt64(" + Double.doubleToRawLongBits(number) + "))",
              bare);
      case Value.Whole(BigInteger stored) -> wholeLiteral(bare, stored);
      case Value.Items(List<Value> items) ->
          cast(
              bare instanceof Type.Array array && items.size() > LONGEST_PLAIN_ARRAY
                  ? longArray(array, items)
                  : itemsLiteral(bare, items),
              bare);
    };
  }

  public static String cast(String expression, Type type) {
    return "CAST(" + expression + " AS " + type.sql() + ")";
  }

  private static String wholeLiteral(Type type, BigInteger stored) {
    return switch (type) {
      case Type.Bool _ -> stored.signum() == 0 ? "false" : "true";
      case Type.Decimal decimal ->
          cast("'" + new BigDecimal(stored, decimal.scale()).toPlainString() + "'", type);
      // ClickHouse would clamp the text of such a day.
      case Type.Date32 _ when !Years.USUAL.hasDay(stored.longValue()) ->
          "addDays(toDate32('1970-01-01'), " + stored + ")";
      case Type.Date _, Type.Date32 _ ->
          cast("'" + LocalDate.ofEpochDay(stored.longValue()) + "'", type);
      case Type.DateTime64 time ->
          cast(
              cast(
                  "'" + new BigDecimal(stored, time.precision()).toPlainString() + "'",
                  new Type.Decimal(38, time.precision())),
              type);
      case Type.Uuid _ -> "reinterpretAsUUID(toUInt128('" + stored + "'))";
      case Type.Ipv6 _ -> cast("reinterpretAsFixedString(toUInt128('" + stored + "'))", type);
      default ->
          cast(stored.bitLength() < Long.SIZE ? stored.toString() : "'" + stored + "'", type);
    };
  }

  /** One string, if ClickHouse reads the elements exactly from text. */
  private static String longArray(Type.Array type, List<Value> items) {
    if (type.element() instanceof Type.Floating) {
      String bits =
          items.stream()
              .map(item -> Long.toString(Double.doubleToRawLongBits(((Value.Real) item).number())))
              .collect(Collectors.joining(",", "'[", "]'"));
      return "arrayMap(weft_bits -> reinterpretAsFloat64(weft_bits), "
          + cast(bits, new Type.Array(Types.INT64))
          + ")";
    }
    return hasExactText(type) && !hasUnusualDay(type, new Value.Items(items))
        ? string(text(type, new Value.Items(items)))
        : itemsLiteral(type, items);
  }

  private static boolean hasUnusualDay(Type type, Value value) {
    return switch (value) {
      case Value.Items(List<Value> items) ->
          IntStream.range(0, items.size())
              .anyMatch(
                  index ->
                      hasUnusualDay(
                          type.bare() instanceof Type.Tuple tuple
                              ? tuple.elements().get(index)
                              : ((Type.Array) type.bare()).element(),
                          items.get(index)));
      case Value.Whole(BigInteger day) ->
          type.bare() instanceof Type.Date32 && !Years.USUAL.hasDay(day.longValue());
      default -> false;
    };
  }

  private static boolean hasExactText(Type type) {
    return switch (type.bare()) {
      case Type.Int _, Type.Decimal _, Type.Text _, Type.Date _, Type.Date32 _ -> true;
      case Type.Array(Type element) -> hasExactText(element);
      case Type.Tuple(List<Type> fields, _) -> fields.stream().allMatch(SqlText::hasExactText);
      default -> false;
    };
  }

  /** A value as it stands in the text of an array. */
  private static String text(Type type, Value value) {
    if (value instanceof Value.Null) {
      return "NULL";
    }
    List<Value> items = value instanceof Value.Items(List<Value> all) ? all : List.of();
    return switch (type.bare()) {
      case Type.Array(Type element) ->
          items.stream()
              .map(item -> text(element, item))
              .collect(Collectors.joining(",", "[", "]"));
      case Type.Tuple(List<Type> fields, _) ->
          IntStream.range(0, items.size())
              .mapToObj(index -> text(fields.get(index), items.get(index)))
              .collect(Collectors.joining(",", "(", ")"));
      case Type.Text _ -> string(((Value.Bytes) value).bytes());
      case Type.Date _, Type.Date32 _ -> "'" + LocalDate.ofEpochDay(Value.whole(value)) + "'";
      case Type.Decimal(_, int scale) ->
          new BigDecimal(((Value.Whole) value).stored(), scale).toPlainString();
      default -> ((Value.Whole) value).stored().toString();
    };
  }

  private static String itemsLiteral(Type type, List<Value> items) {
    if (type instanceof Type.Tuple tuple) {
      return IntStream.range(0, items.size())
          .mapToObj(index -> literal(tuple.elements().get(index), items.get(index)))
          .collect(Collectors.joining(", ", "tuple(", ")"));
    }
    Type element = type instanceof Type.Map map ? map.entry() : ((Type.Array) type).element();
    return items.stream()
        .map(item -> literal(element, item))
        .collect(Collectors.joining(", ", "[", "]"));
  }

  private static String quoted(String text, char quote) {
    StringBuilder result = new StringBuilder(text.length() + 2).append(quote);
    for (int index = 0; index < text.length(); index++) {
      char character = text.charAt(index);
      if (character == quote || character == '\\') {
        result.append('\\').append(character);
      } else if (character < ' ') {
        result.append("\\x").append(HEX.toHexDigits((byte) character));
      } else {
        result.append(character);
      }
    }
    return result.append(quote).toString();
  }

  /**
   * Decodes SQL text that ClickHouse printed. ClickHouse leaves the bytes of a string literal raw,
   * so those that are not UTF-8 are escaped here.
   */
  public static String printed(Value value) {
    ByteBuffer bytes = ByteBuffer.wrap(((Value.Bytes) value).bytes());
    CharBuffer text = CharBuffer.allocate(4 * bytes.remaining());
    CharsetDecoder decoder = UTF_8.newDecoder();
    while (decoder.decode(bytes, text, true).isError()) {
      text.put("\\x" + HexFormat.of().toHexDigits(bytes.get()));
    }
    return text.flip().toString();
  }

  public static String qualified(String database, String name) {
    return identifier(database) + "." + identifier(name);
  }
}
