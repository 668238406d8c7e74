package dev.weft.ittests.generated;

import java.util.List;

/** Makes the expressions that hold a query. Most are correlated. */
record Subqueries(Dice dice, Queries queries, Expressions expressions) {
  Term scalar(Kind kind, Scope scope) {
    Relation query = queries.singleRow(kind, outer(scope), scope.nesting() - 1);
    return query
        .columns()
        .getFirst()
        .spelt(query.parenthesized().sql().or(List.of(kind.none().sql())));
  }

  /** EXISTS, IN, ANY or ALL. */
  Term test(Scope scope) {
    Kind kind = Kind.any(dice);
    Sql query = queries.query(List.of(kind), outer(scope), scope.nesting() - 1).sql();
    Sql value = expressions.make(kind, scope.withoutSubqueries(), 1).sql();
    String not = dice.pick("", "NOT ");
    Sql test =
        switch (dice.between(0, 2)) {
          case 0 -> Sql.of("(" + not + "EXISTS ($0))", query);
          case 1 -> Sql.of("($1 " + not + "IN ($0))", query, value);
          default ->
              Sql.of(
                  "($1 " + expressions.comparison() + dice.pick(" ANY", " ALL") + " ($0))",
                  query,
                  value);
        };
    return new Term(test.or(List.of(Sql.of("TRUE"))), Kind.BOOL, 0, 0);
  }

  private List<Term> outer(Scope scope) {
    return dice.percent(70) ? scope.visible() : List.of();
  }
}
