package dev.weft.storage.buckets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Types;
import dev.weft.catalog.Alteration;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.DiskStorage;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Move;
import dev.weft.catalog.StorageKind;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.MoveRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import dev.weft.shuffle.Messenger;
import dev.weft.storage.parts.BucketStore;
import dev.weft.storage.parts.Publication;
import dev.weft.storage.simulation.SimulatedEngine;
import dev.weft.storage.simulation.Simulation;
import dev.weft.storage.snapshot.SimulatedTimeline;
import dev.weft.storage.snapshot.Snapshot;
import dev.weft.storage.snapshot.SnapshotPins;
import dev.weft.storage.snapshot.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A node's {@link NodeStorage}, {@link SnapshotPins} and {@link Timeline} in a simulation, with
 * what masters and initiators do to them. It has one table of two buckets. The second bucket can
 * move to another node, and comes back without its rows.
 */
final class SimulatedNode implements AutoCloseable {
  static final String NAME = "node";
  static final String OTHER = "other";
  private static final int BUCKETS = 2;

  /**
   * @param stay tells apart the times that a bucket has been on this node
   */
  private record Row(String value, Table table, int bucket, long stay, long time) {}

  private record Read(Catalog catalog, long time, List<String> rows) {}

  private final Simulation simulation;
  private final SimulatedEngine engine;
  private final ZooKeeperCluster cluster;
  private final DirectMessenger messenger =
      new DirectMessenger(new NodeAddress(NAME, "127.0.0.1", 1));
  private final Timeline timeline;
  private final NodeStorage storage;
  private final SnapshotPins pins;
  private final List<Runnable> catalogListeners = new ArrayList<>();
  private final List<Row> committed = new ArrayList<>();
  private final List<Read> reads = new ArrayList<>();

  /** The table of each insert that has begun, until it is aborted or published. */
  private final Map<String, Long> unsettled = new HashMap<>();

  SimulatedNode(Simulation simulation, SimulatedEngine engine, ZooKeeperCluster cluster) {
    this.simulation = simulation;
    this.engine = engine;
    this.cluster = cluster;
    commit(
        "CREATE",
        draft ->
            draft.put(
                new Table(
                    draft.newTableId(),
                    "default",
                    "t",
                    List.of(new TableColumn("c", Types.STRING, TableColumn.Kind.ORDINARY, "", "")),
                    "MergeTree",
                    SimulatedEngine.DEFINITION,
                    List.of("c"),
                    new Distribution.Random(BUCKETS))));
    timeline = SimulatedTimeline.of(engine, simulation);
    storage =
        new NodeStorage(
            messenger, engine, cluster, new EngineOnly(), simulation, catalogListeners::add);
    storage.start(tableId -> simulation.await(() -> !unsettled.containsValue(tableId)));
    pins = new SnapshotPins(messenger, engine, timeline, storage);
  }

  void truncate() {
    commit("TRUNCATE", draft -> draft.put(table(draft.catalog()).emptied(draft.newTableId())));
  }

  void alter() {
    commit(
        "ALTER",
        draft -> {
          Table old = table(draft.catalog());
          List<Alteration> history = new ArrayList<>(old.alterations());
          history.add(
              new Alteration(
                  old.origin(),
                  old.id(),
                  draft.newTableId(),
                  old.definition(),
                  "MODIFY COMMENT 'altered'",
                  null,
                  List.of()));
          draft.put(
              new Table(
                  draft.newTableId(),
                  old.database(),
                  old.name(),
                  old.columns(),
                  old.engine(),
                  old.definition(),
                  old.sortingKey(),
                  old.distribution(),
                  history,
                  old.kind()));
        });
  }

  /** Moves the second bucket away, or back, in the steps of a master's transfer. */
  void move() {
    boolean leaving = cluster.catalog().bucketsOn(NAME, table(cluster.catalog())).contains(1);
    Move move = leaving ? new Move(BUCKETS, 1, NAME, OTHER) : new Move(BUCKETS, 1, OTHER, NAME);
    Catalog begun =
        commit(
            "begins " + move,
            draft -> draft.put(draft.catalog().layout().withMoves(List.of(move))));
    simulation.await(unsettled::isEmpty);
    CompletableFuture<?> ready =
        leaving
            ? storage
                .whenApplied(begun.version())
                .thenCompose(_ -> storage.whenBuilt(List.of(table(begun).id())))
            : storage.adopt(
                new MoveRequest.Adopt(
                    begun.version(),
                    0,
                    List.of(new MoveRequest.Source(table(begun).id(), 1, OTHER, null))),
                _ -> List.of());
    boolean done = succeeds(ready, () -> !leaving, ErrorCode.ABORTED);
    commit(
        done ? "ends the move" : "gives the move up",
        draft -> {
          if (done) {
            draft.complete(move);
          }
          draft.put(draft.catalog().layout().withMoves(List.of()));
        });
  }

  private Catalog commit(String step, Consumer<CatalogDraft> edit) {
    simulation.pause(step);
    Catalog catalog = cluster.store().update(edit);
    catalogListeners.forEach(simulation::execute);
    return catalog;
  }

  /** Puts a row into each bucket here. As in the commit log, a change of the table aborts it. */
  void insert(String id) {
    simulation.await(() -> cluster.catalog().layout().isSettled());
    Catalog catalog = cluster.catalog();
    Table table = table(catalog);
    List<Integer> buckets = catalog.bucketsOn(NAME, table);
    if (!succeeds(
            storage.whenWritable(catalog.version(), table.id()),
            () -> cluster.catalog().version() > catalog.version(),
            ErrorCode.ABORTED)
        || cluster.catalog().version() != catalog.version()) {
      return;
    }
    unsettled.put(id, table.id());
    long time = timeline.prepare(id, table.id());
    simulation.pause("commits " + id + " at " + time);
    if (table(cluster.catalog()).id() == table.id()) {
      buckets.forEach(
          bucket ->
              committed.add(
                  new Row(id + "/" + bucket, table, bucket, stay(catalog, bucket), time)));
      simulation.join(
          timeline.commit(
              id, table.id(), time, () -> buckets.forEach(bucket -> publish(id, table, bucket))));
    } else {
      timeline.abort(id);
    }
    unsettled.remove(id);
  }

  private void publish(String id, Table table, int bucket) {
    try {
      engine.run(
          "INSERT INTO %s VALUES ('%s/%d')"
              .formatted(BucketTables.qualifiedName(table.id(), bucket), id, bucket));
    } catch (WeftException failure) {
      // A TRUNCATE after the commit takes the rows with it.
      if (table(cluster.catalog()).origin() == table.origin()) {
        throw failure;
      }
    }
  }

  /**
   * Pins a time and reads the table twice. It may be refused if the catalog has changed, but once
   * it has its snapshot nothing may fail it.
   *
   * @param repins whether another node asks for a later time
   * @param losesInitiator whether its pin goes with its initiator, at any moment, and is not
   *     released
   */
  void query(String id, boolean repins, boolean losesInitiator) {
    Catalog catalog = cluster.catalog();
    Table table = table(catalog);
    Set<Long> tableIds = Set.of(table.id());
    NodeAddress initiator = new NodeAddress(id, "127.0.0.1", 2);
    BooleanSupplier overtaken = () -> cluster.catalog().version() > catalog.version();
    long time = timeline.now();
    for (int round = 0; round < (repins ? 2 : 1); round++) {
      simulation.pause("pins " + time);
      CompletableFuture<QueryReply.Time> pinned =
          messenger.send(
              messenger.address(),
              new QueryRequest.Pin(id, initiator, catalog.version(), time + round, tableIds));
      if (!succeeds(pinned, overtaken, ErrorCode.UNEXPECTED_CLUSTER)) {
        pins.release(id);
        return;
      }
      time = pinned.resultNow().time();
    }
    simulation.pause("opens its snapshot");
    CompletableFuture<Snapshot> opened = pins.open(id, catalog.version(), tableIds);
    if (losesInitiator) {
      simulation.execute(() -> pins.nodeLost(initiator));
    }
    if (succeeds(opened, overtaken, ErrorCode.UNKNOWN_TABLE)) {
      try (Snapshot snapshot = opened.resultNow()) {
        for (int scan = 0; scan < 2; scan++) {
          simulation.sleep(Duration.ofSeconds(2L * scan));
          reads.add(
              new Read(
                  catalog,
                  time,
                  snapshot.opening(
                      tableIds,
                      () ->
                          engine.run(
                              "SELECT c FROM "
                                  + snapshot.source(table.id(), catalog.bucketsOn(NAME, table))))));
        }
      }
    }
    if (!losesInitiator) {
      pins.release(id);
    }
  }

  /** Waits for a request, which may only be refused for one reason. */
  private boolean succeeds(
      CompletableFuture<?> request, BooleanSupplier refusable, ErrorCode refusal) {
    try {
      simulation.join(request);
      return true;
    } catch (WeftException failure) {
      if (failure.code() != refusal || !refusable.getAsBoolean()) {
        throw failure;
      }
      return false;
    }
  }

  /** Call it once all statements have ended. Gives the number of reads that it checked. */
  int check() {
    // A reader that was never closed would get a copy now, and keep it.
    insert("last");
    query("last", false, false);
    for (Read read : reads) {
      Table table = table(read.catalog());
      assertThat(read.rows())
          .as("table %d at %d", table.id(), read.time())
          .isEqualTo(
              committed.stream()
                  .filter(
                      row ->
                          row.table().origin() == table.origin()
                              // A query planned before an ALTER is ordered before it, whatever its
                              // time.
                              && row.table().id() <= table.id()
                              && row.time() <= read.time()
                              && read.catalog().bucketsOn(NAME, table).contains(row.bucket())
                              && row.stay() == stay(read.catalog(), row.bucket()))
                  .map(Row::value)
                  .sorted()
                  .toList());
    }
    Table table = table(cluster.catalog());
    awaitBuckets(
        cluster.catalog().bucketsOn(NAME, table).stream()
            .map(bucket -> BucketTables.name(table.id(), bucket))
            .toList());
    commit("DROP", draft -> draft.remove("default", "t"));
    awaitBuckets(List.of());
    return reads.size();
  }

  /**
   * A latch, a lease or a pin that is still held keeps a bucket or a copy, and so fails the run.
   */
  private void awaitBuckets(List<String> expected) {
    for (int tries = 0;
        tries < 20 && !engine.tables(BucketTables.DATABASE).equals(expected);
        tries++) {
      simulation.sleep(Duration.ofSeconds(1));
      simulation.awaitIdle();
    }
    simulation.awaitIdle();
    assertThat(engine.tables(BucketTables.DATABASE)).isEqualTo(expected);
    assertThat(engine.tables(BucketTables.STAGING)).isEmpty();
  }

  private static long stay(Catalog catalog, int bucket) {
    return bucket == 0 ? 0 : catalog.layout().epoch();
  }

  private static Table table(Catalog catalog) {
    return catalog.table("default", "t");
  }

  @Override
  public void close() {
    storage.close();
  }

  /** Calls a request's handler on the sender's thread. */
  private static final class DirectMessenger implements Messenger {
    private final NodeAddress address;
    private final Map<Class<?>, Function<Object, CompletableFuture<?>>> handlers = new HashMap<>();

    DirectMessenger(NodeAddress address) {
      this.address = address;
    }

    @Override
    public NodeAddress address() {
      return address;
    }

    @Override
    @SuppressWarnings("unchecked")
    public <R extends Reply> CompletableFuture<R> send(NodeAddress to, Request<R> request) {
      return (CompletableFuture<R>) handlers.get(request.getClass()).apply(request);
    }

    @Override
    public <R extends Reply> List<CompletableFuture<R>> sendAll(
        List<NodeAddress> to, Request<R> request) {
      return to.stream().map(node -> send(node, request)).toList();
    }

    @Override
    public <R extends Reply, Q extends Request<R>> void handle(
        Class<Q> kind, Function<Q, CompletableFuture<R>> handler) {
      handlers.put(kind, request -> handler.apply(kind.cast(request)));
    }
  }

  /** Keeps nothing beside the engine's tables. */
  private static final class EngineOnly implements BucketStore {
    @Override
    public StorageKind kind() {
      return new DiskStorage();
    }

    @Override
    public String folderId() {
      return NAME;
    }

    @Override
    public void admit(Catalog catalog) {}

    @Override
    public void requireCurrent() {}

    @Override
    public void advance(Catalog catalog) {}

    @Override
    public void forget(long tableId, int bucket) {}

    @Override
    public List<Integer> append(String insert, long tableId, IngestRequest.Rows rows) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void publish(Publication publication, Runnable step) {
      step.run();
    }
  }
}
