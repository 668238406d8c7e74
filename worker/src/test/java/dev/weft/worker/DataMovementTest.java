package dev.weft.worker;

import static dev.weft.worker.TestWorkers.BOTH;
import static dev.weft.worker.TestWorkers.GATHER;
import static dev.weft.worker.TestWorkers.ONE;
import static dev.weft.worker.TestWorkers.collect;
import static dev.weft.worker.TestWorkers.receive;
import static dev.weft.worker.TestWorkers.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.RuntimeFilter;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Rows on their way from scans, through exchanges and into ClickHouse, on 16 threads. Plain loops
 * give the expected sums.
 */
class DataMovementTest {
  private static final int ROWS = 200_000;
  private static final List<Type> TYPES =
      List.of(Types.INT64, Types.STRING.nullable(), Types.STRING);

  /** Both nodes give these rows. The second column comes in a dictionary. */
  private static final PlanNode ROWS_IN =
      new PlanNode.Scan(
          sql(
              "SELECT toInt64(number), toLowCardinality(if(number %% 7 = 0, NULL, toString(number %% 100))), toString(number) FROM numbers(%d)"
                  .formatted(ROWS)),
          null,
          TYPES);

  private static TestWorkers workers;

  @BeforeAll
  static void start(@TempDir Path folder) {
    workers = new TestWorkers(folder, 16);
  }

  @AfterAll
  static void stop() {
    workers.close();
  }

  static Stream<Stage.Output> outputs() {
    return Stream.of(
        new Stage.Output.Hash(List.of(0)),
        new Stage.Output.Hash(List.of(1)),
        Stage.Output.Broadcast.OF_ANY_SIZE,
        new Stage.Output.Anywhere());
  }

  /** ClickHouse gets an exchange's blocks undecoded, or through an operator's lanes. */
  @ParameterizedTest
  @MethodSource("outputs")
  void clickHouseGetsEveryRowOnce(Stage.Output output) {
    Stage source = new Stage(2, ROWS_IN, BOTH, output);
    Expression always = new Expression.Literal(Value.of(1), Types.BOOL);
    long copies = output instanceof Stage.Output.Broadcast ? 4 : 2;
    for (PlanNode input : List.of(receive(source), new PlanNode.Filter(receive(source), always))) {
      Stage summing =
          new Stage(
              1,
              new PlanNode.EngineQuery(
                  input,
                  sql(
                      "SELECT sum(c0 * ifNull(toInt64(c1), -3) + toInt64(c2)) FROM ",
                      new SqlTemplate.Input()),
                  List.of(Types.INT64)),
              BOTH,
              GATHER);
      TestWorkers.Result result = workers.run(Settings.DEFAULTS, collect(summing), summing, source);
      assertThat(sum(result))
          .isEqualTo(
              copies
                  * LongStream.range(0, ROWS)
                      .map(row -> row * (row % 7 == 0 ? -3 : row % 100) + row)
                      .sum());
      assertThat(
              result.reports().stream()
                  .filter(task -> task.task().stage() == 1)
                  .mapToLong(QueryReply.TaskReport::rowsReceived)
                  .sum())
          .isEqualTo(copies * ROWS);
    }
  }

  @Test
  void aForwardedScanArrivesInBlocksOfTheUsualSize() {
    Stage source =
        new Stage(
            1,
            new PlanNode.Scan(
                sql("SELECT toInt64(number) FROM numbers(" + ROWS + ")"),
                null,
                List.of(Types.INT64)),
            BOTH,
            GATHER);
    TestWorkers.Result result = workers.run(Settings.DEFAULTS, collect(source), source);
    assertThat(result.rows()).hasSize(2 * ROWS);
    assertThat(sum(result)).isEqualTo((long) ROWS * (ROWS - 1));
  }

  @Test
  void aNullThatThePlanForbidsIsNotForwarded() {
    Stage source =
        new Stage(
            1,
            new PlanNode.Scan(
                sql("SELECT nullIf(toInt64(number), 150000) FROM numbers(" + ROWS + ")"),
                null,
                List.of(Types.INT64)),
            BOTH,
            Stage.Output.Broadcast.OF_ANY_SIZE);
    assertThatThrownBy(() -> workers.run(Settings.DEFAULTS, collect(source), source))
        .hasMessageContaining("sent NULL");
  }

  /**
   * Each node has half of the build's keys: too many for a set together, or also alone, or few
   * enough.
   */
  @ParameterizedTest
  @CsvSource({"Int64, 110000", "Int64, 210000", "String, 5000", "UInt64, 5000"})
  void aRuntimeFilterDropsRowsBeforeTheShuffle(String typeName, int keysOfNode) {
    Type type = TypeParser.parse(typeName);
    String key = "to" + typeName + "(intHash64(%s))";
    int probeRows = 3 * keysOfNode;
    Stage keys =
        new Stage(
            3,
            new PlanNode.Scan(
                sql(
                    "SELECT %s FROM numbers(%d)"
                        .formatted(key.formatted("number * 20"), 2 * keysOfNode)),
                null,
                List.of(type)),
            ONE,
            new Stage.Output.Hash(List.of(0)));
    Stage probe =
        new Stage(
            2,
            new PlanNode.Scan(
                sql(
                    "SELECT toInt64(number), %s FROM numbers(%d) WHERE "
                        .formatted(key.formatted("number"), probeRows),
                    new SqlTemplate.KeyTest(0, key.formatted("number"), false)),
                null,
                List.of(Types.INT64, type)),
            ONE,
            new Stage.Output.Hash(List.of(1)));
    Stage joining =
        new Stage(
            1,
            new PlanNode.HashJoin(
                JoinKind.INNER,
                receive(probe),
                receive(keys),
                List.of(new PlanNode.JoinKey(1, 0, false)),
                null,
                List.of(0),
                List.of(new RuntimeFilter(0, 0, false, Long.MAX_VALUE)),
                List.of(Types.INT64)),
            BOTH,
            GATHER);
    TestWorkers.Result result =
        workers.run(Settings.DEFAULTS, collect(joining), joining, probe, keys);
    assertThat(sum(result))
        .isEqualTo(LongStream.range(0, probeRows).filter(row -> row % 20 == 0).sum());
    assertThat(
            result.reports().stream()
                .filter(task -> task.task().stage() == 2)
                .mapToLong(QueryReply.TaskReport::rowsSent)
                .sum())
        .isLessThan(probeRows / 4);
  }

  private static long sum(TestWorkers.Result result) {
    return result.rows().stream().mapToLong(Long::parseLong).sum();
  }
}
