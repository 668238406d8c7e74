package dev.weft.worker;

import static dev.weft.worker.TestWorkers.GATHER;
import static dev.weft.worker.TestWorkers.ONE;
import static dev.weft.worker.TestWorkers.await;
import static dev.weft.worker.TestWorkers.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.expression.WindowCall;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Operators on several times the rows that their memory holds, against DuckDB. */
class SpillTest {
  private static final Settings TIGHT = Settings.DEFAULTS.with("max_memory_usage", "25000000");
  private static final Type NUMBER = Types.INT64.nullable();
  private static final List<SortKey> BY_VALUE = List.of(new SortKey(1, true, false));

  private static TestWorkers workers;

  /** Rows of a key {@code k} and a value {@code v}, in SQL that both engines read alike. */
  private record Generated(String key, int count) {
    PlanNode scan() {
      return new PlanNode.Scan(
          sql("SELECT toInt64(%s), toInt64(number) FROM numbers(%d)".formatted(key, count)),
          null,
          List.of(Types.INT64, Types.INT64));
    }

    String table() {
      return "(SELECT %s AS k, number AS v FROM range(%d) t(number))".formatted(key, count);
    }
  }

  @BeforeAll
  static void start(@TempDir Path folder) {
    workers = new TestWorkers(folder);
  }

  @AfterAll
  static void stop() {
    workers.close();
  }

  /**
   * Two thirds of the build side have one key, and the condition picks a row of any piece of it.
   */
  @ParameterizedTest
  @EnumSource
  void joinWithAHugeKey(JoinKind kind) throws SQLException {
    Generated left =
        new Generated("CASE WHEN number % 100000 = 7 THEN -1 ELSE number * 2 END", 400_000);
    Generated right = new Generated("CASE WHEN number % 3 = 0 THEN number ELSE -1 END", 900_000);
    Expression residual =
        new Expression.Call(
            Kernel.LESS,
            List.of(
                new Expression.ColumnReference(3, Types.INT64),
                new Expression.Call(
                    Kernel.MULTIPLY,
                    List.of(
                        new Expression.ColumnReference(1, Types.INT64),
                        new Expression.Literal(Value.of(2), Types.INT64)),
                    Types.INT64)),
            Types.BOOL);
    Expression condition =
        new Expression.Call(
            Kernel.OR,
            List.of(
                residual,
                new Expression.Call(
                    Kernel.LESS,
                    List.of(
                        new Expression.Literal(Value.of(300_000), Types.INT64),
                        new Expression.ColumnReference(0, Types.INT64)),
                    Types.BOOL)),
            Types.BOOL);
    // DuckDB would run an outer join with such a condition as a nested loop.
    String pairs =
        "SELECT l.v AS a, r.v AS b FROM l JOIN r ON l.k = r.k AND (r.v < l.v * 2 OR 300000 < l.k)";
    String matchOfLeft = "v IN (SELECT a FROM pairs)";
    String matchOfRight = "v IN (SELECT b FROM pairs)";
    String leftOver = " UNION ALL SELECT v, NULL FROM l WHERE NOT " + matchOfLeft;
    String rightOver = " UNION ALL SELECT NULL, v FROM r WHERE NOT " + matchOfRight;
    String query =
        switch (kind) {
          case INNER -> "FROM pairs";
          case LEFT -> "FROM pairs" + leftOver;
          case RIGHT -> "FROM pairs" + rightOver;
          case FULL -> "FROM pairs" + leftOver + rightOver;
          case SEMI -> "SELECT v FROM l WHERE " + matchOfLeft;
          case ANTI -> "SELECT v FROM l WHERE NOT " + matchOfLeft;
          case MARK -> "SELECT v, (" + matchOfLeft + ")::INT FROM l";
          case RIGHT_SEMI -> "SELECT v FROM r WHERE " + matchOfRight;
          case RIGHT_ANTI -> "SELECT v FROM r WHERE NOT " + matchOfRight;
        };
    List<Integer> outputs =
        switch (kind) {
          case INNER, LEFT, RIGHT, FULL -> List.of(1, 3);
          case SEMI, ANTI -> List.of(1);
          case MARK -> List.of(1, 4);
          case RIGHT_SEMI, RIGHT_ANTI -> List.of(3);
        };
    check(
        "WITH l AS %s, r AS %s, pairs AS MATERIALIZED (%s) %s"
            .formatted(left.table(), right.table(), pairs, query),
        new PlanNode.HashJoin(
            kind,
            left.scan(),
            right.scan(),
            List.of(new PlanNode.JoinKey(0, 0, false)),
            condition,
            outputs,
            List.of(),
            outputs.stream().map(column -> column == 4 ? Types.BOOL : NUMBER).toList()));
  }

  @Test
  void aggregation() throws SQLException {
    Generated rows = new Generated("number * 7919 % 1500007", 3_000_000);
    check(
        "SELECT k, count(*), max(v) FROM " + rows.table() + " GROUP BY k",
        new PlanNode.Aggregate(
            rows.scan(),
            List.of(0),
            List.of(
                new AggregateCall(AggregateCall.Function.COUNT, List.of(), null, Types.INT64),
                new AggregateCall(AggregateCall.Function.MAX, List.of(1), null, NUMBER)),
            false));
  }

  @Test
  void sort() throws SQLException {
    Generated rows = new Generated("number * 7919 % 1500007", 2_000_000);
    check(
        "FROM " + rows.table() + " ORDER BY k, v DESC LIMIT 1000 OFFSET 1234567",
        new PlanNode.Limit(
            new PlanNode.Sort(
                rows.scan(), List.of(new SortKey(0, false, false), BY_VALUE.getFirst()), null),
            1_234_567,
            1000));
  }

  @Test
  @Tag("full")
  @Tag("limits")
  void windowWithAHugePartition() throws SQLException {
    Generated rows =
        new Generated("CASE WHEN number % 10 = 0 THEN number % 1000 ELSE -1 END", 1_500_000);
    check(
        ("SELECT k, v, row_number() OVER w, count(*) OVER (PARTITION BY k), max(v) OVER (w ROWS BETWEEN 400000 PRECEDING AND 3 FOLLOWING)"
                + " FROM %s WINDOW w AS (PARTITION BY k ORDER BY v DESC)")
            .formatted(rows.table()),
        new PlanNode.Window(
            rows.scan(),
            List.of(0),
            BY_VALUE,
            List.of(
                new WindowCall.Ranking(WindowCall.Rank.ROW_NUMBER, List.of(), Types.INT64),
                new WindowCall.Aggregated(
                    new AggregateCall(AggregateCall.Function.COUNT, List.of(), null, Types.INT64),
                    new WindowCall.Frame(
                        new WindowCall.Bound.Unbounded(), new WindowCall.Bound.Unbounded())),
                new WindowCall.Aggregated(
                    new AggregateCall(AggregateCall.Function.MAX, List.of(1), null, NUMBER),
                    new WindowCall.Frame(
                        new WindowCall.Bound.Rows(-400_000), new WindowCall.Bound.Rows(3))))));
  }

  @Test
  void aCancelLeavesNoFile() {
    QueryRequest.Run run =
        workers.request(
            TIGHT,
            alone(
                new PlanNode.Sort(
                    new Generated("number", Integer.MAX_VALUE).scan(), BY_VALUE, null)));
    var reply = workers.send(0, run);
    await(() -> workers.openSpillFiles() > 0);
    assertThat(workers.spillFolder).as("what a crash would leave").isEmptyDirectory();
    workers.cancel(run);
    assertThatThrownBy(reply::join).hasMessageContaining("cancelled");
    workers.assertIdle();
  }

  @Test
  void aFolderThatCannotBeWrittenFailsTheQuery() throws IOException {
    Stage sort = alone(new PlanNode.Sort(new Generated("number", 1).scan(), BY_VALUE, null));
    Files.deleteIfExists(workers.spillFolder);
    Files.createFile(workers.spillFolder);
    try {
      assertThatThrownBy(() -> workers.rows(TIGHT.with("mpp_force_spill", "1"), sort))
          .hasMessageContaining("cannot spill to " + workers.spillFolder);
    } finally {
      Files.delete(workers.spillFolder);
    }
    assertThat(workers.rows(TIGHT.with("mpp_force_spill", "1"), sort)).containsExactly("0|0");
  }

  /** Compares the count of the rows, and the sum of a number that all of a row's values go into. */
  private static void check(String query, PlanNode plan) throws SQLException {
    List<String> columns =
        IntStream.range(0, plan.types().size()).mapToObj(index -> "c" + index).toList();
    String digest =
        "SELECT CAST(count(*) AS BIGINT), CAST(sum(%s) AS BIGINT) FROM "
            .formatted(
                columns.stream()
                    .map(column -> "coalesce(1 + " + column + " * 3, -5)")
                    .reduce((mixed, next) -> "(%s * %s + 1) %% 1000003".formatted(mixed, next))
                    .orElseThrow());
    TestWorkers.Result result =
        workers.run(
            TIGHT,
            alone(
                new PlanNode.EngineQuery(
                    plan,
                    sql(digest, new SqlTemplate.Input()),
                    List.of(Types.INT64, Types.INT64))));
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement();
        ResultSet expected =
            statement.executeQuery(
                digest + "(" + query + ") t(" + String.join(", ", columns) + ")")) {
      assertThat(expected.next()).isTrue();
      assertThat(result.rows()).containsExactly(expected.getLong(1) + "|" + expected.getLong(2));
    }
    assertThat(result.spilledBytes()).isGreaterThan(5_000_000);
  }

  private static Stage alone(PlanNode root) {
    return new Stage(0, root, ONE, GATHER);
  }
}
