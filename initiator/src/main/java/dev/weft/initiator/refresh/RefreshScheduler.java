package dev.weft.initiator.refresh;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.access.TemporaryDatabases;
import dev.weft.catalog.refresh.RefreshLog;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts the refreshes that are due. Every node has one, and that of the first live node by name
 * does the work.
 */
public final class RefreshScheduler implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RefreshScheduler.class);
  private static final Duration PERIOD = Duration.ofMillis(500);
  private static final int MOST_AT_ONCE = 4;

  private final Refreshes refreshes;
  private final RefreshLog log;
  private final TaskGroup looking = TaskGroup.serial(Pools.BLOCKING);
  private final TaskGroup running = TaskGroup.parallel(Pools.BLOCKING);
  private final Set<Long> started = ConcurrentHashMap.newKeySet();

  /**
   * Before these times ZooKeeper need not be asked, but for a retry after another node's failed
   * refresh.
   */
  private final Cache<Long, Long> notBefore =
      CacheBuilder.newBuilder().expireAfterWrite(Duration.ofSeconds(30)).build();

  public RefreshScheduler(Refreshes refreshes) {
    this.refreshes = refreshes;
    this.log = refreshes.log();
    looking.repeat("start refreshes", PERIOD, this::startDue);
    looking.repeat(
        "forget dropped views",
        Duration.ofMinutes(1),
        () -> {
          if (leads()) {
            log.keepOnly(
                () ->
                    Refreshable.in(refreshes.cluster().latestCatalog()).stream()
                        .map(Refreshable::id)
                        .collect(Collectors.toSet()));
          }
        });
  }

  private boolean leads() {
    return !refreshes.connections().isDraining()
        && refreshes.cluster().liveNodes().stream()
            .findFirst()
            .equals(Optional.of(refreshes.messenger().address()));
  }

  private void startDue() {
    if (!leads()) {
      return;
    }
    List<Refreshable> all = Refreshable.in(refreshes.cluster().catalog());
    long now = System.currentTimeMillis();
    Map<Refreshable, Long> due = new HashMap<>();
    for (Refreshable each : all) {
      if (!started.contains(each.id())
          && !TemporaryDatabases.is(each.name().database())
          && now >= notBefore.asMap().getOrDefault(each.id(), 0L)) {
        long millis = each.dueMillis(log.last(each.id()));
        notBefore.put(each.id(), millis);
        if (now >= millis
            && !log.isStopped(each.id())
            && !log.isRunning(each.id())
            && all.stream().noneMatch(other -> comesFirst(other, each, millis, now))) {
          due.put(each, millis);
        }
      }
    }
    due.entrySet().stream()
        .sorted(Map.Entry.comparingByValue())
        .limit(Math.max(0, MOST_AT_ONCE - started.size()))
        .forEach(entry -> start(entry.getKey()));
  }

  /**
   * Whether one is a dependency of another that is due, and has yet to be refreshed for that time.
   */
  private boolean comesFirst(
      Refreshable dependency, Refreshable view, long viewDueMillis, long now) {
    if (!view.schedule().dependencies().contains(dependency.name())
        || dependency.equals(view)
        || log.isStopped(dependency.id())) {
      return false;
    }
    RefreshLog.Outcome last = log.last(dependency.id());
    return last.triedMillis() <= viewDueMillis && dependency.dueMillis(last) <= now;
  }

  private void start(Refreshable view) {
    started.add(view.id());
    var _ =
        running.offer(
            () -> {
              try {
                var _ =
                    refreshes.run(
                        view.id(),
                        last -> view.dueMillis(last) <= System.currentTimeMillis(),
                        null);
              } catch (WeftException failure) {
                // An error's text may quote a source's address; the system tables have it.
                LOG.warn("The refresh of {} failed with {}", view.name(), failure.clickHouseName());
              } finally {
                started.remove(view.id());
              }
            });
  }

  @Override
  public void close() {
    looking.shutdownNow();
    running.shutdownNow();
  }
}
