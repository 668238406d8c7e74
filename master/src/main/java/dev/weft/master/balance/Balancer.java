package dev.weft.master.balance;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Sets;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.DroppedTable;
import dev.weft.catalog.Move;
import dev.weft.catalog.Redistribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.master.ddl.CatalogChanges;
import dev.weft.master.ddl.Damage;
import dev.weft.master.ddl.Distributions;
import dev.weft.plan.message.NodeAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * On the leading master, keeps the buckets spread over the nodes that are to have them. It works
 * from the catalog alone, so any master can go on where another stopped.
 */
public final class Balancer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Balancer.class);
  private static final Duration PERIOD = Duration.ofMillis(250);

  /** A node that restarts replaces its lease, and so is without one for a moment. */
  private static final Duration ABSENCE = Duration.ofSeconds(1);

  /** For a node that this master has not yet seen, since the whole cluster may be starting. */
  private static final Duration FIRST_ABSENCE = Duration.ofSeconds(60);

  /** Nodes that are started together are given their buckets together. */
  private static final Duration CALM = Duration.ofSeconds(2);

  /** Growing rewrites every table, so it waits until no more nodes seem to come. */
  private static final Duration CALM_BEFORE_GROWTH = Duration.ofSeconds(10);

  /** Each failure doubles both the wait for running inserts and the pause, up to so many times. */
  private static final int MOST_DOUBLINGS = 5;

  private final CatalogChanges changes;
  private final ZooKeeperCluster cluster;
  private final CommitLog commits;
  private final BucketSizes sizes;

  /** The version in which no table was left to grow. */
  private long grown = -1;

  private final Stopwatch running = Stopwatch.createStarted();
  private final Map<String, Duration> lastSeen = new HashMap<>();
  private final TaskGroup timer = TaskGroup.serial(Pools.BLOCKING);
  private Set<String> live = Set.of();
  private Duration notBefore = Duration.ZERO;
  private int failures;
  private volatile @Nullable WeftException obstacle;

  public Balancer(CatalogChanges changes) {
    this.changes = changes;
    cluster = changes.cluster();
    commits = new CommitLog(cluster.curator());
    sizes = new BucketSizes(changes.messenger(), cluster);
    timer.repeat("balance the buckets", Duration.ZERO, PERIOD, this::look);
  }

  /**
   * The damage that kept buckets from moving when that was last tried. It is given once, and the
   * cluster's {@link ZooKeeperCluster#changes} signals a new one.
   */
  Optional<WeftException> takeObstacle() {
    WeftException found = obstacle;
    obstacle = null;
    return Optional.ofNullable(found);
  }

  /** Has the other nodes take a lost one's place. It blocks, and runs between other moves. */
  void remove(String node) {
    try {
      CompletableFuture.runAsync(
              () -> {
                Catalog catalog =
                    changes.update(
                        draft -> draft.put(draft.catalog().layout().withMoves(List.of())));
                List<String> takers =
                    catalog.activeNodes().stream()
                        .filter(live::contains)
                        .filter(other -> !other.equals(node))
                        .toList();
                if (takers.isEmpty()) {
                  throw new WeftException(
                      ErrorCode.BAD_ARGUMENTS,
                      "No running node can take the buckets of "
                          + node
                          + "; start or undrain one first");
                }
                transfer(
                    catalog, sizes.balance(catalog).emptying(Set.of(node), takers), Set.of(node));
              },
              timer)
          .join();
    } catch (CompletionException failure) {
      throw WeftException.from(failure);
    }
  }

  private void look() {
    Duration now = running.elapsed();
    Set<String> seen =
        cluster.liveNodes().stream().map(NodeAddress::name).collect(Collectors.toSet());
    seen.forEach(node -> lastSeen.put(node, now));
    if (!seen.equals(live)) {
      live = seen;
      sizes.expire();
      failures = 0;
      notBefore = now.plus(CALM);
    }
    if (cluster.leader().filter(changes.messenger().address()::equals).isEmpty()) {
      return;
    }
    try {
      step(cluster.catalog(), now);
    } catch (RuntimeException thrown) {
      WeftException failure = WeftException.from(thrown);
      LOG.warn("Buckets did not move, and will be tried again: {}", failure.getMessage());
      if (failure.code() == ErrorCode.CORRUPTED_DATA) {
        passDamage(failure);
      }
      failures = Math.min(failures + 1, MOST_DOUBLINGS);
      notBefore = running.elapsed().plusMillis(500L << failures);
    }
  }

  private void passDamage(WeftException failure) {
    try {
      long version = cluster.catalog().version();
      new Damage(changes).purgeFromTrash();
      obstacle = cluster.catalog().version() == version ? failure : null;
      cluster.changes().signalAll();
    } catch (WeftException _) {
      // The move is tried again, and this with it.
    }
  }

  private void step(Catalog catalog, Duration now) {
    if (!catalog.layout().isSettled()) {
      changes.update(draft -> draft.put(draft.catalog().layout().withMoves(List.of())));
      return;
    }
    Predicate<DroppedTable> expired =
        dropped -> dropped.untilMillis() <= Instant.now().toEpochMilli();
    if (catalog.trash().stream().anyMatch(expired)) {
      changes.update(draft -> draft.purge(expired));
      return;
    }

    Set<String> members = catalog.nodes().keySet();
    Set<String> absent = Sets.difference(members, live);
    Set<String> drained =
        Sets.filter(
            Sets.intersection(absent, catalog.layout().draining()),
            node -> !catalog.ownsBuckets(node));
    if (!drained.isEmpty() && !absent.equals(members)) {
      changes.update(
          draft ->
              drained.stream()
                  .filter(node -> !draft.catalog().ownsBuckets(node))
                  .forEach(draft::removeNode));
      return;
    }
    if (failures > 0 && now.compareTo(notBefore) < 0) {
      return;
    }
    List<String> takers = catalog.activeNodes().stream().filter(live::contains).toList();
    Set<String> lost =
        Set.copyOf(
            Sets.filter(absent, node -> catalog.storage().allowsTakeover() && isLost(node, now)));
    List<Move> joins = joins(catalog, lost);
    if (!lost.isEmpty()) {
      takeOver(catalog, lost, takers, joins);
    } else if (!joins.isEmpty()) {
      transfer(catalog, joins, Set.of());
    } else if (now.compareTo(notBefore) >= 0 && !takers.isEmpty()) {
      if (live.size() > 1) {
        sizes.renew(catalog);
      }
      List<Move> moves =
          sizes
              .balance(catalog)
              .evening(Sets.intersection(catalog.layout().draining(), live), takers);
      transfer(catalog, moves, Set.of());
      if (moves.isEmpty()
          && absent.isEmpty()
          && grown != catalog.version()
          && now.compareTo(notBefore.plus(CALM_BEFORE_GROWTH)) >= 0) {
        grow(catalog);
      }
    }
  }

  /**
   * Has the next table that is behind the cluster's number of buckets redistributed. One at a time
   * is, the smallest id first.
   */
  private void grow(Catalog catalog) {
    grown = catalog.version();
    int usual = Distributions.usualBuckets(catalog);
    if (catalog.tables().stream()
        .flatMap(table -> table.redistribution().stream())
        .allMatch(Redistribution::requested)) {
      catalog.tables().stream()
          .filter(
              table ->
                  table.grows()
                      && table.distribution().buckets() < usual
                      && table.redistribution().isEmpty()
                      && !catalog.losses().containsKey(table.origin()))
          .min(Comparator.comparingLong(Table::id))
          .ifPresent(
              table -> {
                grown = -1;
                changes.update(
                    draft ->
                        draft
                            .base()
                            .table(table.id())
                            .filter(table::equals)
                            .ifPresent(
                                _ ->
                                    draft.put(
                                        table.withRedistribution(
                                            new Redistribution(
                                                draft.newTableId(),
                                                table.distribution().withBuckets(usual),
                                                true,
                                                false,
                                                0)))));
              });
    }
  }

  private boolean isLost(String node, Duration now) {
    Duration seen = lastSeen.get(node);
    return seen == null ? now.compareTo(FIRST_ABSENCE) > 0 : now.minus(seen).compareTo(ABSENCE) > 0;
  }

  /**
   * A joining node copies the broadcast tables of a running member or, from the store, of a lost
   * one.
   */
  private List<Move> joins(Catalog catalog, Set<String> lost) {
    Set<String> members = catalog.nodes().keySet();
    return Stream.concat(Sets.intersection(members, live).stream().sorted(), lost.stream().sorted())
        .findFirst()
        .map(
            giver ->
                Sets.difference(live, members).stream()
                    .sorted()
                    .map(node -> Move.joining(giver, node))
                    .toList())
        .orElse(List.of());
  }

  private void takeOver(Catalog catalog, Set<String> lost, List<String> takers, List<Move> joins) {
    List<String> willing = takers.isEmpty() ? live.stream().sorted().toList() : takers;
    if (!willing.isEmpty()) {
      transfer(
          catalog,
          Stream.concat(joins.stream(), sizes.balance(catalog).emptying(lost, willing).stream())
              .toList(),
          lost);
    }
  }

  private void transfer(Catalog catalog, List<Move> moves, Set<String> lost) {
    if (!moves.isEmpty() || !lost.isEmpty()) {
      Stopwatch moving = Stopwatch.createStarted();
      new Transfer(changes, commits, catalog, moves, lost).run(Duration.ofSeconds(2L << failures));
      LOG.info(
          "Carried out {} moves in {}{}",
          moves.size(),
          moving,
          lost.isEmpty() ? "" : ", and removed " + lost);
    }
    failures = 0;
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
