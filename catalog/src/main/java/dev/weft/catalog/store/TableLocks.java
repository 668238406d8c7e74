package dev.weft.catalog.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.UUID;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.curator.framework.api.transaction.TransactionOp;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;

/**
 * Table locks in ZooKeeper, which serialize inserts with the statements that replace a table. A
 * master holds one while the nodes prepare a change of the table. A lock ends with the master's
 * session.
 */
public final class TableLocks {
  static final String TABLES = "/tables";
  static final String LOCKS = "/locks";

  private TableLocks() {}

  /**
   * Operations for a transaction that commits rows. They fail it with NoNode if the table's id has
   * left the catalog, and with NodeExists if the table is locked.
   */
  public static List<CuratorOp> writeGuard(CuratorFramework curator, long tableId) {
    TransactionOp operation = curator.transactionOp();
    // ZooKeeper has no check that a node is absent.
    return ZooKeeperCalls.call(
        () ->
            List.of(
                operation.check().forPath(tablePath(tableId)),
                operation.create().forPath(lockPath(tableId)),
                operation.delete().forPath(lockPath(tableId))));
  }

  /** False if the table is locked already. */
  public static boolean tryLock(CuratorFramework curator, long tableId) {
    return ZooKeeperCalls.call(
        () -> {
          try {
            curator
                .create()
                .idempotent()
                .withMode(CreateMode.EPHEMERAL)
                .forPath(lockPath(tableId), UUID.randomUUID().toString().getBytes(UTF_8));
            return true;
          } catch (KeeperException.NodeExistsException _) {
            return false;
          }
        });
  }

  public static void unlock(CuratorFramework curator, long tableId) {
    ZooKeeperCalls.call(() -> curator.delete().quietly().guaranteed().forPath(lockPath(tableId)));
  }

  static String tablePath(long tableId) {
    return TABLES + "/" + tableId;
  }

  static String lockPath(long tableId) {
    return LOCKS + "/" + tableId;
  }
}
