package dev.weft.ittests.watch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.deploy.output.RotatingFile;
import dev.weft.initiator.watch.StatementHistory;
import dev.weft.ittests.Command;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestCluster;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What keeps a cluster running, and what it leaves for its operator to read. */
@Tag("full")
@Tag("operations")
class OperationsTest {
  @TempDir Path folder;

  @Test
  void aProcessThatDiesIsStartedAgainAndOneThatIsStoppedIsNot() throws Exception {
    try (TestCluster cluster = start(2, "--restart")) {
      LocalCluster processes = cluster.processes();
      cluster.execute(
          "CREATE TABLE kept ENGINE = MergeTree ORDER BY a AS SELECT number AS a FROM numbers(100)");
      for (String name : List.of("node-1", "master")) {
        long before = processes.pid(name);
        Command.signal("KILL", before);
        awaitOutput(processes, name + " is back");
        assertThat(processes.pid(name)).isNotEqualTo(before);
        Eventually.until(
            "the table is whole",
            () -> cluster.http(0, "SELECT count(*) FROM kept").body().equals("100\n"));
      }
      awaitLog("node-0", "node-1 has left the cluster, and holds rows of default.kept");

      long stopped = processes.pid("node-1");
      Command.signal("TERM", stopped);
      awaitOutput(processes, "node-1 has ended with status 0");
      assertThat(processes.output().getLast()).doesNotContain("again");
      awaitLog("master", "node-1 has left the cluster");
      assertThat(processes.pid("node-1")).isEqualTo(stopped);
    }
  }

  @Test
  void oneThatCannotStartStaysDown() throws Exception {
    try (TestCluster cluster = start(1, "--restart")) {
      Files.writeString(folder.resolve("node-0.yaml"), "no_such_key: 1");
      Command.signal("KILL", cluster.processes().pid("node-0"));
      awaitOutput(cluster.processes(), "failed to start 5 times, and stays down");
    }
  }

  @Test
  void logsRotateAndNameTablesFailuresAndDrops() throws Exception {
    for (int age = 1; age <= RotatingFile.OLDER_FILES; age++) {
      Files.writeString(folder.resolve("node-0.log." + age), "older " + age);
    }
    Files.writeString(
        folder.resolve("node-0.log"), "old line\n".repeat((int) (RotatingFile.MOST_BYTES / 9)));
    try (TestCluster cluster = start(1)) {
      assertThat(Files.size(folder.resolve("node-0.log.1")))
          .isBetween(RotatingFile.MOST_BYTES - 9, RotatingFile.MOST_BYTES);
      assertThat(folder.resolve("node-0.log.4")).hasContent("older 3");
      assertThat(folder.resolve("node-0.log.5")).doesNotExist();

      cluster.execute("CREATE TABLE gone ENGINE = MergeTree ORDER BY a AS SELECT 1 AS a");
      cluster.http(0, "SELECT nothing FROM gone");
      cluster.http(0, "CREATE USER u IDENTIFIED BY 'the secret' BY");
      cluster.execute("DELETE FROM gone WHERE a = 4711", "DROP TABLE gone SYNC");
      awaitLog(
          "node-0",
          "with UNKNOWN_IDENTIFIER: Unknown column nothing",
          "and ran DELETE FROM `default`.`gone`",
          "and ran DROP TABLE `default`.`gone`",
          "version of default.gone");
      assertThat(Files.readString(folder.resolve("node-0.log")))
          .contains("Started")
          .doesNotContain("old line", "the secret", "= 4711")
          .doesNotContainPattern("\\bt\\d+_");

      Command.signal("KILL", cluster.processes().pid("node-0"));
      awaitOutput(cluster.processes(), "node-0 has ended");
      assertThat(cluster.processes().output().getLast()).doesNotContain("again");
    }
  }

  @Test
  void mastersTellWhetherTheyAreReadyAndWhichLeads() throws Exception {
    try (TestCluster cluster = start(1, "--masters", "3")) {
      LocalCluster processes = cluster.processes();
      List<String> metrics = new ArrayList<>();
      for (int master = 0; master < 3; master++) {
        URI url = processes.masterUrl("master-" + master);
        assertThat(get(url, "/ready").body()).isEqualTo("Ok.\n");
        metrics.add(get(url, "/metrics").body());
      }
      assertThat(metrics)
          .allMatch(
              text ->
                  text.contains("weft_live_masters 3.0") && text.contains("jvm_memory_used_bytes"))
          .filteredOn(text -> text.contains("weft_master_leads 1.0"))
          .hasSize(1);

      Command.signal("KILL", processes.pid("master-1"));
      Eventually.until(
          "the master is listed as down",
          () ->
              cluster
                  .http(0, "SELECT state FROM system.weft_nodes WHERE name = 'master-1'")
                  .body()
                  .equals("down\n"));
      Command.signal("KILL", processes.pid("master-2"));
      URI last = processes.masterUrl("master-0");
      Eventually.until(
          "the last master is not ready", () -> get(last, "/ready").statusCode() == 503);
      assertThat(get(last, "/ready").body()).contains("quorum");
      assertThat(get(last, "/health").statusCode()).isEqualTo(200);
    }
  }

  @Test
  void theHistoryOutlastsARestartAndCoversEveryNode() throws Exception {
    TestCluster cluster = start(5);
    try {
      cluster.execute(
          "CREATE TABLE t ENGINE = MergeTree ORDER BY a AS SELECT number AS a FROM numbers(1000)");
      cluster.http(4, Map.of("query_id", "early"), "SELECT sum(a) FROM t");
      // More than a node keeps in memory.
      for (int index = 0; index < 1_100; index++) {
        cluster.http(4, "SELECT 1 AS filler");
      }
      cluster = new TestCluster(cluster.processes().reopen());

      for (String engine : List.of("0", "1")) {
        assertThat(
                cluster
                    .http(
                        0,
                        Map.of("use_mpp_engine", engine),
                        "SELECT node, count(), countIf(query_id = 'early' AND scanned_rows = 1000) FROM system.weft_history WHERE node = 'node-4' GROUP BY node")
                    .body())
            .isEqualTo("node-4\t1101\t1\n");
      }
      assertThat(get(cluster.processes().httpUrl(0), "/console/api/query?query_id=early").body())
          .contains("Scan t");
      assertThat(cluster.rows("SHOW DATABASES")).noneMatch(name -> name.contains("history"));
      assertThat(
              cluster
                  .http(
                      4,
                      Map.of("use_mpp_engine", "0"),
                      "SELECT count() FROM system.tables WHERE database = 'weft_history'")
                  .body())
          .isEqualTo("0\n");
    } finally {
      cluster.close();
    }
  }

  @Test
  void aNodeStartsOnADamagedHistoryAndCanKeepNone() throws Exception {
    Path history = folder.resolve("node-0/engine").resolve(StatementHistory.FOLDER);
    try (TestCluster cluster = start(1)) {
      cluster.execute("SELECT 1 AS before_damage");
    }
    try (Stream<Path> files = Files.walk(history)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Files.write(file, new byte[0]);
      }
    }
    String count = "SELECT count(*) FROM system.weft_history WHERE query LIKE 'SELECT 1 AS%'";
    try (TestCluster cluster = start(1)) {
      cluster.execute("SELECT 1 AS after_damage");
      Eventually.until("the history goes on", () -> cluster.http(0, count).body().equals("1\n"));
    }

    try (TestCluster cluster = start(1, "--set", "history_days=0")) {
      cluster.execute("SELECT 1 AS unrecorded");
      Eventually.until("it is in memory", () -> cluster.http(0, count).body().equals("1\n"));
    }
    assertThat(history.resolve("statements")).doesNotExist();
  }

  private TestCluster start(int nodes, String... options) {
    return new TestCluster(
        LocalCluster.start(
            folder,
            nodes,
            ObjectArrays.concat(new String[] {"--node-heap", "256m"}, options, String.class)));
  }

  private void awaitLog(String process, String... texts) throws Exception {
    for (String text : texts) {
      Eventually.until(
          process + " logs " + text,
          () -> Files.readString(folder.resolve(process + ".log")).contains(text));
    }
  }

  private static void awaitOutput(LocalCluster processes, String text) throws Exception {
    Eventually.until(text, () -> processes.output().stream().anyMatch(line -> line.contains(text)));
  }

  private static HttpResponse<String> get(URI process, String path) throws Exception {
    try (HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      return client.send(
          HttpRequest.newBuilder(process.resolve(path)).build(),
          HttpResponse.BodyHandlers.ofString());
    }
  }
}
