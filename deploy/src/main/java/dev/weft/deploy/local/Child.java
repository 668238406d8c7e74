package dev.weft.deploy.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.weft.bench.cluster.WeftProcess;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.deploy.config.NodeConfig;
import dev.weft.deploy.output.Console;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One process of a local cluster. Its files are NAME.yaml, NAME.log, NAME.pid and NAME/. */
final class Child {
  private static final String MORE_FLAGS = "WEFT_JAVA_OPTIONS";
  private static final Duration MOST_STOPPING = NodeConfig.USUAL_DRAIN.plusSeconds(15);

  private final String name;
  private final Path log;
  private final Path pidFile;
  private final List<String> command;
  private final long earlierLogBytes;
  private final Process process;
  private final CompletableFuture<Void> ready = new CompletableFuture<>();

  private Child(Path folder, String name, List<String> command) throws IOException {
    this.name = name;
    this.command = command;
    log = log(folder, name);
    pidFile = folder.resolve(name + ".pid");
    earlierLogBytes = Files.exists(log) ? Files.size(log) : 0;
    // What the JVM or the engine prints joins the log that the process writes itself.
    process =
        new ProcessBuilder(command)
            .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start();
    Files.writeString(pidFile, process.pid() + "\n");
    Thread.ofPlatform().name(name + "-output").daemon().start(this::readOutput);
  }

  /**
   * Starts {@code weft ROLE}.
   *
   * @param configuration the lines of its file, besides its name and folder
   */
  static Child start(
      Path folder, String role, String name, String configuration, List<String> flags)
      throws IOException {
    Path file = folder.resolve(name + ".yaml");
    Files.writeString(
        file,
        "# weft local writes this file anew at every start.\nname: %s\ndata_dir: %s\n%s"
            .formatted(name, name, configuration));
    List<String> allFlags = new ArrayList<>(flags);
    // Loading classes would otherwise set off several full collections.
    allFlags.add("-XX:MetaspaceSize=128m");
    allFlags.add("-XX:ErrorFile=" + folder.resolve(name + "-crash.log"));
    allFlags.addAll(
        Splitter.on(' ')
            .omitEmptyStrings()
            .splitToList(System.getenv().getOrDefault(MORE_FLAGS, "")));
    return new Child(
        folder,
        name,
        WeftProcess.command(
            allFlags,
            List.of(
                role,
                "--config",
                file.toString(),
                "--log",
                log(folder, name).toString(),
                "--stop-with-input")));
  }

  private static Path log(Path folder, String name) {
    return folder.resolve(name + ".log");
  }

  /** Starts another process in the place of this one, which has ended. */
  Child again() throws IOException {
    return new Child(requireNonNull(log.getParent()), name, command);
  }

  String name() {
    return name;
  }

  /**
   * Completes when the child serves, or fails with the child's own error if it ends before that.
   */
  CompletableFuture<Void> ready() {
    return ready;
  }

  /**
   * Waits until the child has ended, and gives its status. That is 0 after a signal that asks it to
   * stop.
   */
  int awaitEnd() {
    return process.onExit().join().exitValue();
  }

  /** A line for the user, once it has ended. */
  String describeEnd() {
    return "%s has ended with status %d; see %s".formatted(name, process.exitValue(), log);
  }

  /** Stops the children in parallel, by force if they take too long. */
  static void stop(List<Child> children) {
    children.forEach(child -> child.process.toHandle().destroy());
    for (Child child : children) {
      Process process = child.process;
      process
          .onExit()
          .completeOnTimeout(process, MOST_STOPPING.toSeconds(), TimeUnit.SECONDS)
          .join();
      process.destroyForcibly().onExit().join();
      try {
        Files.deleteIfExists(child.pidFile);
      } catch (IOException failure) {
        Console.error(failure);
      }
    }
  }

  private void readOutput() {
    try (BufferedReader output = process.inputReader(UTF_8)) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        if (line.startsWith(Console.READY)) {
          ready.complete(null);
        } else {
          Files.writeString(log, line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
      }
      if (!ready.isDone()) {
        ready.completeExceptionally(
            new WeftException(ErrorCode.NETWORK_ERROR, name + " did not start: " + complaint()));
      }
    } catch (IOException failure) {
      ready.completeExceptionally(failure);
    }
  }

  private String complaint() throws IOException {
    try (InputStream lines = Files.newInputStream(log)) {
      // A log that has shrunk was rotated.
      lines.skipNBytes(Files.size(log) < earlierLogBytes ? 0 : earlierLogBytes);
      return new String(lines.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> line.startsWith(Console.ERROR_PREFIX))
          .map(line -> line.substring(Console.ERROR_PREFIX.length()))
          .findFirst()
          .orElse("see " + log);
    }
  }
}
