package dev.weft.ckbridge.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.Block;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.concurrent.Backoff;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.ckbridge.EngineSql;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.trust.Login;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.channels.Channels;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.io.IOCallback;
import org.apache.hc.core5.net.PercentCodec;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The requests of one call. Temporary tables live in a session that only this call knows. */
final class ServerCall implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ServerCall.class);

  private final CloseableHttpClient client;
  private final URI url;
  private final Login keeper;
  private final EngineCall call;
  private final Set<ServerCall> running;
  private final String id = ServerEngine.ID_PREFIX + UUID.randomUUID();
  private volatile @Nullable HttpPost request;
  private int requests;
  private volatile boolean cancelled;
  private volatile boolean silent;
  private volatile boolean busy;
  private volatile long busySince;
  private volatile ReadCounts readBeforeError = ReadCounts.NONE;

  /** The call is in {@code running} until it is closed. The keeper's account kills it. */
  ServerCall(
      CloseableHttpClient client, URI url, Login keeper, EngineCall call, Set<ServerCall> running) {
    this.client = client;
    this.url = url;
    this.keeper = keeper;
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

  /** Whether it has this query id, or is an attempt of it. */
  boolean belongsTo(String queryId) {
    return queryId().equals(queryId) || queryId().startsWith(queryId + "#");
  }

  ReadCounts readBeforeError() {
    return readBeforeError;
  }

  /** What the ids of its requests begin with. */
  String id() {
    return id;
  }

  /** The {@link #id} of the call that made a request. */
  static String idOf(String request) {
    return request.substring(0, request.lastIndexOf('-'));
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
      throw cancelled ? EngineErrors.cancelled() : ResponseBody.exchangeFailed(failure);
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
        run(
            () ->
                insert(
                    "INSERT INTO " + SqlText.identifier(table.name()),
                    "Native",
                    output -> {
                      for (Block block : table.blocks()) {
                        Channels.newChannel(output)
                            .write(ClickHouseForm.encode(table.fields(), block));
                      }
                    }));
      }
    }
  }

  ResponseBody query(String sql, String format) throws IOException {
    return send(Map.of("default_format", format), new StringEntity(sql, UTF_8));
  }

  /** Drops any result, and gives what the statement read. */
  ReadCounts statement(String sql) throws IOException {
    return finish(query(sql, "Null"));
  }

  ReadCounts insert(String head, String format, IOCallback<OutputStream> data) throws IOException {
    return finish(
        send(
            Map.of("query", head + " FORMAT " + SqlText.identifier(format)),
            new EntityTemplate(-1, ContentType.DEFAULT_BINARY, null, data)));
  }

  private static ReadCounts finish(ResponseBody body) throws IOException {
    body.requireSuccess();
    return body.counts();
  }

  /** Everything but the login goes in the URL, since old servers know few headers. */
  private ResponseBody send(Map<String, String> own, HttpEntity body) throws IOException {
    Map<String, String> parameters = new HashMap<>(call.settings());
    parameters.putAll(own);
    // The server refuses an id that it is still cleaning up after.
    parameters.put("query_id", id + "-" + ++requests);
    if (!call.database().isEmpty()) {
      parameters.put("database", call.database());
    }
    if (!call.tables().isEmpty()) {
      parameters.put("session_id", id);
    }
    HttpPost post = post(call.login(), parameters, body);
    request = post;
    return new ResponseBody(
        post, client.executeOpen(null, post, null), read -> readBeforeError = read);
  }

  private HttpPost post(Login login, Map<String, String> parameters, HttpEntity body) {
    HttpPost post =
        new HttpPost(
            url.resolve(
                parameters.entrySet().stream()
                    .map(
                        entry ->
                            PercentCodec.RFC3986.encode(entry.getKey())
                                + "="
                                + PercentCodec.RFC3986.encode(entry.getValue()))
                    .collect(Collectors.joining("&", "/?", ""))));
    post.setHeader(HttpHeaders.AUTHORIZATION, login.basic());
    post.setEntity(body);
    return post;
  }

  /** Cuts the connection of the request in progress. */
  void cut() {
    HttpPost current = request;
    if (current != null) {
      current.cancel();
    }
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
      HttpPost post =
          post(
              keeper,
              Map.of("default_format", "Null"),
              new StringEntity("KILL QUERY WHERE startsWith(query_id, '" + id + "') ASYNC"));
      new ResponseBody(post, client.executeOpen(null, post, null), _ -> {}).requireSuccess();
      return true;
    } catch (IOException | RuntimeException failure) {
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
