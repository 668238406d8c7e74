package dev.weft.planner.parse;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Types;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.List;
import java.util.Locale;

/**
 * Parses the target of a CAST: ClickHouse's types, and the standard's and MySQL's names for them.
 */
final class CastTypes {
  private CastTypes() {}

  static Type parse(Tokens tokens) {
    TokenCursor cursor = tokens.cursor;
    SourceLocation place = tokens.place();
    if (cursor.peek().kind() == Token.Kind.STRING) {
      Tokens quoted = new Tokens(cursor.next().text(), Dialect.CLICKHOUSE);
      Type type = parse(quoted);
      quoted.cursor.expectEnd();
      return type;
    }
    String name = cursor.name();
    boolean mysql = tokens.dialect == Dialect.MYSQL;
    // Under these exact spellings, the names are ClickHouse's own types in both dialects.
    String word =
        name.equals("Date") || name.equals("DateTime") ? "" : name.toUpperCase(Locale.ROOT);
    return switch (word) {
      case "BOOLEAN", "BOOL" -> Types.BOOL;
      case "TINYINT" -> Types.INT8;
      case "SMALLINT" -> Types.INT16;
      case "INT", "INTEGER" -> Types.INT32;
      case "BIGINT" -> Types.INT64;
      case "SIGNED", "UNSIGNED" -> {
        if (!cursor.accept("INTEGER")) {
          cursor.accept("INT");
        }
        yield word.equals("SIGNED") ? Types.INT64 : Types.UINT64;
      }
      case "FLOAT" -> Types.FLOAT32;
      case "REAL" -> mysql ? Types.FLOAT64 : Types.FLOAT32;
      case "DOUBLE" -> {
        cursor.accept("PRECISION");
        yield Types.FLOAT64;
      }
      case "DECIMAL", "NUMERIC", "DEC" -> decimal(numbers(tokens), place);
      case "CHAR", "CHARACTER", "VARCHAR", "NCHAR", "TEXT", "STRING", "BINARY" -> {
        cursor.accept("VARYING");
        numbers(tokens);
        yield Types.STRING;
      }
      case "DATE" -> Types.DATE32;
      case "TIMESTAMP", "DATETIME" -> {
        List<Long> digits = numbers(tokens);
        yield new Type.DateTime64(digits.isEmpty() ? 0 : Math.clamp(digits.getFirst(), 0, 9), "");
      }
      default -> {
        skipArguments(tokens);
        String text = cursor.sql().substring(place.offset(), cursor.previous().end());
        yield place.locating(() -> TypeParser.parse(text));
      }
    };
  }

  private static Type decimal(List<Long> numbers, SourceLocation place) {
    long precision = numbers.isEmpty() ? 10 : numbers.getFirst();
    long scale = numbers.size() < 2 ? 0 : numbers.get(1);
    if (precision < 1 || precision > 76 || scale > precision || numbers.size() > 2) {
      throw place.error(
          ErrorCode.BAD_ARGUMENTS,
          "A decimal has from 1 to 76 digits, and a scale of at most as many");
    }
    return new Type.Decimal((int) precision, (int) scale);
  }

  private static List<Long> numbers(Tokens tokens) {
    return tokens.cursor.at("(")
        ? tokens.parenthesized(() -> tokens.commaSeparated(tokens::count))
        : List.of();
  }

  private static void skipArguments(Tokens tokens) {
    if (tokens.cursor.accept("(")) {
      for (int level = 1; level > 0; ) {
        if (tokens.cursor.peek().kind() == Token.Kind.END) {
          throw tokens.cursor.unexpected(")");
        }
        Token token = tokens.cursor.next();
        level += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      }
    }
  }
}
