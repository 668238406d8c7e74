package dev.weft.catalog.refresh;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.concurrent.Signal;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.store.TableLocks;
import dev.weft.catalog.store.ZooKeeperCalls;
import dev.weft.plan.codec.MessageCodec;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;

/**
 * The refreshes of each {@link Schedule}, in ZooKeeper.
 *
 * <pre>
 * /refreshes/ID/last      its last {@link Outcome}
 * /refreshes/ID/running   a lock, which ends with its holder's session
 * /refreshes/ID/stopped   there from SYSTEM STOP VIEW until SYSTEM START VIEW
 * </pre>
 */
public record RefreshLog(CuratorFramework curator) {
  private static final String ROOT = "/refreshes";

  /**
   * @param triedMillis when the last refresh ended; 0 if none has
   * @param error why that one failed; or empty
   * @param succeededMillis when the last successful one ended, to which the other components
   *     belong; 0 if none has
   * @param basis see {@link ViewBasis#fingerprint}; empty if no query may use the rows
   */
  public record Outcome(
      long triedMillis,
      int errorCode,
      String error,
      long succeededMillis,
      long rows,
      String basis) {
    static final Outcome NONE = new Outcome(0, 0, "", 0, 0, "");

    public Outcome failed(long millis, WeftException failure) {
      return new Outcome(
          millis,
          failure.clickHouseNumber(),
          Excerpt.of(failure.getMessage(), 2_000),
          succeededMillis,
          rows,
          basis);
    }
  }

  public Outcome last(long id) {
    return ZooKeeperCalls.call(
        () -> {
          try {
            curator.sync().inBackground().forPath(ROOT);
            return MessageCodec.decode(curator.getData().forPath(path(id, "last")), Outcome.class);
          } catch (KeeperException.NoNodeException _) {
            return Outcome.NONE;
          }
        });
  }

  public void save(long id, Outcome outcome) {
    put(path(id, "last"), MessageCodec.encode(outcome));
  }

  /**
   * Waits until no refresh is running, and takes the lock. The check is run whenever the signal is
   * given, and may end the wait by throwing
   */
  public void lock(long id, Signal changes, Runnable check) {
    changes.await(
        () -> {
          check.run();
          while (!tryLock(id)) {
            if (TableLocks.children(curator, ROOT + "/" + id, changes).contains("running")) {
              return false;
            }
          }
          return true;
        });
  }

  private boolean tryLock(long id) {
    return ZooKeeperCalls.call(
        () -> {
          try {
            curator
                .create()
                .idempotent()
                .creatingParentsIfNeeded()
                .withMode(CreateMode.EPHEMERAL)
                .forPath(path(id, "running"), UUID.randomUUID().toString().getBytes(UTF_8));
            return true;
          } catch (KeeperException.NodeExistsException
              | KeeperException.NoNodeException
                  _) { // Curator reads a lock that exists, to see whether it is its own; that may
            // have ended since.
            return false;
          }
        });
  }

  public void unlock(long id) {
    delete(path(id, "running"));
  }

  public boolean isRunning(long id) {
    return exists(path(id, "running"));
  }

  public void setStopped(long id, boolean stopped) {
    if (stopped) {
      put(path(id, "stopped"), new byte[0]);
    } else {
      delete(path(id, "stopped"));
    }
  }

  public boolean isStopped(long id) {
    return exists(path(id, "stopped"));
  }

  /**
   * Deletes the records of dropped schedules. The live ones are asked for after the records are
   * listed, so that no new one is missed.
   */
  public void keepOnly(Supplier<Set<Long>> live) {
    List<String> recorded =
        exists(ROOT) ? ZooKeeperCalls.call(() -> curator.getChildren().forPath(ROOT)) : List.of();
    Set<Long> kept = recorded.isEmpty() ? Set.of() : live.get();
    recorded.stream()
        .filter(id -> !kept.contains(Long.valueOf(id)))
        .forEach(id -> delete(ROOT + "/" + id));
  }

  private void put(String path, byte[] data) {
    ZooKeeperCalls.call(
        () -> curator.create().orSetData().creatingParentsIfNeeded().forPath(path, data));
  }

  private void delete(String path) {
    ZooKeeperCalls.call(
        () -> curator.delete().quietly().guaranteed().deletingChildrenIfNeeded().forPath(path));
  }

  private boolean exists(String path) {
    return ZooKeeperCalls.call(() -> curator.checkExists().forPath(path) != null);
  }

  private static String path(long id, String child) {
    return ROOT + "/" + id + "/" + child;
  }
}
