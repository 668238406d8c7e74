package dev.weft.ittests.generated;

import java.util.List;

/** Makes FROM clauses. */
final class Joins {
  private final Dice dice;
  private final Queries queries;
  private final Expressions expressions;
  private final List<Relation> tables;

  Joins(Dice dice, Queries queries, Expressions expressions, List<Relation> tables) {
    this.dice = dice;
    this.queries = queries;
    this.expressions = expressions;
    this.tables = tables;
  }

  /** A FROM clause that can give at most {@code mostRows}, unless its first item does. */
  Relation from(List<Term> outer, int nesting, double mostRows) {
    if (nesting > 0 && dice.percent(6)) {
      return using();
    }
    Relation from = item(outer, nesting);
    for (int joins = 0; joins < 3 && dice.percent(nesting > 1 ? 50 : 22); joins++) {
      boolean lateral = nesting > 0 && dice.percent(12);
      Relation right =
          lateral ? derived(Scope.both(from.columns(), outer), nesting) : item(outer, nesting);
      if (from.rows() * right.rows() <= mostRows) {
        from = lateral ? lateral(from, right) : join(from, right, outer, nesting);
      }
    }
    return from;
  }

  private Relation item(List<Term> outer, int nesting) {
    return nesting > 0 && dice.percent(20)
        ? derived(dice.percent(30) ? outer : List.of(), nesting)
        : table(tables);
  }

  /** The first two tables, with no row and with one, are picked less often. */
  private Relation table(List<Relation> among) {
    return dice.pick(dice.percent(25) ? among : among.subList(2, among.size()))
        .named(queries.name("r"));
  }

  private Relation derived(List<Term> outer, int nesting) {
    return queries
        .query(queries.kinds(), outer, nesting - 1)
        .parenthesized()
        .named(queries.name("r"));
  }

  private Relation join(Relation left, Relation right, List<Term> outer, int nesting) {
    if (dice.percent(8)) {
      return joined("$0 CROSS JOIN $1", left, right, Sql.EMPTY);
    }
    Term on = expressions.link(left.columns(), right.columns());
    if (dice.percent(45)) {
      Scope scope =
          Scope.correlated(
              dice, Scope.both(left.columns(), right.columns()), outer, Math.min(1, nesting));
      Term more =
          dice.percent(35)
              ? expressions.link(left.columns(), right.columns())
              : expressions.condition(scope, 1);
      on = Term.of(Kind.BOOL, dice.percent(65) ? "($0 AND $1)" : "($0 OR $1)", on, more);
    }
    return joined("$0 " + kind() + " $1 ON $2", left, right, on.sql());
  }

  private String kind() {
    return dice.pick("JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN");
  }

  private Relation lateral(Relation left, Relation right) {
    return joined(
        dice.pick("$0 CROSS JOIN LATERAL $1", "$0 LEFT JOIN LATERAL $1 ON TRUE"),
        left,
        right,
        Sql.EMPTY);
  }

  /** The merged column gets a name of its own, so that no subquery's {@code k} can hide it. */
  private Relation using() {
    List<Relation> stored = tables.stream().filter(table -> !table.identity().isEmpty()).toList();
    Relation both =
        joined("$0 " + kind() + " $1 USING (k)", table(stored), table(stored), Sql.EMPTY);
    List<Term> values =
        Scope.both(
            List.of(new Term(Sql.of("k"), Kind.INTEGER, 40, 0)),
            dice.several(2, 4, () -> dice.pick(both.columns())));
    return queries
        .project("", values, Sql.of(" FROM $0", both.sql()), both.rows())
        .parenthesized()
        .named(queries.name("r"));
  }

  private static Relation joined(String template, Relation left, Relation right, Sql on) {
    boolean identified = !left.identity().isEmpty() && !right.identity().isEmpty();
    return new Relation(
        Sql.of(template, left.sql(), right.sql(), on).or(List.of(left.sql(), right.sql())),
        Scope.both(left.columns(), right.columns()),
        identified ? Scope.both(left.identity(), right.identity()) : List.of(),
        left.rows() * right.rows() + 1);
  }
}
