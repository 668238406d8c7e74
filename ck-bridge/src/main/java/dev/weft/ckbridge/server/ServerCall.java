package dev.weft.ckbridge.server;

import com.clickhouse.client.api.Client;
import com.clickhouse.client.api.DataStreamWriter;
import com.clickhouse.client.api.insert.InsertSettings;
import com.clickhouse.client.api.query.QueryResponse;
import com.clickhouse.client.api.query.QuerySettings;
import com.clickhouse.data.ClickHouseFormat;
import dev.weft.block.Block;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.concurrent.Backoff;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.ckbridge.EngineSql;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The requests of one call. Temporary tables live in a session that only this call knows. */
final class ServerCall implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ServerCall.class);
  private static final Pattern INSERT_INTO = Pattern.compile("(?i)^\\s*INSERT\\s+INTO\\s+");

  private final Client client;
  private final EngineCall call;
  private final Set<ServerCall> running;
  private final String id = UUID.randomUUID().toString();
  private volatile String requestId = "";
  private int requests;
  private volatile boolean cancelled;
  private volatile boolean silent;
  private volatile boolean busy;
  private volatile long busySince;

  /** The call is in {@code running} until it is closed. */
  ServerCall(Client client, EngineCall call, Set<ServerCall> running) {
    this.client = client;
    this.call = call;
    this.running = running;
  }

  /** A step that talks to the server. */
  interface Step<T> {
    T run() throws Exception;
  }

  String queryId() {
    return call.queryId();
  }

  <T> T run(Step<T> step) {
    busySince = System.nanoTime();
    busy = true;
    try {
      if (cancelled) {
        throw EngineErrors.cancelled();
      }
      return step.run();
    } catch (Exception failure) {
      if (silent && !cancelled) {
        throw new WeftException(
            ErrorCode.NETWORK_ERROR,
            "ClickHouse has not answered for " + Watchdog.PATIENCE.toSeconds() + " s");
      }
      throw cancelled ? EngineErrors.cancelled() : ServerErrors.translate(failure);
    } finally {
      busy = false;
    }
  }

  boolean hasWaited(Duration time) {
    return busy && System.nanoTime() - busySince >= time.toNanos();
  }

  /** Fails the running step, without a word to the server. */
  void giveUp() {
    silent = true;
    cut();
  }

  void createTables() {
    for (EngineCall.TemporaryTable table : call.tables()) {
      run(() -> statement(EngineSql.create(table)));
      if (!table.blocks().isEmpty()) {
        DataStreamWriter blocks =
            output -> {
              for (Block block : table.blocks()) {
                Channels.newChannel(output).write(ClickHouseForm.encode(table.fields(), block));
              }
            };
        run(() -> insert(SqlText.identifier(table.name()), ClickHouseFormat.Native, blocks));
      }
    }
  }

  QueryResponse query(String sql, ClickHouseFormat format) throws Exception {
    QuerySettings settings = new QuerySettings().setQueryId(nextRequestId()).setFormat(format);
    settings.httpHeader("Authorization", call.login().basic());
    if (!call.database().isEmpty()) {
      settings.setDatabase(call.database());
    }
    serverSettings().forEach(settings::serverSetting);
    return client.query(sql, settings).get();
  }

  /** Gives the bytes of the result, which it drops. */
  long statement(String sql) throws Exception {
    try (ResponseBody body = new ResponseBody(query(sql, ClickHouseFormat.Null))) {
      return body.transferTo(OutputStream.nullOutputStream());
    }
  }

  /** Gives the rows written. The client puts INSERT INTO before the rest of the head. */
  long insert(String head, ClickHouseFormat format, DataStreamWriter data) throws Exception {
    InsertSettings settings = new InsertSettings().setQueryId(nextRequestId());
    settings.httpHeader("Authorization", call.login().basic());
    serverSettings().forEach(settings::serverSetting);
    String target = INSERT_INTO.matcher(head).replaceFirst("");
    try (var response = client.insert(target, data, format, settings).get()) {
      return response.getWrittenRows();
    }
  }

  /** The server refuses an id that it is still cleaning up after. */
  private String nextRequestId() {
    requestId = id + "-" + ++requests;
    return requestId;
  }

  /** Cuts the connection of the request in progress. */
  void cut() {
    client.cancelTransportRequest(requestId);
  }

  private Map<String, String> serverSettings() {
    Map<String, String> settings = new HashMap<>(call.settings());
    if (!call.tables().isEmpty()) {
      settings.put("session_id", id);
    }
    return settings;
  }

  /** Fails the call's later steps, and gives what stops its running one. */
  Runnable cancel() {
    cancelled = true;
    // A KILL that overtakes its query finds nothing.
    return () -> Backoff.await(() -> !kill() || !busy);
  }

  /** Tells whether the server was reached. */
  boolean kill() {
    if (silent) {
      return false;
    }
    try {
      client.queryAll("KILL QUERY WHERE startsWith(query_id, '" + id + "') ASYNC");
      return true;
    } catch (RuntimeException failure) {
      LOG.warn("Cannot kill a statement of query {}: {}", queryId(), failure.getMessage());
      return false;
    }
  }

  @Override
  public void close() {
    if (running.remove(this)) {
      try {
        for (EngineCall.TemporaryTable table : call.tables()) {
          statement(EngineSql.drop(table));
        }
      } catch (Exception failure) {
        LOG.debug("Temporary tables are left to their session's timeout", failure);
      }
    }
  }
}
