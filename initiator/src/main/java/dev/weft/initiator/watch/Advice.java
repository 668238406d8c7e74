package dev.weft.initiator.watch;

import com.google.errorprone.annotations.FormatMethod;
import dev.weft.plan.message.QueryProfile;
import dev.weft.plan.physical.Caption;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** A tuning hint for a query, as the console shows it. */
public record Advice(Kind kind, int stage, String text) {
  public enum Kind {
    SPILL,
    SKEW,
    SHUFFLE,
    ESTIMATE
  }

  /** Fewer rows take a few milliseconds, however they are distributed. */
  private static final long NOTABLE_ROWS = 100_000;

  private static final double SKEWED = 1.8;
  private static final int MISJUDGED = 100;

  /** Only a spill is certain before the query has finished. */
  public static List<Advice> on(QueryProfile query) {
    boolean finished = query.state() == QueryProfile.State.FINISHED;
    return query.stages().stream()
        .flatMap(
            stage ->
                finished
                    ? Stream.of(spill(stage), skew(stage), shuffle(stage), estimate(stage))
                    : Stream.of(spill(stage)))
        .flatMap(Optional::stream)
        .sorted(Comparator.comparing(Advice::kind))
        .toList();
  }

  private static Optional<Advice> spill(QueryProfile.Stage stage) {
    long bytes = stage.sumOfOperators(QueryProfile.Operator::spilledBytes);
    return bytes == 0
        ? Optional.empty()
        : say(
            Kind.SPILL,
            stage,
            "%,d KiB went to disk. Raise max_memory_usage, the resource group's memory or the nodes' query_memory, or select fewer columns.",
            Math.ceilDiv(bytes, 1024));
  }

  private static Optional<Advice> skew(QueryProfile.Stage stage) {
    ToLongFunction<QueryProfile.Task> rows = task -> task.rowsScanned() + task.rowsReceived();
    long all = stage.sum(rows);
    return stage.tasks().stream()
        .max(Comparator.comparingLong(rows))
        .filter(
            task ->
                rows.applyAsLong(task)
                    >= Math.max(NOTABLE_ROWS, SKEWED * all / stage.tasks().size()))
        .flatMap(
            task ->
                say(
                    Kind.SKEW,
                    stage,
                    "%s had %d%% of the rows, among %d nodes. %s",
                    task.node(),
                    100 * rows.applyAsLong(task) / all,
                    stage.tasks().size(),
                    task.rowsScanned() > task.rowsReceived()
                        ? "Distribute the table by a key with more values, evenly spread."
                        : "A few values of the join or group key are frequent; filter out any that stand for no value."));
  }

  private static Optional<Advice> shuffle(QueryProfile.Stage stage) {
    long rows = stage.sum(QueryProfile.Task::rowsSent);
    Caption.Shuffle shuffle = stage.shuffle();
    return shuffle == null || rows < NOTABLE_ROWS || stage.sum(QueryProfile.Task::bytesSent) == 0
        ? Optional.empty()
        : say(
            Kind.SHUFFLE,
            stage,
            "%,d rows were shuffled. If most queries use %s this way, distribution = 'hash(%s)' would keep them on their nodes.",
            rows,
            shuffle.table(),
            String.join(", ", shuffle.columns()));
  }

  /** Fewer rows than estimated are usual under a LIMIT or a runtime filter, and do no harm. */
  private static Optional<Advice> estimate(QueryProfile.Stage stage) {
    return stage.operators().reversed().stream()
        .filter(operator -> !operator.text().matches("(?s)(Receive|Merge|Rows) .*"))
        .filter(
            operator ->
                operator.rows() >= NOTABLE_ROWS
                    && operator.rows() / MISJUDGED > operator.estimatedRows())
        .findFirst()
        .flatMap(
            operator ->
                say(
                    Kind.ESTIMATE,
                    stage,
                    "An operator gave %,d rows where %,d were expected, so another join order may be quicker. ANALYZE TABLE renews the statistics.",
                    operator.rows(),
                    operator.estimatedRows()));
  }

  @FormatMethod
  private static Optional<Advice> say(
      Kind kind, QueryProfile.Stage stage, String format, Object... values) {
    return Optional.of(new Advice(kind, stage.id(), String.format(Locale.ROOT, format, values)));
  }
}
