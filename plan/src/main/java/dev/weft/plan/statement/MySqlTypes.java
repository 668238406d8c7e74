package dev.weft.plan.statement;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** MySQL's column types as ClickHouse's. Lengths and display widths are dropped. */
final class MySqlTypes {
  /** Spelled just so, these are ClickHouse's own types. */
  private static final Set<String> CLICKHOUSE =
      Set.of("Bool", "Date", "DateTime", "Decimal", "Enum", "Time");

  private static final int MOST_FLOAT_BITS = 24;
  private static final int USUAL_DECIMAL_DIGITS = 10;

  /** A type, and the index of the token after it. */
  record Found(Type type, int end) {}

  private MySqlTypes() {}

  /** The type after a column's name, if it is one of MySQL's. */
  static Optional<Found> read(Phrase column) {
    Token word = column.at(1);
    if (word.kind() != Token.Kind.WORD || CLICKHOUSE.contains(word.text())) {
      return Optional.empty();
    }
    int end = column.has(2, "PRECISION") || column.has(2, "VARYING") ? 3 : 2;
    List<Token> arguments = new ArrayList<>();
    if (column.has(end, "(")) {
      do {
        Token argument = column.at(++end);
        boolean named = word.is("ENUM") || word.is("SET");
        if (named ? argument.kind() != Token.Kind.STRING : !argument.text().matches("\\d{1,9}")) {
          return Optional.empty();
        }
        arguments.add(argument);
      } while (column.has(++end, ","));
      if (!column.has(end++, ")")) {
        return Optional.empty();
      }
    }
    boolean signed = true;
    for (; Stream.of("SIGNED", "UNSIGNED", "ZEROFILL").anyMatch(column.at(end)::is); end++) {
      signed &= column.has(end, "SIGNED");
    }
    Type type = type(column, arguments, signed);
    return type == null ? Optional.empty() : Optional.of(new Found(type, end));
  }

  private static @Nullable Type type(Phrase column, List<Token> arguments, boolean signed) {
    String name = column.at(1).text().toUpperCase(Locale.ROOT);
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
          throw MySqlDefinitions.refusal(
              column, 1, name + " with a scale", "use DECIMAL, or leave the digits out");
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
              arguments.stream().map(Token::text).toList(),
              IntStream.rangeClosed(1, arguments.size()).boxed().toList());
      case "BIT" ->
          throw MySqlDefinitions.refusal(column, 1, "The type BIT", "use BOOLEAN or an integer");
      case "SERIAL" ->
          throw MySqlDefinitions.refusal(
              column, 1, "SERIAL, which is AUTO_INCREMENT,", "use BIGINT UNSIGNED");
      case "TIME", "SET" ->
          throw MySqlDefinitions.refusal(column, 1, "The type " + name, "use VARCHAR");
      default -> null;
    };
  }

  private static int number(List<Token> arguments, int index, int otherwise) {
    return index < arguments.size() ? Integer.parseInt(arguments.get(index).text()) : otherwise;
  }
}
