package dev.weft.ittests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Installs, under {@code target}, the clients that come from npm, beside the scripts that drive
 * them.
 */
final class OutsideClients {
  private static final Path FOLDER = Path.of("target", "outside-clients").toAbsolutePath();

  private OutsideClients() {}

  static Path node() throws IOException, InterruptedException {
    if (!Files.exists(Files.createDirectories(FOLDER).resolve("node_modules"))) {
      Clients.Outcome outcome =
          Clients.run(
              new byte[0],
              List.of(
                  "npm",
                  "install",
                  "--silent",
                  "--prefix",
                  FOLDER.toString(),
                  "@clickhouse/client@1"));
      assertThat(outcome.status()).as(outcome.output()).isZero();
    }
    return Files.write(
        FOLDER.resolve("http.mjs"),
        Files.readAllBytes(Path.of("src/test/resources/clients/http.mjs")));
  }
}
