package dev.weft.bench.run;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.math.Quantiles;
import dev.weft.bench.oracle.Answer;
import dev.weft.bench.oracle.Expectation;
import dev.weft.bench.workload.Query;
import dev.weft.bench.workload.Workload;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Runs each query on each system: with systems in turn. */
public final class Benchmark {
  /** How a query's runs make one figure. */
  public enum Method {
    BEST(1, 3, "the best of 3 after a warm-up"),
    /** For queries so short that noise and the JIT compilers would decide a few runs. */
    MEDIAN(150, 50, "the median of 50 after 150 warm-ups");

    final int warmUps;
    final int runs;
    final String text;

    Method(int warmUps, int runs, String text) {
      this.warmUps = warmUps;
      this.runs = runs;
      this.text = text;
    }

    double of(List<Double> seconds) {
      return this == BEST ? Collections.min(seconds) : Quantiles.median().compute(seconds);
    }
  }

  public static final int NODES = 3;
  static final int TIMED_RUNS = 3;
  private static final int LONGEST_DETAIL = 300;

  private final Testbed testbed;
  private final List<TimedSystem> systems;
  private final Results results;

  private Benchmark(Testbed testbed, List<TimedSystem> systems) {
    this.testbed = testbed;
    this.systems = systems;
    results = new Results(systems);
  }

  /**
   * Loads whichever systems the folder does not hold yet, and prints the table as it grows.
   *
   * @param portOffset moves the ports of Weft's nodes
   * @param storage the URL of an object store, for the systems that need one
   */
  public static Results run(
      Workload workload,
      List<Query> queries,
      Method method,
      Set<TimedSystem> systems,
      Path folder,
      int portOffset,
      Optional<String> storage,
      PrintStream output)
      throws IOException, SQLException {
    try (Testbed testbed = new Testbed(workload, folder, portOffset, output)) {
      Benchmark benchmark = new Benchmark(testbed, systems.stream().sorted().toList());
      // It gives the right answers, whether or not it is timed.
      testbed.start(
          workload.isInClickHouseDialect() ? TimedSystem.CLICKHOUSE_ONE : TimedSystem.DUCKDB);
      if (systems.stream().anyMatch(TimedSystem::needsStore)) {
        testbed.useStore(
            storage.orElseThrow(
                () ->
                    new WeftException(
                        ErrorCode.BAD_ARGUMENTS, "weft_warm and weft_cold need --storage")));
      }
      for (TimedSystem system : benchmark.systems) {
        testbed.start(system);
      }
      output.println("\nSeconds, " + method.text + "\n");
      output.println(benchmark.results.header());
      for (Query query : queries) {
        output.println(benchmark.time(query, method));
      }
      benchmark.results.summary().forEach(output::println);
      return benchmark.results;
    }
  }

  private String time(Query query, Method method) throws IOException, SQLException {
    boolean standard = !testbed.workload().isInClickHouseDialect();
    Expectation expected =
        standard
            ? testbed.oracle().expect(query.forDuckDb())
            : Expectation.inOrder(testbed.runner(TimedSystem.CLICKHOUSE_ONE).run(query.sql()));
    ListMultimap<TimedSystem, Double> runs = ArrayListMultimap.create();
    Map<TimedSystem, Results.Problem> problems = new EnumMap<>(TimedSystem.class);
    for (int run = -method.warmUps; run < method.runs; run++) {
      for (TimedSystem system : systems) {
        if (problems.containsKey(system)) {
          continue;
        }
        QueryRunner runner = testbed.runner(system);
        try {
          long start = System.nanoTime();
          Answer answer =
              runner.run(system == TimedSystem.DUCKDB ? query.forDuckDb() : query.sql());
          double seconds = (System.nanoTime() - start) / 1e9;
          (standard && system.isClickHouse()
                  ? mismatchOfClickHouse(query, expected, answer)
                  : expected.mismatchToOwnScale(answer))
              .ifPresent(mismatch -> problems.put(system, problem("wrong", mismatch)));
          if (run >= 0) {
            runs.put(system, seconds);
          }
        } catch (WeftException | SQLException failure) {
          problems.put(system, problem("failed", String.valueOf(failure.getMessage())));
        }
      }
    }
    Map<TimedSystem, Double> times =
        Maps.toMap(
            Sets.difference(runs.keySet(), problems.keySet()),
            system -> method.of(runs.get(system)));
    if (standard && times.containsKey(TimedSystem.WEFT)) {
      results.addShuffled(query.name(), shuffledBytes(query));
    }
    return results.add(query, times, problems);
  }

  /** ClickHouse may sort NULLs last. */
  private Optional<String> mismatchOfClickHouse(Query query, Expectation expected, Answer answer)
      throws IOException, SQLException {
    return expected.mismatchToOwnScale(answer).isEmpty()
        ? Optional.empty()
        : testbed.oracle().expectWithNullsLast(query.forDuckDb()).mismatchToOwnScale(answer);
  }

  /** The bytes that a query shuffles, from the last line of its EXPLAIN ANALYZE. */
  private long shuffledBytes(Query query) throws SQLException {
    Object total =
        testbed
            .runner(TimedSystem.WEFT)
            .run("EXPLAIN ANALYZE " + query.sql())
            .rows()
            .getLast()
            .getFirst();
    return Long.parseLong(
        String.valueOf(total).replaceAll(".* ([\\d,]+) bytes shuffled", "$1").replace(",", ""));
  }

  private static Results.Problem problem(String kind, String detail) {
    return new Results.Problem(kind, Excerpt.of(detail.replaceAll("\\s+", " "), LONGEST_DETAIL));
  }
}
