package dev.weft.deploy.server;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.catalog.BucketTable;
import dev.weft.catalog.ByKind;
import dev.weft.catalog.OutsideTable;
import dev.weft.catalog.store.EmbeddedZooKeeper;
import dev.weft.catalog.store.StoredZone;
import dev.weft.catalog.store.ZooKeeperAddress;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.attached.ServerZones;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.ckbridge.embedded.EngineSetup;
import dev.weft.deploy.config.MasterConfig;
import dev.weft.master.EmbeddedTables;
import dev.weft.master.MasterService;
import dev.weft.master.Tables;
import dev.weft.master.WarmUp;
import dev.weft.master.admission.Admissions;
import dev.weft.master.attached.AttachedTables;
import dev.weft.master.outside.OutsideMeasurer;
import dev.weft.master.statistics.NodeMeasurer;
import dev.weft.plan.message.NodeAddress;
import dev.weft.planner.QueryPlanner;
import dev.weft.shuffle.Messenger;
import dev.weft.shuffle.Transport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** The wiring of a master. */
public final class MasterServer {
  private static final int ENGINE_THREADS = 1;

  private MasterServer() {}

  /** Returns once the master serves, with a line that says where. */
  public static String start(MasterConfig config, StartedServices parts) throws IOException {
    return start(config, parts, EmbeddedEngine::open);
  }

  /**
   * As {@link #start(MasterConfig, StartedServices)}, with the engine that {@code opener} gives.
   */
  public static String start(MasterConfig config, StartedServices parts, EngineOpener opener)
      throws IOException {
    Path folder = config.dataFolder();
    NodeAddress wanted = config.address();
    parts.add(new FolderLock(folder));
    EmbeddedZooKeeper own =
        config.zooKeeper().isPresent() ? null : parts.add(startZooKeeper(config));
    String zooKeeper = own == null ? config.zooKeeper().orElseThrow() : own.connectString();
    Transport transport = parts.add(Transport.listen(wanted, config.trust()));

    ZooKeeperCluster cluster =
        parts.add(
            ZooKeeperCluster.connect(
                ZooKeeperAddress.of(zooKeeper, config.plainZooKeeper(), config.trust(), folder),
                config.trust(),
                config.lease()));
    MasterHttpPort http = parts.add(new MasterHttpPort(config, cluster));
    parts.nameTablesBy(new ClusterLog(cluster)::tableName);
    if (own != null) {
      own.purgeUnsealedHistory();
    }
    if (config.attachment().isEmpty()) {
      NetworkExposureCheck.setFirstPassword(cluster);
      NetworkExposureCheck.check(cluster.catalog().accounts(), wanted.host());
    }
    ServerZone.set(zone(config, cluster));
    Engine engine =
        parts.add(
            opener.open(
                folder.resolve("engine"),
                new EngineSetup(config.engineMemory(), ENGINE_THREADS, null, null, null)));
    cluster.onNodeLost(transport::disconnect);
    cluster.onMasterLost(transport::disconnect);
    parts.add(
        new MasterService(
            transport,
            cluster,
            engine,
            planner ->
                config
                    .attachment()
                    .<Tables>map(
                        attachment ->
                            new AttachedTables(attachment, transport, cluster, engine, planner))
                    .orElseGet(() -> embeddedTables(transport, cluster, engine, planner))));
    Admissions.serve(transport);
    WarmUp.run(engine);

    cluster.leaseMaster(transport.address());
    return "%s on %s:%d, HTTP port %d, ZooKeeper on %s"
        .formatted(
            wanted.name(), wanted.host(), transport.address().port(), http.port(), zooKeeper);
  }

  /** The tables of a cluster whose nodes hold the rows themselves. */
  public static EmbeddedTables embeddedTables(
      Messenger messenger, ZooKeeperCluster cluster, Engine engine, QueryPlanner planner) {
    if (cluster.catalog().attached() != null) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The catalog is that of an attached cluster, so the master needs clickhouse_url");
    }
    return new EmbeddedTables(
        messenger,
        cluster,
        engine,
        planner,
        new ByKind<>(
            Map.of(
                BucketTable.class,
                new NodeMeasurer(messenger, cluster),
                OutsideTable.class,
                new OutsideMeasurer(messenger, cluster))));
  }

  private static String zone(MasterConfig config, ZooKeeperCluster cluster) {
    return config
        .attachment()
        .map(
            attachment ->
                ServerZones.choose(
                    cluster.catalog().attached(), attachment.urls(), attachment.access()))
        .orElseGet(() -> StoredZone.settle(cluster, config.zone()));
  }

  private static EmbeddedZooKeeper startZooKeeper(MasterConfig config) {
    Path folder = config.dataFolder().resolve("zookeeper");
    return EmbeddedZooKeeper.start(
        folder, config.address().host(), config.zooKeeperPort(), config.trust(), config.ensemble());
  }
}
