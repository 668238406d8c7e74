package dev.weft.ittests.insert;

import static dev.weft.ittests.insert.InProcessNode.STRICT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Stopwatch;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.column.Columns;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.ckbridge.EngineCall;
import dev.weft.initiator.insert.RunningInsert;
import dev.weft.ittests.Eventually;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.plan.message.IngestRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An INSERT is stored whole or not at all, whatever interrupts it. */
class InsertCommitTest {
  private static InProcessNode node;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    node = new InProcessNode(folder);
  }

  @AfterAll
  static void stop() throws Exception {
    node.close();
  }

  @BeforeEach
  void createTable() {
    node.table("a UInt64", "distribution = 'hash(a)', buckets = 3");
  }

  @AfterEach
  void leavesNoStagingTable() throws Exception {
    Eventually.until("the staging tables are gone", () -> node.stagingTables().isEmpty());
  }

  @Test
  void routesRowsToTheirBucketsInLargeParts() {
    assertThat(interrupted(() -> {}).run().affected()).isEqualTo(2_000_000);
    String bucket = BucketFunction.sql(List.of(new Field("a", Types.UINT64)), 3);
    assertThat(
            node.rows(
                "count(), countIf(NOT endsWith(_table, '_' || toString("
                    + bucket
                    + "))), uniqExact(_table, _part)"))
        .containsExactly("2000000\t0\t3");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 100})
  void theLateSyncOfPartitionsLeavesBucketsThatSyncByThemselves(int partitions) throws Exception {
    node.define(
        "CREATE OR REPLACE TABLE t (a UInt64) PARTITION BY a % "
            + partitions
            + " SETTINGS buckets = 2");
    node.start(
            STRICT,
            "FORMAT Native",
            new ByteArrayInputStream(
                node.bytes("SELECT number AS a FROM numbers(600000)", "Native")))
        .run();
    assertThat(node.rows("count(), uniqExact(_partition_id)"))
        .containsExactly("600000\t" + partitions);
    assertThat(
            node.query(
                "SELECT name FROM system.tables WHERE engine_full LIKE '%fsync%' AND NOT startsWith(name, 'trial')"))
        .isEmpty();
    Eventually.until("no staging table is left", () -> node.stagingTables().isEmpty());
  }

  @Test
  void aLimitOfPartsRefusesAnInsertBeforeItsCommitOrNotAtAll() {
    node.define(
        "CREATE OR REPLACE TABLE t (a UInt64) PARTITION BY a SETTINGS buckets = 1, max_parts_in_total = 3");
    node.insert(STRICT, "VALUES (1), (2)");
    node.insert(STRICT, "VALUES (3), (4), (5)");
    assertThat(node.rows("count()")).containsExactly("5");

    assertThatThrownBy(() -> node.insert(STRICT, "VALUES (6)"))
        .hasMessageContaining("Too many parts (5)")
        .hasMessageNotContainingAny("committed", "weft_");
    assertThat(node.rows("a")).containsExactly("1", "2", "3", "4", "5");

    node.define("DELETE FROM t WHERE a > 4");
    node.define(
        "ALTER TABLE t DROP PARTITION 1, DROP PARTITION 2, DROP PARTITION 3, DROP PARTITION 5");
    node.insert(STRICT, "VALUES (6)");
    assertThat(node.rows("a")).containsExactly("4", "6");
  }

  @Test
  void manyPartsSlowAnInsertDownBeforeTheyRefuseIt() {
    node.table("a UInt64", "buckets = 1, parts_to_delay_insert = 2, parts_to_throw_insert = 4");
    node.engine.execute(
        EngineCall.internal(),
        "SYSTEM STOP MERGES " + BucketTables.qualifiedName(node.tableId(), 0));
    for (int parts = 0; parts < 4; parts++) {
      Stopwatch time = Stopwatch.createStarted();
      node.insert(STRICT, "VALUES (1)");
      assertThat(time.elapsed()).isGreaterThanOrEqualTo(Duration.ofMillis(500L * (parts - 1)));
      assertThat(node.rows("uniqExact(_part)")).containsExactly("" + (parts + 1));
    }
    assertThatThrownBy(() -> node.insert(STRICT, "VALUES (1)"))
        .hasMessageContainingAll("Too many parts (4)", "parts_to_throw_insert");
  }

  /** Its rows reach ClickHouse only after the commit, when it must be too late to fail. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        ") ORDER BY intDiv(1, a)",
        ") PARTITION BY toDate(s)",
        ", INDEX i intDiv(1, a) TYPE minmax) ORDER BY a",
        ", PROJECTION p (SELECT sum(intDiv(1, a)))) ORDER BY a",
        ") ORDER BY a TTL toDate(s) + INTERVAL 1 DAY",
        ") ENGINE = CollapsingMergeTree(a) ORDER BY s"
      })
  void aSmallInsertThatClickHouseWouldRefuseIsRefusedBeforeItsCommit(String definition) {
    node.define("CREATE OR REPLACE TABLE t (a Int8, s String" + definition);
    assertThatThrownBy(() -> node.insert(STRICT, "VALUES (0, 'no date')"))
        .hasMessageNotContainingAny("committed", "weft_");
    node.insert(STRICT, "VALUES (1, '2100-01-01')");
    assertThat(node.rows("a")).containsExactly("1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "DELETE FROM t WHERE a < 10 | 0",
        "ALTER TABLE t ADD COLUMN b Int8 DEFAULT 3, COMMENT COLUMN a 'x' | 1",
        "ALTER TABLE t DROP PARTITION tuple() | 0"
      })
  void aChangeInTheMiddleOfAnInsertLeavesItAlone(String change, int left) {
    node.insert(STRICT, "VALUES (1)");
    AtomicBoolean first = new AtomicBoolean(true);
    assertThat(
            interrupted(
                    () -> {
                      if (first.getAndSet(false)) {
                        node.define(change);
                      }
                    })
                .run()
                .affected())
        .isEqualTo(2_000_000);
    assertThat(node.rows("count()")).containsExactly("" + (2_000_000 + left));
  }

  @Test
  void aBrokenStreamLeavesNoRow() {
    RunningInsert insert =
        interrupted(
            () -> {
              throw new WeftException(ErrorCode.NETWORK_ERROR, "The client went away");
            });
    assertThatThrownBy(insert::run).hasMessageContaining("went away");
    assertThat(node.rows("count()")).containsExactly("0");
  }

  @Test
  void aCancelledInsertLeavesNoRow() {
    List<RunningInsert> running = new ArrayList<>();
    running.add(
        interrupted(
            () ->
                running
                    .getFirst()
                    .cancel(new WeftException(ErrorCode.QUERY_WAS_CANCELLED, "Killed"))));
    assertThatThrownBy(running.getFirst()::run).hasMessage("Killed");
    assertThat(node.rows("count()")).containsExactly("0");
  }

  @Test
  void anInsertThatLosesToTruncateFails() {
    assertThatThrownBy(interrupted(() -> node.define("TRUNCATE TABLE t"))::run)
        .hasMessageContaining("No row was written");
    assertThat(node.rows("count()")).containsExactly("0");
  }

  @Test
  void recoveryPublishesEachCommittedPartOnceAndDropsTheRest() {
    long table = node.tableId();
    String bucket = BucketTables.qualifiedName(table, 0);
    String first = node.open();
    String second = node.open();
    String committed = "weft_staging.v1_" + first + "_" + table + "_0";
    String open = "weft_staging.v1_" + second + "_" + table + "_0";
    assertThat(node.commit(first)).isEqualTo(CommitLog.Outcome.COMMITTED);
    Stream.of(
            "CREATE TABLE " + committed + " AS " + bucket,
            "CREATE TABLE " + open + " AS " + bucket,
            "INSERT INTO " + open + " SELECT 9",
            "INSERT INTO " + committed + " SELECT 1",
            // What a crash after ATTACH PARTITION leaves: one part, linked into both tables.
            "ALTER TABLE " + bucket + " ATTACH PARTITION ALL FROM " + committed,
            "INSERT INTO " + committed + " SELECT 2")
        .forEach(sql -> node.engine.execute(EngineCall.internal(), sql));

    node.recover().close();

    assertThat(node.rows("a")).containsExactly("1", "2");
    assertThat(node.commit(second)).isEqualTo(CommitLog.Outcome.ABORTED);
  }

  @Test
  void aNodePublishesByItselfWhenTheInitiatorFallsSilent() throws Exception {
    Block one = new Block(List.of(Columns.of(Types.UINT64, List.of(Value.of(7)))), 1);
    IngestRequest.Piece piece =
        new IngestRequest.Piece(
            0, 1, NativeWriter.toBytes(List.of(new Field("a", Types.UINT64)), one));
    String insert = node.open();
    node.transport
        .send(
            node.transport.address(),
            new IngestRequest.Stage(
                insert,
                node.tableId(),
                0,
                new IngestRequest.Rows(List.of("a"), "", List.of(piece)),
                0,
                true,
                0))
        .join();
    assertThat(node.rows("a")).isEmpty();
    assertThat(node.commit(insert)).isEqualTo(CommitLog.Outcome.COMMITTED);
    Eventually.until("the row is published", () -> node.rows("a").equals(List.of("7")));
  }

  /** An INSERT whose data, after enough rows to have staged some, runs the action and ends. */
  private static RunningInsert interrupted(Runnable action) {
    InputStream end =
        new ByteArrayInputStream(new byte[0]) {
          @Override
          public synchronized int read(byte[] buffer, int offset, int length) {
            action.run();
            return -1;
          }
        };
    InputStream rows =
        new ByteArrayInputStream(node.bytes("SELECT number AS a FROM numbers(2000000)", "Native"));
    return node.start(STRICT, "FORMAT Native\n", new SequenceInputStream(rows, end));
  }

  /** Nothing merges, so each commit leaves a part. */
  @Test
  void smallInsertsShareTheirParts() throws Exception {
    node.table("a UInt64, CONSTRAINT lucky CHECK a != 13", "buckets = 1");
    List<Future<Long>> counts;
    try (ExecutorService clients = Executors.newFixedThreadPool(50)) {
      counts =
          clients.invokeAll(
              IntStream.range(0, 500)
                  .<Callable<Long>>mapToObj(
                      row -> () -> node.insert(STRICT, "VALUES (" + row + ")"))
                  .toList());
    }
    assertThat(
            IntStream.range(0, 500).filter(row -> counts.get(row).state() != Future.State.SUCCESS))
        .containsExactly(13);
    // A part's name has the highest number of those that were merged into it.
    assertThat(node.rows("count(), sum(a), max(toUInt32(splitByChar('_', _part)[3])) < 125"))
        .containsExactly("499\t" + (499 * 250 - 13) + "\t1");
  }
}
