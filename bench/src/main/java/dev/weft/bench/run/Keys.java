package dev.weft.bench.run;

import static dev.weft.bench.run.LiveData.seconds;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.math.Quantiles;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.InsertStream;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.plan.trust.Login;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Times a table with a PRIMARY KEY beside one that is only sorted by the same column, on three
 * nodes.
 */
final class Keys implements AutoCloseable {
  private static final long ROWS = 6_000_000;
  private static final int UPSERTS = 10;
  private static final int SCANS = 15;
  private static final int SINGLE_ROWS = 100;
  private static final int MANY_CLIENTS = 16;
  private static final String PLAIN = "plain";
  private static final String KEYED = "keyed";
  private static final String COLUMNS =
      "id BIGINT NOT NULL, day INT NOT NULL, customer BIGINT NOT NULL, amount DECIMAL(15, 2) NOT NULL, note VARCHAR(40) NOT NULL";
  private static final EngineCall CLICKHOUSE =
      new EngineCall("benchmark", Login.DEFAULT, Map.of(), List.of());
  private static final EngineCall MYSQL =
      new EngineCall("benchmark", Login.DEFAULT, Map.of("sql_dialect", "mysql"), List.of());

  private final long rows;
  private final LocalCluster cluster;
  private final ServerEngine weft;
  private final Map<String, Double> figures = new LinkedHashMap<>();

  Keys(double scale, Path folder) {
    rows = (long) (ROWS * scale);
    cluster = LocalCluster.start(folder, Benchmark.NODES, "--node-heap", "2g");
    weft = new ServerEngine(cluster.httpUrl(0), Login.DEFAULT);
  }

  Map<String, Double> measure() {
    load("in random order", "number * 2654435761 % 4294967296");
    load("in order", "number");
    upsert();
    scan("a sum", "SELECT count(*), sum(amount) FROM %s");
    scan(
        "a grouping",
        "SELECT sum(total), max(buyer), max(longest) FROM (SELECT sum(amount) AS total, max(customer) AS buyer, max(length(note)) AS longest FROM %s GROUP BY day) AS days");
    singleRows();
    return figures;
  }

  /** One INSERT of Native blocks into an empty table. The first, slower run is the warm-up. */
  private void load(String order, String id) {
    byte[] data = generate(id, 0, "1");
    Map<String, Double> best = new HashMap<>();
    for (int run = 0; run <= Benchmark.TIMED_RUNS; run++) {
      for (String table : List.of(PLAIN, KEYED)) {
        weft.execute(MYSQL, "DROP TABLE IF EXISTS " + table + " SYNC");
        weft.execute(
            MYSQL,
            "CREATE TABLE "
                + table
                + " ("
                + COLUMNS
                + (table.equals(KEYED)
                    ? ", PRIMARY KEY (id))"
                    : ") ENGINE = MergeTree ORDER BY id"));
        best.merge(table, seconds(() -> send("INSERT INTO " + table, data)), Math::min);
        weft.execute(
            MYSQL,
            run < Benchmark.TIMED_RUNS
                ? "TRUNCATE TABLE " + table + " SYNC"
                : "OPTIMIZE TABLE " + table + " FINAL");
      }
    }
    compare("a load " + order + ", seconds", best);
  }

  /**
   * Every tenth row, in statements that each reach all over the table. The plain table is loaded
   * with the same values, and merged.
   */
  private void upsert() {
    double seconds = 0;
    for (int share = 0; share < UPSERTS; share++) {
      byte[] data = generate("number", 1, "number %% %d = %d".formatted(10 * UPSERTS, 10 * share));
      seconds += seconds(() -> send("REPLACE INTO " + KEYED, data));
    }
    figures.put(
        "keyed, a REPLACE of a tenth of the rows in " + UPSERTS + " statements, seconds", seconds);
    weft.execute(CLICKHOUSE, "TRUNCATE TABLE " + PLAIN + " SYNC");
    send("INSERT INTO " + PLAIN, generate("number", 0, "number % 10 != 0"));
    send("INSERT INTO " + PLAIN, generate("number", 1, "number % 10 = 0"));
    weft.execute(CLICKHOUSE, "OPTIMIZE TABLE " + PLAIN + " FINAL");
  }

  private void scan(String name, String query) {
    ListMultimap<String, Double> millis = ArrayListMultimap.create();
    Set<List<List<Value>>> answers = new HashSet<>();
    for (int run = 0; run < 2 * SCANS; run++) {
      for (String table : List.of(PLAIN, KEYED)) {
        millis.put(
            table, 1e3 * seconds(() -> answers.add(weft.rows(MYSQL, query.formatted(table)))));
      }
    }
    if (answers.size() > 1) {
      throw new WeftException(
          ErrorCode.INCORRECT_DATA, "The two tables give different answers: " + answers);
    }
    compare(
        "then " + name + ", ms",
        Maps.transformValues(
            Multimaps.asMap(millis),
            times -> Quantiles.median().compute(times.subList(SCANS, times.size()))));
  }

  private void singleRows() {
    AtomicLong fresh = new AtomicLong(rows);
    AtomicLong stored = new AtomicLong();
    for (int clients : List.of(1, MANY_CLIENTS)) {
      figures.put(
          "keyed, single new rows a second, clients: " + clients,
          rate(
              clients,
              () ->
                  "INSERT INTO "
                      + KEYED
                      + " VALUES ("
                      + fresh.getAndIncrement()
                      + ", 1, 2, 3, 'new')"));
      figures.put(
          "keyed, single replaced rows a second, clients: " + clients,
          rate(
              clients,
              () ->
                  "REPLACE INTO "
                      + KEYED
                      + " VALUES ("
                      + stored.addAndGet(7919) % rows
                      + ", 1, 2, 3, 'new')"));
    }
  }

  private double rate(int clients, Supplier<String> statement) {
    AtomicLong left = new AtomicLong(SINGLE_ROWS);
    return SINGLE_ROWS
        / seconds(
            () ->
                LiveData.inParallel(
                    Collections.nCopies(
                        clients,
                        () -> {
                          while (left.decrementAndGet() >= 0) {
                            weft.execute(MYSQL, statement.get());
                          }
                        })));
  }

  private byte[] generate(String id, int version, String condition) {
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    weft.format(
        CLICKHOUSE,
        "SELECT toInt64(%s) AS id, toInt32(number %% 1000) AS day, toInt64(intHash64(number) %% 100003) AS customer, CAST(intHash32(number) %% 977 + %d AS Decimal(15, 2)) AS amount, concat('note ', toString(number)) AS note FROM numbers(%d) WHERE %s"
            .formatted(id, version, rows, condition),
        "Native",
        data);
    return data.toByteArray();
  }

  private void send(String head, byte[] data) {
    try (InsertStream insert = weft.insert(CLICKHOUSE, head, "Native")) {
      insert.write(ByteBuffer.wrap(data));
      insert.finish();
    }
  }

  private void compare(String name, Map<String, Double> byTable) {
    Stream.of(PLAIN, KEYED)
        .forEach(table -> figures.put(table + ", " + name, requireNonNull(byTable.get(table))));
    figures.put(
        "keyed / plain, " + name,
        requireNonNull(byTable.get(KEYED)) / requireNonNull(byTable.get(PLAIN)));
  }

  @Override
  public void close() {
    weft.close();
    cluster.close();
  }
}
