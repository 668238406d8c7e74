package dev.weft.worker;

import static dev.weft.worker.TestWorkers.BOTH;
import static dev.weft.worker.TestWorkers.GATHER;
import static dev.weft.worker.TestWorkers.ONE;
import static dev.weft.worker.TestWorkers.await;
import static dev.weft.worker.TestWorkers.blockRows;
import static dev.weft.worker.TestWorkers.collect;
import static dev.weft.worker.TestWorkers.receive;
import static dev.weft.worker.TestWorkers.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.RuntimeFilter;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.Settings;
import dev.weft.worker.pipeline.Sink;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How queries start, stop and fail, and what they ask of ClickHouse. */
class WorkerServiceTest {
  private static final Settings DEFAULTS = Settings.DEFAULTS;
  private static final AggregateCall COUNT =
      new AggregateCall(AggregateCall.Function.COUNT, List.of(), null, Types.INT64);
  private static final PlanNode ENDLESS =
      scan("SELECT toInt64(number) FROM system.numbers", Types.INT64);
  private static final PlanNode SILENT =
      scan("SELECT toInt64(max(cityHash64(number))) FROM system.numbers", Types.INT64);

  private static TestWorkers workers;

  @BeforeAll
  static void start(@TempDir Path folder) {
    workers = new TestWorkers(folder);
  }

  @AfterAll
  static void stop() {
    workers.close();
  }

  @Test
  void aLimitStopsEveryStageThatFeedsIt() {
    Stage source =
        new Stage(
            2,
            new PlanNode.UnionAll(List.of(ENDLESS, SILENT), ENDLESS.types()),
            BOTH,
            new Stage.Output.Hash(List.of(0)));
    Stage middle = new Stage(1, receive(source), BOTH, GATHER);
    assertThat(
            workers.rows(
                DEFAULTS, alone(new PlanNode.Limit(receive(middle), 2, 5)), middle, source))
        .hasSize(5);
  }

  @Test
  void anEmptyBuildEndsTheProbeAndAnUnwantedJoinEndsItsBuild() {
    assertThat(workers.rows(DEFAULTS, alone(join(ENDLESS, numbers(0), List.of())))).isEmpty();
    assertThat(
            workers.rows(
                DEFAULTS, alone(new PlanNode.Limit(join(ENDLESS, SILENT, List.of()), 0, 0))))
        .isEmpty();
  }

  @Test
  void aCancelEndsRunningStatementsAndMayComeFirstOrTwice() {
    Stage source = new Stage(1, join(ENDLESS, SILENT, List.of()), BOTH, GATHER);
    QueryRequest.Run run = workers.request(DEFAULTS, collect(source), source);
    var replies = List.of(workers.send(0, run), workers.send(1, run));
    await(() -> workers.engine.openStreams() == 2);
    workers.cancel(run);
    workers.cancel(run);
    replies.forEach(reply -> assertThatThrownBy(reply::join).hasMessageContaining("cancelled"));
    workers.assertIdle();

    QueryRequest.Run late = workers.request(DEFAULTS, alone(ENDLESS));
    workers.cancel(late);
    assertThatThrownBy(workers.send(0, late)::join).hasMessageContaining("cancelled");
    workers.assertIdle();
  }

  @Test
  void theQueriesOfALostInitiatorEnd() {
    var reply = workers.send(0, workers.request(DEFAULTS, alone(ENDLESS)));
    await(() -> workers.workers.getFirst().reservedBytes() > 0);
    workers.workers.getFirst().nodeLost(workers.address(1));
    assertThat(reply).isNotDone();
    workers.workers.getFirst().nodeLost(workers.address(0));
    assertThatThrownBy(reply::join).hasMessageContaining("node-0 was lost");
    workers.assertIdle();
  }

  @Test
  void aQueryWaitsForItsCatalogVersion() {
    CompletableFuture<Void> applied = new CompletableFuture<>();
    workers.catalogApplied = applied;
    QueryRequest.Run run = workers.request(DEFAULTS, alone(numbers(1)));
    TestWorkers.Result result =
        workers.read(
            run,
            () -> {
              var reply = workers.send(0, run);
              assertThatThrownBy(() -> reply.get(100, TimeUnit.MILLISECONDS))
                  .isInstanceOf(TimeoutException.class);
              applied.complete(null);
              return List.of(reply);
            });
    assertThat(result.rows()).containsExactly("0");
  }

  @Test
  void pastItsLimitOfDiskTheQueryFailsAndTheNodeLives() {
    List<SortKey> order = List.of(new SortKey(0, false, false));
    for (PlanNode hungry :
        List.of(
            new PlanNode.Sort(ENDLESS, order, null),
            new PlanNode.Aggregate(ENDLESS, List.of(0), List.of(COUNT), false),
            new PlanNode.Window(ENDLESS, List.of(), order, List.of()),
            join(numbers(1), ENDLESS, List.of()))) {
      assertThatThrownBy(
              () ->
                  workers.rows(
                      DEFAULTS.with(Settings.MAX_SPILLED_BYTES.name(), "9000000"), alone(hungry)))
          .hasMessageContainingAll("cannot spill", "for_query is 9000000");
    }
    assertThat(workers.rows(DEFAULTS, alone(numbers(1)))).containsExactly("0");
  }

  @Test
  void topNAndPartialAggregationNeedLittleMemory() {
    PlanNode top = new PlanNode.Sort(numbers(7_000_000), List.of(new SortKey(0, false, false)), 2L);
    assertThat(workers.rows(DEFAULTS, alone(top))).containsExactly("0", "1");
    AggregateCall total =
        new AggregateCall(AggregateCall.Function.SUM_OF_COUNTS, List.of(1), null, Types.INT64);
    for (String key : List.of("number", "intDiv(number, 2)")) {
      PlanNode keys = scan("SELECT toInt64(" + key + ") FROM numbers(3000000)", Types.INT64);
      PlanNode partial = new PlanNode.Aggregate(keys, List.of(0), List.of(COUNT), true);
      assertThat(
              workers.rows(
                  DEFAULTS,
                  alone(new PlanNode.Aggregate(partial, List.of(), List.of(total), false))))
          .containsExactly("3000000");
    }
  }

  @Test
  void runtimeFiltersKeepRowsInClickHouse() {
    assertThat(scannedUnderFilter("toInt64(number * 7)", "toInt64(number * 70)", 20, Types.INT64))
        .isEqualTo(20);
    assertThat(scannedUnderFilter("toInt64(number)", "toInt64(number * 10)", 500, Types.INT64))
        .isEqualTo(500);
    assertThat(
            scannedUnderFilter(
                "toInt64(number * 1e10)", "toInt64(number * 1e11)", 500, Types.INT64))
        .isEqualTo(500);
    assertThat(scannedUnderFilter("toString(number)", "toString(number * 10)", 500, Types.STRING))
        .isEqualTo(500);
    assertThat(scannedUnderFilter("toDate(number)", "toDate(number * 10)", 100, Types.DATE))
        .isEqualTo(100);
    assertThat(
            scannedUnderFilter(
                "toDecimal64(number, 2)", "toDecimal64(number * 3, 2)", 9, new Type.Decimal(18, 2)))
        .isEqualTo(9);
    // A dense set is tested only as a range.
    assertThat(scannedUnderFilter("toInt64(number)", "toInt64(number * 2)", 500, Types.INT64))
        .isEqualTo(999);
  }

  /** The probe rows that one task reads of 10,000, of which one for each build row matches. */
  private static long scannedUnderFilter(
      String probeKey, String buildKey, int buildRows, Type type) {
    PlanNode probe =
        new PlanNode.Scan(
            sql(
                "SELECT " + probeKey + " FROM numbers(10000) WHERE ",
                new SqlTemplate.KeyTest(0, probeKey, true)),
            null,
            List.of(type));
    PlanNode build = scan("SELECT " + buildKey + " FROM numbers(" + buildRows + ")", type);
    TestWorkers.Result local =
        workers.run(
            DEFAULTS,
            alone(join(probe, build, List.of(new RuntimeFilter(0, 0, true, Long.MAX_VALUE)))));
    assertThat(local.rows()).hasSize(buildRows);

    // The second node gets its request only after the first has sent it a part.
    Stage probing = new Stage(2, probe, BOTH, new Stage.Output.Anywhere());
    Stage joining =
        new Stage(
            1,
            join(receive(probing), build, List.of(new RuntimeFilter(0, 0, false, Long.MAX_VALUE))),
            BOTH,
            GATHER);
    QueryRequest.Run run = workers.request(DEFAULTS, collect(joining), joining, probing);
    Executor later = CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS);
    TestWorkers.Result merged =
        workers.read(
            run,
            () ->
                List.of(
                    workers.send(0, run),
                    Sink.NOW.thenComposeAsync(_ -> workers.send(1, run), later)));
    assertThat(merged.rows()).hasSize(2 * buildRows);
    assertThat(merged.rowsScanned()).isEqualTo(2 * local.rowsScanned());
    return local.rowsScanned() - buildRows;
  }

  @Test
  void aScanBindsParametersPinsSettingsAndFallsBackToWideArithmetic() {
    PlanNode bound =
        new PlanNode.Scan(
            sql(
                "SELECT concat(",
                new SqlTemplate.Parameter(0),
                ", toString(getSetting('join_use_nulls')))"),
            null,
            List.of(Types.STRING));
    assertThat(workers.rows(DEFAULTS.with("join_use_nulls", "0"), alone(bound)))
        .containsExactly("o'clocktrue");
    String square =
        "SELECT toDecimal128(x * x, 0) FROM (SELECT toDecimal%d(number + 10000000000, 0) AS x FROM numbers(1))";
    PlanNode wide =
        new PlanNode.Scan(
            sql(square.formatted(64)),
            sql(square.formatted(128)),
            List.of(new Type.Decimal(38, 0)));
    assertThat(workers.rows(DEFAULTS, alone(wide))).containsExactly("100000000000000000000");
  }

  @Test
  void aScanRefusesUnplannedTypesAndNamesNoBucket() {
    assertThatThrownBy(() -> workers.rows(DEFAULTS, alone(scan("SELECT toUInt64(1)", Types.INT64))))
        .hasMessageContaining("sent UInt64 where the plan has Int64");
    assertThatThrownBy(
            () -> workers.rows(DEFAULTS, alone(scan("SELECT toInt64OrNull('')", Types.INT64))))
        .hasMessageContaining("sent NULL");
    PlanNode missing =
        new PlanNode.Scan(sql("SELECT 1 FROM ", new SqlTemplate.Table(1, false)), null, List.of());
    assertThatThrownBy(() -> workers.rows(DEFAULTS, alone(missing)))
        .hasMessageContaining("shop.items")
        .hasMessageNotContainingAny("weft_buckets", "t1_0");
  }

  @Test
  void clickHouseComputesColumnsInOrder() {
    for (int rows : new int[] {0, 50, 300_000}) {
      PlanNode sorted =
          new PlanNode.Sort(numbers(rows), List.of(new SortKey(0, true, false)), null);
      PlanNode project =
          new PlanNode.EngineProject(
              sorted,
              List.of(0),
              sql("SELECT toString(c0 + 1) FROM ", new SqlTemplate.Input()),
              List.of(Types.STRING));
      assertThat(workers.rows(blockRows(rows < 100 ? 1 : 1000), alone(project)))
          .isEqualTo(
              IntStream.range(0, rows)
                  .mapToObj(row -> (rows - row - 1) + "|" + (rows - row))
                  .toList());
    }
    PlanNode constant =
        new PlanNode.EngineProject(
            ENDLESS,
            List.of(),
            sql("SELECT 'x' FROM ", new SqlTemplate.Input()),
            List.of(Types.STRING));
    assertThat(workers.rows(DEFAULTS, alone(new PlanNode.Limit(constant, 0, 3))))
        .hasSize(3)
        .allMatch(row -> row.endsWith("|x"));
  }

  @Test
  void clickHouseQueriesATasksRows() {
    assertThat(workers.rows(DEFAULTS, alone(query(numbers(1_000_000), "uniqExact(c0 % 1000)", ""))))
        .containsExactly("1000");
    assertThat(workers.rows(DEFAULTS, alone(query(numbers(0), "count()", ""))))
        .containsExactly("0");
    assertThat(workers.rows(DEFAULTS, alone(query(ENDLESS, "toUInt64(c0)", " LIMIT 2"))))
        .hasSize(2);
    assertThatThrownBy(
            () ->
                workers.rows(
                    DEFAULTS, alone(query(ENDLESS, "sum(throwIf(c0 = 99999, 'boom'))", ""))))
        .hasMessageContaining("boom");
    PlanNode failing =
        scan("SELECT toInt64(throwIf(number = 99999, 'below')) FROM system.numbers", Types.INT64);
    assertThatThrownBy(() -> workers.rows(DEFAULTS, alone(query(failing, "count()", ""))))
        .hasMessageContaining("below");
  }

  private static PlanNode query(PlanNode input, String select, String rest) {
    return new PlanNode.EngineQuery(
        input,
        sql("SELECT " + select + " FROM ", new SqlTemplate.Input(), rest),
        List.of(Types.UINT64));
  }

  private static Stage alone(PlanNode root) {
    return new Stage(0, root, ONE, GATHER);
  }

  private static PlanNode scan(String text, Type type) {
    return new PlanNode.Scan(sql(text), null, List.of(type));
  }

  private static PlanNode numbers(int count) {
    return scan("SELECT toInt64(number) FROM numbers(" + count + ")", Types.INT64);
  }

  private static PlanNode join(PlanNode probe, PlanNode build, List<RuntimeFilter> filters) {
    return new PlanNode.HashJoin(
        JoinKind.INNER,
        probe,
        build,
        List.of(new PlanNode.JoinKey(0, 0, false)),
        null,
        List.of(0),
        filters,
        probe.types());
  }
}
