package dev.weft.deploy.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.deploy.config.MasterConfig;
import dev.weft.initiator.watch.ProcessGauges;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A master's routes for monitoring. They need no login, since they name no table, user or
 * statement.
 */
final class MasterHttpPort implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MasterHttpPort.class);
  private static final String TEXT = "text/plain; charset=UTF-8";

  private final HttpServer server;
  private final ZooKeeperCluster cluster;
  private final String name;
  private final Supplier<ProcessGauges> gauges;

  MasterHttpPort(MasterConfig config, ZooKeeperCluster cluster) throws IOException {
    this.cluster = cluster;
    name = config.address().name();
    gauges = Suppliers.memoize(() -> ProcessGauges.ofMaster(cluster, name));
    server = listen(config);
    server.setExecutor(Pools.SOCKETS);
    server.createContext("/", this::answer);
    server.start();
  }

  /**
   * Several masters may share a machine, so one that was given no port takes any if the usual one
   * is in use.
   */
  private static HttpServer listen(MasterConfig config) throws IOException {
    int port = config.httpPort().orElse(MasterConfig.HTTP_PORT);
    try {
      return HttpServer.create(new InetSocketAddress(config.httpHost(), port), 0);
    } catch (SocketException refused) {
      if (config.httpPort().isPresent()) {
        throw new WeftException(
            ErrorCode.NETWORK_ERROR,
            "Cannot listen on %s:%d, the master's http_host and http_port: %s"
                .formatted(config.httpHost(), port, refused.getMessage()),
            refused);
      }
      LOG.warn(
          "Port {} is in use, so /metrics and /ready get another; http_port chooses one", port);
      return HttpServer.create(new InetSocketAddress(config.httpHost(), 0), 0);
    }
  }

  int port() {
    return server.getAddress().getPort();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      switch (exchange.getRequestURI().getPath()) {
        case "/metrics" ->
            send(
                exchange,
                HttpURLConnection.HTTP_OK,
                ProcessGauges.CONTENT_TYPE,
                gauges.get().scrape());
        case "/health" -> send(exchange, HttpURLConnection.HTTP_OK, "Ok.");
        case "/ready" -> {
          Optional<String> reason = unreadiness();
          send(
              exchange,
              reason.isEmpty() ? HttpURLConnection.HTTP_OK : HttpURLConnection.HTTP_UNAVAILABLE,
              reason.orElse("Ok."));
        }
        default ->
            send(
                exchange,
                HttpURLConnection.HTTP_NOT_FOUND,
                "No such path. A master has /health, /ready and /metrics; send SQL to a node.");
      }
    }
  }

  private Optional<String> unreadiness() {
    if (!cluster.isConnected()) {
      return Optional.of("The master has lost ZooKeeper, or its quorum.");
    }
    return cluster.liveMasters().stream().anyMatch(master -> master.name().equals(name))
        ? Optional.empty()
        : Optional.of("The master holds no lease yet.");
  }

  private static void send(HttpExchange exchange, int status, String line) throws IOException {
    send(exchange, status, TEXT, (line + "\n").getBytes(UTF_8));
  }

  private static void send(HttpExchange exchange, int status, String type, byte[] body)
      throws IOException {
    boolean headOnly = exchange.getRequestMethod().equals("HEAD");
    exchange.getResponseHeaders().set("Content-Type", type);
    exchange.sendResponseHeaders(status, headOnly ? -1 : body.length);
    if (!headOnly) {
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
