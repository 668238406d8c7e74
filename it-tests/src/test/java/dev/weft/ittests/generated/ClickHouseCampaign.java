package dev.weft.ittests.generated;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ittests.Mode;
import dev.weft.ittests.TestServers;
import dev.weft.ittests.sql.Switches;
import dev.weft.plan.trust.Login;
import java.io.ByteArrayOutputStream;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Asks a cluster and one ClickHouse that holds all rows the same queries, in rounds that each have
 * tables of their own. Nothing may fall back, so a refusal is a difference too.
 */
final class ClickHouseCampaign {
  private static final String FORMAT = "TSVWithNamesAndTypes";
  private static final int HEADINGS = 2;

  /** Shrinking one query asks the cluster this often at most. */
  private static final int MOST_TRIES = 40;

  private static final int MOST_SHRUNK = Integer.getInteger("generated.shrunk", 20);

  /**
   * Otherwise numbers without a common type become a Variant, by which the stages neither join nor
   * intersect.
   */
  private static final String VARIANTS = "use_variant_as_common_type";

  /**
   * One thread, so that a subquery's order reaches what reads it. The rewrites that are off change
   * ClickHouse's own answers: an aggregate of no rows, a padded Date32, and the keys and order of
   * totals and grouping sets.
   */
  private static final Map<String, String> ORACLE_SETTINGS =
      Map.of(
          "max_threads",
          "1",
          VARIANTS,
          "0",
          "optimize_arithmetic_operations_in_aggregate_functions",
          "0",
          "query_plan_convert_outer_join_to_inner_join",
          "0",
          "optimize_injective_functions_in_group_by",
          "0",
          "optimize_group_by_function_keys",
          "0",
          "optimize_redundant_functions_in_order_by",
          "0");

  final AtomicInteger agreed = new AtomicInteger();

  /** Those that ClickHouse itself refuses, and in whose place others were generated. */
  final AtomicInteger invalid = new AtomicInteger();

  final Queue<String> differences = new ConcurrentLinkedQueue<>();

  private final Node weft;
  private final @Nullable TestServers servers;
  private final Engine oracle;
  private final Asker asker;
  private final long seed;

  /**
   * @param servers those that the cluster is attached to, if any
   */
  ClickHouseCampaign(
      Node weft, @Nullable TestServers servers, Engine oracle, Asker asker, long seed) {
    this.asker = asker;
    this.weft = weft;
    this.servers = servers;
    this.oracle = oracle;
    this.seed = seed;
  }

  /** Who asks the queries, of the users of {@link TestServers}. */
  enum Asker {
    DEFAULT("default", Map.of()),
    READ_ONLY("viewing", Map.of()),

    /**
     * Has {@code compatibility = '23.8'}. The old analyzer's faults make it no oracle, so {@code
     * ProfilesTest} has the names of columns, and the two kinds of query that fall back for it.
     */
    OLDER("older", Map.of("compatibility", "23.8", "enable_analyzer", "1"));

    final String user;
    final ImmutableMap<String, String> ofOracle;

    Asker(String user, Map<String, String> ofOracle) {
      this.user = user;
      this.ofOracle = ImmutableMap.copyOf(ofOracle);
    }
  }

  /** The HTTP port of a cluster's node. */
  @FunctionalInterface
  interface Node {
    HttpResponse<String> post(Map<String, String> parameters, String sql);
  }

  /** Several rounds may run at once. */
  void run(int round, int queries) {
    new Round(round).run(queries);
  }

  /**
   * @param kind what differs, which shrinking must keep
   */
  private record Difference(String kind, String detail) {}

  private final class Round {
    private final int number;
    private final String database;
    private final Dice dice;
    private final ClickHouseSchema schema;

    Round(int number) {
      this.number = number;
      database = "meanings_" + seed + "_" + number;
      dice = new Dice(seed, number);
      schema = new ClickHouseSchema(dice, number, servers == null);
    }

    void run(int queries) {
      onBoth("CREATE DATABASE " + database);
      try {
        for (Sql statement : schema.statements) {
          oracle.execute(oracleCall(), statement.oracle());
          define(statement.weft());
        }
        String view = ClickHouseSchema.createView(database);
        oracle.execute(oracleCall(), view);
        if (servers == null) {
          define(view);
        } else {
          servers.runOnAll(view);
        }
        for (int asked = 0; asked < queries; ) {
          asked +=
              ask(
                      new ClickHouseQueries(dice, schema).generate(asker != Asker.READ_ONLY),
                      dice.pick(List.of(Switches.values())))
                  ? 1
                  : 0;
        }
      } finally {
        onBoth("DROP DATABASE " + database);
      }
    }

    private void define(String sql) {
      assertThat(weft.post(Mode.CLICKHOUSE.parameters("database", database), sql).body()).isEmpty();
    }

    private void onBoth(String sql) {
      oracle.execute(EngineCall.internal(), sql);
      assertThat(weft.post(Mode.STANDARD.parameters(), sql).body()).isEmpty();
    }

    /** Whether ClickHouse has an answer. */
    private boolean ask(ClickHouseQueries.Generated query, Switches switches) {
      Optional<String> expected = expected(query.sql());
      if (expected.isEmpty()) {
        invalid.incrementAndGet();
        return false;
      }
      compare(query.sql(), query.ordered(), switches, expected.get())
          .ifPresentOrElse(found -> report(query, switches, found), agreed::incrementAndGet);
      return true;
    }

    private void report(ClickHouseQueries.Generated query, Switches switches, Difference found) {
      Sql least = query.sql();
      Difference shown = found;
      int tries = differences.size() < MOST_SHRUNK ? MOST_TRIES : 0;
      Set<String> tried = new HashSet<>(Set.of(least.weft()));
      for (Iterator<Sql> smaller = least.reductions().iterator();
          tries > 0 && smaller.hasNext(); ) {
        Sql next = smaller.next();
        Optional<String> expected = tried.add(next.weft()) ? expected(next) : Optional.empty();
        tries -= expected.isPresent() ? 1 : 0;
        Optional<Difference> same =
            expected
                .flatMap(answer -> compare(next, query.ordered(), switches, answer))
                .filter(other -> other.kind.equals(found.kind));
        if (same.isPresent()) {
          least = next;
          shown = same.get();
          smaller = least.reductions().iterator();
        }
      }
      differences.add(
          "Round %d of seed %d, %s: %s%n  %s%n%s"
              .formatted(number, seed, switches, shown.kind, least.weft(), shown.detail));
    }

    private Optional<String> expected(Sql query) {
      ByteArrayOutputStream output = new ByteArrayOutputStream();
      try {
        oracle.format(oracleCall(), query.oracle(), FORMAT, output);
      } catch (WeftException _) {
        return Optional.empty();
      }
      return Optional.of(output.toString(UTF_8));
    }

    private Optional<Difference> compare(
        Sql query, boolean ordered, Switches switches, String expected) {
      Map<String, String> parameters =
          Mode.CLICKHOUSE.parameters(
              "mpp_fallback",
              "0",
              "database",
              database,
              "default_format",
              FORMAT,
              "wait_end_of_query",
              "1",
              VARIANTS,
              "0",
              "user",
              asker.user);
      parameters.putAll(switches.settings());
      HttpResponse<String> response;
      try {
        response = weft.post(parameters, query.weft());
      } catch (CompletionException broken) {
        return Optional.of(new Difference("a broken answer", "  " + broken.getCause()));
      }
      Optional<String> code = response.headers().firstValue("X-ClickHouse-Exception-Code");
      if (asker == Asker.OLDER && response.body().contains(", with the old analyzer or")) {
        return Optional.empty();
      }
      if (code.isPresent()) {
        return Optional.of(new Difference("error " + code.get(), "  " + response.body().strip()));
      }
      List<String> answer = new ArrayList<>(response.body().lines().toList());
      List<String> right = expected.lines().toList();
      if (asker == Asker.OLDER && answer.size() == right.size()) {
        // Without rows, the totals come before the headings.
        int names = right.getFirst().isEmpty() ? right.size() - HEADINGS : 0;
        answer.set(names, right.get(names));
      }
      return difference(answer, right, ordered);
    }

    private EngineCall oracleCall() {
      return new EngineCall(
          database,
          Login.DEFAULT,
          database,
          ImmutableMap.<String, String>builder()
              .putAll(ORACLE_SETTINGS)
              .putAll(asker.ofOracle)
              .buildOrThrow(),
          List.of());
    }
  }

  private static Optional<Difference> difference(
      List<String> answer, List<String> expected, boolean ordered) {
    Multiset<String> ours = ImmutableMultiset.copyOf(answer);
    Multiset<String> theirs = ImmutableMultiset.copyOf(expected);
    if (answer.size() < HEADINGS
        || !answer.subList(0, HEADINGS).equals(expected.subList(0, HEADINGS))) {
      return Optional.of(new Difference("names or types", sides(answer, expected, HEADINGS)));
    }
    if (!ours.equals(theirs)) {
      return Optional.of(
          new Difference(
              "rows that the other lacks",
              "  "
                  + expected.get(1)
                  + "\n"
                  + sides(
                      Multisets.difference(ours, theirs), Multisets.difference(theirs, ours), 4)));
    }
    return ordered && !answer.equals(expected)
        ? Optional.of(new Difference("order", sides(answer, expected, 20)))
        : Optional.empty();
  }

  private static String sides(Collection<String> answer, Collection<String> expected, int most) {
    return "  Weft:       %s%n  ClickHouse: %s"
        .formatted(answer.stream().limit(most).toList(), expected.stream().limit(most).toList());
  }
}
