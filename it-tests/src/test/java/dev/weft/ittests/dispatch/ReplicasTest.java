package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.math.Quantiles;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ckbridge.server.TestClusterLayout;
import dev.weft.ittests.TestServers;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * An attached cluster whose first shard has two replicas, of which the one beside its node is slow.
 */
@Tag("full")
@Tag("attached")
class ReplicasTest {
  private static final long ROWS = 9_000_000;
  private static final String HEAVY =
      "SELECT count(*), max(n) FROM numbers WHERE sipHash64(toString(n), toString(n + 1)) <> 0";
  private static final String ANSWER = ROWS + "\t" + (ROWS - 1);

  /** Longer than a node remembers that a replica was slow. */
  private static final Duration FORGETTING = Duration.ofSeconds(16);

  private static TestServers servers;
  private static Fleet fleet;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    servers = new TestServers(folder.resolve("servers"), false);
    servers.runOnAll(
        "CREATE TABLE numbers_local (n UInt64) ENGINE = MergeTree ORDER BY n",
        "CREATE TABLE numbers AS numbers_local ENGINE = Distributed("
            + TestClusterLayout.CLUSTER
            + ", default, numbers_local, n)");
    for (int server = 0; server < 4; server++) {
      servers.run(
          server,
          "INSERT INTO numbers_local SELECT 3 * number + %d FROM numbers(%d)"
              .formatted(Math.max(0, server - 1), ROWS / 3));
    }
    fleet =
        new Fleet(
            LocalCluster.attach(
                folder.resolve("weft"),
                servers.url(2),
                TestClusterLayout.CLUSTER,
                3,
                "--node-heap",
                "512m"));
    assertThat(fleet.run(1, HEAVY)).isEqualTo(ANSWER);
  }

  @AfterAll
  static void stop() throws Exception {
    try (TestServers _ = servers;
        Fleet _ = fleet) {
      assertThat(fleet.internalErrors()).isEmpty();
    }
  }

  @Test
  void exactlyOneAttemptCounts() {
    SystemCalls.freeze(servers.pid(0), true);
    try {
      assertThat(fleet.run(1, HEAVY)).isEqualTo(ANSWER);
      assertThat(
              fleet.run(2, "SELECT count(*), max(n) FROM numbers SETTINGS mpp_pushdown = 'scan'"))
          .isEqualTo(ANSWER);
    } finally {
      SystemCalls.freeze(servers.pid(0), false);
    }
  }

  @Test
  void aShareOfTheShardsNeedNotWaitForAFrozenOne() {
    SystemCalls.freeze(servers.pid(3), true);
    try {
      HttpResponse<String> response =
          fleet.cluster.http(0, HEAVY + " SETTINGS mpp_min_scan_percent = 60");
      assertThat(response.body().strip()).isEqualTo(ROWS / 3 * 2 + "\t" + (ROWS - 2));
      assertThat(response.headers().firstValue("X-Weft-Scanned-Percent")).hasValue("66");
    } finally {
      SystemCalls.freeze(servers.pid(3), false);
    }
  }

  @Test
  void aFrozenServerWithoutAReplicaFailsTheQuery() {
    SystemCalls.freeze(servers.pid(3), true);
    try {
      assertThat(fleet.ask(0, HEAVY).text())
          .contains("default.numbers", "shard 3", "has not answered");
    } finally {
      SystemCalls.freeze(servers.pid(3), false);
    }
  }

  /** Each timed run is the first to meet the slow replica. */
  @Test
  void aReplicaThatRunsOneTwentiethOfTheTimeCostsAtMostAsMuchAgain() throws Exception {
    List<Long> usual = new ArrayList<>();
    List<Long> first = new ArrayList<>();
    List<Long> next = new ArrayList<>();
    for (int round = 0; round < 3; round++) {
      Thread.sleep(FORGETTING);
      usual.add(millis());
      usual.add(millis());
      Thread.sleep(FORGETTING);
      AtomicBoolean slow = new AtomicBoolean(true);
      Thread brake = Thread.ofPlatform().start(() -> SystemCalls.brake(servers.pid(0), slow));
      try {
        first.add(millis());
        next.add(millis());
      } finally {
        slow.set(false);
        brake.join();
      }
    }
    System.out.printf(
        "Milliseconds as usual: %s; at first with a slow replica: %s; and then: %s%n",
        usual, first, next);
    assertThat(Quantiles.median().compute(first)).isLessThan(2 * Quantiles.median().compute(usual));
  }

  private static long millis() {
    Stopwatch running = Stopwatch.createStarted();
    assertThat(fleet.run(1, HEAVY)).isEqualTo(ANSWER);
    return running.elapsed().toMillis();
  }
}
