package dev.weft.deploy;

import dev.weft.deploy.config.Sizes;
import dev.weft.deploy.local.ClusterFolder;
import dev.weft.deploy.local.LocalPorts;
import dev.weft.deploy.local.MachineShares;
import dev.weft.deploy.local.Supervisor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "local",
    description = "Run a master and some nodes on this machine, until Ctrl-C.",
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
      names = "--port-offset",
      paramLabel = "K",
      description = "Node i listens on 8123 (HTTP) and 9004 (MySQL), each plus K + 10 i.")
  private int portOffset;

  @Option(
      names = "--node-heap",
      paramLabel = "SIZE",
      description = "Each node's Java heap, such as 2g. By default a share of the machine.")
  private @Nullable String nodeHeap;

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "Each node's threads for queries. By default a share of the cores.")
  private @Nullable Integer threads;

  @Mixin private InputWatch inputWatch = new InputWatch();

  @Override
  public Integer call() throws IOException {
    inputWatch.start();
    Long heap = nodeHeap == null ? null : Sizes.parse("--node-heap", nodeHeap);
    try (ClusterFolder cluster = ClusterFolder.open(folder, nodes)) {
      LocalPorts ports = new LocalPorts(portOffset, cluster.nodes());
      MachineShares shares = MachineShares.ofThisMachine(cluster.nodes(), heap, threads);
      return new Supervisor(cluster, ports, shares).run();
    }
  }
}
