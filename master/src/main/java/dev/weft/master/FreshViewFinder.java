package dev.weft.master;

import static java.util.Objects.requireNonNull;

import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.MaterializedView;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.refresh.RefreshLog;
import dev.weft.catalog.refresh.ViewBasis;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.views.FreshView;
import dev.weft.planner.views.FreshViews;
import dev.weft.planner.views.ViewMatching;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.curator.framework.CuratorFramework;

/**
 * Finds the refreshable views under which nothing has changed since their last refresh. Safe for
 * many threads.
 */
final class FreshViewFinder {
  private record Candidate(
      ObjectName name,
      MaterializedView view,
      long id,
      Table table,
      ViewBasis basis,
      Set<Long> tableIds) {}

  private record Candidates(long catalogVersion, List<Candidate> all) {}

  private final ZooKeeperCluster cluster;
  private final CuratorFramework curator;
  private volatile Candidates known = new Candidates(-1, List.of());

  FreshViewFinder(ZooKeeperCluster cluster) {
    this.cluster = cluster;
    this.curator = cluster.curator();
  }

  /**
   * For one request. Given the ids of the tables that a query names, it asks ZooKeeper about the
   * views of only those.
   */
  Function<Set<Long>, FreshViews> in(Catalog catalog, Settings settings) {
    List<Candidate> candidates = candidates(catalog);
    if (candidates.isEmpty()
        || !cluster.isConnected()
        || !settings.get(Settings.USE_VIEWS)
        || !ViewMatching.allows(settings)) {
      return _ -> FreshViews.NONE;
    }
    Map<Long, Optional<FreshView>> checked = new HashMap<>();
    return tableIds ->
        new FreshViews(
            candidates.stream()
                .filter(candidate -> tableIds.containsAll(candidate.tableIds()))
                .flatMap(
                    candidate ->
                        checked.computeIfAbsent(candidate.id(), _ -> check(candidate)).stream())
                .toList(),
            catalog);
  }

  private Optional<FreshView> check(Candidate candidate) {
    try {
      RefreshLog.Outcome last = new RefreshLog(curator).last(candidate.id());
      boolean fresh =
          !last.basis().isEmpty()
              && last.basis()
                  .equals(
                      candidate.basis().fingerprint(curator)
                          + ViewBasis.fingerprint(candidate.table(), curator));
      return fresh
          ? Optional.of(
              new FreshView(
                  candidate.name(),
                  candidate.view(),
                  candidate.table(),
                  last.rows(),
                  candidate.tableIds(),
                  last.basis()))
          : Optional.empty();
    } catch (WeftException _) {
      // Queries go on while ZooKeeper is away.
      return Optional.empty();
    }
  }

  private List<Candidate> candidates(Catalog catalog) {
    Candidates last = known;
    if (last.catalogVersion() == catalog.version()) {
      return last.all();
    }
    List<Candidate> all = new ArrayList<>();
    for (Database database : catalog.databases().values()) {
      database
          .derivations()
          .forEach(
              (own, derivation) -> {
                ObjectName name = new ObjectName(database.name(), own);
                if (derivation instanceof MaterializedView view
                    && view.schedule() != null
                    && !view.schedule().append()) {
                  ObjectName storage = view.storage(name);
                  if (storage.taken(catalog)
                      && storage.view(catalog).isEmpty()
                      && ViewBasis.isStill(storage.table(catalog))) {
                    ViewBasis.of(view, catalog)
                        .filter(basis -> !basis.tables().isEmpty())
                        .ifPresent(
                            basis ->
                                all.add(
                                    new Candidate(
                                        name,
                                        view,
                                        requireNonNull(view.schedule()).id(),
                                        storage.table(catalog),
                                        basis,
                                        basis.tables().stream()
                                            .map(Table::id)
                                            .collect(Collectors.toSet()))));
                  }
                }
              });
    }
    all.sort(Comparator.comparingLong(Candidate::id));
    known = new Candidates(catalog.version(), all);
    return all;
  }
}
