package dev.weft.deploy.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The flags of a node's JVM, however the node is started. */
public final class NodeFlags {
  /**
   * The young generation for each thread. Blocks die young, and each page of a larger one costs a
   * page fault at its first use.
   */
  private static final long YOUNG_FOR_THREAD = 192L << 20;

  /**
   * Restricts the optimizing JIT compiler to the code that loops over rows, or hashes and encrypts.
   * Unrestricted, it took 30% of the nodes' processor time over the first thousand queries.
   */
  private static final String DIRECTIVES =
      """
      [{match: ["dev/weft/worker/task/*.*", "dev/weft/worker/scan/*.*", "dev/weft/worker/scheduling/*.*",
                "dev/weft/worker/memory/*.*", "dev/weft/worker/WorkerService.*"],
        c2: {Exclude: true}},
       {match: ["dev/weft/worker/*.*", "dev/weft/block/co*.*", "dev/weft/block/text/*.*",
                "dev/weft/plan/distribution/*.*", "dev/weft/initiator/insert/*.*",
                "dev/weft/protocols/mysql/*Writer.*", "dev/weft/protocols/mysql/Cells*.*",
                "dev/weft/protocols/mysql/RowStream.*", "dev/weft/protocols/http/DirectFormat.*",
                "dev/weft/protocols/http/Escapes.*", "com/clickhouse/data/ClickHouseCityHash.*",
                "java/math/*.*", "java/util/Arrays.*", "java/util/DualPivotQuicksort.*",
                "jdk/internal/util/ArraysSupport.*", "org/roaringbitmap/*.*",
                "sun/security/provider/*.*", "com/sun/crypto/provider/*.*"],
        c2: {Exclude: false}},
       {match: "*.*", c2: {Exclude: true}}]
      """;

  private NodeFlags() {}

  /**
   * The parallel collector costs running code least, and a fixed heap is never resized. The hot
   * loops are short, so deep inlining only doubles the time that compiling them takes. Most other
   * code runs once for a query, and under the usual thresholds stays interpreted or profiled for
   * thousands of them.
   *
   * @param folder gets the file of the compilers' directives
   */
  public static List<String> of(long heap, int threads, Path folder) throws IOException {
    Path directives =
        Files.writeString(Files.createDirectories(folder).resolve("compiler.json"), DIRECTIVES);
    return List.of(
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:-DisplayVMOutput",
        "-XX:CompilerDirectivesFile=" + directives.toAbsolutePath(),
        "-XX:FreqInlineSize=80",
        "-XX:InlineSmallCode=600",
        "-XX:MaxInlineLevel=6",
        "-XX:Tier3InvocationThreshold=40",
        "-XX:Tier3MinInvocationThreshold=20",
        "-XX:Tier3CompileThreshold=400",
        "-XX:Tier4InvocationThreshold=600",
        "-XX:Tier4MinInvocationThreshold=200",
        "-XX:Tier4CompileThreshold=5000",
        "-XX:+UseParallelGC",
        "-XX:ParallelGCThreads=" + threads,
        // Only a JVM for Linux knows that flag.
        System.getProperty("os.name").equals("Linux")
            ? "-XX:+UseTransparentHugePages"
            : "-XX:+IgnoreUnrecognizedVMOptions",
        "-XX:MetaspaceSize=128m",
        "-XX:MaxDirectMemorySize=" + Sizes.format(NodeMemory.buffers(heap)),
        "-Xmn" + Sizes.format(Math.min(heap / 3, threads * YOUNG_FOR_THREAD)),
        "-Xms" + Sizes.format(heap),
        "-Xmx" + Sizes.format(heap));
  }
}
