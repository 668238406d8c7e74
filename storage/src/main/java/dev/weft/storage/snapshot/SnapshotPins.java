package dev.weft.storage.snapshot;

import com.google.common.collect.Maps;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.StorageRequest;
import dev.weft.shuffle.Messenger;
import dev.weft.storage.buckets.BucketLease;
import dev.weft.storage.buckets.NodeStorage;
import dev.weft.storage.parts.EngineTable;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lets queries read a node's buckets, at the times that their initiators have pinned. */
public final class SnapshotPins implements TableAccess {
  /**
   * A time, and the buckets that the node owned.
   *
   * @param outdated the query's tables that had left the catalog by then. Such a table misses later
   *     inserts, which the query would see in its other tables
   */
  private record View(Timeline.Reader reader, BucketLease bucketLease, Set<Long> outdated) {
    View share() {
      return new View(reader.share(), bucketLease.share(), outdated);
    }

    void close() {
      reader.close();
      bucketLease.close();
    }
  }

  private record Pin(NodeAddress initiator, CompletableFuture<View> view) {}

  private final Engine engine;
  private final Timeline timeline;
  private final NodeStorage storage;
  private final Map<String, Pin> pins = new HashMap<>();

  /** The pins under which a backup has run. */
  private final Set<String> backups = new HashSet<>();

  public SnapshotPins(Messenger messenger, Engine engine, Timeline timeline, NodeStorage storage) {
    this.engine = engine;
    this.timeline = timeline;
    this.storage = storage;
    messenger.handle(QueryRequest.Pin.class, this::pin);
    messenger.handle(
        StorageRequest.Backup.class,
        request ->
            hold(request.pinned(), request.catalogVersion(), Set.of(request.tableId()))
                .thenApplyAsync(held -> backUp(held, request), Pools.BLOCKING));
  }

  /**
   * The first pin is late enough for every acknowledged insert. It then holds later ones back, so
   * the nodes can agree even while inserts stream in.
   */
  private synchronized CompletableFuture<QueryReply.Time> pin(QueryRequest.Pin request) {
    long time =
        pins.containsKey(request.query())
            ? request.time()
            : Math.max(request.time(), timeline.lastCommit());
    CompletableFuture<View> view =
        storage
            .enter(request.catalogVersion())
            .thenApply(bucketLease -> view(time, request.tableIds(), bucketLease));
    Pin earlier = pins.put(request.query(), new Pin(request.initiator(), view));
    return view.whenComplete((_, _) -> close(earlier))
        .thenApply(pinned -> new QueryReply.Time(pinned.reader().time));
  }

  @Override
  public CompletableFuture<Snapshot> open(String pinned, long catalogVersion, Set<Long> tableIds) {
    return tableIds.isEmpty()
        ? CompletableFuture.completedFuture(Snapshot.unchanging(() -> {}))
        : hold(pinned, catalogVersion, tableIds)
            .thenApply(held -> current(held, held.view().outdated()));
  }

  private View view(long time, Set<Long> tableIds, BucketLease bucketLease) {
    return new View(
        timeline.read(time, tableIds),
        bucketLease,
        tableIds.size() > 1 ? bucketLease.missing(tableIds) : Set.of());
  }

  /** Fails a query that reads an outdated table, so that it is planned again. */
  private static Held current(Held held, Set<Long> read) {
    if (!Collections.disjoint(held.view().outdated(), read)) {
      held.close();
      throw BucketLease.tableGone();
    }
    return held;
  }

  private CompletableFuture<Held> hold(String pinned, long catalogVersion, Set<Long> tableIds) {
    CompletableFuture<View> opened =
        pinned.isEmpty()
            ? storage
                .enter(catalogVersion)
                .thenApply(bucketLease -> view(timeline.now(), tableIds, bucketLease))
            : share(pinned);
    return opened.thenCompose(
        view ->
            view.reader()
                .ready
                .thenCompose(_ -> storage.whenBuilt(tableIds))
                .thenApply(_ -> new Held(view, storage.hold(tableIds)))
                .whenComplete(
                    (_, failure) -> {
                      if (failure != null) {
                        view.close();
                      }
                    }));
  }

  private synchronized CompletableFuture<View> share(String query) {
    Pin pin = pins.get(query);
    if (pin == null || !pin.view().isDone()) {
      throw new WeftException(
          ErrorCode.NETWORK_ERROR,
          "A node lost contact with the query's own node as the query began");
    }
    return pin.view().thenApply(View::share);
  }

  @Override
  public synchronized void release(String query) {
    close(pins.remove(query));
    if (backups.remove(query)) {
      engine.cancel(query);
    }
  }

  private static void close(@Nullable Pin pin) {
    if (pin != null) {
      var _ = pin.view().thenAccept(View::close);
    }
  }

  /** Nobody is left to release that node's pins. */
  public synchronized void nodeLost(NodeAddress node) {
    List.copyOf(Maps.filterValues(pins, pin -> pin.initiator().equals(node)).keySet())
        .forEach(this::release);
  }

  private record Held(View view, NodeStorage.Hold tables) implements Snapshot {
    @Override
    public <T> T opening(Collection<Long> tableIds, Supplier<T> open) {
      return view.reader().opening(tableIds, open);
    }

    @Override
    public String source(long tableId, List<Integer> buckets) {
      return view.reader().source(tableId, buckets);
    }

    @Override
    public void keepOnly(Set<Long> tableIds) {
      view.reader().keepOnly(tableIds);
    }

    @Override
    public void close() {
      tables.close();
      view.close();
    }
  }

  /** From a copy, so that inserts go on. */
  private Reply.Done backUp(Held held, StorageRequest.Backup request) {
    try (held) {
      held.view().reader().keep(request.tableId());
      synchronized (this) {
        if (!pins.containsKey(request.pinned())) {
          throw EngineErrors.cancelled();
        }
        backups.add(request.pinned());
      }
      engine.execute(
          EngineTable.call(request.pinned()),
          "BACKUP TABLE %s AS %s TO %s SETTINGS allow_s3_native_copy = 0"
              .formatted(
                  held.source(request.tableId(), List.of(request.bucket())),
                  BucketTables.qualifiedName(request.tableId(), request.bucket()),
                  request.place()));
      return Reply.DONE;
    }
  }

  /** Opens a statement on all of this node's buckets of some tables. It blocks. */
  public LocalEngine.EncodedBlocks openAll(
      String pinned,
      Set<Long> tableIds,
      Set<Long> epochs,
      Function<LongFunction<String>, LocalEngine.EncodedBlocks> opener) {
    // Without a pin, ClickHouse only asks for the columns, to make a view.
    Held held =
        current(
            hold(pinned, pinned.isEmpty() ? storage.latestVersion() : 0, tableIds).join(),
            tableIds);
    try {
      if (!pinned.isEmpty()) {
        epochs.forEach(held.view().bucketLease()::requireEpoch);
      }
      LocalEngine.EncodedBlocks blocks =
          held.opening(
              tableIds,
              () ->
                  opener.apply(
                      id -> held.source(id, storage.buckets(held.view().bucketLease(), id))));
      return new LocalEngine.EncodedBlocks() {
        @Override
        public byte @Nullable [] nextEncoded() {
          return blocks.nextEncoded();
        }

        @Override
        public ReadCounts read() {
          return blocks.read();
        }

        @Override
        public void close() {
          try (held) {
            blocks.close();
          }
        }
      };
    } catch (RuntimeException failure) {
      held.close();
      throw failure;
    }
  }
}
