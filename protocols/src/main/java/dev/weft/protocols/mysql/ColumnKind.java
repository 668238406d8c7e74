package dev.weft.protocols.mysql;

import dev.weft.block.type.Type;
import java.util.List;

/**
 * How MySQL's protocol describes one of ClickHouse's types.
 *
 * @param length the most bytes of text, from which drivers work out the precision
 */
record ColumnKind(int type, int length, int decimals, int collation, int flags) {
  /** Strings compare by their bytes. */
  static final int UTF8MB4_BIN = 46;

  /** A binary row's times end at microseconds. */
  static final int MOST_BINARY_FRACTION = 6;

  private static final int BINARY_COLLATION = 63;

  private static final int NOT_NULL_FLAG = 1;
  private static final int UNSIGNED_FLAG = 32;
  private static final int BINARY_FLAG = 128;

  private static final int ANY_DECIMALS = 31;
  private static final int LONGEST_VARCHAR = 65_535;
  private static final int BYTES_A_CHARACTER = 4;

  static ColumnKind of(Type type, RowFormat format) {
    ColumnKind kind =
        format == RowFormat.BINARY
                && type.bare() instanceof Type.DateTime64(int precision, _)
                && precision > MOST_BINARY_FRACTION
            ? text(FieldTypes.VAR_STRING, 20 + precision)
            : ofPresent(type.bare());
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
      case Type.Nothing _ -> binary(FieldTypes.NULL, 0, 0);
      // With the binary flag, Connector/J would give the digit as a byte array.
      case Type.Bool _ -> new ColumnKind(FieldTypes.TINY, 1, 0, BINARY_COLLATION, 0);
      case Type.Int integer -> integer(integer);
      case Type.Floating(int bits) ->
          bits == Float.SIZE
              ? binary(FieldTypes.FLOAT, 12, ANY_DECIMALS)
              : binary(FieldTypes.DOUBLE, 22, ANY_DECIMALS);
      case Type.Decimal(int precision, int scale) ->
          binary(FieldTypes.NEWDECIMAL, precision + (scale > 0 ? 2 : 1), scale);
      case Type.Date _, Type.Date32 _ -> binary(FieldTypes.DATE, 10, 0);
      case Type.DateTime _ -> binary(FieldTypes.DATETIME, 19, 0);
      case Type.DateTime64(int precision, _) ->
          binary(FieldTypes.DATETIME, precision > 0 ? 20 + precision : 19, precision);
      case Type.FixedString(int length) -> text(FieldTypes.STRING, length);
      case Type.Uuid _ -> text(FieldTypes.STRING, 36);
      case Type.Ipv4 _ -> text(FieldTypes.VAR_STRING, 15);
      case Type.Ipv6 _ -> text(FieldTypes.VAR_STRING, 39);
      case Type.Enumeration(_, List<String> names, _) ->
          text(FieldTypes.STRING, names.stream().mapToInt(String::length).max().orElse(0));
      case Type.Text _, Type.Array _, Type.Map _, Type.Tuple _, Type.Opaque _ ->
          text(FieldTypes.VAR_STRING, LONGEST_VARCHAR);
      case Type.OrNull _, Type.LowCardinality _ -> ofPresent(type.bare());
    };
  }

  private static ColumnKind integer(Type.Int integer) {
    int type =
        switch (integer.bits()) {
          case Byte.SIZE -> FieldTypes.TINY;
          case Short.SIZE -> FieldTypes.SHORT;
          case Integer.SIZE -> FieldTypes.LONG;
          case Long.SIZE -> FieldTypes.LONGLONG;
          default -> FieldTypes.NEWDECIMAL;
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
