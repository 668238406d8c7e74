package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import com.google.common.collect.TreeMultiset;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.Mode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Clients that insert, query and run DDL through any node, and hold every answer against what they
 * know themselves. A batch is the rows (batch, n) for n below {@link #ROWS}.
 */
final class Traffic implements AutoCloseable {
  private static final List<Mode> MODES = List.of(Mode.values());
  private static final int ROWS = 40;
  private static final int STREAM_PAUSE_MILLIS = 40;

  /**
   * All clients but the stream of inserts rest for as long as their last step took, up to this.
   * Otherwise they starve a small machine, where a change then takes a minute.
   */
  private static final Duration MOST_REST = Duration.ofSeconds(3);

  private static final int FIXED_ROWS = 30_000;
  private static final String JOIN =
      "SELECT count(*), sum(a.n) FROM chaos.fixed a JOIN chaos.fixed b ON a.n = b.twice";

  /** The even numbers below the count of rows. */
  private static final String JOINED =
      FIXED_ROWS / 2 + "\t" + (long) (FIXED_ROWS / 2) * (FIXED_ROWS / 2 - 1);

  private static final String BATCHES =
      "SELECT batch, count(*), sum(n) FROM (SELECT batch, n FROM chaos.facts UNION ALL SELECT batch, n FROM chaos.copies) t GROUP BY batch";

  private static final List<String> ALTERATIONS =
      List.of(
          "MODIFY SETTING distribution = 'hash(batch)', buckets = 3",
          "ADD COLUMN IF NOT EXISTS extra Int8",
          "MODIFY SETTING distribution = 'hash(n)', buckets = 6",
          "DROP COLUMN IF EXISTS extra");

  private final Fleet fleet;
  private final boolean atomic;
  private final int nodes;
  private final Set<String> failures = ConcurrentHashMap.newKeySet();
  private final AtomicInteger numbers = new AtomicInteger();
  private final Set<Integer> acknowledged = ConcurrentHashMap.newKeySet();
  private final Set<Integer> refused = ConcurrentHashMap.newKeySet();

  /** The batches for which a DELETE was sent, and those for which it was acknowledged. */
  private final Set<Integer> doomed = ConcurrentHashMap.newKeySet();

  private final Set<Integer> deleted = ConcurrentHashMap.newKeySet();
  private final AtomicInteger alterations = new AtomicInteger();

  /** Whether each table must exist; one is absent while that is not known. */
  private final Map<String, Boolean> tables = new ConcurrentHashMap<>();

  private final Multiset<String> outcomes = ConcurrentHashMultiset.create();
  private final List<CompletableFuture<?>> clients = new ArrayList<>();
  private volatile boolean stopped;

  /**
   * @param atomic whether an INSERT is all or nothing, as only embedded nodes promise
   * @param nodes the clients use the first so many
   */
  Traffic(Fleet fleet, boolean atomic, int nodes, long seed) {
    this.nodes = nodes;
    this.fleet = fleet;
    this.atomic = atomic;
    fleet.run(0, "CREATE DATABASE chaos");
    fleet.run(
        0,
        "CREATE TABLE chaos.facts (batch Int32, n Int32) ENGINE = MergeTree ORDER BY n SETTINGS distribution = 'hash(n)'"
            + (atomic ? ", buckets = 6" : ""));
    fleet.run(
        0,
        "CREATE TABLE chaos.copies (batch Int32, n Int32) ENGINE = MergeTree ORDER BY n SETTINGS distribution = 'broadcast'");
    fleet.run(
        0,
        "CREATE TABLE chaos.fixed (n Int64, twice Int64) ENGINE = MergeTree ORDER BY n SETTINGS distribution = 'hash(n)'");
    fleet.run(
        0,
        IntStream.range(0, FIXED_ROWS)
            .mapToObj(n -> n + "," + 2 * n)
            .collect(Collectors.joining("\n", "INSERT INTO chaos.fixed FORMAT CSV\n", "")));
    Stream.<Consumer<Random>>of(this::insert, this::insert, this::count, this::join, this::define)
        .forEach(step -> start(step, 300, seed));
  }

  /**
   * Adds a materialized view, a stream of small inserts, deletes, and redistributions and other
   * changes of the table that they go to.
   */
  void changeTables(long seed) {
    assertThat(
            fleet
                .ask(
                    0,
                    "use_mpp_engine=1",
                    "CREATE MATERIALIZED VIEW chaos.totals ENGINE = SummingMergeTree ORDER BY batch POPULATE AS SELECT batch, count() AS rows FROM chaos.facts GROUP BY batch")
                .text())
        .isEmpty();
    start(this::compareView, 500, seed);
    start(this::insert, STREAM_PAUSE_MILLIS, seed);
    start(this::delete, 1_500, seed);
    start(this::alter, 3_000, seed);
  }

  private void start(Consumer<Random> step, int mostPauseMillis, long seed) {
    Random random = new Random(seed + clients.size());
    clients.add(
        CompletableFuture.runAsync(
            () -> {
              while (!stopped) {
                Stopwatch time = Stopwatch.createStarted();
                step.accept(random);
                Duration rest =
                    mostPauseMillis == STREAM_PAUSE_MILLIS
                        ? Duration.ZERO
                        : Comparators.min(time.elapsed(), MOST_REST);
                Uninterruptibles.sleepUninterruptibly(
                    rest.plusMillis(random.nextInt(mostPauseMillis)));
              }
            },
            work -> Thread.ofPlatform().daemon().start(work)));
  }

  /** A DELETE does not reach the view. */
  private void compareView(Random random) {
    Fleet.Answer answer =
        note(
            "query",
            fleet.ask(
                random.nextInt(nodes),
                "SELECT batch FROM (SELECT batch, 1 AS share FROM chaos.facts UNION ALL SELECT batch, -CAST(`rows` AS Int32) FROM chaos.totals) t GROUP BY batch HAVING sum(share) <> 0"));
    if (answer.isGood()) {
      assertThat(answer.text().lines().map(Integer::valueOf))
          .as("batches on which the table and its view disagree")
          .isSubsetOf(Set.copyOf(doomed));
    }
  }

  private void delete(Random random) {
    int batch = 1 + random.nextInt(numbers.get() + 1);
    if (acknowledged.contains(batch)
        && doomed.add(batch)
        && note(
                "DELETE",
                fleet.ask(
                    random.nextInt(nodes),
                    "DELETE FROM " + tableOf(batch) + " WHERE batch = " + batch))
            .isGood()) {
      deleted.add(batch);
    }
  }

  private void alter(Random random) {
    String commands = ALTERATIONS.get(alterations.get() % ALTERATIONS.size());
    if (note(
            commands.startsWith("MODIFY") ? "redistribution" : "ALTER",
            fleet.ask(random.nextInt(nodes), "ALTER TABLE chaos.facts " + commands))
        .isGood()) {
      alterations.incrementAndGet();
    }
  }

  private String tableOf(int batch) {
    return atomic && batch % 4 == 0 ? "chaos.copies" : "chaos.facts";
  }

  /**
   * Half of the inserts have a token, and are sent again until one is acknowledged, and then once
   * more.
   */
  private void insert(Random random) {
    int batch = numbers.incrementAndGet();
    String sql =
        IntStream.range(0, ROWS)
            .mapToObj(n -> "(" + batch + "," + n + ")")
            .collect(
                Collectors.joining(
                    ",", "INSERT INTO " + tableOf(batch) + " (batch, n) VALUES ", ""));
    if (atomic && random.nextBoolean()) {
      for (int good = 0; good < 2 && !stopped; ) {
        if (note(
                "insert",
                fleet.ask(
                    random.nextInt(nodes),
                    "use_mpp_engine=1&sql_dialect=standard&insert_deduplication_token=" + batch,
                    sql))
            .isGood()) {
          acknowledged.add(batch);
          good++;
        } else {
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(200));
        }
      }
      return;
    }
    Fleet.Answer answer = note("insert", fleet.ask(random.nextInt(nodes), sql));
    if (answer.isGood()) {
      acknowledged.add(batch);
    } else if (atomic
        && answer.status() != 0
        && !answer.text().contains("UNKNOWN_STATUS_OF_INSERT")) {
      refused.add(batch);
    }
  }

  private void count(Random random) {
    Set<Integer> before = Set.copyOf(acknowledged);
    Set<Integer> gone = Set.copyOf(deleted);
    Fleet.Answer answer =
        note(
            "query",
            fleet.ask(
                random.nextInt(nodes), MODES.get(random.nextInt(MODES.size())).query(), BATCHES));
    if (answer.isGood()) {
      assertThat(Sets.intersection(checkBatches(answer.text(), before), gone))
          .as("deleted batches that are there")
          .isEmpty();
    }
  }

  /** Gives the batches that are there. */
  @CanIgnoreReturnValue
  private Set<Integer> checkBatches(String text, Set<Integer> acknowledgedBefore) {
    Map<Integer, String> seen = new HashMap<>();
    text.lines()
        .map(line -> line.split("\t", 2))
        .forEach(row -> assertThat(seen.put(Integer.valueOf(row[0]), row[1])).isNull());
    assertThat(Sets.difference(acknowledgedBefore, Sets.union(seen.keySet(), doomed)))
        .as("acknowledged batches that are lost")
        .isEmpty();
    assertThat(Sets.intersection(refused, seen.keySet()))
        .as("failed batches that are there")
        .isEmpty();
    assertThat(
            Maps.filterEntries(
                seen,
                batch ->
                    (atomic || acknowledgedBefore.contains(batch.getKey()))
                        && !batch.getValue().equals(ROWS + "\t" + ROWS * (ROWS - 1) / 2)))
        .as("batches that are there in part, or twice")
        .isEmpty();
    return seen.keySet();
  }

  private void join(Random random) {
    Fleet.Answer answer = note("query", fleet.ask(random.nextInt(nodes), JOIN));
    if (answer.isGood()) {
      assertThat(answer.text()).isEqualTo(JOINED);
    }
  }

  private void define(Random random) {
    List<String> existing = List.copyOf(Maps.filterValues(tables, exists -> exists).keySet());
    boolean creating = existing.size() < 3;
    String table =
        creating
            ? "made_" + numbers.incrementAndGet()
            : existing.get(random.nextInt(existing.size()));
    tables.remove(table);
    String sql =
        creating
            ? "CREATE TABLE chaos."
                + table
                + " (n Int32) ENGINE = MergeTree ORDER BY n"
                + (atomic ? " SETTINGS buckets = 3" : "")
            : "DROP TABLE chaos." + table;
    if (note("DDL", fleet.ask(random.nextInt(nodes), sql)).isGood()) {
      tables.put(table, creating);
    }
    Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(300));
  }

  private Fleet.Answer note(String kind, Fleet.Answer answer) {
    assertThat(answer.text()).doesNotContain("LOGICAL_ERROR");
    if (!answer.isGood()) {
      failures.add(answer.text());
    }
    outcomes.add(kind + (answer.isGood() ? " succeeded" : " failed"));
    return answer;
  }

  Set<String> failures() {
    return failures;
  }

  /** Whether a node answers now, and then with every batch that has been acknowledged. */
  boolean isServedBy(int node) {
    Set<Integer> before = Set.copyOf(acknowledged);
    Fleet.Answer answer = fleet.ask(node, BATCHES);
    if (answer.isGood()) {
      checkBatches(answer.text(), before);
    }
    return answer.isGood();
  }

  /** The same for every table. */
  boolean isAllServedBy(int node) {
    Fleet.Answer joined = fleet.ask(node, JOIN);
    if (joined.isGood()) {
      assertThat(joined.text()).isEqualTo(JOINED);
    }
    return isServedBy(node) && joined.isGood();
  }

  /** Fails if they stop, and not if they are slow. */
  void awaitInserts(int count) throws Exception {
    int first = acknowledged.size();
    for (int more = 1; more <= count; more++) {
      int wanted = first + more;
      Eventually.until(
          "inserts succeed",
          () -> {
            check();
            return acknowledged.size() >= wanted;
          });
    }
  }

  /** Throws what any client has found. */
  void check() {
    clients.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
  }

  /**
   * Stops the clients and, with every process up, checks that all nodes tell the same truth. Gives
   * what the clients met.
   */
  Multiset<String> finish() throws Exception {
    close();
    Set<String> listings = new HashSet<>();
    for (int index = 0; index < nodes; index++) {
      int node = index;
      Eventually.until("the cluster is whole", () -> fleet.ask(node, BATCHES).isGood());
      assertThat(Sets.intersection(checkBatches(fleet.run(node, BATCHES), acknowledged), deleted))
          .isEmpty();
      // Each master plans one of these.
      for (int turn = 0; turn < 3; turn++) {
        listings.add(fleet.run(node, "SHOW TABLES FROM chaos"));
      }
    }
    assertThat(listings).hasSize(1);
    Set<String> listed = listings.iterator().next().lines().collect(Collectors.toSet());
    tables.forEach(
        (table, exists) -> {
          assertThat(listed.contains(table)).as(table).isEqualTo(exists);
          if (exists) {
            assertThat(fleet.run(nodes - 1, "SELECT count(*) FROM chaos." + table)).isEqualTo("0");
          }
        });
    assertThat(outcomes).contains("insert succeeded", "query succeeded", "DDL succeeded");
    return TreeMultiset.create(outcomes);
  }

  @Override
  public void close() {
    stopped = true;
    clients.forEach(CompletableFuture::join);
  }
}
