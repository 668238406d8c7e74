package dev.weft.bench.run;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.block.concurrent.Backoff;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.plan.trust.Login;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Measures what thousands of tables cost a node that has nothing to do. Each has two buckets there,
 * as on a cluster of three, and rows in both.
 */
final class IdleTables {
  private static final int TABLES = 5_000;
  private static final int CLIENTS = 3;
  private static final Duration SETTLING = Duration.ofSeconds(45);
  private static final Duration TIMED = Duration.ofSeconds(60);

  private IdleTables() {}

  static Map<String, Double> measure(double scale, Path folder) {
    int tables = (int) (TABLES * scale);
    try (LocalCluster cluster = LocalCluster.start(folder, 1, "--node-heap", "2g");
        ServerEngine weft = new ServerEngine(cluster.httpUrl(0), Login.DEFAULT)) {
      EngineCall call = EngineCall.as(Login.DEFAULT);
      // The folder may have them from an earlier run.
      AtomicInteger made = new AtomicInteger(weft.rows(call, "SHOW TABLES").size());
      LiveData.inParallel(
          Collections.nCopies(
              CLIENTS,
              () -> {
                for (int table = made.getAndIncrement();
                    table < tables;
                    table = made.getAndIncrement()) {
                  weft.execute(
                      call,
                      "CREATE TABLE IF NOT EXISTS t"
                          + table
                          + " (id UInt8, note String) ORDER BY id SETTINGS buckets = 2");
                  weft.execute(
                      call,
                      "INSERT INTO t"
                          + table
                          + " VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd'), (5, 'e'), (6, 'f')");
                }
              }));
      Backoff.pause(SETTLING);
      ProcessHandle node = ProcessHandle.of(cluster.pid("node-0")).orElseThrow();
      Duration before = node.info().totalCpuDuration().orElseThrow();
      Backoff.pause(TIMED);
      return Map.of(
          "percent of a core, for an idle node with " + tables + " tables",
          100.0
              * node.info().totalCpuDuration().orElseThrow().minus(before).toMillis()
              / TIMED.toMillis());
    }
  }
}
