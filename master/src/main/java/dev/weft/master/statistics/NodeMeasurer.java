package dev.weft.master.statistics;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.plan.message.Measurand;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.StorageReply.Measured;
import dev.weft.plan.message.StorageRequest;
import dev.weft.shuffle.Messenger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the live nodes that hold a table's buckets. */
public record NodeMeasurer(Messenger messenger, ClusterView cluster) implements Measurer {
  private static final Logger LOG = LoggerFactory.getLogger(NodeMeasurer.class);
  private static final Duration NODE_TIMEOUT = Duration.ofMinutes(2);

  @Override
  public Measurements measure(Table table, List<Measurand> columns) {

    Catalog catalog = cluster.catalog();
    boolean copied = table.distribution() instanceof Distribution.Broadcast;
    List<String> holders = catalog.holders(table);
    List<NodeAddress> asked =
        cluster.liveNodes().stream().filter(node -> holders.contains(node.name())).toList();
    var request = new StorageRequest.Measure(catalog.version(), table.id(), columns);
    List<CompletableFuture<Measured>> sent = copied ? List.of() : messenger.sendAll(asked, request);
    List<Measured> replies = new ArrayList<>();
    double answered = 0;
    for (int index = 0; index < asked.size() && !(copied && answered > 0); index++) {
      NodeAddress node = asked.get(index);
      try {
        replies.add(
            (copied ? messenger.send(node, request) : sent.get(index))
                .orTimeout(NODE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .join());
        answered += catalog.bucketsOn(node.name(), table).size();
      } catch (CompletionException failure) {
        LOG.warn("{} did not measure {}: {}", node.name(), table.shownName(), failure.getMessage());
      }
    }
    int buckets =
        copied ? 1 : holders.stream().mapToInt(node -> catalog.bucketsOn(node, table).size()).sum();

    return new Measurements(replies, answered / buckets);
  }
}
