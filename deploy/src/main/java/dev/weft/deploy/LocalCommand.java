package dev.weft.deploy;

import dev.weft.deploy.config.StorageConfig;
import dev.weft.deploy.local.ClusterFolder;
import dev.weft.deploy.local.LocalPorts;
import dev.weft.deploy.local.MachineShares;
import dev.weft.deploy.local.Roles;
import dev.weft.deploy.local.Supervisor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "local",
    description = "Run some masters and nodes on this machine, until Ctrl-C.",
    footer = "%nWEFT_JAVA_OPTIONS adds flags to the JVM of every process.")
final class LocalCommand implements Callable<Integer> {
  @Option(
      names = "--dir",
      required = true,
      paramLabel = "DIR",
      description = "Holds the data and the logs. The same folder reopens the cluster.")
  private Path folder = Path.of("");

  @Option(
      names = "--nodes",
      paramLabel = "N",
      description = "How many nodes. By default as many as DIR has, or 3.")
  private @Nullable Integer nodes;

  @Option(
      names = "--masters",
      paramLabel = "N",
      description =
          "1, 3 or 5. Three tolerate the loss of one. By default as many as DIR has, or 1.")
  private @Nullable Integer masters;

  @Option(
      names = "--port-offset",
      paramLabel = "K",
      description =
          "Node i listens on 8123 (HTTP), 9000 (TCP) and 9004 (MySQL), each plus K + 10 i.")
  private int portOffset;

  @Option(
      names = "--storage",
      paramLabel = "URL",
      description =
          "Keep the tables in this S3 bucket and folder, with the keys in "
              + StorageConfig.ACCESS_KEY
              + " and "
              + StorageConfig.SECRET_KEY
              + ".")
  private @Nullable String storage;

  @Option(
      names = "--timezone",
      paramLabel = "ZONE",
      description =
          "The time zone of the times that name none, such as Europe/Berlin. By default the one that DIR has, or UTC.")
  private @Nullable String zone;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "Give every node a key of its configuration, such as cache_size=2g.")
  private Map<String, String> keys = new LinkedHashMap<>();

  @Mixin private NodeSizes sizes = new NodeSizes();

  @Mixin private Restarts restarts = new Restarts();

  @Mixin private ParentWatch inputWatch = new ParentWatch();

  @Override
  public Integer call() throws IOException {
    inputWatch.start();

    try (ClusterFolder cluster = ClusterFolder.open(folder, nodes, masters)) {
      LocalPorts ports = new LocalPorts(portOffset, cluster.nodes());
      MachineShares shares = sizes.shares(cluster.masters(), cluster.nodes());
      ports.requireFree();
      cluster.describe();
      keys.putIfAbsent("backup_dir", "backups");
      if (storage != null) {
        keys.put("storage_url", storage);
      }
      return new Supervisor(
              cluster.path(),
              ports,
              shares,
              Roles.embedded(cluster.nodes(), keys, zone),
              restarts.areWanted())
          .run();
    }
  }
}
