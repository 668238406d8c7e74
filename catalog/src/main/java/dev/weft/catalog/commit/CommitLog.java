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
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;

/**
 * Decides the fate of each INSERT or change of rows, once. A transaction that writes to several
 * tables has an insert for each, and they commit together.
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
  private static final int TRANSACTION_DIGITS = 32;

  /** An initiator that lost the answer to its commit looks for the record well within this time. */
  private static final Duration KEPT = Duration.ofMinutes(10);

  /** The stored record. */
  public record Commit(int format, long time, List<String> nodes) {}

  /**
   * One table's share of a commit.
   *
   * @param nodes those that have its rows
   * @param folders the data folders that have them
   * @param slots the buckets whose rows are in the object store
   */
  public record Write(
      String insert,
      Table table,
      List<String> nodes,
      List<String> folders,
      List<StoredBucket> slots) {}

  /** What came of an attempt to commit. */
  public enum Outcome {
    COMMITTED,
    /** By anyone; or its table's id has left the catalog. */
    ABORTED,
    /** An earlier insert had its token. */
    REPEATED
  }

  private final CuratorFramework curator;
  private final DeduplicationTokens tokens;
  private final TableLocks locks;

  public CommitLog(CuratorFramework curator) {
    this.curator = curator;
    this.locks = new TableLocks(curator);
    this.tokens = new DeduplicationTokens(curator);
    for (String path : List.of(OPEN, COMMITTED)) {
      ZooKeeperCalls.call(
          () -> curator.create().idempotent().creatingParentsIfNeeded().forPath(path, new byte[0]));
    }
  }

  public static String newTransaction() {
    return UUID.randomUUID().toString().replace("-", "");
  }

  /** The id of a transaction's insert into one table. */
  public static String insertId(String transaction, long tableId) {
    return transaction + Long.toHexString(tableId);
  }

  /** The table of an {@link #insertId}. */
  public static long tableOf(String insert) {
    return Long.parseUnsignedLong(insert.substring(TRANSACTION_DIGITS), 16);
  }

  /** The path that exists for as long as an insert is open. */
  public static String witness(String insert) {
    return OPEN + "/" + insert;
  }

  public AutoIncrementCounters counters() {
    return new AutoIncrementCounters(curator);
  }

  /** Whether an insert with this token has committed to a table. */
  public boolean hasToken(Table table, String token) {
    return exists(ZooKeeperCalls.call(() -> tokens.path(table.root(), token)));
  }

  public TableLocks locks() {
    return locks;
  }

  /**
   * Opens a transaction's inserts. While one is open, its table's buckets stay where they are and
   * no rewrite of it commits, unless it is aborted.
   *
   * @return false if there is a newer catalog, or if a table may have a {@linkplain TableLocks#gate
   *     gate}
   */
  public boolean open(String transaction, List<Table> tables, Catalog catalog) {
    return ZooKeeperCalls.call(
        () -> {
          List<CuratorOp> operations = new ArrayList<>();
          for (Table table : tables) {
            operations.add(
                curator
                    .transactionOp()
                    .create()
                    .withMode(CreateMode.EPHEMERAL)
                    .forPath(witness(insertId(transaction, table.id()))));
            operations.addAll(locks.gateGuard(table.root()));
          }
          operations.add(CatalogStore.unchanged(curator, catalog));
          try {
            curator.transaction().forOperations(operations);
            return true;
          } catch (KeeperException.NodeExistsException _) {
            // Curator may have repeated a transaction that had succeeded.
            return isOpen(insertId(transaction, tables.getFirst().id()));
          } catch (KeeperException.BadVersionException _) {
            return false;
          }
        });
  }

  /** With all that this process's latest catalog knows of. */
  public List<String> openInserts() {
    return ZooKeeperCalls.call(() -> curator.getChildren().forPath(OPEN));
  }

  /** The same, and the signal tells of the next change. */
  public List<String> openInserts(Signal changes) {
    return TableLocks.children(curator, OPEN, changes);
  }

  public boolean isOpen(String insert) {
    return exists(OPEN + "/" + insert);
  }

  /**
   * After an exception the outcome is unknown.
   *
   * @param token empty for none; it belongs to the first table
   * @param time by {@link HybridLogicalClock}: queries of this time or later see the rows
   */
  public Outcome commit(List<Write> writes, String token, long time) {
    List<CuratorOp> operations = committing(writes, time);
    return ZooKeeperCalls.call(
        () -> {
          String tokenPath =
              token.isEmpty() ? null : tokens.path(writes.getFirst().table().root(), token);
          if (tokenPath != null) {
            operations.add(curator.transactionOp().create().forPath(tokenPath));
          }
          try {
            curator.transaction().forOperations(operations);
            return Outcome.COMMITTED;
          } catch (KeeperException.NoNodeException | KeeperException.NodeExistsException _) {
            // Curator may have repeated a transaction that had succeeded.
            if (hasCommitted(writes)) {
              return Outcome.COMMITTED;
            }
            return tokenPath != null && exists(tokenPath) ? Outcome.REPEATED : Outcome.ABORTED;
          }
        });
  }

  /** The operations of a commit, for a transaction that does more. */
  public List<CuratorOp> committing(List<Write> writes, long time) {
    return ZooKeeperCalls.call(
        () -> {
          List<CuratorOp> operations = new ArrayList<>();
          for (Write write : writes) {
            operations.add(curator.transactionOp().delete().forPath(witness(write.insert())));
            if (write.nodes().isEmpty()) {
              continue;
            }
            operations.add(locks.writeGuard(write.table().id()));
            operations.add(
                curator
                    .transactionOp()
                    .create()
                    .forPath(
                        COMMITTED + "/" + write.insert(),
                        MessageCodec.encode(new Commit(FORMAT, time, write.nodes()))));
            for (String folder : write.folders()) {
              operations.add(FolderLog.write(curator, folder, write.table(), time));
            }
            for (StoredBucket slot : write.slots()) {
              operations.add(
                  BucketLog.append(curator, slot, new BucketLog.Entry(time, write.insert())));
            }
          }
          return operations;
        });
  }

  /** Aborts a transaction unless it has committed rows. The answer is final. */
  public boolean hasCommitted(List<Write> writes) {
    return writes.stream()
        .filter(write -> !write.nodes().isEmpty())
        .limit(1)
        .anyMatch(write -> settle(write.insert()).isPresent());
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
