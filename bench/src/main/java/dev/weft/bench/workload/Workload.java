package dev.weft.bench.workload;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.nio.file.Path;
import java.util.List;

/**
 * A benchmark at one scale: its database's name, its tables and its queries.
 *
 * @param tables those whose rows Java generates. Their queries are in MySQL's dialect, and DuckDB
 *     gives the right answers
 * @param declared those that SQL fills. Their queries are in ClickHouse's dialect, and one
 *     ClickHouse gives the right answers
 */
public record Workload(
    String name,
    double scale,
    List<WorkloadTable> tables,
    List<DeclaredTable> declared,
    List<Query> queries) {
  public Workload(String name, double scale, List<WorkloadTable> tables, List<Query> queries) {
    this(name, scale, tables, List.of(), queries);
  }

  public static Workload events(double scale) {
    return new Workload(
        "events", checked(scale), List.of(), EventTables.at(scale), Query.listedIn("events"));
  }

  /** The tables of {@link #events}, with queries that read next to nothing. */
  public static Workload small(double scale) {
    return new Workload(
        "events", checked(scale), List.of(), EventTables.at(scale), Query.listedIn("small"));
  }

  /** TPC-H's tables, with other joins, groupings and windows. */
  public static Workload mixed(double scale) {
    return new Workload("tpch", checked(scale), Tpch.tables(scale), Query.listedIn("mixed"));
  }

  /** TPC-H's tables, with ten joins that {@link #dashboardViews} can answer. */
  public static Workload dashboard(double scale) {
    return new Workload("tpch", checked(scale), Tpch.tables(scale), Query.listedIn("dashboard"));
  }

  /** Each makes the view whose name is {@code dashboard_} and its own. */
  public static List<Query> dashboardViews() {
    return Query.listedIn("dashboard-views");
  }

  public boolean isInClickHouseDialect() {
    return !declared.isEmpty();
  }

  public static Workload tpch(double scale) {
    return new Workload("tpch", checked(scale), Tpch.tables(scale), Tpch.queries());
  }

  /** TPC-H's tables, with ten queries on {@code lineitem} alone. */
  public static Workload scans(double scale) {
    return new Workload("tpch", checked(scale), Tpch.tables(scale), LineitemScans.queries());
  }

  public WorkloadTable table(String wanted) {
    return tables.stream().filter(table -> table.name().equals(wanted)).findFirst().orElseThrow();
  }

  public static Workload tpcds(double scale) {
    return new Workload("tpcds", checked(scale), Tpcds.tables(scale), Tpcds.queries());
  }

  private static double checked(double scale) {
    if (!(scale >= 0.01 && scale <= 100_000)) {
      throw new WeftException(ErrorCode.BAD_ARGUMENTS, "The scale must be from 0.01 to 100000");
    }
    return scale;
  }

  /** The query called {@code q01}, {@code q1} or {@code 1}. */
  public Query query(String wanted) {
    String number = wanted.replaceFirst("^q?0*", "");
    return queries.stream()
        .filter(query -> query.name().replaceFirst("^q0*", "").equals(number))
        .findFirst()
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.BAD_ARGUMENTS,
                    "%s has no query %s; it has %s"
                        .formatted(name, wanted, queries.stream().map(Query::name).toList())));
  }

  /** The same rows, generated only once: into Native files in the folder, when first read. */
  public Workload storedIn(Path folder) {
    List<WorkloadTable> stored =
        tables.stream()
            .map(
                table ->
                    new WorkloadTable(
                        table.name(),
                        table.fields(),
                        table.primaryKey(),
                        table.hashKey(),
                        table.estimatedRows(),
                        new StoredBlocks(table, folder.resolve(table.name() + ".native"))))
            .toList();
    return new Workload(name, scale, stored, declared, queries);
  }
}
