package dev.weft.planner.desugar;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.planner.resolved.TimeStep;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.TypeName;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Desugars calls, and the functions that have a syntax of their own. */
final class CallDesugarer {

  private static final Pattern MEMBERSHIP = Pattern.compile("(?i)(global)?(not)?in");

  /** The functions that take a unit, an amount and a time. */
  private static final Pattern SHIFT = Pattern.compile("(?i)(date|timestamp)_?(add|sub)");

  private final Desugarer all;

  CallDesugarer(Desugarer all) {
    this.all = all;
  }

  Term call(Expression.Call call, SourceLocation place) {
    List<Expression> arguments = call.arguments();
    if (all.mysql && call.is("GROUP_CONCAT")) {
      return MySqlForms.concatenation(call, all, place);
    }
    call.order().forEach(key -> Desugarer.refuse(key, "ORDER BY inside " + call.name()));
    Desugarer.refuse(call.separator(), "SEPARATOR inside " + call.name());
    if (call.is("CAST") && arguments.size() == 2) {
      Expression type = arguments.getLast();
      String text = type.string().orElseGet(() -> SqlPrinter.sql(type));
      return new Term(
          new Form.Cast(Desugarer.place(type).locating(() -> CastTypes.of(Parser.type(text)))),
          List.of(all.term(arguments.getFirst())),
          place);
    }
    Matcher membership = MEMBERSHIP.matcher(call.name());
    if (membership.matches()) {
      if (arguments.size() != 2) {
        throw Desugarer.expected(call, "a value and a list");
      }
      Term test =
          all.expressions.membership(all.term(arguments.getFirst()), arguments.getLast(), place);
      return membership.group(2) == null ? test : Term.call("not", place, test);
    }
    if (call.is("isDistinctFrom")) {
      return Term.call("not", place, Term.call("isNotDistinctFrom", place, all.terms(arguments)));
    }
    Matcher shift = SHIFT.matcher(call.name());
    if (shift.matches() && arguments.size() == 3) {
      return Term.call(
          shift.group(2).equalsIgnoreCase("add") ? "plus" : "minus",
          place,
          all.term(arguments.getLast()),
          interval(all.term(arguments.get(1)), arguments.getFirst(), place));
    }
    if (call.is("TIMESTAMPDIFF") && !arguments.isEmpty()) {
      Expression unit = arguments.getFirst();
      String text =
          all.mysql ? MySqlForms.differenceUnit(unit) : step(unit).name().toLowerCase(Locale.ROOT);
      return Term.call(
          all.mysql ? call.name() : "dateDiff",
          place,
          Stream.concat(
                  Stream.of(Literals.string(text, place)),
                  all.terms(arguments.subList(1, arguments.size())).stream())
              .toList());
    }
    boolean ofRows =
        call.is("count")
            && !call.distinct()
            && arguments.size() == 1
            && arguments.getFirst() instanceof Expression.Star star
            && star.span().text().equals("*");
    List<Term> operands =
        Stream.concat(call.parameters().stream(), ofRows ? Stream.empty() : arguments.stream())
            .map(argument -> argument(call, argument))
            .toList();
    return new Term(
        new Form.Call(
            call.is("POSITION") ? "position" : call.name(),
            call.parameters().size(),
            call.distinct(),
            call.ignoreNulls()),
        operands,
        place);
  }

  /**
   * In the standard, {@code count(t.*)} counts rows, and not those without a NULL. So it is left to
   * be refused.
   */
  private Term argument(Expression.Call call, Expression written) {
    Term term = all.expressions.argument(written);
    boolean spreads =
        term.form() instanceof Form.Columns && !all.mysql && (call.distinct() || !call.is("count"));
    return spreads ? new Term(new Form.Spread(), List.of(term), term.place()) : term;
  }

  /** The arguments become parameters, and the key the argument. */
  Term withinGroup(Expression.WithinGroup written, SourceLocation place) {
    Desugarer.refuse(written.key().descending() ? written.key() : null, "DESC in WITHIN GROUP");
    Expression.Call call = written.call();
    List<Term> parameters = call(call, place).operands();
    List<Term> operands =
        Stream.concat(
                parameters.stream(), Stream.of(all.expressions.sortKey(written.key()).part(0)))
            .toList();
    return new Term(
        new Form.Call(call.name(), parameters.size(), call.distinct(), call.ignoreNulls()),
        operands,
        place);
  }

  Term cast(Term value, TypeName type, SourceLocation place) {
    Term own = all.mysql ? MySqlForms.cast(value, type, place) : null;
    return own != null ? own : new Term(new Form.Cast(CastTypes.of(type)), List.of(value), place);
  }

  Term interval(Expression.Interval written, SourceLocation place) {
    if (written.unit() != null) {
      return interval(all.term(written.amount()), written.unit(), place);
    }
    List<String> words =
        Splitter.on(CharMatcher.whitespace())
            .omitEmptyStrings()
            .splitToList(written.amount().string().orElseThrow());
    TimeStep unit =
        TimeStep.named(words.getLast())
            .filter(_ -> words.size() == 2)
            .orElseThrow(
                () ->
                    Desugarer.expected(
                        written.amount(), "a number and a unit from NANOSECOND to YEAR"));
    return new Term(
        new Form.Interval(unit), List.of(Literals.string(words.getFirst(), place)), place);
  }

  Term extract(Expression.Extract written, SourceLocation place) {
    String field = written.field().last();
    Term value = all.term(written.value());
    Term own = all.mysql ? MySqlForms.extract(field.toUpperCase(Locale.ROOT), value, place) : null;
    if (own != null) {
      return own;
    }
    String function =
        switch (field.toUpperCase(Locale.ROOT)) {
          case "YEAR", "QUARTER", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", "WEEK" -> field;
          case "DOY" -> "toDayOfYear";
          case "ISODOW" -> "toDayOfWeek";
          default -> throw Desugarer.unsupported(written.field().span(), "EXTRACT of " + field);
        };
    return Term.call(function, place, value);
  }

  Term trim(Expression.Trim written, SourceLocation place) {
    String function =
        all.mysql
            ? "trim " + written.side().toLowerCase(Locale.ROOT)
            : switch (written.side()) {
              case "LEADING" -> "trimLeft";
              case "TRAILING" -> "trimRight";
              default -> "trimBoth";
            };
    return Term.call(
        function,
        place,
        all.terms(
            Stream.concat(Stream.of(written.value()), Stream.ofNullable(written.characters()))
                .toList()));
  }

  private Term interval(Term amount, Expression unit, SourceLocation place) {
    return all.mysql
        ? MySqlForms.interval(amount, unit, place)
        : new Term(new Form.Interval(step(unit)), List.of(amount), place);
  }

  private static TimeStep step(Expression unit) {
    return unit.simpleName()
        .or(unit::string)
        .flatMap(TimeStep::named)
        .orElseThrow(() -> Desugarer.expected(unit, "a unit from NANOSECOND to YEAR"));
  }
}
