package dev.weft.sql.mysql;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Iterables;
import dev.weft.block.collation.Collation;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.sql.RawBytes;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A column's type as MySQL declares it.
 *
 * @param length the characters, bytes, bits, digits or display width; for a time, the digits of a
 *     second; or {@link #UNSTATED}
 * @param scale the digits after the point, or {@link #UNSTATED}
 * @param members those of an ENUM or a SET
 * @param collation null for a type that is no text, and in a syntax tree until the table's is known
 */
public record MySqlType(
    Name name,
    int length,
    int scale,
    boolean unsigned,
    boolean zerofill,
    List<String> members,
    @Nullable Collation collation) {
  public static final int UNSTATED = -1;

  public enum Name {
    TINYINT,
    SMALLINT,
    MEDIUMINT,
    INT,
    BIGINT,
    DECIMAL,
    FLOAT,
    DOUBLE,
    BIT,
    YEAR,
    DATE,
    TIME,
    DATETIME,
    TIMESTAMP,
    CHAR,
    VARCHAR,
    TINYTEXT,
    TEXT,
    MEDIUMTEXT,
    LONGTEXT,
    ENUM,
    SET,
    JSON,
    BINARY,
    VARBINARY,
    TINYBLOB,
    BLOB,
    MEDIUMBLOB,
    LONGBLOB;

    public boolean isInteger() {
      return compareTo(BIGINT) <= 0;
    }

    /** Whether it has a character set. */
    public boolean isText() {
      return compareTo(CHAR) >= 0 && compareTo(JSON) <= 0;
    }

    public boolean isBytes() {
      return compareTo(BINARY) >= 0;
    }
  }

  public static MySqlType of(Name name, int length) {
    return new MySqlType(
        name, length, UNSTATED, false, false, List.of(), name.isBytes() ? Collation.BINARY : null);
  }

  public MySqlType under(Collation other) {
    return new MySqlType(name, length, scale, unsigned, zerofill, members, other);
  }

  /** The digits of a second that a time has, or those after a number's point. */
  public int fractionDigits() {
    return Math.max(
        0, name == Name.TIME || name == Name.DATETIME || name == Name.TIMESTAMP ? length : scale);
  }

  /** The most bytes that a TEXT or a BLOB holds; or 0 for another type. */
  public long mostBytes() {
    return switch (name) {
      case TINYTEXT, TINYBLOB -> 0xFF;
      case TEXT, BLOB -> 0xFFFF;
      case MEDIUMTEXT, MEDIUMBLOB -> 0xFF_FFFF;
      case LONGTEXT, LONGBLOB, JSON -> 0xFFFF_FFFFL;
      default -> 0;
    };
  }

  /**
   * The type that holds its values. A TIME is held as MySQL prints it, and a SET as its members in
   * their declared order.
   */
  public Type stored() {
    return switch (name) {
      case TINYINT -> new Type.Int(8, !unsigned);
      case SMALLINT -> new Type.Int(16, !unsigned);
      case MEDIUMINT, INT -> new Type.Int(32, !unsigned);
      case BIGINT -> new Type.Int(64, !unsigned);
      case DECIMAL -> new Type.Decimal(length, scale);
      case FLOAT -> Types.FLOAT32;
      case DOUBLE -> Types.FLOAT64;
      case BIT -> Types.UINT64;
      case YEAR -> Types.UINT16;
      case DATE -> Types.DATE32;
      case DATETIME, TIMESTAMP -> new Type.DateTime64(fractionDigits(), "");
      case BINARY -> new Type.FixedString(length);
      case ENUM ->
          new Type.Enumeration(
              members.size() <= Byte.MAX_VALUE ? Byte.SIZE : Short.SIZE,
              members,
              IntStream.rangeClosed(1, members.size()).boxed().toList());
      case TIME,
          CHAR,
          VARCHAR,
          TINYTEXT,
          TEXT,
          MEDIUMTEXT,
          LONGTEXT,
          SET,
          JSON,
          VARBINARY,
          TINYBLOB,
          BLOB,
          MEDIUMBLOB,
          LONGBLOB ->
          Types.STRING;
    };
  }

  /** The position of the member that a label names under the collation, from 0; or -1. */
  public int member(String label) {
    Collation rules = Objects.requireNonNullElse(collation, Collation.SERVER);
    byte[] key = rules.key(RawBytes.encode(CharMatcher.is(' ').trimTrailingFrom(label)));
    return Iterables.indexOf(
        members, member -> Arrays.equals(rules.key(RawBytes.encode(member)), key));
  }

  /** As MySQL prints it, without its collation. */
  public String sql() {
    String arguments =
        !members.isEmpty()
            ? members.stream().map(RawBytes::inMySql).collect(Collectors.joining(",", "(", ")"))
            : length == UNSTATED ? "" : "(" + length + (scale == UNSTATED ? "" : "," + scale) + ")";
    return Ascii.toLowerCase(name.name())
        + arguments
        + (unsigned ? " unsigned" : "")
        + (zerofill ? " zerofill" : "");
  }
}
