package dev.weft.protocols.mysql;

import dev.weft.block.collation.Collation;
import dev.weft.block.type.Type;
import dev.weft.sql.mysql.MySqlType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How MySQL's protocol describes one of ClickHouse's types.
 *
 * @param length the most bytes of text, from which drivers work out the precision
 */
record ColumnKind(int type, int length, int decimals, int collation, int flags) {
  /** All text is sent as UTF-8, whatever its column holds. Drivers take this number for that. */
  static final int TEXT_COLLATION = Collation.SERVER.id();

  /** A binary row's times end at microseconds. */
  static final int MOST_BINARY_FRACTION = 6;

  private static final int BINARY_COLLATION = 63;

  private static final int NOT_NULL_FLAG = 1;
  private static final int BLOB_FLAG = 16;
  private static final int UNSIGNED_FLAG = 32;
  private static final int ZEROFILL_FLAG = 64;
  private static final int BINARY_FLAG = 128;
  private static final int ENUM_FLAG = 256;
  private static final int SET_FLAG = 2048;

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

  /**
   * @param declared MySQL's own type of the column, if it has one
   */
  static ColumnKind of(Type type, @Nullable MySqlType declared, RowFormat format) {
    ColumnKind usual = of(type, format);
    if (declared == null) {
      return usual;
    }
    int length = declared.length() == MySqlType.UNSTATED ? LONGEST_VARCHAR : declared.length();
    int blob = (int) Math.min(declared.mostBytes(), Integer.MAX_VALUE / BYTES_A_CHARACTER);
    int digits = declared.fractionDigits();
    ColumnKind kind =
        switch (declared.name()) {
          case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT ->
              new ColumnKind(
                  usual.type,
                  declared.length() > 0 ? length : usual.length,
                  0,
                  BINARY_COLLATION,
                  (usual.flags & ~BINARY_FLAG) | (declared.zerofill() ? ZEROFILL_FLAG : 0));
          case FLOAT, DOUBLE ->
              declared.scale() == MySqlType.UNSTATED ? usual : binary(usual.type, length, digits);
          case DECIMAL, DATE, DATETIME -> usual;
          case TIMESTAMP -> binary(FieldTypes.TIMESTAMP, usual.length, digits);
          case TIME -> binary(FieldTypes.TIME, digits > 0 ? 11 + digits : 10, digits);
          case YEAR ->
              new ColumnKind(
                  FieldTypes.YEAR, 4, 0, BINARY_COLLATION, UNSIGNED_FLAG | ZEROFILL_FLAG);
          case BIT -> new ColumnKind(FieldTypes.BIT, length, 0, BINARY_COLLATION, UNSIGNED_FLAG);
          case CHAR -> text(FieldTypes.STRING, length);
          case VARCHAR -> text(FieldTypes.VAR_STRING, length);
          case TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT, JSON ->
              text(FieldTypes.BLOB, blob).with(BLOB_FLAG);
          case ENUM -> usual.with(ENUM_FLAG);
          case SET ->
              text(FieldTypes.STRING, String.join(",", declared.members()).length()).with(SET_FLAG);
          case BINARY -> binary(FieldTypes.STRING, length, 0);
          case VARBINARY -> binary(FieldTypes.VAR_STRING, length, 0);
          case TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB ->
              binary(FieldTypes.BLOB, blob, 0).with(BLOB_FLAG);
        };
    return kind.with(usual.flags & NOT_NULL_FLAG);
  }

  boolean fillsWithZeros() {
    return (flags & ZEROFILL_FLAG) != 0;
  }

  /** Whether a float is shown with just so many digits after the point. */
  boolean hasFixedDigits() {
    return (type == FieldTypes.FLOAT || type == FieldTypes.DOUBLE) && decimals != ANY_DECIMALS;
  }

  private ColumnKind with(int more) {
    return new ColumnKind(type, length, decimals, collation, flags | more);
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
    return new ColumnKind(type, characters * BYTES_A_CHARACTER, 0, TEXT_COLLATION, 0);
  }
}
