package dev.weft.ittests.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

@Tag("full")
@Tag("console")
class ConsoleTest {
  private static TestCluster cluster;
  @TempDir Path downloads;
  private Browser browser;

  @BeforeAll
  static void load() throws SQLException {
    cluster = Sales.cluster();
  }

  @BeforeEach
  void open() {
    browser = new Browser(cluster.processes().httpUrl(1), downloads);
    browser.select("watched");
  }

  @AfterEach
  void close() {
    browser.close();
  }

  @Test
  void completesRunsAndCharts() throws Exception {
    browser.await(".schema .table", "shops");
    browser.type(".cm-content", "SELECT previ");
    browser.await(".cm-tooltip-autocomplete", "previous");
    browser.run(
        "#run",
        "SELECT town, count(*) AS sales FROM sales JOIN shops USING (shop) GROUP BY town ORDER BY town");
    assertThat(browser.texts(".grid td")).containsExactly("Bergen", "60000", "Porto", "60000");
    browser.photograph("result");
    browser.choose("Chart");
    browser.await(".chart canvas", "");
    browser.photograph("chart");
  }

  @Test
  void textStaysTextInThePageAndTheFile() throws Exception {
    String markup = "<img src=x onerror=alert(1)>";
    browser.run(
        "#run",
        "SELECT '"
            + markup
            + "' AS `<b>a</b>`, '=1+1' AS b, -5 AS c, NULL AS d, 'x,\"y\"\\né' AS e, 18446744073709551615 AS f");
    assertThat(browser.texts(".grid td"))
        .containsExactly(markup, "=1+1", "-5", "NULL", "x,\"y\"\né", "18446744073709551615");
    assertThat(browser.texts(".grid img, .grid b")).isEmpty();
    browser.click("#download");
    Path file = downloads.resolve("result.csv");
    Eventually.until("the file comes", () -> Files.exists(file) && Files.size(file) > 0);
    assertThat(Files.readString(file))
        .isEqualTo(
            "\uFEFF<b>a</b>,b,c,d,e,f\r\n"
                + markup
                + ",\"'=1+1\",-5,,\"x,\"\"y\"\"\né\",18446744073709551615");
    browser.choose("Queries");
    browser.await(".statement", markup);
  }

  @Test
  void runsAnInsertWithAllItsData() throws Exception {
    cluster.execute("CREATE TABLE default.typed (`from` Int32, s String) ORDER BY `from`");
    try {
      String insert = "INSERT INTO default.typed (from, s) FORMAT ";
      browser.run("#run", "SELECT 1;\n" + insert + "CSV\n1,a;b\n2,#c\n3,it's\n4,d -- e /* f");
      browser.run("#run", insert + "TSV\n5\tg;\n\n6\th");
      String followed = insert + "CSV\n7,i\n\n";
      browser.run("#run", followed + "TRUNCATE TABLE default.typed");
      browser.await(".notice.error", "line 4 looks like a statement");
      browser.run("#run", followed + "SELECT s FROM default.typed ORDER BY `from`");
      assertThat(browser.texts(".grid td"))
          .containsExactly("a;b", "#c", "it's", "d -- e /* f", "g;", "h");
    } finally {
      cluster.execute("DROP TABLE default.typed");
    }
  }

  @Test
  void runsNothingThatIsCommentedOut() throws Exception {
    for (String comment : List.of("-- SELECT 2", "# x\n", "/* a /* b */ ;\nSELECT 2; -- */")) {
      browser.run("#run", "SELECT 1;\n" + comment);
      browser.await(".notice.error", "not on a statement");
    }
    browser.run("#run", "SELECT 1; /* /* */ ; */ SELECT ';' // ;\n|| 'a'; -- here");
    assertThat(browser.texts(".grid td")).containsExactly(";a");
    browser.run("#compare", "/* /* */ SELECT */ DROP TABLE absent");
    browser.await(".notice.error", "Only a SELECT");
  }

  @Test
  void aSetChangesTheDialect() throws Exception {

    browser.run("#run", "SET sql_dialect = 'mysql'");
    browser.run("#run", "SELECT \"town\" FROM shops LIMIT 1");
    assertThat(browser.texts(".grid td")).containsExactly("town");
    browser.run("#run", "SET sql_dialect = DEFAULT");
    browser.run(
        "#run", "SELECT max(id) FROM shops LEFT JOIN sales USING (shop) WHERE \"town\" = 'Turku'");
    assertThat(browser.texts(".grid td")).containsExactly("NULL");
  }

  @Test
  void showsWhereTheEnginesDiffer() throws Exception {
    browser.run(
        "#compare",
        "SELECT town, max(id) AS last FROM shops LEFT JOIN sales USING (shop) GROUP BY town");
    assertThat(browser.texts(".side td")).containsExactly("Turku", "NULL", "Turku", "0");
    browser.photograph("comparison");
    browser.run("#compare", "SELECT town FROM shops");
    browser.await(".notice", "the same rows");
  }

  @Test
  void followsAQueryLiveAndCancelsIt() throws Exception {
    browser.write(Sales.ENDLESS);
    browser.type(".cm-content", Keys.chord(Keys.CONTROL, Keys.ENTER));
    browser.await(".progress", "rows scanned");
    browser.choose("Stages");
    browser.await(".graph .stage", "Join");
    browser.click("#cancel");
    browser.await(".figures .state", "cancelled");
  }

  @Test
  void drawsStagesWithAdviceAndTheCluster() throws Exception {
    browser.run("#run", Sales.JOIN + " SETTINGS mpp_join_distribution = 'shuffle'");
    browser.choose("Stages");
    browser.await(".advice", "hash(previous)");
    browser.await(".graph svg", "rows");
    assertThat(browser.values(".graph .stage", "element.offsetLeft + ' ' + element.offsetTop"))
        .hasSize(4)
        .doesNotHaveDuplicates();
    browser.await(".timeline", "node-2");
    browser.click(".advice button:has(.shuffle)");
    browser.await(".operators pre", "SELECT");
    browser.photograph("stages");
    browser.choose("Queries");
    browser.await(".statement", Sales.JOIN);
    browser.photograph("queries");
    browser.choose("Cluster");
    browser.await(".balance", "watched.sales");
    assertThat(browser.texts(".member")).hasSize(4);
    browser.photograph("cluster");
  }

  @Test
  void aRowLimitAndAnErrorAreSaid() throws Exception {
    browser.run("#run", "SELECT id FROM sales");
    browser.await(".notice", "only the beginning");
    browser.run(
        "#run",
        "SELECT 99999999999999999999999999999999910000 + id FROM (SELECT id FROM sales ORDER BY id LIMIT 90001) t SETTINGS mpp_block_rows = 1000");
    browser.await(".notice.error", "");
    assertThat(browser.texts(".grid")).isEmpty();
  }

  @Test
  void aLoginSeesItsOwnTables() throws Exception {
    browser.choose("Log out");
    browser.type("[name=user]", "watcher");
    browser.type("[name=password]", "sésame", Keys.ENTER);
    browser.await(".notice.error", "password");
    browser.type("[name=password]", " ouvre", Keys.ENTER);
    browser.await(".schema .table", "shops");
    assertThat(browser.texts(".schema .table span")).containsExactly("shops");
  }
}
