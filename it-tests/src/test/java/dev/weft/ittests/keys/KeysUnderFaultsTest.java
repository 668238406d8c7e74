package dev.weft.ittests.keys;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ittests.Command;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.servers.ObjectServer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Upserts go on while nodes are killed and the table is moved about. Each sets all rows to one
 * version, so a reader can tell a torn one.
 */
@Tag("full")
@Tag("storage")
class KeysUnderFaultsTest {
  private static final int ROWS = 300;
  private static final String DATABASE = "live";
  private static final String SHAPE =
      "SELECT COUNT(*), COUNT(DISTINCT id), COUNT(DISTINCT version) FROM ";
  private static final String WHOLE = ROWS + "|" + ROWS + "|1";

  @TempDir Path folder;

  private final AtomicInteger attempted = new AtomicInteger();
  private final AtomicInteger acknowledged = new AtomicInteger();
  private volatile boolean stopped;

  @Test
  void onLocalDisks() throws Exception {
    suffer(Map.of());
  }

  @Test
  void inAnObjectStore() throws Exception {
    try (ObjectServer store = new ObjectServer(folder.resolve("store"))) {
      suffer(ObjectServer.ENVIRONMENT, "--storage", store.url("weft"));
    }
  }

  private void suffer(Map<String, String> environment, String... options) throws Exception {
    LocalCluster processes =
        LocalCluster.start(
            folder.resolve("cluster"),
            3,
            environment,
            ObjectArrays.concat(
                new String[] {"--node-heap", "512m", "--restart"}, options, String.class));
    try (TestCluster cluster = new TestCluster(processes);
        Client client = Client.in(cluster, 0, DATABASE);
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      client.run(
          "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, version INT NOT NULL)",
          "INSERT INTO t VALUES (1000, 0)",
          "DELETE FROM t",
          upsert(0));
      List<Future<Boolean>> work =
          List.of(threads.submit(() -> write(cluster)), threads.submit(() -> read(cluster)));
      try {
        // The writer's own node, which then has the table's turn, and one that only stores rows.
        for (String node : List.of("node-1", "node-2", "node-1")) {
          awaitProgress();
          Command.signal("KILL", processes.pid(node));
        }
        awaitProgress();
        Eventually.until(
            "the table is redistributed",
            () ->
                client
                    .outcome(
                        "ALTER TABLE t MODIFY SETTING distribution = 'hash(version)', buckets = 4")
                    .startsWith("affected"));
        awaitProgress();
        Eventually.until(
            "a node is drained",
            () -> client.outcome("SYSTEM DRAIN NODE 'node-2'").startsWith("affected"));
        awaitProgress();
        client.run("BACKUP DATABASE live TO File('live')");
      } finally {
        stopped = true;
      }
      for (Future<Boolean> each : work) {
        each.get();
      }
    }
    try (TestCluster cluster = new TestCluster(processes.reopen());
        Client client = Client.in(cluster, 0, DATABASE)) {
      client.run("RESTORE DATABASE live AS restored FROM File('live')");
      assertThat(Integer.parseInt(client.outcome("SELECT MAX(version) FROM t")))
          .isBetween(acknowledged.get(), attempted.get());
      for (String table : List.of("live.t", "restored.t")) {
        client.gives(SHAPE + table, WHOLE);
        client.refuses("INSERT INTO " + table + " VALUES (7, 0)", "Duplicate entry '7'");
        client.gives("INSERT INTO " + table + " (version) VALUES (0)", "affected 1, id 1001");
      }
    }
  }

  private void awaitProgress() throws Exception {
    for (int upserts = 0; upserts < 2; upserts++) {
      int seen = acknowledged.get();
      Eventually.until("another upsert succeeds", () -> acknowledged.get() > seen);
    }
  }

  private static String upsert(int version) {
    String rows =
        IntStream.rangeClosed(1, ROWS)
            .mapToObj(id -> "(" + id + "," + version + ")")
            .collect(Collectors.joining(",", " INTO t VALUES ", ""));
    return version % 2 == 0
        ? "REPLACE" + rows
        : "INSERT" + rows + " ON DUPLICATE KEY UPDATE version = VALUES(version)";
  }

  private boolean write(TestCluster cluster) throws InterruptedException {
    while (!stopped) {
      try (Client client = new Client(cluster.connect(1))) {
        client.run("USE " + DATABASE, upsert(attempted.incrementAndGet()));
        acknowledged.set(attempted.get());
      } catch (SQLException failure) {
        assertThat(failure.getErrorCode()).as(failure.getMessage()).isNotEqualTo(1062);
        Thread.sleep(100);
      }
    }
    return true;
  }

  private boolean read(TestCluster cluster) throws Exception {
    try (Client client = Client.in(cluster, 0, DATABASE)) {
      while (!stopped) {
        String seen = client.outcome(SHAPE + "t WHERE version >= " + acknowledged.get());
        if (!seen.startsWith("error")) {
          assertThat(seen).isEqualTo(WHOLE);
        }
        Thread.sleep(30);
      }
    }
    return true;
  }
}
