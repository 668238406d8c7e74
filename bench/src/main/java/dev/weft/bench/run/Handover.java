package dev.weft.bench.run;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableMap;
import com.google.common.math.Quantiles;
import dev.weft.block.Block;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.trust.Login;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;

/** What it costs to bring ClickHouse's blocks into Java's arrays, beyond making them. */
final class Handover {
  private static final int BLOCK_ROWS = 65_536;
  private static final int BLOCKS = 1_000;
  private static final int RUNS = 7;
  private static final int STATEMENTS = 500;
  private static final String NUMBERS =
      "number, number * 7 FROM numbers(" + BLOCKS * BLOCK_ROWS + ")";
  private static final String STRINGS =
      "toString(number) FROM numbers(" + BLOCKS * BLOCK_ROWS + ")";
  private static final EngineCall CALL =
      new EngineCall(
          "benchmark",
          Login.DEFAULT,
          Map.of("max_threads", "1", "max_block_size", "" + BLOCK_ROWS),
          List.of());

  private Handover() {}

  static Map<String, Double> measure(Engine engine) {
    return ImmutableMap.of(
        "ms for a block of two UInt64", perBlock(engine, NUMBERS),
        "ms for a block of one short String", perBlock(engine, STRINGS),
        "ms for a statement of one row",
            medianMillis(STATEMENTS, () -> read(engine, "SELECT 1", 1)));
  }

  private static double perBlock(Engine engine, String query) {
    String sql = "SELECT " + query;
    double made =
        medianMillis(RUNS, () -> engine.format(CALL, sql, "Null", OutputStream.nullOutputStream()));
    return (medianMillis(RUNS, () -> read(engine, sql, BLOCKS * BLOCK_ROWS)) - made) / BLOCKS;
  }

  private static void read(Engine engine, String sql, long expectedRows) {
    long rows = 0;
    try (BlockStream stream = engine.stream(CALL, sql)) {
      for (Block block = stream.next(); block != null; block = stream.next()) {
        rows += block.rows();
      }
    }
    checkState(rows == expectedRows, "%s gave %s rows", sql, rows);
  }

  private static double medianMillis(int runs, Runnable work) {
    double[] millis = new double[runs];
    for (int run = 0; run < runs; run++) {
      long start = System.nanoTime();
      work.run();
      millis[run] = (System.nanoTime() - start) / 1e6;
    }
    return Quantiles.median().compute(millis);
  }
}
