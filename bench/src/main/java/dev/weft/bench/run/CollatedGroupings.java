package dev.weft.bench.run;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.math.Quantiles;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.plan.trust.Login;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Times groupings by a collated column beside the same by a binary copy of it, on three nodes. */
final class CollatedGroupings implements AutoCloseable {
  private static final long ROWS = 6_000_000;
  private static final int RUNS = 7;
  private static final EngineCall MYSQL =
      new EngineCall("benchmark", Login.DEFAULT, Map.of("sql_dialect", "mysql"), List.of());
  private static final ImmutableMap<String, String> COLUMNS =
      ImmutableMap.of(
          "bytes",
          "VARBINARY(40)",
          "general_ci",
          "VARCHAR(40)",
          "ai_ci",
          "VARCHAR(40) COLLATE utf8mb4_0900_ai_ci");

  private final long rows;
  private final LocalCluster cluster;
  private final ServerEngine weft;

  CollatedGroupings(double scale, Path folder) {
    rows = (long) (ROWS * scale);
    cluster = LocalCluster.start(folder, Benchmark.NODES, "--node-heap", "3g");
    weft = new ServerEngine(cluster.httpUrl(0), Login.DEFAULT);
  }

  Map<String, Double> measure() {
    Map<String, Double> figures = new LinkedHashMap<>();
    for (int names : List.of(1_000, 100_000, 2_000_000)) {
      load(names);
      ListMultimap<String, Double> millis = ArrayListMultimap.create();
      Set<List<List<Value>>> answers = new HashSet<>();
      for (int run = 0; run < 2 * RUNS; run++) {
        for (String column : COLUMNS.keySet()) {
          long start = System.nanoTime();
          answers.add(
              weft.rows(
                  MYSQL,
                  "SELECT %1$s, count(*), sum(amount) AS total FROM names GROUP BY %1$s ORDER BY total DESC, min(id) LIMIT 10"
                      .formatted(column)));
          millis.put(column, (System.nanoTime() - start) / 1e6);
        }
      }
      if (answers.size() > 1) {
        throw new WeftException(
            ErrorCode.INCORRECT_DATA, "The columns give different groups: " + answers);
      }
      ToDoubleFunction<String> median =
          column -> Quantiles.median().compute(millis.get(column).subList(RUNS, 2 * RUNS));
      COLUMNS
          .keySet()
          .forEach(
              column ->
                  figures.put(
                      "%s, %d names, ms".formatted(column, names), median.applyAsDouble(column)));
      COLUMNS.keySet().stream()
          .skip(1)
          .forEach(
              column ->
                  figures.put(
                      "%s / bytes, %d names".formatted(column, names),
                      median.applyAsDouble(column) / median.applyAsDouble("bytes")));
    }
    return figures;
  }

  private void load(int names) {
    weft.execute(
        MYSQL,
        COLUMNS.entrySet().stream()
            .map(column -> column.getKey() + " " + column.getValue() + " NOT NULL")
            .collect(
                Collectors.joining(
                    ", ",
                    "CREATE OR REPLACE TABLE names (id BIGINT NOT NULL, amount INT NOT NULL, ",
                    ") ORDER BY id")));
    // No two names are equal under any collation, so all columns have the same groups. A fifth
    // have an accent.
    String name =
        "concat(['Harbour ', 'mill ', 'NORTH ', 'Quay ', 'Gärtner '][intHash64(number) %% %1$d %% 5 + 1], toString(intHash64(number) %% %1$d))"
            .formatted(names);
    weft.execute(
        new EngineCall("benchmark", Login.DEFAULT, Map.of(), List.of()),
        "INSERT INTO names SELECT number, intHash32(number) %% 977, %s AS name, name, name FROM numbers(%d)"
            .formatted(name, rows));
    weft.execute(MYSQL, "OPTIMIZE TABLE names FINAL");
  }

  @Override
  public void close() {
    weft.close();
    cluster.close();
  }
}
