package dev.weft.ittests.insert;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.catalog.store.EmbeddedZooKeeper;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.deploy.server.MasterServer;
import dev.weft.initiator.change.TableChanges;
import dev.weft.initiator.dispatch.BucketAssigner;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.Origin;
import dev.weft.initiator.insert.BucketWriter;
import dev.weft.initiator.insert.Inserts;
import dev.weft.initiator.insert.RunningInsert;
import dev.weft.initiator.insert.Transactions;
import dev.weft.ittests.tables.Definer;
import dev.weft.master.MasterService;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.shuffle.Transport;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Statement;
import dev.weft.storage.buckets.Membership;
import dev.weft.storage.buckets.NodeStorage;
import dev.weft.storage.change.NodeChanges;
import dev.weft.storage.disk.LocalDisk;
import dev.weft.storage.ingest.Ingest;
import dev.weft.storage.snapshot.Timeline;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** A master and a node in the test's own process, so that a test can look into ClickHouse. */
final class InProcessNode implements AutoCloseable {
  static final Settings CLICKHOUSE = Settings.DEFAULTS;
  static final Settings STRICT = CLICKHOUSE.with("use_mpp_engine", "1").standard();
  static final Settings MYSQL = STRICT.with("sql_dialect", "mysql");

  final EmbeddedEngine engine;
  final CommitLog commits;
  final Transport transport;
  private final ZooKeeperCluster cluster;
  private final LocalDisk disk;
  private final Inserts inserts;
  private final Ingest ingest;
  private final Definer definer;
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  InProcessNode(Path folder) throws IOException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    String zooKeeper =
        own(EmbeddedZooKeeper.start(folder.resolve("zookeeper"), "127.0.0.1", port))
            .connectString();
    engine = own(EmbeddedEngine.open(folder.resolve("engine"), 2L << 30, 2));
    cluster = own(ZooKeeperCluster.connect(zooKeeper));
    Transport master = own(Transport.listen("master", "127.0.0.1", 0));
    own(
        new MasterService(
            master,
            cluster,
            engine,
            planner -> MasterServer.embeddedTables(master, cluster, engine, planner)));
    cluster.leaseMaster(master.address());
    transport = own(Transport.listen("node", "127.0.0.1", 0));
    commits = new CommitLog(cluster.curator());
    disk = own(new LocalDisk(folder, folder.resolve("engine"), engine, cluster));
    Membership.join("node", folder, disk, cluster);
    ingest = own(recover());
    NodeStorage storage = own(new NodeStorage(transport, engine, cluster, disk));
    storage.start(ingest);
    NodeChanges changes = new NodeChanges(ingest, storage);
    changes.serve(transport);
    ingest.serve(transport, storage::whenWritable);
    cluster.leaseNode(transport.address());
    Dispatcher dispatcher =
        own(new Dispatcher(transport, transport.exchanges(), cluster, new BucketAssigner()));
    Transactions transactions = new Transactions(transport, cluster, commits);
    inserts =
        new Inserts(
            cluster,
            engine,
            dispatcher.master(),
            new BucketWriter(
                transactions,
                engine,
                dispatcher,
                (_, _, _, _) -> {
                  throw new UnsupportedOperationException("No view is made here");
                }));
    definer =
        new Definer(
            dispatcher.master(),
            own(
                new TableChanges(
                    transactions, cluster.store(), engine, dispatcher.master(), changes::read)));
  }

  Ingest recover() {
    return Ingest.recover(engine, cluster, commits, new Timeline(engine), disk);
  }

  /** Opens an insert into {@code t}, and gives its id. */
  String open() {
    String transaction = CommitLog.newTransaction();
    Catalog catalog = cluster.latestCatalog();
    commits.open(transaction, List.of(catalog.table("default", "t")), catalog);
    return CommitLog.insertId(transaction, tableId());
  }

  void define(String sql) {
    definer.run(sql, session(CLICKHOUSE));
  }

  /** Makes the table {@code t} anew. */
  void table(String columns, String settings) {
    define("DROP TABLE IF EXISTS t");
    define(
        "CREATE TABLE t ("
            + columns
            + ") ENGINE = MergeTree ORDER BY tuple() SETTINGS "
            + settings);
  }

  void table(String columns) {
    table(columns, "buckets = 1");
  }

  /** Commits an insert into {@code t}, of which the node has been told nothing. */
  CommitLog.Outcome commit(String insert) {
    return commits.commit(
        List.of(
            new CommitLog.Write(
                insert,
                cluster.latestCatalog().table("default", "t"),
                List.of("node"),
                List.of(disk.folderId()),
                List.of())),
        "",
        1);
  }

  long tableId() {
    return cluster.latestCatalog().table("default", "t").id();
  }

  RunningInsert start(Settings settings, String sql, InputStream data) {
    String text = "INSERT INTO t " + sql;
    return inserts.start(
        new Statement.Insert(
            text, Parser.insertHead(text, settings.get(Settings.SQL_DIALECT)).orElseThrow()),
        data,
        session(settings),
        Origin.NONE,
        select -> engine.stream(EngineCall.internal(), select.sql()),
        Definer.UNWATCHED);
  }

  long insert(Settings settings, String sql) {
    return start(settings, sql, InputStream.nullInputStream()).run().affected();
  }

  /** Some expressions over all buckets of {@code t}, as ClickHouse's TSV, in order. */
  List<String> rows(String selected) {
    ingest.flush();
    return query("SELECT %s FROM merge(weft_buckets, '^t%s_')".formatted(selected, tableId()))
        .stream()
        .sorted()
        .toList();
  }

  List<String> stagingTables() {
    return query(
        "SELECT name FROM system.tables WHERE database = 'weft_staging' AND NOT startsWith(name, 'trial')");
  }

  List<String> query(String sql) {
    return new String(bytes(sql, "TSVRaw"), UTF_8).lines().toList();
  }

  byte[] bytes(String sql, String format) {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    engine.format(EngineCall.internal(), sql, format, output);
    return output.toByteArray();
  }

  private static SessionState session(Settings settings) {
    return new SessionState(Login.DEFAULT, "default", settings);
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  @Override
  public void close() throws Exception {
    for (AutoCloseable part : parts) {
      part.close();
    }
  }
}
