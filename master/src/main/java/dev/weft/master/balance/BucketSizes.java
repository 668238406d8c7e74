package dev.weft.master.balance;

import com.google.common.base.Stopwatch;
import dev.weft.block.concurrent.Pools;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.plan.message.WatchReply;
import dev.weft.plan.message.WatchRequest;
import dev.weft.shuffle.Messenger;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The bytes in each bucket of each placement, as the nodes last reported them. For one thread. */
final class BucketSizes {
  private static final Duration PERIOD = Duration.ofMinutes(1);
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private record Bucket(int buckets, int bucket) {}

  private final Messenger messenger;
  private final ClusterView cluster;
  private final Stopwatch age = Stopwatch.createUnstarted();
  private final Map<Bucket, Long> bytes = new ConcurrentHashMap<>();

  BucketSizes(Messenger messenger, ClusterView cluster) {
    this.messenger = messenger;
    this.cluster = cluster;
  }

  /** What is known, without asking. */
  Balance balance(Catalog catalog) {
    Map<Bucket, Long> known = Map.copyOf(bytes);
    return new Balance(
        catalog, (buckets, bucket) -> known.getOrDefault(new Bucket(buckets, bucket), 0L));
  }

  /** Has the next {@link #renew} ask. */
  void expire() {
    age.reset();
  }

  /** Asks the nodes, unless it has lately. A node that is slow to answer counts from then on. */
  void renew(Catalog catalog) {
    if (age.isRunning() && age.elapsed().compareTo(PERIOD) < 0) {
      return;
    }
    age.reset().start();
    bytes.keySet().removeIf(known -> !catalog.placements().containsKey(known.buckets()));
    Messenger.awaitBriefly(
        cluster.liveNodes().stream()
            .map(
                node ->
                    messenger
                        .send(node, new WatchRequest.Buckets())
                        .thenAcceptAsync(
                            reply -> note(catalog, node.name(), reply), Pools.BLOCKING))
            .toList(),
        PATIENCE);
  }

  private void note(Catalog catalog, String node, WatchReply.Buckets reply) {
    Map<Bucket, Long> sums = new HashMap<>();
    for (Table table : catalog.storedTables()) {
      for (int bucket :
          table.distribution() instanceof Distribution.Broadcast
              ? List.<Integer>of()
              : catalog.bucketsOn(node, table)) {
        WatchReply.Size size = reply.sizes().get(BucketTables.name(table.id(), bucket));
        sums.merge(
            new Bucket(table.distribution().buckets(), bucket),
            size == null ? 0 : size.bytes(),
            Long::sum);
      }
    }
    bytes.putAll(sums);
  }
}
