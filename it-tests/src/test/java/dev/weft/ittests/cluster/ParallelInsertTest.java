package dev.weft.ittests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.plan.message.TrafficReply;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** INSERT ... SELECT writes from every node, and is still stored whole or not at all. */
class ParallelInsertTest {
  /** Stages rows on every node for minutes. */
  static final String ENDLESS =
      """
      INSERT INTO people.pairs SELECT a.uid, b.uid FROM people.user_info a
      JOIN people.user_info b ON a.age = b.age SETTINGS mpp_pushdown = 'scan'""";

  static final String PAIRS =
      "CREATE TABLE people.pairs (a Int64, b Int64) ENGINE = MergeTree ORDER BY a";

  private static final int[] NODES = {0, 1, 2};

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
  void leavesNoTaskAndNoStagingTable() throws Exception {
    probe.awaitIdle(NODES);
    probe.awaitNothingStaged(NODES);
  }

  @Test
  void everyNodeRoutesItsOwnRows() throws SQLException {
    List<TrafficReply> before = traffic();
    cluster.execute(
        "CREATE TABLE people.by_uid ENGINE = MergeTree ORDER BY uid AS SELECT * FROM people.user_info");
    List<TrafficReply> after = traffic();
    for (int node : NODES) {
      // No row left the node that scanned it, except for its new bucket.
      assertThat(after.get(node).of("BLOCK")).isEqualTo(before.get(node).of("BLOCK"));
      // The other two each send a third of their third of the rows, which have 20 bytes.
      assertThat(after.get(node).of("Stage").bytes() - before.get(node).of("Stage").bytes())
          .isBetween(UserInfo.ROWS * 20L / 6, UserInfo.ROWS * 20L / 3);
    }
    long uids = IntStream.range(0, UserInfo.ROWS).mapToLong(UserInfo::uid).sum();
    long groups = IntStream.range(0, UserInfo.ROWS).map(UserInfo::uid).distinct().count();
    // Grouping by the distribution column moves no rows, so a misplaced one would add a group.
    assertThat(
            cluster.rows(
                "SELECT sum(n), sum(n * uid), count(*) FROM (SELECT uid, count(*) AS n FROM people.by_uid GROUP BY uid) g"))
        .containsExactly(UserInfo.ROWS + "\t" + uids + "\t" + groups);
  }

  @Test
  void eachShapeOfQueryWritesItsRowsOnce() throws SQLException {
    cluster.execute(
        "CREATE TABLE people.small (a Int64) ENGINE = MergeTree ORDER BY a SETTINGS distribution = 'broadcast'",
        "CREATE TABLE people.lone (a Int64) ENGINE = MergeTree ORDER BY a SETTINGS buckets = 1",
        "CREATE TABLE people.shapes (a Int64) ENGINE = MergeTree ORDER BY a SETTINGS distribution = 'random'",
        "INSERT INTO people.small VALUES (1), (2)",
        "INSERT INTO people.lone VALUES (1), (2), (3)");
    Map<String, Integer> counts =
        Map.of(
            "SELECT 1", 1,
            "SELECT a FROM people.small", 2,
            "SELECT a FROM people.lone", 3,
            "SELECT count(*) FROM people.user_info GROUP BY age", 61,
            "SELECT id FROM people.user_info LIMIT 7", 7,
            "SELECT id FROM people.user_info WHERE id < 0", 0,
            "SELECT id FROM people.user_info WHERE id < 9 UNION ALL SELECT a FROM people.small",
                11);
    try (Connection connection = cluster.connect(1);
        Statement statement = connection.createStatement()) {
      for (Map.Entry<String, Integer> query : counts.entrySet()) {
        assertThat(statement.executeUpdate("INSERT INTO people.shapes " + query.getKey()))
            .as(query.getKey())
            .isEqualTo(query.getValue());
      }
      assertThat(statement.executeUpdate("INSERT INTO people.shapes SELECT a FROM people.shapes"))
          .isEqualTo(85);
    }
    assertThat(cluster.rows("SELECT count(*) FROM people.shapes")).containsExactly("170");
  }

  @Test
  void copiesStayEqualWhereTheOrderOfRowsDecidesWhichIsKept() throws SQLException {
    cluster.execute(
        "CREATE TABLE people.latest (age Int32, id Int64) ENGINE = ReplacingMergeTree ORDER BY age SETTINGS distribution = 'broadcast'",
        "INSERT INTO people.latest SELECT age, id FROM people.user_info",
        "OPTIMIZE TABLE people.latest FINAL");
    List<String> copies =
        IntStream.of(NODES)
            .mapToObj(node -> cluster.http(node, "SELECT * FROM people.latest ORDER BY age").body())
            .toList();
    assertThat(copies.getFirst()).hasLineCount(61);
    assertThat(copies).containsOnly(copies.getFirst());
  }

  @Test
  void oneBadValueIsNamedAndLeavesNoRow() throws SQLException {
    cluster.execute(
        "CREATE TABLE people.narrow (id Int64, a UInt8) ENGINE = MergeTree ORDER BY id");
    for (int node : NODES) {
      assertThat(
              cluster
                  .http(
                      node,
                      "INSERT INTO people.narrow SELECT id, CASE id WHEN 199999 THEN 300 ELSE age END FROM people.user_info")
                  .body())
          .contains("Cannot insert a row, column a: '300' is out of range for UInt8");
    }
    assertThat(cluster.rows("SELECT count(*) FROM people.narrow")).containsExactly("0");
  }

  @Test
  void aCancelledInsertLeavesNoRow() throws Exception {
    cluster.execute(PAIRS);
    try (Connection connection = cluster.connect(0)) {
      String id = TestCluster.rows(connection, "SELECT connection_id()").getFirst();
      CompletableFuture<SQLException> failure = UserInfo.runEndless(connection, ENDLESS);
      probe.awaitStaged(NODES);
      cluster.execute("KILL QUERY " + id);
      assertThat(failure.join().getErrorCode()).isEqualTo(1317);
    }
    assertThat(cluster.rows("SELECT count(*) FROM people.pairs")).containsExactly("0");
  }

  private static List<TrafficReply> traffic() {
    return IntStream.of(NODES).mapToObj(probe::node).toList();
  }
}
