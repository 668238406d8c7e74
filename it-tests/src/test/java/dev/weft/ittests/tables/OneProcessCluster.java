package dev.weft.ittests.tables;

import dev.weft.block.Field;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Value;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.catalog.store.EmbeddedZooKeeper;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.deploy.server.MasterServer;
import dev.weft.initiator.change.TableChanges;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.insert.Transactions;
import dev.weft.ittests.Eventually;
import dev.weft.master.EmbeddedTables;
import dev.weft.master.MasterService;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.planner.QueryPlanner;
import dev.weft.planner.estimate.Statistics;
import dev.weft.shuffle.Transport;
import dev.weft.storage.buckets.Membership;
import dev.weft.storage.buckets.NodeStorage;
import dev.weft.storage.change.NodeChanges;
import dev.weft.storage.disk.LocalDisk;
import dev.weft.storage.ingest.Ingest;
import dev.weft.storage.snapshot.Timeline;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;

/**
 * ZooKeeper, a master and one node in this process, joined by real sockets. A process has one
 * engine, so the two share it; that lets a test look into the node's buckets.
 */
final class OneProcessCluster implements AutoCloseable {
  static final SessionState CLICKHOUSE =
      new SessionState(Login.DEFAULT, "default", Settings.DEFAULTS);
  static final SessionState MYSQL =
      new SessionState(Login.DEFAULT, "default", Settings.DEFAULTS.with("sql_dialect", "mysql"));
  private static final String HOST = "127.0.0.1";

  final EmbeddedEngine engine;
  final ZooKeeperCluster cluster;
  final EmbeddedTables tables;
  private final MasterService master;
  NodeStorage storage;
  private final EmbeddedZooKeeper zooKeeper;
  private final Transport transport;
  private final Path folder;
  private LocalDisk disk;
  private Ingest ingest;
  private final Definer definer;
  private Transport nodeTransport;
  private ZooKeeperCluster nodeCluster;

  OneProcessCluster(Path folder) {
    this.folder = folder;
    engine = EmbeddedEngine.open(folder.resolve("engine"), 2L << 30, 2);
    zooKeeper = EmbeddedZooKeeper.start(folder.resolve("zookeeper"), HOST, 0);
    cluster = ZooKeeperCluster.connect(zooKeeper.connectString());
    transport = Transport.listen("master", HOST, 0);
    tables =
        MasterServer.embeddedTables(
            transport, cluster, engine, new QueryPlanner(Statistics.GUESSED, engine));
    master = new MasterService(transport, cluster, engine, _ -> tables);
    cluster.leaseMaster(transport.address());
    // Beside the master, so that changes run while the node is down.
    MasterClient client = new MasterClient(transport, cluster);
    definer =
        new Definer(
            client,
            new TableChanges(
                new Transactions(transport, cluster, new CommitLog(cluster.curator())),
                cluster.store(),
                engine,
                client,
                (_, _, _) -> {}));
  }

  void startNode(String name) throws Exception {
    nodeTransport = Transport.listen(name, HOST, 0);
    nodeCluster = ZooKeeperCluster.connect(zooKeeper.connectString());
    disk = new LocalDisk(folder, folder.resolve("engine"), engine, nodeCluster);
    storage = new NodeStorage(nodeTransport, engine, nodeCluster, disk);
    Membership.join(name, folder, disk, nodeCluster);
    ingest =
        Ingest.recover(
            engine, nodeCluster, new CommitLog(nodeCluster.curator()), new Timeline(engine), disk);
    storage.start(ingest);
    ingest.serve(nodeTransport, storage::whenWritable);
    new NodeChanges(ingest, storage).serve(nodeTransport);
    nodeCluster.leaseNode(nodeTransport.address());
    Eventually.until("the master sees the node", () -> !cluster.liveNodes().isEmpty());
  }

  void stopNode() throws Exception {
    closeNode();
    Eventually.until("the master misses the node", () -> cluster.liveNodes().isEmpty());
  }

  void define(String... statements) {
    for (String sql : statements) {
      define(CLICKHOUSE, sql);
    }
  }

  void define(SessionState session, String sql) {
    definer.run(sql, session);
  }

  /** The headings, then the rows; each joined by bars. */
  List<String> show(SessionState session, String sql) {
    PhysicalPlan plan = send(new MasterRequest.Plan(sql, session, 0)).plan();
    List<String> lines = new ArrayList<>();
    lines.add(plan.fields().stream().map(Field::name).collect(Collectors.joining("|")));
    ((PlanNode.Values) plan.stages().getFirst().root()).rows().forEach(row -> lines.add(line(row)));
    return lines;
  }

  <R extends Reply> R send(MasterRequest<R> request) {
    try {
      return transport.send(transport.address(), request).join();
    } catch (CompletionException failure) {
      throw WeftException.from(failure);
    }
  }

  Table table(String name) {
    return cluster.latestCatalog().table("default", name);
  }

  /** Writes straight into a bucket. */
  void fill(String name, int bucket, String rows) {
    engine.execute(
        EngineCall.internal(),
        "INSERT INTO " + BucketTables.qualifiedName(table(name).id(), bucket) + " " + rows);
  }

  /** The rows of all the buckets, in order. */
  List<String> rows(String name) {
    Table table = table(name);
    String buckets = BucketTables.over(table.id(), cluster.catalog().bucketsOn("node", table));
    return query("SELECT * APPLY toString FROM (SELECT * FROM " + buckets + " ORDER BY ALL)");
  }

  List<String> query(String sql) {
    return engine.rows(EngineCall.internal(), sql).stream().map(OneProcessCluster::line).toList();
  }

  private static String line(List<Value> row) {
    return row.stream()
        .map(
            value ->
                value instanceof Value.Whole(BigInteger number)
                    ? "" + number
                    : value instanceof Value.Null ? "NULL" : "" + value)
        .collect(Collectors.joining("|"));
  }

  private void closeNode() {
    if (ingest != null) {
      ingest.close();
    }
    storage.close();
    disk.close();
    nodeCluster.close();
    nodeTransport.close();
  }

  @Override
  public void close() {
    closeNode();
    definer.changes().close();
    master.close();
    transport.close();
    cluster.close();
    zooKeeper.close();
    engine.close();
  }
}
