package dev.weft.catalog.commit;

import com.google.common.primitives.Longs;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.ZooKeeperCalls;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * The next value of each table's AUTO_INCREMENT column, as {@code /counters/ROOT}. A counter is
 * above every stored value. One that is absent is made anew from the rows. Only the holder of a
 * table's turn changes its counter.
 */
public record AutoIncrementCounters(CuratorFramework curator) {
  private static final String ROOT = "/counters";

  /**
   * @param version ZooKeeper's
   */
  public record Counter(long next, int version) {}

  public Optional<Counter> read(long root) {
    return ZooKeeperCalls.call(
        () -> {
          try {
            Stat stat = new Stat();
            long next =
                Longs.fromByteArray(curator.getData().storingStatIn(stat).forPath(path(root)));
            return Optional.of(new Counter(next, stat.getVersion()));
          } catch (KeeperException.NoNodeException _) {
            return Optional.empty();
          }
        });
  }

  /**
   * It fails if the counter has changed since it was read, so a writer that has lost its turn
   * cannot set it back.
   */
  public Counter write(long root, @Nullable Counter before, long next) {
    return ZooKeeperCalls.call(
        () -> {
          try {
            if (before == null) {
              curator
                  .create()
                  .idempotent()
                  .creatingParentsIfNeeded()
                  .forPath(path(root), Longs.toByteArray(next));
              return new Counter(next, 0);
            }
            return new Counter(
                next,
                curator
                    .setData()
                    .idempotent()
                    .withVersion(before.version())
                    .forPath(path(root), Longs.toByteArray(next))
                    .getVersion());
          } catch (KeeperException.NodeExistsException
              | KeeperException.BadVersionException
              | KeeperException.NoNodeException _) {
            throw new WeftException(
                ErrorCode.ABORTED,
                "The table was dropped, or the node lost its lease, while the statement ran. No row was written");
          }
        });
  }

  /** A catalog in which some tables state the next value as their option AUTO_INCREMENT. */
  public Catalog shownIn(Catalog catalog, Predicate<Table> wanted) {
    Map<String, Database> databases = new HashMap<>(catalog.databases());
    for (Table table : catalog.tables()) {
      if (table.autoIncrementColumn().isPresent() && wanted.test(table)) {
        read(table.root())
            .ifPresent(
                counter ->
                    databases.computeIfPresent(
                        table.database(),
                        (_, home) ->
                            home.with(
                                table.withMySql(table.mySql().countingFrom(counter.next())))));
      }
    }
    return catalog.withDatabases(databases);
  }

  public void forget(long root) {
    ZooKeeperCalls.call(() -> curator.delete().quietly().forPath(path(root)));
  }

  /**
   * Drops the counters of the tables that have left a catalog. A table's id is the version that
   * made it, so later tables keep theirs.
   */
  public void sweep(Catalog catalog) {
    Set<Long> roots = catalog.storedTables().stream().map(Table::root).collect(Collectors.toSet());
    ZooKeeperCalls.call(() -> curator.getChildren().forPath(ROOT)).stream()
        .map(Long::parseLong)
        .filter(root -> root <= catalog.version() && !roots.contains(root))
        .forEach(this::forget);
  }

  private static String path(long root) {
    return ROOT + "/" + root;
  }
}
