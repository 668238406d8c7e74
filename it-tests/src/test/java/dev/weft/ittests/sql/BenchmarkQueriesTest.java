package dev.weft.ittests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.load.WeftLoader;
import dev.weft.bench.oracle.DuckDbOracle;
import dev.weft.bench.oracle.Expectation;
import dev.weft.bench.run.WeftClient;
import dev.weft.bench.workload.Query;
import dev.weft.bench.workload.Workload;
import dev.weft.ittests.SharedCluster;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The benchmarks' queries, unedited, against DuckDB's answers on the same data. */
class BenchmarkQueriesTest {
  @TempDir static Path generated;

  @TestFactory
  Stream<DynamicTest> tpch() throws SQLException {
    return check(Workload.tpch(0.01), Switches.DEFAULTS);
  }

  @Tag("full")
  @Tag("tpc")
  @TestFactory
  Stream<DynamicTest> tpchUnderTheOtherSwitches() throws SQLException {
    return check(
        Workload.tpch(0.01),
        Switches.WORKERS_ONLY,
        Switches.SHUFFLED,
        Switches.SPILLED,
        Switches.BROADCAST_IN_SMALL_BLOCKS);
  }

  @Tag("full")
  @Tag("tpc")
  @TestFactory
  Stream<DynamicTest> tpcds() throws SQLException {
    return check(Workload.tpcds(0.01), Switches.DEFAULTS, Switches.WORKERS_ONLY, Switches.SPILLED);
  }

  private static Stream<DynamicTest> check(Workload source, Switches... switches)
      throws SQLException {
    Workload workload = source.storedIn(generated.resolve(source.name()));
    SharedCluster.get().execute("DROP DATABASE IF EXISTS " + workload.name());
    WeftLoader.load(
        workload,
        SharedCluster.get().processes().httpUrl(0),
        new PrintStream(OutputStream.nullOutputStream()));
    return each(workload, Switches::embedded, switches);
  }

  static Stream<DynamicTest> each(Workload workload, Switches.Opener opener, Switches... switches)
      throws SQLException {
    List<DynamicTest> tests = new ArrayList<>();
    try (DuckDbOracle oracle = DuckDbOracle.inMemory()) {
      oracle.load(workload);
      for (Query query : workload.queries()) {
        Expectation expected = oracle.expect(query.forDuckDb());
        tests.add(
            DynamicTest.dynamicTest(
                query.name(),
                () -> {
                  for (Switches settings : switches) {
                    try (SqlSession session = opener.open(settings, workload.name())) {
                      // At four digits, TPC-DS's ratios tie where DuckDB's doubles do not.
                      if (workload.name().equals("tpcds")) {
                        session.execute(WeftClient.PRECISE_DIVISION);
                      }
                      assertThat(expected.mismatchToOwnScale(session.answer(query.sql())))
                          .as("%s under %s", query.name(), settings)
                          .isEmpty();
                    } catch (SQLException failure) {
                      throw new AssertionError(
                          query.name() + " under " + settings + ": " + failure.getMessage(),
                          failure);
                    }
                  }
                }));
      }
    }
    return tests.stream();
  }
}
