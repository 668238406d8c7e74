package dev.weft.catalog.mysql;

import static dev.weft.sql.mysql.MySqlType.UNSTATED;
import static java.util.Objects.requireNonNull;

import dev.weft.block.collation.Collation;
import dev.weft.block.type.Type;
import dev.weft.catalog.TableColumn;
import dev.weft.sql.mysql.MySqlType;
import dev.weft.sql.mysql.MySqlType.Name;
import java.util.List;
import java.util.Map;

/** The types that MySQL's tools are told. What MySQL has no type for is text. */
public final class ListedTypes {
  private static final int MOST_DECIMAL_DIGITS = 65;
  private static final int MOST_TIME_DIGITS = 6;
  private static final int UUID_CHARACTERS = 36;
  private static final Map<Integer, Name> INTEGERS =
      Map.of(8, Name.TINYINT, 16, Name.SMALLINT, 32, Name.INT, 64, Name.BIGINT);

  private ListedTypes() {}

  public static MySqlType of(TableColumn column) {
    return column.mySql() != null ? column.mySql().type() : of(column.type());
  }

  public static MySqlType of(Type type) {
    return switch (type.bare()) {
      case Type.Bool _ -> MySqlType.of(Name.TINYINT, 1);
      case Type.Int(int bits, boolean signed) when bits <= Long.SIZE ->
          new MySqlType(
              requireNonNull(INTEGERS.get(bits)),
              UNSTATED,
              UNSTATED,
              !signed,
              false,
              List.of(),
              null);
      case Type.Floating(int bits) ->
          MySqlType.of(bits == Float.SIZE ? Name.FLOAT : Name.DOUBLE, UNSTATED);
      case Type.Decimal(int precision, int scale) when precision <= MOST_DECIMAL_DIGITS ->
          new MySqlType(Name.DECIMAL, precision, scale, false, false, List.of(), null);
      case Type.Date _, Type.Date32 _ -> MySqlType.of(Name.DATE, UNSTATED);
      case Type.DateTime _ -> MySqlType.of(Name.DATETIME, UNSTATED);
      case Type.DateTime64(int precision, _) ->
          MySqlType.of(
              Name.DATETIME, precision == 0 ? UNSTATED : Math.min(precision, MOST_TIME_DIGITS));
      case Type.FixedString(int length) ->
          MySqlType.of(Name.CHAR, length).under(Collation.OF_STRING);
      case Type.Uuid _ -> MySqlType.of(Name.CHAR, UUID_CHARACTERS).under(Collation.OF_STRING);
      case Type.Enumeration(_, List<String> names, _) ->
          new MySqlType(Name.ENUM, UNSTATED, UNSTATED, false, false, names, Collation.OF_STRING);
      default -> MySqlType.of(Name.TEXT, UNSTATED).under(Collation.OF_STRING);
    };
  }

  /** Whether a column of the listed type would be stored alike, and take the same values. */
  static boolean isExact(Type type) {
    Type inner = type instanceof Type.OrNull(Type wrapped) ? wrapped : type;
    return of(inner).collation() == null && of(inner).stored().equals(inner);
  }
}
