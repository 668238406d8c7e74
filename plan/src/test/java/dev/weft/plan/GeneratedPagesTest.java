package dev.weft.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.error.ErrorCode;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the manual's tables to the declarations. {@code -Dregenerate} writes them anew. */
class GeneratedPagesTest {
  private static final Path DOCS = Path.of("..", "docs");

  @Test
  void settings() throws IOException {
    check(
        "settings.md",
        "| Name | Default | Takes | Meaning |\n|---|---|---|---|\n",
        Settings.DECLARED.stream()
            .map(
                setting ->
                    "| `%s` | `%s` | %s | %s |\n"
                        .formatted(
                            setting.name(),
                            setting.defaultText(),
                            setting.accepted(),
                            setting.documentation())));
  }

  @Test
  void variables() throws IOException {
    assertThat(Files.readString(DOCS.resolve("settings.md")))
        .contains(MySqlVariables.names().stream().map(name -> "`" + name + "`").toList());
  }

  @Test
  void errors() throws IOException {
    check(
        "errors.md",
        "| Code | Name | MySQL | SQLSTATE | Meaning |\n|--:|---|--:|---|---|\n",
        Stream.of(ErrorCode.values())
            .sorted(Comparator.comparingInt(ErrorCode::clickHouseNumber))
            .map(
                code ->
                    "| %d | `%s` | %d | %s | %s |\n"
                        .formatted(
                            code.clickHouseNumber(),
                            code,
                            code.mysqlNumber(),
                            code.sqlState(),
                            code.meaning())));
  }

  private static void check(String name, String head, Stream<String> rows) throws IOException {
    Path file = DOCS.resolve(name);
    String written = Files.readString(file);
    assertThat(written).contains(head);
    String page =
        written.replaceFirst(
            Pattern.quote(head) + "(\\|.*\n)*",
            Matcher.quoteReplacement(rows.collect(Collectors.joining("", head, ""))));
    if (System.getProperty("regenerate") != null) {
      Files.writeString(file, page);
    }
    assertThat(Files.readString(file)).as("%s; -Dregenerate writes it anew", name).isEqualTo(page);
  }
}
