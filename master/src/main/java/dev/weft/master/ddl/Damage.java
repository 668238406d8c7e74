package dev.weft.master.ddl;

import com.google.common.base.Stopwatch;
import dev.weft.block.concurrent.Backoff;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.DroppedTable;
import dev.weft.catalog.Table;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.StorageRequest;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Deals with the tables that fail because rows are missing. */
public record Damage(CatalogChanges changes) {

  /** For the other nodes to fetch a copy of a broadcast table. */
  private static final Duration MOST_COPYING = Duration.ofMinutes(1);

  /** Returns once the table serves the rows that are left. It needs every node that holds some. */
  void accept(Table table) {
    changes.commit(
        draft -> {
          draft.acceptLoss(table);
          // Its successor may have lost other rows.
          draft
              .base()
              .table(table.id())
              .ifPresent(current -> draft.put(current.withRedistribution(null)));
        });
    Catalog catalog = changes.cluster().catalog();
    StorageRequest.AcceptLoss request =
        new StorageRequest.AcceptLoss(catalog.version(), table.id());
    if (!catalog.storage().sendsParts()
        || !(table.distribution() instanceof Distribution.Broadcast)) {
      changes.askHolders(table, _ -> request);
      return;
    }

    // Copies must stay equal, so one at most is accepted, and the other nodes fetch it.
    List<NodeAddress> holders = changes.holders(catalog, table);
    if (holders.stream().allMatch(node -> failure(node, catalog, table).isPresent())) {
      changes.ask(holders.subList(0, 1), _ -> request);
    }
    Stopwatch waiting = Stopwatch.createStarted();
    for (NodeAddress node : holders) {
      if (!Backoff.await(
          MOST_COPYING.minus(waiting.elapsed()), () -> failure(node, catalog, table).isEmpty())) {
        throw new WeftException(
            ErrorCode.TIMEOUT_EXCEEDED,
            node.name()
                + " has yet to fetch its copy of "
                + table.shownName()
                + ", and goes on trying");
      }
    }
  }

  /** A damaged bucket cannot move, and one that was dropped is not worth the wait. */
  public void purgeFromTrash() {
    Catalog catalog = changes.cluster().catalog();
    Set<DroppedTable> damaged =
        catalog.trash().stream()
            .filter(
                dropped ->
                    changes.cluster().liveNodes().stream()
                        .filter(node -> !catalog.bucketsOn(node.name(), dropped.table()).isEmpty())
                        .flatMap(node -> failure(node, catalog, dropped.table()).stream())
                        .anyMatch(failure -> failure.code() == ErrorCode.CORRUPTED_DATA))
            .collect(Collectors.toSet());
    changes.update(draft -> draft.purge(damaged::contains));
  }

  /** Why a table fails on a node, if it does. It is an error if the node does not answer. */
  private Optional<WeftException> failure(NodeAddress node, Catalog catalog, Table table) {
    try {
      changes.ask(
          List.of(node), _ -> new StorageRequest.Measure(catalog.version(), table.id(), List.of()));
      return Optional.empty();
    } catch (WeftException failure) {
      if (failure.code() == ErrorCode.NETWORK_ERROR) {
        throw failure;
      }
      return Optional.of(failure);
    }
  }
}
