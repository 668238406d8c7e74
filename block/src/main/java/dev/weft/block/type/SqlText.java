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
      case Value.Items(List<Value> items) -> cast(itemsLiteral(bare, items), bare);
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
