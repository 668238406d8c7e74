package dev.weft.deploy.server;

import com.google.common.io.MoreFiles;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectStorage;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.embedded.EngineSetup;
import dev.weft.deploy.config.StorageConfig;
import dev.weft.initiator.watch.StatementHistory;
import dev.weft.shuffle.Transport;
import dev.weft.storage.buckets.Membership;
import dev.weft.storage.objectstore.GarbageCollector;
import dev.weft.storage.objectstore.Gateway;
import dev.weft.storage.objectstore.HedgedScanServer;
import dev.weft.storage.objectstore.ObjectStore;
import dev.weft.storage.objectstore.SharedBuckets;
import dev.weft.storage.parts.BucketStore;
import dev.weft.storage.snapshot.Timeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The wiring of a node's use of an object store. */
final class SharedStorage {
  private final StorageConfig config;
  private final StartedServices parts;
  private final Path engineFolder;
  private final ZooKeeperCluster cluster;
  private final ObjectStore store;
  private final Gateway gateway;

  /** Call it before the engine opens. */
  SharedStorage(
      String node,
      StorageConfig config,
      StartedServices parts,
      Path engineFolder,
      ZooKeeperCluster cluster,
      CommitLog commits)
      throws IOException {
    this.config = config;
    this.parts = parts;
    this.engineFolder = engineFolder;
    this.cluster = cluster;
    Catalog catalog = cluster.latestCatalog();
    Membership.checkKind(node, catalog, new ObjectStorage());
    store = parts.add(new ObjectStore(config.address(), cluster.store().clusterId()));
    store.claim(!(catalog.storage() instanceof ObjectStorage));
    forgetLastRun();
    if (catalog.nodes().containsKey(node)) {
      // Resolve the inserts that the last run staged, so that none commits after the buckets are
      // read.
      commits.openInserts().forEach(commits::settle);
    }
    gateway = parts.add(new Gateway(store));
  }

  /**
   * Deletes the engine's folder of the last run, since only the bucket log says what a bucket
   * holds. The history of statements stays.
   */
  private void forgetLastRun() throws IOException {
    Path mark = engineFolder.resolveSibling("shared");
    if (Files.exists(engineFolder)) {
      if (!Files.exists(mark)) {
        throw new WeftException(
            ErrorCode.BAD_ARGUMENTS,
            engineFolder
                + " was made without storage_url, and may hold tables; give the node another data_dir");
      }
      deleteAllBut(engineFolder.resolve(StatementHistory.FOLDER), engineFolder);
    }
    Files.writeString(
        mark,
        "The folder engine only names objects of the store, and is made anew at every start, but for the history of statements.\n");
  }

  private static void deleteAllBut(Path kept, Path path) throws IOException {
    if (!kept.startsWith(path)) {
      MoreFiles.deleteRecursively(path);
    } else if (!kept.equals(path)) {
      for (Path child : MoreFiles.listFiles(path)) {
        deleteAllBut(kept, child);
      }
    }
  }

  EngineSetup.Store disk() {
    return gateway.disk(config.cache(), config.cacheBytes());
  }

  BucketStore serve(Transport transport, LocalEngine engine, CommitLog commits, Timeline timeline) {
    SharedBuckets buckets =
        parts.add(new SharedBuckets(transport.address().name(), engine, store, cluster, timeline));
    parts.add(
        new GarbageCollector(
            transport,
            store,
            cluster,
            commits,
            buckets,
            gateway.uploads(),
            engineFolder,
            config.sweep()));
    HedgedScanServer lender = new HedgedScanServer(transport, engine);
    cluster.onNodeLost(lender::nodeLost);
    transport.onContactLost(lender::nodeLost);
    return buckets;
  }
}
