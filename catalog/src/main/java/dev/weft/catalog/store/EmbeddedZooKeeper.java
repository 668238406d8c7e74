package dev.weft.catalog.store;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import dev.weft.block.concurrent.Backoff;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.trust.Trust;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.zookeeper.server.NettyServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.embedded.ExitHandler;
import org.apache.zookeeper.server.embedded.ZooKeeperServerEmbedded;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;

/** A ZooKeeper server inside this process. */
public final class EmbeddedZooKeeper implements AutoCloseable {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(1);

  private final ZooKeeperServerEmbedded server;
  private final String connectString;
  private final Path directory;

  private EmbeddedZooKeeper(ZooKeeperServerEmbedded server, String connectString, Path directory) {
    this.directory = directory;
    this.server = server;
    this.connectString = connectString;
  }

  /** For clients inside this process. */
  public static EmbeddedZooKeeper start(Path directory, String host, int port) {
    return start(directory, host, port, Trust.OF_THIS_PROCESS);
  }

  public static EmbeddedZooKeeper start(Path directory, String host, int port, Trust trust) {
    return start(directory, host, port, trust, Ensemble.NONE);
  }

  /** Returns once it serves, which takes most of its ensemble. Port 0 takes any free one. */
  public static EmbeddedZooKeeper start(
      Path directory, String host, int port, Trust trust, Ensemble ensemble) {
    SecretAuthenticationProvider.admitOnly(trust);
    boolean tls = trust.encrypts(host);
    Properties configuration = new Properties();
    String portKey = tls ? "secureClientPort" : "clientPort";
    configuration.setProperty(portKey + "Address", host);
    configuration.setProperty(portKey, Integer.toString(port));
    configuration.setProperty("dataDir", directory.toAbsolutePath().resolve("data").toString());
    configuration.setProperty("admin.enableServer", "false");
    configuration.setProperty("tickTime", "500");
    configuration.setProperty("maxSessionTimeout", "600000");
    // All the processes of a local cluster come from one address.
    configuration.setProperty("maxClientCnxns", "0");
    configuration.setProperty("maxCnxns", "10000");
    configuration.setProperty("autopurge.purgeInterval", "1");
    try {
      Files.createDirectories(directory);
      // ZooKeeper writes one more at every start.
      try (var earlier =
          Files.newDirectoryStream(directory, "zookeeper.configuration*.properties")) {
        for (Path file : earlier) {
          Files.delete(file);
        }
      }
      if (tls) {
        configuration.setProperty("serverCnxnFactory", NettyServerCnxnFactory.class.getName());
        configuration.setProperty(
            "ssl.keyStore.location", keyStore(directory, trust.identity(host)).toString());
        configuration.setProperty("ssl.keyStore.type", "PEM");
        // A client is known by the secret.
        configuration.setProperty("ssl.clientAuth", "none");
      }
      if (!ensemble.members().isEmpty()) {
        ensemble.configure(
            configuration,
            ensemble.idOf(host, port),
            trust,
            tls ? trust.authorityFile(directory) : null);
      }
      ZooKeeperServerEmbedded server =
          ZooKeeperServerEmbedded.builder()
              .baseDir(directory)
              .configuration(configuration)
              .exitHandler(ExitHandler.LOG_ONLY)
              .build();
      server.start(START_TIMEOUT.toMillis());
      return new EmbeddedZooKeeper(
          server,
          tls
              ? HostAndPort.fromParts(host, server.getSecureClientPort()).toString()
              : server.getConnectionString(),
          directory);
    } catch (Exception failure) {
      throw new WeftException(
          ErrorCode.KEEPER_EXCEPTION,
          "Cannot start ZooKeeper on %s:%d in %s: %s"
              .formatted(host, port, directory, Throwables.getRootCause(failure).getMessage()),
          failure);
    }
  }

  /** ZooKeeper reads the key and the certificate from one file. */
  private static Path keyStore(Path directory, Trust.Identity identity) throws IOException {
    // Such a file is its owner's alone.
    Path draft = Files.createTempFile(directory, "tls", ".new");
    Files.write(draft, List.of(identity.key(), identity.certificate()));
    return Files.move(draft, directory.resolve("tls.pem"), StandardCopyOption.REPLACE_EXISTING)
        .toAbsolutePath();
  }

  /**
   * Once for a folder, replaces the server's logs and snapshots with one snapshot of the present,
   * since those of a catalog of format 1 hold passwords in plain. Call it after a {@link
   * ZooKeeperCluster} has connected to this server, which brings the catalog to today's format.
   */
  public void purgeUnsealedHistory() throws IOException {
    Path done = directory.resolve("purged");
    if (Files.exists(done)) {
      return;
    }
    ZooKeeperServer running = SecretAuthenticationProvider.server();
    FileTxnSnapLog stored = running.getTxnLogFactory();
    List<Path> earlier;
    try (Stream<Path> files = Files.list(stored.getSnapDir().toPath())) {
      earlier =
          files
              .filter(file -> file.getFileName().toString().matches("(log|snapshot)\\..+"))
              .sorted()
              .toList();
    }
    stored.rollLog();
    // The snapshot must hold every transaction of the logs that go.
    long logged = stored.getLastLoggedZxid();
    if (!Backoff.await(
        START_TIMEOUT, () -> running.getZKDatabase().getDataTreeLastProcessedZxid() >= logged)) {
      throw new WeftException(
          ErrorCode.KEEPER_EXCEPTION, "ZooKeeper has lost its quorum while it started");
    }
    Path snapshot = running.takeSnapshot(true).toPath();
    try (FileChannel folder = FileChannel.open(snapshot.getParent())) {
      folder.force(true);
    }
    for (Path file : earlier) {
      if (!file.equals(snapshot)) {
        Files.deleteIfExists(file);
      }
    }
    Files.createFile(done);
  }

  public String connectString() {
    return connectString;
  }

  @Override
  public void close() {
    server.close();
  }
}
