package dev.weft.ckbridge.server;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.weft.block.concurrent.Pools;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.InsertStream;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.ReadSampler;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.trust.Login;
import java.io.OutputStream;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.io.CloseMode;

/**
 * A ClickHouse server, of any release, over HTTP. It is meant to be on the same machine, so nothing
 * is compressed. No request is ever retried.
 */
public final class ServerEngine implements Engine {
  /** Begins the id of each statement, so that a server's logs tell Weft's apart. */
  public static final String ID_PREFIX = "weft-";

  private static final int MOST_CONNECTIONS = 1024;

  private static final Pattern MAY_STOP_EARLY = Pattern.compile("(?i)\\b(LIMIT|TOP|FETCH)\\b");

  private final URI url;
  private final Login keeper;
  private final CloseableHttpClient client;
  private final Set<ServerCall> running = ConcurrentHashMap.newKeySet();
  private final Watchdog watchdog;

  /**
   * What the calls that have just failed had read, by their query ids without an attempt's number.
   */
  private final Cache<String, ReadCounts> failed =
      CacheBuilder.newBuilder().expireAfterWrite(Duration.ofSeconds(10)).build();

  private final ReadSampler sampler = new ReadSampler(this::readByCalls);

  /** For a server without TLS, or with a certificate of the system's authorities. */
  public ServerEngine(URI url, Login keeper) {
    this(url, new ServerAccess(keeper));
  }

  /**
   * Each call runs as its own user, but for the KILL that cancels it, which runs under the account
   * of {@code access}.
   */
  public ServerEngine(URI url, ServerAccess access) {
    this.url = url;
    keeper = access.account();
    client = access.httpClient(MOST_CONNECTIONS);
    watchdog = new Watchdog(client, url, running);
  }

  /** The calls, streams and inserts that are open, for tests of leaks. */
  public int openStreams() {
    return running.size();
  }

  @Override
  public void execute(EngineCall call, String sql) {
    try (ServerCall started = start(call, Function.identity())) {
      started.run(() -> started.statement(sql));
    }
  }

  @Override
  public BlockStream stream(EngineCall call, String sql) {
    return query(call, sql, "Native");
  }

  @Override
  public ReadCounts format(EngineCall call, String sql, String format, OutputStream output) {
    try (ServerStream stream = query(call, sql, format)) {
      return stream.copyTo(output);
    }
  }

  private ServerStream query(EngineCall call, String sql, String format) {
    return start(
        call,
        started ->
            new ServerStream(
                started,
                started.run(() -> started.query(sql, format)),
                !MAY_STOP_EARLY.matcher(sql).find()));
  }

  @Override
  public InsertStream insert(EngineCall call, String head, String format) {
    return start(call, started -> new ServerInsert(started, head, format));
  }

  /**
   * Starts a query whose blocks the node's engine is to read undecoded. It returns once the server
   * has begun to answer.
   *
   * @param structure the columns that the query gives
   */
  public FedResult feed(EngineCall call, String sql, LocalEngine engine, String structure) {
    ServerStream stream = query(call, sql, "Native");
    return new FedResult(stream, engine.feed("Native", structure));
  }

  private <T> T start(EngineCall call, Function<ServerCall, T> opening) {
    ServerCall started = new ServerCall(client, url, keeper, call, running);
    running.add(started);
    try {
      started.createTables();
      return opening.apply(started);
    } catch (RuntimeException | Error failure) {
      failed.put(call.queryId().replaceFirst("#.*", ""), started.readBeforeError());
      started.close();
      throw failure;
    }
  }

  /**
   * Returns at once: the calls fail soon after. A call whose id goes on with {@code #} is among
   * them.
   */
  @Override
  public void cancel(String queryId) {
    for (ServerCall call : running) {
      if (call.belongsTo(queryId)) {
        Pools.SOCKETS.execute(call.cancel());
      }
    }
  }

  /**
   * Of several attempts, the one that has come furthest counts. It asks under Weft's own account.
   */
  @Override
  public ReadCounts readSoFar(String queryId) {
    return running.stream()
        .filter(call -> call.belongsTo(queryId))
        .map(call -> sampler.of(call.id()))
        .reduce(failed.asMap().getOrDefault(queryId, ReadCounts.NONE), ReadCounts::max);
  }

  private Map<String, ReadCounts> readByCalls() {
    return rows(
            EngineCall.as(keeper),
            "SELECT query_id, read_rows, read_bytes FROM system.processes WHERE query_id LIKE '"
                + ID_PREFIX
                + "%'")
        .stream()
        .collect(
            Collectors.toMap(
                row -> ServerCall.idOf(row.getFirst().toString()),
                ReadSampler::counts,
                ReadCounts::max));
  }

  @Override
  public void close() {
    watchdog.close();
    running.forEach(call -> call.cancel().run());
    client.close(CloseMode.IMMEDIATE);
  }
}
