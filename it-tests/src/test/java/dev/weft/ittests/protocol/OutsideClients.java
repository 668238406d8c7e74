package dev.weft.ittests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Installs, under {@code target}, the clients that come from npm and conda-forge, beside the
 * scripts that drive them.
 */
final class OutsideClients {
  private static final Path FOLDER = Path.of("target", "outside-clients").toAbsolutePath();
  private static final Path SCRIPTS = Path.of("src", "test", "resources", "clients");

  private OutsideClients() {}

  static Path node() throws IOException, InterruptedException {
    install(
        FOLDER.resolve("node_modules"),
        List.of(
            "npm", "install", "--silent", "--prefix", FOLDER.toString(), "@clickhouse/client@1"));
    return Files.write(FOLDER.resolve("http.mjs"), Files.readAllBytes(SCRIPTS.resolve("http.mjs")));
  }

  static List<String> python() throws IOException, InterruptedException {
    Path home = FOLDER.resolve("python");
    install(
        home,
        List.of(
            "micromamba",
            "create",
            "-y",
            "-q",
            "-p",
            home.toString(),
            "-c",
            "conda-forge",
            "clickhouse-driver",
            "clickhouse-cityhash",
            "lz4"));
    return List.of(home.resolve("bin/python").toString(), SCRIPTS.resolve("native.py").toString());
  }

  private static void install(Path result, List<String> command)
      throws IOException, InterruptedException {
    Files.createDirectories(FOLDER);
    if (!Files.exists(result)) {
      Clients.Outcome outcome = Clients.run(new byte[0], command);
      assertThat(outcome.status()).as(outcome.output()).isZero();
    }
  }
}
