package dev.weft.ckbridge.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.ckbridge.EngineCall;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The engine must leave the JVM's signals alone, in a process that is not in UTC. */
class ProcessSafetyTest {
  /** SIGSEGV serves safepoints and null checks; SIGINT is left out, as a parent may ignore it. */
  private static final long JVM_SIGNALS =
      IntStream.of(4, 7, 8, 11, 15).mapToLong(signal -> 1L << (signal - 1)).sum();

  @Test
  void sigtermRunsTheHookWhileQueriesRun(@TempDir Path folder) throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Busy.class.getName(),
                folder.toString())
            .redirectErrorStream(true);
    builder.environment().put("TZ", "Asia/Tokyo");
    Process process = builder.start();
    try {
      assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("1970-01-01 00:00:00");
      String caught =
          Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
              .filter(line -> line.startsWith("SigCgt:"))
              .findFirst()
              .orElseThrow();
      assertThat(Long.parseUnsignedLong(caught.split("\t", -1)[1], 16) & JVM_SIGNALS)
          .isEqualTo(JVM_SIGNALS);
      assertThatThrownBy(() -> EmbeddedEngine.open(folder, 1L << 30, 1))
          .hasMessageContaining("another process");
      process.destroy();
      assertThat(process.waitFor(20, TimeUnit.SECONDS)).isTrue();
      assertThat(process.exitValue()).isEqualTo(42);
    } finally {
      process.destroyForcibly();
    }
  }

  static final class Busy {
    private Busy() {}

    public static void main(String[] arguments) {
      EmbeddedEngine engine = EmbeddedEngine.open(Path.of(arguments[0]), 1L << 30, 1);
      Runtime.getRuntime().addShutdownHook(new Thread(() -> EmbeddedEngine.exitProcess(42)));
      EngineCall call = EngineCall.internal();
      Thread.ofPlatform().start(() -> engine.rows(call, "SELECT sum(number) FROM system.numbers"));
      String[] texts = {"a", null};
      int length = 0;
      for (int round = 0; round < 20_000; round++) {
        try {
          length += texts[round % 2].length();
        } catch (NullPointerException _) {
          if (round % 1000 == 1) {
            engine.execute(call, "SELECT " + length);
          }
        }
      }
      System.out.println(engine.rows(call, "SELECT toString(toDateTime(0))").getFirst().getFirst());
    }
  }
}
