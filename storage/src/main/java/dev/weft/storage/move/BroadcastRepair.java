package dev.weft.storage.move;

import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Table;
import dev.weft.plan.message.MoveRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.shuffle.Messenger;
import dev.weft.storage.buckets.NodeStorage;
import dev.weft.storage.ingest.Ingest;
import dev.weft.storage.snapshot.Timeline;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces a damaged copy of a broadcast table with another node's. No INSERT commits meanwhile,
 * since this node takes no rows for the table.
 */
record BroadcastRepair(
    Messenger messenger,
    ClusterView cluster,
    NodeStorage storage,
    Ingest ingest,
    Timeline timeline,
    PartDownloads fetches) {
  private static final Logger LOG = LoggerFactory.getLogger(BroadcastRepair.class);

  void repairAll() {
    Catalog catalog = cluster.catalog();
    if (!catalog.storage().sendsParts()
        || !catalog.nodes().containsKey(messenger.address().name())) {
      return;
    }
    for (Table table : storage.failedCopies()) {
      for (NodeAddress giver : cluster.liveNodes()) {
        if (catalog.nodes().containsKey(giver.name())
            && !giver.name().equals(messenger.address().name())
            && repair(table, giver)) {
          break;
        }
      }
    }
  }

  private boolean repair(Table table, NodeAddress giver) {
    try {
      long time = fetches.ask(giver, new MoveRequest.YieldTable(table.id())).time();
      var parts =
          fetches.fetch(new MoveRequest.Source(table.id(), BucketTables.COPY, giver.name(), giver));
      timeline.advanceTo(time);
      storage.replaceCopy(table.id(), parts, () -> table.lineage().forEach(ingest::forget)).join();
      fetches.clear();
      LOG.warn("The copy of {} is replaced with that of {}", table.shownName(), giver.name());
      return true;
    } catch (RuntimeException failure) {
      LOG.debug(
          "{} gave no copy of {}: {}",
          giver.name(),
          table.shownName(),
          WeftException.from(failure).getMessage());
      return false;
    }
  }
}
