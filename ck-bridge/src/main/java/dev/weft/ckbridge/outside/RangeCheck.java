package dev.weft.ckbridge.outside;

import dev.weft.block.Field;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;

/**
 * Range-checks a column of Parquet or a similar format that is declared with a narrower type than
 * it has in its file. The check is SQL, so that ClickHouse still skips row groups by the other
 * columns.
 */
final class RangeCheck {
  private RangeCheck() {}

  static boolean mayWrap(Type own, Type declared) {
    Type from = own.bare();
    boolean number =
        from instanceof Type.Int || from instanceof Type.Decimal || from instanceof Type.Floating;
    boolean wideTime = from instanceof Type.Date32 || from instanceof Type.DateTime64;
    return switch (declared.bare()) {
      case Type.Int to ->
          from instanceof Type.Int source
              ? source.minimum().compareTo(to.minimum()) < 0
                  || source.maximum().compareTo(to.maximum()) > 0
              : number;
      case Type.Decimal(int precision, int scale) ->
          from instanceof Type.Decimal source
              ? source.precision() - source.scale() > precision - scale
              : number;
      case Type.Date _, Type.DateTime _ -> wideTime;
      default -> false;
    };
  }

  /** An item of a select list, which reads the column in its file's type. */
  static String checked(Field column) {
    String name = SqlText.identifier(column.name());
    String fits =
        switch (column.type().bare()) {
          case Type.Int type ->
              "%s BETWEEN toInt256('%s') AND toUInt256('%s')"
                  .formatted(name, type.minimum(), type.maximum());
          case Type.Decimal(int precision, int scale) ->
              "abs(toFloat64(%s)) < 1e%d".formatted(name, precision - scale);
          case Type.Date _ -> "toInt32(toDate32(%s)) BETWEEN 0 AND 65535".formatted(name);
          default -> "toInt64(toDateTime64(%s, 0)) BETWEEN 0 AND 4294967295".formatted(name);
        };
    String complaint =
        "A value of the column " + column.name() + " is out of range for " + column.type().sql();
    return SqlText.cast(
            "if(throwIf(ifNull(NOT (%s), 0), %s), NULL, %s)"
                .formatted(fits, SqlText.string(complaint), name),
            column.type())
        + " AS "
        + name;
  }
}
