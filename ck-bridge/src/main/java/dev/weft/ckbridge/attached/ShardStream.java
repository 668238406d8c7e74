package dev.weft.ckbridge.attached;

import com.google.common.collect.Sets;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Server;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.ckbridge.PrefetchedStream;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.Dialect;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A scan of one shard. Where that has several replicas, the first rows are held back. Until they
 * are given, another replica can take the place of one that is lost, or race one that lags.
 */
public final class ShardStream {
  /** A user's profile may set any of these, and so cut a scan short without a word. */
  public static final Map<String, String> WHOLE_RESULTS = whole();

  /** What every attempt runs. */
  private record Job(
      Servers servers,
      SessionState session,
      EngineCall call,
      String sql,
      List<SqlTemplate.ServerTable> tables,
      long heldBytes) {
    /** A cancel of the call's own id reaches the attempt too. */
    CompletableFuture<ShardStream> start(
        String suffix, Function<Servers.Visit<ShardStream>, ShardStream> replicas) {

      return CompletableFuture.supplyAsync(
          () -> replicas.apply(server -> read(server, on(server, call.queryId() + suffix))),
          Pools.SOCKETS);
    }

    /** The call, with what the user's profile on that server requires. */
    private EngineCall on(Server server, String id) {
      Profile profile = servers.profile(server, call.login());
      Map<String, String> settings = new HashMap<>(profile.pins());
      if (session.settings().get(Settings.SQL_DIALECT) == Dialect.CLICKHOUSE) {
        // Weft obeys these for the query as a whole.
        Sets.intersection(
                profile.changed().keySet(), Set.of("limit", "max_result_rows", "max_result_bytes"))
            .forEach(name -> settings.put(name, "0"));
      } else {
        profile.requireWholeResults(session.settings().ofClickHouse());
      }
      for (SqlTemplate.ServerTable table : tables) {
        // The master plans by the profile that one server had, and reads a filtered table whole.
        if (!table.shownName().equals(table.database() + "." + table.name())
            && profile.filtered().stream()
                .anyMatch(key -> ("." + table.shownName()).endsWith("." + key))) {
          throw Profile.notObeyed("additional_table_filters on " + server.name());
        }
      }
      settings.putAll(call.settings());
      return new EngineCall(
          id,
          call.login(),
          profile.filtered().isEmpty() ? call.database() : session.database(),
          settings,
          call.tables());
    }

    private ShardStream read(Server server, EngineCall own) {
      ShardStream scan =
          new ShardStream(
              server, new PrefetchedStream(servers.engine(server).stream(own, sql), heldBytes));
      try {
        // The statement has chosen its parts by now, so any that it reads would show here.
        for (SqlTemplate.ServerTable table : servers.changed(server, tables)) {
          throw new WeftException(
              ErrorCode.NO_SUCH_DATA_PART,
              "The parts of %s on %s are not those that ANALYZE TABLE checked; run the query again"
                  .formatted(table.shownName(), server.name()));
        }
        return scan;
      } catch (RuntimeException failure) {
        scan.stream.close();
        throw failure;
      }
    }

    /** Offers an attempt's rows, and drops them if they come too late. */
    void offer(
        CompletableFuture<ShardStream> attempt,
        String suffix,
        CompletableFuture<ShardStream> chosen) {
      var _ =
          attempt.thenAccept(
              scan -> {
                if (!chosen.complete(scan)) {
                  scan.stream.close();
                }
              });
      var _ =
          chosen.whenComplete(
              (_, _) -> {
                if (!attempt.isDone()) {
                  servers.cancel(call.queryId() + suffix);
                }
              });
    }
  }

  private final Server server;
  private final BlockStream stream;

  private ShardStream(Server server, BlockStream stream) {
    this.server = server;
    this.stream = stream;
  }

  /**
   * Starts a statement, and waits until one replica's rows are chosen.
   *
   * @param tables those that it reads
   * @param lag starts a watch that is done if the statement lags, and ends when it is cancelled
   * @param unwanted ends the wait, with an error
   */
  public static BlockStream open(
      Servers servers,
      int shard,
      SessionState session,
      EngineCall call,
      String sql,
      List<SqlTemplate.ServerTable> tables,
      Supplier<CompletableFuture<Void>> lag,
      CompletableFuture<?> unwanted) {
    ReplicaChoice choice = new ReplicaChoice(servers, shard, session, tables);
    boolean replicated = choice.candidates().size() > 1;
    Job job =
        new Job(servers, session, call, sql, tables, replicated ? PrefetchedStream.RACE_BYTES : 1);
    CompletableFuture<ShardStream> chosen = new CompletableFuture<>();
    Set<Server> tried = ConcurrentHashMap.newKeySet();
    CompletableFuture<ShardStream> first =
        job.start("#1", visit -> choice.onBest(tried::add, visit));
    job.offer(first, "#1", chosen);
    var _ =
        first.whenComplete(
            (_, failure) -> Optional.ofNullable(failure).ifPresent(chosen::completeExceptionally));
    var _ = unwanted.thenRun(() -> chosen.completeExceptionally(EngineErrors.cancelled()));
    CompletableFuture<Void> lagging = replicated ? lag.get() : new CompletableFuture<>();
    // If the second attempt fails, the first goes on.
    var _ =
        lagging.thenRun(
            () ->
                job.offer(
                    job.start("#2", visit -> choice.onAnotherFresh(tried, visit)), "#2", chosen));
    try {
      ShardStream winner = chosen.join();
      if (!tried.contains(winner.server)) {
        tried.forEach(servers::suspect);
      }
      return winner.stream;
    } catch (CompletionException failure) {
      throw WeftException.from(failure);
    } finally {
      lagging.cancel(false);
    }
  }

  private static Map<String, String> whole() {
    Map<String, String> settings = new HashMap<>();
    Stream.of(
            "read_overflow_mode",
            "read_overflow_mode_leaf",
            "group_by_overflow_mode",
            "sort_overflow_mode",
            "result_overflow_mode",
            "timeout_overflow_mode",
            "timeout_overflow_mode_leaf",
            "set_overflow_mode",
            "join_overflow_mode",
            "transfer_overflow_mode",
            "distinct_overflow_mode")
        .forEach(name -> settings.put(name, "throw"));
    Stream.of(
            "limit",
            "offset",
            "extremes",
            "skip_unavailable_shards",
            "use_query_cache",
            "empty_result_for_aggregation_by_empty_set")
        .forEach(name -> settings.put(name, "0"));
    return Map.copyOf(settings);
  }
}
