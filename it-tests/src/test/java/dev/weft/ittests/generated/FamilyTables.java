package dev.weft.ittests.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Two small tables, {@code l} and {@code r}, with the same columns: a unique {@code id}, and {@code
 * c0}, {@code c1} and so on in types of one family.
 */
final class FamilyTables {
  static final int ROWS = 12;
  private static final int COLUMNS = 4;

  final Family family;
  final List<StoredType> types = new ArrayList<>();
  final List<String> weftStatements = new ArrayList<>();

  /** They make tables without an index, a bucket or a part. */
  final List<String> oracleStatements = new ArrayList<>();

  FamilyTables(Dice dice, Family family) {
    this.family = family;
    int first = dice.between(0, family.types.size() - 1);
    types.add(family.types.get(first).wrapped(dice));
    while (types.size() < COLUMNS) {
      int step = dice.percent(70) ? types.size() : dice.between(0, family.types.size());
      types.add(family.types.get((first + step) % family.types.size()).wrapped(dice));
    }
    add(dice, "l");
    add(dice, "r");
  }

  /** The last column is no key, so that UPDATE may set it. */
  static int updatable() {
    return COLUMNS - 1;
  }

  private void add(Dice dice, String table) {
    String create =
        IntStream.range(0, COLUMNS)
            .mapToObj(index -> "c" + index + " " + types.get(index).name())
            .collect(
                Collectors.joining(", ", "CREATE TABLE " + table + " (id Int32, ", ") ENGINE = "));
    int key = dice.between(0, updatable() - 1);
    String column = types.get(key).isCollection() ? "id" : "c" + key;
    weftStatements.add(
        create
            + "MergeTree ORDER BY %s SETTINGS allow_nullable_key = 1,  index_granularity = 2, distribution = %s"
                .formatted(
                    dice.pick("id", column),
                    dice.percent(10)
                        ? "'broadcast'"
                        : "'hash(" + column + ")', buckets = " + dice.pick("3", "6")));
    // Beside a DateTime, ClickHouse reads a Date in the time's zone, but a Date32 in the server's.
    oracleStatements.add(create.replace("Date32", "Date") + "Memory");
    String insert =
        IntStream.range(0, ROWS)
            .mapToObj(
                id ->
                    types.stream()
                        .map(type -> dice.pick(type.values()))
                        .collect(Collectors.joining(", ", "(" + id + ", ", ")")))
            .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", ""));
    weftStatements.add(insert);
    oracleStatements.add(insert);
  }
}
