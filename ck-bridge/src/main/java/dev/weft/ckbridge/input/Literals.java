package dev.weft.ckbridge.input;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Lexer;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the cells of VALUES, in either dialect. */
public final class Literals {
  private static final Set<String> INTRODUCERS =
      Set.of("date", "timestamp", "n", "_binary", "_utf8", "_utf8mb3", "_utf8mb4");
  private static final Pattern ARITHMETIC = Pattern.compile("[-+*()]|[\\d.]{1,38}");

  /**
   * Other symbols could open a string or a comment for ClickHouse, and so hide text from the
   * checks.
   */
  private static final Pattern OPERATOR = Pattern.compile("[-+*/%=<>!|&:?^.,()\\[\\]{}]+");

  private Literals() {}

  /** Takes the tokens up to the comma or the bracket that ends an item of a list. */
  public static List<Token> item(TokenCursor cursor) {
    return item(cursor::peek, cursor::next);
  }

  public static List<Token> item(Supplier<Token> peek, Supplier<Token> next) {
    List<Token> tokens = new ArrayList<>(2);
    int depth = 0;
    for (Token token = peek.get(); token.kind() != Token.Kind.END; token = peek.get()) {
      depth += nesting(token);
      if (depth < 0 || (depth == 0 && token.is(","))) {
        break;
      }
      tokens.add(next.get());
    }
    return tokens;
  }

  /** An array, a tuple or a map that was given as a string. */
  static Value ofText(Conversion conversion, Type type, String text) {
    List<Token> tokens = Lexer.tokens(text, Dialect.CLICKHOUSE);
    Value value = value(conversion, type, tokens.subList(0, tokens.size() - 1), Dialect.CLICKHOUSE);
    if (value == null) {
      throw new WeftException(
          ErrorCode.CANNOT_PARSE_TEXT,
          SqlText.string(Excerpt.of(text, 60)) + " is not a valid " + type.sql());
    }
    return value;
  }

  /** The value of a literal for a column of this type, or null if the tokens are anything else. */
  public static @Nullable Value value(
      Conversion conversion, Type type, List<Token> tokens, Dialect dialect) {
    if (tokens.isEmpty()) {
      return null;
    }
    Token first = tokens.getFirst();
    Token last = tokens.getLast();
    byte[] binary = binary(tokens, dialect);
    if (binary != null) {
      boolean text =
          type.bare() instanceof Type.Text
              || type.bare() instanceof Type.FixedString
              || OpaqueValues.is(type);
      return text
          ? conversion.text(binary, type)
          : conversion.number(
              new BigInteger(1, Arrays.copyOf(binary, Math.min(binary.length, 64))).toString(),
              type);
    }
    if (last.kind() == Token.Kind.STRING
        && (tokens.size() == 1 || (tokens.size() == 2 && isIntroducer(first)))) {
      return conversion.text(last.bytes(), type);
    }
    boolean signed = tokens.size() == 2 && (first.is("-") || first.is("+"));
    if (last.kind() == Token.Kind.NUMBER && !isHex(last) && (tokens.size() == 1 || signed)) {
      return conversion.number((first.is("-") ? "-" : "") + last.text(), type);
    }
    if (tokens.size() == 1 && first.is("NULL")) {
      return conversion.nullOf(type);
    }
    if (tokens.size() == 1 && (first.is("TRUE") || first.is("FALSE")) && !OpaqueValues.is(type)) {
      return conversion.number(first.is("TRUE") ? "1" : "0", type);
    }
    return composite(conversion, type.bare(), tokens, dialect);
  }

  /**
   * The cell in ClickHouse's dialect.
   *
   * @param exact whether sums and products of numbers must neither wrap nor round
   */
  public static String sql(List<Token> tokens, Dialect dialect, boolean exact) {
    byte[] binary = binary(tokens, dialect);
    if (binary != null && tokens.size() > 1) {
      return SqlText.string(binary);
    }
    boolean widened =
        exact
            && tokens.stream()
                .allMatch(
                    token ->
                        token.kind() != Token.Kind.STRING
                            && ARITHMETIC.matcher(token.text()).matches());
    List<Token> printed = new ArrayList<>();
    for (int index = 0; index < tokens.size(); index++) {
      Token token = tokens.get(index);
      boolean beforeString =
          index + 1 < tokens.size() && tokens.get(index + 1).kind() == Token.Kind.STRING;
      if (token.kind() == Token.Kind.VARIABLE
          || (token.kind() == Token.Kind.SYMBOL && !OPERATOR.matcher(token.text()).matches())) {
        throw new WeftException(
            ErrorCode.SYNTAX_ERROR, "Syntax error: VALUES cannot hold " + token.text());
      }
      if (widened && token.kind() == Token.Kind.NUMBER) {
        printed.add(new Token(token.kind(), wide(token.text()), token.start(), token.end()));
      } else if (!(beforeString && token.text().startsWith("_") && isIntroducer(token))) {
        printed.add(token);
      }
    }
    return new Phrase("", printed).sql();
  }

  private static String wide(String digits) {
    BigDecimal number = new BigDecimal(digits);
    return SqlText.cast(
        SqlText.string(number.toPlainString()), new Type.Decimal(76, number.scale()));
  }

  private static @Nullable Value composite(
      Conversion conversion, Type type, List<Token> tokens, Dialect dialect) {
    boolean bracketed =
        switch (type) {
          case Type.Array _ -> tokens.getFirst().is("[") && tokens.getLast().is("]");
          case Type.Tuple _ -> tokens.getFirst().is("(") && tokens.getLast().is(")");
          case Type.Map _ -> tokens.getFirst().is("{") && tokens.getLast().is("}");
          default -> false;
        };
    if (!bracketed) {
      return null;
    }
    List<List<Token>> items = split(tokens.subList(1, tokens.size() - 1), ",");
    if (type instanceof Type.Map map) {
      List<Value> entries = new ArrayList<>();
      for (List<Token> item : items) {
        Value entry = items(conversion, map.entry(), split(item, ":"), dialect);
        if (entry == null) {
          return null;
        }
        entries.add(entry);
      }
      return new Value.Items(entries);
    }
    return items(conversion, type, items, dialect);
  }

  private static @Nullable Value items(
      Conversion conversion, Type type, List<List<Token>> items, Dialect dialect) {
    if (type instanceof Type.Tuple tuple && tuple.elements().size() != items.size()) {
      return null;
    }
    List<Value> values = new ArrayList<>();
    for (List<Token> item : items) {
      Value value = value(conversion, Conversion.itemType(type, values.size()), item, dialect);
      if (value == null) {
        return null;
      }
      values.add(value);
    }
    return new Value.Items(values);
  }

  private static List<List<Token>> split(List<Token> tokens, String separator) {
    List<List<Token>> items = new ArrayList<>();
    int depth = 0;
    int start = 0;
    for (int index = 0; index < tokens.size(); index++) {
      depth += nesting(tokens.get(index));
      if (depth == 0 && tokens.get(index).is(separator)) {
        items.add(tokens.subList(start, index));
        start = index + 1;
      }
    }
    if (!tokens.isEmpty()) {
      items.add(tokens.subList(start, tokens.size()));
    }
    return items;
  }

  /** The bytes of {@code x'4A'}, and in MySQL of {@code 0x4A}. */
  private static byte @Nullable [] binary(List<Token> tokens, Dialect dialect) {
    Token last = tokens.getLast();
    String digits;
    if (tokens.size() == 2 && tokens.getFirst().is("x") && last.kind() == Token.Kind.STRING) {
      digits = last.text();
    } else if (tokens.size() == 1 && dialect == Dialect.MYSQL && isHex(last)) {
      digits = (last.text().length() % 2 == 0 ? "" : "0") + last.text().substring(2);
    } else {
      return null;
    }
    try {
      return HexFormat.of().parseHex(digits);
    } catch (IllegalArgumentException _) {
      throw new WeftException(ErrorCode.SYNTAX_ERROR, "x'...' takes pairs of hexadecimal digits");
    }
  }

  private static boolean isHex(Token token) {
    return token.kind() == Token.Kind.NUMBER && token.text().regionMatches(true, 0, "0x", 0, 2);
  }

  private static boolean isIntroducer(Token token) {
    return token.kind() == Token.Kind.WORD
        && INTRODUCERS.contains(token.text().toLowerCase(Locale.ROOT));
  }

  private static int nesting(Token token) {
    if (token.kind() != Token.Kind.SYMBOL) {
      return 0;
    }
    return "([{".contains(token.text()) ? 1 : ")]}".contains(token.text()) ? -1 : 0;
  }
}
