package dev.weft.plan.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/**
 * Holds the first table of docs/settings.md to the declarations. {@code -Dregenerate} writes it
 * anew.
 */
class SettingsPageTest {
  private static final Path PAGE = Path.of("..", "docs", "settings.md");
  private static final String HEAD = "| Name | Default | Takes | Meaning |\n|---|---|---|---|\n";

  @Test
  void pageIsCurrent() throws IOException {
    StringBuilder table = new StringBuilder(HEAD);
    for (Setting<?> setting : Settings.DECLARED) {
      table.append(
          "| `%s` | `%s` | %s | %s |\n"
              .formatted(
                  setting.name(),
                  setting.defaultText(),
                  setting.accepted(),
                  setting.documentation()));
    }
    String written = Files.readString(PAGE);
    int start = written.indexOf(HEAD);
    String page =
        written.substring(0, start) + table + written.substring(written.indexOf("\n\n", start) + 1);
    if (System.getProperty("regenerate") != null) {
      Files.writeString(PAGE, page);
    }
    assertThat(Files.readString(PAGE))
        .as("docs/settings.md; -Dregenerate writes it anew")
        .isEqualTo(page);
  }

  @Test
  void pageNamesEveryVariable() throws IOException {
    assertThat(Files.readString(PAGE))
        .contains(MySqlVariables.names().stream().map(name -> "`" + name + "`").toList());
  }
}
