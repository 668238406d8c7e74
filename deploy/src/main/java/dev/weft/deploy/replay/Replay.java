package dev.weft.deploy.replay;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.weft.bench.client.HttpSql;
import dev.weft.block.concurrent.Backoff;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.deploy.replay.Outcome.Verdict;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.TableExpression;
import java.io.UncheckedIOException;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs queries through one node, on both engines in turn and one at a time. The servers themselves
 * refuse any write, since each run is read-only.
 */
public final class Replay {
  /**
   * The first warms the caches for the second, and two show whether a query's rows vary by
   * themselves.
   */
  private static final int ROUNDS = 2;

  /** The settings that the replay chooses, and the names that a URL has for what is no setting. */
  private static final Pattern NOT_THE_QUERYS =
      Pattern.compile(
          "readonly|use_query_cache|sql_dialect|query|user|password|session_\\w+(?<!timezone)|(de)?compress");

  private static final String FALLS_BACK = "Falls back to ClickHouse's own engine: ";

  /** Any other table function may reach beyond the cluster, or run a program. */
  private static final Pattern HARMLESS_TABLE_FUNCTION =
      Pattern.compile(
          "(?i)numbers(_mt)?|zeros(_mt)?|values|null|view|merge|generate_?series|cluster(AllReplicas)?|dictionary");

  /** A SELECT with one of these changes something. */
  private static final Pattern WRITING_FUNCTION = Pattern.compile("(?i)generateSerialID");

  /**
   * @param percent of the time in which a query may be running
   */
  public record Budget(Duration whole, Duration query, int percent) {}

  /**
   * @param rows null if it failed
   */
  private record Run(String id, Duration time, ResultDigest.@Nullable Summary rows, String error) {}

  private final HttpSql node;
  private final Budget budget;
  private final Map<String, String> guards = new HashMap<>();
  private final Stopwatch clock = Stopwatch.createStarted();

  /** When the next run may start, by the clock. */
  private Duration rested = Duration.ZERO;

  public Replay(HttpSql node, Budget budget) {
    this.node = node;
    this.budget = budget;
    String settings =
        node.text(
            node.request("", Map.of("use_mpp_engine", "0"))
                .POST(
                    BodyPublishers.ofString(
                        "SELECT name, value FROM system.settings WHERE name IN ('readonly', 'use_query_cache') FORMAT TabSeparated")));
    if (!settings.contains("readonly\t1") && !settings.contains("readonly\t2")) {
      guards.put("readonly", "2");
    }
    if (settings.contains("use_query_cache\t1") && !settings.contains("readonly\t1")) {
      guards.put("use_query_cache", "0");
    }
  }

  public Outcome run(QueryShapes.Shape shape) {
    Optional<String> obstacle = findObstacle(shape.example());
    if (obstacle.isPresent()) {
      return Outcome.without(shape, Verdict.NOT_RUN, obstacle.get());
    }
    try {
      String plan =
          node.text(
              request(
                      shape,
                      "EXPLAIN ",
                      Map.of("use_mpp_engine", "1", "default_format", "TabSeparatedRaw"))
                  .timeout(budget.query()));
      if (plan.startsWith(FALLS_BACK)) {
        return Outcome.without(
            shape, Verdict.FALLS_BACK, plan.substring(FALLS_BACK.length()).strip());
      }
    } catch (WeftException failure) {
      return Outcome.without(shape, Verdict.NOT_RUN, failure.getMessage());
    }
    List<Run> theirs = new ArrayList<>();
    List<Run> ours = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      for (boolean onStages : List.of(false, true)) {
        List<Run> runs = onStages ? ours : theirs;
        if (runs.isEmpty() || runs.getLast().rows() != null) {
          Run run = timed(shape, onStages);
          if (run == null) {
            return Outcome.without(shape, Verdict.NOT_RUN, "the time for the replay is over");
          }
          runs.add(run);
        }
      }
    }
    return compare(shape, theirs, ours);
  }

  private Optional<String> findObstacle(Statement.Select select) {
    if (clock.elapsed().compareTo(budget.whole()) >= 0) {
      return Optional.of("the time for the replay is over");
    }
    if (select.query() instanceof Query.Opaque opaque) {
      return Optional.of(
          "Weft cannot tell what it does, and would leave it to ClickHouse: "
              + opaque.refusal().getMessage());
    }
    Stream<String> tableFunctions =
        select
            .find(TableExpression.Item.class)
            .flatMap(
                item ->
                    item.source() instanceof Expression.Call call
                        ? Stream.of(call.name())
                        : Stream.empty());
    return Stream.concat(
            tableFunctions.filter(HARMLESS_TABLE_FUNCTION.asMatchPredicate().negate()),
            select
                .find(Expression.Call.class)
                .map(Expression.Call::name)
                .filter(WRITING_FUNCTION.asMatchPredicate()))
        .findFirst()
        .map(name -> "it calls " + name + ", which may act beyond the query");
  }

  private Outcome compare(QueryShapes.Shape shape, List<Run> theirs, List<Run> ours) {
    ResultDigest.Summary expected = theirs.getLast().rows();
    ResultDigest.Summary answer = ours.getLast().rows();
    if (answer == null) {
      return expected == null
          ? Outcome.without(
              shape, Verdict.NOT_RUN, "it fails on both engines: " + theirs.getLast().error())
          : new Outcome(
              shape, Verdict.FAILED, ours.getLast().error(), best(theirs), null, List.of());
    }
    BiFunction<Verdict, String, Outcome> outcome =
        (verdict, detail) ->
            new Outcome(
                shape, verdict, detail, best(theirs), best(ours), shuffles(ours.getLast().id()));
    if (expected == null) {
      return outcome.apply(Verdict.ONLY_WEFT, theirs.getLast().error());
    }
    Query query = shape.example().query();
    if (answer.hasRowsOf(expected)) {
      boolean ordered =
          query
              .outermost()
              .anyMatch(part -> part instanceof Query.Ordered sorted && !sorted.order().isEmpty());
      return outcome.apply(
          Verdict.SAME,
          ordered && answer.ofOrder() != expected.ofOrder()
              ? "in another order, which ties under its ORDER BY allow"
              : "");
    }
    if (!expected.hasRowsOf(requireNonNull(theirs.getFirst().rows()))) {
      return outcome.apply(Verdict.UNSTEADY, "ClickHouse's own two runs gave other rows");
    }
    if (!answer.headings().equals(expected.headings())) {
      return outcome.apply(
          Verdict.DIFFERENT,
          "the columns are %s, and ClickHouse's %s"
              .formatted(answer.headings(), expected.headings()));
    }
    return outcome.apply(
        Verdict.DIFFERENT,
        "%,d rows against ClickHouse's %,d%s"
            .formatted(
                answer.rows(),
                expected.rows(),
                query.find(Query.Limit.class).findAny().isPresent()
                    ? "; its LIMIT may choose among rows that tie"
                    : ""));
  }

  private static @Nullable Duration best(List<Run> runs) {
    return runs.stream()
        .filter(run -> run.rows() != null)
        .map(Run::time)
        .min(Comparator.naturalOrder())
        .orElse(null);
  }

  /** Null if the replay's time ends first. */
  private @Nullable Run timed(QueryShapes.Shape shape, boolean onStages) {
    if (rested.compareTo(budget.whole()) >= 0) {
      return null;
    }
    Backoff.pause(rested.minus(clock.elapsed()));
    Duration left = budget.whole().minus(clock.elapsed());
    Duration allowed = Comparators.min(left, budget.query());
    String id = ServerEngine.ID_PREFIX + "replay-" + UUID.randomUUID();
    ResultDigest digest = new ResultDigest();
    HttpRequest.Builder request =
        request(
            shape,
            "",
            Map.of(
                "query_id",
                id,
                "use_mpp_engine",
                onStages ? "1" : "0",
                "mpp_fallback",
                "0",
                "default_format",
                "TabSeparatedWithNamesAndTypes"));
    Stopwatch running = Stopwatch.createStarted();
    FutureTask<HttpHeaders> answer = new FutureTask<>(() -> node.stream(request, digest::add));
    Pools.SOCKETS.execute(answer);
    try {
      Uninterruptibles.getUninterruptibly(answer, allowed);
      return new Run(id, running.elapsed(), digest.summary(), "");
    } catch (ExecutionException failure) {
      return new Run(id, running.elapsed(), null, WeftException.from(failure).getMessage());
    } catch (TimeoutException _) {
      // That closes the connection, and the node then stops the query.
      answer.cancel(true);
      return allowed.equals(left)
          ? null
          : new Run(id, allowed, null, "it took longer than " + allowed.toMillis() + " ms");
    } finally {
      rested =
          clock
              .elapsed()
              .plus(
                  running
                      .elapsed()
                      .multipliedBy(100L - budget.percent())
                      .dividedBy(budget.percent()));
    }
  }

  /**
   * The query's FORMAT is left out, and its settings are kept but for those that the replay sets.
   */
  private HttpRequest.Builder request(
      QueryShapes.Shape shape, String before, Map<String, String> own) {
    Map<String, String> parameters =
        new HashMap<>(
            Maps.filterKeys(
                shape.example().clauses().settings(),
                name -> !NOT_THE_QUERYS.matcher(name).matches()));
    parameters.putAll(guards);
    parameters.putAll(own);
    parameters.put("database", shape.database());
    return node.request("", parameters)
        .POST(BodyPublishers.ofString(before + shape.example().sql()));
  }

  private List<Outcome.Shuffle> shuffles(String id) {
    List<Outcome.Shuffle> shuffles = new ArrayList<>();
    try {
      for (JsonNode stage :
          new ObjectMapper()
              .readTree(node.text(node.request("console/api/query", Map.of("query_id", id))))
              .path("query")
              .path("stages")) {
        JsonNode shuffle = stage.path("shuffle");
        if (shuffle.isObject()) {
          shuffles.add(
              new Outcome.Shuffle(
                  shuffle.path("database").asText() + "." + shuffle.path("table").asText(),
                  shuffle.path("columns").valueStream().map(JsonNode::asText).toList(),
                  stage
                      .path("tasks")
                      .valueStream()
                      .mapToLong(task -> task.path("bytesSent").asLong())
                      .sum()));
        }
      }
    } catch (JsonProcessingException malformed) {
      throw new UncheckedIOException(malformed);
    }
    return shuffles;
  }
}
