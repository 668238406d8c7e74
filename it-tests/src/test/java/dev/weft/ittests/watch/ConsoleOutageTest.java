package dev.weft.ittests.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ckbridge.server.TestClusterLayout;
import dev.weft.ittests.Attached;
import dev.weft.ittests.Command;
import dev.weft.ittests.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/**
 * The console on clusters of its own, whose processes are killed and whose tables and passwords are
 * changed.
 */
@Tag("full")
@Tag("console")
class ConsoleOutageTest {
  @TempDir Path scratch;

  @Test
  void adviceIsAppliedFromTheEditorAndALostNodeAndMasterAreExplained() throws Throwable {
    try (TestCluster cluster = TestCluster.start(scratch.resolve("cluster"), 2, "512m");
        Browser browser = new Browser(cluster.processes().httpUrl(0), scratch)) {
      Sales.load(cluster);
      cluster.execute(
          "CREATE TABLE watched.copied (a Int32) ENGINE = MergeTree ORDER BY a SETTINGS distribution = 'broadcast'",
          "CREATE TABLE watched.returns ENGINE = MergeTree ORDER BY id AS SELECT * FROM watched.sales");
      String join =
          "SELECT count(*) FROM watched.sales s JOIN watched.returns r ON s.id = r.previous";
      browser.run("#run", join);
      browser.choose("Stages");
      browser.await(
          ".remedy",
          "ALTER TABLE `watched`.`returns` MODIFY SETTING distribution = 'hash(`previous`)'");
      browser.photograph("advice");
      browser.choose("Put it in the editor");
      browser.press("#run");
      browser.await(".figures", "finished");
      browser.await(".figures", "Done100%");
      browser.run("#run", join);
      browser.await(".graph", "Scan");
      assertThat(browser.texts(".remedy")).isEmpty();
      assertThat(browser.texts(".graph .stage")).hasSize(2);

      cluster.execute(
          "CREATE USER leaver IDENTIFIED BY 'bye'", "GRANT SELECT ON watched.* TO leaver");
      assertPasswordChangeIsNoticed(
          browser, () -> cluster.execute("ALTER USER leaver IDENTIFIED BY 'new'"));
      browser.choose("Cluster");
      browser.await(".figures", "Masters up1 of 1");
      Command.signal("KILL", cluster.processes().pid("node-1"));
      browser.await(
          ".notice.error", "these tables fail: watched.returns, watched.sales, watched.shops.");
      browser.await(".notice.error", "SYSTEM REMOVE NODE 'node-1' FORCE");
      assertMasterIsMissed(cluster, browser, "embedded");
    }
  }

  @Test
  void attachedTablesOutlastANode() throws Throwable {
    try (Attached attached = Attached.start(TestClusterLayout.CLUSTER, false, _ -> "UTC");
        Browser browser = new Browser(attached.weft().processes().httpUrl(0), scratch)) {
      TestCluster cluster = attached.weft();
      assertPasswordChangeIsNoticed(
          browser,
          () -> {
            // These servers have their users only in a file, which they read when they start.
            try (Stream<Path> files =
                Files.find(
                    attached.folder().resolve("servers"),
                    2,
                    (file, _) -> file.endsWith("users.xml"))) {
              for (Path file : files.toList()) {
                Files.writeString(file, Files.readString(file).replace(">bye<", ">new<"));
              }
            }
            for (int server = 0; server < 4; server++) {
              attached.servers().stop(server);
              attached.servers().restart(server);
            }
          });
      browser.choose("Cluster");
      browser.await(".figures", "Nodes up3 of 3");
      Command.signal("KILL", cluster.processes().pid("node-1"));
      browser.await(".notice.error", "The other nodes read its shard");
      assertMasterIsMissed(cluster, browser, "attached");
    }
  }

  private static void assertMasterIsMissed(TestCluster cluster, Browser browser, String kind)
      throws Exception {
    Command.signal("KILL", cluster.processes().pid("master"));
    browser.await(".figures", "Masters up0 of 1");
    browser.await(".notice.error", "No master answers");
    browser.await(".member:first-child", "down");
    browser.photograph(kind + "-outage");
  }

  /** The page stops polling, and keeps the tabs for the next login. */
  private static void assertPasswordChangeIsNoticed(Browser browser, Executable change)
      throws Throwable {
    browser.choose("Log out");
    browser.logIn("leaver", "bye");
    browser.write("SELECT 'unfinished work'");
    browser.choose("Cluster");
    browser.await(".figures", "Nodes up");
    change.execute();
    browser.await(".login", "no longer takes your login");
    browser.photograph("login");

    // Each of the page's pollers asks at least every two seconds.
    String requests = "performance.getEntriesByType('resource').length";
    browser.values("html", "performance.clearResourceTimings()");
    Thread.sleep(2_500);
    assertThat(browser.values("html", requests)).containsExactly("0");

    browser.reload();
    browser.await(".login", "Log in");
    browser.logIn("leaver", "new");
    browser.choose("SQL");
    browser.await(".cm-content", "unfinished work");
  }
}
