package dev.weft.ittests.generated;

import com.google.common.collect.Maps;
import dev.weft.ittests.generated.ClickHouseTerm.Category;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Makes expressions, aggregates and window functions whose values do not depend on the order of
 * rows. In a template, {@code $} and a letter stand for an argument of the category in {@link
 * #LETTERS}.
 */
record ClickHouseExpressions(Dice dice, ClickHouseSchema schema) {
  private static final Pattern ARGUMENT = Pattern.compile("\\$([A-Z])");

  private static final Map<String, Category> LETTERS =
      Map.of(
          "I",
          Category.INTEGER,
          "F",
          Category.FLOAT,
          "M",
          Category.DECIMAL,
          "S",
          Category.TEXT,
          "D",
          Category.DAY,
          "T",
          Category.TIME,
          "B",
          Category.TRUTH,
          "L",
          Category.LIST,
          "C",
          Category.FAMILY);

  private static final Map<Category, String> CONSTANTS =
      Map.of(
          Category.INTEGER,
          "toInt16(2)",
          Category.FLOAT,
          "0.5",
          Category.DECIMAL,
          "toDecimal64('1.25', 2)",
          Category.TEXT,
          "'a'",
          Category.DAY,
          "toDate('2024-03-01')",
          Category.TIME,
          "toDateTime('2024-03-01 00:00:00')",
          Category.TRUTH,
          "true",
          Category.LIST,
          "[1, 3]");

  private static final Map<Category, List<String>> FUNCTIONS =
      templates(
          Map.of(
              Category.INTEGER,
                  """
          ($I + $I); ($I - $I); ($I * $I); ($I + 1); ($I % 3); intDiv($I, 2); negate($I); abs($I); toUInt8($I); toInt64($I)
          bitAnd($I, 6); length($S); length($L); $L[1]; arraySum($L); toYear($D); toHour($T); toYYYYMMDD($T); dateDiff('day', $D, $D)
          if($B, $I, $I); coalesce($I, 9); nullIf($I, 2); greatest($I, 2); multiIf($B, 1, $B, 300, NULL); toInt32OrZero($S)
          CASE $I WHEN 1 THEN 10 WHEN 2 THEN -20 END; ifNull($I, 0); CAST($I AS Nullable(Int32)); cityHash64($S); ($B + $B); toInt32($M)""",
              Category.FLOAT,
                  "($F + $F); ($F - 1); ($F / 4); abs($F); floor($F); (toUInt8($I) / 2); if($B, $F, 0.5); coalesce($F, 8)",
              Category.DECIMAL,
                  "($M + $M); ($M - 1); ($M * 3); ($M / 7); round($M, 1); negate($M); if($B, $M, $M); toDecimal64(toUInt8($I), 3)",
              Category.TEXT,
                  """
          concat($S, $S); ($S || '-'); upper($S); substring($S, 2); toString($I); toString($T); toString($M); toString($L)
          if($B, $S, 'no'); coalesce($S, '?'); nullIf($S, ''); replaceAll($S, 'a', 'bb'); formatDateTime($T, '%F %H')
          toLowCardinality($S); arrayStringConcat($L, '+')""",
              Category.DAY,
                  "toDate($T); ($D + 1); toStartOfMonth($D); toMonday($T); ($D - INTERVAL 1 QUARTER); addDays($D, toUInt8($I)); if($B, $D, $D)",
              Category.TIME,
                  "toStartOfHour($T); toStartOfDay($T); ($T + INTERVAL 90 MINUTE); toDateTime($D); toTimeZone($T, 'Asia/Tokyo'); toStartOfInterval($T, INTERVAL 15 MINUTE)",
              Category.TRUTH,
                  """
          ($I = $I); ($I < $I); ($I > 2); ($I != 1); ($I <= 300); ($I >= -1); ($I BETWEEN 1 AND 4); ($I > 1.5); ($I = '2')
          ($I IN (1, 2, 7)); ($I NOT IN (0, 3)); ($I IN (1, NULL)); ($I NOT IN (2, NULL)); (($I, $S) IN ((1, 'a'), (2, '')))
          ($F > 0.3); ($F = $I); ($F <= $F); ($M > 1); ($M = $M); ($M < toInt32($I)); ($S = 'a'); ($S < $S); ($S != ''); ($S LIKE 'a%'); ($S IN ('a', '12'))
          ($D >= '2024-03-01'); ($D = $D); ($D < $T); ($T < '2024-03-01 00:10:00'); ($T >= $T); has($L, $I); empty($L); arrayExists(e -> e > $I, $L)
          ($B AND $B); ($B OR $B); ($B OR $B); (NOT $B); xor($B, $B); ($I IS NULL); ($S IS NOT NULL); ($B = $B)""",
              Category.LIST,
                  "arrayMap(e -> e + 1, $L); arrayFilter(e -> e != 1, $L); arraySort($L); arrayConcat($L, [4]); range(toUInt8(ifNull($I, 0)) % 3); if($B, $L, [])",
              Category.OTHER,
                  "($I / 3); ($I, $S); sqrt(abs($F)); toFloat64($M); splitByChar(',', ifNull($S, '')); toTypeName($I); toTypeName($B); toTypeName($S)"));

  private static final Map<Category, List<String>> AGGREGATES =
      templates(
          Map.of(
              Category.INTEGER,
                  """
          count(); count(); count($I); count($S); countIf($B); count(DISTINCT $I); uniqExact($S, $D); uniq($I); uniqExactIf($T, $B)
          sum($I); sum($I); sumIf($I, $B); sumOrNull($I); sumDistinct($I); sumArray($L); sum($B); sumWithOverflow($I); min($I); max($I)
          maxIf($I, $B); minOrDefault($I); maxOrNullIf($I, $B); groupBitOr(toUInt8($I)); quantileExact(0.3)(toInt32($I)); uniqExactArray($L)
          finalizeAggregation(sumState($I));  count(*) FILTER (WHERE $B)""",
              Category.FLOAT, "sum($F); min($F); maxIf($F, $B)",
              Category.DECIMAL, "sum($M); max($M); minIf($M, $B)",
              Category.TEXT, "min($S); max($S); maxOrNull($S)",
              Category.DAY, "min($D); maxIf($D, $B)",
              Category.TIME, "min($T); max($T)",
              Category.TRUTH, "max($B); min($B)",
              Category.LIST,
                  "arraySort(groupArray($I)); arraySort(groupUniqArray($I)); sumForEach($L); arraySort(groupArrayArray($L)); arraySort(groupArrayIf($I, $B))",
              Category.OTHER,
                  "avg(toInt16($I)); avg($F); avgOrNull($M); median(toUInt8($I)); sumMap($L, $L); quantilesExact(0.1, 0.9)($F); sumCount(toInt8($I)); uniqExact($C); max($C)"));

  /** Peers share their value, so ties in the window's order do not matter. */
  private static final Map<Category, List<String>> OVER_PEERS =
      templates(
          Map.of(
              Category.INTEGER,
                  "rank(); dense_rank(); count(); sum($I); max($I); uniqExact($I); countIf($B); sumIf($I, $B)",
              Category.TEXT, "min($S)",
              Category.DECIMAL, "sum($M)",
              Category.OTHER, "avg($F)"));

  private static final Map<Category, List<String>> OVER_ROWS =
      templates(
          Map.of(
              Category.INTEGER,
                  "row_number(); lagInFrame($I); leadInFrame($I, 2); first_value($I); sum($I); nth_value($I, 2); count($S)",
              Category.TEXT, "last_value($S); any($S); lagInFrame($S, 1, 'none')",
              Category.LIST, "groupArray($I)"));

  private static Map<Category, List<String>> templates(Map<Category, String> lists) {
    return new EnumMap<>(
        Maps.transformValues(lists, list -> StoredType.split(list.replace("\n", "; "))));
  }

  /** Of any category. */
  ClickHouseTerm any(List<ClickHouseTerm> scope, int depth) {
    return dice.percent(45)
        ? dice.pick(scope)
        : of(dice.pick(List.copyOf(FUNCTIONS.keySet())), scope, depth);
  }

  ClickHouseTerm key(List<ClickHouseTerm> scope) {
    ClickHouseTerm term = any(scope, 1);
    return term.isKey() ? term : of(Category.INTEGER, scope, 1);
  }

  Sql condition(List<ClickHouseTerm> scope) {
    return dice.percent(12) && has(scope, Category.FAMILY)
        ? fill(
                "($C "
                    + dice.pick("=", "!=", "<", ">=")
                    + " "
                    + (dice.percent(30) ? "$C" : dice.pick(schema.family.literals))
                    + ")",
                Category.TRUTH,
                scope,
                0)
            .sql()
        : fill(dice.pick(FUNCTIONS.get(Category.TRUTH)), Category.TRUTH, scope, 1).sql();
  }

  ClickHouseTerm of(Category category, List<ClickHouseTerm> scope, int depth) {
    if (category == Category.OTHER && dice.percent(60)) {
      Category read = dice.pick(List.of(Category.FAMILY, Category.OPAQUE));
      if (has(scope, read)) {
        String function =
            dice.pick(read == Category.FAMILY ? schema.family.functions : schema.carriedFunctions);
        return new ClickHouseTerm(Sql.of("(" + function + ")", leaf(read, scope).sql()), category);
      }
    }
    boolean computed =
        category == Category.OTHER || (depth > 0 && (dice.percent(60) || !has(scope, category)));
    return computed && FUNCTIONS.containsKey(category)
        ? fill(dice.pick(FUNCTIONS.get(category)), category, scope, depth - 1)
        : leaf(category, scope);
  }

  ClickHouseTerm aggregate(List<ClickHouseTerm> scope) {
    return dice.percent(45) ? aggregate(Category.INTEGER, scope) : among(AGGREGATES, scope);
  }

  ClickHouseTerm aggregate(Category category, List<ClickHouseTerm> scope) {
    return call(dice.pick(AGGREGATES.get(category)), category, scope);
  }

  /**
   * @param identity tells the rows apart; if it is empty, nothing does
   */
  ClickHouseTerm window(List<ClickHouseTerm> scope, List<Sql> identity) {
    Sql partition =
        dice.percent(70) ? Sql.optional("PARTITION BY $0 ", key(scope).sql()) : Sql.EMPTY;
    Sql order = Sql.of("ORDER BY $0" + direction(), key(scope).sql());
    boolean byRows = !identity.isEmpty() && dice.percent(60);
    ClickHouseTerm call = among(byRows ? OVER_ROWS : OVER_PEERS, scope);
    Sql rest =
        byRows
            ? Sql.of(
                "$0, $1"
                    + dice.pick(
                        "",
                        " ROWS BETWEEN 1 PRECEDING AND 2 FOLLOWING",
                        " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"),
                order,
                ClickHouseTerm.all(identity))
            : dice.percent(70) ? order : Sql.EMPTY;
    return new ClickHouseTerm(
        Sql.of("$0 OVER ($1$2)", call.sql(), partition, rest), call.category());
  }

  String direction() {
    return dice.pick("", "", " DESC", " NULLS FIRST", " DESC NULLS FIRST");
  }

  ClickHouseTerm leaf(Category category, List<ClickHouseTerm> scope) {
    return has(scope, category)
        ? dice.pick(scope.stream().filter(term -> term.category() == category).toList())
        : new ClickHouseTerm(CONSTANTS.getOrDefault(category, "'a'"), category);
  }

  private static boolean has(List<ClickHouseTerm> scope, Category category) {
    return scope.stream().anyMatch(term -> term.category() == category);
  }

  private ClickHouseTerm among(Map<Category, List<String>> calls, List<ClickHouseTerm> scope) {
    Category category = dice.pick(List.copyOf(calls.keySet()));
    return call(dice.pick(calls.get(category)), category, scope);
  }

  /** Shrinking cannot put an argument in the place of such a call. */
  private ClickHouseTerm call(String template, Category category, List<ClickHouseTerm> scope) {
    return new ClickHouseTerm(
        fill(template, category, scope, dice.between(0, 1)).sql().or(List.of()), category);
  }

  private ClickHouseTerm fill(
      String template, Category category, List<ClickHouseTerm> scope, int depth) {
    List<ClickHouseTerm> arguments = new ArrayList<>();
    String numbered =
        ARGUMENT
            .matcher(template)
            .replaceAll(
                letter -> {
                  arguments.add(of(LETTERS.get(letter.group(1)), scope, depth));
                  return "\\$" + (arguments.size() - 1);
                });
    return new ClickHouseTerm(
        Sql.of(numbered, arguments.stream().map(ClickHouseTerm::sql).toArray(Sql[]::new))
            .or(
                arguments.stream()
                    .filter(argument -> argument.category() == category)
                    .map(ClickHouseTerm::sql)
                    .toList()),
        category);
  }
}
