package dev.weft.ittests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.workload.Workload;
import dev.weft.bench.workload.WorkloadTable;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Placement;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.planner.QueryPlanner;
import dev.weft.planner.estimate.Statistics;
import dev.weft.planner.estimate.TableStatistics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Holds the plans of TPC-H under fixed statistics, so that a change of a rule reads as a diff.
 * {@code -Dplans.rewrite} writes them anew.
 */
class CommittedPlansTest {
  private static final Path PLANS = Path.of("src/test/resources/plans/tpch");
  private static final Workload TPCH = Workload.tpch(1);

  private static EmbeddedEngine engine;
  private static QueryPlanner planner;

  @BeforeAll
  static void openPlanner(@TempDir Path folder) throws IOException {
    engine = EmbeddedEngine.open(folder, 1L << 30, 1);
    planner = planner(engine);
  }

  /** With the statistics of TPC-H at scale 1. */
  static QueryPlanner planner(EmbeddedEngine engine) throws IOException {
    return new QueryPlanner(
        new FixedStatistics(Files.readAllLines(PLANS.resolve("statistics.txt"))), engine);
  }

  @AfterAll
  static void closeEngine() {
    engine.close();
  }

  @TestFactory
  Stream<DynamicTest> plansAreAsCommitted() {
    SessionState session =
        new SessionState(Login.DEFAULT, "tpch", Settings.DEFAULTS.with("sql_dialect", "mysql"));
    return TPCH.queries().stream()
        .map(
            query ->
                DynamicTest.dynamicTest(
                    query.name(),
                    () -> {
                      PhysicalPlan explained =
                          planner.plan("EXPLAIN " + query.sql(), session, catalog(3, 12));
                      List<String> lines =
                          ((PlanNode.Values) explained.stages().getFirst().root())
                              .rows().stream().map(row -> row.getFirst().toString()).toList();
                      Path file = PLANS.resolve(query.name() + ".plan");
                      if (System.getProperty("plans.rewrite") != null) {
                        Files.write(file, lines);
                      }
                      assertThat(file).hasContent(String.join("\n", lines));
                    }));
  }

  static Catalog catalog(int nodes, int buckets) {
    Map<String, Table> tables = new HashMap<>();
    for (WorkloadTable table : TPCH.tables()) {
      List<TableColumn> columns =
          table.fields().stream()
              .map(
                  field ->
                      new TableColumn(
                          field.name(), field.type(), TableColumn.Kind.ORDINARY, "", ""))
              .toList();
      Distribution distribution =
          table
              .hashKey()
              .<Distribution>map(key -> new Distribution.Hash(List.of(key), buckets))
              .orElse(new Distribution.Broadcast());
      tables.put(
          table.name(),
          new Table(
              tables.size(),
              "tpch",
              table.name(),
              columns,
              "MergeTree",
              "",
              table.primaryKey(),
              distribution));
    }
    return new Catalog(
        1,
        Map.of("tpch", new Database("tpch", tables)),
        Map.of(
            buckets,
            new Placement(
                IntStream.range(0, buckets).mapToObj(bucket -> "node-" + bucket % nodes).toList(),
                1)),
        IntStream.range(0, nodes)
            .boxed()
            .collect(Collectors.toMap(node -> "node-" + node, _ -> "")));
  }

  private static final class FixedStatistics implements Statistics {
    private final Map<String, double[]> figures = new HashMap<>();

    FixedStatistics(List<String> lines) {
      lines.stream()
          .filter(line -> !line.startsWith("#"))
          .map(line -> List.of(line.split(" ")))
          .forEach(
              words ->
                  figures.put(
                      words.getFirst(),
                      words.stream().skip(1).mapToDouble(Double::parseDouble).toArray()));
    }

    @Override
    public TableStatistics of(Table table, Set<String> columns) {
      return new TableStatistics(
          figures.get(table.name())[0],
          columns.stream()
              .filter(figures::containsKey)
              .collect(
                  Collectors.toMap(
                      name -> name,
                      name -> {
                        double[] column = figures.get(name);
                        boolean ranged = column.length > 2;
                        return new TableStatistics.ColumnStatistics(
                            column[0],
                            0,
                            ranged ? column[2] : Double.NaN,
                            ranged ? column[3] : Double.NaN,
                            column[1],
                            Map.of());
                      })));
    }

    @Override
    public long version() {
      return 0;
    }
  }
}
