package dev.weft.initiator.watch;

import com.google.errorprone.annotations.FormatMethod;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.plan.message.QueryProfile;
import dev.weft.plan.physical.Caption;
import dev.weft.plan.settings.Settings;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds what would make a query faster.
 *
 * @param buckets gives those of the tables that the user may read. It is asked only about a skewed
 *     scan
 */
public record Adviser(
    QueryProfile query, Catalog catalog, Supplier<List<Overview.Bucket>> buckets) {
  /** Fewer rows take a few milliseconds, however they are distributed. */
  private static final long NOTABLE_ROWS = 100_000;

  private static final double SKEWED = 1.8;
  private static final int MISJUDGED = 100;

  /**
   * The counts of a query that has not finished are too low by any amount, so they show no skew.
   */
  public List<Advice> advice() {
    boolean finished = query.state() == QueryProfile.State.FINISHED;
    return query.stages().stream()
        .flatMap(
            stage ->
                Stream.of(
                    spill(stage),
                    finished ? skew(stage) : Optional.<Advice>empty(),
                    shuffle(stage),
                    estimate(stage)))
        .flatMap(Optional::stream)
        .sorted(Comparator.comparing(Advice::kind))
        .toList();
  }

  private Optional<Advice> spill(QueryProfile.Stage stage) {
    long bytes = stage.sumOfOperators(QueryProfile.Operator::spilledBytes);
    if (bytes == 0) {
      return Optional.empty();
    }
    Settings settings = new Settings(query.settings());
    String spilled = text("%,d KiB went to disk", Math.ceilDiv(bytes, 1024));
    long limit = settings.get(Settings.MAX_MEMORY_USAGE);
    if (settings.get(Settings.FORCE_SPILL)) {
      return say(
          Advice.Kind.SPILL,
          stage,
          spilled + ", since mpp_force_spill is on.",
          "SET mpp_force_spill = 0");
    }
    return limit > 0
        ? say(
            Advice.Kind.SPILL,
            stage,
            spilled + text(", under a max_memory_usage of %,d KiB.", limit / 1024),
            "SET max_memory_usage = 0")
        : say(
            Advice.Kind.SPILL,
            stage,
            spilled
                + ". Select fewer columns, or raise the resource group's memory or the nodes' query_memory.",
            "");
  }

  private Optional<Advice> skew(QueryProfile.Stage stage) {
    ToLongFunction<QueryProfile.Task> rows = task -> task.rowsScanned() + task.rowsReceived();
    long all = stage.sum(rows);
    return stage.tasks().stream()
        .max(Comparator.comparingLong(rows))
        .filter(
            task ->
                rows.applyAsLong(task)
                    >= Math.max(NOTABLE_ROWS, SKEWED * all / stage.tasks().size()))
        .flatMap(
            task -> {
              String finding =
                  text(
                      "%s had %d%% of the rows, among %d nodes. ",
                      task.node(), 100 * rows.applyAsLong(task) / all, stage.tasks().size());
              return task.rowsScanned() > task.rowsReceived()
                  ? unevenTable(stage, task.node())
                      .flatMap(
                          table ->
                              say(
                                  Advice.Kind.SKEW,
                                  stage,
                                  finding
                                      + table.shownName()
                                      + " is distributed by a key with few or frequent values. "
                                      + (table.mayMergeRows()
                                          ? "Hash it by more columns of its sorting key."
                                          : "Hash it by one with more values; or, if no join needs its key, spread it at random."),
                                  table.mayMergeRows()
                                      ? ""
                                      : redistribution(table.database(), table.name(), "random")))
                  : say(
                      Advice.Kind.SKEW,
                      stage,
                      finding
                          + "A few values of the join or group key are frequent; filter out any that stand for no value.",
                      "");
            });
  }

  /**
   * A table of the stage that lies mostly on this node. Without one, the query's filter chose that
   * node's rows.
   */
  private Optional<Table> unevenTable(QueryProfile.Stage stage, String node) {
    List<Overview.Bucket> known = buckets.get();
    return catalog.tables().stream()
        .filter(
            table ->
                !table.distribution().columns().isEmpty()
                    && stage.tables().contains(SqlText.qualified(table.database(), table.name())))
        .filter(
            table -> {
              long all = 0;
              long here = 0;
              for (Overview.Bucket bucket : known) {
                if (bucket.size() != null
                    && bucket.database().equals(table.database())
                    && bucket.table().equals(table.name())) {
                  all += bucket.size().rows();
                  here += bucket.node().equals(node) ? bucket.size().rows() : 0;
                }
              }
              return here >= Math.max(NOTABLE_ROWS, SKEWED * all / stage.tasks().size());
            })
        .findFirst();
  }

  private Optional<Advice> shuffle(QueryProfile.Stage stage) {
    long rows = stage.sum(QueryProfile.Task::rowsSent);
    Caption.Shuffle shuffle = stage.shuffle();
    if (shuffle == null || rows < NOTABLE_ROWS || stage.sum(QueryProfile.Task::bytesSent) == 0) {
      return Optional.empty();
    }
    return say(
        Advice.Kind.SHUFFLE,
        stage,
        text(
            "%,d rows were shuffled. If most queries join or group %s.%s by %s, that distribution keeps them on their nodes.",
            rows, shuffle.database(), shuffle.table(), String.join(", ", shuffle.columns())),
        // No statement shards an attached table anew.
        catalog.tables().stream()
                .noneMatch(
                    table ->
                        table.hasBuckets()
                            && table.database().equals(shuffle.database())
                            && table.name().equals(shuffle.table()))
            ? ""
            : redistribution(
                shuffle.database(),
                shuffle.table(),
                shuffle.columns().stream()
                    .map(SqlText::identifier)
                    .collect(Collectors.joining(", ", "hash(", ")"))));
  }

  private static String redistribution(String database, String table, String distribution) {
    return "ALTER TABLE "
        + SqlText.qualified(database, table)
        + " MODIFY SETTING distribution = "
        + SqlText.string(distribution);
  }

  /**
   * Fewer rows than estimated are usual under a LIMIT or a runtime filter, and do no harm. Nor do
   * more in a query without a join.
   */
  private Optional<Advice> estimate(QueryProfile.Stage stage) {
    List<String> tables =
        query.stages().stream()
            .flatMap(each -> each.tables().stream())
            .distinct()
            .sorted()
            .toList();
    return stage.operators().reversed().stream()
        .filter(
            operator -> tables.size() > 1 && !operator.text().matches("(?s)(Receive|Merge|Rows).*"))
        .filter(
            operator ->
                operator.rows() >= NOTABLE_ROWS
                    && operator.rows() / MISJUDGED > operator.estimatedRows())
        .findFirst()
        .flatMap(
            operator ->
                say(
                    Advice.Kind.ESTIMATE,
                    stage,
                    text(
                        "An operator gave %,d rows where %,d were expected. If the statistics are stale, new ones may give a better join order.",
                        operator.rows(), operator.estimatedRows()),
                    "ANALYZE TABLE " + String.join(", ", tables)));
  }

  @FormatMethod
  private static String text(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }

  private static Optional<Advice> say(
      Advice.Kind kind, QueryProfile.Stage stage, String text, String statement) {
    return Optional.of(new Advice(kind, stage.id(), text, statement));
  }
}
