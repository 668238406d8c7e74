package dev.weft.sql.parser;

import static dev.weft.sql.mysql.MySqlType.UNSTATED;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Enums;
import dev.weft.block.collation.CharacterSet;
import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.sql.mysql.MySqlType;
import dev.weft.sql.mysql.MySqlType.Name;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.TypeName;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads MySQL's column types. */
final class MySqlTypes {
  /** Spelled just so, these are ClickHouse's own types. */
  private static final Set<String> CLICKHOUSE =
      Set.of("Bool", "Date", "DateTime", "Decimal", "Enum", "Time");

  private static final int MOST_FLOAT_BITS = 24;
  private static final int USUAL_DECIMAL_DIGITS = 10;
  private static final int MOST_TIME_DIGITS = 6;

  private MySqlTypes() {}

  /** Empty if the type is not one of MySQL's. */
  static Optional<MySqlType> of(TypeName written) {
    boolean named = written.is("ENUM") || written.is("SET");
    Name name = name(written);
    return written
        .literals(named ? Expression.Literal.Kind.STRING : Expression.Literal.Kind.NUMBER)
        .filter(
            arguments ->
                name != null
                    && !CLICKHOUSE.contains(written.name())
                    && (named || arguments.stream().allMatch(number -> number.matches("\\d{1,9}"))))
        .map(
            arguments ->
                named
                    ? withMembers(written, requireNonNull(name), arguments)
                    : sized(
                        written,
                        requireNonNull(name),
                        arguments.stream().map(Integer::parseInt).toList()));
  }

  private static @Nullable Name name(TypeName written) {
    String word = Ascii.toUpperCase(written.name());
    return switch (word) {
      case "BOOL", "BOOLEAN" -> Name.TINYINT;
      case "INTEGER" -> Name.INT;
      case "SERIAL" -> Name.BIGINT;
      case "NUMERIC", "DEC", "FIXED" -> Name.DECIMAL;
      case "REAL" -> Name.DOUBLE;
      case "CHAR", "CHARACTER", "NCHAR", "NATIONAL" ->
          says(written, "VARYING|LARGE") ? Name.VARCHAR : Name.CHAR;
      case "NVARCHAR" -> Name.VARCHAR;
      case "GEOMETRY",
          "POINT",
          "LINESTRING",
          "POLYGON",
          "MULTIPOINT",
          "MULTILINESTRING",
          "MULTIPOLYGON",
          "GEOMETRYCOLLECTION" -> {
        // ClickHouse's own have capitals and small letters.
        if (word.equals(written.name()) || Ascii.toLowerCase(word).equals(written.name())) {
          throw MySqlTables.refusal(written.span(), "The spatial type " + word, "store its text");
        }
        yield null;
      }
      default -> Enums.getIfPresent(Name.class, word).orNull();
    };
  }

  private static MySqlType withMembers(TypeName written, Name name, List<String> labels) {
    List<String> members = labels.stream().map(CharMatcher.is(' ')::trimTrailingFrom).toList();
    if (members.isEmpty()
        || Set.copyOf(members).size() < members.size()
        || (name == Name.SET
            && (members.size() > Long.SIZE
                || members.stream().anyMatch(member -> member.contains(","))))) {
      throw written
          .span()
          .error(
              ErrorCode.BAD_ARGUMENTS,
              name == Name.SET
                  ? "A SET takes from 1 to 64 different members, without commas"
                  : "An ENUM takes members that all differ");
    }
    return new MySqlType(name, UNSTATED, UNSTATED, false, false, members, null);
  }

  private static MySqlType sized(TypeName written, Name name, List<Integer> numbers) {
    int length = numbers.isEmpty() ? UNSTATED : numbers.getFirst();
    int scale = numbers.size() < 2 ? UNSTATED : numbers.get(1);
    boolean unsigned = written.unsigned() || written.is("SERIAL");
    boolean zerofill = written.unsigned() && says(written, "ZEROFILL");
    return switch (name) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT ->
          new MySqlType(
              name,
              written.is("BOOL") || written.is("BOOLEAN") ? 1 : length,
              UNSTATED,
              unsigned,
              zerofill,
              List.of(),
              null);
      case DECIMAL ->
          new MySqlType(
              name,
              length == UNSTATED ? USUAL_DECIMAL_DIGITS : length,
              Math.max(0, scale),
              unsigned,
              zerofill,
              List.of(),
              null);
      case FLOAT, DOUBLE ->
          new MySqlType(
              scale == UNSTATED && length > MOST_FLOAT_BITS ? Name.DOUBLE : name,
              scale == UNSTATED ? UNSTATED : length,
              scale,
              unsigned,
              zerofill,
              List.of(),
              null);
      case BIT -> MySqlType.of(name, within(written, Math.abs(length), 1, Long.SIZE));
      case TIME, DATETIME, TIMESTAMP ->
          MySqlType.of(name, length <= 0 ? UNSTATED : within(written, length, 0, MOST_TIME_DIGITS));
      case CHAR, BINARY -> MySqlType.of(name, Math.abs(length));
      case VARCHAR -> MySqlType.of(length == UNSTATED ? Name.LONGTEXT : name, length);
      case VARBINARY -> MySqlType.of(length == UNSTATED ? Name.LONGBLOB : name, length);
      case TEXT ->
          holding(
              length * (long) CharacterSet.UTF8MB4.widest(),
              Name.TINYTEXT,
              name,
              Name.MEDIUMTEXT,
              Name.LONGTEXT);
      case BLOB -> holding(length, Name.TINYBLOB, name, Name.MEDIUMBLOB, Name.LONGBLOB);
      case JSON -> MySqlType.of(name, UNSTATED).under(Collation.UTF8MB4_BIN);
      default -> MySqlType.of(name, UNSTATED);
    };
  }

  /** The smallest of these types that holds so many bytes; without a size, the second. */
  private static MySqlType holding(long bytes, Name... sizes) {
    return Stream.of(sizes)
        .skip(bytes > 0 ? 0 : 1)
        .map(size -> MySqlType.of(size, UNSTATED))
        .filter(type -> type.mostBytes() >= bytes)
        .findFirst()
        .orElseThrow();
  }

  private static int within(TypeName written, int number, int least, int most) {
    if (number < least || number > most) {
      throw written
          .span()
          .error(
              ErrorCode.BAD_ARGUMENTS,
              "The type %s takes a number from %d to %d".formatted(written.name(), least, most));
    }
    return number;
  }

  private static boolean says(TypeName written, String words) {
    return Pattern.compile("(?i)\\b(" + words + ")\\b").matcher(SqlPrinter.sql(written)).find();
  }
}
