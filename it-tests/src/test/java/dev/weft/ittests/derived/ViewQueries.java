package dev.weft.ittests.derived;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes views over three small tables, and queries that those may or may not be able to answer. The
 * texts run in every dialect, but for ClickHouse's own aggregates.
 */
final class ViewQueries {
  static final List<String> TABLES =
      List.of(
          "CREATE TABLE facts (id Int32, shop Int32, item Nullable(Int64), day Date, size Nullable(Int16), price Decimal(9, 2), tag LowCardinality(String)) ENGINE = MergeTree ORDER BY id SETTINGS buckets = 3",
          "CREATE TABLE shops (shop_id Int32, city String, floor Nullable(Int8)) ENGINE = MergeTree ORDER BY shop_id SETTINGS distribution = 'broadcast'",
          "CREATE TABLE items (item_id Int32, color Nullable(String), weight UInt8) ENGINE = MergeTree ORDER BY item_id SETTINGS buckets = 1",
          "INSERT INTO facts SELECT number, cityHash64(number, 1) % 9, nullIf(cityHash64(number, 2) % 14, 13), toDate('2023-12-28') + cityHash64(number, 3) % 9, nullIf(toInt64(cityHash64(number, 4) % 9) - 2, 6), cityHash64(number, 5) % 900 / 4, char(97 + cityHash64(number, 6) % 4) FROM numbers(600)",
          "INSERT INTO shops SELECT number % 8, char(97 + number % 5), nullIf(number % 4, 3) FROM numbers(10)",
          "INSERT INTO items SELECT number % 12, nullIf(char(97 + number % 5), 'e'), number % 6 FROM numbers(15)");

  private enum Kind {
    NUMBER,
    TEXT,
    DATE
  }

  private record Key(String sql, Kind kind) {}

  /**
   * @param links the conditions that join the tables
   */
  private record Join(List<String> tables, List<List<String>> links, List<Key> keys) {}

  private static final List<Key> OF_FACTS =
      List.of(
          new Key("f.shop", Kind.NUMBER),
          new Key("f.size", Kind.NUMBER),
          new Key("f.tag", Kind.TEXT),
          new Key("f.day", Kind.DATE),
          new Key("year(f.day)", Kind.NUMBER),
          new Key("f.size + 1", Kind.NUMBER),
          new Key("f.item", Kind.NUMBER));
  private static final List<Key> OF_SHOPS =
      List.of(
          new Key("s.shop_id", Kind.NUMBER),
          new Key("s.city", Kind.TEXT),
          new Key("s.floor", Kind.NUMBER));
  private static final List<Key> OF_ITEMS =
      List.of(
          new Key("i.color", Kind.TEXT),
          new Key("i.weight", Kind.NUMBER),
          new Key("i.item_id", Kind.NUMBER));
  private static final List<Key> OF_TWIN =
      List.of(new Key("t.city", Kind.TEXT), new Key("t.shop_id", Kind.NUMBER));
  private static final List<String> TO_SHOPS = List.of("f.shop", "s.shop_id");
  private static final List<Join> JOINS =
      List.of(
          new Join(List.of("facts f"), List.of(), OF_FACTS),
          new Join(List.of("facts f", "shops s"), List.of(TO_SHOPS), both(OF_FACTS, OF_SHOPS)),
          new Join(
              List.of("facts f", "shops s", "items i"),
              List.of(TO_SHOPS, List.of("f.item", "i.item_id")),
              both(OF_FACTS, both(OF_SHOPS, OF_ITEMS))),
          new Join(
              List.of("facts f", "shops s", "shops t"),
              List.of(TO_SHOPS, List.of("s.floor", "t.floor")),
              both(OF_FACTS, both(OF_SHOPS, OF_TWIN))));

  private static final List<String> AGGREGATES =
      List.of(
          "count(*)",
          "count(f.size)",
          "sum(f.size)",
          "sum(f.price)",
          "sum(f.id)",
          "sum(f.price * 2)",
          "min(f.size)",
          "max(f.day)",
          "min(f.price)",
          "max(f.tag)",
          "avg(f.id)",
          "avg(f.size)",
          "count(DISTINCT f.size)",
          "count(DISTINCT f.shop)",
          "sum(CASE WHEN f.size > 1 THEN f.id END)");
  private static final List<String> OF_CLICKHOUSE =
      List.of(
          "sumIf(f.id, f.size > 1)",
          "countIf(f.tag = 'a')",
          "minIf(f.id, f.size > 4)",
          "uniqExact(f.id % 7, f.tag)",
          "quantileExact(f.id)",
          "uniq(f.id % 11)");

  private final Random random;
  private final List<String> aggregates;
  private final Join join;
  private final List<Key> keys;
  private final List<String> conditions;
  private final List<String> measures;
  private final boolean grouped;

  /** One view, by its seed. */
  ViewQueries(long seed, boolean clickHouse) {
    random = new Random(new SplittableRandom(seed).nextLong());
    aggregates = clickHouse ? both(AGGREGATES, OF_CLICKHOUSE) : AGGREGATES;
    join = pick(JOINS);
    grouped = join.tables().size() == 1 || random.nextInt(5) > 0;
    keys = some(join.keys(), grouped && random.nextInt(12) == 0 ? 0 : 2 + random.nextInt(4));
    conditions = Stream.generate(() -> condition(join.keys(), 1)).limit(random.nextInt(3)).toList();
    measures =
        grouped
            ? some(aggregates, 4 + random.nextInt(8))
            : List.of("f.id", "f.price", "f.size", "f.day", "f.tag", "f.shop");
  }

  String view() {
    List<String> stored =
        measures.stream()
            .map(measure -> measure.replaceFirst("^(uniq|quantileExact)\\(", "$1State("))
            .toList();
    return select(both(sql(keys), stored), conditions, grouped ? sql(keys) : List.of());
  }

  /** Mostly within the view, but each part may step outside it. */
  String query() {
    List<Key> usable = keys.isEmpty() || rarely() ? join.keys() : keys;
    List<String> filters = new ArrayList<>(conditions);
    if (!filters.isEmpty() && random.nextInt(3) == 0) {
      // Another bound, which may be narrower or wider.
      filters.set(
          0,
          Pattern.compile("(?<![-\\d'])\\b\\d\\b(?!')")
              .matcher(filters.getFirst())
              .replaceAll(_ -> "" + random.nextInt(7)));
    }
    if (!filters.isEmpty() && rarely()) {
      filters.removeLast();
    }
    Stream.generate(() -> condition(usable, 1))
        .limit(keys.isEmpty() && !rarely() ? 0 : random.nextInt(3))
        .forEach(filters::add);
    List<String> groups =
        sql(random.nextInt(4) == 0 || keys.isEmpty() ? keys : some(usable, random.nextInt(3)));
    if (!grouped && random.nextBoolean()) {
      return select(both(groups, some(measures, 2)), filters, List.of());
    }
    return select(
        both(groups, some(!grouped || rarely() ? aggregates : measures, 1 + random.nextInt(3))),
        filters,
        groups);
  }

  private String select(List<String> items, List<String> filters, List<String> groups) {
    List<String> all = new ArrayList<>(filters);
    join.links().forEach(link -> all.add(String.join(" = ", some(link, 2))));
    return IntStream.range(0, items.size())
            .mapToObj(index -> items.get(index) + " AS c" + index)
            .collect(Collectors.joining(", ", "SELECT ", " FROM "))
        + String.join(", ", some(join.tables(), join.tables().size()))
        + (all.isEmpty() ? "" : " WHERE " + String.join(" AND ", some(all, all.size())))
        + (groups.isEmpty() ? "" : " GROUP BY " + String.join(", ", groups));
  }

  private String condition(List<Key> among, int depth) {
    Key key = pick(among);
    return switch (random.nextInt(depth == 0 ? 7 : 10)) {
      case 0 ->
          key.sql()
              + pick(List.of(" IN (", " NOT IN ("))
              + constant(key)
              + ", "
              + constant(key)
              + ", "
              + constant(key)
              + ")";
      case 1 -> key.sql() + pick(List.of(" IS NULL", " IS NOT NULL"));
      case 2 -> key.sql() + " BETWEEN " + constant(key) + " AND " + constant(key);
      case 3 ->
          key.sql()
              + pick(List.of(" = ", " < "))
              + pick(among.stream().filter(other -> other.kind() == key.kind()).toList()).sql();
      case 7, 8 -> "(" + condition(among, 0) + " OR " + condition(among, 0) + ")";
      case 9 -> "NOT (" + condition(among, 0) + " AND " + condition(among, 0) + ")";
      default ->
          key.sql()
              + pick(List.of(" = ", " <> ", " < ", " <= ", " > ", " >= ", " >= "))
              + constant(key);
    };
  }

  private String constant(Key key) {
    return switch (key.kind()) {
      case NUMBER ->
          ""
              + (key.sql().startsWith("year")
                  ? 2023 + random.nextInt(2)
                  : rarely() ? 70_000 : random.nextInt(7));
      case TEXT -> "'" + (char) ('a' + random.nextInt(5)) + "'";
      case DATE -> "'2024-01-0" + (1 + random.nextInt(5)) + "'";
    };
  }

  private boolean rarely() {
    return random.nextInt(10) == 0;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private <T> List<T> some(List<T> choices, int count) {
    List<T> shuffled = new ArrayList<>(choices);
    Collections.shuffle(shuffled, random);
    return shuffled.subList(0, Math.min(count, shuffled.size()));
  }

  private static List<String> sql(List<Key> keys) {
    return keys.stream().map(Key::sql).toList();
  }

  private static <T> List<T> both(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
