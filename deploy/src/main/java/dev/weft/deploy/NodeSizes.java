package dev.weft.deploy;

import dev.weft.deploy.config.Sizes;
import dev.weft.deploy.local.MachineShares;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that run several nodes on this machine. */
final class NodeSizes {
  @Option(
      names = "--node-heap",
      paramLabel = "SIZE",
      description = "Each node's Java heap, such as 2g. By default a share of the machine.")
  private @Nullable String heap;

  @Option(
      names = "--node-memory",
      paramLabel = "SIZE",
      description =
          "Each node's total memory: its heap, its network buffers and its ClickHouse. By default a share of the machine.")
  private @Nullable String memory;

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "Each node's threads for queries. By default a share of the cores.")
  private @Nullable Integer threads;

  MachineShares shares(int masters, int nodes) {
    return MachineShares.ofThisMachine(
        masters,
        nodes,
        memory == null ? null : Sizes.parse("--node-memory", memory),
        heap == null ? null : Sizes.parse("--node-heap", heap),
        threads);
  }
}
