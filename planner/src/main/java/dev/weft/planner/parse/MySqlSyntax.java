package dev.weft.planner.parse;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.planner.resolved.TimeStep;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses the expressions that only MySQL's dialect has, or that it means otherwise. */
final class MySqlSyntax {
  /** The parts of a unit such as DAY_SECOND, the largest first. */
  private enum Part {
    YEAR(0, "%Y"),
    MONTH(12, "%m"),
    DAY(0, "%d"),
    HOUR(24, "%H"),
    MINUTE(60, "%i"),
    SECOND(60, "%s"),
    MICROSECOND(1_000_000, "%f");

    final int inLarger;
    final String mask;

    Part(int inLarger, String mask) {
      this.inLarger = inLarger;
      this.mask = mask;
    }
  }

  private static final Pattern COMPOUND_UNIT =
      Pattern.compile(
          "YEAR_MONTH|DAY_HOUR|(DAY|HOUR)_MINUTE|(DAY|HOUR|MINUTE)_SECOND|(DAY|HOUR|MINUTE|SECOND)_MICROSECOND");
  private static final Pattern CHARACTER_SET = Pattern.compile("(?i)utf8(mb[34])?|binary");

  private final Tokens tokens;
  private final TokenCursor cursor;
  private final ExpressionParser expressions;

  MySqlSyntax(Tokens tokens, ExpressionParser expressions) {
    this.tokens = tokens;
    this.cursor = tokens.cursor;
    this.expressions = expressions;
  }

  /** What stands between the parentheses of a call, if that is no plain list. */
  @Nullable Term arguments(String name, SourceLocation place) {
    return switch (name.toUpperCase(Locale.ROOT)) {
      case "CAST", "CONVERT" -> cast(place);
      case "CHAR" -> {
        List<Term> codes = expressions.list();
        if (cursor.accept("USING")) {
          characterSet();
        }
        yield Term.call(name, place, codes);
      }
      case "EXTRACT" -> extract(place);
      case "GROUP_CONCAT" -> concatenation(place);
      case "TRIM" -> trim(place);
      case "TIMESTAMPADD" -> {
        String unit = unit();
        cursor.expect(",");
        Term interval = interval(expressions.expression(), unit, place);
        cursor.expect(",");
        yield Term.call("plus", place, expressions.expression(), interval);
      }
      case "TIMESTAMPDIFF" -> {
        String unit = unit();
        Term text = Literals.string(unit.equals("MICROSECOND") ? unit : step(unit).name(), place);
        cursor.expect(",");
        yield Term.call(
            name, place, Stream.concat(Stream.of(text), expressions.list().stream()).toList());
      }
      default -> null;
    };
  }

  /** A string with a prefix, a TIME, or one of ODBC's escapes, if one comes next. */
  @Nullable Term operand(SourceLocation place) {
    Token first = cursor.peek();
    Token second = cursor.peek(1);
    if (cursor.accept("{")) {
      String kind = cursor.name().toLowerCase(Locale.ROOT);
      Term inner = tokens.nested(expressions::expression);
      cursor.expect("}");
      String function = Map.of("d", "date", "t", "time", "ts", "timestamp").get(kind);
      return function == null ? inner : Term.call(function, place, inner);
    }
    if (second.kind() != Token.Kind.STRING) {
      return null;
    }
    if (first.kind() == Token.Kind.STRING) {
      StringBuilder text = new StringBuilder();
      while (cursor.peek().kind() == Token.Kind.STRING) {
        text.append(cursor.next().text());
      }
      return Literals.string(text.toString(), place);
    }
    boolean joined = first.end() == second.start();
    boolean introducer =
        first.kind() == Token.Kind.WORD
            && first.text().startsWith("_")
            && CHARACTER_SET.matcher(first.text().substring(1)).matches();
    if (!introducer && !first.is("TIME") && !(joined && (first.is("N") || first.is("B")))) {
      return null;
    }
    if (first.is("B")) {
      throw tokens.unsupported("A literal of bits");
    }
    cursor.next();
    SourceLocation at = tokens.place();
    Term text = Literals.of(cursor.next(), at);
    return first.is("TIME") ? Term.call("time", place, text) : text;
  }

  /** Whether a JSON path follows, this many tokens ahead. A lambda has the same arrow. */
  boolean atPath(int ahead) {
    Token path = cursor.peek(ahead + 1);
    return (cursor.peek(ahead).is("->") || cursor.peek(ahead).is("->>"))
        && path.kind() == Token.Kind.STRING
        && path.text().startsWith("$");
  }

  /** The operand under the JSON path that comes next. */
  Term path(Term operand, SourceLocation place) {
    boolean unquotes = cursor.next().is("->>");
    Term value =
        Term.call("json_extract", place, operand, Literals.string(cursor.next().text(), place));
    return unquotes ? Term.call("json_unquote", place, value) : value;
  }

  /** The amount, in the unit that comes next. */
  Term interval(Term amount, SourceLocation place) {
    return interval(amount, unit(), place);
  }

  private Term interval(Term amount, String unit, SourceLocation place) {
    if (unit.equals("MICROSECOND")) {
      Term whole = new Term(new Form.Cast(Types.INT64), List.of(amount), place);
      return interval(
          Term.call("multiply", place, whole, Literals.number("0.000001", false, place)),
          "SECOND",
          place);
    }
    List<Part> parts = parts(unit);
    if (parts.isEmpty()) {
      return new Term(new Form.Interval(step(unit)), List.of(amount), place);
    }
    String text =
        amount.form() instanceof Form.Literal(Value.Bytes bytes, _) ? bytes.toString().strip() : "";
    List<String> numbers = Splitter.onPattern("\\D+").omitEmptyStrings().splitToList(text);
    if (numbers.isEmpty()
        || numbers.size() > parts.size()
        || numbers.stream().anyMatch(number -> number.length() > 9)) {
      throw place.error(
          ErrorCode.BAD_ARGUMENTS,
          "An interval of "
              + unit
              + " must be a constant string of 1 to "
              + parts.size()
              + " numbers");
    }
    // Those that are left out are the largest.
    BigInteger total = BigInteger.ZERO;
    for (int index = 0; index < numbers.size(); index++) {
      Part part = parts.get(parts.size() - numbers.size() + index);
      String digits =
          part == Part.MICROSECOND
              ? Strings.padEnd(numbers.get(index), 6, '0')
              : numbers.get(index);
      total = total.multiply(BigInteger.valueOf(part.inLarger)).add(new BigInteger(digits));
    }
    return interval(
        Literals.number(total.toString(), text.startsWith("-"), place),
        parts.getLast().name(),
        place);
  }

  private String unit() {
    return cursor.name().toUpperCase(Locale.ROOT).replaceFirst("^SQL_TSI_", "");
  }

  private TimeStep step(String unit) {
    return TimeStep.named(unit)
        .orElseThrow(
            () ->
                cursor.error(
                    cursor.previous(),
                    ErrorCode.SYNTAX_ERROR,
                    "Syntax error: expected a unit from MICROSECOND to YEAR, but found " + unit));
  }

  /** Empty unless the unit has several. */
  private static List<Part> parts(String unit) {
    if (!COMPOUND_UNIT.matcher(unit).matches()) {
      return List.of();
    }
    int cut = unit.indexOf('_');
    return List.copyOf(
        EnumSet.range(Part.valueOf(unit.substring(0, cut)), Part.valueOf(unit.substring(cut + 1))));
  }

  private @Nullable Term extract(SourceLocation place) {
    String unit = cursor.peek().text().toUpperCase(Locale.ROOT);
    List<Part> parts = parts(unit);
    if ((parts.isEmpty() && !unit.equals("MICROSECOND")) || !cursor.accept(unit, "FROM")) {
      return null;
    }
    Term time = expressions.expression();
    if (parts.isEmpty()) {
      return Term.call("microsecond", place, time);
    }
    Term mask =
        Literals.string(parts.stream().map(part -> part.mask).collect(Collectors.joining()), place);
    String function = parts.getFirst().compareTo(Part.HOUR) < 0 ? "date_format" : "time_format";
    return new Term(
        new Form.Cast(Types.INT64), List.of(Term.call(function, place, time, mask)), place);
  }

  private Term cast(SourceLocation place) {
    Term value = expressions.expression();
    Term text = new Term(new Form.Cast(Types.STRING), List.of(value), place);
    if (cursor.accept("USING")) {
      characterSet();
      return text;
    }
    if (!cursor.accept(",")) {
      cursor.expect("AS");
    }
    if (cursor.accept("JSON")) {
      return Term.call("cast as json", place, value);
    }
    if (cursor.accept("TIME")) {
      return Term.call(
          "cast as time",
          place,
          value,
          cursor.at("(") ? length(place) : Literals.number("0", false, place));
    }
    if (cursor.at("BINARY", "(")) {
      throw tokens.unsupported("A CAST to BINARY with a length");
    }
    if (!cursor.accept("CHAR") && !cursor.accept("NCHAR")) {
      return new Term(new Form.Cast(CastTypes.parse(tokens)), List.of(value), place);
    }
    Term cut = cursor.at("(") ? Term.call("left", place, text, length(place)) : text;
    if (cursor.accept("CHARACTER", "SET") || cursor.accept("CHARSET")) {
      characterSet();
    }
    return cut;
  }

  private Term length(SourceLocation place) {
    return Literals.number(Long.toString(tokens.parenthesized(tokens::count)), false, place);
  }

  private void characterSet() {
    if (!CHARACTER_SET.matcher(cursor.peek().text()).matches()) {
      throw tokens.unsupported("The character set " + cursor.peek().text());
    }
    cursor.next();
  }

  private Term trim(SourceLocation place) {
    String side =
        Stream.of("leading", "trailing", "both").filter(cursor::accept).findFirst().orElse("both");
    cursor.accept("FROM");
    Term first = expressions.expression();
    return Term.call(
        "trim " + side,
        place,
        cursor.accept("FROM") ? List.of(expressions.expression(), first) : List.of(first));
  }

  /** The parameters are the separator and whether each key descends. The keys follow the values. */
  private Term concatenation(SourceLocation place) {
    boolean distinct = cursor.accept("DISTINCT");
    List<Term> values = expressions.list();
    List<Term> order =
        cursor.accept("ORDER", "BY") ? tokens.commaSeparated(expressions::sortKey) : List.of();
    boolean separated = cursor.accept("SEPARATOR");
    if (separated && cursor.peek().kind() != Token.Kind.STRING) {
      throw cursor.unexpected("a string");
    }
    List<Term> operands =
        new ArrayList<>(List.of(Literals.string(separated ? cursor.next().text() : ",", place)));
    order.forEach(
        key -> operands.add(Literals.bool(((Form.Order) key.form()).descending(), place)));
    int parameters = operands.size();
    operands.addAll(values);
    for (Term key : order) {
      if (key.part(0).form() instanceof Form.Literal(Value.Whole(BigInteger number), Type.Int _)) {
        if (number.signum() <= 0 || number.compareTo(BigInteger.valueOf(values.size())) > 0) {
          throw key.place()
              .error(ErrorCode.BAD_ARGUMENTS, "GROUP_CONCAT has no value number " + number);
        }
        operands.add(values.get(number.intValue() - 1));
      } else {
        operands.add(key.part(0));
      }
    }
    return new Term(new Form.Call("group_concat", parameters, distinct, false), operands, place);
  }
}
