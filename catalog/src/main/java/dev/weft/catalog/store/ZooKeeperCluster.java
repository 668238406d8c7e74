package dev.weft.catalog.store;

import com.google.common.base.Stopwatch;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.Signal;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.outside.SourceCipher;
import dev.weft.plan.trust.Trust;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.curator.RetryPolicy;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.watch.PersistentWatcher;
import org.apache.curator.retry.RetryNTimes;
import org.apache.curator.retry.RetryUntilElapsed;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One process's connection to ZooKeeper, and what it knows of the cluster through it. */
public final class ZooKeeperCluster implements ClusterView, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperCluster.class);

  /** A process may be started before its ZooKeeper. */
  static final Duration CONNECT_TIMEOUT = Duration.ofMinutes(1);

  /** How long a silent process keeps its lease. */
  public static final Duration USUAL_LEASE = Duration.ofSeconds(6);

  /**
   * A call waits this long for a connection, and is tried three times, which outlasts an election.
   */
  private static final Duration RECONNECT_TIMEOUT = Duration.ofSeconds(2);

  private final CuratorFramework curator;
  private final CatalogStore store;
  private final Leases nodes;
  private final Leases masters;
  private final PersistentWatcher headWatcher;
  private final List<Runnable> catalogListeners = new CopyOnWriteArrayList<>();

  private final Signal changes = new Signal();
  private final TaskGroup reader = TaskGroup.serial(Pools.BLOCKING);

  /** Events may still arrive after the reader is shut down; they are dropped. */
  private final Executor events = reader::offer;

  private final AtomicBoolean starting;
  private volatile @Nullable String ownMaster;

  private ZooKeeperCluster(CuratorFramework curator, Trust trust, AtomicBoolean starting) {
    this.curator = curator;
    this.starting = starting;
    this.store = new CatalogStore(curator, new SourceCipher(trust));
    this.nodes = new Leases(curator, "/nodes", changes);
    this.masters = new Leases(curator, "/masters", changes);
    this.headWatcher = new PersistentWatcher(curator, CatalogStore.HEAD, false);
    headWatcher.getListenable().addListener(_ -> events.execute(this::readCatalog));
    headWatcher.getResetListenable().addListener(() -> events.execute(this::readCatalog));
    headWatcher.start();
    curator.getConnectionStateListenable().addListener((_, _) -> changes.signalAll());
  }

  /** To a server inside this process. */
  public static ZooKeeperCluster connect(String connectString) {
    return connect(connectString, Trust.OF_THIS_PROCESS);
  }

  /** To a server on this machine's loopback. */
  public static ZooKeeperCluster connect(String connectString, Trust trust) {
    Trust.Tls tls = trust.tls();
    return connect(
        new ZooKeeperAddress(connectString, tls == null ? null : tls.authority()),
        trust,
        USUAL_LEASE,
        new AtomicBoolean());
  }

  /**
   * For a process that is starting. Until it takes its lease no client waits for it, so its calls
   * wait for ZooKeeper as long as the first connection does.
   */
  public static ZooKeeperCluster connect(ZooKeeperAddress address, Trust trust, Duration lease) {
    return connect(address, trust, lease, new AtomicBoolean(true));
  }

  /** What it stores is closed to all who lack the secret, also in a ZooKeeper that others share. */
  private static ZooKeeperCluster connect(
      ZooKeeperAddress address, Trust trust, Duration lease, AtomicBoolean starting) {
    RetryPolicy brief = new RetryNTimes(2, 200);
    RetryPolicy patient = new RetryUntilElapsed((int) CONNECT_TIMEOUT.toMillis(), 200);
    CuratorFramework curator =
        TrustedClients.builder(address, trust)
            .namespace("weft")
            .defaultData(new byte[0])
            .ensembleTracker(false)
            .sessionTimeoutMs((int) lease.toMillis())
            .connectionTimeoutMs((int) RECONNECT_TIMEOUT.toMillis())
            .retryPolicy(
                (tries, millis, sleeper) ->
                    (starting.get() ? patient : brief).allowRetry(tries, millis, sleeper))
            .build();
    curator.start();
    try {
      awaitConnection(curator, address, trust);
      // Within the namespace, Curator would retry a refused secret, and log each try.
      ZooKeeperCalls.call(() -> curator.usingNamespace(null).checkExists().forPath("/"));
      refuseKeeper(curator, address, trust);
      return new ZooKeeperCluster(curator, trust, starting);
    } catch (WeftException failure) {
      curator.close();
      throw failure;
    }
  }

  /**
   * ClickHouse Keeper speaks ZooKeeper's protocol, but the recursive watches by which processes see
   * each other silently miss changes there.
   */
  private static void refuseKeeper(
      CuratorFramework curator, ZooKeeperAddress address, Trust trust) {
    int chroot = address.servers().indexOf('/');
    if (chroot >= 0) {
      ZooKeeperAddress root =
          new ZooKeeperAddress(address.servers().substring(0, chroot), address.authority());
      try (CuratorFramework whole =
          TrustedClients.builder(root, trust)
              .ensembleTracker(false)
              .retryPolicy(new RetryNTimes(2, 200))
              .build()) {
        whole.start();
        refuseKeeper(whole, root, trust);
      }
    } else if (ZooKeeperCalls.call(
        () -> curator.usingNamespace(null).checkExists().forPath("/keeper/api_version") != null)) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          address.servers()
              + " is ClickHouse Keeper, where Weft's catalog is not safe; give the masters Apache ZooKeeper, or leave the key zookeeper out, and they run their own");
    }
  }

  private static void awaitConnection(
      CuratorFramework curator, ZooKeeperAddress address, Trust trust) {
    Stopwatch waiting = Stopwatch.createStarted();
    while (!ZooKeeperCalls.call(
        () -> curator.blockUntilConnected((int) RECONNECT_TIMEOUT.toSeconds(), TimeUnit.SECONDS))) {
      if (TrustedClients.allAreStrangers(address, trust)) {
        throw new WeftException(
            ErrorCode.KEEPER_EXCEPTION,
            "ZooKeeper at "
                + address.servers()
                + (trust.tls() == null
                    ? " does not hold this process's secret; all processes need one secret_file, and tls_authority on all or none"
                    : " has no certificate from tls_authority; all processes need the same one"));
      }
      if (waiting.elapsed().compareTo(CONNECT_TIMEOUT) > 0) {
        throw new WeftException(
            ErrorCode.KEEPER_EXCEPTION,
            "Cannot reach ZooKeeper at "
                + address.servers()
                + (address.authority() == null
                    ? ""
                    : " over TLS. For a ZooKeeper of your own that has no TLS, set zookeeper_plain: true"));
      }
    }
  }

  /** Its paths lie under {@code /weft}. */
  public CuratorFramework curator() {
    return curator;
  }

  public CatalogStore store() {
    return store;
  }

  /** Announces this process as a node that is ready to serve, until it is closed. */
  public void leaseNode(NodeAddress address) {
    nodes.take(address, this::readCatalog, events);
    starting.set(false);
  }

  public void leaseMaster(NodeAddress address) {
    masters.take(address, this::readCatalog, events);
    ownMaster = address.name();
    starting.set(false);
  }

  /** If not, all else that it tells may be out of date. */
  public boolean isConnected() {
    return curator.getZookeeperClient().isConnected();
  }

  /** Asks ZooKeeper, unlike {@link #liveNodes}. */
  public boolean hasLease(String node) {
    return nodes.isHeld(node);
  }

  /** As ZooKeeper has granted it, which may be less than was asked for. */
  public Duration lease() {
    return Duration.ofMillis(curator.getZookeeperClient().getLastNegotiatedSessionTimeoutMs());
  }

  /** Whether this master carries out DDL, which is so until it has a lease. It asks ZooKeeper. */
  public boolean leads() {
    String name = ownMaster;
    return name == null || masters.isOldest(name);
  }

  /** Whether another master leads, as far as this process has heard. */
  public boolean follows() {
    return leader().filter(leader -> !leader.name().equals(ownMaster)).isPresent();
  }

  @Override
  public Optional<NodeAddress> leader() {
    return masters.oldest();
  }

  /** Calls the listener, which must not block, with each master whose lease ends. */
  public void onMasterLost(Consumer<NodeAddress> listener) {
    masters.onLost(listener);
  }

  /** Calls the listener, which must not block, whenever {@link #catalog} may have moved. */
  public void onCatalogChange(Runnable listener) {
    catalogListeners.add(listener);
  }

  @Override
  public Signal changes() {
    return changes;
  }

  @Override
  public Catalog catalog() {
    return store.current();
  }

  @Override
  public Catalog latestCatalog() {
    return store.latest();
  }

  @Override
  public List<NodeAddress> liveNodes() {
    return nodes.live();
  }

  @Override
  public List<NodeAddress> liveMasters() {
    return masters.live();
  }

  @Override
  public void onNodeLost(Consumer<NodeAddress> listener) {
    nodes.onLost(listener);
  }

  private void readCatalog() {
    try {
      store.latest();
      catalogListeners.forEach(Runnable::run);
    } catch (WeftException failure) {
      // The watcher fires again when the connection is back.
      LOG.debug("Cannot read the catalog", failure);
    } finally {
      changes.signalAll();
    }
  }

  @Override
  public void close() {
    headWatcher.close();
    nodes.close();
    masters.close();
    reader.shutdownNow();
    // Waits, since Curator throws at a reader that outlives it.
    reader.awaitTermination();
    curator.close();
  }
}
