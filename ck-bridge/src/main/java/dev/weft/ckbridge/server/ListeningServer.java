package dev.weft.ckbridge.server;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.ckbridge.embedded.ListeningServerMain;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * A real ClickHouse server in a process of its own, for tests and baselines. It listens on free
 * loopback ports, where any local process can log in as {@code default}.
 */
public final class ListeningServer implements AutoCloseable {
  /** The name in {@code remote_servers} of the servers that were started together. */
  public static final String CLUSTER = "shards";

  private static final String HOST = "127.0.0.1";
  private static final Duration START_TIME = Duration.ofSeconds(60);

  private final Path folder;
  private final int httpPort;
  private Process process;

  private ListeningServer(Path folder, int httpPort, int tcpPort, List<Integer> shardPorts)
      throws IOException {
    this.folder = Files.createDirectories(folder).toRealPath();
    this.httpPort = httpPort;
    String shard = "<shard><replica><host>" + HOST + "</host><port>";
    Files.writeString(
        folder.resolve("server.xml"),
        """
        <clickhouse>
          <listen_host>%1$s</listen_host>
          <http_port>%2$s</http_port>
          <tcp_port>%3$s</tcp_port>
          <remote_servers><%4$s>%5$s</%4$s></remote_servers>
        </clickhouse>
        """
            .formatted(
                HOST,
                httpPort,
                tcpPort,
                CLUSTER,
                shardPorts.stream()
                    .map(port -> shard + port + "</port></replica></shard>")
                    .collect(Collectors.joining())));
    process = launch();
  }

  /** Starts one server on a new or existing data folder, and waits until it listens. */
  public static ListeningServer start(Path folder) {
    return startShards(folder, 1).getFirst();
  }

  /** Starts servers that know each other as the shards of {@link #CLUSTER}. */
  public static List<ListeningServer> startShards(Path folder, int count) {
    List<ListeningServer> servers = new ArrayList<>();
    try {
      List<Integer> ports = freePorts(2 * count);
      List<Integer> tcpPorts = ports.subList(count, 2 * count);
      for (int shard = 0; shard < count; shard++) {
        servers.add(
            new ListeningServer(
                folder.resolve("shard-" + shard), ports.get(shard), tcpPorts.get(shard), tcpPorts));
      }
      for (ListeningServer server : servers) {
        server.awaitListening();
      }
      return servers;
    } catch (IOException | InterruptedException failure) {
      servers.forEach(ListeningServer::close);
      throw cannotStart(failure);
    }
  }

  public URI url() {
    return URI.create("http://" + HOST + ":" + httpPort);
  }

  /** An engine on this server, which the caller closes. */
  public ServerEngine connect() {
    return new ServerEngine(url(), Map.of("default", ""));
  }

  /** A distributed query that times out can abort a server. */
  public void restartIfDead() {
    if (!process.isAlive()) {
      try {
        process = launch();
        awaitListening();
      } catch (IOException | InterruptedException failure) {
        throw cannotStart(failure);
      }
    }
  }

  private Process launch() throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "-Xmx64m",
            "-Xss8m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            ListeningServerMain.class.getName(),
            folder.resolve("data").toString(),
            folder.resolve("server.xml").toString())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("server.log").toFile())
        .start();
  }

  private void awaitListening() throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(START_TIME);
    while (process.isAlive() && Instant.now().isBefore(deadline)) {
      try (Socket _ = new Socket(InetAddress.ofLiteral(HOST), httpPort)) {
        return;
      } catch (IOException _) {
        Thread.sleep(25);
      }
    }
    throw new IOException("it does not listen. " + Files.readString(folder.resolve("server.log")));
  }

  private static List<Integer> freePorts(int count) throws IOException {
    Set<Integer> ports = new LinkedHashSet<>();
    while (ports.size() < count) {
      try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST))) {
        ports.add(socket.getLocalPort());
      }
    }
    return List.copyOf(ports);
  }

  private static WeftException cannotStart(Exception failure) {
    return new WeftException(
        ErrorCode.ENGINE_ERROR,
        "Cannot start a ClickHouse server: " + failure.getMessage(),
        failure);
  }

  @Override
  public void close() {
    try {
      process.getOutputStream().close();
      process.waitFor(10, TimeUnit.SECONDS);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    } finally {
      process.destroyForcibly();
    }
  }
}
