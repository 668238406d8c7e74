package dev.weft.deploy.server;

import dev.weft.catalog.commit.CommitLog;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.deploy.config.NodeConfig;
import dev.weft.initiator.ClientServices;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.insert.Inserts;
import dev.weft.plan.message.NodeAddress;
import dev.weft.shuffle.Transport;
import dev.weft.worker.WorkerService;
import dev.weft.worker.ingest.Ingest;
import dev.weft.worker.storage.NodeStorage;
import dev.weft.worker.task.TableAccess;
import java.io.IOException;
import java.nio.file.Path;

/** The wiring of a node. */
public final class NodeServer {
  private NodeServer() {}

  /** Returns once the node serves, with a line that says where. */
  public static String start(NodeConfig config, Parts parts) throws IOException {
    Path folder = config.dataFolder();
    NodeAddress wanted = config.address();
    parts.add(new FolderLock(folder));
    Transport transport = parts.add(Transport.listen(wanted.name(), wanted.host(), wanted.port()));
    EmbeddedEngine engine =
        parts.add(
            EmbeddedEngine.open(folder.resolve("engine"), config.engineMemory(), config.threads()));
    ZooKeeperCluster cluster = parts.add(ZooKeeperCluster.connect(config.zooKeeper()));
    cluster.onNodeLost(transport::disconnect);
    NodeStorage storage = parts.add(new NodeStorage(transport, engine, cluster));
    CommitLog commits = new CommitLog(cluster.curator());
    Ingest ingest = parts.add(Ingest.recover(engine, commits));
    storage.start(ingest::settle);
    TableAccess tables =
        (version, ids) -> storage.whenApplied(version).thenApply(_ -> storage.hold(ids)::close);
    WorkerService worker =
        parts.add(
            new WorkerService(
                transport,
                transport.exchanges(),
                engine,
                cluster::catalog,
                tables,
                config.threads(),
                config.queryMemory()));
    cluster.onNodeLost(worker::nodeLost);
    ingest.serve(transport, storage::whenApplied);

    MasterClient master = new MasterClient(transport, cluster);
    Dispatcher dispatcher = new Dispatcher(transport, transport.exchanges(), cluster);
    Inserts inserts = new Inserts(transport, cluster, commits, engine, dispatcher);
    ClientServices clients =
        parts.add(new ClientServices(transport, cluster, engine, master, dispatcher, inserts));

    NodeWarmUp.run(dispatcher);
    cluster.leaseNode(transport.address());
    clients.listen(config.clientHost(), config.httpPort(), config.mysqlPort());
    return "%s on %s, HTTP port %d, MySQL port %d"
        .formatted(wanted.name(), config.clientHost(), config.httpPort(), config.mysqlPort());
  }
}
