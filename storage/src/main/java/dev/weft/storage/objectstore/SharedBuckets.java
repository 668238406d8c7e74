package dev.weft.storage.objectstore;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectStorage;
import dev.weft.catalog.StorageKind;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.BucketLog;
import dev.weft.catalog.commit.StoredBucket;
import dev.weft.catalog.store.FolderLog;
import dev.weft.catalog.store.Tombstones;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.IngestRequest;
import dev.weft.storage.parts.BucketStore;
import dev.weft.storage.parts.CommitOrder;
import dev.weft.storage.parts.EngineTable;
import dev.weft.storage.parts.MergeWatch;
import dev.weft.storage.parts.Publication;
import dev.weft.storage.parts.RowWriter;
import dev.weft.storage.snapshot.Timeline;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps the {@link BucketLog} of this node's buckets. An insert is on record from its commit on, so
 * checkpoints are made in the background: they keep the log short, and record what merges have
 * made.
 */
public final class SharedBuckets implements BucketStore, AutoCloseable {
  private static final Duration PERIOD = Duration.ofSeconds(2);

  private static final int MOST_TRIES = 5;

  /** A bucket for which a table of the engine stands. */
  private static final class Held {
    final StoredBucket slot;

    /** The checkpoint that the table began with. */
    final String opened;

    /** The inserts that it has, and that the log may still list. */
    final Set<String> inserts = ConcurrentHashMap.newKeySet();

    volatile Set<String> recordedParts = Set.of();
    volatile boolean halfPublished;

    Held(StoredBucket slot, String opened) {
      this.slot = slot;
      this.opened = opened;
    }
  }

  private final String node;
  private final LocalEngine engine;
  private final MergeWatch merges;
  private final ObjectStore store;
  private final ZooKeeperCluster cluster;
  private final BucketLog log;
  private final HighWaterMarks marks;
  private final Timeline timeline;

  /** Begins the names of this process's checkpoints. */
  private final String own = "checkpoints/" + UUID.randomUUID() + "/";

  private final AtomicLong written = new AtomicLong();

  /** By the qualified name of the engine's table. */
  private final Map<String, Held> held = new ConcurrentHashMap<>();

  /** The objects of the checkpoints that are about to go on record. */
  private final Map<String, Manifest> unrecorded = new ConcurrentHashMap<>();

  /** Whether the last round of checkpoints found work, which it may not have finished. */
  private volatile boolean behind;

  private final TaskGroup timer = TaskGroup.serial(Pools.BLOCKING);

  public SharedBuckets(
      String node,
      LocalEngine engine,
      ObjectStore store,
      ZooKeeperCluster cluster,
      Timeline timeline) {
    this.node = node;
    this.engine = engine;
    this.store = store;
    merges = new MergeWatch(engine);
    this.cluster = cluster;
    this.timeline = timeline;
    log = new BucketLog(cluster.curator());
    marks = new HighWaterMarks(node, store, new FolderLog(cluster.curator()));
    timer.repeat(
        "make a checkpoint",
        PERIOD,
        () -> {
          if (behind || held.values().stream().anyMatch(bucket -> !bucket.inserts.isEmpty())) {
            checkpointAll();
          } else {
            merges.afterMerges(this::checkpointAll);
          }
        });
  }

  @Override
  public StorageKind kind() {
    return new ObjectStorage();
  }

  @Override
  public boolean isCache() {
    return true;
  }

  @Override
  public String folderId() {
    return Tombstones.STORE;
  }

  @Override
  public void admit(Catalog catalog) {
    marks.requireAll();
  }

  @Override
  public void requireCurrent() {
    marks.requireOwn();
  }

  @Override
  public void advance(Catalog catalog) {
    marks.noteChange();
  }

  @Override
  public boolean has(StoredBucket slot) {
    return log.read(slot).isPresent();
  }

  @Override
  public void open(StoredBucket slot, Consumer<Consumer<EngineTable>> making) {
    BucketLog.State state = log.read(slot).orElseThrow(SharedBuckets::moved);
    List<Manifest> manifests =
        Manifest.names(slot, state).stream().map(store::get).map(Manifest::decode).toList();
    manifests.forEach(manifest -> timeline.advanceTo(manifest.time()));
    state.entries().forEach(entry -> timeline.advanceTo(entry.time()));
    making.accept(table -> Manifest.replay(manifests, table, new RowWriter(engine)));
    Held bucket = new Held(slot, state.checkpoint());
    state.entries().forEach(entry -> bucket.inserts.add(entry.insert()));
    held.put(tableOf(slot), bucket);
    behind = true;
  }

  @Override
  public void create(Table table, StoredBucket slot) {
    Manifest manifest = Manifest.of(engine, tableOf(slot), timeline.now());
    Held bucket = new Held(slot, "");
    record(
        manifest,
        name -> {
          for (int tries = 0; tries < MOST_TRIES; tries++) {
            Catalog catalog = cluster.latestCatalog();
            if (catalog.storedTable(table.id()).isEmpty()) {
              // It takes no insert any more, and what follows it is made from what is on record.
              return;
            }
            boolean arriving = catalog.layout().arriving(node, table).contains(slot.bucket());
            // Only a copy that was left when this node was last a member can be there.
            log.read(slot)
                .filter(_ -> arriving && !slot.node().isEmpty())
                .ifPresent(old -> log.remove(catalog, slot, old));
            if ((arriving || keeps(catalog, table, slot))
                && (log.create(catalog, slot, name)
                    || log.read(slot)
                        .filter(
                            state -> state.checkpoint().equals(name) && state.entries().isEmpty())
                        .isPresent())) {
              return;
            }
          }
          throw moved();
        });
    bucket.recordedParts = names(manifest);
    held.put(tableOf(slot), bucket);
  }

  private boolean keeps(Catalog catalog, Table table, StoredBucket slot) {
    return catalog.bucketsOn(node, table).contains(slot.bucket())
        && !catalog.layout().isLeaving(table, slot.bucket());
  }

  @Override
  public void forget(long tableId, int bucket) {
    held.remove(BucketTables.qualifiedName(tableId, bucket));
  }

  @Override
  public boolean stage(
      String insert, long tableId, int bucket, EngineTable from, List<String> replaced) {
    put(insert, tableId, bucket, Manifest.of(engine, from.toString(), 0).replacing(replaced));
    return true;
  }

  @Override
  public List<Integer> append(String insert, long tableId, IngestRequest.Rows rows) {
    rows.buckets()
        .forEach(
            bucket ->
                put(
                    insert,
                    tableId,
                    bucket,
                    new Manifest(0, List.of(), List.of(), rows.of(bucket))));
    return rows.buckets();
  }

  private void put(String insert, long tableId, int bucket, Manifest manifest) {
    Held target = held.get(BucketTables.qualifiedName(tableId, bucket));
    if (target == null) {
      throw moved();
    }
    store.put(Manifest.staged(insert, target.slot), manifest.encode());
  }

  @Override
  public void markCommitted(long tableId, CommitOrder commit) {
    marks.noteChange();
  }

  @Override
  public void publish(Publication publication, Runnable step) {
    marks.noteChange();
    Map<Held, List<String>> targets = new HashMap<>();
    publication
        .inserts()
        .forEach(
            (bucket, inserts) ->
                Optional.ofNullable(
                        held.get(BucketTables.qualifiedName(publication.tableId(), bucket)))
                    .ifPresent(target -> targets.put(target, inserts)));
    targets.keySet().forEach(target -> target.halfPublished = true);
    step.run();
    targets.forEach(
        (target, inserts) -> {
          target.inserts.addAll(inserts);
          target.halfPublished = false;
        });
  }

  /**
   * The names of the objects that only this process knows to be needed, besides those that its
   * engine names.
   */
  Stream<String> unrecorded() {
    return unrecorded.entrySet().stream()
        .flatMap(each -> Stream.concat(Stream.of(each.getKey()), each.getValue().objects()));
  }

  private void checkpointAll() {
    behind = false;
    SetMultimap<String, String> parts = HashMultimap.create();
    engine
        .rows(
            EngineCall.internal(),
            "SELECT database || '.' || table, name FROM system.parts WHERE active AND rows > 0 AND database = "
                + SqlText.string(BucketTables.DATABASE))
        .forEach(row -> parts.put(row.getFirst().toString(), row.getLast().toString()));
    held.forEach(
        (table, bucket) -> {
          if (!bucket.inserts.isEmpty() || !bucket.recordedParts.equals(parts.get(table))) {
            behind = true;
            checkpoint(bucket);
          }
        });
  }

  /** One that is given up is made in a later round, if the bucket is still this node's. */
  private void checkpoint(Held bucket) {
    StoredBucket slot = bucket.slot;
    if (!owns(cluster.catalog(), bucket)) {
      return;
    }
    Set<String> inserts = new HashSet<>();
    Optional<Manifest> taken =
        timeline.betweenInserts(
            List.of(slot.tableId()),
            () -> {
              inserts.addAll(bucket.inserts);
              return bucket.halfPublished
                  ? Optional.empty()
                  : Optional.of(Manifest.of(engine, tableOf(slot), timeline.now()));
            });
    taken.ifPresent(
        manifest ->
            record(
                manifest,
                name -> {
                  Catalog catalog = cluster.latestCatalog();
                  // Another checkpoint would be that of a second process with this node's name.
                  Optional<BucketLog.State> before =
                      log.read(slot)
                          .filter(
                              state ->
                                  state.checkpoint().equals(bucket.opened)
                                      || state.checkpoint().startsWith(own)
                                      || state.checkpoint().isEmpty());
                  if (before.isPresent()
                      && owns(catalog, bucket)
                      && log.advance(
                          catalog,
                          slot,
                          before.get(),
                          name,
                          before.get().entries().stream()
                              .filter(entry -> inserts.contains(entry.insert()))
                              .toList())) {
                    bucket.inserts.removeAll(inserts);
                    bucket.recordedParts = names(manifest);
                  }
                }));
  }

  /**
   * A table is forgotten before it is dropped, so one that is still held was whole when it was
   * read.
   */
  private boolean owns(Catalog catalog, Held bucket) {
    return bucket.equals(held.get(tableOf(bucket.slot)))
        && catalog
            .storedTable(bucket.slot.tableId())
            .filter(table -> keeps(catalog, table, bucket.slot))
            .isPresent();
  }

  /** Stores a manifest, and keeps it from the collector while a step puts its name in the log. */
  private void record(Manifest manifest, Consumer<String> step) {
    // A new table needs no store.
    if (manifest.parts().isEmpty()) {
      step.accept("");
      return;
    }
    String name = own + written.incrementAndGet();
    unrecorded.put(name, manifest);
    try {
      store.put(name, manifest.encode());
      step.accept(name);
      marks.noteChange();
    } finally {
      unrecorded.remove(name);
    }
  }

  private static Set<String> names(Manifest manifest) {
    return manifest.parts().stream().map(Manifest.StoredPart::name).collect(Collectors.toSet());
  }

  private static String tableOf(StoredBucket slot) {
    return BucketTables.qualifiedName(slot.tableId(), slot.bucket());
  }

  private static WeftException moved() {
    return new WeftException(
        ErrorCode.UNEXPECTED_CLUSTER, "A bucket has gone to another node; run the statement again");
  }

  @Override
  public void close() {
    timer.shutdownNow();
    marks.close();
  }
}
