package dev.weft.ittests.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Which engine {@code scripts/setup.sh} fetches, with stand-ins for {@code uname} and {@code npm}.
 * It loads none.
 */
class EnginePinsTest {
  /** Packs a library whose content is the name that was asked for. */
  private static final String NPM =
      """
      mkdir package && echo "$3" >package/libchdb.so && tar -czf engine.tgz package && rm -r package
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Linux aarch64 | 0 | @chdb/lib-linux-arm64-gnu@26.7.3-stable.1 | never been run on Linux aarch64
      Darwin arm64  | 0 | @chdb/lib-darwin-arm64@26.7.3-stable.1    | never been run on Darwin arm64
      Darwin x86_64 | 0 | @chdb/lib-darwin-x64@26.7.3-stable.1      | never been run on Darwin x86_64
      Linux x86_64  | 1 | @chdb/lib-linux-x64-gnu                   | does not have the pinned checksum
      Linux riscv64 | 1 | set WEFT_ENGINE                           | no engine is pinned for Linux riscv64
      """)
  void eachPlatformGetsItsOwn(String platform, int status, String engine, String message)
      throws Exception {
    for (Map.Entry<String, String> program :
        Map.of("uname", "echo " + platform, "npm", NPM, "mvn", "").entrySet()) {
      Files.setPosixFilePermissions(
          Files.writeString(folder.resolve(program.getKey()), "#!/bin/sh\n" + program.getValue()),
          PosixFilePermissions.fromString("rwx------"));
    }
    ProcessBuilder script =
        new ProcessBuilder("bash", "-euc", "source ../scripts/setup.sh; cat \"$WEFT_ENGINE\"")
            .redirectErrorStream(true);
    script.environment().remove("WEFT_ENGINE");
    script
        .environment()
        .putAll(
            Map.of(
                "PATH",
                folder + ":" + System.getenv("PATH"),
                "XDG_CACHE_HOME",
                folder.toString(),
                "JAVA_HOME",
                System.getProperty("java.home")));
    Process process = script.start();
    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
        .contains(engine, message);
    assertThat(process.waitFor()).isEqualTo(status);
  }
}
