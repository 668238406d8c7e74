package dev.weft.ittests.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.deploy.config.NodeConfig;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.protocol.Clients;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A server's process, with its output in a file. */
final class Daemon implements AutoCloseable {
  private static final Set<Integer> GIVEN_PORTS = ConcurrentHashMap.newKeySet();

  private final Process process;

  /** Returns once a test of the server throws nothing, and is true. */
  Daemon(Path log, List<String> command, Callable<Boolean> serves) throws Exception {
    process =
        new ProcessBuilder(command)
            .directory(log.getParent().toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start();
    try {
      Eventually.until(
          command + " serves",
          () -> {
            assertThat(process.isAlive())
                .as(Files.readString(log, StandardCharsets.ISO_8859_1))
                .isTrue();
            try {
              return serves.call();
            } catch (IOException | SQLException _) {
              return false;
            }
          });
    } catch (Exception | AssertionError failure) {
      close();
      throw failure;
    }
  }

  static String run(List<String> command) throws IOException, InterruptedException {
    Clients.Outcome outcome = Clients.run(new byte[0], command);
    assertThat(outcome.status()).as("%s: %s", command, outcome.output()).isZero();
    return outcome.output();
  }

  /**
   * Some servers refuse to run as root, so that user gives them a folder of their own, as nobody.
   */
  static List<String> unprivileged(Path folder, String... command)
      throws IOException, InterruptedException {
    if (!System.getProperty("user.name").equals("root")) {
      return List.of(command);
    }
    run(List.of("chown", "-R", "nobody", folder.toString()));
    run(List.of("chmod", "a+x", folder.getParent().toString()));
    return Stream.concat(
            Stream.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"),
            Stream.of(command))
        .toList();
  }

  /**
   * Below those that the system gives to callers. None is given twice, as it is bound only later.
   */
  static int freePort() {
    return IntStream.generate(() -> NodeConfig.HTTP_PORT + LocalCluster.freePortOffset(1))
        .filter(GIVEN_PORTS::add)
        .findFirst()
        .orElseThrow();
  }

  long pid() {
    return process.pid();
  }

  @Override
  public void close() {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    children.forEach(ProcessHandle::destroyForcibly);
  }
}
