package dev.weft.ittests.corpus;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** What came of the corpus's queries. Any thread may add to it. */
final class Tally {
  enum Outcome {
    WRONG("Wrong answers"),
    FAILED("Did not run"),
    AS_DUCKDB("Equal to DuckDB's answer, not to the corpus's");

    final String title;

    Outcome(String title) {
      this.title = title;
    }
  }

  private record Entry(Outcome outcome, String kind, String sql, String detail) {}

  private final Queue<String> times = new ConcurrentLinkedQueue<>();
  private final AtomicInteger asCorpus = new AtomicInteger();
  private final Queue<Entry> entries = new ConcurrentLinkedQueue<>();

  void addTimes(Script script, Duration setUp, Duration queries) {
    times.add(
        "%s: set-up %d ms, %d queries %d ms%n"
            .formatted(
                script.name(), setUp.toMillis(), script.questions().size(), queries.toMillis()));
  }

  void addAsCorpus() {
    asCorpus.incrementAndGet();
  }

  void add(Outcome outcome, String kind, String sql, String detail) {
    entries.add(new Entry(outcome, kind, sql, detail));
  }

  int total() {
    return asCorpus.get() + entries.size();
  }

  long count(Outcome outcome) {
    return entries.stream().filter(entry -> entry.outcome == outcome).count();
  }

  String summary() {
    StringBuilder text =
        new StringBuilder(
            "%d queries. Equal to the corpus's answer: %d%n".formatted(total(), asCorpus.get()));
    for (Outcome outcome : Outcome.values()) {
      text.append("%s: %d%n".formatted(outcome.title, count(outcome)));
      byKind(outcome)
          .forEach((kind, alike) -> text.append("%6d  %s%n".formatted(alike.size(), kind)));
    }
    return text.toString();
  }

  /** The summary, the times, then the queries of each kind, the shortest first. */
  String report() {
    StringBuilder text = new StringBuilder(summary());
    times.forEach(text::append);
    for (Outcome outcome : Outcome.values()) {
      byKind(outcome)
          .forEach(
              (kind, alike) -> {
                text.append("%n== %s: %s%n".formatted(outcome.title, kind));
                alike.forEach(
                    entry -> text.append("%s;%n  -- %s%n".formatted(entry.sql, entry.detail)));
              });
    }
    return text.toString();
  }

  private Map<String, List<Entry>> byKind(Outcome outcome) {
    return entries.stream()
        .filter(entry -> entry.outcome == outcome)
        .sorted(Comparator.comparingInt(entry -> entry.sql.length()))
        .collect(Collectors.groupingBy(Entry::kind, TreeMap::new, Collectors.toList()));
  }
}
