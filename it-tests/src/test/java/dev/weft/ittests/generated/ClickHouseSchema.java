package dev.weft.ittests.generated;

import com.google.common.collect.Streams;
import dev.weft.ittests.generated.ClickHouseTerm.Category;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The tables and the view of one round. All have the same columns, in types that differ from table
 * to table. {@code id} is unique, but in {@link #VERSIONS} only under FINAL.
 */
final class ClickHouseSchema {
  static final String VERSIONS = "versions";
  static final String VIEW = "recent";

  /** The larger ones are named more than once, so that they are picked more often. */
  static final List<String> TABLES =
      List.of(
          "facts", "facts", "facts", "facts", "items", "items", "items", "codes", "codes",
          "vacant");

  private static final String SMALL = "0; 1; 2; 3; 4; 5; 7";

  private record Column(String name, Category category, List<StoredType> types) {
    Column(String name, Category category, String types, String values) {
      this(
          name,
          category,
          StoredType.split(types).stream().map(type -> new StoredType(type, values)).toList());
    }
  }

  private static final List<Column> COMMON =
      List.of(
          new Column("k", Category.INTEGER, "UInt8; Int32; Int32; UInt32; Int64; UInt64", SMALL),
          new Column(
              "n",
              Category.INTEGER,
              List.of(
                  new StoredType("Int8", SMALL + "; -1; 127; -128"),
                  new StoredType("UInt16", SMALL + "; 65535"),
                  new StoredType("Int32", SMALL + "; -3; 2147483647"),
                  new StoredType("Int64", SMALL + "; -2; 9223372036854775807"),
                  new StoredType("UInt64", SMALL + "; 18446744073709551615"),
                  new StoredType(
                      "Int128", SMALL + "; -5; '170141183460469231731687303715884105727'"),
                  new StoredType(
                      "UInt256", SMALL + "; '340282366920938463463374607431768211456'"))),
          new Column("f", Category.FLOAT, "Float32; Float64", "0; 1; 2; -1.5; 0.25; 2.5; 100"),
          new Column(
              "price",
              Category.DECIMAL,
              "Decimal(9, 2); Decimal(18, 4); Decimal(38, 2); Decimal(76, 10)",
              "0; 1; 2; -0.75; 19.99; 300.5"),
          new Column("s", Category.TEXT, "String", "''; 'a'; 'A'; 'ab'; 'a,b'; '12'; 'é'; 'it''s'"),
          new Column(
              "d",
              Category.DAY,
              "Date; Date; Date32",
              "'1999-12-31'; '2024-02-29'; '2024-03-01'; '2024-10-27'"),
          new Column(
              "ts",
              Category.TIME,
              "DateTime; DateTime('Europe/Oslo'); DateTime64(3); DateTime64(6, 'Asia/Kolkata')",
              "'2024-02-29 23:30:00'; '2024-03-01 00:00:00'; '2024-03-01 00:20:10'; '2024-10-27 12:00:00'"),
          new Column("flag", Category.TRUTH, "Bool; UInt8", "0; 1"),
          new Column(
              "list",
              Category.LIST,
              "Array(UInt8); Array(Int32); Array(Int64)",
              "[]; [0]; [1]; [1, 2]; [3, 1, 3]"));

  /** A type that workers only carry, and the expressions of {@code $0} that read it. */
  private record Carried(StoredType type, String functions) {
    Carried(String type, String values, String functions) {
      this(new StoredType(type, values), functions);
    }
  }

  private static final List<Carried> CARRIED =
      List.of(
          new Carried(
              "Variant(Int64, String)",
              "NULL; 1; 7; 'seven'",
              "variantType($0); variantElement($0, 'Int64'); toString($0); $0 IS NULL"),
          new Carried(
              "Dynamic",
              "NULL; 1; 'one'; 2.5",
              "dynamicType($0); dynamicElement($0, 'String'); toString($0)"),
          new Carried(
              "JSON",
              "'{}'; '{\"a\":1}'; '{\"a\":2,\"b\":{\"c\":\"x\"}}'",
              "toString($0); JSONAllPaths($0); toString($0.a)"),
          new Carried("Point", "(0, 0); (1.5, 2); (3, -1)", "$0.1; toString($0)"),
          new Carried("BFloat16", "0; 1; 2.5", "toFloat32($0); $0 > 1"),
          new Carried("Time", "'00:00:00'; '12:30:05'", "toInt32($0); toString($0)"),
          new Carried(
              "Array(Array(Nullable(String)))",
              "[]; [[]]; [['a', NULL], ['b']]",
              "length($0); toString(arrayFlatten($0))"),
          new Carried(
              "Map(String, Tuple(a Int8, b String))",
              "{}; {'x': (1, 'p')}; {'x': (2, ''), 'y': (3, 'q')}",
              "$0.keys; $0['x'].a; length($0)"));

  final Family family;
  final List<ClickHouseTerm> columns = new ArrayList<>();
  final List<String> carriedFunctions;

  /** The oracle's tables lack only the distribution. */
  final List<Sql> statements = new ArrayList<>();

  private final Dice dice;
  private final List<Column> declared = new ArrayList<>(COMMON);
  private final boolean hasBuckets;

  ClickHouseSchema(Dice dice, int round, boolean hasBuckets) {
    this.dice = dice;
    this.hasBuckets = hasBuckets;
    family = List.of(Family.values()).get(round % Family.values().length);
    Carried carried = CARRIED.get(round % CARRIED.size());
    carriedFunctions = StoredType.split(carried.functions);
    declared.add(
        new Column(
            "c",
            Category.FAMILY,
            List.of(dice.pick(family.types.stream().filter(StoredType::hasOneOrder).toList()))));
    declared.add(new Column("x", Category.OPAQUE, List.of(carried.type)));
    columns.add(new ClickHouseTerm("id", Category.INTEGER));
    declared.forEach(column -> columns.add(new ClickHouseTerm(column.name, column.category)));
    table("facts", 30, dice.pick("hash(id)", "hash(k)", "random"));
    table("items", 12, dice.pick("hash(id)", "hash(k)", "hash(s)"));
    table("codes", 4, "broadcast");
    table("vacant", 0, "hash(id)");
    table(VERSIONS, 18, "hash(id)");
  }

  static String createView(String database) {
    return "CREATE VIEW %1$s.%2$s AS SELECT * REPLACE (k + 1 AS k) FROM %1$s.facts WHERE k != 3"
        .formatted(database, VIEW);
  }

  private void table(String name, int rows, String distribution) {
    boolean versioned = name.equals(VERSIONS);
    List<StoredType> types =
        declared.stream()
            .map(
                column -> {
                  StoredType type = dice.pick(column.types);
                  return column.category == Category.OPAQUE
                          || distribution.equals("hash(" + column.name + ")")
                      ? type
                      : type.wrapped(dice);
                })
            .toList();
    // Parts of different partitions are never merged, so the old versions stay.
    String engine =
        versioned
            ? "ReplacingMergeTree(version) PARTITION BY version ORDER BY id"
            : "MergeTree "
                + dice.pick("ORDER BY id", "ORDER BY (k, id)", "PARTITION BY id % 2 ORDER BY s");
    String create =
        "CREATE TABLE %s (id %s, %s%s) ENGINE = %s SETTINGS allow_nullable_key = 1, index_granularity = 4"
            .formatted(
                name,
                dice.pick("UInt32", "UInt32", "Int64"),
                Streams.zip(
                        declared.stream(),
                        types.stream(),
                        (column, type) -> column.name + " " + type.name())
                    .collect(Collectors.joining(", ")),
                versioned ? ", version UInt8" : "",
                engine);
    String buckets = hasBuckets && !distribution.equals("broadcast") ? ", buckets = 3" : "";
    statements.add(Sql.twice(create + ", distribution = '" + distribution + "'" + buckets, create));
    if (rows > 0) {
      statements.add(
          Sql.of(
              IntStream.range(0, rows)
                  .mapToObj(
                      row ->
                          types.stream()
                              .map(type -> dice.pick(type.values()))
                              .collect(
                                  Collectors.joining(
                                      ", ",
                                      "(" + (versioned ? row % 10 : row) + ", ",
                                      versioned ? ", " + row / 10 + ")" : ")")))
                  .collect(Collectors.joining(", ", "INSERT INTO " + name + " VALUES ", ""))));
    }
  }
}
