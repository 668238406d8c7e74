package dev.weft.sql.parser;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.TypeName;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** MySQL's column types as ClickHouse's. Lengths and display widths are dropped. */
final class MySqlTypes {
  /** Spelled just so, these are ClickHouse's own types. */
  private static final Set<String> CLICKHOUSE =
      Set.of("Bool", "Date", "DateTime", "Decimal", "Enum", "Time");

  private static final int MOST_FLOAT_BITS = 24;
  private static final int USUAL_DECIMAL_DIGITS = 10;

  private MySqlTypes() {}

  /** Empty if the type is not one of MySQL's. */
  static Optional<Type> of(TypeName written) {
    boolean named = written.is("ENUM") || written.is("SET");
    return written
        .literals(named ? Expression.Literal.Kind.STRING : Expression.Literal.Kind.NUMBER)
        .filter(
            arguments ->
                !CLICKHOUSE.contains(written.name())
                    && (named || arguments.stream().allMatch(number -> number.matches("\\d{1,9}"))))
        .flatMap(arguments -> Optional.ofNullable(type(written, arguments, !written.unsigned())));
  }

  private static @Nullable Type type(TypeName written, List<String> arguments, boolean signed) {
    String name = written.name().toUpperCase(Locale.ROOT);
    return switch (name) {
      case "BOOL", "BOOLEAN" -> Types.BOOL;
      case "TINYINT" ->
          signed && number(arguments, 0, 0) == 1 ? Types.BOOL : new Type.Int(8, signed);
      case "SMALLINT" -> new Type.Int(16, signed);
      case "MEDIUMINT", "INT", "INTEGER" -> new Type.Int(32, signed);
      case "BIGINT" -> new Type.Int(64, signed);
      case "YEAR" -> Types.UINT16;
      case "DECIMAL", "NUMERIC", "DEC", "FIXED" ->
          new Type.Decimal(number(arguments, 0, USUAL_DECIMAL_DIGITS), number(arguments, 1, 0));
      case "FLOAT", "DOUBLE", "REAL" -> {
        if (arguments.size() > 1) {
          throw MySqlTables.refusal(
              written.span(), name + " with a scale", "use DECIMAL, or leave the digits out");
        }
        yield name.equals("FLOAT") && number(arguments, 0, 0) <= MOST_FLOAT_BITS
            ? Types.FLOAT32
            : Types.FLOAT64;
      }
      case "CHAR",
          "CHARACTER",
          "NCHAR",
          "VARCHAR",
          "NVARCHAR",
          "TINYTEXT",
          "TEXT",
          "MEDIUMTEXT",
          "LONGTEXT",
          "VARBINARY",
          "TINYBLOB",
          "BLOB",
          "MEDIUMBLOB",
          "LONGBLOB",
          "JSON" ->
          Types.STRING;
      case "BINARY" -> new Type.FixedString(number(arguments, 0, 1));
      case "DATE" -> Types.DATE32;
      case "DATETIME", "TIMESTAMP" -> new Type.DateTime64(number(arguments, 0, 0), "");
      case "ENUM" ->
          new Type.Enumeration(
              arguments.size() <= Byte.MAX_VALUE ? Byte.SIZE : Short.SIZE,
              arguments,
              IntStream.rangeClosed(1, arguments.size()).boxed().toList());
      case "BIT" ->
          throw MySqlTables.refusal(written.span(), "The type BIT", "use BOOLEAN or an integer");
      case "SERIAL" ->
          throw MySqlTables.refusal(
              written.span(), "SERIAL, which is AUTO_INCREMENT,", "use BIGINT UNSIGNED");
      case "TIME", "SET" ->
          throw MySqlTables.refusal(written.span(), "The type " + name, "use VARCHAR");
      default -> null;
    };
  }

  private static int number(List<String> arguments, int index, int otherwise) {
    return index < arguments.size() ? Integer.parseInt(arguments.get(index)) : otherwise;
  }
}
