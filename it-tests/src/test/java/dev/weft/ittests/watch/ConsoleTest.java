package dev.weft.ittests.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.client.HttpSql;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.openqa.selenium.Keys;

@Tag("full")
@Tag("console")
@ParameterizedClass
@EnumSource(Deployment.class)
class ConsoleTest {
  @Parameter Deployment deployment;
  private TestCluster cluster;
  @TempDir Path downloads;
  private Browser browser;

  @BeforeEach
  void open() throws SQLException {
    cluster = deployment.cluster();
    browser = new Browser(cluster.processes().httpUrl(1), downloads);
    browser.select("database", "watched");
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
    photograph("result");
    browser.choose("Chart");
    browser.await(".chart canvas", "");
    photograph("chart");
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
    assertThat(browser.context()).contains("mysql");
    browser.run("#run", "SELECT \"town\" FROM shops LIMIT 1");
    assertThat(browser.texts(".grid td")).containsExactly("town");
    browser.run("#run", "SET sql_dialect = DEFAULT");
    browser.run(
        "#run", "SELECT max(id) FROM shops LEFT JOIN sales USING (shop) WHERE \"town\" = 'Turku'");
    assertThat(browser.texts(".grid td")).containsExactly("NULL");
  }

  @Test
  void comparesInClickHousesDialectAndOnBothEngines() throws Exception {
    browser.run(
        "#compare",
        "SELECT town, shop > 0 AS later, true AS yes, '"
            + deployment
            + "' AS compared FROM shops SETTINGS use_mpp_engine = 1, sql_dialect = 'standard'");
    browser.await(".notice", "the same rows");
    assertThat(browser.texts(".side:first-of-type td, .side td"))
        .contains("Bergen", "0", "true")
        .doesNotContain("false");
    awaitRows(
        "SELECT engine FROM system.weft_history WHERE query LIKE '% AS compared FROM shops%' AND query_id LIKE 'console-%' ORDER BY 1",
        "clickhouse", "weft");

    browser.run("#compare", "SELECT town, generateUUIDv4() AS random FROM shops WHERE shop = 7");
    browser.await(".notice", "The answers differ");
    assertThat(browser.texts(".side td:nth-child(2)")).containsExactly("Turku", "Turku");
    photograph("comparison");

    browser.run("#compare", "SELECT count() FROM system.settings");
    browser.await(".notice", "were not compared");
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
  void drawsStagesAndTheCluster() throws Exception {
    browser.run("#run", Sales.JOIN + " SETTINGS mpp_join_distribution = 'shuffle'");
    browser.choose("Stages");

    browser.await(".graph svg", "rows");
    assertThat(browser.values(".graph .stage", "element.offsetLeft + ' ' + element.offsetTop"))
        .hasSize(4)
        .doesNotHaveDuplicates();
    browser.await(".timeline", "node-2");
    browser.click(".graph .stage:last-of-type");
    browser.await(".operators pre", "SELECT");
    photograph("stages");
    browser.choose("Queries");
    browser.await(".statement", Sales.JOIN);
    photograph("queries");
    browser.choose("Cluster");
    browser.await(".figures", "Masters up1 of 1");
    assertThat(String.join("", browser.texts(".balance")).contains("watched.sales"))
        .isEqualTo(deployment == Deployment.EMBEDDED);
    assertThat(browser.texts(".member")).hasSize(4);
    photograph("cluster");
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
    assertThat(browser.texts(".schema .table span")).isSubsetOf("shops", "shops_local");
  }

  @Test
  void aReloadKeepsTheTabsTheirContextAndTheHistory() throws Exception {
    String towns = "SELECT town, shop, shop * 2 AS twice FROM shops ORDER BY shop";
    browser.select("dialect", "mysql");
    browser.run("#run", "SET mpp_pushdown = 'scan'");
    browser.run("#run", towns);
    browser.choose("Chart");
    browser.choose("Line");
    browser.click(".chart option[value='1']");
    browser.click("#add-tab");
    browser.select("database", "default");
    browser.choose("ClickHouse");
    browser.write("CREATE USER u IDENTIFIED BY 'a password'");

    browser.reload();
    browser.await(".cm-content", "'a password'");
    assertThat(browser.storage()).contains("CREATE USER u").doesNotContain("a password");
    assertThat(browser.context()).containsExactly("default", "clickhouse", "ClickHouse");
    browser.choose("Query 1");
    browser.await(".cm-content", towns);
    assertThat(browser.context()).containsExactly("watched", "mysql", "Weft");
    browser.press("#run");
    browser.await(".chart canvas", "");
    assertThat(
            browser.values(
                ".chart :is([aria-pressed=true], option:checked)", "element.textContent"))
        .containsExactly("Line", "shop");

    browser.choose("History");
    browser.await(".history", "SET mpp_pushdown");
    photograph("tabs");
    browser.choose("Result");
    String pushdown = "SELECT value FROM system.weft_settings WHERE name = 'mpp_pushdown'";
    browser.run("#run", pushdown);
    assertThat(browser.texts(".grid td")).containsExactly("scan");
    browser.click(".settings button");
    browser.press("#run");
    assertThat(browser.texts(".grid td")).containsExactly("join");

    browser.write("SELECT 1 AS never_run");
    browser.click(".sheets [aria-current=true] .close");
    browser.choose("SELECT 1 AS never_run");
    browser.await(".cm-content", "never_run");
    assertThat(browser.context()).containsExactly("watched", "mysql", "Weft");
  }

  @Test
  void twoWindowsKeepEachOthersWorkAndLogOutTogether() throws Exception {
    browser.write("SELECT 'first'");
    Runnable back = browser.openWindow();
    browser.await(".cm-content", "first");
    browser.write("SELECT 'edited'");
    browser.click("#add-tab");
    browser.write("SELECT 'second'");
    back.run();
    browser.await(".cm-content", "edited");
    browser.choose("Query 2");
    browser.await(".cm-content", "second");

    back = browser.openWindow();
    browser.choose("Log out");
    back.run();
    browser.await(".login", "Log in");
    assertThat(browser.storage()).doesNotContain("SELECT");
  }

  @Test
  void loggingOutStopsTheQueryClearsTheTabsAndStaysOut() throws Exception {

    browser.choose("Log out");
    browser.logIn("leaver", "bye");
    browser.write(
        Sales.ENDLESS
            + ";\nCREATE TABLE watched.after_logout (a Int32) ENGINE = MergeTree ORDER BY a");
    browser.type(".cm-content", Keys.chord(Keys.CONTROL, "a"));
    browser.click("#run");
    browser.await(".progress", "rows scanned");
    browser.choose("Log out");

    try (HttpSql leaver = new HttpSql(cluster.processes().httpUrl(0), "leaver", "bye")) {
      Eventually.until(
          "the query is cancelled",
          () ->
              leaver
                  .send("SELECT state FROM system.weft_history WHERE query LIKE 'SELECT count%'")
                  .equals("cancelled\n"));
    }
    assertThat(
            cluster.rows(
                "SELECT user FROM system.weft_history WHERE query LIKE 'CREATE TABLE watched.after_logout%'"))
        .isEmpty();
    assertThat(browser.storage()).doesNotContain("SELECT");
    browser.reload();
    browser.await(".login", "Log in");
    browser.logIn("leaver", "bye");
    browser.await(".top", "leaver on");
    assertThat(browser.script()).doesNotContain("SELECT");
  }

  @Test
  void enterMakesALineAndTabCompletes() throws Exception {
    browser.await(".schema .table", "shops");
    browser.type(".cm-content", "FROM sales p");
    awaitCompletion("previous");
    browser.type(".cm-content", Keys.ENTER, "WHERE previ");
    awaitCompletion("previous");
    browser.type(".cm-content", Keys.TAB);
    assertThat(browser.script()).matches("FROM sales p\n *WHERE previous");
  }

  @Test
  void marksWhatWillRunAndRunsASelectionInTurn() throws Exception {
    browser.write("SELECT 1;\n\nSELECT\n2");
    assertThat(browser.texts(".cm-chosen")).containsExactly("SELECT", "2");

    browser.select("database", "default");
    browser.runAll(
        "USE watched;\nSELECT town FROM shops WHERE shop = 7;\nSELECT 1,\n  nothing FROM shops;\nDROP TABLE shops;");
    assertThat(browser.texts(".steps > *"))
        .containsExactly("1 USE", "2 SELECT", "3 SELECT", "1 statement did not run");
    browser.await(".notice.error", "(line 4, column 3)");
    browser.await(".cm-fault", "nothing");
    photograph("error");
    browser.click(".steps button:nth-child(2)");
    browser.await(".grid td", "Turku");
    assertThat(browser.context()).startsWith("watched");
  }

  @Test
  void anErrorIsUnderlinedInEveryDialectAndOnBothEngines() throws Exception {
    for (String setting :
        List.of("sql_dialect = 'mysql'", "sql_dialect = 'clickhouse'", "use_mpp_engine = 0")) {
      browser.run("#run", "SET " + setting);
      browser.run("#run", "SELECT 1;\nSELECT 'é',\n nothing FROM shops");
      browser.await(".notice.error", "(line 3, column 2)");
      browser.await(".cm-fault", "nothing");
      browser.run("#run", "SELECT 1;\nSELECT 'é'\nFROM shops WHERE shop = 1 surplus words");
      browser.await(".notice.error", "(line 3, column ");
      assertThat(browser.texts(".cm-fault")).singleElement().isIn("surplus", "words");
    }
  }

  @Test
  void useAndSetMoveTheTabsControls() throws Exception {
    browser.run("#run", "USE default");
    browser.run("#run", "SET use_mpp_engine = false");
    assertThat(browser.context()).containsExactly("default", "clickhouse", "ClickHouse");
    browser.run("#run", "SELECT currentDatabase()");
    assertThat(browser.texts(".grid td")).containsExactly("default");
    browser.await(".summary", "on ClickHouse");
    browser.choose("Weft");
    browser.run("#run", "SET max_threads = 1");
    assertThat(browser.context()).containsExactly("default", "standard", "Weft");
  }

  @Test
  void aTimeoutIsSentOnceAndKeepsItsProfile() throws Exception {
    browser.run("#run", Sales.ENDLESS + ", max_execution_time = 1.25");
    browser.await(".notice.error", "max_execution_time");
    browser.choose("Stages");
    browser.await(".figures", "failed");
    assertThat(browser.texts(".figure"))
        .noneMatch(figure -> figure.matches("(Rows scanned|Bytes scanned|Memory)0.*"));
    photograph("timeout");

    browser.run(
        "#run",
        "SELECT sum(sipHash64(number)) FROM numbers(1e12) SETTINGS use_mpp_engine = 0, max_execution_time = 1.25");
    awaitRows(
        "SELECT engine FROM system.weft_history WHERE query LIKE '%= 1.25' ORDER BY 1",
        "clickhouse", "weft");
  }

  @Test
  void totalsAndExtremesAreNoRows() throws Exception {
    browser.select("dialect", "clickhouse");
    for (String engine : List.of("Weft", "ClickHouse")) {
      browser.choose(engine);
      browser.run(
          "#run", "SELECT town, sum(shop) FROM shops GROUP BY town WITH TOTALS ORDER BY town");
      assertThat(browser.texts(".grid tbody td"))
          .containsExactly("Bergen", "0", "Porto", "1", "Turku", "7");
      assertThat(browser.texts(".grid tfoot tr > *")).containsExactly("Totals", "", "8");
      browser.run(
          "#run",
          "SELECT if(shop = 7, '', town) AS t FROM shops GROUP BY t WITH TOTALS ORDER BY t DESC");
      assertThat(browser.texts(".grid tbody td")).containsExactly("Porto", "Bergen", "");
      browser.run("#run", "SELECT if(shop = 1, '', town) FROM shops ORDER BY shop");
      assertThat(browser.texts(".grid tbody td")).containsExactly("Bergen", "", "Turku");
    }
    browser.run(
        "#run",
        "SELECT town, sum(shop) FROM shops GROUP BY town WITH TOTALS SETTINGS extremes = 1");
    assertThat(browser.texts(".grid tfoot th")).containsExactly("Totals", "Min", "Max");
    photograph("totals");
  }

  @Test
  void theTreeShowsATableThatAnotherClientMakes() throws Exception {
    browser.await(".schema .table", "shops");
    String create = "CREATE TABLE default.newcomer (a Int32) ENGINE = MergeTree ORDER BY a";
    deployment.runElsewhere(create);
    try {
      browser.await(".schema .table", "newcomer");
    } finally {
      deployment.runElsewhere("DROP TABLE default.newcomer");
    }
  }

  @Test
  void aCancelThatFailsSaysSo() throws Exception {
    browser.write(Sales.ENDLESS);
    browser.click("#run");
    browser.await(".progress", "rows scanned");
    browser.block("*/?use_mpp_engine=1*");
    browser.click("#cancel");
    browser.await(".output .notice.error", "was not cancelled: The node does not answer");
    browser.choose("Queries");
    browser.click(".queries .danger");
    browser.await(".page .notice.error", "was not cancelled");
    browser.block();
    browser.click(".queries .danger");
    Eventually.until("nothing runs", () -> browser.texts(".queries .danger").isEmpty());
    browser.await(".queries tbody tr:nth-child(-n + 2)", "cancelled");
  }

  @Test
  void theRowsScannedAreThoseThatWereRead() throws Exception {
    browser.run("#run", "SELECT id FROM sales WHERE previous % 150000 = 7");
    browser.await(".summary", "2 rows");
    browser.await(".summary", "300,000 rows scanned");
  }

  @Test
  void theWholeHistoryIsSearchedSortedAndPaged() throws Exception {
    Map<String, String> stages = Map.of("use_mpp_engine", "1");
    cluster.http(2, stages, "SELECT count() AS buried FROM watched.sales WHERE previous % 2 = 0");
    for (int index = 0; index < 250; index++) {
      cluster.http(index % 3, stages, "SELECT " + index + " AS buried");
    }
    browser.choose("Queries");
    browser.type(".page input", "as BURIED");
    browser.await(".matches", "251 ended");
    Set<String> seen = new HashSet<>();
    for (String last : List.of("SELECT 150 ", "SELECT 50 ", "SELECT count()")) {
      browser.await(".queries tbody tr:last-child", last);
      seen.addAll(browser.texts(".statement"));
      browser.choose("Next");
    }
    assertThat(seen).hasSize(251);
    browser.choose("Rows scanned");
    browser.await(".queries tbody tr:first-child", "SELECT count() AS buried");
    browser.click(".statement a");
    browser.await(".graph .stage", "Scan");
  }

  @Test
  void nothingOverflowsAtAPhonesWidth() throws Exception {
    browser.resize(375, 740);
    browser.run(
        "#run", "SELECT id, previous, shop, repeat('wide ', 30) AS wide FROM sales LIMIT 50");
    assertFits("phone-result");
    browser.run("#compare", "SELECT * FROM shops");
    assertFits("phone-comparison");
    browser.run("#run", Sales.JOIN + " SETTINGS mpp_join_distribution = 'shuffle'");
    browser.choose("Stages");
    browser.await(".graph", "Join");
    assertFits("phone-stages");
    browser.choose("Queries");
    browser.await(".statement", Sales.JOIN);
    assertFits("phone-queries");
    browser.choose("Cluster");
    browser.await(".member", "node-2");
    assertFits("phone-cluster");
  }

  /** Only a table or the graph may scroll sideways, within its own frame. */
  private void assertFits(String name) throws Exception {
    photograph(name);
    assertThat(
            browser.values(
                "html, body, .top, main:not([hidden]), .content, .tools, .status, .figures",
                "element.scrollWidth > element.clientWidth ? element.tagName + '.' + element.className : ''"))
        .as(name)
        .containsOnly("");
  }

  /** CodeMirror takes no completion in the first 75 ms. */
  private void awaitCompletion(String word) throws Exception {
    browser.await(".cm-tooltip-autocomplete", word);
    Thread.sleep(200);
  }

  private void awaitRows(String sql, String... rows) throws Exception {
    Eventually.until(sql, () -> cluster.rows(sql).size() >= rows.length);
    assertThat(cluster.rows(sql)).containsExactly(rows);
  }

  private void photograph(String name) throws Exception {
    browser.photograph(deployment.name().toLowerCase(Locale.ROOT) + "-" + name);
  }
}
