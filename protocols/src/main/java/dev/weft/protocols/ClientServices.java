package dev.weft.protocols;

import dev.weft.catalog.store.NodeNumbers;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.engine.OwnEngine;
import dev.weft.initiator.engine.ServedFiles;
import dev.weft.initiator.insert.Inserts;
import dev.weft.initiator.login.Authenticator;
import dev.weft.initiator.session.ClusterStatements;
import dev.weft.initiator.session.Connections;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.initiator.session.StoredTables;
import dev.weft.initiator.watch.Metrics;
import dev.weft.initiator.watch.Overview;
import dev.weft.initiator.watch.QueryLog;
import dev.weft.initiator.watch.StatementHistory;
import dev.weft.initiator.watch.WeftTables;
import dev.weft.plan.message.ClientReply;
import dev.weft.plan.message.ClientRequest;
import dev.weft.plan.trust.Trust;
import dev.weft.protocols.console.Pages;
import dev.weft.protocols.http.HttpProtocol;
import dev.weft.protocols.mysql.MySqlProtocol;
import dev.weft.protocols.port.ClientPorts;
import dev.weft.protocols.tcp.BucketConversation;
import dev.weft.protocols.tcp.TcpProtocol;
import dev.weft.shuffle.Messenger;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.ssl.OptionalSslHandler;
import io.netty.handler.ssl.SslContext;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Puts together what serves one node's clients. Closing it disconnects them. */
public final class ClientServices implements AutoCloseable {
  /**
   * Where clients connect.
   *
   * @param tls which every port then offers, and demands for a password; null for none
   */
  public record Ports(String host, int http, int tcp, int mysql, @Nullable SslContext tls) {}

  private final Messenger messenger;
  private final LocalEngine engine;
  private final Connections connections;
  private final StatementExecutor executor;
  private final Authenticator authenticator;
  private final ClientPorts ports;
  private final HttpProtocol http;
  private final QueryLog log;

  /** An attached cluster has no stored tables. */
  public ClientServices(
      Messenger messenger,
      ZooKeeperCluster cluster,
      LocalEngine engine,
      OwnEngine ownEngine,
      Dispatcher dispatcher,
      Inserts inserts,
      @Nullable StoredTables stored,
      ClusterStatements ofCluster,
      StatementHistory history) {
    this.messenger = messenger;
    this.engine = engine;
    Metrics metrics = new Metrics(messenger, cluster);
    Overview overview = new Overview(messenger, cluster);
    log = new QueryLog(name(), cluster, history, metrics::count);
    connections =
        new Connections(NodeNumbers.claim(cluster.curator(), name()), messenger, cluster, log);
    executor =
        new StatementExecutor(
            cluster,
            dispatcher.master(),
            dispatcher,
            inserts,
            stored,
            connections,
            engine,
            ownEngine,
            new WeftTables(overview),
            ofCluster);
    ports = new ClientPorts(connections);
    authenticator = new Authenticator(executor, cluster);
    http =
        new HttpProtocol(
            name(),
            executor,
            authenticator,
            engine,
            new Pages(name(), cluster, connections, overview, metrics));
  }

  /**
   * Opens the port, at the node's address within the cluster, through which other nodes' ClickHouse
   * reads its buckets.
   *
   * @param tls null if the cluster's processes talk in the clear
   */
  public void serveBuckets(
      @Nullable SslContext tls, BucketConversation.Shares shares, ServedFiles files) {
    String password = Trust.newSecret();
    int port =
        ports.listen(
            messenger.address().host(),
            0,
            pipeline -> {
              if (tls != null) {
                pipeline.addLast(tls.newHandler(pipeline.channel().alloc()));
              }
            },
            TcpProtocol.forBuckets(name(), executor.ownEngine(), engine, shares, files, password));
    messenger.handle(
        ClientRequest.FindBucketPort.class,
        _ -> CompletableFuture.completedFuture(new ClientReply.Port(port, tls != null, password)));
  }

  public void listen(Ports wanted) {
    SslContext tls = wanted.tls();
    if (tls != null) {
      authenticator.requireTlsForPasswords();
    }
    // On these two ports the client speaks first, so its first bytes tell whether it wants TLS.
    Consumer<ChannelPipeline> offer =
        pipeline -> {
          if (tls != null) {
            pipeline.addLast(new OptionalSslHandler(tls));
          }
        };
    ports.listen(wanted.host(), wanted.http(), offer, http);
    ports.listen(
        wanted.host(),
        wanted.tcp(),
        offer,
        TcpProtocol.forClients(name(), executor, authenticator, engine));
    ports.listen(
        wanted.host(),
        wanted.mysql(),
        new MySqlProtocol(executor, authenticator, connections, tls));
  }

  public StatementExecutor executor() {
    return executor;
  }

  public Connections connections() {
    return connections;
  }

  /** Whether no client waits for any part of an answer. */
  public boolean isIdle() {
    return connections.isIdle() && ports.isFlushed();
  }

  private String name() {
    return messenger.address().name();
  }

  @Override
  public void close() {
    ports.close();
    http.close();
    log.close();
  }
}
