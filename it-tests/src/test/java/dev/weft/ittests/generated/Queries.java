package dev.weft.ittests.generated;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Makes one statement, and the queries inside it. Its answer is determined: an inner LIMIT follows
 * an ORDER BY of all columns. Throughout, {@code outer} are the columns of enclosing queries, and
 * {@code nesting} is how many more levels of queries there may be.
 */
final class Queries {
  private static final int NESTING = 2;

  /** The most rows of a FROM clause, by the nesting that is left. */
  private static final List<Integer> MOST_ROWS = List.of(150, 400, 6000);

  /** The rows that a select list is computed on, and the clauses that make them. */
  private record Input(Scope scope, List<Term> identity, Sql clauses, double rows) {}

  private final Dice dice;
  private final List<Relation> tables;
  private final Expressions expressions;
  private final Aggregates aggregates;
  private final Joins joins;
  private int names;

  Queries(Dice dice, Schema schema) {
    this.dice = dice;
    tables = new ArrayList<>(schema.tables);
    expressions = new Expressions(dice, this);
    aggregates = new Aggregates(dice, expressions);
    joins = new Joins(dice, this, expressions, tables);
  }

  Sql statement() {
    if (dice.percent(2)) {
      return mayOverflow();
    }
    Sql with = dice.percent(12) ? commonTable() : Sql.EMPTY;
    List<Kind> kinds = kinds();
    Relation query =
        dice.percent(25)
            ? select(Scope.both(kinds, List.of(Kind.APPROXIMATE)), List.of(), NESTING)
            : unordered(kinds, List.of(), NESTING);
    Sql order = Sql.EMPTY;
    if (dice.percent(35)) {
      List<Term> keys = query.columns().subList(0, dice.between(1, kinds.size()));
      order =
          Sql.optional(
              " ORDER BY $0$1", sorted(keys), dice.percent(50) ? Sql.optional(limit()) : Sql.EMPTY);
    }
    return Sql.of("$0$1$2", with, query.sql(), order);
  }

  /**
   * An UPDATE that stores some conditions, and on a second line the query that reads them.
   * ClickHouse computes all of an UPDATE or a DELETE, also what it is spared in a query.
   */
  Sql change() {
    Relation table = dice.pick(tables.subList(2, tables.size()));
    List<Sql> parts = new ArrayList<>(List.of(table.sql()));
    Schema.MARKS.forEach(
        _ -> parts.add(expressions.condition(Scope.of(dice, table.columns()), 3).sql()));
    List<String> holes = Schema.MARKS.stream().map(mark -> mark.replace('m', '$')).toList();
    String assignments =
        IntStream.range(0, holes.size())
            .mapToObj(index -> Schema.MARKS.get(index) + " = " + holes.get(index))
            .collect(Collectors.joining(", "));
    return Sql.twice(
        "UPDATE $0 SET "
            + assignments
            + "\nSELECT id, "
            + String.join(", ", Schema.MARKS)
            + " FROM $0",
        "SELECT id, " + String.join(", ", holes) + " FROM $0",
        parts.toArray(Sql[]::new));
  }

  /** Nothing is filtered, so both engines must compute every row. */
  private Sql mayOverflow() {
    return Sql.of(
        "SELECT integer1 " + dice.pick("+", "-", "*") + " $0 FROM $1",
        dice.percent(50)
            ? Sql.of(dice.pick("integer1", "k"))
            : Schema.extreme(dice, Kind.INTEGER).sql(),
        dice.pick(tables).sql());
  }

  private Sql commonTable() {
    Relation query = query(kinds(), List.of(), 1);
    String name = name("w");
    tables.addAll(Collections.nCopies(8, query.spelt(Sql.of(name))));
    return Sql.optional("WITH " + name + " AS ($0) ", query.sql());
  }

  String name(String prefix) {
    return prefix + ++names;
  }

  List<Kind> kinds() {
    return dice.several(1, 4, () -> Kind.any(dice));
  }

  /** A query inside another. */
  Relation query(List<Kind> kinds, List<Term> outer, int nesting) {
    Relation query = unordered(kinds, outer, nesting);
    return dice.percent(12) ? limited(query, limit()) : query;
  }

  /** A query of one column and at most one row. */
  Relation singleRow(Kind kind, List<Term> outer, int nesting) {
    if (dice.percent(30)) {
      return limited(select(List.of(kind), outer, nesting), " LIMIT 1");
    }
    Relation from = joins.from(outer, nesting, MOST_ROWS.get(nesting));
    Term value = aggregates.aggregate(kind, Scope.of(dice, from.columns()));
    return project("", List.of(value), filtered(from, outer, nesting).clauses, 1);
  }

  private Relation limited(Relation query, String limit) {
    Sql order = Sql.optional(" ORDER BY $0" + limit, sorted(query.columns()).frozen());
    return query.spelt(Sql.of("$0$1", query.sql(), order));
  }

  private Sql sorted(List<Term> keys) {
    return Sql.list(
        keys.stream().map(key -> Sql.of("$0" + Aggregates.direction(dice), key.sql())).toList());
  }

  private String limit() {
    return " LIMIT " + dice.between(1, 9) + dice.pick("", "", " OFFSET 1", " OFFSET 3");
  }

  private Relation unordered(List<Kind> kinds, List<Term> outer, int nesting) {
    if (!dice.percent(12)) {
      return select(kinds, outer, nesting);
    }
    Relation left = select(kinds, outer, Math.min(1, nesting));
    Relation right = query(kinds, outer, Math.min(1, nesting));
    List<Term> columns = new ArrayList<>();
    for (Term column : left.columns()) {
      Term other = right.columns().get(columns.size());
      columns.add(
          column.within(
              Math.max(column.bound(), other.bound()), Math.max(column.scale(), other.scale())));
    }
    String operator = dice.pick("UNION", "UNION", "INTERSECT", "EXCEPT") + dice.pick("", " ALL");
    Sql sql =
        Sql.of("$0 " + operator + " ($1)", left.sql(), right.sql())
            .or(List.of(left.sql(), right.sql()));
    return new Relation(sql, columns, List.of(), left.rows() + right.rows());
  }

  private Relation select(List<Kind> kinds, List<Term> outer, int nesting) {
    Relation from = joins.from(outer, nesting, MOST_ROWS.get(nesting));
    Input filtered = filtered(from, outer, nesting);
    if (dice.percent(8)) {
      Scope rows = Scope.of(dice, from.columns());
      return project(
          "",
          kinds.stream().map(kind -> aggregates.aggregate(kind, rows)).toList(),
          filtered.clauses,
          1);
    }
    boolean grouping = dice.percent(30);
    Input input = grouping ? grouped(filtered, from.columns(), outer, nesting) : filtered;
    if (dice.percent(15)) {
      input =
          windowed(
              input, grouping ? input.scope.withoutSubqueries() : Scope.of(dice, from.columns()));
    }
    Scope scope = input.scope;
    List<Term> values =
        kinds.stream().map(kind -> expressions.make(kind, scope, dice.between(0, 2))).toList();
    boolean distinct = dice.percent(12) && !kinds.contains(Kind.APPROXIMATE);
    return project(distinct ? "DISTINCT " : "", values, input.clauses, input.rows);
  }

  Relation project(String modifier, List<Term> values, Sql clauses, double rows) {
    List<Term> columns = new ArrayList<>();
    List<Sql> items = new ArrayList<>();
    for (Term value : values) {
      String name = name("c");
      columns.add(value.spelt(Sql.of(name)));
      items.add(Sql.of("$0 AS " + name, value.sql()));
    }
    Sql distinct = modifier.isEmpty() ? Sql.EMPTY : Sql.optional(modifier);
    return new Relation(
        Sql.of("SELECT $0$1$2", distinct, Sql.list(items), clauses), columns, List.of(), rows);
  }

  private Input filtered(Relation from, List<Term> outer, int nesting) {
    Scope scope = Scope.correlated(dice, from.columns(), outer, nesting);
    List<Term> conditions = new ArrayList<>();
    if (!outer.isEmpty() && dice.percent(85)) {
      conditions.add(expressions.link(from.columns(), outer));
    }
    if (dice.percent(conditions.isEmpty() ? 55 : 35)) {
      conditions.add(expressions.condition(scope, 2));
    }
    Sql where =
        conditions.stream()
            .reduce(
                (left, right) ->
                    Term.of(Kind.BOOL, dice.percent(85) ? "$0 AND $1" : "$0 OR $1", left, right))
            .map(condition -> Sql.optional(" WHERE $0", condition.sql()))
            .orElse(Sql.EMPTY);
    return new Input(scope, from.identity(), Sql.of(" FROM $0$1", from.sql(), where), from.rows());
  }

  private Input grouped(Input input, List<Term> columns, List<Term> outer, int nesting) {
    Scope rows = Scope.of(dice, columns);
    List<Term> plain = dice.several(1, 3, () -> dice.pick(columns)).stream().distinct().toList();
    // DuckDB loses the total of an empty correlated input.
    boolean sets = outer.isEmpty() && dice.percent(25);
    List<Term> keys = new ArrayList<>(plain);
    Term computed = expressions.make(Kind.any(dice), rows, 1);
    if (!sets && dice.percent(30) && computed.sql().weft().matches(".*r\\d+\\..*")) {
      keys.add(computed.spelt(computed.sql().frozen()));
    }
    Function<Kind, Optional<Term>> leaves =
        kind -> {
          if (sets && kind == Kind.INTEGER && dice.percent(25)) {
            return Optional.of(
                new Term(Sql.of("GROUPING($0)", dice.pick(plain).sql()), kind, 1, 0));
          }
          Optional<Term> key = dice.percent(55) ? Scope.pick(dice, keys, kind) : Optional.empty();
          return key.or(() -> Optional.of(aggregates.aggregate(kind, rows)));
        };
    Scope scope = new Scope(leaves, Scope.both(plain, outer), nesting);
    String grouping =
        sets
            ? dice.pick(
                "ROLLUP ($0)",
                "CUBE ($0)",
                "GROUPING SETS (($0), ($1), ())",
                "GROUPING SETS (($1), ($0))")
            : "$0";
    Sql list = Sql.list(Term.sqlOf(keys));
    Sql clauses =
        Sql.of(
            "$2 GROUP BY " + grouping + "$3",
            list.frozen(),
            plain.getLast().sql(),
            input.clauses,
            dice.percent(30)
                ? Sql.optional(" HAVING $0", expressions.condition(scope, 1).sql())
                : Sql.EMPTY);
    return new Input(scope, sets ? List.of() : keys, clauses, input.rows * (sets ? 8 : 1));
  }

  private Input windowed(Input input, Scope rows) {
    Function<Kind, Optional<Term>> leaves =
        kind ->
            dice.percent(65)
                ? Optional.of(aggregates.window(kind, rows, input.identity))
                : input.scope.leaves().apply(kind);
    Sql qualify = Sql.EMPTY;
    if (dice.percent(25)) {
      Term rank = aggregates.window(Kind.INTEGER, rows, input.identity);
      qualify =
          Sql.optional(
              " QUALIFY $0 " + expressions.comparison() + " " + dice.between(1, 3), rank.sql());
    }
    return new Input(
        new Scope(leaves, input.scope.visible(), input.scope.nesting()),
        input.identity,
        Sql.of("$0$1", input.clauses, qualify),
        input.rows);
  }
}
