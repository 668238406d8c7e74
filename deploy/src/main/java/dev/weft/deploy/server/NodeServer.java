package dev.weft.deploy.server;

import static java.util.Objects.requireNonNull;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.BucketTable;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.ByKind;
import dev.weft.catalog.DiskStorage;
import dev.weft.catalog.OutsideTable;
import dev.weft.catalog.Server;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.catalog.store.StoredZone;
import dev.weft.catalog.store.ZooKeeperAddress;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.attached.ServerZones;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.ckbridge.embedded.EngineSetup;
import dev.weft.deploy.config.NodeConfig;
import dev.weft.initiator.attached.ServerQueries;
import dev.weft.initiator.attached.ShardAssigner;
import dev.weft.initiator.attached.ShardWriter;
import dev.weft.initiator.backup.Backups;
import dev.weft.initiator.change.TableChanges;
import dev.weft.initiator.dispatch.BucketAssigner;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.Waiting;
import dev.weft.initiator.embedded.EmbeddedStatements;
import dev.weft.initiator.engine.BucketMirror;
import dev.weft.initiator.engine.EmbeddedQueries;
import dev.weft.initiator.engine.OwnEngine;
import dev.weft.initiator.engine.UserFiles;
import dev.weft.initiator.insert.BucketWriter;
import dev.weft.initiator.insert.Inserts;
import dev.weft.initiator.insert.TableWriter;
import dev.weft.initiator.insert.Transactions;
import dev.weft.initiator.outside.Exports;
import dev.weft.initiator.outside.OutsideMirror;
import dev.weft.initiator.refresh.DictionaryLoader;
import dev.weft.initiator.session.ClusterStatements;
import dev.weft.initiator.session.StoredTables;
import dev.weft.initiator.watch.StatementHistory;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.outside.SourceCipher;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.trust.Trust;
import dev.weft.protocols.ClientServices;
import dev.weft.shuffle.Transport;
import dev.weft.shuffle.wire.TlsContexts;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.storage.buckets.Membership;
import dev.weft.storage.buckets.NodeStorage;
import dev.weft.storage.change.NodeChanges;
import dev.weft.storage.disk.FolderChecker;
import dev.weft.storage.disk.LocalDisk;
import dev.weft.storage.ingest.Ingest;
import dev.weft.storage.move.Mover;
import dev.weft.storage.objectstore.HedgedScanClient;
import dev.weft.storage.parts.BucketStore;
import dev.weft.storage.snapshot.Snapshot;
import dev.weft.storage.snapshot.SnapshotPins;
import dev.weft.storage.snapshot.TableAccess;
import dev.weft.storage.snapshot.Timeline;
import dev.weft.worker.WorkerService;
import dev.weft.worker.scan.TableReaders;
import dev.weft.worker.scan.attached.ShardReader;
import dev.weft.worker.scan.buckets.BucketReader;
import dev.weft.worker.scan.history.HistoryReader;
import dev.weft.worker.scan.objectstore.HedgedReader;
import dev.weft.worker.scan.outside.OutsideCounter;
import dev.weft.worker.scan.outside.OutsideReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The wiring of a node. */
public final class NodeServer {
  private static final Duration MOST_ATTACHING = Duration.ofMinutes(2);

  private final NodeConfig config;
  private final StartedServices parts;
  private final Transport transport;
  private final Path engineFolder;
  private final LocalEngine engine;
  private final ZooKeeperCluster cluster;
  private final CommitLog commits;
  private final Dispatcher dispatcher;
  private final @Nullable SharedStorage shared;
  private final Drain drain = new Drain();
  private @Nullable DictionaryLoader dictionaries;

  private NodeServer(NodeConfig config, StartedServices parts, EngineOpener opener)
      throws IOException {
    this.config = config;
    this.parts = parts;
    NodeAddress wanted = config.address();
    Trust trust = config.trust();
    parts.add(new FolderLock(config.dataFolder()));
    transport = parts.add(Transport.listen(wanted, config.trust()));
    ZooKeeperAddress zooKeeper =
        ZooKeeperAddress.of(
            config.zooKeeper(), config.plainZooKeeper(), trust, config.dataFolder());
    cluster = parts.add(ZooKeeperCluster.connect(zooKeeper, trust, config.lease()));
    if (config.beside().isEmpty()) {
      NetworkExposureCheck.checkNode(cluster, wanted.host());
      NetworkExposureCheck.checkNode(cluster, config.ports().host());
    }
    cluster.onNodeLost(transport::disconnect);
    cluster.onMasterLost(transport::disconnect);
    parts.nameTablesBy(new ClusterLog(cluster)::tableName);
    ServerZone.set(
        config
            .beside()
            .map(beside -> ServerZones.choose(awaitAttachment(), List.of(), beside.access()))
            .orElseGet(this::storedZone));
    commits = new CommitLog(cluster.curator());
    engineFolder = config.dataFolder().resolve("engine");
    if (config.storage().isPresent()) {
      shared =
          new SharedStorage(
              wanted.name(), config.storage().get(), parts, engineFolder, cluster, commits);
    } else {
      // An engine that is opened without its store would not find its tables.
      Membership.checkKind(wanted.name(), cluster.catalog(), new DiskStorage());
      shared = null;
    }
    EngineSetup setup =
        new EngineSetup(
            config.engineMemory(),
            config.threads(),
            zooKeeper.authority() == null && trust.encrypts(wanted.host())
                ? trust.authorityFile(config.dataFolder())
                : zooKeeper.authority(),
            config.backupFolder(),
            shared == null ? null : shared.disk());
    if (shared == null) {
      FolderChecker.run(
          config.dataFolder(), engineFolder, () -> EmbeddedEngine.openStill(engineFolder, setup));
    }
    engine = parts.add(opener.open(engineFolder, setup));
    dispatcher =
        parts.add(
            new Dispatcher(
                transport,
                transport.exchanges(),
                cluster,
                config.beside().isPresent() ? new ShardAssigner() : new BucketAssigner()));
  }

  /** Returns once the node serves, with a line that says where. */
  public static String start(NodeConfig config, StartedServices parts) throws IOException {
    return start(config, parts, NodeServer::openEngine);
  }

  /** As {@link #start(NodeConfig, StartedServices)}, with the engine that {@code opener} gives. */
  public static String start(NodeConfig config, StartedServices parts, EngineOpener opener)
      throws IOException {
    NodeServer node = new NodeServer(config, parts, opener);
    ClientServices clients =
        config.beside().isPresent() ? node.attached(config.beside().get()) : node.embedded();
    NodeWarmUp.run(node.dispatcher);
    if (node.dictionaries != null) {
      node.dictionaries.catchUp();
    }
    node.cluster.leaseNode(node.transport.address());
    node.awaitMembership();
    if (node.dictionaries != null) {
      node.dictionaries.catchUp();
    }
    ClientServices.Ports ports = config.ports();
    clients.listen(ports);
    node.drain.begin(clients.connections()::drain);
    node.drain.await(clients::isIdle);
    parts.drainBy(() -> node.drain.run(config.drain()));
    return "%s on %s, HTTP port %d, TCP port %d, MySQL port %d"
        .formatted(config.address().name(), ports.host(), ports.http(), ports.tcp(), ports.mysql());
  }

  private static LocalEngine openEngine(Path folder, EngineSetup setup) {
    EmbeddedEngine engine = EmbeddedEngine.open(folder, setup);
    engine.closeDefaultToFiles();
    return engine;
  }

  private ClientServices embedded() throws IOException {
    Timeline timeline = new Timeline(engine);
    BucketStore bucketStore =
        shared == null
            ? parts.add(new LocalDisk(config.dataFolder(), engineFolder, engine, cluster))
            : shared.serve(transport, engine, commits, timeline);
    Membership.join(config.address().name(), config.dataFolder(), bucketStore, cluster);
    NodeStorage storage = parts.add(new NodeStorage(transport, engine, cluster, bucketStore));
    Ingest ingest = parts.add(Ingest.recover(engine, cluster, commits, timeline, bucketStore));
    storage.start(ingest);
    var _ = storage.refusal().thenAccept(parts.failure()::complete);
    ingest.serve(transport, storage::whenWritable);
    drain.await(ingest::isIdle);
    NodeChanges nodeChanges = new NodeChanges(ingest, storage);
    nodeChanges.serve(transport);
    parts.add(
        new Mover(
            transport,
            engine,
            cluster,
            storage,
            ingest,
            timeline,
            config.dataFolder().resolve("moving")));
    SnapshotPins pins = new SnapshotPins(transport, engine, timeline, storage);
    cluster.onNodeLost(pins::nodeLost);
    transport.onContactLost(pins::nodeLost);
    new OutsideCounter(engine).serve(transport);
    BucketReader buckets = new BucketReader(engine, cluster::catalog);
    TableReaders readers =
        new TableReaders(
            Map.of(
                SqlTemplate.Table.class,
                shared == null
                    ? buckets
                    : new HedgedReader(buckets, new HedgedScanClient(transport, engine, cluster)),
                SqlTemplate.Outside.class,
                new OutsideReader(engine)));
    EmbeddedQueries queries =
        new EmbeddedQueries(
            engine,
            cluster,
            transport,
            dispatcher,
            new ByKind<>(
                Map.of(
                    BucketTable.class,
                    new BucketMirror(),
                    OutsideTable.class,
                    new OutsideMirror())),
            config.filesFolder());
    Transactions transactions = new Transactions(transport, cluster, commits);
    Inserts inserts =
        inserts(
            new BucketWriter(
                transactions,
                engine,
                dispatcher,
                (sql, session, callId, rows) ->
                    queries.prepare(
                        sql,
                        Parser.select(sql, Dialect.CLICKHOUSE),
                        session,
                        callId,
                        List.of(rows))));
    TableChanges changes =
        parts.add(
            new TableChanges(
                transactions, cluster.store(), engine, dispatcher.master(), nodeChanges::read));
    Backups backups =
        new Backups(
            transport,
            cluster,
            commits.counters(),
            engine,
            dispatcher,
            inserts,
            new SourceCipher(config.trust()),
            config.backupFolder());
    EmbeddedStatements statements =
        parts.add(
            new EmbeddedStatements(
                transport,
                cluster,
                engine,
                dispatcher.master(),
                new Exports(
                    transport, cluster, engine, dispatcher, new UserFiles(config.filesFolder()))));
    ClientServices clients =
        serve(readers, inserts, new StoredTables(changes, backups), queries, statements, pins);
    statements.start(clients.executor(), clients.connections());
    dictionaries =
        parts.add(
            new DictionaryLoader(
                transport,
                cluster,
                engine,
                (version, tableId, reader) -> readCopy(pins, version, tableId, reader)));
    clients.serveBuckets(
        TlsContexts.server(config.trust(), config.address().host()),
        pins::openAll,
        queries.servedFiles());
    return clients;
  }

  private static void readCopy(
      TableAccess tables, long catalogVersion, long tableId, Consumer<String> reader) {
    try (Snapshot snapshot = Waiting.on(tables.open("", catalogVersion, Set.of(tableId)))) {
      var _ =
          snapshot.opening(
              List.of(tableId),
              () -> {
                reader.accept(snapshot.source(tableId, List.of(BucketTables.COPY)));
                return true;
              });
    }
  }

  /** A new node is a member once the master has had it copy the broadcast tables. */
  private void awaitMembership() {
    cluster.changes().await(() -> cluster.catalog().nodes().containsKey(config.address().name()));
  }

  private ClientServices attached(NodeConfig.Beside beside) {
    AttachedCluster attached = awaitAttachment();
    if (attached.server(beside.server()).isEmpty()) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The cluster %s has no server %s; it has %s"
              .formatted(
                  attached.name(),
                  beside.server(),
                  attached.servers().stream().map(Server::name).toList()));
    }
    cluster.store().update(draft -> draft.addNode(config.address().name(), beside.server()));
    Servers servers =
        parts.add(new Servers(cluster::catalog, beside.access(), beside.server(), engine));
    ShardReader shards =
        new ShardReader(
            servers,
            engine,
            request -> {
              var _ = dispatcher.master().send(request);
            });
    return serve(
        new TableReaders(
            Map.of(
                SqlTemplate.ServerTable.class, shards,
                SqlTemplate.Dictionaries.class, shards)),
        inserts(new ShardWriter(servers, engine)),
        null,
        new ServerQueries(servers, cluster),
        ClusterStatements.NONE,
        (_, _, _) -> {
          servers.cluster().requireOwnZone();
          return CompletableFuture.completedFuture(Snapshot.unchanging(() -> {}));
        });
  }

  /** An attached cluster stores none, and refuses this node when it tries to join. */
  private String storedZone() {
    return cluster.catalog().attached() == null ? StoredZone.await(cluster) : ServerZone.UTC;
  }

  /** A node may be started before its master. */
  private AttachedCluster awaitAttachment() {
    if (!cluster.changes().await(MOST_ATTACHING, () -> cluster.catalog().attached() != null)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The node has clickhouse_server, but no master with clickhouse_url has started");
    }
    return requireNonNull(cluster.catalog().attached());
  }

  private Inserts inserts(TableWriter writer) {
    return new Inserts(cluster, engine, dispatcher.master(), writer);
  }

  private ClientServices serve(
      TableReaders readers,
      Inserts inserts,
      @Nullable StoredTables stored,
      OwnEngine ownEngine,
      ClusterStatements statements,
      TableAccess tables) {
    StatementHistory history =
        parts.add(new StatementHistory(engine, engineFolder, config.historyDays()));
    WorkerService worker =
        parts.add(
            new WorkerService(
                transport,
                transport.exchanges(),
                engine,
                readers.with(SqlTemplate.History.class, new HistoryReader(engine, history::source)),
                tables,
                config.threads(),
                config.queryMemory(),
                config.spillFolder()));
    cluster.onNodeLost(worker::nodeLost);
    transport.onContactLost(worker::nodeLost);
    drain.begin(worker::drain);
    drain.await(() -> worker.queryCount() == 0);

    return parts.add(
        new ClientServices(
            transport,
            cluster,
            engine,
            ownEngine,
            dispatcher,
            inserts,
            stored,
            statements,
            history));
  }
}
