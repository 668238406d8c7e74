package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.math.Quantiles;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.bench.workload.Query;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.protocol.Clients;
import java.io.File;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * TPC-H from many clients at once. {@code -Dload.scale} is 1 by default, and {@code -Dload.seconds}
 * 600.
 */
@Tag("full")
@Tag("load")
@Timeout(value = 40, unit = TimeUnit.MINUTES)
@TestMethodOrder(MethodOrderer.MethodName.class)
class ManyClientsTest {
  private static final Duration LONG = Duration.ofSeconds(Long.getLong("load.seconds", 600));
  private static final Pattern HEAP = Pattern.compile("Total +\\d+ +(\\d+)");

  /** Gaps that the collector leaves between live objects, and that a histogram counts. */
  private static final Pattern GAPS = Pattern.compile("(\\d+) +\\S*jdk\\.internal\\.vm\\.Filler");

  /** The heap is what a full collection leaves. */
  private record Usage(long threads, long files, long heapMebibytes) {}

  private static Fleet fleet;
  private static CheckedTpch tpch;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    fleet = new Fleet(LocalCluster.start(folder.resolve("cluster"), 3, "--node-heap", "2g"));
    tpch =
        CheckedTpch.load(Double.parseDouble(System.getProperty("load.scale", "1")), fleet, folder);
    perMinute(2, Duration.ZERO);
  }

  @AfterAll
  static void stop() throws Exception {
    try (Fleet _ = fleet) {
      assertThat(fleet.internalErrors()).isEmpty();
    }
  }

  @Test
  void aLookupIsQuickBesideHeavyQueries() throws Exception {
    lookups(2000);
    double idle = lookups(1000);
    AtomicBoolean stopped = new AtomicBoolean();
    try (ExecutorService clients = Executors.newCachedThreadPool()) {
      List<Future<Integer>> heavy =
          Stream.of(8, 20)
              .map(
                  index ->
                      clients.submit(
                          () -> {
                            try (Connection connection =
                                CheckedTpch.connect(fleet, index % 3, "priority = 9")) {
                              int runs = 0;
                              for (; !stopped.get(); runs++) {
                                tpch.check(connection, tpch.queries().get(index));
                              }
                              return runs;
                            }
                          }))
              .toList();
      double busy;
      try {
        Thread.sleep(1000);
        busy = lookups(1000);
      } finally {
        stopped.set(true);
      }
      System.out.printf(
          "A lookup's 95th percentile: %.1f ms idle, and %.1f ms beside %d and %d runs of q09 and q21%n",
          idle, busy, heavy.getFirst().get(), heavy.getLast().get());
      assertThat(busy).isLessThan(5 * idle);
    }
  }

  @Test
  void throughputHoldsAndNothingLeaks() throws Exception {
    Usage before = usage();
    Map<Integer, Double> rates = new TreeMap<>();
    for (int clients : List.of(1, 4, 16)) {
      rates.put(clients, perMinute(clients, LONG.dividedBy(20)));
    }
    rates.put(64, perMinute(64, LONG));
    System.out.println("Queries a minute, by clients: " + rates);
    // An idle thread lives for a minute.
    Thread.sleep(Duration.ofSeconds(70));
    Usage after = usage();
    System.out.println("The nodes had " + before + " before, and " + after + " after");
    assertThat(rates.get(64)).isGreaterThan(0.8 * Collections.max(rates.values()));
    assertThat(after.threads()).isLessThan(before.threads() * 5 / 4);
    assertThat(after.files()).isLessThan(before.files() * 5 / 4);
    assertThat(after.heapMebibytes()).isLessThan(before.heapMebibytes() + 60);
  }

  /**
   * The clients take the queries in turn, and stop after a whole round, so that every count of them
   * runs the same mix.
   */
  private static double perMinute(int count, Duration least) throws Exception {
    List<Query> queries = tpch.queries();
    Stopwatch running = Stopwatch.createStarted();
    Iterator<Integer> turns =
        Stream.iterate(
                0,
                turn ->
                    turn == 0
                        || turn % queries.size() != 0
                        || running.elapsed().compareTo(least) < 0,
                turn -> turn + 1)
            .iterator();
    AtomicInteger done = new AtomicInteger();
    Supplier<Query> next =
        () -> {
          synchronized (turns) {
            return turns.hasNext() ? queries.get(turns.next() % queries.size()) : null;
          }
        };
    try (ExecutorService clients = Executors.newCachedThreadPool()) {
      for (Future<Integer> client :
          clients.invokeAll(
              IntStream.range(0, count)
                  .<Callable<Integer>>mapToObj(
                      index ->
                          () -> {
                            try (Connection connection =
                                CheckedTpch.connect(fleet, index % 3, "priority = 0")) {
                              for (Query query = next.get(); query != null; query = next.get()) {
                                tpch.check(connection, query);
                                done.incrementAndGet();
                              }
                              return index;
                            }
                          })
                  .toList())) {
        client.get();
      }
    }
    return Math.round(done.get() * 60_000.0 / running.elapsed().toMillis());
  }

  /** Gives the 95th percentile, in milliseconds. The first seven of each 32 keys exist. */
  private static double lookups(int count) throws Exception {
    Random random = new Random(count);
    List<Double> millis = new ArrayList<>();
    try (Connection connection = CheckedTpch.connect(fleet, 0, "priority = 1")) {
      while (millis.size() < count) {
        String key = Integer.toString(32 * random.nextInt(1800) + 1);
        long start = System.nanoTime();
        List<String> rows =
            TestCluster.rows(connection, "SELECT o_orderkey FROM orders WHERE o_orderkey = " + key);
        millis.add((System.nanoTime() - start) / 1e6);
        assertThat(rows).containsExactly(key);
        Thread.sleep(2);
      }
    }
    return Quantiles.percentiles().index(95).compute(millis);
  }

  private static Usage usage() throws Exception {
    long threads = 0;
    long files = 0;
    long heap = 0;
    for (String node : List.of("node-0", "node-1", "node-2")) {
      String pid = Long.toString(fleet.pid(node));
      threads += fleet.status(node, "Threads");
      files += new File("/proc/" + pid + "/fd").list().length;
      String histogram =
          Clients.run(
                  new byte[0],
                  List.of(
                      Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                      pid,
                      "GC.class_histogram"))
              .output();
      assertThat(histogram).containsPattern(HEAP);
      heap += bytes(HEAP, histogram) - bytes(GAPS, histogram);
    }
    return new Usage(threads, files, heap >> 20);
  }

  private static long bytes(Pattern lines, String histogram) {
    return lines
        .matcher(histogram)
        .results()
        .mapToLong(line -> Long.parseLong(line.group(1)))
        .sum();
  }
}
