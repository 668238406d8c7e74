package dev.weft.ckbridge.input;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.values.BitLiterals;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the cells of VALUES, in either dialect. */
public final class Literals {
  private static final Set<String> OF_TEXT =
      Set.of("DATE", "TIMESTAMP", "N", "_BINARY", "_UTF8", "_UTF8MB3", "_UTF8MB4");
  private static final Set<Operator> ARITHMETIC =
      EnumSet.of(
          Operator.PLUS, Operator.MINUS, Operator.MULTIPLY, Operator.NEGATE, Operator.IDENTITY);
  private static final Pattern EXACT = Pattern.compile("-?[\\d.]{1,38}");
  private static final CharMatcher DECIMAL = CharMatcher.anyOf("0123456789.eE+-").precomputed();

  private Literals() {}

  /** An array, a tuple or a map that was given as a string. */
  static Value ofText(Conversion conversion, Type type, String text) {
    Expression parsed;
    try {
      parsed = Parser.expression(text);
    } catch (WeftException _) {
      throw invalid(text, type);
    }
    Value value = value(conversion, type, parsed);
    if (value == null) {
      throw invalid(text, type);
    }
    return value;
  }

  /** The value of a literal for a column of this type, or null if the cell is anything else. */
  public static @Nullable Value value(Conversion conversion, Type type, Expression cell) {
    byte[] binary = BitLiterals.of(cell);
    if (binary != null) {
      boolean text =
          type.bare() instanceof Type.Text
              || type.bare() instanceof Type.FixedString
              || CarriedValues.is(type);
      return text
          ? conversion.text(binary, type)
          : conversion.number(
              new BigInteger(1, Arrays.copyOf(binary, Math.min(binary.length, 64))).toString(),
              type);
    }
    return switch (cell) {
      case Expression.Literal literal -> scalar(conversion, type, literal);
      case Expression.PrefixedString string when OF_TEXT.contains(string.prefix()) ->
          scalar(conversion, type, string.value());
      case Expression.Operation sign
          when sign.operator() == Operator.IDENTITY
              && sign.operands().getFirst() instanceof Expression.Literal number
              && number.kind() == Expression.Literal.Kind.NUMBER ->
          scalar(conversion, type, number);
      case Expression.Parenthesized(_, Expression only) when type.bare() instanceof Type.Tuple ->
          items(conversion, type.bare(), List.of(only));
      case Expression.Operation operation -> composite(conversion, type.bare(), operation);
      default -> null;
    };
  }

  /**
   * The cell in ClickHouse's dialect.
   *
   * @param exact whether sums and products of numbers must neither wrap nor round
   */
  public static String sql(Expression cell, boolean exact) {
    byte[] binary = BitLiterals.of(cell);
    if (binary != null) {
      return SqlText.string(binary);
    }
    SqlPrinter printer = new SqlPrinter(Dialect.CLICKHOUSE);
    if (exact && cell.find(Node.class).allMatch(Literals::isArithmetic)) {
      cell.find(Expression.Literal.class)
          .forEach(number -> printer.replace(number.span(), wide(number.text())));
    }
    cell.find(Expression.PrefixedString.class)
        .filter(string -> string.prefix().startsWith("_"))
        .forEach(string -> printer.replace(string.span(), SqlText.string(string.value().bytes())));
    return printer.print(cell.span());
  }

  private static boolean isArithmetic(Node node) {
    return node instanceof Expression.Parenthesized
        || (node instanceof Expression.Operation operation
            && ARITHMETIC.contains(operation.operator()))
        || (node instanceof Expression.Literal number
            && number.kind() == Expression.Literal.Kind.NUMBER
            && EXACT.matcher(number.text()).matches());
  }

  private static String wide(String digits) {
    BigDecimal number = new BigDecimal(digits);
    return SqlText.cast(
        SqlText.string(number.toPlainString()), new Type.Decimal(76, number.scale()));
  }

  private static @Nullable Value scalar(
      Conversion conversion, Type type, Expression.Literal literal) {
    return switch (literal.kind()) {
      case STRING -> conversion.text(literal.bytes(), type);
      case NUMBER ->
          DECIMAL.matchesAllOf(literal.text()) ? conversion.number(literal.text(), type) : null;
      case NULL -> conversion.nullOf(type);
      case BOOLEAN ->
          CarriedValues.is(type)
              ? null
              : conversion.number(literal.text().equals("TRUE") ? "1" : "0", type);
    };
  }

  private static @Nullable Value composite(
      Conversion conversion, Type type, Expression.Operation collection) {
    if (type instanceof Type.Map map && collection.operator() == Operator.MAP) {
      List<Value> entries = new ArrayList<>();
      for (List<Expression> pair : Lists.partition(collection.operands(), 2)) {
        Value entry = items(conversion, map.entry(), pair);
        if (entry == null) {
          return null;
        }
        entries.add(entry);
      }
      return new Value.Items(entries);
    }
    boolean fits =
        (type instanceof Type.Array && collection.operator() == Operator.ARRAY)
            || (type instanceof Type.Tuple && collection.operator() == Operator.TUPLE);
    return fits ? items(conversion, type, collection.operands()) : null;
  }

  private static @Nullable Value items(Conversion conversion, Type type, List<Expression> items) {
    if (type instanceof Type.Tuple tuple && tuple.elements().size() != items.size()) {
      return null;
    }
    List<Value> values = new ArrayList<>();
    for (Expression item : items) {
      Value value = value(conversion, Conversion.itemType(type, values.size()), item);
      if (value == null) {
        return null;
      }
      values.add(value);
    }
    return new Value.Items(values);
  }

  private static WeftException invalid(String text, Type type) {
    return new WeftException(
        ErrorCode.CANNOT_PARSE_TEXT,
        SqlText.string(Excerpt.of(text, 60)) + " is not a valid " + type.sql());
  }
}
