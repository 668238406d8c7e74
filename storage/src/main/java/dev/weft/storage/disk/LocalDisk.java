package dev.weft.storage.disk;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.DiskStorage;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.StorageKind;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.FolderLog;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.message.IngestRequest;
import dev.weft.storage.parts.Attempt;
import dev.weft.storage.parts.BucketStore;
import dev.weft.storage.parts.CommitOrder;
import dev.weft.storage.parts.MergeWatch;
import dev.weft.storage.parts.Publication;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the {@link WriteAheadLog}s and the {@link Ledger}s of the buckets on this node's disk, and
 * holds the ledgers against the {@link FolderLog}. A ledger shows that files are gone, and the log
 * that the whole folder is an old one.
 */
public final class LocalDisk implements BucketStore, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LocalDisk.class);

  /**
   * A merge may leave no row of the parts that a ledger lists. The empty part that it makes in
   * their place stays for {@code old_parts_lifetime}, so the ledger must be renewed sooner than
   * that.
   */
  private static final Duration RENEWAL = Duration.ofSeconds(10);

  private final Engine engine;
  private final String folderId;
  private final Ledgers ledgers;
  private final WriteAheadLogs appended;
  private final Quarantine quarantine;
  private final FolderLog log;
  private final TaskGroup timer = TaskGroup.serial(Pools.BLOCKING);
  private volatile long mark;

  /** A folder that has been used needs its {@link FolderChecker} first. */
  public LocalDisk(Path dataFolder, Path engineFolder, Engine engine, ZooKeeperCluster cluster) {
    FolderIdentity stamp = FolderIdentity.claim(engine, cluster.store().clusterId());
    this.engine = engine;
    folderId = stamp.folderId();
    ledgers = new Ledgers(dataFolder, stamp);
    appended = new WriteAheadLogs(dataFolder, stamp);
    quarantine = new Quarantine(engineFolder);
    log = new FolderLog(cluster.curator());
    mark = ledgers.mark();
    MergeWatch merges = new MergeWatch(engine);
    timer.repeat("renew the ledgers", RENEWAL, () -> merges.afterMerges(this::renew));
  }

  @Override
  public StorageKind kind() {
    return new DiskStorage();
  }

  @Override
  public String folderId() {
    return folderId;
  }

  @Override
  public Optional<String> objectionToJoining(Catalog catalog) {
    for (Map.Entry<String, String> member : catalog.nodes().entrySet()) {
      if (member.getValue().equals(folderId)) {
        return Optional.of("its data folder belongs to the node " + member.getKey());
      }
    }
    return log.isRemoved(folderId)
        ? Optional.of(
            "its data folder was given up as lost, and joining would delete the rows in it; give the node an empty one")
        : Optional.empty();
  }

  /** A table's id is the version that made it, which tells enough where the mark is missing. */
  @Override
  public void admit(Catalog catalog) {
    requireCurrent();
    if (Math.max(mark, ledgers.all().keySet().stream().max(Long::compare).orElse(0L))
        > catalog.version()) {
      throw FolderLog.older();
    }
  }

  @Override
  public void requireCurrent() {
    log.requireMark(folderId, mark);
  }

  @Override
  public void advance(Catalog catalog) {
    if (catalog.version() > mark || log.mark(folderId) < mark) {
      requireCurrent();
      log.setMark(folderId, catalog.version());
      ledgers.setMark(catalog.version());
      mark = catalog.version();
    }
  }

  @Override
  public void guard(Table table, List<Integer> buckets, LongConsumer settle, Runnable making) {
    for (int bucket : buckets) {
      String damage = holder(table, bucket).map(ledger -> ledger.damage().get(bucket)).orElse(null);
      if (damage != null) {
        throw damaged(damage);
      }
    }
    table.lineage().forEach(settle::accept);

    OptionalLong written = log.written(folderId, table);
    if (!buckets.isEmpty()) {
      requireWhole(table, buckets, written.orElse(0));
    }
    making.run();
    record(table, buckets, written);
  }

  private void requireWhole(Table table, List<Integer> buckets, long written) {
    for (Ledger ledger : lineage(table)) {
      if (!ledger.loss().isEmpty()) {
        throw damaged(ledger.loss());
      }
    }
    if (time(table) < written) {
      throw damaged("the data folder lacks rows that were committed to it, as an old copy would");
    }
    if (time(table) > 0 || lineage(table).stream().anyMatch(Ledger::hasRows)) {
      for (int bucket : buckets) {
        if (holder(table, bucket).isEmpty()) {
          throw damaged("bucket " + bucket + " is missing");
        }
      }
    }
  }

  @Override
  public void acceptLoss(Table table, List<Integer> buckets, Runnable making) {
    OptionalLong written = log.written(folderId, table);
    for (long id : table.lineage()) {
      for (int bucket : ledgers.of(id).damage().keySet()) {
        boolean opened = reopen(id, bucket);
        ledgers.change(
            id, ledger -> opened ? ledger.with(bucket, Set.of()) : ledger.without(bucket));
      }
      ledgers.change(id, ledger -> renewed(id, ledger.withLoss(""), List.of()));
    }
    making.run();
    record(table, buckets, written);
  }

  /** The ledger is written first, so that it is never behind the log. */
  private void record(Table table, List<Integer> buckets, OptionalLong written) {
    long time = Math.max(time(table), written.orElse(0));
    ledgers.change(
        table.id(),
        before -> {
          // A listing costs more the more tables the node has, so it is not repeated for each at a
          // start.
          Ledger ledger =
              before.parts().keySet().containsAll(buckets)
                  ? before
                  : renewed(table.id(), before, buckets);
          // Rows of format 1 have no time.
          return ledger.reaching(Math.max(time, ledger.hasRows() ? 1 : 0));
        });
    if (written.isEmpty()) {
      log.setWritten(folderId, table, ledgers.of(table.id()).time());
    }
  }

  @Override
  public void receive(Table table, int bucket) {
    long written = log.written(folderId, table).orElse(0);
    boolean copy = table.distribution() instanceof Distribution.Broadcast;
    if (copy) {
      table.lineage().forEach(id -> ledgers.change(id, ledger -> ledger.withLoss("")));
    }
    ledgers.change(table.id(), ledger -> renewed(table.id(), ledger, List.of(bucket)));
    // A later time must not hide that the table's other buckets lack rows.
    if (copy || (time(table) >= written && ledgers.of(table.id()).hasRows())) {
      long time = Math.max(time(table), written) + 1;
      ledgers.change(table.id(), ledger -> ledger.reaching(time));
      log.setWritten(folderId, table, time);
    }
  }

  @Override
  public List<Integer> append(String insert, long tableId, IngestRequest.Rows rows) {
    appended.append(insert, tableId, rows);
    return List.of();
  }

  @Override
  public void markCommitted(long tableId, CommitOrder commit) {
    appended.markCommitted(tableId, commit);
  }

  @Override
  public void release(long tableId, Collection<String> inserts) {
    appended.release(tableId, inserts);
  }

  @Override
  public List<Appended> leftOver() {
    return appended.entries();
  }

  @Override
  public Map<Long, CommitOrder> published() {
    return ofLedgers(Ledger::published);
  }

  @Override
  public Map<Long, Attempt> attempts() {
    return ofLedgers(Ledger::attempt);
  }

  private <T> Map<Long, T> ofLedgers(Function<Ledger, @Nullable T> field) {
    Map<Long, T> values = new HashMap<>();
    ledgers
        .all()
        .forEach(
            (id, ledger) ->
                Optional.ofNullable(field.apply(ledger)).ifPresent(value -> values.put(id, value)));
    return values;
  }

  /** Rows stay logged or staged while a bucket is damaged, since it may yet be mended. */
  @Override
  public void publish(Publication publication, Runnable step) {
    long tableId = publication.tableId();
    for (String damage : ledgers.of(tableId).damage().values()) {
      throw damaged(damage);
    }
    if (!publication.marks().isEmpty() || !publication.replaced().isEmpty()) {
      ledgers.change(tableId, ledger -> ledger.beginning(publication));
    }
    step.run();
    ledgers.change(
        tableId, ledger -> renewed(tableId, ledger, List.of()).having(publication.last()));
  }

  @Override
  public SetMultimap<Long, Integer> damaged() {
    SetMultimap<Long, Integer> buckets = HashMultimap.create();
    ledgers.all().forEach((id, ledger) -> buckets.putAll(id, ledger.damage().keySet()));
    return buckets;
  }

  /** A damaged bucket goes back to the engine if it can, so that its files are dropped with it. */
  @Override
  public void forget(long tableId, int bucket) {
    if (ledgers.of(tableId).damage().containsKey(bucket)) {
      var _ = reopen(tableId, bucket);
    }
    ledgers.change(tableId, ledger -> ledger.without(bucket));
  }

  @Override
  public void forget(long tableId) {
    ledgers.of(tableId).damage().keySet().forEach(bucket -> forget(tableId, bucket));
    ledgers.change(tableId, _ -> Ledger.EMPTY);
    appended.forget(tableId);
  }

  @Override
  public void tidy(Catalog catalog) {
    Set<Long> stored =
        catalog.storedTables().stream()
            .flatMap(table -> table.lineage().stream())
            .collect(Collectors.toSet());
    ledgers
        .all()
        .forEach(
            (id, ledger) -> {
              if (id <= catalog.version() && ledger.parts().isEmpty() && !stored.contains(id)) {
                forget(id);
              }
            });
    log.tidy(folderId, catalog);
  }

  private boolean reopen(long tableId, int bucket) {
    String name = BucketTables.name(tableId, bucket);
    boolean opened = quarantine.takeBack(engine, BucketTables.DATABASE, name);
    quarantine.discard(BucketTables.DATABASE, name);
    return opened;
  }

  private List<Ledger> lineage(Table table) {
    return table.lineage().stream().map(ledgers::of).toList();
  }

  private long time(Table table) {
    return lineage(table).stream().mapToLong(Ledger::time).max().orElseThrow();
  }

  /** The ledger of the newest of a table's ids that has a bucket. */
  private Optional<Ledger> holder(Table table, int bucket) {
    return lineage(table).stream().filter(ledger -> ledger.parts().containsKey(bucket)).findFirst();
  }

  /** With the parts that the engine has now, in the ledger's whole buckets and in some more. */
  private Ledger renewed(long tableId, Ledger ledger, List<Integer> more) {
    Set<Integer> buckets =
        new HashSet<>(Sets.difference(ledger.parts().keySet(), ledger.damage().keySet()));
    buckets.addAll(more);
    if (buckets.isEmpty()) {
      return ledger;
    }
    return with(
        tableId,
        ledger,
        buckets,
        PartNames.active(engine, "rows > 0 AND match(table, '^t" + tableId + "_[0-9]+$')"));
  }

  private static Ledger with(
      long tableId, Ledger before, Set<Integer> buckets, SetMultimap<String, String> parts) {
    Ledger ledger = before;
    for (int bucket : buckets) {
      ledger = ledger.with(bucket, parts.get(BucketTables.name(tableId, bucket)));
    }
    return ledger;
  }

  private void renew() {
    SetMultimap<String, String> parts = PartNames.active(engine, "rows > 0");
    ledgers
        .all()
        .forEach(
            (id, listed) -> {
              if (!listed.equals(
                  with(
                      id,
                      listed,
                      Sets.difference(listed.parts().keySet(), listed.damage().keySet()),
                      parts))) {
                // A publication may have ended since, and one that is under way renews the ledger
                // itself.
                ledgers.change(
                    id,
                    ledger -> ledger.attempt() == null ? renewed(id, ledger, List.of()) : ledger);
              }
            });
  }

  private static WeftException damaged(String reason) {
    return new WeftException(ErrorCode.CORRUPTED_DATA, reason);
  }

  @Override
  public void close() {
    timer.shutdown();
    try {
      appended.close();
      renew();
    } catch (WeftException failure) {
      LOG.warn("Cannot renew the ledgers: {}", failure.getMessage());
    }
  }
}
