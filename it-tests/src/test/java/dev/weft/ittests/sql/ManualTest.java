package dev.weft.ittests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the manual's SQL, and follows its links. {@code OutsideServersTest} has the page that needs
 * servers, and {@code PipelineTest} the one that writes files.
 */
@ExtendWith(SharedCluster.class)
class ManualTest {
  private static final Path ROOT = Path.of("..");

  record Example(String page, String before, String after, List<String> someRows) {
    Example(String page, String... someRows) {
      this(page, "", "", List.of(someRows));
    }
  }

  static Stream<Example> examples() {
    return Stream.of(
        new Example("README.md", "NO\t24.90", "PT\tNULL"),
        new Example("docs/own-engine.md", "0"),
        new Example("docs/mysql-functions.md", "29 February 2024\texample.com"),
        new Example(
            "docs/views.md",
            "daily_sales\tScheduled\t3",
            "Answered from the materialized view manual_views.daily_sales",
            "40",
            "6"),
        new Example("docs/dictionaries.md", "Norway\tunknown"),
        new Example("docs/settings.md", "shuffle"),
        new Example("docs/sql.md", "home\t2\t1", "shop\t1\t2"),
        new Example("docs/security.md", "GRANT SELECT ON `sales`.* TO `analyst`@`%`"),
        new Example("docs/dispatcher.md", "reports\t7\t2\t0\t1000\t60\tann, bob"),
        new Example(
            "docs/attaching.md",
            "CREATE TABLE users ORDER BY id AS SELECT 1 AS id, 'NO' AS country; CREATE TABLE orders ORDER BY user_id AS SELECT 1 AS user_id, 5 AS total",
            "",
            List.of("NO\t5")),
        new Example("docs/tables.md", "", "SHOW TABLES", List.of("orders", "refunds")),
        new Example("docs/mysql.md", "", "SHOW TABLES", List.of("guests")),
        new Example(
            "docs/inserts.md", "", "SELECT id, tags FROM archive", List.of("1\t['new']", "2\t[]")),
        new Example(
            "docs/monitoring.md",
            "CREATE TABLE seen ENGINE = MergeTree ORDER BY a AS SELECT 1 AS a",
            "",
            List.of("manual_monitoring\tseen\t1")),
        new Example(
            "docs/storage.md",
            "CREATE DATABASE ledger; CREATE TABLE ledger.books ENGINE = MergeTree ORDER BY a AS SELECT 7 AS a; CREATE TABLE orders AS SELECT 8 AS a",
            "SELECT * FROM ledger_before.books, ledger.books_before, orders_before",
            List.of("7\t7\t8")));
  }

  @ParameterizedTest
  @MethodSource("examples")
  void sqlRuns(Example example, TestCluster cluster) throws IOException, SQLException {
    List<String> statements =
        Stream.of(
                List.of(example.before.split(";", -1)),
                Manual.statements(example.page),
                List.of(example.after))
            .flatMap(List::stream)
            .filter(sql -> !sql.isEmpty())
            .toList();
    String database =
        "manual_" + MoreFiles.getNameWithoutExtension(Path.of(example.page)).replace('-', '_');
    assertThat(Manual.run(cluster, database, statements)).containsAll(example.someRows);
  }

  @Test
  void noPagesSqlIsLeftOut() throws IOException {
    List<String> run =
        Stream.concat(
                examples().map(Example::page), Stream.of("docs/outside.md", "docs/pipeline.md"))
            .toList();
    for (String page : pages()) {
      assertThat(Manual.statements(page).isEmpty()).as(page).isNotEqualTo(run.contains(page));
    }
  }

  @Test
  void linksLeadToAFileAndItsHeading() throws IOException {
    for (String page : pages()) {
      Path from = ROOT.resolve(page);
      Matcher link =
          Pattern.compile("]\\(([\\w./-]*)(?:#([\\w-]+))?\\)").matcher(Files.readString(from));
      while (link.find()) {
        Path target = link.group(1).isEmpty() ? from : from.resolveSibling(link.group(1));
        assertThat(target).as(page).exists();
        if (link.group(2) != null) {
          assertThat(anchors(target)).as("%s, from %s", target, page).contains(link.group(2));
        }
      }
    }
  }

  private static List<String> anchors(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.startsWith("#"))
        .map(
            line ->
                line.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").strip().replace(' ', '-'))
        .toList();
  }

  private static List<String> pages() throws IOException {
    try (Stream<Path> files = Files.list(ROOT.resolve("docs"))) {
      return Stream.concat(
              Stream.of("README.md", "CHANGELOG.md", "CONTRIBUTING.md"),
              files.map(file -> "docs/" + file.getFileName()).filter(name -> name.endsWith(".md")))
          .toList();
    }
  }
}
