package dev.weft.worker;

import static dev.weft.worker.TestWorkers.BOTH;
import static dev.weft.worker.TestWorkers.GATHER;
import static dev.weft.worker.TestWorkers.ONE;
import static dev.weft.worker.TestWorkers.blockRows;
import static dev.weft.worker.TestWorkers.collect;
import static dev.weft.worker.TestWorkers.receive;
import static dev.weft.worker.TestWorkers.sql;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.InsertStream;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.AggregateCall.Function;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.expression.WindowCall;
import dev.weft.plan.expression.WindowCall.Bound;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.RuntimeFilter;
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
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random joins, aggregations, sorts and windows on two workers, against DuckDB. */
class OperatorsTest {
  private static final int ROWS = 3000;
  private static final List<String> NAMES = List.of("id", "k", "b", "f", "s", "d", "u", "a", "t");
  private static final List<Type> TYPES =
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
  private static final int WIDTH = TYPES.size();
  private static final Type SUM = new Type.Decimal(38, 0).nullable();

  private static TestWorkers workers;
  private static Connection duck;
  private final Random random = new Random(7);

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

  @Test
  void joins() throws SQLException {
    for (int round = 0; round < 216; round++) {
      JoinKind kind = List.of(JoinKind.values()).get(round % JoinKind.values().length);
      List<PlanNode.JoinKey> keys = new ArrayList<>();
      StringBuilder on = new StringBuilder("true");
      for (int column : columns(new int[] {0, 1, 1, 1, 2, 3}[random.nextInt(6)])) {
        var key =
            new PlanNode.JoinKey(
                column <= 2 ? random.nextInt(3) : column, column, random.nextInt(3) == 0);
        keys.add(key);
        on.append(
            " AND l.%s %s r.%s"
                .formatted(
                    NAMES.get(key.probe()),
                    key.nullsMatch() ? "IS NOT DISTINCT FROM" : "=",
                    NAMES.get(column)));
      }
      Expression residual = null;
      if (random.nextBoolean()) {
        residual =
            new Expression.Call(
                Kernel.LESS, List.of(column(1, 0), column(1, WIDTH)), Types.BOOL.nullable());
        on.append(" AND l.k < r.k");
      }
      String left = "id < " + size(90);
      String right = "id >= 20 AND id < 20 + " + size(70);
      boolean filtered =
          !keys.isEmpty()
              && !keys.getFirst().nullsMatch()
              && EnumSet.of(
                      JoinKind.INNER,
                      JoinKind.SEMI,
                      JoinKind.RIGHT,
                      JoinKind.RIGHT_SEMI,
                      JoinKind.RIGHT_ANTI)
                  .contains(kind);
      Stage probe =
          new Stage(
              2,
              filtered
                  ? scan(
                      left + " AND ",
                      new SqlTemplate.KeyTest(
                          5, NAMES.get(keys.getFirst().probe()), keys.size() == 1))
                  : scan(left, ""),
              BOTH,
              new Stage.Output.Hash(keys.stream().map(PlanNode.JoinKey::probe).toList()));
      Stage build =
          new Stage(
              3,
              scan(right, ""),
              BOTH,
              new Stage.Output.Hash(keys.stream().map(PlanNode.JoinKey::build).toList()));
      String matchOfLeft = "EXISTS (FROM r WHERE " + on + ")";
      String matchOfRight = "EXISTS (FROM l WHERE " + on + ")";
      String query =
          switch (kind) {
            case INNER, LEFT, RIGHT, FULL ->
                "SELECT l.id, l.s, r.id, r.d, r.a FROM l " + kind + " JOIN r ON " + on;
            case SEMI -> "SELECT id, s FROM l WHERE " + matchOfLeft;
            case ANTI -> "SELECT id, s FROM l WHERE NOT " + matchOfLeft;
            case MARK -> "SELECT id, " + matchOfLeft + " FROM l";
            case RIGHT_SEMI -> "SELECT id, s FROM r WHERE " + matchOfRight;
            case RIGHT_ANTI -> "SELECT id, s FROM r WHERE NOT " + matchOfRight;
          };
      List<Integer> outputs =
          switch (kind) {
            case INNER, LEFT, RIGHT, FULL -> List.of(0, 4, WIDTH, WIDTH + 5, WIDTH + 7);
            case SEMI, ANTI -> List.of(0, 4);
            case MARK -> List.of(0, 2 * WIDTH);
            case RIGHT_SEMI, RIGHT_ANTI -> List.of(WIDTH, WIDTH + 4);
          };
      List<Type> types =
          outputs.stream()
              .map(index -> index == 2 * WIDTH ? Types.BOOL : TYPES.get(index % WIDTH).nullable())
              .toList();
      List<RuntimeFilter> filters =
          filtered ? List.of(new RuntimeFilter(5, 0, false, Long.MAX_VALUE)) : List.of();
      Stage join =
          new Stage(
              1,
              new PlanNode.HashJoin(
                  kind, receive(probe), receive(build), keys, residual, outputs, filters, types),
              BOTH,
              GATHER);
      check(
          "WITH l AS (FROM t WHERE %s), r AS (FROM t WHERE %s) %s".formatted(left, right, query),
          false,
          collect(join),
          join,
          probe,
          build);
    }
  }

  @Test
  void aggregatesInTwoPhases() throws SQLException {
    for (int round = 0; round < 60; round++) {
      List<Integer> keys = columns(round % 5);
      int any = columns(1).getFirst();
      Type anyType = TYPES.get(any).nullable();
      List<AggregateCall> calls =
          List.of(
              new AggregateCall(Function.COUNT, List.of(), null, Types.INT64),
              new AggregateCall(Function.COUNT, List.of(any), 8, Types.INT64),
              new AggregateCall(Function.SUM, List.of(2), null, SUM),
              new AggregateCall(Function.SUM, List.of(6), 8, SUM),
              new AggregateCall(Function.SUM, List.of(5), null, TYPES.get(5)),
              new AggregateCall(Function.SUM, List.of(3), null, TYPES.get(3)),
              new AggregateCall(Function.MIN, List.of(any), null, anyType),
              new AggregateCall(Function.MAX, List.of(any), 8, anyType));
      String where = "id < " + size(600);
      List<Integer> positions = IntStream.range(0, keys.size()).boxed().toList();
      Stage partial =
          new Stage(
              2,
              new PlanNode.Aggregate(scan(where, ""), keys, calls, true),
              BOTH,
              keys.isEmpty() ? GATHER : new Stage.Output.Hash(positions));
      List<AggregateCall> merging = new ArrayList<>();
      for (AggregateCall call : calls) {
        Function function =
            call.function() == Function.COUNT ? Function.SUM_OF_COUNTS : call.function();
        merging.add(
            new AggregateCall(function, List.of(keys.size() + merging.size()), null, call.type()));
      }
      Stage merged =
          new Stage(
              1,
              new PlanNode.Aggregate(receive(partial), positions, merging, false),
              keys.isEmpty() ? ONE : BOTH,
              GATHER);
      String query =
          ("SELECT %s count(*), count(%2$s) FILTER (t), sum(b), sum(u) FILTER (t), sum(d), sum(f), min(%2$s), max(%2$s) FILTER (t)"
                  + " FROM t WHERE %3$s GROUP BY ALL")
              .formatted(
                  keys.stream().map(key -> NAMES.get(key) + ",").collect(Collectors.joining()),
                  NAMES.get(any),
                  where);
      check(query, false, collect(merged), merged, partial);
    }
  }

  @Test
  void momentsMerge() throws SQLException {
    Type moments = new Type.Tuple(Collections.nCopies(6, Types.FLOAT64), List.of());
    Type real = Types.FLOAT64.nullable();
    PlanNode input =
        new PlanNode.Project(
            scan("true", ""),
            List.of(column(4, 0), cast(column(0, 0), real), cast(column(1, 0), real)));
    Stage partial =
        new Stage(
            1,
            new PlanNode.Aggregate(
                input,
                List.of(0),
                List.of(new AggregateCall(Function.MOMENTS, List.of(1, 2), null, moments)),
                true),
            BOTH,
            GATHER);
    PlanNode merged =
        new PlanNode.Aggregate(
            receive(partial),
            List.of(0),
            List.of(new AggregateCall(Function.MERGED_MOMENTS, List.of(1), null, moments)),
            false);
    List<Expression> fields = new ArrayList<>();
    for (int index = 0; index < 6; index++) {
      Expression field =
          new Expression.Call(
              Kernel.TUPLE_ELEMENT,
              List.of(
                  new Expression.ColumnReference(1, moments),
                  new Expression.Literal(Value.of(index), Types.INT64)),
              Types.FLOAT64);
      fields.add(
          index < 3
              ? field
              : new Expression.Call(Kernel.DIVIDE, List.of(field, fields.getFirst()), real));
    }
    check(
        "SELECT count(*)::DOUBLE, avg(id), avg(k), var_pop(id), var_pop(k), covar_pop(id, k) FROM t WHERE k IS NOT NULL GROUP BY s",
        false,
        new Stage(0, new PlanNode.Project(merged, fields), ONE, GATHER),
        partial);
  }

  @Test
  void sortsAndMerges() throws SQLException {
    for (int round = 0; round < 40; round++) {
      List<SortKey> order = total(order(random.nextInt(3)));
      Long limit = round % 2 == 0 ? (long) size(40) + 3 : null;
      String where = "id < " + (limit == null ? size(500) : ROWS);
      Stage sorted = new Stage(1, new PlanNode.Sort(scan(where, ""), order, limit), BOTH, GATHER);
      long count = limit == null ? ROWS : limit - 3;
      Stage merged =
          new Stage(
              0, new PlanNode.Limit(new PlanNode.Receive(1, order, TYPES), 3, count), ONE, GATHER);
      check(
          "FROM t WHERE %s %s LIMIT %d OFFSET 3".formatted(where, orderBy(order), count),
          true,
          merged,
          sorted);
    }
  }

  @Test
  void windows() throws SQLException {
    for (int round = 0; round < 60; round++) {
      List<Integer> partition = columns(random.nextInt(2));
      // ROWS frames and offsets are determined only under a total order; RANGE frames keep ties.
      boolean byRows = round % 2 == 0;
      SortKey byK = new SortKey(1, random.nextBoolean(), random.nextBoolean());
      List<SortKey> order = byRows ? total(order(1)) : List.of(byK);
      int low = random.nextInt(-30, 5);
      int high = Math.max(low, 0) + random.nextInt(30);
      int distance = random.nextInt(4);
      int direction = byK.descending() ? -1 : 1;
      List<Expression> columns =
          new ArrayList<>(IntStream.range(0, WIDTH).mapToObj(index -> column(index, 0)).toList());
      Expression key = cast(column(1, 0), Types.INT64.nullable());
      columns.addAll(
          List.of(
              key,
              plus(key, direction * low),
              plus(key, direction * high),
              number(distance),
              number(distance + 1)));
      int startKind = random.nextInt(4);
      int endKind = low > 0 ? 2 : random.nextInt(4);
      Bound current = byRows ? new Bound.Rows(0) : new Bound.Peer();
      var frame =
          new WindowCall.Frame(
              startKind == 0
                  ? new Bound.Unbounded()
                  : startKind == 1
                      ? current
                      : byRows ? new Bound.Rows(low) : new Bound.Range(WIDTH, WIDTH + 1),
              endKind == 0
                  ? new Bound.Unbounded()
                  : endKind == 1
                      ? current
                      : byRows ? new Bound.Rows(high) : new Bound.Range(WIDTH, WIDTH + 2));
      Map<String, WindowCall> calls = new LinkedHashMap<>();
      calls.put(
          "rank() OVER w", new WindowCall.Ranking(WindowCall.Rank.RANK, List.of(), Types.INT64));
      calls.put(
          "dense_rank() OVER w",
          new WindowCall.Ranking(WindowCall.Rank.DENSE_RANK, List.of(), Types.INT64));
      calls.put(
          "percent_rank() OVER w",
          new WindowCall.Ranking(WindowCall.Rank.PERCENT_RANK, List.of(), Types.FLOAT64));
      calls.put(
          "cume_dist() OVER w",
          new WindowCall.Ranking(WindowCall.Rank.CUME_DIST, List.of(), Types.FLOAT64));
      calls.put(
          "count(s) OVER f",
          new WindowCall.Aggregated(
              new AggregateCall(Function.COUNT, List.of(4), null, Types.INT64), frame));
      calls.put(
          "sum(b) FILTER (t) OVER f",
          new WindowCall.Aggregated(new AggregateCall(Function.SUM, List.of(2), 8, SUM), frame));
      calls.put(
          "max(s) OVER f",
          new WindowCall.Aggregated(
              new AggregateCall(Function.MAX, List.of(4), null, TYPES.get(4)), frame));
      if (byRows) {
        calls.put(
            "row_number() OVER w",
            new WindowCall.Ranking(WindowCall.Rank.ROW_NUMBER, List.of(), Types.INT64));
        calls.put(
            "ntile(" + (distance + 1) + ") OVER w",
            new WindowCall.Ranking(WindowCall.Rank.NTILE, List.of(WIDTH + 4), Types.INT64));
        calls.put(
            "lag(b, " + distance + ", id) OVER w",
            new WindowCall.Offset(2, WIDTH + 3, 0, true, false, TYPES.get(2)));
        calls.put(
            "lead(b, " + (distance + 1) + ", id IGNORE NULLS) OVER w",
            new WindowCall.Offset(2, WIDTH + 4, 0, false, true, TYPES.get(2)));
        calls.put(
            "nth_value(s, 2 IGNORE NULLS) OVER f",
            new WindowCall.ValueAt(4, 2, false, true, frame, TYPES.get(4)));
        calls.put(
            "last_value(d) OVER f", new WindowCall.ValueAt(5, 1, true, false, frame, TYPES.get(5)));
      }
      String where = "id < " + size(300);
      Stage scanned =
          new Stage(
              2,
              new PlanNode.Project(scan(where, ""), columns),
              BOTH,
              new Stage.Output.Hash(partition));
      PlanNode window =
          new PlanNode.Window(receive(scanned), partition, order, List.copyOf(calls.values()));
      List<Expression> shown =
          IntStream.concat(IntStream.of(0), IntStream.range(columns.size(), window.types().size()))
              .<Expression>mapToObj(
                  index -> new Expression.ColumnReference(index, window.types().get(index)))
              .toList();
      Stage windowed = new Stage(1, new PlanNode.Project(window, shown), BOTH, GATHER);
      String over =
          (partition.isEmpty() ? "" : "PARTITION BY " + NAMES.get(partition.getFirst()))
              + orderBy(order);
      String query =
          "SELECT id, %s FROM t WHERE %s WINDOW w AS (%s), f AS (%s %s BETWEEN %s AND %s)"
              .formatted(
                  String.join(", ", calls.keySet()),
                  where,
                  over,
                  over,
                  byRows ? "ROWS" : "RANGE",
                  startKind == 0
                      ? "UNBOUNDED PRECEDING"
                      : startKind == 1
                          ? "CURRENT ROW"
                          : Math.abs(low) + (low > 0 ? " FOLLOWING" : " PRECEDING"),
                  endKind == 0
                      ? "UNBOUNDED FOLLOWING"
                      : endKind == 1 ? "CURRENT ROW" : high + " FOLLOWING");
      check(query, false, collect(windowed), windowed, scanned);
    }
  }

  @Test
  void expandsUnitesAndFilters() throws SQLException {
    Stage copies = new Stage(2, scan("id < 9", ""), BOTH, Stage.Output.Broadcast.OF_ANY_SIZE);
    Stage spread = new Stage(3, scan("id < 50", ""), BOTH, new Stage.Output.Anywhere());
    PlanNode filtered =
        new PlanNode.Filter(
            new PlanNode.UnionAll(List.of(receive(copies), receive(spread)), TYPES), column(8, 0));
    Stage expanded =
        new Stage(
            1,
            new PlanNode.Expand(filtered, List.of(List.of(column(0, 0)), List.of(number(-1)))),
            BOTH,
            GATHER);
    check(
        "SELECT unnest([id, -1]) FROM (FROM t WHERE id < 9 UNION ALL FROM t WHERE id < 9 UNION ALL FROM t WHERE id < 50) WHERE t",
        false,
        collect(expanded),
        expanded,
        copies,
        spread);
  }

  private void check(String query, boolean ordered, Stage... stages) throws SQLException {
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

  private int size(int most) {
    return random.nextInt(8) == 0 ? random.nextInt(2) : random.nextInt(most);
  }

  private List<Integer> columns(int count) {
    return random.ints(0, WIDTH).distinct().limit(count).boxed().toList();
  }

  private List<SortKey> order(int count) {
    return columns(count).stream()
        .map(column -> new SortKey(column, random.nextBoolean(), random.nextBoolean()))
        .toList();
  }

  private static List<SortKey> total(List<SortKey> order) {
    return Stream.concat(order.stream(), Stream.of(new SortKey(0, true, false))).toList();
  }

  private static String orderBy(List<SortKey> order) {
    return order.stream()
        .map(
            key ->
                NAMES.get(key.column())
                    + (key.descending() ? " DESC" : "")
                    + (key.nullsFirst() ? " NULLS FIRST" : " NULLS LAST"))
        .collect(Collectors.joining(", ", " ORDER BY ", ""));
  }

  private static PlanNode scan(String where, Object more) {
    return new PlanNode.Scan(
        sql("SELECT * FROM ", new SqlTemplate.Table(1, false), " WHERE " + where, more),
        null,
        TYPES);
  }

  private static Expression column(int index, int offset) {
    return new Expression.ColumnReference(index + offset, TYPES.get(index));
  }

  private static Expression number(long value) {
    return new Expression.Literal(Value.of(value), Types.INT64);
  }

  private static Expression cast(Expression value, Type type) {
    return new Expression.Call(Kernel.CAST, List.of(value), type);
  }

  private static Expression plus(Expression value, int amount) {
    return new Expression.Call(Kernel.ADD, List.of(value, number(amount)), value.type());
  }
}
