package dev.weft.ittests.generated;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Makes statements about {@link FamilyTables}. ClickHouse's IN and join keys convert by other rules
 * than its {@code =}, and it pads with empty collections, so its side of a question says the same
 * in plain comparisons.
 */
record FamilyQuestions(Dice dice, FamilyTables tables, Predicate<String> oracleAnswers) {
  /** A statement costs more than its expressions do, so a select list has this many. */
  private static final int ITEMS = 8;

  /**
   * @param ordered whether the order of the rows is part of the answer
   * @param mayFail whether a failure is an answer too, which both must give
   */
  record Question(String kind, Sql sql, boolean ordered, boolean mayFail) {
    Question(String kind, Sql sql) {
      this(kind, sql, false, false);
    }
  }

  Question query() {
    return switch (dice.between(0, 11)) {
      case 0 -> new Question("filter", Sql.of("SELECT id FROM $0 WHERE $1", rows(), condition()));
      case 1, 2 ->
          new Question(
              "comparison",
              Sql.of("SELECT id, $1 FROM $0", rows(), items(this::anyCondition, "l")));
      case 3, 4 -> new Question("join", join());
      case 5 -> new Question("subquery", subquery());
      case 6, 7 -> new Question("key", key());
      case 8 ->
          new Question(
              "order",
              Sql.of(
                  "SELECT id, $1 FROM $0 ORDER BY $1"
                      + Aggregates.direction(dice)
                      + ", id"
                      + dice.pick("", " LIMIT 4"),
                  rows(),
                  sortable()),
              true,
              false);
      case 9 -> new Question("padding", padding());
      default ->
          tables.family == Family.NUMBERS && dice.percent(75)
              ? numberCast()
              : new Question(
                  "function",
                  Sql.of(
                      "SELECT id, $1 FROM $0",
                      rows(),
                      items(() -> dice.percent(25) ? choice() : function(column("")), "l")));
    };
  }

  /** A DELETE or an UPDATE of {@code l}. */
  Sql change() {
    Sql where = Sql.of("WHERE $0 AND id % 2 = " + dice.between(0, 1), condition());
    int column = FamilyTables.updatable();
    String value = dice.pick(tables.types.get(column).values());
    return value.startsWith("{") || dice.percent(65)
        ? Sql.twice("DELETE FROM l $0", "ALTER TABLE l DELETE $0", where)
        : Sql.of("ALTER TABLE l UPDATE c" + column + " = $1 $0", where, Sql.of(value));
  }

  /** The table; or its rows after a step that leaves the rest of the query to the workers. */
  private Sql rows() {
    return Sql.twice(dice.pick("l", "l", "(SELECT * FROM l ORDER BY id LIMIT 100) AS l"), "l");
  }

  private int index() {
    return dice.between(0, tables.types.size() - 1);
  }

  private Sql column(String table) {
    return Sql.of(table + "c" + index());
  }

  /** Where such text may be NULL or stands beside a number, ClickHouse reads what Weft refuses. */
  private boolean isTextAmongEnums(int index) {
    return tables.family == Family.ENUMS && tables.types.get(index).name().contains("String");
  }

  private Sql sortable() {
    int index = index();
    return Sql.of(tables.types.get(index).hasOneOrder() ? "c" + index : "id");
  }

  /** A select list, without what ClickHouse refuses. */
  private Sql items(Supplier<Sql> maker, String from) {
    return Sql.list(
        Scope.both(
            List.of(Sql.of("0")),
            dice.several(ITEMS, ITEMS, maker).stream()
                .filter(item -> isValid(item, from))
                .toList()));
  }

  private boolean isValid(Sql expression, String from) {
    return oracleAnswers.test("SELECT " + expression.oracle() + " FROM " + from);
  }

  private Sql condition() {
    return Stream.generate(this::anyCondition)
        .filter(condition -> isValid(condition, "l"))
        .findFirst()
        .orElseThrow();
  }

  /** One of two values, of which the second may be of another type, compared with the first. */
  private Sql choice() {
    int first = index();
    int second = index();
    // Of two Enums Weft keeps the names, and ClickHouse the numbers. Of two Maps it makes a
    // Variant, and it keeps the padding of a FixedString in a Tuple.
    boolean alike =
        isTextAmongEnums(first)
            || isTextAmongEnums(second)
            || Stream.of(first, second)
                .allMatch(
                    index -> tables.types.get(index).name().matches("(Map|Tuple).*|.*Enum.*"));
    return Sql.of(
        dice.pick("(CASE WHEN id < 6 THEN $0 ELSE $1 END = $0)", "(coalesce($0, $1) = $0)"),
        Sql.of("c" + first),
        Sql.of("c" + (alike ? first : second)));
  }

  private Sql literal() {
    return Sql.of(dice.pick(tables.family.literals));
  }

  private Sql function(Sql value) {
    return Sql.of(dice.pick(tables.family.functions), value);
  }

  private String comparison() {
    return dice.pick("=", "=", "=", "!=", "<", "<=", ">", ">=");
  }

  private Sql anyCondition() {
    Sql column = column("");
    String not = dice.pick("", "NOT ");
    return switch (dice.between(0, 9)) {
      case 0, 1, 2 -> Sql.of("($0 " + comparison() + " $1)", column, literal());
      case 3 -> Sql.of("($1 " + comparison() + " $0)", column, literal());
      case 4 ->
          Sql.twice(
              "($0 " + not + "IN ($1, $2))",
              "(" + not + "(identity($0 = $1) OR identity($0 = $2)))",
              column,
              literal(),
              literal());
      case 5 ->
          Sql.twice(
              "($0 " + not + "BETWEEN $1 AND $2)",
              "(" + not + "(identity($0 >= $1) AND identity($0 <= $2)))",
              column,
              literal(),
              literal());
      case 7 -> {
        String function = dice.pick(tables.family.functions);
        yield Sql.of(
            "(($0) " + comparison() + " ($1))",
            Sql.of(function, column),
            Sql.of(function, column("")));
      }
      case 6 ->
          Sql.twice(
              "(CASE $0 WHEN $1 THEN 1 ELSE 0 END = 1)", "coalesce($0 = $1, 0)", column, literal());
      default -> Sql.of("($0 " + comparison() + " $1)", column, column(""));
    };
  }

  private Sql link() {
    int left = index();
    return Sql.of("l.c" + left + " = r.c" + (dice.percent(40) ? left : index()));
  }

  private Sql join() {
    String start =
        "SELECT l.id, r.id FROM l "
            + dice.pick("INNER", "INNER", "LEFT", "RIGHT", "FULL")
            + " JOIN r ON ";
    return Sql.twice(start + "$0", start + "l.id * 0 = r.id * 0 AND identity($0)", link());
  }

  private Sql subquery() {
    String not = dice.pick("", "NOT ");
    String matched =
        "SELECT id FROM l WHERE id %sIN (SELECT l.id FROM l, r WHERE r.id < 4 AND identity(l.$0 = r.$1))";
    return dice.percent(50)
        ? Sql.twice(
            "SELECT id FROM l WHERE $0 IN (SELECT $1 FROM r WHERE id < 4)",
            matched.formatted(""),
            column(""),
            column(""))
        : Sql.twice(
            "SELECT id FROM l WHERE "
                + not
                + "EXISTS (SELECT 1 FROM r WHERE r.id < 4 AND l.$0 = r.$1)",
            matched.formatted(not),
            column(""),
            column(""));
  }

  private Sql key() {
    return Sql.of(
        dice.pick(
            "SELECT $1, count(), min(id) FROM $0 GROUP BY $1",
            "SELECT $1, $2, count() FROM $0 GROUP BY $1, $2",
            "SELECT DISTINCT $1 FROM $0",
            "SELECT count(DISTINCT $1), count($2), uniq($1) FROM $0",
            "SELECT id % 3, min($2), max($2) FROM $0 GROUP BY id % 3",
            "SELECT id, count(*) OVER (PARTITION BY $1), rank() OVER (ORDER BY $2) FROM $0",
            "SELECT $1 FROM $0 UNION DISTINCT SELECT $1 FROM r",
            "SELECT $1 FROM $0 EXCEPT DISTINCT SELECT $1 FROM r WHERE id < 3"),
        rows(),
        column(""),
        sortable());
  }

  private Sql padding() {
    String from = "l " + dice.pick("LEFT", "FULL") + " JOIN r ON l.id = r.id + 5";
    return Sql.of("SELECT l.id, $0 FROM " + from, items(this::padded, from));
  }

  private Sql padded() {
    int index = index();
    Sql column = Sql.of("r.c" + index);
    if (dice.percent(15) || isTextAmongEnums(index)) {
      return Sql.twice("$0 IS NULL", "r.id IS NULL OR $0 IS NULL", column);
    }
    Sql value =
        dice.percent(25)
            ? Sql.of("($0 " + comparison() + " $1)", column, literal())
            : function(column);
    return tables.types.getFirst().isCollection()
        ? Sql.twice("$0", "if(r.id IS NULL, NULL, $0)", value)
        : value;
  }

  /**
   * Weft rounds, and fails on what does not fit. ClickHouse does the same if it rounds first, goes
   * through text, and checks that the text comes back.
   */
  private Question numberCast() {
    int column = index();
    String from = tables.types.get(column).name();
    String to =
        dice.pick(
            Family.NUMBERS.types.stream()
                .map(StoredType::name)
                .filter(name -> name.matches(".*(Int|Decimal).*"))
                .toList());
    String scale = to.startsWith("Decimal") ? to.replaceAll(".*, |\\)", "") : "0";
    String exact =
        from.contains("Float")
            ? "toDecimal64($0, 3)"
            : from.contains("Bool") ? "toUInt8($0)" : "$0";
    return new Question(
        "cast",
        Sql.twice(
            "SELECT CAST($0 AS " + to + ") FROM $1 WHERE id = $2",
            ("SELECT if(throwIf(ifNull(toString(v), '') != ifNull(t, '')), NULL, v) FROM"
                    + " (SELECT toString(%s) AS t, CAST(t AS Nullable(%s)) AS v FROM l WHERE id = $2)")
                .formatted(
                    from.matches(".*(Float|Decimal).*")
                        ? "round(" + exact + ", " + scale + ")"
                        : exact,
                    to),
            Sql.of("c" + column),
            rows(),
            Sql.of(Integer.toString(dice.between(0, FamilyTables.ROWS - 1)))),
        false,
        true);
  }
}
