package dev.weft.catalog.store;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;

/**
 * Tombstones: the record of each DROP or change whose old buckets must be deleted. Buckets are
 * deleted only on a tombstone, and never because a catalog does not mention their table.
 *
 * <pre>
 * /retired/VERSION   made by that version's transaction; the last of its readers deletes it
 * </pre>
 */
public final class Tombstones {
  static final String ROOT = "/retired";

  /** The reader that stands for the object store, when the buckets are kept there. */
  public static final String STORE = "";

  /**
   * One tombstone.
   *
   * @param readers the data folders that may still have buckets of these tables
   */
  public record Retirement(long version, Set<Long> tableIds, Set<String> readers) {}

  private final CuratorFramework curator;

  public Tombstones(CuratorFramework curator) {
    this.curator = curator;
  }

  /** The operations that write a version's tombstone; none if the version drops no buckets. */
  static List<CuratorOp> between(CuratorFramework curator, Catalog before, Catalog after)
      throws Exception {
    Set<Long> kept = after.storedTables().stream().map(Table::id).collect(Collectors.toSet());
    Set<Long> ids =
        before.storedTables().stream()
            .filter(table -> table.hasBuckets() && !kept.contains(table.id()))
            .flatMap(table -> table.lineage().stream())
            .collect(Collectors.toSet());
    if (ids.isEmpty()) {
      return List.of();
    }
    Retirement record = new Retirement(after.version(), ids, Set.copyOf(before.nodes().values()));
    return List.of(
        curator.transactionOp().create().forPath(path(after.version()), StoredJson.write(record)));
  }

  /** The tombstones of the versions from {@code after} (exclusive) to {@code last} (inclusive). */
  public List<Retirement> read(long after, long last) {
    return ZooKeeperCalls.call(
        () -> {
          List<Retirement> records = new ArrayList<>();
          for (String name : curator.getChildren().forPath(ROOT)) {
            long version = Long.parseLong(name);
            if (version > after && version <= last) {
              read(version, new Stat()).ifPresent(records::add);
            }
          }
          return records;
        });
  }

  /** Removes a reader from a tombstone, and also any reader that has left the cluster. */
  public void leave(Retirement record, String reader, Catalog catalog) {
    boolean left;
    do {
      left = ZooKeeperCalls.call(() -> tryLeaving(record.version(), reader, catalog));
    } while (!left);
  }

  private boolean tryLeaving(long version, String reader, Catalog catalog) throws Exception {
    Stat stat = new Stat();
    Retirement record = read(version, stat).orElse(null);
    if (record == null) {
      return true;
    }
    Set<String> others = new HashSet<>(record.readers());
    others.remove(reader);
    others.retainAll(catalog.nodes().values());
    try {
      if (others.isEmpty()) {
        curator.delete().withVersion(stat.getVersion()).forPath(path(version));
      } else {
        curator
            .setData()
            .withVersion(stat.getVersion())
            .forPath(
                path(version),
                StoredJson.write(new Retirement(version, record.tableIds(), others)));
      }
      return true;
    } catch (KeeperException.BadVersionException | KeeperException.NoNodeException _) {
      return false;
    }
  }

  private Optional<Retirement> read(long version, Stat stat) throws Exception {
    try {
      return Optional.of(
          StoredJson.read(
              curator.getData().storingStatIn(stat).forPath(path(version)), Retirement.class));
    } catch (KeeperException.NoNodeException _) {
      return Optional.empty();
    }
  }

  private static String path(long version) {
    return ROOT + "/" + version;
  }
}
