package dev.weft.storage.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.catalog.store.EmbeddedZooKeeper;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.plan.message.IngestRequest;
import dev.weft.storage.disk.LocalDisk;
import dev.weft.storage.parts.Attempt;
import dev.weft.storage.parts.CommitOrder;
import dev.weft.storage.parts.EngineTable;
import dev.weft.storage.parts.Publication;
import dev.weft.storage.snapshot.Timeline;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What a crash leaves at each step of the write path is published exactly once by the next start.
 */
class RecoveryTest {
  private static final List<Field> FIELDS = List.of(new Field("a", Types.INT64));

  @TempDir static Path folder;
  private static EmbeddedZooKeeper zooKeeper;
  private static ZooKeeperCluster cluster;
  private static EmbeddedEngine engine;
  private static CommitLog log;

  private LocalDisk disk;
  private Table table;
  private EngineTable bucket;

  @BeforeAll
  static void start() {
    zooKeeper = EmbeddedZooKeeper.start(folder.resolve("zookeeper"), "127.0.0.1", 0);
    cluster = ZooKeeperCluster.connect(zooKeeper.connectString());
    cluster.store().update(draft -> draft.addNode("node", "node"));
    engine = EmbeddedEngine.open(folder.resolve("engine"), 2L << 30, 2);
    log = new CommitLog(cluster.curator());
  }

  @AfterAll
  static void stop() {
    engine.close();
    cluster.close();
    zooKeeper.close();
  }

  /** Its partitions are the remainders by 3. */
  @BeforeEach
  void createTable() {
    disk = new LocalDisk(folder, folder.resolve("engine"), engine, cluster);
    var _ = new Timeline(engine);
    table =
        cluster
            .store()
            .update(
                draft ->
                    draft.put(
                        new Table(
                            draft.newTableId(),
                            "default",
                            "t",
                            List.of(),
                            "MergeTree",
                            "(a Int64) ENGINE = MergeTree PARTITION BY a % 3 ORDER BY a",
                            List.of("a"),
                            new Distribution.Random(1))))
            .table("default", "t");
    bucket = EngineTable.bucket(engine, table.id(), 0);
    engine.execute(EngineTable.CALL, "CREATE TABLE " + bucket + " " + table.definition());
    engine.execute(EngineTable.CALL, "INSERT INTO " + bucket + " VALUES (0), (1)");
  }

  @AfterEach
  void closeDisk() {
    disk.close();
  }

  @Test
  void loggedRowsCountIfTheLogOrZooKeeperSaysSo() {
    disk.markCommitted(table.id(), new CommitOrder(5, append(10)));
    commit(append(11), 6);
    append(12);
    assertThat(restart()).containsExactly(0L, 1L, 10L, 11L);
    assertThat(logFile()).doesNotExist();
  }

  @Test
  void halfARecordAtTheEndIsIgnored() throws IOException {
    commit(append(10), 5);
    long whole = Files.size(logFile());
    append(11);
    try (FileChannel file = FileChannel.open(logFile(), StandardOpenOption.WRITE)) {
      file.truncate(whole + 20);
    }
    assertThat(restart()).containsExactly(0L, 1L, 10L);
  }

  @Test
  void aPublicationThatReachedSomePartitionsIsFinishedEvenAfterMerges() {
    CommitOrder commit = new CommitOrder(5, append(9, 10, 11));
    disk.markCommitted(table.id(), commit);
    Attempt.Mark mark =
        new Attempt.Mark(
            bucket.partitions().stream()
                .mapToLong(EngineTable.Partition::lastBlock)
                .max()
                .orElseThrow(),
            Set.of());
    assertThatThrownBy(
            () ->
                disk.publish(
                    new Publication(table.id(), commit, Map.of(), Map.of(0, mark), Map.of()),
                    () -> {
                      engine.execute(EngineTable.CALL, "INSERT INTO " + bucket + " VALUES (10)");
                      engine.execute(EngineTable.CALL, "OPTIMIZE TABLE " + bucket + " FINAL");
                      throw new IllegalStateException("killed");
                    }))
        .hasMessage("killed");
    assertThat(restart()).containsExactly(0L, 1L, 9L, 10L, 11L);
  }

  @Test
  void aLogThatOutlastsItsPublicationAddsNothing() throws IOException {
    disk.markCommitted(table.id(), new CommitOrder(5, append(10)));
    byte[] kept = Files.readAllBytes(logFile());
    assertThat(restart()).containsExactly(0L, 1L, 10L);
    Files.write(logFile(), kept);
    assertThat(restart()).containsExactly(0L, 1L, 10L);
  }

  @Test
  void aMutationThatHadDroppedItsPartitionGoesOnBetweenItsNeighbours() {
    String change = open();
    StagedInsert staged =
        new StagedInsert(
            new IngestContext(
                engine, disk, new Timeline(engine), new Deltas(engine), cluster::catalog),
            change,
            table.id());
    engine.execute(
        EngineTable.CALL, "INSERT INTO " + staged.replacing(0, List.of("1")) + " VALUES (7)");
    commit(change, 6);
    // The mutation's copy has taken the earlier insert into account, and not the later one.
    commit(append(4), 5);
    commit(append(13), 7);
    bucket.dropPartitions(List.of("1"));
    assertThat(restart()).containsExactly(0L, 7L, 13L);
  }

  private String open() {
    String transaction = CommitLog.newTransaction();
    assertThat(log.open(transaction, List.of(table), cluster.catalog())).isTrue();
    return CommitLog.insertId(transaction, table.id());
  }

  private String append(long... values) {
    String insert = open();
    Block block =
        new Block(
            List.of(Columns.of(Types.INT64, LongStream.of(values).mapToObj(Value::of).toList())),
            values.length);
    disk.append(
        insert,
        table.id(),
        new IngestRequest.Rows(
            List.of("a"),
            "",
            List.of(
                new IngestRequest.Piece(0, values.length, NativeWriter.toBytes(FIELDS, block)))));
    return insert;
  }

  private void commit(String insert, long time) {
    assertThat(
            log.commit(
                List.of(new CommitLog.Write(insert, table, List.of("node"), List.of(), List.of())),
                "",
                time))
        .isEqualTo(CommitLog.Outcome.COMMITTED);
  }

  private Path logFile() {
    return folder.resolve("log").resolve(disk.folderId()).resolve("t" + table.id() + ".log");
  }

  /** Gives the bucket's rows afterwards. */
  private List<Long> restart() {
    disk.close();
    disk = new LocalDisk(folder, folder.resolve("engine"), engine, cluster);
    try (Ingest ingest = Ingest.recover(engine, cluster, log, new Timeline(engine), disk)) {
      assertThat(ingest.isIdle()).isTrue();
    }
    return engine.rows(EngineTable.CALL, "SELECT a FROM " + bucket + " ORDER BY a").stream()
        .map(row -> Value.whole(row.getFirst()))
        .toList();
  }
}
