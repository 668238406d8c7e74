package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Futures;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ittests.Command;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nodes with the least memory that an error names, and many queries on their own ClickHouse. */
@Tag("full")
@Tag("limits")
class LeastMemoryTest {
  private static final int CLIENTS = 16;
  private static final String SLOW =
      "SELECT sum(sleep(0.2)) FROM numbers(1000) SETTINGS max_block_size = 1";

  /** More than the engine has room for. */
  private static final int SLOW_CLIENTS = 32;

  @TempDir static Path folder;
  private static TestCluster cluster;
  private static @Nullable Command revived;

  @BeforeAll
  static void start() throws Exception {
    String refusal =
        Command.refusal(
            folder, "local", "--dir", folder + "/cluster", "--nodes", "2", "--node-memory", "700m");
    cluster =
        new TestCluster(
            LocalCluster.start(
                folder.resolve("cluster"),
                2,
                "--node-memory",
                refusal.substring(refusal.lastIndexOf(' ') + 1)));
    cluster.execute("CREATE TABLE t (k Int64) ENGINE = MergeTree ORDER BY k");
    assertThat(http(0, Map.of(), "INSERT INTO t SELECT number FROM numbers(1000)")).isEmpty();
  }

  @AfterAll
  static void stop() {
    if (revived != null) {
      revived.close();
    }
    cluster.close();
  }

  @Test
  void allAreAnsweredOnEveryPort() throws Exception {
    String sum = "SELECT sum(k) FROM t";
    // Each of these causes another query on the node that it waits on.
    String overTcp =
        "SELECT sum(k) FROM remote('127.0.0.1:%d', default.t)"
            .formatted(cluster.processes().tcpPort(0));
    assertThat(atOnce(client -> http(client % 2, Map.of(), sum))).containsOnly("499500\n");
    assertThat(atOnce(_ -> http(0, Map.of(), "SELECT sleep(0.2)"))).containsOnly("0\n");
    assertThat(atOnce(_ -> cluster.rows(sum + " SETTINGS use_mpp_engine = 0").getFirst()))
        .containsOnly("499500");
    assertThat(atOnce(_ -> http(0, Map.of(), overTcp))).containsOnly("499500\n");
  }

  @Test
  void insertsOfQueriesWaitToo() throws Exception {
    cluster.execute("CREATE TABLE sums (total Int64) ENGINE = MergeTree ORDER BY total");
    assertThat(atOnce(_ -> http(0, Map.of(), "INSERT INTO sums SELECT sum(k) FROM t")))
        .containsOnly("");
    assertThat(cluster.rows("SELECT count(*), min(total) FROM sums"))
        .containsExactly(CLIENTS + "\t499500");
  }

  @Test
  void aWaitingQueryObeysItsTimeLimitAndKill() throws Exception {
    try (ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Future<String>> slow =
          IntStream.range(0, SLOW_CLIENTS)
              .mapToObj(
                  client ->
                      clients.submit(() -> http(0, Map.of("query_id", "slow-" + client), SLOW)))
              .toList();
      try {
        String listed = "SELECT count(*) FROM system.weft_queries WHERE query_id LIKE 'slow-%'";
        Eventually.until(
            "all have arrived", () -> cluster.rows(listed).equals(List.of("" + SLOW_CLIENTS)));
        assertThat(http(0, Map.of("max_execution_time", "0.3"), "SELECT 1"))
            .contains("waited for memory", "(TIMEOUT_EXCEEDED)");
        assertThat(slow).noneMatch(Future::isDone);
        String last =
            cluster
                .rows(
                    "SELECT query_id FROM system.weft_queries WHERE state = 'queued' ORDER BY started DESC")
                .getFirst();
        cluster.execute("KILL QUERY WHERE query_id = '" + last + "'");
        assertThat(slow.get(Integer.parseInt(last.substring("slow-".length()))).get())
            .contains("(QUERY_WAS_CANCELLED)");
      } finally {
        for (int client = 0; client < SLOW_CLIENTS; client++) {
          cluster.execute("KILL QUERY WHERE query_id = 'slow-" + client + "'");
        }
      }
      for (Future<String> answer : slow) {
        assertThat(answer.get()).contains("(QUERY_WAS_CANCELLED)");
      }
    }
    assertThat(http(0, Map.of(), "SELECT count() FROM t")).isEqualTo("1000\n");
  }

  @Test
  void aNodeComesBackByItsFileAlone() throws Exception {
    long pid = cluster.processes().pid("node-1");
    Command.signal("TERM", pid);
    Eventually.until("the node has stopped", () -> !Command.running(pid));
    Path file = folder.resolve("cluster/node-1.yaml");
    Path small =
        Files.writeString(
            file.resolveSibling("small.yaml"), "name: small\ndata_dir: small\nmemory: 500m\n");
    try (Command refused = Command.withoutFlags(folder, "node", "--config", small.toString())) {
      assertThat(refused.status()).isNotZero();
      String least = refused.lines().getLast().replaceFirst(".* must be at least ", "");
      assertThat(Files.readAllLines(file)).contains("memory: " + least);
    }
    revived = Command.withoutFlags(folder, "node", "--config", file.toString());
    revived.awaitReady();
    Eventually.until(
        "the rows are back", () -> http(0, Map.of(), "SELECT count() FROM t").equals("1000\n"));
    // The parallel collector keeps a part of the heap empty.
    assertThat(
            Long.valueOf(
                cluster
                    .rows("SELECT heap_limit FROM system.weft_nodes WHERE name = 'node-1'")
                    .getFirst()))
        .isBetween(110L << 20, 128L << 20);
  }

  private interface Client {
    String ask(int number) throws Exception;
  }

  private static List<String> atOnce(Client client) throws Exception {
    try (ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor()) {
      return clients
          .invokeAll(
              IntStream.range(0, CLIENTS)
                  .<Callable<String>>mapToObj(number -> () -> client.ask(number))
                  .toList())
          .stream()
          .map(Futures::getUnchecked)
          .toList();
    }
  }

  private static String http(int node, Map<String, String> parameters, String sql) {
    Map<String, String> all = new HashMap<>(parameters);
    all.put("use_mpp_engine", "0");
    return cluster.http(node, all, sql).body();
  }
}
