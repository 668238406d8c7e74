package dev.weft.catalog.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import com.google.common.net.HostAndPort;
import dev.weft.block.Field;
import dev.weft.block.collation.Collation;
import dev.weft.block.concurrent.Signal;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.View;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.outside.Source;
import dev.weft.plan.trust.Trust;
import dev.weft.sql.Dialect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CatalogStoreTest {
  @TempDir Path directory;
  private EmbeddedZooKeeper server;
  private ZooKeeperCluster cluster;

  @BeforeEach
  void start() {
    server = EmbeddedZooKeeper.start(directory, "127.0.0.1", 0);
    cluster = connect();
    cluster.store().update(draft -> List.of("b", "a").forEach(node -> draft.addNode(node, node)));
  }

  @AfterEach
  void stop() {
    cluster.close();
    server.close();
  }

  @Test
  void keepsEveryKindOfEntryAcrossARestart() {
    create(cluster, "hashed", new Distribution.Hash(List.of("c"), 3), "");
    create(cluster, "random", new Distribution.Random(3), "");
    create(cluster, "copied", new Distribution.Broadcast(), "");
    View view = new View("v", List.of(new Field("x", Types.DATE)), "SELECT 1", Dialect.MYSQL, "d");
    Catalog before = cluster.store().update(draft -> draft.put("default", view));
    String id = cluster.store().clusterId();
    stop();
    server = EmbeddedZooKeeper.start(directory, "127.0.0.1", 0);
    cluster = connect();

    assertThat(cluster.catalog()).isEqualTo(before);
    assertThat(cluster.store().clusterId()).isEqualTo(id);
    assertThat(before.database("default").names())
        .containsExactly("copied", "hashed", "random", "v");
    assertThat(before.placement(3).owners()).containsExactly("a", "b", "a");
  }

  @Test
  void storesAnOutsideDatabaseWithoutItsPassword() throws Exception {
    Source source = Source.ofDatabase(Source.Kind.MYSQL, List.of("h:1", "shop", "reader", "hush"));
    long version =
        cluster
            .store()
            .update(draft -> draft.addDatabase("far", source, Collation.SERVER))
            .version();
    StringBuilder stored = new StringBuilder();
    for (String name : cluster.curator().getChildren().forPath(CatalogStore.HEAD)) {
      stored.append(
          new String(cluster.curator().getData().forPath(CatalogStore.HEAD + "/" + name), UTF_8));
    }

    assertThat(stored).contains("reader").doesNotContain("hush");
    try (ZooKeeperCluster other = connect()) {
      assertThat(other.catalog().version()).isEqualTo(version);
      assertThat(other.catalog().database("far").source()).isEqualTo(source);
    }
  }

  @Test
  void aStartingProcessWaitsForZooKeeperToComeBack() throws Exception {
    String address = server.connectString();
    try (ZooKeeperCluster starting =
        ZooKeeperCluster.connect(
            new ZooKeeperAddress(address, null), Trust.OF_THIS_PROCESS, Duration.ofSeconds(30))) {
      server.close();
      CompletableFuture<Catalog> read = CompletableFuture.supplyAsync(starting::latestCatalog);
      assertThatThrownBy(cluster::latestCatalog).hasMessageContaining("ZooKeeper");
      assertThat(read).isNotDone();
      server =
          EmbeddedZooKeeper.start(
              directory, "127.0.0.1", HostAndPort.fromString(address).getPort());
      assertThat(read.get().nodes()).containsOnlyKeys("a", "b");
    }
  }

  @Test
  void rivalWritersLoseNothingAndReadersSeeWholeVersions() {
    long first = cluster.catalog().version();
    try (ZooKeeperCluster rival = connect()) {
      CompletableFuture<Void> other =
          CompletableFuture.runAsync(() -> createMany(rival, "r", first));
      createMany(cluster, "c", first);
      other.join();
    }
    assertThat(cluster.latestCatalog().tables().stream().map(Table::id).distinct()).hasSize(40);
  }

  private static void createMany(ZooKeeperCluster writer, String prefix, long first) {
    for (int index = 0; index < 20; index++) {
      Catalog seen = create(writer, prefix + index, new Distribution.Random(2), "");
      assertThat(seen.tables()).hasSize((int) (seen.version() - first));
    }
  }

  @Test
  void growsPastOneZooKeeperNodeButRefusesAHugeEntry() {
    for (int index = 0; index < 4; index++) {
      create(cluster, "t" + index, new Distribution.Broadcast(), "x".repeat(400_000));
    }
    assertThatThrownBy(
            () -> create(cluster, "huge", new Distribution.Broadcast(), "x".repeat(2_000_000)))
        .hasMessageContaining("the limit is");
    try (ZooKeeperCluster reader = connect()) {
      assertThat(reader.catalog().tables()).hasSize(4);
    }
  }

  @Test
  @Tag("full")
  @Tag("limits")
  void dropsAFullCatalogInOneChange() {
    int tables = CatalogStore.MOST_ENTRIES - 4;
    cluster.store().update(draft -> draft.addDatabase("big"));
    for (List<Integer> batch :
        Lists.partition(IntStream.range(0, tables).boxed().toList(), 2_500)) {
      cluster
          .store()
          .update(
              draft ->
                  batch.forEach(
                      index ->
                          draft.put(
                              new Table(
                                  1_000_000 + index,
                                  "big",
                                  "t" + index,
                                  List.of(),
                                  "",
                                  "",
                                  List.of(),
                                  new Distribution.Broadcast()))));
    }
    assertThatThrownBy(() -> cluster.store().update(draft -> draft.addDatabase("more")))
        .hasMessageContaining("at most");
    Catalog after =
        cluster.store().update(draft -> draft.removeDatabase(draft.catalog().database("big")));
    assertThat(after.tables()).isEmpty();
  }

  @Test
  void refusesANewerFormat() throws Exception {
    cluster
        .curator()
        .setData()
        .forPath(CatalogStore.HEAD, "{\"format\":3,\"more\":1}".getBytes(UTF_8));
    assertThatThrownBy(this::connect).hasMessageContaining("stored in format 3");
  }

  @Test
  void aRestartedNodeReplacesItsLeaseAtOnce() throws Exception {
    NodeAddress stale = new NodeAddress("a", "127.0.0.1", 1);
    NodeAddress fresh = new NodeAddress("a", "127.0.0.1", 2);
    var lost = new LinkedBlockingQueue<NodeAddress>();
    cluster
        .curator()
        .create()
        .creatingParentsIfNeeded()
        .withMode(CreateMode.EPHEMERAL)
        .forPath("/nodes/a", StoredJson.write(stale));
    try (ZooKeeperCluster watcher = connect()) {
      watcher.onNodeLost(lost::add);
      assertThat(watcher.liveNodes()).containsExactly(stale);
      try (ZooKeeperCluster restarted = connect(); ) {
        restarted.leaseNode(fresh);
        assertThat(lost.poll(5, TimeUnit.SECONDS)).isEqualTo(stale);
        try (ZooKeeperCluster later = connect()) {
          assertThat(later.liveNodes()).containsExactly(fresh);
        }
      }
      assertThat(lost.poll(5, TimeUnit.SECONDS)).isEqualTo(fresh);
      assertThat(watcher.liveNodes()).isEmpty();
    }
  }

  @Test
  void aGateKeepsNewWritesOutAndLetsOpenOnesCommit() {
    Catalog catalog = create(cluster, "t", new Distribution.Broadcast(), "");
    List<Table> table = catalog.tables();
    CommitLog log = new CommitLog(cluster.curator());
    String first = CommitLog.newTransaction();
    String second = CommitLog.newTransaction();
    Function<String, CommitLog.Outcome> commit =
        id ->
            log.commit(
                List.of(
                    new CommitLog.Write(
                        CommitLog.insertId(id, table.getFirst().id()),
                        table.getFirst(),
                        List.of("a"),
                        List.of(),
                        List.of())),
                "",
                1);
    long before = TableLocks.lastCommit(cluster.curator(), table.getFirst().id());
    assertThat(log.open(first, table, catalog)).isTrue();
    try (TableLocks.Held _ = log.locks().gate(table.getFirst().root())) {
      assertThat(log.open(second, table, catalog)).isFalse();
      assertThat(commit.apply(first)).isEqualTo(CommitLog.Outcome.COMMITTED);
    }
    assertThat(TableLocks.lastCommit(cluster.curator(), table.getFirst().id()))
        .isGreaterThan(before);
    assertThat(log.locks().isGated(table.getFirst().root(), new Signal())).isFalse();
    assertThat(log.open(second, table, catalog)).isTrue();
    cluster.store().update(draft -> draft.remove("default", "t"));
    assertThat(commit.apply(second)).isEqualTo(CommitLog.Outcome.ABORTED);
  }

  private ZooKeeperCluster connect() {
    return ZooKeeperCluster.connect(server.connectString());
  }

  private static Catalog create(
      ZooKeeperCluster writer, String name, Distribution distribution, String definition) {
    List<TableColumn> columns =
        List.of(
            new TableColumn(
                "c", new Type.Decimal(9, 2).nullable(), TableColumn.Kind.DEFAULT, "1", "é"));
    return writer
        .store()
        .update(
            draft ->
                draft.put(
                    new Table(
                        draft.newTableId(),
                        "default",
                        name,
                        columns,
                        "MergeTree",
                        definition,
                        List.of("c"),
                        distribution)));
  }
}
