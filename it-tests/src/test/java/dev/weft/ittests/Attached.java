package dev.weft.ittests;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ckbridge.server.TestClusterLayout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntFunction;

/** Weft, attached to {@link TestServers}. */
public record Attached(TestServers servers, TestCluster weft, Path folder)
    implements AutoCloseable {
  private static Attached shared;

  /** The one that test classes share, each in a database of its own. */
  public static synchronized Attached get() {
    if (shared == null) {
      shared = start(TestClusterLayout.CLUSTER);
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared;
  }

  public static Attached start(String cluster) {
    return start(cluster, TestServers.usesDocker(), _ -> "UTC");
  }

  /** Each server has the time zone that its index gives. Weft is pointed at server 2. */
  public static Attached start(String cluster, boolean docker, IntFunction<String> zones) {
    try {
      Path folder = Files.createTempDirectory("weft-attached-");
      TestServers servers = new TestServers(folder.resolve("servers"), docker, zones);
      return new Attached(
          servers,
          new TestCluster(
              LocalCluster.attach(
                  folder.resolve("weft"),
                  servers.url(2),
                  cluster,
                  3,
                  "--node-heap",
                  "512m",
                  "--threads",
                  "2")),
          folder);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public void close() {
    weft.close();
    servers.close();
    SharedCluster.keepLogs(folder.resolve("weft"), "attached-logs");
    SharedCluster.delete(folder);
  }
}
