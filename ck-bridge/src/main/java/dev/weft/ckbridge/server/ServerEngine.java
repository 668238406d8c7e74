package dev.weft.ckbridge.server;

import com.clickhouse.client.api.Client;
import com.clickhouse.client.api.ClientFaultCause;
import com.clickhouse.data.ClickHouseFormat;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.InsertStream;
import dev.weft.plan.trust.Login;
import java.io.OutputStream;
import java.net.URI;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * A ClickHouse server, over HTTP through the official client. It is meant to be on the same
 * machine, so nothing is compressed. No request is ever retried.
 */
public final class ServerEngine implements Engine {
  private static final int MOST_CONNECTIONS = 1024;

  private final Client client;
  private final Set<ServerCall> running = ConcurrentHashMap.newKeySet();
  private final Watchdog watchdog;

  /** Each call runs as its own user, but for the KILL that cancels it, which runs as the keeper. */
  public ServerEngine(URI url, Login keeper) {
    client =
        new Client.Builder()
            .addEndpoint(url.toString())
            .setUsername(keeper.user())
            .setPassword(keeper.password())
            .compressServerResponse(false)
            .compressClientRequest(false)
            .setMaxConnections(MOST_CONNECTIONS)
            .setConnectTimeout(10, ChronoUnit.SECONDS)
            .setSocketTcpNodelay(true)
            .retryOnFailures(ClientFaultCause.None)
            .setMaxRetries(0)
            .build();
    watchdog = new Watchdog(url, running);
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
    return query(call, sql, ClickHouseFormat.Native);
  }

  @Override
  public long format(EngineCall call, String sql, String format, OutputStream output) {
    try (ServerStream stream = query(call, sql, format(format))) {
      return stream.copyTo(output);
    }
  }

  private ServerStream query(EngineCall call, String sql, ClickHouseFormat format) {
    return start(
        call,
        started ->
            new ServerStream(
                started, started.run(() -> new ResponseBody(started.query(sql, format)))));
  }

  @Override
  public InsertStream insert(EngineCall call, String head, String format) {
    return start(call, started -> new ServerInsert(started, head, format(format)));
  }

  private static ClickHouseFormat format(String name) {
    return Arrays.stream(ClickHouseFormat.values())
        .filter(format -> format.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.UNKNOWN_FORMAT, "Unknown format " + SqlText.string(name)));
  }

  private <T> T start(EngineCall call, Function<ServerCall, T> opening) {
    ServerCall started = new ServerCall(client, call, running);
    running.add(started);
    try {
      started.createTables();
      return opening.apply(started);
    } catch (RuntimeException | Error failure) {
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
      if (call.queryId().equals(queryId) || call.queryId().startsWith(queryId + "#")) {
        Pools.SOCKETS.execute(call.cancel());
      }
    }
  }

  @Override
  public void close() {
    watchdog.close();
    running.forEach(call -> call.cancel().run());
    client.close();
  }
}
