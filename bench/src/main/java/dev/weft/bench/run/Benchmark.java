package dev.weft.bench.run;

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
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Runs each query on each system: one warm-up, then the best of three, with systems in turn. */
public final class Benchmark {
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
      Set<TimedSystem> systems,
      Path folder,
      int portOffset,
      Optional<String> storage,
      PrintStream output)
      throws IOException, SQLException {
    try (Testbed testbed = new Testbed(workload, folder, portOffset, output)) {
      Benchmark benchmark = new Benchmark(testbed, systems.stream().sorted().toList());
      // DuckDB gives the right answers, whether or not it is timed.
      testbed.start(TimedSystem.DUCKDB);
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
      output.println("\nSeconds, the best of " + TIMED_RUNS + " after a warm-up\n");
      output.println(benchmark.results.header());
      for (Query query : queries) {
        output.println(benchmark.time(query));
      }
      benchmark.results.summary().forEach(output::println);
      return benchmark.results;
    }
  }

  private String time(Query query) throws IOException, SQLException {
    Expectation expected = testbed.oracle().expect(query.forDuckDb());

    Map<TimedSystem, Double> times = new EnumMap<>(TimedSystem.class);
    Map<TimedSystem, Results.Problem> problems = new EnumMap<>(TimedSystem.class);
    for (int run = 0; run <= TIMED_RUNS; run++) {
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
          (system.isClickHouse()
                  ? mismatchOfClickHouse(query, expected, answer)
                  : expected.mismatch(answer))
              .ifPresent(mismatch -> problems.put(system, problem("wrong", mismatch)));
          if (run > 0) {
            times.merge(system, seconds, Math::min);
          }
        } catch (WeftException | SQLException failure) {
          problems.put(system, problem("failed", String.valueOf(failure.getMessage())));
        }
      }
    }
    times.keySet().removeAll(problems.keySet());
    if (times.containsKey(TimedSystem.WEFT)) {
      results.addShuffled(query.name(), shuffledBytes(query));
    }
    return results.add(query.name(), times, problems);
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
