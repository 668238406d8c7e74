package dev.weft.planner.desugar;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import dev.weft.block.collation.CharacterSet;
import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.planner.logical.Declared;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.planner.resolved.TimeStep;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.OrderItem;
import dev.weft.sql.tree.TypeName;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Desugars the expressions that only MySQL's dialect has, or that it means otherwise. */
final class MySqlForms {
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

  private MySqlForms() {}

  static Term collated(Term value, Expression.Name name) {
    SourceLocation place = Desugarer.place(name);
    return inCollation(
        value, place.locating(() -> Collation.named(name.last())).sql(), Declared.EXPLICIT, place);
  }

  /** A literal of bytes. */
  static Term bytes(byte[] bytes, boolean alsoNumber, SourceLocation place) {
    Term text = Term.leaf(new Form.Literal(new Value.Bytes(bytes), Types.STRING), place);
    return alsoNumber
        ? Term.call("bit literal", place, text)
        : inCollation(text, Collation.BINARY.sql(), Declared.OF_LITERAL, place);
  }

  static Term converted(Term value, CharacterSet characterSet, SourceLocation place) {
    return inCollation(value, characterSet.usualCollation().sql(), Declared.OF_COLUMN, place);
  }

  private static Term inCollation(
      Term value, String collation, int coercibility, SourceLocation place) {
    return Term.call(
        Form.Call.COLLATE,
        place,
        value,
        Literals.string(collation, place),
        Literals.number(Integer.toString(coercibility), place));
  }

  /** One of ODBC's escapes. */
  static Term escape(String kind, Term value, SourceLocation place) {
    String function =
        Map.of("d", "date", "t", "time", "ts", "timestamp").get(kind.toLowerCase(Locale.ROOT));
    return function == null ? value : Term.call(function, place, value);
  }

  static Term interval(Term amount, Expression written, SourceLocation place) {
    String unit = unit(written);
    List<Part> parts = parts(unit);
    if (parts.isEmpty()) {
      return simpleInterval(amount, unit, written, place);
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
    return simpleInterval(
        Literals.number((text.startsWith("-") ? "-" : "") + total, place),
        parts.getLast().name(),
        written,
        place);
  }

  /** The unit of a TIMESTAMPDIFF, in capitals and in the singular. */
  static String differenceUnit(Expression written) {
    String unit = unit(written);
    return unit.equals("MICROSECOND") ? unit : step(unit, written).name();
  }

  /** Null for a field that the standard has too. */
  static @Nullable Term extract(String unit, Term time, SourceLocation place) {
    List<Part> parts = parts(unit);
    if (parts.isEmpty()) {
      return unit.equals("MICROSECOND") ? Term.call("microsecond", place, time) : null;
    }
    Term mask =
        Literals.string(parts.stream().map(part -> part.mask).collect(Collectors.joining()), place);
    String function = parts.getFirst().compareTo(Part.HOUR) < 0 ? "date_format" : "time_format";
    return new Term(
        new Form.Cast(Types.INT64), List.of(Term.call(function, place, time, mask)), place);
  }

  /** Null for a type that means what it does in the other dialects. */
  static @Nullable Term cast(Term value, TypeName type, SourceLocation place) {
    if (type.is("SIGNED")
        || type.is("UNSIGNED")
        || ((type.is("INT") || type.is("INTEGER")) && !type.unsigned())) {
      return Term.call(type.is("UNSIGNED") ? "cast as unsigned" : "cast as signed", place, value);
    }
    if (type.is("JSON") && type.arguments() == null) {
      return Term.call("cast as json", place, value);
    }
    if (type.is("BINARY")) {
      Term bytes = converted(value, CharacterSet.BINARY, place);
      return CastTypes.numbers(type).stream()
          .findFirst()
          .map(
              length ->
                  Term.call(
                      "rpad",
                      place,
                      bytes,
                      Literals.number(length.toString(), place),
                      Literals.string("\0", place)))
          .orElse(bytes);
    }
    if (!type.is("TIME") && !type.is("CHAR") && !type.is("NCHAR")) {
      return null;
    }
    Optional<Term> length =
        CastTypes.numbers(type).stream()
            .findFirst()
            .map(number -> Literals.number(number.toString(), place));
    if (type.is("TIME")) {
      return Term.call(
          "cast as time", place, value, length.orElseGet(() -> Literals.number("0", place)));
    }
    Term text = inCollation(value, "", Declared.OF_COLUMN, place);
    return length.map(characters -> Term.call("left", place, text, characters)).orElse(text);
  }

  /**
   * GROUP_CONCAT. The parameters are the separator and whether each key descends. The keys follow
   * the values.
   */
  static Term concatenation(Expression.Call call, Desugarer all, SourceLocation place) {
    if (call.arguments().isEmpty() || !call.parameters().isEmpty()) {
      throw Desugarer.expected(call, "GROUP_CONCAT(values)");
    }
    List<Term> values = all.terms(call.arguments());
    List<Term> operands =
        new ArrayList<>(
            List.of(
                Literals.string(call.separator() == null ? "," : call.separator().text(), place)));
    call.order().forEach(key -> operands.add(Literals.bool(key.descending(), place)));
    int parameters = operands.size();
    operands.addAll(values);
    for (OrderItem item : call.order()) {
      Term key = all.expressions.sortKey(item).part(0);
      if (key.form() instanceof Form.Literal(Value.Whole(BigInteger number), Type.Int _)) {
        if (number.signum() <= 0 || number.compareTo(BigInteger.valueOf(values.size())) > 0) {
          throw key.place()
              .error(ErrorCode.BAD_ARGUMENTS, "GROUP_CONCAT has no value number " + number);
        }
        operands.add(values.get(number.intValue() - 1));
      } else {
        operands.add(key);
      }
    }
    return new Term(
        new Form.Call("group_concat", parameters, call.distinct(), false), operands, place);
  }

  private static Term simpleInterval(
      Term amount, String unit, Expression written, SourceLocation place) {
    if (!unit.equals("MICROSECOND")) {
      return new Term(new Form.Interval(step(unit, written)), List.of(amount), place);
    }
    Term whole = new Term(new Form.Cast(Types.INT64), List.of(amount), place);
    return new Term(
        new Form.Interval(TimeStep.SECOND),
        List.of(Term.call("multiply", place, whole, Literals.number("0.000001", place))),
        place);
  }

  private static String unit(Expression written) {
    return written.simpleName().orElse("").toUpperCase(Locale.ROOT).replaceFirst("^SQL_TSI_", "");
  }

  private static TimeStep step(String unit, Expression written) {
    return TimeStep.named(unit)
        .filter(step -> step.digits() == 0)
        .orElseThrow(() -> Desugarer.expected(written, "a unit from MICROSECOND to YEAR"));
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
}
