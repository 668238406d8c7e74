package dev.weft.worker;

import static dev.weft.worker.TestWorkers.blockRows;
import static dev.weft.worker.TestWorkers.sql;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.InsertStream;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.Stage;
import java.nio.file.Path;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/**
 * A table of awkward values in real workers and in DuckDB, for tests that compare seeded plans with
 * its SQL.
 */
abstract class OperatorTestBase {
  static final int ROWS = 3000;
  static final List<String> NAMES = List.of("id", "k", "b", "f", "s", "d", "u", "a", "t");
  static final List<Type> TYPES =
      List.of(
          Types.INT64,
          Types.INT32.nullable(),
          Types.INT64.nullable(),
          Types.FLOAT64.nullable(),
          Types.STRING.nullable(),
          new Type.Decimal(38, 2).nullable(),
          Types.UINT64,
          new Type.Array(Types.INT32.nullable()),
          Types.BOOL.nullable());
  static final int WIDTH = TYPES.size();
  static final Type SUM = new Type.Decimal(38, 0).nullable();

  private static TestWorkers workers;
  private static Connection duck;
  final Random random = new Random(7);

  @BeforeAll
  static void load(@TempDir Path folder) throws SQLException {
    workers = new TestWorkers(folder);
    duck = DriverManager.getConnection("jdbc:duckdb:");
    Random random = new Random(1);
    List<String> rows = IntStream.range(0, ROWS).mapToObj(id -> row(id, random)).toList();
    try (Statement statement = duck.createStatement()) {
      statement.execute("SET threads = 1");
      statement.execute(
          "CREATE TABLE t (id BIGINT, k INT, b BIGINT, f DOUBLE, s TEXT, d DECIMAL(38, 2), u UBIGINT, a INT[], t BOOL)");
      statement.execute("INSERT INTO t VALUES " + String.join(",", rows));
    }
    for (int bucket = 0; bucket < 2; bucket++) {
      String name = BucketTables.qualifiedName(1, bucket);
      workers.execute(
          "CREATE TABLE "
              + name
              + " (id Int64, k Nullable(Int32), b Nullable(Int64), f Nullable(Float64),"
              + " s LowCardinality(Nullable(String)), d Nullable(Decimal(38, 2)), u UInt64, a Array(Nullable(Int32)),"
              + " t Nullable(Bool)) ENGINE = MergeTree ORDER BY id");
      int own = bucket;
      String values =
          IntStream.range(0, ROWS)
              .filter(id -> id % 2 == own)
              .mapToObj(rows::get)
              .collect(Collectors.joining(","));
      try (InsertStream insert =
          workers.engine.insert(EngineCall.internal(), "INSERT INTO " + name, "Values")) {
        insert.write(UTF_8.encode(values));
        insert.finish();
      }
    }
  }

  private static String row(int id, Random random) {
    return Stream.of(
            "" + id,
            pick(random, "NULL", "-1", "0", "" + random.nextInt(9), "" + random.nextInt(200)),
            pick(
                random,
                "NULL",
                "0",
                "" + random.nextInt(9),
                "" + Long.MAX_VALUE,
                "" + -7_000_000_007L * random.nextInt(50)),
            pick(
                random,
                "NULL",
                "'nan'",
                "'-0.0'",
                "0",
                "'inf'",
                "-2.5",
                random.nextInt(20) + ".25"),
            pick(random, "NULL", "''", "'é'", "'z'", "'a long prefix " + random.nextInt(30) + "'"),
            pick(
                random,
                "NULL",
                "'0.00'",
                "'-1.50'",
                "'-" + random.nextInt(1, 9) + "0000000000000000000000.01'",
                "'99999999999999999999.99'"),
            pick(
                random,
                "0",
                "18446744073709551615",
                "9223372036854775808",
                "" + random.nextInt(40)),
            pick(random, "[]", "[1]", "[1,NULL]", "[1,2]", "[" + random.nextInt(9) + "]"),
            pick(random, "NULL", "true", "false"))
        .collect(Collectors.joining(",", "(", ")"));
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  @AfterAll
  static void stop() throws SQLException {
    workers.close();
    duck.close();
  }

  void check(String query, boolean ordered, Stage... stages) throws SQLException {
    List<String> expected = new ArrayList<>();
    try (Statement statement = duck.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          Object value = result.getObject(column);
          row.add(
              value instanceof Double number
                  ? TestWorkers.text(number)
                  : value instanceof Array
                      ? result.getString(column).replace(" ", "")
                      : String.valueOf(value));
        }
        expected.add(row.toString());
      }
    }
    int blockRows = new int[] {1, 7, 64, 16_384}[random.nextInt(4)];
    for (String spilled : List.of("0", "1")) {
      List<String> actual =
          new ArrayList<>(
              workers.rows(blockRows(blockRows).with("mpp_force_spill", spilled), stages));
      if (!ordered) {
        Collections.sort(expected);
        Collections.sort(actual);
      }
      assertThat(actual)
          .as("%s, in blocks of %d, spilled: %s", query, blockRows, spilled)
          .isEqualTo(expected);
    }
  }

  int size(int most) {
    return random.nextInt(8) == 0 ? random.nextInt(2) : random.nextInt(most);
  }

  List<Integer> columns(int count) {
    return random.ints(0, WIDTH).distinct().limit(count).boxed().toList();
  }

  List<SortKey> order(int count) {
    return columns(count).stream()
        .map(column -> new SortKey(column, random.nextBoolean(), random.nextBoolean()))
        .toList();
  }

  static List<SortKey> total(List<SortKey> order) {
    return Stream.concat(order.stream(), Stream.of(new SortKey(0, true, false))).toList();
  }

  static String orderBy(List<SortKey> order) {
    return order.stream()
        .map(
            key ->
                NAMES.get(key.column())
                    + (key.descending() ? " DESC" : "")
                    + (key.nullsFirst() ? " NULLS FIRST" : " NULLS LAST"))
        .collect(Collectors.joining(", ", " ORDER BY ", ""));
  }

  static PlanNode scan(String where, Object more) {
    return new PlanNode.Scan(
        sql("SELECT * FROM ", new SqlTemplate.Table(1, false), " WHERE " + where, more),
        null,
        TYPES);
  }

  static Expression column(int index, int offset) {
    return new Expression.ColumnReference(index + offset, TYPES.get(index));
  }

  static Expression number(long value) {
    return new Expression.Literal(Value.of(value), Types.INT64);
  }

  static Expression cast(Expression value, Type type) {
    return new Expression.Call(Kernel.CAST, List.of(value), type);
  }
}
