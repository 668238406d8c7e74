package dev.weft.initiator;

import dev.weft.catalog.store.NodeNumbers;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.http.HttpProtocol;
import dev.weft.initiator.insert.Inserts;
import dev.weft.initiator.mysql.MySqlProtocol;
import dev.weft.initiator.port.ClientPorts;
import dev.weft.initiator.session.Connections;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.shuffle.Messenger;
import java.util.concurrent.ExecutorService;

/** Puts together what serves one node's clients. Closing it disconnects them. */
public final class ClientServices implements AutoCloseable {
  private final ExecutorService threads = ClientPorts.newThreads();
  private final ClientPorts ports;
  private final MySqlProtocol mysql;
  private final HttpProtocol http;

  public ClientServices(
      Messenger messenger,
      ZooKeeperCluster cluster,
      LocalEngine engine,
      MasterClient master,
      Dispatcher dispatcher,
      Inserts inserts) {
    String name = messenger.address().name();
    Connections connections =
        new Connections(NodeNumbers.claim(cluster.curator(), name), messenger, cluster, threads);
    StatementExecutor executor =
        new StatementExecutor(cluster, master, dispatcher, inserts, connections, engine);
    ports = new ClientPorts(connections, threads);
    mysql = new MySqlProtocol(executor, connections);
    http = new HttpProtocol(name, executor, engine, threads);
  }

  public void listen(String host, int httpPort, int mysqlPort) {
    ports.listen(host, httpPort, http);
    ports.listen(host, mysqlPort, mysql);
  }

  @Override
  public void close() {
    ports.close();
    threads.shutdown();
  }
}
