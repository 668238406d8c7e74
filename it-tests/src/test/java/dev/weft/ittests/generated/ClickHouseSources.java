package dev.weft.ittests.generated;

import dev.weft.ittests.generated.ClickHouseTerm.Category;
import java.util.Collections;
import java.util.List;

/**
 * Makes FROM clauses. A join that picks one of several rows is made only where it has no choice.
 */
record ClickHouseSources(
    Dice dice,
    ClickHouseSchema schema,
    ClickHouseExpressions expressions,
    ClickHouseQueries queries) {
  /**
   * @param identity tells the rows apart; if it is empty, nothing does
   */
  record Source(Sql sql, List<ClickHouseTerm> columns, List<Sql> identity) {}

  /** A table without an alias, so that an alias of the SELECT can shadow its columns. */
  Source bare() {
    return new Source(
        Sql.of(dice.pick(ClickHouseSchema.TABLES)), schema.columns, List.of(Sql.of("id")));
  }

  Source from(int nesting) {
    if (dice.percent(12)) {
      return using();
    }
    Source from = item(nesting);
    for (int joins = 0; joins < 2 && dice.percent(joins == 0 ? 60 : 25); joins++) {
      from = dice.percent(60) ? join(from, item(nesting)) : picking(from);
    }
    if (dice.percent(10)) {
      String name = queries.name("e");
      return new Source(
          Sql.of(
                  "$0 " + dice.pick("", "LEFT ") + "ARRAY JOIN $1 AS " + name,
                  from.sql,
                  expressions.of(Category.LIST, from.columns, 1).sql())
              .or(List.of(from.sql)),
          Scope.both(from.columns, List.of(new ClickHouseTerm(name, Category.INTEGER))),
          List.of());
    }
    return from;
  }

  private Source item(int nesting) {
    if (nesting > 0 && dice.percent(25)) {
      ClickHouseQueries.Selected inner = queries.query(nesting - 1);
      return named(queries.parenthesizedOrShared(inner.sql()), "", inner.columns(), false);
    }
    return switch (dice.between(0, 15)) {
      case 0 -> named(Sql.of(ClickHouseSchema.VERSIONS), "", schema.columns, false);
      case 1 -> named(Sql.of(ClickHouseSchema.VERSIONS), " FINAL", schema.columns, true);
      case 2 -> named(Sql.of(ClickHouseSchema.VIEW), "", schema.columns, true);
      case 3 ->
          named(
              Sql.of("numbers(5)"),
              "",
              List.of(new ClickHouseTerm("number", Category.INTEGER)),
              false);
      default -> table();
    };
  }

  private Source table() {
    return named(Sql.of(dice.pick(ClickHouseSchema.TABLES)), "", schema.columns, true);
  }

  private Source named(Sql sql, String modifier, List<ClickHouseTerm> columns, boolean unique) {
    String name = queries.name("t");
    return new Source(
        Sql.of("$0 AS " + name + modifier, sql),
        columns.stream().map(column -> column.qualified(name)).toList(),
        unique ? List.of(Sql.of(name + ".id")) : List.of());
  }

  private Source join(Source left, Source right) {
    List<ClickHouseTerm> both = Scope.both(left.columns, right.columns);
    Sql on = link(left, right);
    if (dice.percent(35)) {
      on =
          Sql.of(
                  "$0 " + dice.pick("AND", "AND", "AND", "OR") + " $1",
                  on,
                  dice.percent(40)
                      ? link(left, right)
                      : expressions.condition(
                          dice.pick(List.of(left.columns, right.columns, both))))
              .or(List.of(on));
    }
    Sql joined =
        dice.percent(8)
            ? Sql.of("$0 CROSS JOIN $1", left.sql, right.sql)
            : Sql.of(
                "$0 " + dice.pick("", "", "", "GLOBAL ") + plainKind() + " JOIN $1 ON $2",
                left.sql,
                right.sql,
                on);
    return new Source(joined.or(List.of(left.sql, right.sql)), both, List.of());
  }

  private String plainKind() {
    return dice.pick("INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL");
  }

  private Sql link(Source left, Source right) {
    Category category =
        dice.percent(65)
            ? Category.INTEGER
            : dice.pick(
                List.of(
                    Category.TEXT,
                    Category.DAY,
                    Category.TIME,
                    Category.DECIMAL,
                    Category.FLOAT,
                    Category.FAMILY,
                    Category.LIST));
    int depth = dice.percent(25) ? 1 : 0;
    return Sql.of(
        "$0 " + (dice.percent(8) ? "IS NOT DISTINCT FROM" : "=") + " $1",
        expressions.of(category, left.columns, depth).sql(),
        expressions.of(category, right.columns, depth).sql());
  }

  private Source picking(Source left) {
    Source right = table();
    Sql id = right.identity.getFirst();
    Sql number = expressions.leaf(Category.INTEGER, left.columns).sql();
    List<ClickHouseTerm> both = Scope.both(left.columns, right.columns);
    boolean unique = !left.identity.isEmpty();
    return switch (dice.between(0, unique ? 6 : 3)) {
      case 0 ->
          joined(
              left, dice.pick("LEFT ANY", "LEFT SEMI"), right, Sql.of("$0 = $1", number, id), both);
      case 1 ->
          joined(
              left,
              dice.pick("LEFT ANY", "LEFT SEMI", "LEFT ANTI"),
              right,
              link(left, right),
              left.columns);
      case 2 ->
          joined(
              left, dice.pick("RIGHT SEMI", "RIGHT ANTI"), right, link(left, right), right.columns);
      case 3 ->
          joined(
              left,
              dice.pick("ASOF", "ASOF LEFT"),
              right,
              Sql.of(
                  "$0 = $1 AND toInt32($2) " + dice.pick(">=", ">", "<=", "<") + " toInt32($3)",
                  expressions.leaf(Category.INTEGER, left.columns).sql(),
                  expressions.leaf(Category.INTEGER, right.columns).sql(),
                  number,
                  id),
              both);
      case 4 ->
          joined(left, "INNER ANY", right, Sql.of("$0 = $1", left.identity.getFirst(), id), both);
      case 5 ->
          joined(
              left,
              dice.pick("RIGHT ANY", "RIGHT SEMI"),
              right,
              Sql.of(
                  "$0 = $1",
                  left.identity.getFirst(),
                  expressions.leaf(Category.INTEGER, right.columns).sql()),
              both);
      default -> joined(left, "LEFT ANTI", right, Sql.of("$0 = $1", number, id), both);
    };
  }

  private static Source joined(
      Source left, String kind, Source right, Sql on, List<ClickHouseTerm> determined) {
    return new Source(
        Sql.of("$0 " + kind + " JOIN $1 ON $2", left.sql, right.sql, on)
            .or(List.of(left.sql, right.sql)),
        determined,
        List.of());
  }

  private Source using() {
    Source left = table();
    Source right = table();
    List<String> names =
        dice.pick(
            List.of(List.of("k"), List.of("id"), List.of("s"), List.of("k", "d"), List.of("c")));
    List<ClickHouseTerm> merged =
        schema.columns.stream().filter(column -> names.contains(column.sql().weft())).toList();
    // The merged columns are listed often, so that they are picked often.
    List<ClickHouseTerm> often =
        Collections.nCopies(5, merged).stream().flatMap(List::stream).toList();
    return new Source(
        Sql.of(
            "$0 " + plainKind() + " JOIN $1 USING (" + String.join(", ", names) + ")",
            left.sql,
            right.sql),
        Scope.both(often, Scope.both(left.columns, right.columns)),
        List.of());
  }
}
