package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ittests.Command;
import dev.weft.ittests.Eventually;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.TrafficRequest;
import dev.weft.shuffle.Transport;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One cluster of three masters and three nodes loses one process after another. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("full")
@Tag("failover")
class LossesTest {
  private static final String COUNT = "SELECT count(*) FROM numbers";
  private static final int ROWS = 6000;

  private static Fleet fleet;

  @BeforeAll
  static void start(@TempDir Path folder) {
    fleet = Fleet.embedded(folder, "--masters", "3");
    String rows =
        IntStream.range(0, ROWS)
            .mapToObj(Integer::toString)
            .collect(Collectors.joining("\n", " FORMAT CSV\n", ""));
    fleet.run(
        0, "CREATE TABLE numbers (n Int32) ENGINE = MergeTree ORDER BY n SETTINGS buckets = 6");
    fleet.run(
        0,
        "CREATE TABLE copied (n Int32) ENGINE = MergeTree ORDER BY n SETTINGS distribution = 'broadcast'");
    fleet.run(1, "INSERT INTO numbers" + rows);
    fleet.run(2, "INSERT INTO copied" + rows);
  }

  @AfterAll
  static void stop() throws Exception {
    try (Fleet _ = fleet) {
      assertThat(fleet.internalErrors()).isEmpty();
    }
  }

  @Order(1)
  @Test
  void theMastersShareThePlanning() throws Exception {
    try (ZooKeeperCluster view = fleet.view();
        Transport transport =
            Transport.listen(
                new NodeAddress("probe", LocalCluster.HOST, 0),
                fleet.cluster.processes().trust())) {
      Supplier<List<Long>> plans =
          () ->
              transport.sendAll(view.liveMasters(), new TrafficRequest()).stream()
                  .map(reply -> reply.join().of("Plan").frames())
                  .toList();
      List<Long> before = plans.get();
      IntStream.range(0, 30).forEach(_ -> fleet.run(0, COUNT));
      assertThat(plans.get())
          .hasSize(3)
          .isEqualTo(before.stream().map(count -> count + 10).toList());
    }
  }

  @Order(2)
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void losingTheLeaderStopsNothingForLong(boolean killed) throws Exception {
    String leader = fleet.leader();
    if (killed) {
      fleet.kill(leader);
    } else {
      fleet.freeze(leader);
    }
    Stopwatch lost = Stopwatch.createStarted();
    for (int turn = 0; turn < 3; turn++) {
      assertThat(fleet.run(0, COUNT)).isEqualTo("" + ROWS);
    }
    long queries = lost.elapsed().toMillis();
    fleet.run(1, "CREATE TABLE after_" + killed + " (n Int32) ENGINE = MergeTree ORDER BY n");
    fleet.run(2, "INSERT INTO after_" + killed + " VALUES (1)");
    System.out.printf(
        "The leader was %s: queries ran after %d ms, DDL and inserts after %d ms%n",
        killed ? "killed" : "frozen", queries, lost.elapsed().toMillis());
    assertThat(lost.elapsed()).isLessThan(Duration.ofSeconds(15));
    if (killed) {
      fleet.revive(leader);
    } else {
      fleet.thaw(leader);
    }
    Eventually.until(
        "the master is back",
        () -> {
          try (ZooKeeperCluster view = fleet.view()) {
            return view.liveMasters().size() == 3;
          }
        });
    for (int turn = 0; turn < 3; turn++) {
      assertThat(fleet.run(0, "SELECT n FROM after_" + killed)).isEqualTo("1");
    }
  }

  @Order(3)
  @Test
  void aQueryDoesWithoutADeadNodeIfItCan() throws Exception {
    fleet.kill("node-2");
    assertThat(
            fleet.run(
                0,
                "SELECT count(*) FROM copied a JOIN copied b ON a.n = b.n + 1 SETTINGS mpp_join_distribution = 'shuffle'"))
        .isEqualTo("" + (ROWS - 1));
    assertThat(fleet.ask(0, COUNT).text()).contains("default.numbers", "node-2");
    assertThat(fleet.ask(0, COUNT + " SETTINGS mpp_min_scan_percent = 70").text())
        .contains("node-2");
    HttpResponse<String> partial =
        fleet.cluster.http(0, COUNT + " SETTINGS mpp_min_scan_percent = 60");
    assertThat(partial.headers().firstValue("X-Weft-Scanned-Percent")).hasValue("66");
    assertThat(Integer.parseInt(partial.body().strip())).isBetween(ROWS / 2, ROWS * 5 / 6);
    fleet.run(1, "CREATE TABLE missed (n Int32) ENGINE = MergeTree ORDER BY n");
    fleet.revive("node-2");
    Eventually.until("the node is back", () -> fleet.ask(0, COUNT).isGood());
    assertThat(fleet.run(2, "SELECT count(*) FROM missed")).isEqualTo("0");
  }

  @Order(4)
  @Test
  void sigtermLetsRunningQueriesEnd() throws Exception {
    try (Connection connection = fleet.cluster.connect(1);
        Statement statement = connection.createStatement()) {
      statement.setFetchSize(Integer.MIN_VALUE);
      ResultSet rows =
          statement.executeQuery("SELECT a.n, b.n FROM numbers a, copied b WHERE b.n < 400");
      assertThat(rows.next()).isTrue();
      long pid = fleet.pid("node-1");
      Command.signal("TERM", pid);
      Eventually.until(
          "the node refuses statements",
          () -> fleet.ask(1, "SELECT 1").text().contains("shutting down"));
      int count = 1;
      while (rows.next()) {
        count++;
      }
      assertThat(count).isEqualTo(400 * ROWS);
      Eventually.until("the node has stopped", () -> !Command.running(pid));
    }
  }
}
