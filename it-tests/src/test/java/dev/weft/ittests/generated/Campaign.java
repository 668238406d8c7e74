package dev.weft.ittests.generated;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.generated.Judge.Agreed;
import dev.weft.ittests.generated.Judge.Differed;
import dev.weft.ittests.generated.Judge.Refused;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs numbered queries of a seed, and keeps what came of them. */
final class Campaign {
  /** Queries take turns at the schemas in runs of this many. */
  private static final int RUN = 100;

  private static final int CHANGE_EVERY = 25;
  private static final int SCHEMAS = 12;
  private static final int CLIENTS = 3;

  /** The text is the shrunk one, if it was shrunk. */
  record Difference(int number, Sql query, String settings, Differed how) {}

  final Multiset<String> agreements = ConcurrentHashMultiset.create();
  final Multiset<String> refusals = ConcurrentHashMultiset.create();
  final Multiset<String> kinds = ConcurrentHashMultiset.create();

  private final Queue<Difference> differences = new ConcurrentLinkedQueue<>();
  private final TestCluster cluster;
  private final long seed;
  private final int shrunkOfKind;

  /** Shrinking is slow, so only the first {@code shrunkOfKind} differences of a kind get it. */
  Campaign(TestCluster cluster, long seed, int shrunkOfKind) {
    this.cluster = cluster;
    this.seed = seed;
    this.shrunkOfKind = shrunkOfKind;
  }

  void run(IntStream numbers) throws InterruptedException, ExecutionException {
    List<Callable<Void>> tasks = new ArrayList<>();
    numbers
        .boxed()
        .collect(Collectors.groupingBy(Campaign::schemaOf))
        .forEach((schema, share) -> tasks.add(() -> run(schema, share)));
    try (ExecutorService clients = Executors.newFixedThreadPool(CLIENTS)) {
      for (Future<Void> task : clients.invokeAll(tasks)) {
        task.get();
      }
    }
  }

  private static int schemaOf(int number) {
    return number / RUN % SCHEMAS;
  }

  private Schema schema(int index) {
    return new Schema(new Dice(seed, -1 - index));
  }

  private List<String> setUp(int index) {
    String database = "generated_" + index;
    return Scope.both(
        List.of(
            "DROP DATABASE IF EXISTS " + database,
            "CREATE DATABASE " + database,
            "USE " + database),
        schema(index).weftStatements);
  }

  private Void run(int index, List<Integer> numbers) throws SQLException {
    Schema schema = schema(index);
    cluster.execute(setUp(index).toArray(String[]::new));
    // MySQL has no infinity, and its driver refuses one unless told not to.
    Connection connection =
        DriverManager.getConnection(
            cluster.processes().jdbcUrl(index % CLIENTS) + "&jdbcCompliantTruncation=false");
    try (Judge judge = new Judge(schema, connection)) {
      connection.setCatalog("generated_" + index);
      for (int number : numbers) {
        ask(judge, schema, number);
      }
    }
    cluster.execute("DROP DATABASE generated_" + index);
    return null;
  }

  private void ask(Judge judge, Schema schema, int number) throws SQLException {
    Dice dice = new Dice(seed, number);
    String settings = settings(dice);
    while (true) {
      Queries queries = new Queries(dice, schema);
      Sql query = number % CHANGE_EVERY == 0 ? queries.change() : queries.statement();
      switch (judge.judge(query, settings)) {
        case Refused(String reason) -> {
          refusals.add(reason);
          continue;
        }
        case Agreed(String on) -> agreements.add(on);
        case Differed differed -> {
          int most = shrunkOfKind * (differed.kind().equals(Judge.WRONG_ANSWER) ? 10 : 1);
          Sql small =
              kinds.add(differed.kind(), 1) < most
                  ? judge.shrink(query, settings, differed.kind())
                  : query;
          differences.add(
              !small.equals(query) && judge.judge(small, settings) instanceof Differed still
                  ? new Difference(number, small, settings, still)
                  : new Difference(number, query, settings, differed));
        }
      }
      return;
    }
  }

  private static String settings(Dice dice) {
    return ("mpp_pushdown = '%s', mpp_join_distribution = '%s', mpp_runtime_filters = %s,"
            + " mpp_block_rows = %s, mpp_force_spill = %s, mpp_rows_per_slot = %s, mpp_tree_fan_in = %s, max_execution_time = 60")
        .formatted(
            dice.pick("scan", "aggregate", "join"),
            dice.pick("auto", "shuffle", "broadcast"),
            dice.pick("0", "1"),
            dice.pick("1", "3", "16", "16384", "16384"),
            dice.pick("0", "0", "1"),
            dice.pick("1", "1", "100000"),
            dice.pick("2", "32"));
  }

  String summary() {
    return "Seed %d. Agreed on %s. %d differences.%n%sGenerated anew, as DuckDB refused them: %d%n%s"
        .formatted(
            seed, agreements, kinds.size(), counts(kinds), refusals.size(), counts(refusals));
  }

  private static String counts(Multiset<String> counts) {
    return Multisets.copyHighestCountFirst(counts).entrySet().stream()
        .map(entry -> "%6d  %s%n".formatted(entry.getCount(), entry.getElement()))
        .collect(Collectors.joining());
  }

  /** Writes the differences, the shortest first, and the SQL of the schemas that they name. */
  void report(Path folder) throws IOException {
    Files.createDirectories(folder);
    StringBuilder text = new StringBuilder(summary());
    List<Difference> sorted = new ArrayList<>(differences);
    sorted.sort(Comparator.comparingInt(difference -> difference.query.weft().length()));
    for (Difference difference : sorted) {
      text.append(
          "%n-- Query %d, on schema-%d.sql: %s%n%s SETTINGS %s;%n-- DuckDB: %s%n"
              .formatted(
                  difference.number,
                  schemaOf(difference.number),
                  difference.how.detail(),
                  difference.query.weft(),
                  difference.settings,
                  difference.query.oracle()));
    }
    Files.writeString(folder.resolve("differences.txt"), text);
    for (int index = 0; index < SCHEMAS; index++) {
      Files.writeString(folder.resolve("schema-" + index + ".sql"), script(setUp(index)));
      Files.writeString(
          folder.resolve("schema-" + index + ".duckdb.sql"), script(schema(index).duckStatements));
    }
  }

  private static String script(List<String> statements) {
    return String.join(";\n", statements) + ";\n";
  }
}
