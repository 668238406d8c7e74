package dev.weft.deploy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Sets;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.bench.kernels.Kernels;
import dev.weft.bench.run.Benchmark;
import dev.weft.bench.run.Chart;
import dev.weft.bench.run.Figures;
import dev.weft.bench.run.Results;
import dev.weft.bench.run.TimedSystem;
import dev.weft.bench.workload.Query;
import dev.weft.bench.workload.Workload;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "bench",
    description =
        "Check Weft's answers against DuckDB's or ClickHouse's, and time it beside its peers.",
    footer = "%nThe exit status is 1 if Weft fails a query or gets one wrong.")
final class BenchCommand implements Callable<Integer> {
  private enum Suite {
    TPCH,
    TPCDS,
    EVENTS,
    SMALL,
    MIXED,
    SCANS,
    DASHBOARD,
    LOOKUPS,
    LOADING,
    LIVE,
    KEYS,
    COLLATIONS,
    IDLE,
    PLANNING,
    HANDOVER,
    KERNELS,
    CHART
  }

  @Parameters(
      paramLabel = "SUITE",
      description = {
        "tpch, tpcds: the benchmarks' queries.",
        "events: product analytics.",
        "small: queries that read next to nothing.",
        "mixed: other queries on TPC-H's tables.",
        "scans: ten queries on lineitem alone.",
        "dashboard: ten joins, with and without two views.",
        "lookups: single rows by their key.",
        "loading: lineitem as Native blocks.",
        "live: small inserts, bulk loads and changes.",
        "keys: loads, upserts and scans with a primary key.",
        "collations: groupings by collated and binary text.",
        "idle: a node with 5,000 tables.",
        "planning: the master alone.",
        "handover: blocks from ClickHouse to Java.",
        "kernels: the workers' loops, by JMH.",
        "chart: prints the times in --json as SVG."
      })
  private Suite suite = Suite.TPCH;

  @Option(
      names = "--scale",
      paramLabel = "S",
      description = "About the gigabytes of raw data. By default 1.")
  private double scale = 1;

  @Option(names = "--json", paramLabel = "FILE", description = "Also write the times there.")
  private @Nullable Path json;

  @Option(
      names = "--systems",
      split = ",",
      paramLabel = "NAME",
      description =
          "Only these, of weft, weft_scan_only, weft_attached, clickhouse_one, clickhouse_sharded, duckdb, weft_one_node, weft_one_node_scan_only and weft_one_thread_scan_only.")
  private List<String> systems = new ArrayList<>();

  @Option(
      names = "--storage",
      paramLabel = "URL",
      description = "As for weft local. It adds the systems weft_warm and weft_cold.")
  private @Nullable String storage;

  @Option(
      names = "--queries",
      split = ",",
      paramLabel = "N",
      description = "Only these, such as 1,9,21.")
  private List<String> queries = new ArrayList<>();

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Keep the loaded data there, and reuse what an earlier run kept.")
  private @Nullable Path folder;

  @Option(
      names = "--port-offset",
      paramLabel = "K",
      description = "As for weft local. By default any that is free.")
  private @Nullable Integer portOffset;

  @Override
  public Integer call() throws IOException {
    if (BenchCommand.class.getResource("/org/duckdb/DuckDBDriver.class") == null) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "A release has no DuckDB to check answers by; run ./weft bench in a checkout");
    }
    if (json != null && !Files.isDirectory(json.toAbsolutePath().resolveSibling("."))) {
      throw new WeftException(ErrorCode.BAD_ARGUMENTS, "The folder of " + json + " does not exist");
    }
    int offset = portOffset == null ? LocalCluster.freePortOffset(Benchmark.NODES) : portOffset;
    try (Workspace workspace = new Workspace(folder)) {
      Figures figures = new Figures(scale, workspace.folder(), offset, System.out);
      return switch (suite) {
        case TPCH -> time(Workload.tpch(scale), workspace, offset);
        case TPCDS -> time(Workload.tpcds(scale), workspace, offset);
        case EVENTS -> time(Workload.events(scale), workspace, offset);
        case SMALL -> time(Workload.small(scale), workspace, offset);
        case MIXED -> time(Workload.mixed(scale), workspace, offset);
        case SCANS -> time(Workload.scans(scale), workspace, offset);
        case DASHBOARD -> report(figures, figures.dashboard());
        case LOOKUPS -> report(figures, figures.lookups());
        case LOADING -> report(figures, figures.loading());
        case LIVE -> report(figures, figures.live());
        case KEYS -> report(figures, figures.keys());
        case COLLATIONS -> report(figures, figures.collations());
        case IDLE -> report(figures, figures.idle());
        case PLANNING -> report(figures, figures.planning());
        case HANDOVER -> report(figures, figures.handover());
        case KERNELS -> report(figures, Kernels.measure());
        case CHART -> chart();
      };
    } catch (SQLException failure) {
      throw new WeftException(
          ErrorCode.ENGINE_ERROR, "The benchmark stopped: " + failure.getMessage(), failure);
    }
  }

  private int time(Workload data, Workspace workspace, int offset)
      throws IOException, SQLException {
    List<Query> chosenQueries =
        queries.isEmpty() ? data.queries() : queries.stream().map(data::query).distinct().toList();
    Set<TimedSystem> chosenSystems =
        systems.isEmpty()
            ? Sets.filter(
                EnumSet.allOf(TimedSystem.class),
                system -> system.isUsualFor(data) && (storage != null || !system.needsStore()))
            : systems.stream().map(TimedSystem::ofKey).collect(Collectors.toSet());
    Results results =
        Benchmark.run(
            data,
            chosenQueries,
            suite == Suite.SMALL ? Benchmark.Method.MEDIAN : Benchmark.Method.BEST,
            chosenSystems,
            workspace.folder(),
            offset,
            Optional.ofNullable(storage),
            System.out);
    if (json != null) {
      results.writeJson(json);
    }
    return results.weftWasRight() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private int report(Figures figures, Map<String, Double> measured) throws IOException {
    figures.print(measured);
    if (json != null) {
      new ObjectMapper().writerWithDefaultPrettyPrinter().writeValue(json.toFile(), measured);
    }
    return ExitCode.OK;
  }

  private int chart() throws IOException {
    if (json == null) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "A chart needs the --json file of an earlier run");
    }
    System.out.println(Chart.of(json));
    return ExitCode.OK;
  }
}
