package dev.weft.ittests.watch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.plan.message.NodeAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A node that stands still for the length of its lease counts as lost, and its queries fail. */
@Tag("full")
@Tag("large-heap")
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class LargeHeapTest {
  private static final long GIB = 1L << 30;

  /** Of a kilobyte each, in one sort. */
  private static final int ROWS = 500_000;

  /** So many sorts are held at once: about half of the heap, as queries may by default. */
  private static final int HELD = 11;

  /** Together they allocate more than the heap, so it is also collected unasked. */
  private static final int SORTS = 2 * HELD;

  @TempDir Path folder;

  @Test
  void fullCollectionsOfTwelveGibibytesKeepTheLease() throws Exception {
    try (TestCluster cluster =
            new TestCluster(
                LocalCluster.start(
                    folder,
                    1,
                    "--node-heap",
                    "12g",
                    "--threads",
                    "1",
                    "--set",
                    "query_memory=8g"));
        ZooKeeperCluster view = cluster.processes().view();
        ExecutorService clients = Executors.newSingleThreadExecutor()) {
      List<NodeAddress> lost = new CopyOnWriteArrayList<>();
      view.onNodeLost(lost::add);
      AtomicBoolean ended = new AtomicBoolean();
      Future<Duration> longest = clients.submit(() -> longestSilence(cluster, ended));
      try {
        sortAndCollect(cluster);
      } finally {
        ended.set(true);
        System.out.println("The node's longest silence took " + longest.get().toMillis() + " ms");
      }
      assertThat(lost).isEmpty();
      // A client of ZooKeeper sends a heartbeat only after a third of its lease.
      assertThat(longest.get()).isLessThan(ZooKeeperCluster.USUAL_LEASE.dividedBy(3));
    }
  }

  /** Each new sort ends the oldest, so that the live rows lie above garbage and must be moved. */
  private static void sortAndCollect(TestCluster cluster) throws Exception {
    Deque<ResultSet> held = new ArrayDeque<>();
    try {
      for (int sort = 1; sort <= SORTS; sort++) {
        held.add(sorted(cluster.connect(0)));
        if (held.size() > HELD) {
          abandon(held.remove());
        }
        if (sort == HELD + 1 || sort == SORTS) {
          collect(cluster);
        }
      }
      for (ResultSet rows : held) {
        for (long row = ROWS - 1; row >= ROWS - 50_000; row--) {
          assertThat(rows.next()).isTrue();
          assertThat(rows.getLong(1)).isEqualTo(row);
        }
      }
    } finally {
      for (ResultSet rows : held) {
        abandon(rows);
      }
    }
  }

  /** The node holds a sort's rows while its client does not read them. */
  private static ResultSet sorted(Connection connection) throws SQLException {
    java.sql.Statement statement = connection.createStatement();
    statement.execute("SET sql_dialect = 'standard', mpp_pushdown = 'scan', mpp_block_rows = 1024");
    statement.setFetchSize(Integer.MIN_VALUE);
    return statement.executeQuery(
        "SELECT number, concat(repeat('x', 990), toString(number)) FROM numbers(%d) ORDER BY number DESC"
            .formatted(ROWS));
  }

  /** To close it, the driver would first read all its rows. */
  private static void abandon(ResultSet rows) throws SQLException {
    rows.getStatement().getConnection().abort(Runnable::run);
  }

  private static void collect(TestCluster cluster) throws Exception {
    Process collection =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                Long.toString(cluster.processes().pid("node-0")),
                "GC.run")
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    assertThat(collection.waitFor()).isZero();
    long live =
        Long.parseLong(
            cluster
                .rows("SELECT heap_bytes FROM system.weft_nodes WHERE role = 'node'")
                .getFirst());
    System.out.println("A full collection left " + (live >> 20) + " MiB");
    assertThat(live).isGreaterThan(4 * GIB);
  }

  private static Duration longestSilence(TestCluster cluster, AtomicBoolean ended)
      throws Exception {
    Duration longest = Duration.ZERO;
    try (HttpClient http = HttpClient.newHttpClient()) {
      HttpRequest ping =
          HttpRequest.newBuilder(cluster.processes().httpUrl(0).resolve("/ping")).build();
      while (!ended.get()) {
        Stopwatch time = Stopwatch.createStarted();
        assertThat(http.send(ping, HttpResponse.BodyHandlers.discarding()).statusCode())
            .isEqualTo(200);
        longest = Comparators.max(longest, time.elapsed());
        Thread.sleep(20);
      }
    }
    return longest;
  }
}
