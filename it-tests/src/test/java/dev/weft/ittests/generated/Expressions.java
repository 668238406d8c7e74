package dev.weft.ittests.generated;

import static dev.weft.ittests.generated.Kind.APPROXIMATE;
import static dev.weft.ittests.generated.Kind.BOOL;
import static dev.weft.ittests.generated.Kind.DATE;
import static dev.weft.ittests.generated.Kind.DECIMAL;
import static dev.weft.ittests.generated.Kind.FLOAT;
import static dev.weft.ittests.generated.Kind.INTEGER;
import static dev.weft.ittests.generated.Kind.TEXT;
import static dev.weft.ittests.generated.Kind.TIME;

import java.util.List;
import java.util.function.Supplier;

/** Makes scalar expressions and conditions. */
final class Expressions {
  private final Dice dice;
  private final Subqueries subqueries;

  Expressions(Dice dice, Queries queries) {
    this.dice = dice;
    subqueries = new Subqueries(dice, queries, this);
  }

  /** An expression with at most {@code depth} levels of operators. */
  Term make(Kind kind, Scope scope, int depth) {
    if (kind == APPROXIMATE) {
      return scope.leaves().apply(kind).orElseGet(() -> quotient(scope));
    }
    if (depth <= 0 || dice.percent(35)) {
      return scope.leaves().apply(kind).orElseGet(() -> literal(kind));
    }
    if (scope.nesting() > 0 && dice.percent(12)) {
      return subqueries.scalar(kind, scope);
    }
    if (dice.percent(25)) {
      return choice(kind, scope, depth - 1);
    }
    return switch (kind) {
      case INTEGER ->
          dice.percent(55) ? arithmetic(kind, scope, depth - 1) : integer(scope, depth - 1);
      case DECIMAL ->
          dice.percent(65) ? arithmetic(kind, scope, depth - 1) : decimal(scope, depth - 1);
      case FLOAT, APPROXIMATE -> arithmetic(kind, scope, depth - 1);
      case TEXT -> text(scope, depth - 1);
      case DATE, TIME -> temporal(kind, scope, depth - 1);
      case BOOL -> condition(scope, depth - 1);
    };
  }

  Term condition(Scope scope, int depth) {
    if (scope.nesting() > 0 && dice.percent(22)) {
      return subqueries.test(scope);
    }
    if (depth > 0 && dice.percent(35)) {
      Term left = condition(scope, depth - 1);
      return dice.percent(25)
          ? Term.of(BOOL, dice.pick("(NOT $0)", "($0 IS NOT TRUE)", "($0 IS NOT FALSE)"), left)
          : Term.of(
              BOOL,
              dice.pick("($0 AND $1)", "($0 OR $1)", "($0 OR $1)"),
              left,
              condition(scope, depth - 1));
    }
    Kind kind = Kind.any(dice);
    Term value = make(kind, scope, depth);
    String not = dice.pick("", "NOT ");
    Supplier<Term> other = () -> operand(kind, scope, depth - 1);
    return switch (dice.between(0, 9)) {
      case 0 ->
          Term.of(BOOL, dice.pick("($0 IS NULL)", "($0 IS NOT NULL)", "($0 IS NOT NULL)"), value);
      case 1 -> Term.of(BOOL, "($0 " + not + "BETWEEN $1 AND $2)", value, other.get(), other.get());
      case 2 ->
          Term.of(
              BOOL,
              "($0 " + not + "IN ($1, $2, $3))",
              value,
              literal(kind),
              literal(kind),
              other.get());
      case 3 ->
          Term.of(
              BOOL,
              "($0 "
                  + not
                  + "LIKE "
                  + dice.pick("'a%'", "'%b'", "'_'", "'%é%'", "'a_%'", "'%'", "'__'", "$1")
                  + ")",
              make(TEXT, scope, depth),
              make(TEXT, scope, 0));
      case 4 -> Term.of(BOOL, "($0 IS " + not + "DISTINCT FROM $1)", value, other.get());
      default -> Term.of(BOOL, "($0 " + comparison() + " $1)", value, other.get());
    };
  }

  String comparison() {
    return dice.pick("=", "<>", "<>", "<", "<=", "<=", ">", ">=", ">=");
  }

  /** Compares a column of one side with one of the other, most often for equality. */
  Term link(List<Term> left, List<Term> right) {
    Term first = dice.pick(left);
    if (dice.percent(50)) {
      first = Scope.pick(dice, left, INTEGER).orElse(first);
    }
    Kind kind = first.kind();
    Term second =
        Scope.pick(dice, right, kind == DECIMAL && dice.percent(30) ? INTEGER : kind)
            .orElseGet(() -> literal(kind));
    if (dice.percent(15)) {
      return Term.twice(BOOL, "($0 <=> $1)", "($0 IS NOT DISTINCT FROM $1)", first, second);
    }
    return Term.of(BOOL, "($0 " + (dice.percent(75) ? "=" : comparison()) + " $1)", first, second);
  }

  private Term literal(Kind kind) {
    return dice.percent(10) ? Schema.extreme(dice, kind) : kind.literal(kind.ordinary(dice));
  }

  /** What stands beside a value of a kind: often a literal, and at times of a narrower kind. */
  private Term operand(Kind kind, Scope scope, int depth) {
    if (dice.percent(45)) {
      return dice.percent(4) ? kind.none() : literal(kind);
    }
    if (kind != INTEGER && dice.percent(25)) {
      Term narrower = make(kind == TIME ? DATE : INTEGER, scope, depth);
      if (kind == DECIMAL || kind == TIME || (kind == FLOAT && narrower.bound() < 1e6)) {
        return narrower.as(kind);
      }
    }
    return make(kind, scope, depth);
  }

  private Term choice(Kind kind, Scope scope, int depth) {
    Term first = make(kind, scope, depth);
    Term second = operand(kind, scope, depth);
    return switch (dice.between(0, 6)) {
      case 0, 1 -> Term.of(kind, "COALESCE($0, $1)", first, second);
      case 2 -> Term.of(kind, "NULLIF($0, $1)", first, second).within(first.bound(), first.scale());
      case 3 -> {
        String call = dice.pick("GREATEST", "LEAST") + "($0, $1)";
        yield Term.twice(
            kind,
            call,
            "CASE WHEN $0 IS NOT NULL AND $1 IS NOT NULL THEN " + call + " END",
            first,
            second);
      }
      case 4 -> {
        Kind tested = Kind.any(dice);
        yield Term.of(
            kind,
            "CASE $2 WHEN $3 THEN $0 WHEN $4 THEN $1 END",
            first,
            second,
            make(tested, scope.withoutSubqueries(), depth),
            literal(tested),
            literal(tested));
      }
      default ->
          Term.of(kind, "CASE WHEN $2 THEN $0 ELSE $1 END", first, second, condition(scope, depth));
    };
  }

  private Term arithmetic(Kind kind, Scope scope, int depth) {
    Term left = make(kind, scope, depth);
    Term right = operand(kind, scope, depth);
    double sum = left.bound() + right.bound();
    int scale = Math.max(left.scale(), right.scale());
    Term result =
        switch (dice.between(0, kind == INTEGER ? 6 : 4)) {
          case 0, 1, 2 ->
              Term.of(kind, dice.pick("($0 + $1)", "($0 - $1)"), left, right).within(sum, scale);
          case 3 ->
              Term.of(kind, "($0 * $1)", left, right)
                  .within(Math.max(sum, left.bound() * right.bound()), left.scale() + right.scale())
                  .as(kind);
          case 4 -> Term.of(kind, dice.pick("(- $0)", "ABS($0)"), left);
          case 5 -> Term.of(kind, "($0 % $1)", left, right);
          default -> Term.twice(kind, "($0 DIV $1)", "($0 // $1)", left, right);
        };
    // DuckDB's product has twelve digits after the point until it is cast back.
    return result.cannotOverflow() && (kind != DECIMAL || result.bound() < 1e25) ? result : left;
  }

  private Term integer(Scope scope, int depth) {
    return switch (dice.between(0, 4)) {
      case 0 ->
          Term.twice(INTEGER, "LENGTH($0)", "strlen($0)", make(TEXT, scope, depth)).within(1e4, 0);
      case 1 ->
          Term.twice(INTEGER, "CHAR_LENGTH($0)", "length($0)", make(TEXT, scope, depth))
              .within(1e4, 0);
      case 2 -> datePart(dice.pick("YEAR", "QUARTER", "MONTH", "DAY"), make(DATE, scope, depth));
      case 3 ->
          datePart(dice.pick("YEAR", "DAY", "HOUR", "MINUTE", "SECOND"), make(TIME, scope, depth));
      default -> {
        Term value = make(dice.percent(70) ? DECIMAL : BOOL, scope, depth);
        Term cast = Term.of(INTEGER, "CAST($0 AS BIGINT)", value).within(value.bound() + 1, 0);
        yield cast.cannotOverflow() ? cast : literal(INTEGER);
      }
    };
  }

  private static Term datePart(String part, Term time) {
    return Term.of(INTEGER, "EXTRACT(" + part + " FROM $0)", time).within(2300, 0);
  }

  private Term decimal(Scope scope, int depth) {
    Term value = make(DECIMAL, scope, depth);
    double bound = value.bound() + 10;
    Term result =
        switch (dice.between(0, 2)) {
          case 0 ->
              Term.of(
                      DECIMAL,
                      dice.pick("FLOOR($0)", "CEIL($0)", "ROUND($0)", "ROUND($0, -1)"),
                      value)
                  .within(bound, 0);
          case 1 ->
              Term.of(DECIMAL, "ROUND($0, 1)", value).within(bound, Math.min(1, value.scale()));
          default -> Term.of(DECIMAL, "CAST($0 AS DECIMAL(34, 1))", value).within(bound, 1);
        };
    return result.as(DECIMAL);
  }

  private Term quotient(Scope scope) {
    Kind kind = dice.pick(List.of(INTEGER, DECIMAL, FLOAT));
    Term dividend = make(kind, scope, 1);
    return Term.twice(
        APPROXIMATE,
        "(CAST($0 AS DOUBLE) / $1)",
        "(CAST($0 AS DOUBLE) / CAST($1 AS DOUBLE))",
        dividend,
        operand(kind, scope, 1));
  }

  private Term text(Scope scope, int depth) {
    Term value = make(TEXT, scope, depth);
    return switch (dice.between(0, 4)) {
      case 0, 1 ->
          Term.twice(TEXT, "CONCAT($0, $1)", "($0 || $1)", value, operand(TEXT, scope, depth));
      case 2 ->
          Term.of(
              TEXT,
              "SUBSTRING($0, %d, %d)".formatted(dice.between(1, 3), dice.between(0, 3)),
              value);
      case 3 -> Term.of(TEXT, dice.pick("REPLACE($0, 'a', 'é')", "TRIM($0)"), value);
      default ->
          Term.of(
              TEXT, "CAST($0 AS VARCHAR)", make(dice.percent(70) ? INTEGER : DATE, scope, depth));
    };
  }

  private Term temporal(Kind kind, Scope scope, int depth) {
    if (dice.percent(25)) {
      Term other = make(kind == DATE ? TIME : DATE, scope, depth);
      return Term.of(kind, "CAST($0 AS " + kind.duckType + ")", other).within(other.bound(), 0);
    }
    Term start = make(kind, scope, depth);
    String unit =
        kind == TIME && dice.percent(60)
            ? dice.pick("HOUR", "MINUTE", "SECOND")
            : dice.pick("DAY", "MONTH", "YEAR");
    String interval = " INTERVAL " + dice.between(1, 13) + " " + unit;
    Term moved =
        Term.of(kind, "($0 " + dice.pick("+", "-") + interval + ")", start)
            .within(start.bound() + 13, 0);
    return moved.cannotOverflow() ? moved.as(kind) : start;
  }
}
