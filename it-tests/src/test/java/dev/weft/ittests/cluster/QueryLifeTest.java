package dev.weft.ittests.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.plan.message.TrafficReply;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** How a query spreads over three nodes, and how it ends on all of them. */
class QueryLifeTest {
  private static TestCluster cluster;
  private static Probe probe;

  @BeforeAll
  static void load() throws Exception {
    cluster = SharedCluster.get();
    UserInfo.load(cluster);
    probe = new Probe(cluster);
  }

  @AfterAll
  static void disconnect() {
    probe.close();
  }

  @AfterEach
  void everyNodeIsIdleAndAnswers() throws Exception {
    probe.awaitIdle(0, 1, 2);
    assertThat(cluster.rows(UserInfo.COUNT)).containsExactly("" + UserInfo.ROWS);
  }

  @Test
  void aDistinctCountIsShuffledAmongAllNodesAndNoRowReachesTheMaster() throws Exception {
    String sql = "SELECT age, count(DISTINCT uid) FROM people.user_info GROUP BY age";
    List<String> expected =
        IntStream.range(0, UserInfo.ROWS)
            .boxed()
            .collect(
                Collectors.groupingBy(
                    UserInfo::age, Collectors.mapping(UserInfo::uid, Collectors.toSet())))
            .entrySet()
            .stream()
            .map(group -> group.getKey() + "\t" + group.getValue().size())
            .toList();
    List<Long> before = IntStream.range(0, 3).mapToObj(QueryLifeTest::blockBytes).toList();
    TrafficReply masterBefore = probe.master();

    assertThat(cluster.rows(sql)).containsExactlyInAnyOrderElementsOf(expected);

    // Each node aggregates about a third of the pairs, and scanned a third of those itself.
    for (int node = 0; node < 3; node++) {
      assertThat(blockBytes(node) - before.get(node)).isGreaterThan(UserInfo.ROWS / 2);
    }
    TrafficReply master = probe.master();
    assertThat(master.of("Plan").frames()).isGreaterThan(masterBefore.of("Plan").frames());
    assertThat(master.received()).doesNotContainKeys("BLOCK", "END", "Stage", "FilterPart");
    assertThat(allBytes(master) - allBytes(masterBefore)).isLessThan(UserInfo.ROWS / 10);
  }

  @Test
  void killEndsAQuery() throws Exception {
    try (Connection victim = cluster.connect(0)) {
      String id = TestCluster.rows(victim, "SELECT connection_id()").getFirst();
      CompletableFuture<SQLException> failure = UserInfo.runEndless(victim);
      probe.awaitBusy(0, 1, 2);
      cluster.execute("KILL QUERY " + id);
      assertThat(failure.join().getErrorCode()).isEqualTo(1317);
      assertThat(TestCluster.rows(victim, "SELECT 1")).containsExactly("1");
    }
  }

  @Test
  void aMySqlClientThatLeavesEndsItsQuery() throws Exception {
    try (Connection leaving = cluster.connect(1)) {
      CompletableFuture<SQLException> failure = UserInfo.runEndless(leaving);
      probe.awaitBusy(0, 1, 2);
      leaving.abort(Runnable::run);
      failure.join();
    }
  }

  @Test
  void anHttpClientThatLeavesEndsItsQuery() throws Exception {
    try (Socket leaving =
        new Socket(InetAddress.getLoopbackAddress(), cluster.processes().httpPort(2))) {
      String request =
          "POST /?use_mpp_engine=1&sql_dialect=standard HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s"
              .formatted(UserInfo.ENDLESS.length(), UserInfo.ENDLESS);
      leaving.getOutputStream().write(request.getBytes(UTF_8));
      probe.awaitBusy(0, 1, 2);
    }
  }

  @Test
  void theTimeLimitEndsAQuery() {
    assertThatThrownBy(() -> cluster.rows(UserInfo.ENDLESS + ", max_execution_time = 0.5"))
        .hasMessageContaining("max_execution_time");
  }

  @Test
  void aQueryPastItsMemoryAndItsDiskFails() {
    assertThatThrownBy(
            () ->
                cluster.rows(
                    """
                    SELECT a.id, b.id FROM people.user_info a JOIN people.user_info b ON a.age = b.age
                    ORDER BY a.uid + b.uid
                    SETTINGS mpp_pushdown = 'scan', max_memory_usage = 50000000,
                      max_temporary_data_on_disk_size_for_query = 50000000"""))
        .hasMessageContaining("max_temporary_data_on_disk_size_for_query");
  }

  @Test
  void aSlowClientSlowsTheQuery() throws Exception {
    // 650 million rows of 16 bytes: many times all the heaps.
    String sql =
        """
        SELECT a.id, b.id FROM people.user_info a JOIN people.user_info b ON a.age = b.age
        SETTINGS mpp_pushdown = 'scan'""";
    long before = blockBytes(0);
    try (Connection slow = cluster.connect(0)) {
      try {
        Statement statement = slow.createStatement();
        statement.setFetchSize(Integer.MIN_VALUE);
        ResultSet rows = statement.executeQuery(sql);
        assertThat(rows.next()).isTrue();
        long stalled = settledBlockBytes();
        assertThat(stalled - before).isLessThan(64 << 20);
        while (blockBytes(0) == stalled) {
          for (int row = 0; row < 100_000; row++) {
            assertThat(rows.next()).isTrue();
          }
        }
      } finally {
        // Closing the result would read it to its end.
        slow.abort(Runnable::run);
      }
    }
  }

  private static long settledBlockBytes() throws InterruptedException {
    long earlier;
    long now = blockBytes(0);
    do {
      earlier = now;
      Thread.sleep(1000);
      now = blockBytes(0);
    } while (now != earlier);
    return now;
  }

  private static long blockBytes(int node) {
    return probe.node(node).of("BLOCK").bytes();
  }

  private static long allBytes(TrafficReply traffic) {
    return traffic.received().values().stream().mapToLong(TrafficReply.Count::bytes).sum();
  }
}
