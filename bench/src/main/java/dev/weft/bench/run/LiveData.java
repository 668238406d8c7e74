package dev.weft.bench.run;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableMap;
import com.google.common.math.Quantiles;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.InsertStream;
import dev.weft.ckbridge.server.ListeningServer;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.ckbridge.server.TestClusterLayout;
import dev.weft.plan.trust.Login;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Times streams of small inserts, bulk loads and changes, on three nodes and on three ClickHouse
 * shards that sync their inserts too.
 */
final class LiveData implements AutoCloseable {
  private static final int INSERT_ROWS = 100;
  private static final Duration WARM_UP = Duration.ofSeconds(20);
  private static final Duration TIMED = Duration.ofSeconds(6);
  private static final int MANY_CLIENTS = 16;
  private static final int PARTITIONS = 1_000;
  private static final long BULK_ROWS = 3_000_000;
  private static final String COLUMNS =
      "(id UInt64, day UInt16, user UInt64, amount UInt32, note String)";

  private static final EngineCall CALL =
      new EngineCall(
          "benchmark",
          Login.DEFAULT,
          Map.of("distributed_foreground_insert", "1", "async_insert", "0"),
          List.of());

  private final double scale;
  private final LocalCluster cluster;
  private final List<ListeningServer> servers;
  private final List<ServerEngine> shards;
  private final ServerEngine weft;
  private final AtomicLong ids = new AtomicLong();
  private final Map<String, Double> figures = new LinkedHashMap<>();

  LiveData(double scale, Path folder) {
    this.scale = scale;
    cluster = LocalCluster.start(folder.resolve("weft"), Benchmark.NODES, "--node-heap", "2g");
    servers = ListeningServer.startShards(folder.resolve("shards"), Benchmark.NODES);
    shards = servers.stream().map(ListeningServer::connect).toList();
    weft = new ServerEngine(cluster.httpUrl(0), Login.DEFAULT);
  }

  Map<String, Double> measure() {
    streams();
    bulk("bulk", "", "");
    lookups();
    bulk("parted", "PARTITION BY day", " into 1,000 partitions");
    for (String change :
        List.of("ALTER TABLE %s ADD COLUMN extra UInt8", "ALTER TABLE %s DROP PARTITION 7")) {
      compare(
          change.formatted("t") + " on that table, seconds",
          seconds(() -> weft.execute(CALL, change.formatted("parted"))),
          seconds(
              () ->
                  inParallel(
                      shards.stream()
                          .<Runnable>map(
                              shard -> () -> shard.execute(CALL, change.formatted("parted_local")))
                          .toList())));
    }
    // ClickHouse takes minutes for this, since it clones and syncs every part.
    figures.put(
        "weft, a DELETE in one partition of that table, seconds",
        seconds(() -> weft.execute(CALL, "DELETE FROM parted WHERE day = 8 AND amount < 100")));
    return figures;
  }

  private void streams() {
    create("warm", "");
    var _ = rate(weft, "warm", MANY_CLIENTS / 4, 1, WARM_UP);
    var _ = rate(weft, "warm", 1, 0, WARM_UP);
    var _ = rate(shards.getFirst(), "warm", 1, 0, TIMED.dividedBy(3));
    Map<Engine, Double> alone = new HashMap<>();
    for (int clients : List.of(1, MANY_CLIENTS)) {
      String table = "stream" + clients;
      create(table, "");
      for (Engine engine : List.of(weft, shards.getFirst())) {
        alone.put(engine, rate(engine, table, clients, 0, TIMED));
      }
      compare(
          "inserts a second, clients: " + clients,
          requireNonNull(alone.get(weft)),
          requireNonNull(alone.get(shards.getFirst())));
    }
    create("read", "");
    ToDoubleFunction<Engine> kept =
        engine -> rate(engine, "read", MANY_CLIENTS, 2, TIMED) / requireNonNull(alone.get(engine));
    compare(
        "share of that rate beside two clients that query the table",
        kept.applyAsDouble(weft),
        kept.applyAsDouble(shards.getFirst()));
  }

  /** No client pauses. The time includes a last query, which must count every row. */
  private double rate(Engine engine, String table, int writers, int readers, Duration duration) {
    long before = count(engine, table);
    AtomicLong inserts = new AtomicLong();
    Stopwatch time = Stopwatch.createStarted();
    Runnable insert =
        () -> {
          long first = ids.getAndAdd(INSERT_ROWS);
          engine.execute(
              CALL,
              LongStream.range(first, first + INSERT_ROWS)
                  .mapToObj(
                      id ->
                          "("
                              + id
                              + ","
                              + id % PARTITIONS
                              + ","
                              + id * 7919 % 100_003
                              + ","
                              + id % 977
                              + ",'note "
                              + id
                              + "')")
                  .collect(Collectors.joining(",", "INSERT INTO " + table + " VALUES ", "")));
          inserts.incrementAndGet();
        };
    inParallel(
        Stream.concat(
                Collections.nCopies(writers, insert).stream(),
                Collections.<Runnable>nCopies(
                    readers,
                    () ->
                        engine.rows(
                            CALL,
                            "SELECT day, count(), sum(amount) FROM %s WHERE user %% 10 = 3 GROUP BY day ORDER BY day LIMIT 10"
                                .formatted(table)))
                    .stream())
            .<Runnable>map(
                step ->
                    () -> {
                      while (time.elapsed().compareTo(duration) < 0) {
                        step.run();
                      }
                    })
            .toList());
    require(engine, table, before + inserts.get() * INSERT_ROWS);
    return inserts.get() * 1e9 / time.elapsed(TimeUnit.NANOSECONDS);
  }

  /** One INSERT of Native blocks whose days come in order. */
  private void bulk(String table, String partitioning, String label) {
    long rows = (long) (BULK_ROWS * scale);
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    shards
        .getFirst()
        .format(
            CALL,
            "SELECT number AS id, toUInt16(intDiv(number * %d, %d)) AS day, intHash64(number) %% 100003 AS user, toUInt32(intHash32(number) %% 977) AS amount, concat('note ', toString(number)) AS note FROM numbers(%2$d)"
                .formatted(PARTITIONS, rows),
            "Native",
            data);
    byte[] bytes = data.toByteArray();
    EngineCall call =
        new EngineCall(
            CALL.queryId(),
            CALL.login(),
            ImmutableMap.<String, String>builder()
                .putAll(CALL.settings())
                .put("max_partitions_per_insert_block", "0")
                .buildOrThrow(),
            List.of());
    Map<Engine, Double> best = new HashMap<>();
    for (int run = 0; run < (partitioning.isEmpty() ? Benchmark.TIMED_RUNS : 1); run++) {
      create(table, partitioning);
      for (Engine engine : List.of(weft, shards.getFirst())) {
        best.merge(
            engine,
            seconds(
                () -> {
                  try (InsertStream insert =
                      engine.insert(call, "INSERT INTO " + table, "Native")) {
                    insert.write(ByteBuffer.wrap(bytes));
                    insert.finish();
                  }
                }),
            Math::min);
        require(engine, table, rows);
      }
    }
    compare(
        "a bulk load" + label + ", seconds",
        requireNonNull(best.get(weft)),
        requireNonNull(best.get(shards.getFirst())));
  }

  private void lookups() {
    Supplier<Double> p95 =
        () -> {
          List<Double> millis = new ArrayList<>();
          for (Stopwatch time = Stopwatch.createStarted(); time.elapsed().compareTo(TIMED) < 0; ) {
            millis.add(
                1e3
                    * seconds(
                        () ->
                            weft.rows(
                                CALL,
                                "SELECT note FROM stream1 WHERE id = "
                                    + ThreadLocalRandom.current().nextLong(ids.get()))));
          }
          return Quantiles.percentiles().index(95).compute(millis);
        };
    var _ = p95.get();
    double idle = p95.get();
    AtomicReference<Double> busy = new AtomicReference<>(Double.NaN);
    inParallel(
        List.of(
            () -> busy.set(p95.get()),
            () -> {
              while (requireNonNull(busy.get()).isNaN()) {
                weft.execute(
                    CALL,
                    "UPDATE bulk SET note = hex(sipHash128(note)), amount = amount + 1 WHERE 1");
              }
            }));
    figures.put("weft, a lookup's 95th percentile, ms", idle);
    figures.put(
        "  while another table is rewritten, against that", requireNonNull(busy.get()) / idle);
  }

  private void create(String table, String partitioning) {
    String definition = COLUMNS + " ENGINE = MergeTree " + partitioning + " ORDER BY id";
    weft.execute(CALL, "CREATE OR REPLACE TABLE " + table + " " + definition);
    for (Engine shard : shards) {
      shard.execute(CALL, "DROP TABLE IF EXISTS %1$s, %1$s_local SYNC".formatted(table));
      shard.execute(
          CALL,
          "CREATE TABLE %s_local %s SETTINGS fsync_after_insert = 1, fsync_part_directory = 1"
              .formatted(table, definition));
      shard.execute(
          CALL,
          "CREATE TABLE %1$s AS %1$s_local ENGINE = Distributed(%2$s, default, %1$s_local, intHash64(id))"
              .formatted(table, TestClusterLayout.CLUSTER));
    }
  }

  private void compare(String name, double ours, double theirs) {
    figures.put("weft, " + name, ours);
    figures.put("clickhouse_sharded, " + name, theirs);
    figures.put("weft / clickhouse_sharded, " + name, ours / theirs);
  }

  private static long count(Engine engine, String table) {
    return Value.whole(engine.rows(CALL, "SELECT count() FROM " + table).getFirst().getFirst());
  }

  private static void require(Engine engine, String table, long rows) {
    long found = count(engine, table);
    if (found != rows) {
      throw new WeftException(
          ErrorCode.INCORRECT_DATA,
          "The table %s has %d rows, not %d".formatted(table, found, rows));
    }
  }

  static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  static void inParallel(List<Runnable> clients) {
    try {
      CompletableFuture.allOf(
              clients.stream()
                  .map(client -> CompletableFuture.runAsync(client, Pools.BLOCKING))
                  .toArray(CompletableFuture<?>[]::new))
          .join();
    } catch (CompletionException failure) {
      throw WeftException.from(failure);
    }
  }

  @Override
  public void close() {
    weft.close();
    shards.forEach(ServerEngine::close);
    servers.forEach(ListeningServer::close);
    cluster.close();
  }
}
