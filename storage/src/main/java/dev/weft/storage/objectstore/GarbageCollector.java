package dev.weft.storage.objectstore;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import com.google.common.io.Files;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.BucketLog;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.catalog.commit.StoredBucket;
import dev.weft.catalog.store.Tombstones;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.plan.message.StoreReply;
import dev.weft.plan.message.StoreRequest;
import dev.weft.shuffle.Messenger;
import dev.weft.storage.parts.Part;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Gatherers;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the objects that nobody can need: those that neither the log nor any running node names,
 * in two sweeps in a row. One sweep could miss an object whose part is being renamed. Of the
 * running nodes, the first by name sweeps. A bucket leaves the log only on the record of a DROP or
 * a change.
 */
public final class GarbageCollector implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(GarbageCollector.class);
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final int DELETING_AT_ONCE = 8;

  private final Messenger messenger;
  private final ObjectStore store;
  private final ZooKeeperCluster cluster;
  private final CommitLog commits;
  private final BucketLog log;
  private final SharedBuckets buckets;
  private final Tombstones tombstones;
  private final TaskGroup timer = TaskGroup.serial(Pools.BLOCKING);
  private Set<String> suspects = Set.of();

  /**
   * @param engineFolder under which ClickHouse has the files that name objects
   */
  public GarbageCollector(
      Messenger messenger,
      ObjectStore store,
      ZooKeeperCluster cluster,
      CommitLog commits,
      SharedBuckets buckets,
      PendingUploads uploads,
      Path engineFolder,
      Duration period) {
    this.messenger = messenger;
    this.store = store;
    this.cluster = cluster;
    this.commits = commits;
    this.buckets = buckets;
    log = new BucketLog(cluster.curator());
    tombstones = new Tombstones(cluster.curator());
    messenger.handle(
        StoreRequest.InUse.class,
        _ ->
            CompletableFuture.supplyAsync(
                () -> inUse(engineFolder.resolve("disks"), buckets, uploads), Pools.BLOCKING));
    timer.repeat("free unused objects", period, this::sweepIfFirst);
  }

  private static StoreReply.Used inUse(Path disks, SharedBuckets buckets, PendingUploads uploads) {
    LongStream.Builder hashes = LongStream.builder();
    uploads.pending().forEach(name -> hashes.add(hash(name)));
    for (File file : Files.fileTraverser().depthFirstPreOrder(disks.toFile())) {
      try {
        if (file.isFile()) {
          for (String name : Manifest.objects(Manifest.read(file.toPath())).toList()) {
            hashes.add(hash(name));
            uploads.forget(name);
          }
        }
      } catch (NoSuchFileException | EOFException _) {
        // It has been removed or renamed, or is not yet written.
      } catch (IOException failure) {
        throw Part.failed(failure);
      }
    }
    buckets.unrecorded().forEach(name -> hashes.add(hash(name)));
    return new StoreReply.Used(hashes.build().toArray());
  }

  private void sweepIfFirst() {
    Set<String> earlier = suspects;
    suspects = Set.of();
    if (cluster.liveNodes().indexOf(messenger.address()) == 0) {
      buckets.admit(cluster.catalog());
      Set<String> unneeded = unneeded();
      Sets.intersection(unneeded, earlier).stream()
          .gather(
              Gatherers.mapConcurrent(
                  DELETING_AT_ONCE,
                  name -> {
                    store.delete(name);
                    return name;
                  }))
          .forEach(name -> LOG.debug("Deleted {}", name));
      suspects = unneeded;
    }
  }

  /** Objects pass from a node or an open insert to the log, so those are asked first. */
  private Set<String> unneeded() {
    LongStream.Builder needed = LongStream.builder();
    for (CompletableFuture<StoreReply.Used> reply :
        messenger.sendAll(cluster.liveNodes(), new StoreRequest.InUse())) {
      LongStream.of(reply.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join().hashes())
          .forEach(needed);
    }
    List<String> staging = commits.openInserts().stream().map(Manifest::stagedBy).toList();
    long listed = cluster.catalog().version();
    List<StoredBucket> slots = log.slots();
    Catalog catalog = cluster.latestCatalog();
    Set<StoredBucket> wanted = wanted(catalog, Set.copyOf(slots));
    List<Tombstones.Retirement> records = tombstones.read(-1, catalog.version());
    Set<Long> accountedFor = new HashSet<>();
    records.forEach(record -> accountedFor.addAll(record.tableIds()));
    catalog.storedTables().forEach(table -> accountedFor.addAll(table.lineage()));

    Set<Long> left = new HashSet<>();
    for (StoredBucket slot : slots) {
      boolean spare = !wanted.contains(slot) && accountedFor.contains(slot.tableId());
      Optional<BucketLog.State> kept =
          log.read(slot).filter(state -> !spare || !log.remove(catalog, slot, state));
      kept.ifPresent(_ -> left.add(slot.tableId()));
      kept.stream()
          .flatMap(state -> Manifest.names(slot, state).stream())
          .flatMap(
              name -> Stream.concat(Stream.of(name), Manifest.decode(store.get(name)).objects()))
          .forEach(name -> needed.add(hash(name)));
    }
    records.stream()
        .filter(
            record -> record.version() <= listed && Collections.disjoint(record.tableIds(), left))
        .forEach(record -> tombstones.leave(record, Tombstones.STORE, catalog));

    long[] sorted = needed.build().sorted().toArray();
    return store.names(
        name ->
            Arrays.binarySearch(sorted, hash(name)) < 0
                && staging.stream().noneMatch(name::startsWith));
  }

  /** A bucket that its owner has yet to alter needs its ancestors. */
  private static Set<StoredBucket> wanted(Catalog catalog, Set<StoredBucket> existing) {
    Set<String> nodes = new HashSet<>(catalog.nodes().keySet());
    catalog.layout().moves().forEach(move -> nodes.add(move.to()));
    Set<StoredBucket> wanted = new HashSet<>();
    for (Table table : catalog.storedTables()) {
      for (String node : nodes) {
        for (int bucket :
            Iterables.concat(
                catalog.bucketsOn(node, table), catalog.layout().arriving(node, table))) {
          StoredBucket slot = StoredBucket.of(table, bucket, node);
          wanted.add(slot);
          if (!existing.contains(slot)) {
            table.alterations().forEach(step -> wanted.add(slot.in(step.fromId())));
          }
        }
      }
    }
    return wanted;
  }

  private static long hash(String name) {
    return Hashing.farmHashFingerprint64().hashString(name, UTF_8).asLong();
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
