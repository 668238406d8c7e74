package dev.weft.worker.snapshot;

import com.google.common.collect.Maps;
import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.shuffle.Messenger;
import dev.weft.worker.storage.NodeStorage;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lets queries read a node's buckets, at the times that their initiators have pinned. */
public final class Pins implements TableAccess {
  private record Pin(NodeAddress initiator, Timeline.Reader reader) {}

  private final Timeline timeline;
  private final NodeStorage storage;
  private final Map<String, Pin> pins = new HashMap<>();

  public Pins(Messenger messenger, Timeline timeline, NodeStorage storage) {
    this.timeline = timeline;
    this.storage = storage;
    messenger.handle(
        QueryRequest.Pin.class, request -> CompletableFuture.completedFuture(pin(request)));
  }

  private synchronized QueryReply.Time pin(QueryRequest.Pin request) {
    Timeline.Reader reader = timeline.read(request.time(), request.tableIds());
    release(request.query());
    pins.put(request.query(), new Pin(request.initiator(), reader));
    return new QueryReply.Time(reader.time);
  }

  @Override
  public CompletableFuture<Snapshot> open(String pinned, long catalogVersion, Set<Long> tableIds) {
    Timeline.Reader reader =
        pinned.isEmpty() || tableIds.isEmpty()
            ? timeline.read(timeline.now(), tableIds)
            : share(pinned);
    return storage
        .whenApplied(catalogVersion)
        .thenCompose(_ -> reader.ready)
        .thenApply(_ -> holding(reader, storage.hold(tableIds)))
        .whenComplete(
            (_, failure) -> {
              if (failure != null) {
                reader.close();
              }
            });
  }

  private synchronized Timeline.Reader share(String query) {
    Pin pin = pins.get(query);
    if (pin == null) {
      throw new WeftException(
          ErrorCode.NETWORK_ERROR,
          "A node lost contact with the query's own node as the query began");
    }
    return pin.reader().share();
  }

  @Override
  public synchronized void release(String query) {
    Pin pin = pins.remove(query);
    if (pin != null) {
      pin.reader().close();
    }
  }

  /** Nobody is left to release that node's pins. */
  public synchronized void nodeLost(NodeAddress node) {
    List.copyOf(Maps.filterValues(pins, pin -> pin.initiator().equals(node)).keySet())
        .forEach(this::release);
  }

  private static Snapshot holding(Snapshot reader, NodeStorage.Hold hold) {
    return new Snapshot() {
      @Override
      public <T> T opening(Collection<Long> tableIds, Supplier<T> open) {
        return reader.opening(tableIds, open);
      }

      @Override
      public String source(long tableId, List<Integer> buckets) {
        return reader.source(tableId, buckets);
      }

      @Override
      public void close() {
        hold.close();
        reader.close();
      }
    };
  }

  /** Opens a statement on all of this node's buckets of some tables. It blocks. */
  public LocalEngine.EncodedBlocks openAll(
      String pinned,
      Set<Long> tableIds,
      Function<LongFunction<String>, LocalEngine.EncodedBlocks> opener) {
    // A table's id is the version that made it.
    Snapshot snapshot = open(pinned, tableIds.stream().reduce(0L, Math::max), tableIds).join();
    try {
      LocalEngine.EncodedBlocks blocks =
          snapshot.opening(
              tableIds, () -> opener.apply(id -> snapshot.source(id, storage.buckets(id))));
      return new LocalEngine.EncodedBlocks() {
        @Override
        public byte @Nullable [] nextEncoded() {
          return blocks.nextEncoded();
        }

        @Override
        public void close() {
          try (snapshot) {
            blocks.close();
          }
        }
      };
    } catch (RuntimeException failure) {
      snapshot.close();
      throw failure;
    }
  }
}
