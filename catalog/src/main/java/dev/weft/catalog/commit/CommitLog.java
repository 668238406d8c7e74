package dev.weft.catalog.commit;

import dev.weft.block.concurrent.Signal;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.CatalogStore;
import dev.weft.catalog.store.FolderLog;
import dev.weft.catalog.store.TableLocks;
import dev.weft.catalog.store.ZooKeeperCalls;
import dev.weft.plan.codec.MessageCodec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.data.Stat;

/**
 * Decides the fate of each INSERT, once.
 *
 * <pre>
 * /inserts/open/ID        ephemeral: made before any row is staged
 * /inserts/committed/ID   made by the transaction that deletes the first; has its time and its nodes
 * </pre>
 *
 * Anyone aborts an insert by deleting its open record, so an abort leaves nothing to clean up.
 */
public final class CommitLog {
  private static final String OPEN = "/inserts/open";
  private static final String COMMITTED = "/inserts/committed";
  private static final int FORMAT = 1;

  /** An initiator that lost the answer to its commit looks for the record well within this time. */
  private static final Duration KEPT = Duration.ofMinutes(10);

  /** The stored record. */
  public record Commit(int format, long time, List<String> nodes) {}

  /** What came of an attempt to commit. */
  public enum Outcome {
    COMMITTED,
    /** By anyone; or its table's id has left the catalog, or is locked. */
    ABORTED,
    /** An earlier insert had its token. */
    REPEATED
  }

  private final CuratorFramework curator;
  private final DeduplicationTokens tokens;

  public CommitLog(CuratorFramework curator) {
    this.curator = curator;
    this.tokens = new DeduplicationTokens(curator);
    for (String path : List.of(OPEN, COMMITTED)) {
      ZooKeeperCalls.call(
          () -> curator.create().idempotent().creatingParentsIfNeeded().forPath(path, new byte[0]));
    }
  }

  /**
   * False if there is a newer catalog. No bucket moves while an insert is open, unless that is
   * aborted.
   */
  public boolean open(String insert, Catalog catalog) {
    return ZooKeeperCalls.call(
        () -> {
          try {
            curator
                .transaction()
                .forOperations(
                    curator
                        .transactionOp()
                        .create()
                        .withMode(CreateMode.EPHEMERAL)
                        .forPath(OPEN + "/" + insert),
                    CatalogStore.unchanged(curator, catalog));
            return true;
          } catch (KeeperException.NodeExistsException _) {
            // Curator has repeated a transaction that had succeeded.
            return true;
          } catch (KeeperException.BadVersionException _) {
            return false;
          }
        });
  }

  /** With all that this process's latest catalog knows of. */
  public List<String> openInserts() {
    return ZooKeeperCalls.call(() -> curator.getChildren().forPath(OPEN));
  }

  /** False if an insert is still open after the timeout. */
  public boolean awaitNoOpenInsert(Duration timeout) {
    Signal changes = new Signal();
    Watcher watcher = _ -> changes.signalAll();
    return changes.await(
        timeout,
        () ->
            ZooKeeperCalls.call(() -> curator.getChildren().usingWatcher(watcher).forPath(OPEN))
                .isEmpty());
  }

  public boolean isOpen(String insert) {
    return exists(OPEN + "/" + insert);
  }

  /**
   * After an exception the outcome is unknown.
   *
   * @param time by {@link HybridLogicalClock}: queries of this time or later see the rows
   * @param token empty for none
   * @param folders the data folders that have its staged rows
   * @param slots the buckets whose staged rows are in the object store
   */
  public Outcome commit(
      String insert,
      Table table,
      String token,
      long time,
      List<String> nodes,
      List<String> folders,
      List<StoredBucket> slots) {
    List<CuratorOp> operations = new ArrayList<>(TableLocks.writeGuard(curator, table.id()));
    byte[] record = MessageCodec.encode(new Commit(FORMAT, time, nodes));
    return ZooKeeperCalls.call(
        () -> {
          String tokenPath = token.isEmpty() ? null : tokens.path(table.origin(), token);
          if (tokenPath != null) {
            operations.add(curator.transactionOp().create().forPath(tokenPath));
          }
          operations.add(curator.transactionOp().delete().forPath(OPEN + "/" + insert));
          operations.add(
              curator.transactionOp().create().forPath(COMMITTED + "/" + insert, record));
          for (String folder : folders) {
            operations.add(FolderLog.write(curator, folder, table, time));
          }
          for (StoredBucket slot : slots) {
            operations.add(BucketLog.append(curator, slot, new BucketLog.Entry(time, insert)));
          }
          try {
            curator.transaction().forOperations(operations);
            return Outcome.COMMITTED;
          } catch (KeeperException.NoNodeException | KeeperException.NodeExistsException _) {
            // Curator may have repeated a transaction that had succeeded.
            if (settle(insert).isPresent()) {
              return Outcome.COMMITTED;
            }
            return tokenPath != null && exists(tokenPath) ? Outcome.REPEATED : Outcome.ABORTED;
          }
        });
  }

  /**
   * Aborts the insert unless it has committed, and gives its time if it has. The answer is final.
   */
  public OptionalLong settle(String insert) {
    return ZooKeeperCalls.call(
        () -> {
          curator.delete().quietly().forPath(OPEN + "/" + insert);
          try {
            // The write has brought this session's server up to date.
            return OptionalLong.of(
                MessageCodec.decode(
                        curator.getData().forPath(COMMITTED + "/" + insert), Commit.class)
                    .time());
          } catch (KeeperException.NoNodeException _) {
            return OptionalLong.empty();
          }
        });
  }

  /** Aborts an insert that has not committed, as soon as ZooKeeper can be reached. */
  public void abandon(String insert) {
    ZooKeeperCalls.call(
        () -> curator.delete().quietly().guaranteed().inBackground().forPath(OPEN + "/" + insert));
  }

  /** Drops the record of an insert that every node has published. */
  public void forget(String insert) {
    ZooKeeperCalls.call(
        () -> curator.delete().quietly().inBackground().forPath(COMMITTED + "/" + insert));
  }

  /**
   * Drops some old tokens, and takes a node off the old records that it no longer needs. The last
   * node drops the record.
   */
  public void collect(String node, Predicate<String> stillStaged) {
    ZooKeeperCalls.call(tokens::sweep);
    for (String insert : ZooKeeperCalls.call(() -> curator.getChildren().forPath(COMMITTED))) {
      if (!stillStaged.test(insert)) {
        ZooKeeperCalls.call(() -> leave(COMMITTED + "/" + insert, node));
      }
    }
  }

  private boolean leave(String path, String node) throws Exception {
    try {
      Stat stat = new Stat();
      Commit commit =
          MessageCodec.decode(curator.getData().storingStatIn(stat).forPath(path), Commit.class);
      List<String> others = new ArrayList<>(commit.nodes());
      if (Instant.ofEpochMilli(stat.getCtime()).plus(KEPT).isAfter(Instant.now())
          || !others.remove(node)) {
        return false;
      }
      if (others.isEmpty()) {
        curator.delete().withVersion(stat.getVersion()).forPath(path);
      } else {
        curator
            .setData()
            .withVersion(stat.getVersion())
            .forPath(path, MessageCodec.encode(new Commit(FORMAT, commit.time(), others)));
      }
      return true;
    } catch (KeeperException.NoNodeException | KeeperException.BadVersionException _) {
      return false;
    }
  }

  private boolean exists(String path) {
    return ZooKeeperCalls.call(() -> Optional.ofNullable(curator.checkExists().forPath(path)))
        .isPresent();
  }
}
