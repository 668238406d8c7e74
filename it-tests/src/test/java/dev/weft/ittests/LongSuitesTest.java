package dev.weft.ittests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Holds that {@code ./verify --full NAME} reaches every long test, by exactly one name. It reads
 * the sources, since other modules' tests are not on the class path.
 */
class LongSuitesTest {
  private static final Path ROOT = Path.of("..");

  /** Tags in a row. Those of a class are not indented. */
  private static final Pattern TAGS = Pattern.compile("(?m)(?:^ *@Tag\\(.*\\)\n)+");

  private static final Pattern LONG_TEST =
      Pattern.compile(" *@Tag\\(\"full\"\\)\n *@Tag\\(\"(.+)\"\\)\n");

  @Test
  void eachLongTestIsInOneSuiteAndEachSuiteHasATest() throws IOException {
    Set<String> used = new HashSet<>();
    for (Path source : testSources()) {
      List<String> rows =
          TAGS.matcher(Files.readString(source)).results().map(MatchResult::group).toList();
      assertThat(rows)
          .as("the tags in %s: full, then a suite", source)
          .allMatch(LONG_TEST.asMatchPredicate());
      if (rows.stream().anyMatch(row -> row.startsWith("@"))) {
        assertThat(rows).as("the tags in %s, whose class is in a suite", source).hasSize(1);
      }
      rows.forEach(row -> used.add(LONG_TEST.matcher(row).replaceFirst("$1")));
    }
    List<String> listed =
        Files.readAllLines(ROOT.resolve("scripts/long-suites.txt")).stream()
            .filter(line -> !line.startsWith("#"))
            .map(line -> line.substring(0, line.indexOf(' ')))
            .toList();
    assertThat(listed).containsExactlyInAnyOrderElementsOf(used);
  }

  private static List<Path> testSources() throws IOException {
    List<Path> sources = new ArrayList<>();
    try (DirectoryStream<Path> modules =
        Files.newDirectoryStream(
            ROOT, module -> Files.isDirectory(module.resolve("src/test/java")))) {
      for (Path module : modules) {
        try (Stream<Path> paths = Files.walk(module.resolve("src/test/java"))) {
          paths.filter(Files::isRegularFile).forEach(sources::add);
        }
      }
    }
    return sources;
  }
}
