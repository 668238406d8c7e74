package dev.weft.deploy.config;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The size of this process's heap, which a JVM takes only from its command line. */
public final class JavaHeap {
  /**
   * The property that holds the requested size. The JVM may round its heap up, and so past the
   * node's budget.
   */
  private static final String ASKED = "weft.heap";

  private static final Pattern SIZING_FLAG =
      Pattern.compile("-Xm[xs].*|-XX:(MaxHeapSize|MaxRAM\\w*)=.*");

  private static final Pattern COLLECTOR = Pattern.compile("-XX:\\+Use\\w+GC");

  private JavaHeap() {}

  static long size() {
    return Long.getLong(ASKED, Runtime.getRuntime().maxMemory());
  }

  /**
   * Re-executes this program with the given heap and the other {@link NodeFlags}, in the same
   * process, so that its id and its signals stay as they are. It returns only if the JVM's own
   * flags have sized the heap.
   */
  @SuppressWarnings("restricted") // Java has no other way to exec.
  static void resize(long bytes, int threads, Path folder) throws IOException {
    List<String> own = ManagementFactory.getRuntimeMXBean().getInputArguments();
    if (own.stream().anyMatch(SIZING_FLAG.asMatchPredicate())) {
      return;
    }
    List<String> flags = new ArrayList<>(NodeFlags.of(bytes, threads, folder));
    flags.add("-D" + ASKED + "=" + bytes);
    if (own.stream().anyMatch(COLLECTOR.asMatchPredicate())) {
      flags.removeIf(COLLECTOR.asMatchPredicate());
    }
    List<String> arguments = new ArrayList<>(commandLine());
    arguments.addAll(1, Lists.transform(flags, JavaHeap::asBytes));
    Linker linker = Linker.nativeLinker();
    MethodHandle exec =
        linker.downcallHandle(
            linker.defaultLookup().findOrThrow("execv"),
            FunctionDescriptor.ofVoid(ADDRESS, ADDRESS));
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment vector = arena.allocate(ADDRESS, arguments.size() + 1L);
      for (int index = 0; index < arguments.size(); index++) {
        vector.setAtIndex(ADDRESS, index, arena.allocateFrom(arguments.get(index), ISO_8859_1));
      }
      exec.invokeExact(
          arena.allocateFrom(Path.of(System.getProperty("java.home"), "bin", "java").toString()),
          vector);
    } catch (Throwable failure) {
      throw WeftException.from(failure);
    }
    throw new WeftException(
        ErrorCode.BAD_ARGUMENTS,
        "Cannot start Java anew to size its heap; set JDK_JAVA_OPTIONS=-Xmx" + Sizes.format(bytes));
  }

  /** This process's own, with a character for each byte, which passes on whatever bytes it has. */
  private static List<String> commandLine() throws IOException {
    Path ofLinux = Path.of("/proc/self/cmdline");
    if (!Files.exists(ofLinux)) {
      return Stream.concat(
              Stream.of("java"),
              Stream.of(ProcessHandle.current().info().arguments().orElseThrow()))
          .map(JavaHeap::asBytes)
          .toList();
    }
    String line = Files.readString(ofLinux, ISO_8859_1);
    return Splitter.on('\0').splitToList(line.substring(0, line.length() - 1));
  }

  private static String asBytes(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }
}
