package dev.weft.ckbridge.server;

import dev.weft.block.concurrent.Backoff;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.embedded.ListeningServerMain;
import dev.weft.plan.trust.Login;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * A real ClickHouse server in a process of its own, for tests and baselines. It listens on free
 * loopback ports, where any local process can log in as {@code default}.
 */
public final class ListeningServer implements AutoCloseable {

  private static final Duration START_TIME = Duration.ofSeconds(60);

  private final Path folder;
  private final TestClusterLayout.Member member;
  private Process process;

  private ListeningServer(Path folder, TestClusterLayout layout, TestClusterLayout.Member member)
      throws IOException {
    this.folder = Files.createDirectories(folder).toRealPath();
    this.member = member;
    String users =
        layout.users().isEmpty()
            ? ""
            : "<users_config>"
                + Files.writeString(
                    this.folder.resolve("users.xml"),
                    "<clickhouse>" + layout.users() + "</clickhouse>")
                + "</users_config>";
    Files.writeString(
        folder.resolve("server.xml"),
        "<clickhouse>" + layout.configuration(member) + users + "</clickhouse>");
    process = launch();
  }

  /** Starts one server on a new or existing data folder, and waits until it listens. */
  public static ListeningServer start(Path folder) {
    return startShards(folder, 1).getFirst();
  }

  /** Starts servers that know each other as the shards of {@link TestClusterLayout#CLUSTER}. */
  public static List<ListeningServer> startShards(Path folder, int count) {
    try {
      return start(folder, TestClusterLayout.of(Collections.nCopies(count, 1), ""));
    } catch (IOException failure) {
      throw cannotStart(failure);
    }
  }

  public static List<ListeningServer> start(Path folder, TestClusterLayout layout) {
    List<ListeningServer> servers = new ArrayList<>();
    try {
      for (TestClusterLayout.Member member : layout.members()) {
        servers.add(new ListeningServer(folder.resolve("shard-" + servers.size()), layout, member));
      }
      for (ListeningServer server : servers) {
        server.awaitListening();
      }
      return servers;
    } catch (IOException failure) {
      servers.forEach(ListeningServer::close);
      throw cannotStart(failure);
    }
  }

  public URI url() {
    return member.url();
  }

  public long pid() {
    return process.pid();
  }

  /** An engine on this server, which the caller closes. */
  public ServerEngine connect() {
    return new ServerEngine(url(), Login.DEFAULT);
  }

  /** A distributed query that times out can abort a server. */
  public void restartIfDead() {
    if (!process.isAlive()) {
      try {
        process = launch();
        awaitListening();
      } catch (IOException failure) {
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
            folder.resolve("server.xml").toString(),
            member.zone())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("server.log").toFile())
        .start();
  }

  private void awaitListening() throws IOException {
    if (!Backoff.await(START_TIME, () -> !process.isAlive() || listens()) || !process.isAlive()) {
      throw new IOException(
          "it does not listen. " + Files.readString(folder.resolve("server.log")));
    }
  }

  private boolean listens() {
    try (Socket _ = new Socket(InetAddress.ofLiteral(TestClusterLayout.HOST), member.httpPort())) {
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  private static WeftException cannotStart(IOException failure) {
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
