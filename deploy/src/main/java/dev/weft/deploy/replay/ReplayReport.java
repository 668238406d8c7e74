package dev.weft.deploy.replay;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a replay found, in words, for the terminal and for the page.
 *
 * @param shapes how many there were, of which the outcomes are of the costliest
 */
public record ReplayReport(String cluster, int shapes, List<Outcome> outcomes) {
  private static final String COLUMNS = "%3s %8s %10s %9s  %-12s  %s";
  public static final String HEADING =
      COLUMNS.formatted("#", "Runs", "ClickHouse", "Weft", "Result", "Query");

  private static final int SHOWN_QUERY = 70;
  private static final int SHOWN_DETAIL = 300;
  private static final int MOST_KEYS = 5;

  /** A shape's line in the terminal, and one more for any detail. */
  public static String lines(int number, Outcome outcome) {
    return COLUMNS.formatted(
            number,
            outcome.shape().runs(),
            seconds(outcome.onClickHouse()),
            seconds(outcome.onWeft()),
            outcome.verdict().label,
            Ascii.truncate(printable(outcome.shape().example().sql()), SHOWN_QUERY, "..."))
        + (outcome.detail().isEmpty()
            ? ""
            : "\n      " + Ascii.truncate(printable(outcome.detail()), SHOWN_DETAIL, "..."));
  }

  /** A text on one line, without the characters that would steer a terminal. */
  public static String printable(String text) {
    return text.replaceAll("[\\s\\p{Cc}\\p{Cf}]+", " ").strip();
  }

  static String seconds(@Nullable Duration time) {
    return time == null ? "" : String.format(Locale.ROOT, "%.3f s", (double) time.toNanos() / 1e9);
  }

  public List<String> summary() {
    Map<Outcome.Verdict, Long> counts =
        outcomes.stream()
            .collect(Collectors.groupingBy(Outcome::verdict, TreeMap::new, Collectors.counting()));
    String verdicts =
        counts.entrySet().stream()
            .map(count -> count.getKey().label + " " + count.getValue())
            .collect(
                Collectors.joining(
                    ", ",
                    "The costliest %d of %d shapes: ".formatted(outcomes.size(), shapes),
                    "."));
    List<Outcome> timed =
        outcomes.stream()
            .filter(
                outcome ->
                    outcome.onClickHouse() != null
                        && outcome.onWeft() != null
                        && !outcome.verdict().isFault())
            .toList();
    double theirs = weighted(timed, Outcome::onClickHouse);
    double ours = weighted(timed, Outcome::onWeft);
    return timed.isEmpty()
        ? List.of(verdicts)
        : List.of(
            verdicts,
            String.format(
                Locale.ROOT,
                "Weighted by their runs, the %d that ran on both take %.1f s on ClickHouse and %.1f s on Weft: %.2f times as long.",
                timed.size(),
                theirs,
                ours,
                ours / theirs));
  }

  private static double weighted(
      List<Outcome> outcomes, Function<Outcome, @Nullable Duration> time) {
    return outcomes.stream()
        .mapToDouble(
            outcome ->
                (double) outcome.shape().runs()
                    * (double) requireNonNull(time.apply(outcome)).toNanos()
                    / 1e9)
        .sum();
  }

  /** The keys that would avoid the largest shuffles, weighted by their shapes' runs. */
  public List<String> advice() {
    Map<Map.Entry<String, List<String>>, Double> bytes = new HashMap<>();
    outcomes.forEach(
        outcome ->
            outcome
                .shuffles()
                .forEach(
                    shuffle ->
                        bytes.merge(
                            Map.entry(shuffle.table(), shuffle.columns()),
                            (double) shuffle.bytes() * (double) outcome.shape().runs(),
                            Double::sum)));
    return bytes.entrySet().stream()
        .filter(key -> key.getValue() > 0)
        .sorted(Map.Entry.<Map.Entry<String, List<String>>, Double>comparingByValue().reversed())
        .limit(MOST_KEYS)
        .map(
            key ->
                String.format(
                    Locale.ROOT,
                    "Sharding %1$s by %2$s would avoid shuffling %3$,.1f MB. If that is its key already, run ANALYZE TABLE %1$s through Weft.",
                    key.getKey().getKey(),
                    String.join(", ", key.getKey().getValue()),
                    key.getValue() / 1e6))
        .toList();
  }
}
