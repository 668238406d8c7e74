package dev.weft.ittests.generated;

import com.google.common.collect.Streams;
import dev.weft.ittests.generated.ClickHouseTerm.Category;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes one query in ClickHouse's dialect, whose answer is determined. */
final class ClickHouseQueries {
  private static final List<String> SETTINGS =
      List.of(
          "join_use_nulls = 1",
          "join_use_nulls = 1",
          "transform_null_in = 1",
          "final = 1",
          "session_timezone = 'America/Lima'",
          "group_by_use_nulls = 1",
          "cast_keep_nullable = 1",
          "aggregate_functions_null_for_empty = 1",
          "prefer_column_name_to_alias = 1",
          "count_distinct_implementation = 'uniq'",
          "max_threads = 1",
          "max_block_size = 5");

  /**
   * @param ordered whether the order of its rows is determined too
   */
  record Generated(Sql sql, boolean ordered) {}

  /** A query, and the names of its columns. */
  record Selected(Sql sql, List<ClickHouseTerm> columns) {}

  /** A SELECT before it is put together. */
  private record Body(List<ClickHouseTerm> items, Sql clauses) {}

  private final Dice dice;
  private final ClickHouseExpressions expressions;
  private final ClickHouseSources sources;
  private final List<Sql> shared = new ArrayList<>();
  private final int columnsOfTable;
  private int names;

  ClickHouseQueries(Dice dice, ClickHouseSchema schema) {
    this.dice = dice;
    columnsOfTable = schema.columns.size();
    expressions = new ClickHouseExpressions(dice, schema);
    sources = new ClickHouseSources(dice, schema, expressions, this);
  }

  /**
   * @param withSettings false for a user who may change none
   */
  Generated generate(boolean withSettings) {
    List<Sql> settings =
        new ArrayList<>(
            dice.several(0, 2, () -> dice.pick(SETTINGS)).stream()
                .distinct()
                .map(Sql::of)
                .toList());
    Generated query =
        switch (dice.between(0, 19)) {
          case 0, 1 -> new Generated(setOperation(1).sql, false);
          case 2 -> filled();
          case 3 -> new Generated(overOrderedRows(), false);
          default -> outermost(settings);
        };
    Sql with = shared.isEmpty() ? Sql.EMPTY : Sql.optional("WITH $0 ", Sql.list(shared));

    return new Generated(
        Sql.of(
            "$0$1$2",
            with,
            query.sql,
            settings.isEmpty() || !withSettings
                ? Sql.EMPTY
                : Sql.optional(" SETTINGS $0", Sql.list(settings))),
        query.ordered);
  }

  String name(String prefix) {
    return prefix + ++names;
  }

  /** A query as a table: in its place, or as a CTE. */
  Sql parenthesizedOrShared(Sql query) {
    if (dice.percent(70)) {
      return Sql.of("($0)", query);
    }
    String name = name("w");
    shared.add(Sql.of(name + " AS ($0)", query));
    return Sql.of(name);
  }

  Selected query(int nesting) {
    if (dice.percent(15)) {
      return setOperation(nesting);
    }
    Body body = body(nesting, false);
    Selected select = named(body);
    return dice.percent(25) && isSortable(body)
        ? new Selected(
            Sql.of("$0$1", select.sql, Sql.optional("$0$1", orderByAll(body), limit(body))),
            select.columns)
        : select;
  }

  private Generated outermost(List<Sql> settings) {
    Body body = body(2, true);
    // Without aliases, ClickHouse names the columns after their expressions.
    Sql select =
        dice.percent(50)
            ? named(body).sql
            : select(body.items.stream().map(ClickHouseTerm::sql).toList(), body);
    if (!isSortable(body) || dice.percent(50)) {
      return new Generated(select, false);
    }
    if (dice.percent(15)) {
      settings.add(Sql.of(dice.pick("limit = 3", "offset = 2")));
    }
    return new Generated(
        Sql.of(
            "$0$1$2",
            select,
            orderByAll(body),
            dice.percent(50) ? limit(body).or(List.of(Sql.EMPTY)) : Sql.EMPTY),
        true);
  }

  private static boolean isSortable(Body body) {
    return body.items.stream().allMatch(ClickHouseTerm::isKey);
  }

  /** Rows that tie in all columns are equal. */
  private Sql orderByAll(Body body) {
    return Sql.of(
        dice.percent(15)
            ? " ORDER BY ALL"
            : IntStream.rangeClosed(1, body.items.size())
                .mapToObj(position -> position + expressions.direction())
                .collect(Collectors.joining(", ", " ORDER BY ", "")));
  }

  private Sql limit(Body body) {
    return Sql.of(
        dice.pick(
            " LIMIT 5",
            " LIMIT 2, 4",
            " LIMIT 3 WITH TIES",
            " LIMIT 1 BY 1",
            " LIMIT 1, 2 BY " + body.items.size() + " LIMIT 7"));
  }

  private Selected named(Body body) {
    List<ClickHouseTerm> columns =
        body.items.stream().map(item -> new ClickHouseTerm(name("v"), item.category())).toList();
    return new Selected(
        select(
            Streams.zip(
                    body.items.stream(),
                    columns.stream(),
                    (item, column) -> Sql.of("$0 AS $1", item.sql(), column.sql()))
                .toList(),
            body),
        columns);
  }

  private Sql select(List<Sql> items, Body body) {
    return Sql.of(
        "SELECT $0$1$2",
        isSortable(body) && dice.percent(12) ? Sql.optional("DISTINCT ") : Sql.EMPTY,
        ClickHouseTerm.all(items),
        body.clauses);
  }

  private Body body(int nesting, boolean outermost) {
    boolean bare = dice.percent(20);
    ClickHouseSources.Source from = bare ? sources.bare() : sources.from(nesting);
    List<ClickHouseTerm> scope = from.columns();
    Sql clauses = Sql.of(" FROM $0$1", from.sql(), where(scope, nesting));
    List<ClickHouseTerm> items = new ArrayList<>();
    if (bare && outermost) {
      items.add(shadow());
    }
    if (dice.percent(45)) {
      return grouped(items, scope, clauses, outermost);
    }
    dice.several(1, 3, () -> expressions.any(scope, 2)).forEach(item -> items.add(droppable(item)));
    if (dice.percent(25)) {
      items.add(droppable(expressions.window(scope, from.identity())));
    } else if (dice.percent(10)) {
      items.add(
          droppable(
              new ClickHouseTerm(
                  Sql.of("arrayJoin($0)", expressions.of(Category.LIST, scope, 1).sql()),
                  Category.INTEGER)));
    } else if (nesting > 0 && dice.percent(15)) {
      // ClickHouse would name it after its value, or after a count of subqueries.
      Sql subquery = Sql.of("($0 AS " + name("q") + ")", dice.percent(50) ? scalar() : test(scope));
      items.add(droppable(new ClickHouseTerm(subquery, Category.OTHER)));
    }
    return new Body(items, clauses);
  }

  /** The rest of the SELECT then means this by the column's name. */
  private ClickHouseTerm shadow() {
    String alias =
        dice.pick(
            "k % 2 AS k",
            "n + 1 AS n", "upper(s) AS s", "toStartOfDay(ts) AS ts", "price * 2 AS price");
    return new ClickHouseTerm(Sql.of("(" + alias + ")"), Category.OTHER);
  }

  /** Shrinking may put a constant in its place. */
  private static ClickHouseTerm droppable(ClickHouseTerm item) {
    return new ClickHouseTerm(Sql.of("$0", item.sql()).or(List.of(Sql.of("'-'"))), item.category());
  }

  private Body grouped(
      List<ClickHouseTerm> given, List<ClickHouseTerm> scope, Sql clauses, boolean outermost) {
    List<ClickHouseTerm> keys = Scope.both(given, dice.several(0, 2, () -> expressions.key(scope)));
    List<ClickHouseTerm> aggregates = dice.several(1, 3, () -> expressions.aggregate(scope));
    List<ClickHouseTerm> after = Scope.both(keys, aggregates);
    List<ClickHouseTerm> items = new ArrayList<>(keys);
    // Without any aggregate, ClickHouse loses the row of an empty grouping set.
    items.add(aggregates.getFirst());
    aggregates.stream().skip(1).forEach(aggregate -> items.add(droppable(aggregate)));
    boolean totals = outermost && !keys.isEmpty() && dice.percent(18);
    if (dice.percent(30)) {
      items.add(droppable(expressions.any(after, 1)));
    } else if (!totals && dice.percent(15)) {
      items.add(droppable(expressions.window(after, List.of())));
    }
    Sql list = ClickHouseTerm.all(keys.stream().map(ClickHouseTerm::sql).toList());
    // A scope without a table has constants for keys, which ClickHouse pads only sometimes.
    boolean sets = scope.size() >= columnsOfTable;
    Sql grouping =
        keys.isEmpty()
            ? Sql.EMPTY
            : !sets
                ? Sql.of(" GROUP BY $0", list)
                : totals
                    ? Sql.of(" GROUP BY $0$1", list, Sql.optional(" WITH TOTALS"))
                    : Sql.of(
                            " GROUP BY "
                                + dice.pick(
                                    "$0",
                                    "$0",
                                    "$0",
                                    "$0",
                                    "ALL",
                                    "ROLLUP($0)",
                                    "$0 WITH CUBE",
                                    outermost
                                        ? "GROUPING SETS (($0), ($1), ())"
                                        : "GROUPING SETS (($0), ($1))"),
                            list,
                            keys.getLast().sql())
                        .or(List.of(Sql.of(" GROUP BY $0", list)));
    Sql having =
        dice.percent(25) ? Sql.optional(" HAVING $0", expressions.condition(after)) : Sql.EMPTY;
    return new Body(items, Sql.of("$0$1$2", clauses, grouping, having));
  }

  private Sql where(List<ClickHouseTerm> scope, int nesting) {
    if (dice.percent(45)) {
      return Sql.EMPTY;
    }
    Sql condition = expressions.condition(scope);
    if (nesting > 0 && dice.percent(35)) {
      Sql test = test(scope);
      condition =
          dice.percent(60)
              ? test
              : Sql.of("$0 " + dice.pick("AND", "OR") + " $1", condition, test)
                  .or(List.of(condition, test));
    }
    return Sql.optional(" WHERE $0", condition);
  }

  /** A condition with a subquery. */
  private Sql test(List<ClickHouseTerm> scope) {
    ClickHouseSources.Source inner = sources.bare();
    Sql from = Sql.of("FROM $0$1", inner.sql(), where(inner.columns(), 0));
    String in = dice.pick("IN", "IN", "NOT IN", "GLOBAL IN");
    Category category =
        dice.pick(List.of(Category.INTEGER, Category.INTEGER, Category.TEXT, Category.DAY));
    Sql value = expressions.of(category, scope, 1).sql();
    Sql member = expressions.of(category, inner.columns(), 1).sql();
    return switch (dice.between(0, 5)) {
      case 0 ->
          Sql.of(
              "($0 " + dice.pick("<", ">=", "=") + " $1)",
              expressions.leaf(Category.INTEGER, scope).sql(),
              scalar());
      case 1 -> Sql.of("(" + dice.pick("", "NOT ") + "EXISTS (SELECT 1 $0))", from);
      case 2 ->
          Sql.of(
              "(($0, $1) " + in + " (SELECT $2, k $3))",
              value,
              expressions.leaf(Category.INTEGER, scope).sql(),
              member,
              from);
      default -> Sql.of("($0 " + in + " (SELECT $1 $2))", value, member, from);
    };
  }

  private Sql scalar() {
    ClickHouseSources.Source inner = sources.bare();
    return dice.percent(25)
        ? Sql.of("(SELECT n FROM $0 WHERE id = " + dice.pick("2", "20") + ")", inner.sql())
        : Sql.of(
            "(SELECT $0 FROM $1$2)",
            expressions.aggregate(Category.INTEGER, inner.columns()).sql(),
            inner.sql(),
            where(inner.columns(), 0));
  }

  private Selected setOperation(int nesting) {
    List<Category> categories =
        dice.several(
            1,
            2,
            () ->
                dice.pick(
                    List.of(
                        Category.INTEGER,
                        Category.TEXT,
                        Category.DAY,
                        Category.DECIMAL,
                        Category.LIST,
                        Category.FAMILY,
                        Category.TIME)));
    List<Selected> sides =
        dice.several(
            2,
            2,
            () -> {
              ClickHouseSources.Source from = sources.from(nesting);
              return named(
                  new Body(
                      categories.stream()
                          .map(category -> expressions.of(category, from.columns(), 1))
                          .toList(),
                      Sql.of(" FROM $0$1", from.sql(), where(from.columns(), 0))));
            });
    String operator =
        dice.pick(
            "UNION ALL",
            "UNION ALL",
            "UNION DISTINCT",
            "INTERSECT",
            "EXCEPT",
            "INTERSECT DISTINCT",
            "EXCEPT DISTINCT");
    // A WITH or a SETTINGS around a bare set operation would belong to one operand.
    return new Selected(
        Sql.of(
                "SELECT * FROM (($0) " + operator + " ($1))",
                sides.getFirst().sql,
                sides.getLast().sql)
            .or(List.of(sides.getFirst().sql, sides.getLast().sql)),
        sides.getFirst().columns);
  }

  private Generated filled() {
    ClickHouseSources.Source from = sources.from(0);
    return new Generated(
        Sql.of(
            "SELECT toUInt8(ifNull($0, 0)) % 16 AS step, $1 AS total FROM $2 GROUP BY step ORDER BY step WITH FILL"
                + dice.pick("", " TO 12", " FROM 1 TO 9 STEP 2")
                + dice.pick("", "", " INTERPOLATE (total)")
                + dice.pick("", " LIMIT 6"),
            expressions.leaf(Category.INTEGER, from.columns()).sql(),
            expressions.aggregate(from.columns()).sql(),
            from.sql()),
        true);
  }

  /** What can tell the order of a subquery's rows. */
  private Sql overOrderedRows() {
    ClickHouseSources.Source from = sources.from(0);
    Sql sorted =
        Sql.of(
            "(SELECT $0 AS one, $1 AS other FROM $2 ORDER BY other"
                + expressions.direction()
                + ", one)",
            expressions.key(from.columns()).sql(),
            expressions.key(from.columns()).sql(),
            from.sql());
    return Sql.of(
        dice.pick(
            "SELECT one, groupArray(other), any(other) FROM $0 GROUP BY one",
            "SELECT groupArray(one), anyLast(other) FROM $0",
            "SELECT * FROM $0 LIMIT 2 BY one",
            "SELECT DISTINCT ON (one) * FROM $0",
            "SELECT *, row_number() OVER () FROM $0",
            "SELECT one FROM $0 LIMIT 4"),
        sorted);
  }
}
