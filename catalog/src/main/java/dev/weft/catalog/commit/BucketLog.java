package dev.weft.catalog.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.store.CatalogStore;
import dev.weft.catalog.store.ZooKeeperCalls;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;

/**
 * Records in ZooKeeper which manifests in the object store make up each bucket: a checkpoint, and
 * the inserts since then.
 *
 * <pre>
 * /buckets/NAME               the name of its last checkpoint; or nothing, if it began without rows
 * /buckets/NAME/TIME-INSERT   an insert since then, made by the transaction that committed it
 * </pre>
 *
 * Objects never change, so this is the one place where writers need fencing: a write names the
 * catalog version that entitles it, and fails if there is a newer one.
 */
public final class BucketLog {
  private static final String ROOT = "/buckets";

  /** An insert that was committed after a bucket's checkpoint. */
  public record Entry(long time, String insert) {
    private String name() {
      return time + "-" + insert;
    }
  }

  /** A bucket's checkpoint, and its later inserts in commit order. */
  public record State(String checkpoint, List<Entry> entries, int version) {}

  private final CuratorFramework curator;

  public BucketLog(CuratorFramework curator) {
    this.curator = curator;
    ZooKeeperCalls.call(() -> curator.create().idempotent().forPath(ROOT, new byte[0]));
  }

  static CuratorOp append(CuratorFramework curator, StoredBucket slot, Entry entry)
      throws Exception {
    return curator.transactionOp().create().forPath(path(slot, entry));
  }

  public List<StoredBucket> slots() {
    return ZooKeeperCalls.call(() -> curator.getChildren().forPath(ROOT)).stream()
        .map(StoredBucket::parse)
        .toList();
  }

  /**
   * Reads a bucket's state, or empty if the bucket was never created. The result is at least as new
   * as the last catalog that this process read, and may lack later writes by others.
   */
  public Optional<State> read(StoredBucket slot) {
    return ZooKeeperCalls.call(
        () -> {
          try {
            while (true) {
              Stat listed = new Stat();
              List<String> names = curator.getChildren().storingStatIn(listed).forPath(path(slot));
              Stat read = new Stat();
              byte[] checkpoint = curator.getData().storingStatIn(read).forPath(path(slot));
              if (listed.getMzxid() == read.getMzxid()) {
                return Optional.of(
                    new State(new String(checkpoint, UTF_8), entries(names), read.getVersion()));
              }
            }
          } catch (KeeperException.NoNodeException _) {
            return Optional.empty();
          }
        });
  }

  private static List<Entry> entries(List<String> names) {
    return names.stream()
        .map(name -> Splitter.on('-').splitToList(name))
        .map(parts -> new Entry(Long.parseLong(parts.getFirst()), parts.getLast()))
        .sorted(Comparator.comparingLong(Entry::time).thenComparing(Entry::insert))
        .toList();
  }

  /**
   * Records a new bucket. Like the other writes, it returns false if it is fenced: the catalog or
   * the bucket has changed since the caller read it.
   */
  public boolean create(Catalog catalog, StoredBucket slot, String checkpoint) {
    return write(
        catalog,
        () ->
            List.of(
                curator.transactionOp().create().forPath(path(slot), checkpoint.getBytes(UTF_8))));
  }

  /** Replaces the checkpoint with a newer one that includes these entries, and deletes them. */
  public boolean advance(
      Catalog catalog, StoredBucket slot, State before, String checkpoint, List<Entry> held) {
    return write(
        catalog,
        () -> {
          List<CuratorOp> operations = removing(slot, held);
          operations.add(
              curator
                  .transactionOp()
                  .setData()
                  .withVersion(before.version())
                  .forPath(path(slot), checkpoint.getBytes(UTF_8)));
          return operations;
        });
  }

  public boolean remove(Catalog catalog, StoredBucket slot, State before) {
    return write(
        catalog,
        () -> {
          List<CuratorOp> operations = removing(slot, before.entries());
          operations.add(
              curator.transactionOp().delete().withVersion(before.version()).forPath(path(slot)));
          return operations;
        });
  }

  private List<CuratorOp> removing(StoredBucket slot, List<Entry> entries) throws Exception {
    List<CuratorOp> operations = new ArrayList<>();
    for (Entry entry : entries) {
      operations.add(curator.transactionOp().delete().forPath(path(slot, entry)));
    }
    return operations;
  }

  private boolean write(Catalog catalog, Callable<List<CuratorOp>> changes) {
    return ZooKeeperCalls.call(
        () -> {
          List<CuratorOp> operations = new ArrayList<>(changes.call());
          operations.addFirst(CatalogStore.unchanged(curator, catalog));
          try {
            curator.transaction().forOperations(operations);
            return true;
          } catch (KeeperException.BadVersionException
              | KeeperException.NoNodeException
              | KeeperException.NodeExistsException
              | KeeperException.NotEmptyException _) {
            return false;
          }
        });
  }

  private static String path(StoredBucket slot) {
    return ROOT + "/" + slot.name();
  }

  private static String path(StoredBucket slot, Entry entry) {
    return path(slot) + "/" + entry.name();
  }
}
