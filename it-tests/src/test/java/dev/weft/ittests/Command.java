package dev.weft.ittests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.cluster.WeftProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A run of {@code weft} in a process of its own. */
public final class Command implements AutoCloseable {
  private final Process process;
  private final Path output;

  public Command(Path scratch, String... arguments) throws IOException {
    this(scratch, Map.of(), arguments);
  }

  public Command(Path scratch, Map<String, String> environment, String... arguments)
      throws IOException {
    this(
        scratch,
        environment.entrySet().stream()
            .map(variable -> variable.getKey() + "=" + variable.getValue())
            .toList(),
        arguments);
  }

  /** The prefix is for {@code env}: variables, or a program that runs the rest. */
  public Command(Path scratch, List<String> prefix, String... arguments) throws IOException {
    this(scratch, prefix, WeftProcess.LIGHT_FLAGS, List.of(arguments));
  }

  /** As a user runs it, with nothing that sizes its heap. */
  public static Command withoutFlags(Path scratch, String... arguments) throws IOException {
    return new Command(scratch, List.of(), List.of(), List.of(arguments));
  }

  private Command(Path scratch, List<String> prefix, List<String> flags, List<String> arguments)
      throws IOException {
    output = Files.createTempFile(scratch, "output", ".txt");
    // A shell's background job ignores SIGINT, and so would all that it starts.
    List<String> command = new ArrayList<>(List.of("env", "--default-signal=INT"));
    command.addAll(prefix);
    command.addAll(WeftProcess.command(flags, arguments));
    process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
  }

  /** The one line that a command prints when it refuses to run. */
  public static String refusal(Path scratch, String... arguments) throws Exception {
    try (Command command = new Command(scratch, arguments)) {
      assertThat(command.status()).isNotZero();
      assertThat(command.lines()).singleElement().asString().startsWith("weft: ");
      return command.lines().getFirst();
    }
  }

  public static void signal(String signal, long pid) throws Exception {
    assertThat(new ProcessBuilder("bash", "-c", "kill -" + signal + " " + pid).start().waitFor())
        .isZero();
  }

  /** Whether a process runs. One that has ended, but that no parent has collected, does not. */
  public static boolean running(long pid) {
    return ProcessHandle.of(pid).flatMap(handle -> handle.info().command()).isPresent();
  }

  public String awaitReady() throws Exception {
    Eventually.until("a ready line", () -> readyLine().isPresent() || !process.isAlive());
    assertThat(readyLine()).as("%s", lines()).isPresent();
    return readyLine().orElseThrow();
  }

  public long pid() {
    return process.pid();
  }

  public int status() throws InterruptedException {
    assertThat(process.waitFor(Duration.ofMinutes(1))).as("the command ends").isTrue();
    return process.exitValue();
  }

  public List<String> lines() throws IOException {
    return Files.readAllLines(output);
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }

  private Optional<String> readyLine() throws IOException {
    return lines().stream().filter(line -> line.startsWith("ready")).findFirst();
  }
}
