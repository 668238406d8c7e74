package dev.weft.catalog.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.zookeeper.KeeperException;

/**
 * The high-water marks of each node's data folder, as ZooKeeper has them. The folder keeps the same
 * marks, so either side detects when the other was restored from an old copy.
 *
 * <pre>
 * /folders/FOLDER          its mark, which its node raises here first, and then in the folder
 * /folders/FOLDER/ORIGIN   when rows of a table last came there, or 0; set by an insert's commit
 * </pre>
 */
public final class FolderLog {
  private static final String ROOT = "/folders";

  /** The mark of a folder whose node was removed or replaced. */
  private static final long REMOVED = -1;

  private final CuratorFramework curator;

  public FolderLog(CuratorFramework curator) {
    this.curator = curator;
  }

  public static CuratorOp write(CuratorFramework curator, String folder, Table table, long time)
      throws Exception {
    return curator.transactionOp().setData().forPath(path(folder, table.origin()), text(time));
  }

  /** The folder's high-water mark, or 0 if it has none. */
  public long mark(String folder) {
    return read(path(folder)).orElse(0);
  }

  public void setMark(String folder, long mark) {
    set(path(folder), mark);
  }

  /**
   * Throws if ZooKeeper's mark is below {@code kept}, the one that is stored with the data:
   * ZooKeeper is then an old copy.
   */
  public void requireMark(String folder, long kept) {
    long mark = mark(folder);
    if (mark < kept && mark != REMOVED) {
      throw older();
    }
  }

  public static WeftException older() {
    return new WeftException(
        ErrorCode.METADATA_MISMATCH,
        "The masters' catalog is older than the one that the nodes' data was written under, so rows would be lost. Nothing was changed; put the masters' newest folders back");
  }

  public void markRemoved(String folder) {
    setMark(folder, REMOVED);
  }

  public boolean isRemoved(String folder) {
    return mark(folder) == REMOVED;
  }

  /**
   * The time of the table's last insert into the folder, or 0. Empty until the node has created the
   * table, when no row can be there yet.
   */
  public OptionalLong written(String folder, Table table) {
    return read(path(folder, table.origin()));
  }

  public void setWritten(String folder, Table table, long time) {
    set(path(folder, table.origin()), time);
  }

  /** Forgets the tables that a catalog no longer stores. */
  public void tidy(String folder, Catalog catalog) {
    Set<Long> stored =
        catalog.storedTables().stream().map(Table::origin).collect(Collectors.toSet());
    for (String name : ZooKeeperCalls.call(() -> curator.getChildren().forPath(path(folder)))) {
      long origin = Long.parseLong(name);
      if (origin <= catalog.version() && !stored.contains(origin)) {
        ZooKeeperCalls.call(() -> curator.delete().quietly().forPath(path(folder, origin)));
      }
    }
  }

  /** The tables that may have rows only in this node's folder, sorted by name. */
  public List<Table> onlyOn(Catalog catalog, String node) {
    String folder = catalog.storage().folder(catalog, node).orElse(null);
    if (folder == null) {
      return List.of();
    }
    long mark = mark(folder);
    return catalog.storedTables().stream()
        .filter(table -> !catalog.bucketsOn(node, table).isEmpty())
        .filter(
            table ->
                !(table.distribution() instanceof Distribution.Broadcast)
                    || catalog.nodes().size() == 1)
        // A folder of format 1 has no mark, so any table may have rows there.
        .filter(
            table -> written(folder, table).orElse(mark > 0 && table.origin() > mark ? 0 : 1) > 0)
        .sorted(Comparator.comparing(Table::shownName))
        .toList();
  }

  private OptionalLong read(String path) {
    return ZooKeeperCalls.call(
        () -> {
          try {
            curator.sync().inBackground().forPath(path);
            String text = new String(curator.getData().forPath(path), UTF_8);
            return text.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(text));
          } catch (KeeperException.NoNodeException _) {
            return OptionalLong.empty();
          }
        });
  }

  private void set(String path, long value) {
    ZooKeeperCalls.call(
        () -> curator.create().orSetData().creatingParentsIfNeeded().forPath(path, text(value)));
  }

  private static byte[] text(long value) {
    return Long.toString(value).getBytes(UTF_8);
  }

  private static String path(String folder) {
    return ROOT + "/" + folder;
  }

  private static String path(String folder, long origin) {
    return path(folder) + "/" + origin;
  }
}
