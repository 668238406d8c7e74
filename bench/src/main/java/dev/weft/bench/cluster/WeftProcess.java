package dev.weft.bench.cluster;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** How to run {@code weft} in another process, with this JVM and class path. */
public final class WeftProcess {
  /** For a process that only starts others, or runs for a moment. */
  public static final List<String> LIGHT_FLAGS =
      List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx256m");

  private WeftProcess() {}

  public static List<String> command(List<String> jvmFlags, List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("--enable-native-access=ALL-UNNAMED");
    command.add("--sun-misc-unsafe-memory-access=allow");
    if (WeftProcess.class.desiredAssertionStatus()) {
      // So the processes that a test starts check their plans too.
      command.add("-ea:dev.weft...");
    }
    command.addAll(jvmFlags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), "dev.weft.deploy.Weft"));
    command.addAll(arguments);
    return command;
  }
}
