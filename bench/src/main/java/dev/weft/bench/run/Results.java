package dev.weft.bench.run;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import dev.weft.bench.workload.Query;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The times of a run. A query that failed or was wrong has none. */
public final class Results {
  private static final double LONG_SECONDS = 0.1;

  private final List<TimedSystem> systems;
  private final Map<String, Map<TimedSystem, Double>> seconds = new LinkedHashMap<>();
  private final Map<String, Long> shuffled = new LinkedHashMap<>();
  private final Set<String> heldOut = new HashSet<>();
  private final List<String> problems = new ArrayList<>();

  Results(List<TimedSystem> systems) {
    this.systems = systems;
  }

  String header() {
    return line("query", TimedSystem::key);
  }

  /** Records a query, and gives its row of the table. Each system has a time or a problem. */
  String add(Query run, Map<TimedSystem, Double> times, Map<TimedSystem, Problem> failures) {
    String query = run.name();
    if (run.isHeldOut()) {
      heldOut.add(query);
    }
    seconds.put(query, times);
    failures.forEach(
        (system, problem) ->
            problems.add(
                "%s on %s %s: %s"
                    .formatted(query, system.key(), problem.kind(), problem.detail())));
    return line(
        query,
        system ->
            times.containsKey(system)
                ? figure(times.get(system))
                : requireNonNull(failures.get(system)).kind());
  }

  void addShuffled(String query, long bytes) {
    shuffled.put(query, bytes);
  }

  /** Why a query has no time: its kind is {@code failed} or {@code wrong}. */
  record Problem(String kind, String detail) {}

  /** Whether Weft, where it ran, got every query right. */
  public boolean weftWasRight() {
    return systems.stream()
        .filter(system -> !system.isClickHouse() && system != TimedSystem.DUCKDB)
        .allMatch(system -> times(system, system).length == seconds.size());
  }

  /**
   * The totals, the ratios of each system to its rival and of the first to all peers, and the
   * problems.
   */
  List<String> summary() {
    List<String> lines = new ArrayList<>();
    lines.add(line("right", system -> times(system, system).length + "/" + seconds.size()));
    lines.add(line("total", system -> figure(total(times(system, system)))));
    lines.add(line("geomean", system -> figure(geometricMean(times(system, system)))));
    lines.add("");
    for (TimedSystem system : systems) {
      for (TimedSystem other : systems) {
        if (system.rival().equals(Optional.of(other))
            || (system == systems.getFirst()
                && (other.isClickHouse() || other == TimedSystem.DUCKDB)
                && other != system)) {
          lines.addAll(comparison(system, other));
        }
      }
    }
    if (!shuffled.isEmpty()) {
      lines.add(
          String.format(
              Locale.ROOT,
              "weft shuffled %.1f MB",
              shuffled.values().stream().mapToLong(Long::longValue).sum() / 1e6));
    }
    lines.addAll(problems);
    return lines;
  }

  private List<String> comparison(TimedSystem first, TimedSystem other) {
    Map<String, Map<TimedSystem, Double>> both =
        Maps.filterValues(seconds, times -> times.containsKey(first) && times.containsKey(other));
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s / %s: %s that both got right"
            .formatted(first.key(), other.key(), ratio(both, first, other)));
    if (!heldOut.isEmpty()) {
      lines.add(
          "  "
              + ratio(Maps.filterKeys(both, heldOut::contains), first, other)
              + " that are held out");
    }
    Map<String, Double> ratios =
        Maps.transformValues(
            Maps.filterValues(both, times -> requireNonNull(times.get(other)) > LONG_SECONDS),
            times -> requireNonNull(times.get(first)) / requireNonNull(times.get(other)));
    ratios.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .ifPresent(
            worst ->
                lines.add(
                    "  at worst %s, on %s, of those that take %s over 100 ms"
                        .formatted(figure(worst.getValue()), worst.getKey(), other.key())));
    return lines;
  }

  private static String ratio(
      Map<String, Map<TimedSystem, Double>> queries, TimedSystem first, TimedSystem other) {
    double[] ours =
        queries.values().stream().mapToDouble(times -> requireNonNull(times.get(first))).toArray();
    double[] theirs =
        queries.values().stream().mapToDouble(times -> requireNonNull(times.get(other))).toArray();
    return "total %s, geometric mean %s, over the %s queries"
        .formatted(
            figure(total(ours) / total(theirs)),
            figure(geometricMean(ours) / geometricMean(theirs)),
            ours.length);
  }

  public void writeJson(Path file) throws IOException {
    Map<String, Object> byQuery = new LinkedHashMap<>();
    seconds.forEach(
        (query, times) -> {
          Map<String, @Nullable Double> bySystem = new LinkedHashMap<>();
          systems.forEach(system -> bySystem.put(system.key(), times.get(system)));
          byQuery.put(query, bySystem);
        });
    Map<String, Object> document = new LinkedHashMap<>();
    document.put("queries", seconds.size());
    document.put("correct", times(TimedSystem.WEFT, TimedSystem.WEFT).length);
    document.put("seconds", byQuery);
    document.put("shuffled_bytes", shuffled);
    new ObjectMapper().writerWithDefaultPrettyPrinter().writeValue(file.toFile(), document);
  }

  /** A system's times for the queries that the other also got right. */
  private double[] times(TimedSystem system, TimedSystem other) {
    return seconds.values().stream()
        .filter(times -> times.containsKey(other))
        .map(times -> times.get(system))
        .filter(Objects::nonNull)
        .mapToDouble(Double::doubleValue)
        .toArray();
  }

  private static double total(double[] times) {
    return times.length == 0 ? Double.NaN : Arrays.stream(times).sum();
  }

  private static double geometricMean(double[] times) {
    return Math.exp(Arrays.stream(times).map(Math::log).average().orElse(Double.NaN));
  }

  static String figure(double number) {
    return Double.isNaN(number)
        ? "-"
        : String.format(Locale.ROOT, number < 0.1 ? "%.4f" : "%.3f", number);
  }

  private String line(String label, Function<TimedSystem, String> cell) {
    return systems.stream()
        .map(
            system ->
                Strings.padStart(cell.apply(system), Math.max(10, system.key().length() + 2), ' '))
        .collect(Collectors.joining("", Strings.padEnd(label, 8, ' '), ""));
  }
}
