package dev.weft.plan.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Holds docs/settings.md to the declarations. {@code -Dregenerate} writes it anew. */
class SettingsPageTest {
  private static final Path PAGE = Path.of("..", "docs", "settings.md");
  private static final String HEAD =
      """
      # Settings

      <!-- Generated from the declarations: mvn test -pl plan -am -Dtest=SettingsPageTest -Dregenerate -->

      Change a setting for a session with `SET name = value`, or for one statement with a `SETTINGS` clause or a
      URL parameter. `SET name = DEFAULT` takes the change back. `SHOW SETTINGS` and `SELECT @@name` read it.
      [Clients](clients.md#settings) lists which of ClickHouse's settings and MySQL's variables Weft takes besides.

      | Name | Default | Takes | Meaning |
      |---|---|---|---|
      """;

  @Test
  void pageIsCurrent() throws IOException {
    StringBuilder page = new StringBuilder(HEAD);
    for (Setting<?> setting : Settings.DECLARED) {
      page.append(
          "| `%s` | `%s` | %s | %s |\n"
              .formatted(
                  setting.name(),
                  setting.defaultText(),
                  setting.accepted(),
                  setting.documentation()));
    }
    if (Boolean.getBoolean("regenerate")) {
      Files.writeString(PAGE, page);
    }
    assertThat(Files.readString(PAGE))
        .as("docs/settings.md; -Dregenerate writes it anew")
        .isEqualTo(page.toString());
  }
}
