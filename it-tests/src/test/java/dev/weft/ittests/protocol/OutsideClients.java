package dev.weft.ittests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs the scripts that drive clients of other languages. Python's are Debian's packages. */
final class OutsideClients {
  static final Path SCRIPTS = Path.of("src/test/resources/clients");

  /** Node finds its modules beside the script. */
  private static final Path NODE_FOLDER = Path.of("target", "outside-clients").toAbsolutePath();

  private static boolean installed;

  private OutsideClients() {}

  static Clients.Outcome run(String script, String... arguments)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            script.endsWith(".py")
                ? List.of("/usr/bin/python3", SCRIPTS.resolve(script).toString())
                : List.of("node", besideModules(script).toString()));
    command.addAll(List.of(arguments));
    return Clients.run(new byte[0], command);
  }

  private static synchronized Path besideModules(String script)
      throws IOException, InterruptedException {
    if (!installed) {
      String folder = Files.createDirectories(NODE_FOLDER).toString();
      Clients.Outcome outcome =
          Clients.run(
              new byte[0],
              List.of(
                  "npm",
                  "install",
                  "--silent",
                  "--prefer-offline",
                  "--prefix",
                  folder,
                  "@clickhouse/client@1",
                  "mysql2@3"));
      assertThat(outcome.status()).as(outcome.output()).isZero();
      installed = true;
    }
    return Files.write(NODE_FOLDER.resolve(script), Files.readAllBytes(SCRIPTS.resolve(script)));
  }
}
