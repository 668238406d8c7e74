package dev.weft.catalog.store;

import dev.weft.block.concurrent.Signal;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.ObjectName;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;

/**
 * The locks of LOCK TABLES, in ZooKeeper: one numbered node for each statement, which ends with its
 * holder's session.
 */
public record SessionLocks(CuratorFramework curator) {
  private static final String PATH = TableLocks.LOCKS + "/sessions";
  private static final int MOST_BYTES = 900_000;

  public record Tables(Set<ObjectName> read, Set<ObjectName> written) {
    public boolean conflictsWith(Tables other) {
      return !Collections.disjoint(written, other.written)
          || !Collections.disjoint(written, other.read)
          || !Collections.disjoint(read, other.written);
    }
  }

  /**
   * @param id sorts by the order of the requests
   */
  public record Held(String id, Tables tables, TableLocks.Held node) implements AutoCloseable {
    @Override
    public void close() {
      node.close();
    }
  }

  /** Joins the queue. */
  public Held request(Tables tables) {
    return ZooKeeperCalls.call(
        () -> {
          byte[] json = StoredJson.write(tables);
          if (json.length > MOST_BYTES) {
            throw new WeftException(
                ErrorCode.LIMIT_EXCEEDED,
                "The names in one LOCK TABLES take at most " + MOST_BYTES + " bytes");
          }
          String path =
              curator
                  .create()
                  .creatingParentsIfNeeded()
                  .withProtection()
                  .withMode(CreateMode.EPHEMERAL_SEQUENTIAL)
                  .forPath(PATH + "/held-", json);
          return new Held(id(path), tables, new TableLocks.Held(curator, path));
        });
  }

  /** All that are held or waited for, by their ids. The signal tells of the next change. */
  public NavigableMap<String, Tables> all(Signal changes) {
    return ZooKeeperCalls.call(
        () -> {
          curator.sync().inBackground().forPath(TableLocks.LOCKS);
          NavigableMap<String, Tables> locks = new TreeMap<>();
          for (String name : TableLocks.children(curator, PATH, changes)) {
            try {
              locks.put(
                  id(name),
                  StoredJson.read(curator.getData().forPath(PATH + "/" + name), Tables.class));
            } catch (KeeperException.NoNodeException _) {
              // It has just ended.
            }
          }
          return locks;
        });
  }

  private static String id(String path) {
    return path.substring(path.lastIndexOf('-') + 1);
  }
}
