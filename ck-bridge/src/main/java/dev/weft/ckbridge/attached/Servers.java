package dev.weft.ckbridge.attached;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableMap;
import com.google.common.util.concurrent.UncheckedExecutionException;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Value;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Server;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.server.ServerAccess;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.trust.Login;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One process's connections to the servers of the attached cluster. It is safe for many threads.
 */
public final class Servers implements AutoCloseable {
  /** For so long a server that did not answer, or lost a race, is tried last. */
  private static final Duration SUSPICION = Duration.ofSeconds(15);

  /** A changed profile reaches scans this much later at most. */
  private static final Duration PROFILE_AGE = Duration.ofSeconds(5);

  /** Delays are counted in whole seconds. */
  private static final Duration STATUS_AGE = Duration.ofSeconds(1);

  /**
   * They change only with a restart, and are also asked for again once a server has not answered.
   */
  private static final Duration CAPABILITIES_AGE = Duration.ofMinutes(1);

  /**
   * The errors by which ClickHouse says that it is overloaded: TOO_MANY_SIMULTANEOUS_QUERIES and
   * SERVER_OVERLOADED.
   */
  private static final Set<Integer> OVERLOADED = Set.of(202, 745);

  /** Under these, Weft's own queries give all their rows and no NULL. */
  private static final Map<String, String> OWN_SETTINGS =
      ImmutableMap.<String, String>builder()
          .putAll(Profile.WHOLE_RESULTS)
          .putAll(Profile.NO_RESULT_CAPS)
          .put("aggregate_functions_null_for_empty", "0")
          .buildOrThrow();

  private static final int MOST_REMEMBERED = 10_000;

  /** A step on one server. */
  @FunctionalInterface
  public interface Visit<T> {
    T on(Server server);
  }

  private final Supplier<Catalog> catalog;
  private final ServerAccess access;
  private final SettingDefaults defaults;
  private final String home;
  private final Map<String, ServerEngine> engines = new ConcurrentHashMap<>();
  private final Cache<Server, Boolean> suspects =
      CacheBuilder.newBuilder().expireAfterWrite(SUSPICION).build();

  private final Cache<List<Object>, Profile> profiles = remembering(PROFILE_AGE);
  private final Cache<List<Object>, Capabilities> capabilities = remembering(CAPABILITIES_AGE);
  private final Cache<List<Object>, Profile> ownProfiles = remembering(CAPABILITIES_AGE);
  private final Cache<List<Object>, ReplicaStatus> statuses = remembering(STATUS_AGE);

  /**
   * Connects to none of them yet.
   *
   * @param home the name of the server beside this process; or empty
   * @param own this process's embedded engine
   */
  public Servers(Supplier<Catalog> catalog, ServerAccess access, String home, Engine own) {
    this.catalog = catalog;
    this.access = access;
    this.home = home;
    defaults = new SettingDefaults(own);
  }

  public AttachedCluster cluster() {
    return requireNonNull(catalog.get().attached());
  }

  /** How the table of exactly this name is stored, if it has been adopted. */
  public Optional<AttachedStorage> adoption(String database, String table) {
    return Optional.ofNullable(catalog.get().databases().get(database))
        .map(found -> found.tables().get(table))
        .map(AttachedStorage::of);
  }

  /** The name of the server beside this process; or empty. */
  public String home() {
    return home;
  }

  public ServerAccess access() {
    return access;
  }

  public Login account() {
    return access.account();
  }

  public Capabilities capabilities(Server server) {
    return remembered(
        capabilities, List.of(server), () -> Capabilities.of(engine(server), account()));
  }

  /**
   * Whether the server's release is no older than that of the embedded engine, and so has all that
   * Weft's SQL may use.
   */
  public boolean isCurrent(Server server) {
    return capabilities(server).release().compareTo(defaults.own().release()) >= 0;
  }

  public ServerEngine engine(Server server) {
    return engine(server.url());
  }

  public ServerEngine engine(String url) {
    return engines.computeIfAbsent(url, _ -> new ServerEngine(URI.create(url), access));
  }

  /** A small query under Weft's own account. */
  public List<List<Value>> ask(Server server, String sql) {
    return ask(server, sql, Map.of());
  }

  /** The same, with those of some more settings that the account can have there. */
  public List<List<Value>> ask(Server server, String sql, Map<String, String> more) {
    Profile profile =
        remembered(
            ownProfiles,
            List.of(server),
            () -> Profile.of(engine(server), account(), capabilities(server), defaults));
    return engine(server).rows(call(profile, account(), more), sql);
  }

  /**
   * A call for a query of Weft's own that runs as a user, with those of some more settings that the
   * user can have there.
   */
  public EngineCall call(Server server, Login login, Map<String, String> more) {
    return call(profile(server, login), login, more);
  }

  private static EngineCall call(Profile profile, Login login, Map<String, String> more) {
    return new EngineCall(
        "internal",
        login,
        profile
            .settings()
            .sendable(
                ImmutableMap.<String, String>builder()
                    .putAll(OWN_SETTINGS)
                    .putAll(more)
                    .buildKeepingLast()),
        List.of());
  }

  public Profile profile(Server server, Login login) {
    return remembered(
        profiles,
        List.of(server, login),
        () -> Profile.of(engine(server), login, capabilities(server), defaults));
  }

  ReplicaStatus status(Server server, String database, String table) {
    return remembered(
        statuses,
        List.of(server, database, table),
        () ->
            ReplicaStatus.of(
                ask(server, ReplicaStatus.query(capabilities(server), database, table))
                    .getFirst()));
  }

  private static <T> Cache<List<Object>, T> remembering(Duration age) {
    return CacheBuilder.newBuilder().expireAfterWrite(age).maximumSize(MOST_REMEMBERED).build();
  }

  private static <T> T remembered(
      Cache<List<Object>, T> cache, List<Object> key, Supplier<T> asking) {
    try {
      return cache.get(key, asking::get);
    } catch (ExecutionException | UncheckedExecutionException failure) {
      throw WeftException.from(requireNonNull(failure.getCause()));
    }
  }

  /** The shard that this process is beside, or else the first. */
  public int homeShard() {
    return cluster().server(home).map(Server::shard).orElse(0);
  }

  /**
   * Takes a step on one replica of a shard: the one beside this process first, and the next
   * whenever one cannot be reached. The step must be safe to repeat.
   */
  public <T> T onShard(int shard, Visit<T> visit) {
    return onFirst(shard, preferred(cluster().replicas(shard)), visit);
  }

  /**
   * Takes a step on the server that a user's statement is passed to.
   *
   * @param defines whether it is DDL, which on another replica would change or destroy another
   *     table, and so never fails over
   */
  public <T> T onOwn(boolean defines, Visit<T> visit) {
    Optional<Server> own = cluster().server(home).filter(_ -> defines);
    return own.isPresent()
        ? onFirst(homeShard(), List.of(own.get()), visit)
        : onShard(homeShard(), visit);
  }

  /** In the order in which they are tried. */
  List<Server> preferred(List<Server> replicas) {
    return replicas.stream()
        .sorted(
            Comparator.comparing(this::isSuspect)
                .thenComparing(server -> !server.name().equals(home)))
        .toList();
  }

  /**
   * Takes a step on the first of some replicas that answers, is not overloaded, has what the step
   * names, and is not found stale.
   */
  <T> T onFirst(int shard, List<Server> replicas, Visit<T> visit) {
    AttachedCluster cluster = cluster();
    List<String> reasons = new ArrayList<>();
    List<WeftException> refusals = new ArrayList<>();
    for (Server server : replicas) {
      if (cluster.lags(server)) {
        reasons.add(server.name() + " has yet to run DDL that it missed");
        continue;
      }
      try {
        return visit.on(server);
      } catch (WeftException failure) {
        if (failure.code() == ErrorCode.NETWORK_ERROR) {
          suspect(server);
        } else if (isRefusal(failure)) {
          refusals.add(failure);
        } else if (failure.code() != ErrorCode.ALL_REPLICAS_ARE_STALE) {
          throw failure;
        }
        reasons.add(server.name() + ": " + failure.getMessage());
      }
    }
    if (!refusals.isEmpty() && refusals.size() == reasons.size()) {
      throw refusals.getFirst();
    }
    throw new WeftException(
        ErrorCode.NETWORK_ERROR,
        "No replica of shard %s of the cluster %s can be used. %s"
            .formatted(shard + 1, cluster.name(), String.join("; ", reasons)));
  }

  /**
   * Whether a server has turned a statement down before it began, for a reason that another replica
   * may not have.
   */
  private static boolean isRefusal(WeftException failure) {
    return OVERLOADED.contains(failure.clickHouseNumber())
        || failure.code() == ErrorCode.UNKNOWN_TABLE
        || failure.code() == ErrorCode.UNKNOWN_DATABASE;
  }

  /** As {@link #onShard}, on the first shard that answers. */
  public <T> T onAny(Visit<T> visit) {
    int shards = cluster().shards();
    for (int step = 0; ; step++) {
      try {
        return onShard((homeShard() + step) % shards, visit);
      } catch (WeftException failure) {
        if (failure.code() != ErrorCode.NETWORK_ERROR || step + 1 == shards) {
          throw failure;
        }
      }
    }
  }

  /** A replica that answers now, for a statement that must not be sent twice. */
  public Server live(int shard) {
    return onShard(
        shard,
        server -> {
          ask(server, "SELECT 1");
          return server;
        });
  }

  public boolean answers(Server server) {
    try {
      ask(server, "SELECT 1");
      return true;
    } catch (WeftException failure) {
      if (failure.code() != ErrorCode.NETWORK_ERROR) {
        throw failure;
      }
      return false;
    }
  }

  /** Has a server that did not answer tried last for a while. */
  public void suspect(Server server) {
    suspects.put(server, true);
    capabilities.invalidate(List.of(server));
    ownProfiles.invalidate(List.of(server));
  }

  public boolean isSuspect(Server server) {
    return suspects.asMap().containsKey(server);
  }

  /**
   * Takes a step that waits for a server on all of some items at once, and gives the results in
   * their order.
   */
  public static <T, R> List<R> atOnce(List<T> items, Function<T, R> step) {
    List<CompletableFuture<R>> results =
        items.stream()
            .map(item -> CompletableFuture.supplyAsync(() -> step.apply(item), Pools.BLOCKING))
            .toList();
    // All steps end before a failure is reported.
    CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
        .handle((_, _) -> true)
        .join();
    try {
      return results.stream().map(CompletableFuture::join).toList();
    } catch (CompletionException failure) {
      throw WeftException.from(failure);
    }
  }

  /** As {@link Engine#readSoFar}, on whichever server runs the calls. */
  public ReadCounts readSoFar(String queryId) {
    return engines.values().stream()
        .map(engine -> engine.readSoFar(queryId))
        .reduce(ReadCounts.NONE, ReadCounts::max);
  }

  public void cancel(String queryId) {
    engines.values().forEach(engine -> engine.cancel(queryId));
  }

  @Override
  public void close() {
    engines.values().forEach(ServerEngine::close);
  }
}
