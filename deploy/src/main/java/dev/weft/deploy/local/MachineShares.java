package dev.weft.deploy.local;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.deploy.config.NodeConfig;
import dev.weft.deploy.config.Sizes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What each process of a local cluster gets of the machine. Memory is in bytes. */
public record MachineShares(long masterHeap, long nodeHeap, long nodeEngine, int threads) {
  private static final long LEAST_HEAP = 128L << 20;
  private static final long MOST_MASTER_HEAP = 1L << 30;

  /** Up to here the JVM's references take four bytes. */
  private static final long MOST_DEFAULT_HEAP = 31L << 30;

  /** On a small machine the engines may overlap: they seldom all reach their limits at once. */
  private static final long LEAST_ENGINE = 1L << 30;

  /** Leaves a quarter of the memory to the page cache and other programs. */
  public static MachineShares ofThisMachine(
      int nodes, @Nullable Long wantedHeap, @Nullable Integer wantedThreads) {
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
    long node = (memory / 4 * 3 - masterHeap) / nodes;
    long heap =
        wantedHeap != null ? wantedHeap : Math.clamp(node / 2, LEAST_HEAP, MOST_DEFAULT_HEAP);
    int cores = Runtime.getRuntime().availableProcessors();
    return new MachineShares(
        masterHeap,
        heap,
        Math.max(LEAST_ENGINE, node - heap),
        wantedThreads != null ? wantedThreads : Math.ceilDiv(cores, nodes));
  }

  /** Planning does not repay the optimizing compiler, which would take cores from the nodes. */
  List<String> masterFlags() {
    return List.of(
        "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx" + Sizes.format(masterHeap));
  }

  /** The parallel collector costs running code least, and a fixed heap is never resized. */
  List<String> nodeFlags() {
    return List.of(
        "-XX:+UseParallelGC",
        "-XX:ParallelGCThreads=" + threads,
        "-XX:+UseTransparentHugePages",
        "-Xms" + Sizes.format(nodeHeap),
        "-Xmx" + Sizes.format(nodeHeap));
  }
}
