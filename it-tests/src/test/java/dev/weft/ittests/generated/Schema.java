package dev.weft.ittests.generated;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A few small tables with their rows, and the statements that make them. Each table has a unique
 * {@code id} and a join key {@code k}.
 */
final class Schema {
  /** One type of Weft's, and its values that are out of the ordinary. */
  private record Type(String name, Kind kind, int scale, List<String> extremes) {
    Type(String name, Kind kind, int scale, String extremes) {
      this(name, kind, scale, List.of(extremes.split(",")));
    }
  }

  private record Column(String name, Type type, boolean nullable, List<String> values) {}

  private static final List<Type> TYPES =
      List.of(
          new Type("Int8", Kind.INTEGER, 0, "-128,127"),
          new Type("Int16", Kind.INTEGER, 0, "-32768,32767,256"),
          new Type("Int32", Kind.INTEGER, 0, "-2147483648,2147483647,-1"),
          new Type("Int64", Kind.INTEGER, 0, "-9223372036854775808,9223372036854775807,-1"),
          new Type("Int64", Kind.INTEGER, 0, "4294967296,9007199254740993,9007199254740992"),
          new Type("UInt8", Kind.INTEGER, 0, "128,255"),
          new Type("UInt16", Kind.INTEGER, 0, "32768,65535"),
          new Type("UInt32", Kind.INTEGER, 0, "2147483648,4294967295"),
          new Type("UInt64", Kind.DECIMAL, 0, "9223372036854775808,18446744073709551615"),
          new Type("Decimal(9, 2)", Kind.DECIMAL, 2, "9999999.99,-9999999.99,0.01"),
          new Type("Decimal(18, 3)", Kind.DECIMAL, 3, "999999999999999.999,-0.005,1.001"),
          new Type(
              "Decimal(38, 2)",
              Kind.DECIMAL,
              2,
              "18446744073709551615,-99999999999999999999999.99"),
          new Type("Float64", Kind.FLOAT, 2, "nan,inf,-inf,-0.0"),
          new Type("Float64", Kind.FLOAT, 2, "nan,-0.0,1e300,-1e300"),
          new Type("Float32", Kind.FLOAT, 2, "nan,inf,-0.0"),
          new Type(
              "String", Kind.TEXT, 0, "%,a_b,ÿ,\uffee,a text that is longer than sixteen bytes"),
          new Type("LowCardinality(String)", Kind.TEXT, 0, "%,NULL, a"),
          new Type("Date", Kind.DATE, 0, "1970-01-01,2149-06-06"),
          new Type("Date32", Kind.DATE, 0, "1900-01-01,1969-12-31,2299-12-31"),
          new Type("DateTime", Kind.TIME, 0, "1970-01-01 00:00:00,2106-02-07 06:28:15"),
          new Type(
              "DateTime64(3)", Kind.TIME, 0, "1969-12-31 23:59:59.999,2000-01-01 00:00:00.001"),
          new Type("Bool", Kind.BOOL, 0, "TRUE"));

  private static final List<Integer> SIZES = List.of(0, 1, 6, 9, 12, 16, 24, 40);

  /** Columns that only Weft's tables have, for UPDATE to keep the values of conditions in. */
  static final List<String> MARKS = List.of("m1", "m2", "m3", "m4", "m5", "m6", "m7", "m8");

  final List<Relation> tables = new ArrayList<>();
  final List<String> weftStatements = new ArrayList<>();
  final List<String> duckStatements = new ArrayList<>();
  private final Dice dice;

  Schema(Dice dice) {
    this.dice = dice;
    SIZES.forEach(rows -> addTable("t" + tables.size(), rows));
  }

  private void addTable(String name, int rows) {
    List<Column> columns = new ArrayList<>();
    List<String> ids = IntStream.range(0, rows).mapToObj(Integer::toString).toList();
    columns.add(new Column("id", type(Kind.INTEGER), false, ids));
    columns.add(column("k", Kind.INTEGER, rows, false));
    for (Kind kind : EnumSet.range(Kind.INTEGER, Kind.BOOL)) {
      columns.add(column(kind.name().toLowerCase(Locale.ROOT) + "1", kind, rows, dice.percent(50)));
    }
    Kind extra = Kind.any(dice);
    columns.add(column(extra.name().toLowerCase(Locale.ROOT) + "2", extra, rows, true));

    weftStatements.add(
        "CREATE TABLE %s (%s, %s) ENGINE = MergeTree ORDER BY %s SETTINGS %s"
            .formatted(
                name,
                joined(columns, column -> column.name + " " + weftType(column)),
                MARKS.stream()
                    .map(mark -> mark + " Nullable(Bool)")
                    .collect(Collectors.joining(", ")),
                dice.pick("id", "tuple()"),
                distribution(columns)));
    duckStatements.add(
        "CREATE TABLE %s (%s)"
            .formatted(
                name, joined(columns, column -> column.name + " " + column.type.kind.duckType)));
    if (rows > 0) {
      String insert =
          IntStream.range(0, rows)
              .mapToObj(row -> "(" + joined(columns, column -> literal(column, row)) + ")")
              .collect(
                  Collectors.joining(
                      ", ",
                      "INSERT INTO " + name + " (" + joined(columns, Column::name) + ") VALUES ",
                      ""));
      weftStatements.add(insert);
      duckStatements.add(insert);
    }
    List<Term> terms = columns.stream().map(Schema::term).toList();
    tables.add(new Relation(Sql.of(name), terms, List.of(terms.getFirst()), Math.max(1, rows)));
  }

  private String distribution(List<Column> columns) {
    String key = dice.pick("k", "k", "id", "k, text1", dice.pick(columns).name);
    return dice.percent(20)
        ? "distribution = 'broadcast'"
        : "distribution = '%s', buckets = %s"
            .formatted(
                dice.percent(20) ? "random" : "hash(" + key + ")",
                dice.pick("1", "3", "3", "3", "4"));
  }

  private Type type(Kind kind) {
    return dice.pick(TYPES.stream().filter(type -> type.kind == kind).toList());
  }

  private Column column(String name, Kind kind, int rows, boolean extreme) {
    Type type = type(kind);
    boolean nullable = dice.percent(55);
    int skew = dice.percent(25) ? 60 : 0;
    String frequent = ordinary(type);
    Supplier<String> value =
        () -> {
          if (nullable && dice.percent(20)) {
            return null;
          }
          if (extreme && dice.percent(30)) {
            return dice.pick(type.extremes);
          }
          return dice.percent(skew) ? frequent : ordinary(type);
        };
    return new Column(name, type, nullable, dice.several(rows, rows, value));
  }

  private String ordinary(Type type) {
    return type.name.startsWith("UInt")
        ? Kind.INTEGER.ordinary(dice).replace("-", "")
        : type.kind.ordinary(dice);
  }

  /** An extreme value, as a literal in a query. */
  static Term extreme(Dice dice, Kind kind) {
    Type type = dice.pick(TYPES.stream().filter(each -> each.kind == kind).toList());
    String value = dice.pick(type.extremes);
    Term literal = kind.literal(value);
    return kind == Kind.DECIMAL
        ? literal.within(literal.bound(), new BigDecimal(value).scale())
        : literal;
  }

  private static String weftType(Column column) {
    String name = column.type.name;
    if (!column.nullable) {
      return name;
    }
    return name.startsWith("Low") ? "LowCardinality(Nullable(String))" : "Nullable(" + name + ")";
  }

  private static String literal(Column column, int row) {
    String value = column.values.get(row);
    if (value == null) {
      return "NULL";
    }
    boolean bare = column.type.kind == Kind.INTEGER || column.type.kind == Kind.BOOL;
    return bare ? value : "'" + value + "'";
  }

  private static Term term(Column column) {
    Kind kind = column.type.kind;
    double bound =
        column.values.stream().filter(Objects::nonNull).mapToDouble(kind::bound).max().orElse(0);
    return new Term(Sql.of(column.name), kind, Math.max(1, bound), column.type.scale);
  }

  private static String joined(List<Column> columns, Function<Column, String> text) {
    return columns.stream().map(text).collect(Collectors.joining(", "));
  }
}
