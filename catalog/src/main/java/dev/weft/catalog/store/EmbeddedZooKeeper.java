package dev.weft.catalog.store;

import com.google.common.base.Throwables;
import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import org.apache.zookeeper.server.embedded.ExitHandler;
import org.apache.zookeeper.server.embedded.ZooKeeperServerEmbedded;

/** A ZooKeeper server inside this process. */
public final class EmbeddedZooKeeper implements AutoCloseable {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(1);

  private final ZooKeeperServerEmbedded server;
  private final String connectString;

  private EmbeddedZooKeeper(ZooKeeperServerEmbedded server, String connectString) {
    this.server = server;
    this.connectString = connectString;
  }

  /** Returns once it serves. Port 0 takes any free one. */
  public static EmbeddedZooKeeper start(Path directory, String host, int port) {
    Properties configuration = new Properties();
    configuration.setProperty("clientPortAddress", host);
    configuration.setProperty("clientPort", Integer.toString(port));
    configuration.setProperty("dataDir", directory.toAbsolutePath().resolve("data").toString());
    configuration.setProperty("admin.enableServer", "false");
    configuration.setProperty("tickTime", "1000");
    // All the processes of a local cluster come from one address.
    configuration.setProperty("maxClientCnxns", "0");
    configuration.setProperty("maxCnxns", "10000");
    configuration.setProperty("autopurge.purgeInterval", "1");
    try {
      Files.createDirectories(directory);
      ZooKeeperServerEmbedded server =
          ZooKeeperServerEmbedded.builder()
              .baseDir(directory)
              .configuration(configuration)
              .exitHandler(ExitHandler.LOG_ONLY)
              .build();
      server.start(START_TIMEOUT.toMillis());
      return new EmbeddedZooKeeper(server, server.getConnectionString());
    } catch (Exception failure) {
      throw new WeftException(
          ErrorCode.KEEPER_EXCEPTION,
          "Cannot start ZooKeeper on %s:%d in %s: %s"
              .formatted(host, port, directory, Throwables.getRootCause(failure).getMessage()),
          failure);
    }
  }

  public String connectString() {
    return connectString;
  }

  @Override
  public void close() {
    server.close();
  }
}
