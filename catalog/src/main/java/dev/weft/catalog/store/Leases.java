package dev.weft.catalog.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.concurrent.Signal;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.message.NodeAddress;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.cache.ChildData;
import org.apache.curator.framework.recipes.cache.CuratorCache;
import org.apache.curator.framework.recipes.cache.CuratorCacheListener;
import org.apache.curator.framework.state.ConnectionState;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * The live processes of one kind: an ephemeral ZooKeeper node for each, which holds its address.
 */
final class Leases implements AutoCloseable {
  private final CuratorFramework curator;
  private final String folder;
  private final Signal changes;
  private final CuratorCache cache;
  private final List<Consumer<NodeAddress>> lossListeners = new CopyOnWriteArrayList<>();
  private final Map<String, NodeAddress> live = new ConcurrentSkipListMap<>();

  Leases(CuratorFramework curator, String folder, Signal changes) {
    this.changes = changes;
    this.curator = curator;
    this.folder = folder;
    this.cache = CuratorCache.build(curator, folder);
    CountDownLatch loaded = new CountDownLatch(1);
    cache
        .listenable()
        .addListener(
            CuratorCacheListener.builder()
                .forAll((_, before, after) -> changed(before, after))
                .forInitialized(loaded::countDown)
                .build());
    cache.start();
    if (!ZooKeeperCalls.call(
        () -> loaded.await(ZooKeeperCluster.CONNECT_TIMEOUT.toSeconds(), TimeUnit.SECONDS))) {
      throw new WeftException(
          ErrorCode.KEEPER_EXCEPTION, "ZooKeeper did not list the leases in time");
    }
  }

  /** In the order of their names. */
  List<NodeAddress> live() {
    return List.copyOf(live.values());
  }

  void onLost(Consumer<NodeAddress> listener) {
    lossListeners.add(listener);
  }

  /**
   * Holds a lease as long as the connection is open, taking it again after a session expires.
   *
   * @param catchUp runs before it is taken again
   */
  void take(NodeAddress address, Runnable catchUp, Executor background) {
    curator
        .getConnectionStateListenable()
        .addListener(
            (_, state) -> {
              if (state == ConnectionState.RECONNECTED) {
                catchUp.run();
                claim(address);
              }
            },
            background);
    claim(address);
    live.put(address.name(), address);
    changes.signalAll();
  }

  /** Ends any lease of this name that an earlier process or session left behind. */
  private void claim(NodeAddress address) {
    String path = path(address.name());
    ZooKeeperCalls.call(
        () -> {
          Stat lease = curator.checkExists().forPath(path);
          long session = curator.getZookeeperClient().getZooKeeper().getSessionId();
          if (lease == null || lease.getEphemeralOwner() != session) {
            curator.delete().quietly().forPath(path);
            curator
                .create()
                .idempotent()
                .creatingParentsIfNeeded()
                .withMode(CreateMode.EPHEMERAL)
                .forPath(path, StoredJson.write(address));
          }
          return path;
        });
  }

  /** Asks ZooKeeper whether a process of this name has a lease. */
  boolean isHeld(String name) {
    return ZooKeeperCalls.call(
        () -> {
          curator.sync().inBackground().forPath(folder);
          return curator.checkExists().forPath(path(name)) != null;
        });
  }

  private String path(String name) {
    return ZKPaths.makePath(folder, URLEncoder.encode(name, UTF_8));
  }

  private void changed(@Nullable ChildData before, @Nullable ChildData after) {
    boolean sameLease =
        before != null
            && after != null
            && before.getStat().getCzxid() == after.getStat().getCzxid();
    if (before != null && !sameLease && !before.getPath().equals(folder)) {
      NodeAddress lost = address(before);
      live.remove(lost.name(), lost);
      lossListeners.forEach(listener -> listener.accept(lost));
    }
    if (after != null && !after.getPath().equals(folder)) {
      NodeAddress address = address(after);
      live.put(address.name(), address);
    }
    changes.signalAll();
  }

  private static NodeAddress address(ChildData lease) {
    return ZooKeeperCalls.call(() -> StoredJson.read(lease.getData(), NodeAddress.class));
  }

  @Override
  public void close() {
    cache.close();
  }

  /** As far as this process has heard. */
  Optional<NodeAddress> oldest() {
    return cache.stream()
        .filter(lease -> !lease.getPath().equals(folder))
        .min(Comparator.comparingLong(lease -> lease.getStat().getCzxid()))
        .map(Leases::address);
  }

  /** Asks ZooKeeper whether no other process's lease is older than this one's, if it has one. */
  boolean isOldest(String name) {
    return ZooKeeperCalls.call(
        () -> {
          curator.sync().inBackground().forPath(folder);
          SortedMap<Long, String> byAge = new TreeMap<>();
          for (String child : curator.getChildren().forPath(folder)) {
            Stat lease = curator.checkExists().forPath(ZKPaths.makePath(folder, child));
            if (lease != null) {
              byAge.put(lease.getCzxid(), child);
            }
          }
          return byAge.isEmpty()
              || byAge.firstEntry().getValue().equals(URLEncoder.encode(name, UTF_8));
        });
  }
}
