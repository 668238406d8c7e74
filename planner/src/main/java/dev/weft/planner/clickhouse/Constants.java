package dev.weft.planner.clickhouse;

import com.google.common.base.CharMatcher;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.print.ClickHouseTypes;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the values of a query tree's constants. */
final class Constants {
  private static final Pattern PIECE =
      Pattern.compile("(?s)('(?:[^'\\\\]++|\\\\.)*+')|([A-Za-z]+\\d*)_([-+.\\w]*)");

  private Constants() {}

  /** The value, if it is a number, a string or a time. */
  static Optional<Scalar.Constant> simple(QueryTree constant) {
    String text = constant.constant();
    Type type = constant.type().bare();
    if (text.equals("NULL")) {
      return ClickHouseTypes.canBeNull(type) ? Optional.of(Scalars.none(type)) : Optional.empty();
    }
    String digits = CharMatcher.is('\'').trimFrom(text.substring(text.indexOf('_') + 1));
    Value value =
        switch (type) {
          case Type.Text _, Type.FixedString _ -> string(text);
          case Type.Bool _,
              Type.Int _,
              Type.Date _,
              Type.Date32 _,
              Type.DateTime _,
              Type.Enumeration _ ->
              text.matches("(U?Int\\d+|Bool)_'?-?\\d+'?")
                  ? new Value.Whole(new BigInteger(digits))
                  : null;
          case Type.Decimal _, Type.DateTime64 _ ->
              text.startsWith("Decimal")
                  ? new Value.Whole(
                      new BigDecimal(digits)
                          .movePointRight(
                              type instanceof Type.DateTime64(int precision, _)
                                  ? precision
                                  : Numbers.scale(type))
                          .toBigInteger())
                  : null;
          case Type.Floating _ ->
              text.startsWith("Float64_")
                  ? new Value.Real(
                      Double.parseDouble(
                          digits
                              .replace("-nan", "nan")
                              .replace("nan", "NaN")
                              .replace("inf", "Infinity")))
                  : null;
          default -> null;
        };
    return Optional.ofNullable(value).map(known -> new Scalar.Constant(known, type));
  }

  /** The items of a flat array or tuple of whole numbers, or of strings. */
  static Optional<List<Scalar.Constant>> items(QueryTree constant) {
    List<Type> types =
        switch (constant.type()) {
          case Type.Array(Type element) -> List.of(element);
          case Type.Tuple(List<Type> elements, _) -> elements;
          default -> List.of(Types.NOTHING);
        };
    if (!types.stream().allMatch(Type.Text.class::isInstance)
        && !types.stream()
            .allMatch(type -> type instanceof Type.Int(int bits, _) && bits <= Long.SIZE)) {
      return Optional.empty();
    }
    return Optional.of(
        PIECE
            .matcher(constant.constant())
            .results()
            .skip(1)
            .map(
                item ->
                    item.group(1) != null
                        ? new Scalar.Constant(string(item.group(1)), Types.STRING)
                        : new Scalar.Constant(
                            new Value.Whole(new BigInteger(item.group(3))),
                            new Type.Int(128, true)))
            .toList());
  }

  static boolean holdsNull(QueryTree constant) {
    return PIECE.matcher(constant.constant()).replaceAll("").contains("NULL");
  }

  /**
   * As a literal, in time that is linear in its size. A number has the type that ClickHouse gives
   * such a literal.
   */
  static String literal(QueryTree constant) {
    return PIECE
        .matcher(constant.constant())
        .replaceAll(
            piece ->
                Matcher.quoteReplacement(
                    piece.group(1) != null
                        ? SqlText.string(string(piece.group(1)).bytes())
                        : switch (piece.group(2)) {
                          case "Array", "Tuple" -> "";
                          case "UInt64", "Int64" -> piece.group(3);
                          case "Bool" -> piece.group(3).equals("0") ? "false" : "true";
                          case "Float64" ->
                              piece.group(3).matches("-?\\d+")
                                  ? piece.group(3) + "."
                                  : piece.group(3);
                          default ->
                              throw Unsupported.construct(
                                  "A constant of type " + constant.typeText() + " in this place");
                        }));
  }

  /** The same as a scalar of the constant's type. */
  static Typed verbatim(QueryTree constant) {
    String literal = literal(constant);
    boolean natural = !constant.typeText().contains("Bool") && !literal.equals("NULL");
    return Typed.of(
        "literal",
        natural ? literal : SqlText.cast(literal, constant.type()),
        constant.type(),
        List.of());
  }

  /** The value of a LIMIT or an OFFSET. */
  static long count(QueryTree constant) {
    Unsupported.refuseIf(
        !constant.is("CONSTANT")
            || !constant.constant().startsWith("UInt64_")
            || constant.all().anyMatch(node -> node.is("TABLE_FUNCTION")),
        "A LIMIT that is negative, a fraction or read from a table");
    return new BigInteger(constant.constant().substring("UInt64_".length()))
        .min(BigInteger.valueOf(Relations.NO_LIMIT))
        .longValue();
  }

  private static Value.Bytes string(String quoted) {
    return new Value.Bytes(((Expression.Literal) Parser.expression(quoted)).bytes());
  }
}
