package dev.weft.initiator.mysql;

import dev.weft.block.type.Type;

/**
 * How MySQL's protocol describes one of ClickHouse's types.
 *
 * @param length the most bytes of text, from which drivers work out the precision
 */
record ColumnKind(int type, int length, int decimals, int collation, int flags) {
  /** Strings compare by their bytes. */
  static final int UTF8MB4_BIN = 46;

  private static final int BINARY_COLLATION = 63;

  private static final int TINY = 1;
  private static final int SHORT = 2;
  private static final int LONG = 3;
  private static final int FLOAT = 4;
  private static final int DOUBLE = 5;
  private static final int NULL = 6;
  private static final int LONGLONG = 8;
  private static final int DATE = 10;
  private static final int DATETIME = 12;
  private static final int NEWDECIMAL = 246;
  private static final int VAR_STRING = 253;
  private static final int STRING = 254;

  private static final int NOT_NULL_FLAG = 1;
  private static final int UNSIGNED_FLAG = 32;
  private static final int BINARY_FLAG = 128;

  private static final int ANY_DECIMALS = 31;
  private static final int LONGEST_VARCHAR = 65_535;
  private static final int BYTES_A_CHARACTER = 4;

  static ColumnKind of(Type type) {
    ColumnKind kind = ofPresent(type.bare());
    boolean nullable = type.allowsNull() || type instanceof Type.Nothing;
    return new ColumnKind(
        kind.type,
        kind.length,
        kind.decimals,
        kind.collation,
        kind.flags | (nullable ? 0 : NOT_NULL_FLAG));
  }

  private static ColumnKind ofPresent(Type type) {
    return switch (type) {
      case Type.Nothing _ -> binary(NULL, 0, 0);
      // With the binary flag, Connector/J would give the digit as a byte array.
      case Type.Bool _ -> new ColumnKind(TINY, 1, 0, BINARY_COLLATION, 0);
      case Type.Int integer -> integer(integer);
      case Type.Floating(int bits) ->
          bits == Float.SIZE ? binary(FLOAT, 12, ANY_DECIMALS) : binary(DOUBLE, 22, ANY_DECIMALS);
      case Type.Decimal(int precision, int scale) ->
          binary(NEWDECIMAL, precision + (scale > 0 ? 2 : 1), scale);
      case Type.Date _, Type.Date32 _ -> binary(DATE, 10, 0);
      case Type.DateTime _ -> binary(DATETIME, 19, 0);
      case Type.DateTime64(int precision, _) ->
          binary(DATETIME, precision > 0 ? 20 + precision : 19, precision);
      case Type.FixedString(int length) -> text(STRING, length);
      case Type.Uuid _ -> text(STRING, 36);
      case Type.Ipv4 _ -> text(VAR_STRING, 15);
      case Type.Ipv6 _ -> text(VAR_STRING, 39);
      case Type.Text _, Type.Enumeration _, Type.Array _, Type.Map _, Type.Tuple _, Type.Opaque _ ->
          text(VAR_STRING, LONGEST_VARCHAR);
      case Type.OrNull _, Type.LowCardinality _ -> ofPresent(type.bare());
    };
  }

  private static ColumnKind integer(Type.Int integer) {
    int type =
        switch (integer.bits()) {
          case Byte.SIZE -> TINY;
          case Short.SIZE -> SHORT;
          case Integer.SIZE -> LONG;
          case Long.SIZE -> LONGLONG;
          default -> NEWDECIMAL;
        };
    int length = (integer.signed() ? integer.minimum() : integer.maximum()).toString().length();
    return new ColumnKind(
        type, length, 0, BINARY_COLLATION, BINARY_FLAG | (integer.signed() ? 0 : UNSIGNED_FLAG));
  }

  private static ColumnKind binary(int type, int length, int decimals) {
    return new ColumnKind(type, length, decimals, BINARY_COLLATION, BINARY_FLAG);
  }

  private static ColumnKind text(int type, int characters) {
    return new ColumnKind(type, characters * BYTES_A_CHARACTER, 0, UTF8MB4_BIN, 0);
  }
}
