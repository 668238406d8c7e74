package dev.weft.deploy.local;

import static dev.weft.deploy.config.NodeMemory.LEAST_HEAP;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.deploy.config.NodeConfig;
import dev.weft.deploy.config.NodeMemory;
import dev.weft.deploy.config.Sizes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What each process of a local cluster gets of the machine. Memory is in bytes. */
public record MachineShares(
    int masters, long masterHeap, long nodeMemory, long nodeHeap, int threads) {

  private static final long MOST_MASTER_HEAP = 1L << 30;

  /**
   * The least memory for an engine. On a small machine the limits are overcommitted, since engines
   * seldom all reach them at once.
   */
  private static final long LEAST_ENGINE = 1L << 30;

  /** Leaves a quarter of the memory to the page cache and other programs. */
  public static MachineShares ofThisMachine(
      int masters,
      int nodes,
      @Nullable Long wantedMemory,
      @Nullable Long wantedHeap,
      @Nullable Integer wantedThreads) {
    long memory = Sizes.machineMemory();
    if (wantedHeap != null && (wantedHeap < LEAST_HEAP || wantedHeap > memory)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "--node-heap takes a size from %s to the machine's %s"
              .formatted(Sizes.format(LEAST_HEAP), Sizes.format(memory)));
    }
    if (wantedThreads != null && (wantedThreads < 1 || wantedThreads > NodeConfig.MOST_THREADS)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "--threads takes a number from 1 to " + NodeConfig.MOST_THREADS);
    }
    long masterHeap = Math.clamp(memory / 16, 2 * LEAST_HEAP, MOST_MASTER_HEAP);
    long node =
        wantedMemory != null ? wantedMemory : (memory / 4 * 3 - masters * masterHeap) / nodes;
    long heap =
        wantedHeap != null
            ? wantedHeap
            : wantedMemory != null ? NodeMemory.defaultHeap(node) : NodeMemory.usualHeap(node);
    if (wantedMemory != null && wantedMemory < NodeMemory.least(heap)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "%s--node-memory must be at least %s"
              .formatted(
                  wantedHeap == null ? "" : "With this --node-heap, ",
                  Sizes.format(NodeMemory.least(heap))));
    }
    int cores = Runtime.getRuntime().availableProcessors();
    return new MachineShares(
        masters,
        masterHeap,
        wantedMemory != null ? node : Math.max(node, NodeMemory.besidesEngine(heap) + LEAST_ENGINE),
        heap,
        wantedThreads != null ? wantedThreads : Math.ceilDiv(cores, nodes));
  }

  /** Planning does not repay the optimizing compiler, which would take cores from the nodes. */
  List<String> masterFlags() {
    return List.of(
        "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx" + Sizes.format(masterHeap));
  }
}
