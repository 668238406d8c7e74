package dev.weft.ckbridge.attached;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.UncheckedExecutionException;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Server;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.trust.Login;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  private static final int MOST_REMEMBERED = 10_000;

  /** A step on one server. */
  @FunctionalInterface
  public interface Visit<T> {
    T on(Server server);
  }

  private final Supplier<Catalog> catalog;
  private final Login account;
  private final String home;
  private final Map<String, ServerEngine> engines = new ConcurrentHashMap<>();
  private final Cache<Server, Boolean> suspects =
      CacheBuilder.newBuilder().expireAfterWrite(SUSPICION).build();

  private final Cache<List<Object>, Profile> profiles = remembering(PROFILE_AGE);
  private final Cache<List<Object>, ReplicaStatus> statuses = remembering(STATUS_AGE);

  /**
   * Connects to none of them yet.
   *
   * @param account Weft's own, which reads system tables
   * @param home the name of the server beside this process; or empty
   */
  public Servers(Supplier<Catalog> catalog, Login account, String home) {
    this.catalog = catalog;
    this.account = account;
    this.home = home;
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

  public Login account() {
    return account;
  }

  public Engine engine(Server server) {
    return engine(server.url());
  }

  public Engine engine(String url) {
    return engines.computeIfAbsent(url, _ -> new ServerEngine(URI.create(url), account));
  }

  /** A small query under Weft's own account. */
  public List<List<Value>> ask(Server server, String sql) {
    return engine(server).rows(EngineCall.as(account), sql);
  }

  public Profile profile(Server server, Login login) {
    return remembered(profiles, List.of(server, login), () -> Profile.of(engine(server), login));
  }

  ReplicaStatus status(Server server, String database, String table) {
    return remembered(
        statuses,
        List.of(server, database, table),
        () -> ReplicaStatus.of(ask(server, ReplicaStatus.query(database, table)).getFirst()));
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

  /** Takes a step on the first of some replicas that answers, and that it does not find stale. */
  <T> T onFirst(int shard, List<Server> replicas, Visit<T> visit) {
    AttachedCluster cluster = cluster();
    List<String> reasons = new ArrayList<>();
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
        } else if (failure.code() != ErrorCode.ALL_REPLICAS_ARE_STALE) {
          throw failure;
        }
        reasons.add(server.name() + ": " + failure.getMessage());
      }
    }
    throw new WeftException(
        ErrorCode.NETWORK_ERROR,
        "No replica of shard %s of the cluster %s can be used. %s"
            .formatted(shard + 1, cluster.name(), String.join("; ", reasons)));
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

  /** A digest of the parts that a table has on a server now. */
  public String partsDigest(Server server, String database, String table) {
    String sql =
        "SELECT toString((count(), groupBitXor(sipHash64(name, hash_of_all_files)))) FROM system.parts WHERE active AND database = %s AND table = %s"
            .formatted(SqlText.string(database), SqlText.string(table));
    return ask(server, sql).getFirst().getFirst().toString();
  }

  /** Those of the tables on whose layout a plan may no longer rely, as far as this server goes. */
  public List<SqlTemplate.ServerTable> changed(
      Server server, List<SqlTemplate.ServerTable> tables) {
    return tables.stream()
        .filter(table -> !table.checkedParts().isEmpty())
        .filter(
            table ->
                !partsDigest(server, table.database(), table.name())
                    .equals(table.checkedParts().get(server.name())))
        .toList();
  }

  /** Has a server that did not answer tried last for a while. */
  public void suspect(Server server) {
    suspects.put(server, true);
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
            .map(item -> CompletableFuture.supplyAsync(() -> step.apply(item), Pools.SOCKETS))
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

  public void cancel(String queryId) {
    engines.values().forEach(engine -> engine.cancel(queryId));
  }

  @Override
  public void close() {
    engines.values().forEach(ServerEngine::close);
  }
}
