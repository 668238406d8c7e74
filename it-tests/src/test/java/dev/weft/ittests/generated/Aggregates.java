package dev.weft.ittests.generated;

import java.util.List;
import java.util.function.Function;

/** Makes aggregate and window functions. */
record Aggregates(Dice dice, Expressions expressions) {
  /** More rows than any generated query can add up. */
  private static final double MOST_ROWS = 1e5;

  /** An aggregate of a kind, over the rows of a scope. */
  Term aggregate(Kind kind, Scope rows) {
    Term call = call(kind, rows, dice.percent(25) ? "DISTINCT " : "");
    return typed(
        dice.percent(15)
            ? call.spelt(
                Sql.of(
                    "$0$1",
                    call.sql(),
                    Sql.optional(" FILTER (WHERE $0)", expressions.condition(rows, 0).sql())))
            : call);
  }

  /** DuckDB gives sums and ranks types of their own. */
  private static Term typed(Term call) {
    // As a double, an average has the digits that MySQL hides.
    if (call.kind() == Kind.APPROXIMATE) {
      return call.spelt(Sql.of("CAST($0 AS DOUBLE)", call.sql()));
    }
    return call.as(call.kind());
  }

  private Term call(Kind kind, Scope rows, String distinct) {
    Function<Kind, Term> argument = wanted -> expressions.make(wanted, rows, 1);
    Kind exact = dice.percent(50) ? Kind.INTEGER : Kind.DECIMAL;
    if (kind == Kind.APPROXIMATE) {
      Term value = argument.apply(dice.percent(20) ? Kind.FLOAT : exact);
      boolean spread = value.kind() != Kind.FLOAT && value.bound() < 1e4 && dice.percent(50);
      String name = spread ? dice.pick("VAR_POP", "VAR_SAMP", "STDDEV_POP", "STDDEV_SAMP") : "AVG";
      // The digits after an average's point leave 20 before it.
      return function(
          name,
          distinct,
          summable(value) && (value.kind() == Kind.FLOAT || value.bound() < 1e19)
              ? value
              : Kind.INTEGER.literal("1"),
          kind,
          0);
    }
    if (kind == Kind.INTEGER && dice.percent(65)) {
      return dice.percent(40)
          ? new Term(Sql.of("COUNT(*)"), kind, MOST_ROWS, 0)
          : function("COUNT", distinct, argument.apply(Kind.any(dice)), kind, MOST_ROWS)
              .within(MOST_ROWS, 0);
    }
    if ((kind == Kind.DECIMAL || kind == Kind.FLOAT) && dice.percent(70)) {
      Term value = argument.apply(kind == Kind.FLOAT ? kind : exact);
      if (summable(value)) {
        return function("SUM", distinct, value, kind, value.bound() * MOST_ROWS);
      }
    }
    Term value = argument.apply(kind);
    return function(dice.pick("MIN", "MAX"), "", value, kind, value.bound());
  }

  /** A sum of floats is the same in any order only while no step of it rounds. */
  private static boolean summable(Term value) {
    return value.bound() * MOST_ROWS < (value.kind() == Kind.FLOAT ? 1e12 : Kind.DECIMAL.limit);
  }

  private static Term function(String name, String distinct, Term value, Kind kind, double bound) {
    return new Term(Sql.of(name + "(" + distinct + "$0)", value.sql()), kind, bound, value.scale());
  }

  /**
   * A window function of a kind. Those that tell tied rows apart are made only where the rows have
   * an identity to break ties with.
   */
  Term window(Kind kind, Scope rows, List<Term> identity) {
    Sql partition =
        dice.percent(65)
            ? Sql.optional("PARTITION BY $0 ", Sql.list(dice.several(1, 2, () -> key(rows).sql())))
            : Sql.EMPTY;
    Term key = key(rows);
    Sql order = Sql.of("ORDER BY $0" + direction(dice), key.sql());
    Term call;
    String frame = "";
    if (!identity.isEmpty() && dice.percent(55)) {
      order = Sql.of("$0, $1", order, Sql.list(Term.sqlOf(identity)).frozen());
      if (dice.percent(40) && kind != Kind.APPROXIMATE) {
        call = positional(kind, rows);
      } else {
        frame = frame("ROWS", true);
        call =
            dice.percent(35) && kind != Kind.APPROXIMATE
                ? ofFrame(kind, rows)
                : call(kind, rows, "");
      }
    } else if (kind == Kind.INTEGER && dice.percent(50)) {
      call = new Term(Sql.of(dice.pick("RANK()", "DENSE_RANK()")), kind, MOST_ROWS, 0);
    } else if (kind == Kind.APPROXIMATE && dice.percent(40)) {
      call = new Term(Sql.of(dice.pick("PERCENT_RANK()", "CUME_DIST()")), kind, 1, 0);
    } else {
      call = call(kind, rows, "");
      if (dice.percent(25)) {
        order = Sql.EMPTY;
      } else if (dice.percent(70)) {
        boolean numeric = key.kind() == Kind.INTEGER || key.kind() == Kind.DECIMAL;
        frame = frame("RANGE", numeric && key.bound() < 1e15);
      }
    }
    return typed(call.spelt(Sql.of("$0 OVER ($1$2" + frame + ")", call.sql(), partition, order)));
  }

  static String direction(Dice dice) {
    return dice.pick("", " DESC") + dice.pick("", "", " NULLS FIRST", " NULLS LAST");
  }

  private Term key(Scope rows) {
    return expressions.make(Kind.any(dice), rows, 0);
  }

  private Term positional(Kind kind, Scope rows) {
    if (kind == Kind.INTEGER && dice.percent(60)) {
      return new Term(
          Sql.of(dice.pick("ROW_NUMBER()", "ROW_NUMBER()", "NTILE(3)")), kind, MOST_ROWS, 0);
    }
    String template = dice.pick("LAG", "LEAD") + dice.pick("($0)", "($0, 2)", "($0, 1, $1)");
    Term call =
        Term.of(kind, template, expressions.make(kind, rows, 1), expressions.make(kind, rows, 0));
    return call.spelt(call.sql().or(List.of()));
  }

  private Term ofFrame(Kind kind, Scope rows) {
    Term value = expressions.make(kind, rows, 1);
    return value.spelt(
        Sql.of(dice.pick("FIRST_VALUE($0)", "LAST_VALUE($0)", "NTH_VALUE($0, 2)"), value.sql()));
  }

  private String frame(String unit, boolean offsets) {
    List<String> edges =
        offsets
            ? List.of(
                "UNBOUNDED PRECEDING",
                "3 PRECEDING",
                "1 PRECEDING",
                "CURRENT ROW",
                "1 FOLLOWING",
                "2 FOLLOWING",
                "UNBOUNDED FOLLOWING")
            : List.of("UNBOUNDED PRECEDING", "CURRENT ROW", "UNBOUNDED FOLLOWING");
    int start = dice.between(0, edges.size() - 2);
    int end = dice.between(Math.max(1, start), edges.size() - 1);
    return " " + unit + " BETWEEN " + edges.get(start) + " AND " + edges.get(end);
  }
}
