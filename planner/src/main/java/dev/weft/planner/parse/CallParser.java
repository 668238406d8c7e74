package dev.weft.planner.parse;

import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.planner.resolved.TimeStep;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Parses a function call, with the keywords that some take in place of commas. */
final class CallParser {
  private final Tokens tokens;
  private final TokenCursor cursor;
  private final ExpressionParser expressions;
  private final Supplier<Term> argument;
  private final @Nullable MySqlSyntax mysql;

  CallParser(
      Tokens tokens,
      ExpressionParser expressions,
      Supplier<Term> argument,
      @Nullable MySqlSyntax mysql) {
    this.mysql = mysql;
    this.tokens = tokens;
    this.cursor = tokens.cursor;
    this.expressions = expressions;
    this.argument = argument;
  }

  Term call() {
    SourceLocation place = tokens.place();
    String name = cursor.name();
    cursor.expect("(");
    Term own = mysql == null ? null : mysql.arguments(name, place);
    if (own != null) {
      cursor.expect(")");
      return suffixes(own);
    }
    Term special =
        switch (name.toUpperCase(Locale.ROOT)) {
          case "CAST", "CONVERT" -> cast(place);
          case "EXTRACT" -> cursor.peek(1).is("FROM") ? extract(place) : null;
          case "SUBSTRING", "SUBSTR" -> substring(name, place);
          case "POSITION" -> position(place);
          case "TRIM" -> trim(place);
          case "TIMESTAMPADD" -> timestampAdd(place);
          case "TIMESTAMPDIFF" -> timestampDifference(place);
          default -> null;
        };
    if (special == null) {
      return suffixes(plain(name, place));
    }
    cursor.expect(")");
    return special;
  }

  TimeStep timeStep() {
    TimeStep unit =
        TimeStep.named(cursor.peek().text())
            .orElseThrow(() -> cursor.unexpected("a unit from SECOND to YEAR"));
    cursor.next();
    return unit;
  }

  private Term plain(String name, SourceLocation place) {
    List<Term> operands = new ArrayList<>();
    int parameters = 0;
    boolean distinct;
    do {
      parameters = operands.size();
      distinct = !cursor.accept("ALL") && cursor.accept("DISTINCT");
      if (!cursor.accept("*") && !cursor.at(")")) {
        operands.addAll(tokens.commaSeparated(argument));
      }
      if (cursor.at("ORDER", "BY") || cursor.at("SEPARATOR")) {
        throw tokens.unsupported(cursor.peek().text().toUpperCase(Locale.ROOT) + " inside " + name);
      }
      if (ignoresNulls()) {
        cursor.expect(")");
        return new Term(new Form.Call(name, parameters, distinct, true), operands, place);
      }
      cursor.expect(")");
    } while (parameters == 0 && cursor.accept("("));
    if (cursor.accept("WITHIN", "GROUP")) {
      Term key =
          tokens.parenthesized(
              () -> {
                cursor.expect("ORDER", "BY");
                return expressions.sortKey();
              });
      parameters = operands.size();
      if (((Form.Order) key.form()).descending()) {
        throw tokens.unsupported("DESC in WITHIN GROUP");
      }
      operands.add(key.part(0));
    }
    return new Term(new Form.Call(name, parameters, distinct, ignoresNulls()), operands, place);
  }

  private boolean ignoresNulls() {
    return !cursor.accept("RESPECT", "NULLS") && cursor.accept("IGNORE", "NULLS");
  }

  private Term suffixes(Term call) {
    Term term = call;
    if (cursor.accept("FILTER", "(", "WHERE")) {
      term = new Term(new Form.Filtered(), List.of(call, expressions.expression()), call.place());
      cursor.expect(")");
    }
    return cursor.accept("OVER") ? expressions.windows().over(term) : term;
  }

  private Term cast(SourceLocation place) {
    Term value = expressions.expression();
    if (!cursor.accept(",")) {
      cursor.expect("AS");
    }
    return new Term(new Form.Cast(CastTypes.parse(tokens)), List.of(value), place);
  }

  private Term extract(SourceLocation place) {
    String field = cursor.name();
    cursor.expect("FROM");
    String function =
        switch (field.toUpperCase(Locale.ROOT)) {
          case "YEAR", "QUARTER", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", "WEEK" -> field;
          case "DOY" -> "toDayOfYear";
          case "ISODOW" -> "toDayOfWeek";
          default -> throw tokens.unsupported("EXTRACT of " + field);
        };
    return Term.call(function, place, expressions.expression());
  }

  private Term substring(String name, SourceLocation place) {
    List<Term> arguments = new ArrayList<>();
    do {
      arguments.add(expressions.expression());
    } while (cursor.accept(",") || cursor.accept(arguments.size() == 1 ? "FROM" : "FOR"));
    return Term.call(name, place, arguments);
  }

  private Term position(SourceLocation place) {
    List<Term> arguments = new ArrayList<>(List.of(expressions.arithmetic()));
    if (cursor.accept("IN")) {
      return Term.call(
          mysql == null ? "positionUTF8" : "instr",
          place,
          expressions.expression(),
          arguments.getFirst());
    }
    cursor.expect(",");
    arguments.addAll(expressions.list());
    return Term.call("position", place, arguments);
  }

  private Term trim(SourceLocation place) {
    String function =
        cursor.accept("LEADING")
            ? "trimLeft"
            : cursor.accept("TRAILING") ? "trimRight" : "trimBoth";
    cursor.accept("BOTH");
    cursor.accept("FROM");
    Term first = expressions.expression();
    if (cursor.accept("FROM")) {
      return Term.call(function, place, expressions.expression(), first);
    }
    return cursor.accept(",")
        ? Term.call(function, place, first, expressions.expression())
        : Term.call(function, place, first);
  }

  private Term timestampAdd(SourceLocation place) {
    TimeStep unit = timeStep();
    cursor.expect(",");
    Term interval = new Term(new Form.Interval(unit), List.of(expressions.expression()), place);
    cursor.expect(",");
    return Term.call("plus", place, expressions.expression(), interval);
  }

  private Term timestampDifference(SourceLocation place) {
    List<Term> arguments =
        new ArrayList<>(
            List.of(Literals.string(timeStep().name().toLowerCase(Locale.ROOT), place)));
    cursor.expect(",");
    arguments.addAll(expressions.list());
    return Term.call("dateDiff", place, arguments);
  }
}
