package dev.weft.catalog.store;

import dev.weft.block.concurrent.Signal;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.data.Stat;

/**
 * A table's locks in ZooKeeper. Each ends with its holder's session. No two tables share one.
 *
 * <pre>
 * /tables/ID                  set by every commit of rows, which so fails once the id is gone
 * /locks/ROOT/HOLDER          a gate: while there is one, no write to the table begins
 * /locks/queue-ROOT/NUMBER    the changes of the table, which run one at a time, in this order
 * </pre>
 *
 * <p>A method that takes a signal has it signalled when its answer may have changed.
 */
public record TableLocks(CuratorFramework curator) {
  static final String TABLES = "/tables";
  static final String LOCKS = "/locks";

  /** ZooKeeper's suffix of a sequential node. */
  private static final int NUMBER_DIGITS = 10;

  /** A gate, or a place in a queue. */
  public record Held(CuratorFramework curator, String path) implements AutoCloseable {
    /** For a place in a queue. */
    public boolean isFirst(Signal changes) {
      ZKPaths.PathAndNode own = ZKPaths.getPathAndNode(path);
      List<String> queue = children(curator, own.getPath(), changes);
      if (!queue.contains(own.getNode())) {
        throw lost();
      }
      return Collections.min(
              queue, Comparator.comparing(name -> name.substring(name.length() - NUMBER_DIGITS)))
          .equals(own.getNode());
    }

    public void requireHeld() {
      if (ZooKeeperCalls.call(() -> curator.checkExists().forPath(path) == null)) {
        throw lost();
      }
    }

    private static WeftException lost() {
      return new WeftException(
          ErrorCode.ABORTED, "The node lost its lease while the statement waited for the table");
    }

    @Override
    public void close() {
      ZooKeeperCalls.call(
          () -> curator.delete().quietly().guaranteed().inBackground().forPath(path));
    }
  }

  /** Equal for one signal, so that ZooKeeper's client keeps only one. */
  private record Waking(Signal changes) implements Watcher {
    @Override
    public void process(WatchedEvent event) {
      changes.signalAll();
    }
  }

  /**
   * A number that changes with every commit of rows to a table; 0 if the id has left the catalog.
   */
  public static long lastCommit(CuratorFramework curator, long tableId) {
    return ZooKeeperCalls.call(
        () -> {
          curator.sync().inBackground().forPath(TABLES);
          Stat stat = curator.checkExists().forPath(tablePath(tableId));
          return stat == null ? 0 : stat.getMzxid();
        });
  }

  /**
   * For a transaction that commits rows. It fails that with NoNode if the table's id has left the
   * catalog.
   */
  public CuratorOp writeGuard(long tableId) throws Exception {
    return curator.transactionOp().setData().forPath(tablePath(tableId), new byte[0]);
  }

  /**
   * For a transaction that begins a write. They fail it with NodeExists if the table has a gate, or
   * had one since {@link #isGated} last said no.
   */
  public List<CuratorOp> gateGuard(long root) throws Exception {
    // ZooKeeper has no check that a node is absent.
    return List.of(
        curator.transactionOp().create().forPath(gates(root)),
        curator.transactionOp().delete().forPath(gates(root)));
  }

  /** Operations that fail a transaction with NoNode unless these paths exist. */
  public List<CuratorOp> witnesses(List<String> paths) {
    return paths.stream()
        .map(path -> ZooKeeperCalls.call(() -> curator.transactionOp().check().forPath(path)))
        .toList();
  }

  /** Keeps new writes to a table waiting. Those that are open go on. */
  public Held gate(long root) {
    return hold(gates(root), CreateMode.EPHEMERAL);
  }

  public boolean isGated(long root, Signal changes) {
    if (!children(curator, gates(root), changes).isEmpty()) {
      return true;
    }
    return ZooKeeperCalls.call(
        () -> {
          try {
            curator.delete().quietly().forPath(gates(root));
            return false;
          } catch (KeeperException.NotEmptyException _) {
            changes.signalAll();
            return true;
          }
        });
  }

  /** Joins the queue of a table's changes. */
  public Held enqueue(long root) {
    return hold(LOCKS + "/queue-" + root, CreateMode.EPHEMERAL_SEQUENTIAL);
  }

  /** The parent goes whenever it is empty, which may be just before its child is made. */
  private Held hold(String parent, CreateMode mode) {
    return ZooKeeperCalls.call(
        () -> {
          while (true) {
            try {
              return new Held(
                  curator,
                  curator
                      .create()
                      .creatingParentContainersIfNeeded()
                      .withProtection()
                      .withMode(mode)
                      .forPath(parent + "/held-"));
            } catch (KeeperException.NoNodeException _) {
              // Make the parent again.
            }
          }
        });
  }

  /** The names below a path, which may be absent. */
  public static List<String> children(CuratorFramework curator, String path, Signal changes) {
    return ZooKeeperCalls.call(
        () -> {
          try {
            return curator.getChildren().usingWatcher(new Waking(changes)).forPath(path);
          } catch (KeeperException.NoNodeException _) {
            return List.of();
          }
        });
  }

  static String tablePath(long tableId) {
    return TABLES + "/" + tableId;
  }

  private static String gates(long root) {
    return LOCKS + "/" + root;
  }

  /** How many commits have changed a table's rows; -1 if the id has left the catalog. */
  public static long commitCount(CuratorFramework curator, long tableId) {
    return ZooKeeperCalls.call(
        () -> {
          Stat stat = curator.checkExists().forPath(tablePath(tableId));
          return stat == null ? -1 : stat.getVersion();
        });
  }
}
