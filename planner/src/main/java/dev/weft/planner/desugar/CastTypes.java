package dev.weft.planner.desugar;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Types;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.TypeName;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * Gives the target of a CAST its type: ClickHouse's own, or the one that the standard's or MySQL's
 * name stands for.
 */
final class CastTypes {

  private CastTypes() {}

  static Type of(TypeName written) {
    Type type = signed(written);
    if (written.unsigned() && !(type instanceof Type.Int)) {
      throw Desugarer.expected(written, "an integer's type before UNSIGNED");
    }
    return written.unsigned() && type instanceof Type.Int(int bits, _)
        ? new Type.Int(bits, false)
        : type;
  }

  /** The lengths or digits in a type's parentheses. */
  static List<Long> numbers(TypeName written) {
    return Objects.requireNonNullElse(written.arguments(), List.<Node>of()).stream()
        .map(Literals::count)
        .toList();
  }

  private static Type signed(TypeName written) {
    // Under these exact spellings, the names are ClickHouse's own types in both dialects.
    String word =
        written.name().equals("Date") || written.name().equals("DateTime")
            ? ""
            : written.name().toUpperCase(Locale.ROOT);
    return switch (word) {
      case "BOOLEAN", "BOOL" -> Types.BOOL;
      case "TINYINT" -> Types.INT8;
      case "SMALLINT" -> Types.INT16;
      case "INT", "INTEGER" -> Types.INT32;
      case "BIGINT", "SIGNED" -> Types.INT64;
      case "UNSIGNED" -> Types.UINT64;
      case "FLOAT", "REAL", "DOUBLE" -> {
        Desugarer.refuse(
            written.arguments() == null ? null : written,
            "A CAST to " + word + " with a precision");
        yield word.equals("FLOAT")
                || (word.equals("REAL") && written.span().dialect() != Dialect.MYSQL)
            ? Types.FLOAT32
            : Types.FLOAT64;
      }
      case "DECIMAL", "NUMERIC", "DEC" -> decimal(numbers(written), written.span());
      case "CHAR", "CHARACTER", "VARCHAR", "NCHAR", "TEXT", "STRING", "BINARY" -> Types.STRING;
      case "DATE" -> Types.DATE32;
      case "TIMESTAMP", "DATETIME" ->
          new Type.DateTime64(
              numbers(written).stream()
                  .findFirst()
                  .map(digits -> Math.clamp(digits, 0, 9))
                  .orElse(0),
              "");
      default -> Desugarer.place(written).locating(() -> TypeParser.parse(written.span().text()));
    };
  }

  private static Type decimal(List<Long> numbers, Span where) {
    long precision = numbers.isEmpty() ? 10 : numbers.getFirst();
    long scale = numbers.size() < 2 ? 0 : numbers.get(1);
    if (precision < 1 || precision > 76 || scale > precision || numbers.size() > 2) {
      throw where.error(
          ErrorCode.BAD_ARGUMENTS,
          "A decimal has from 1 to 76 digits, and a scale of at most as many");
    }
    return new Type.Decimal((int) precision, (int) scale);
  }
}
