package dev.weft.protocols.http;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.initiator.login.Authenticator;
import dev.weft.initiator.session.ClientConnection;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.plan.settings.Settings;
import dev.weft.protocols.console.Page;
import dev.weft.protocols.console.Pages;
import dev.weft.protocols.port.ClientChannel;
import dev.weft.protocols.port.Protocol;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** The HTTP port. */
public final class HttpProtocol implements Protocol<RequestPart>, AutoCloseable {
  static final Duration KEEP_ALIVE = Duration.ofSeconds(30);

  private static final int LONGEST_URL = 1 << 20;
  private static final int LONGEST_HEADERS = 64 << 10;
  private static final int LONGEST_PART = 64 << 10;
  private static final Pattern QUERY_ID = Pattern.compile("\\p{Graph}(\\p{Print}{0,255})");

  private final String nodeName;
  private final Authenticator authenticator;
  private final Pages pages;
  private final StatementRequests statements;

  public HttpProtocol(
      String nodeName,
      StatementExecutor executor,
      Authenticator authenticator,
      LocalEngine engine,
      Pages pages) {
    this.authenticator = authenticator;
    this.pages = pages;
    this.nodeName = nodeName;
    this.statements = new StatementRequests(executor, authenticator, engine);
  }

  @Override
  public Class<RequestPart> messageClass() {
    return RequestPart.class;
  }

  @Override
  public int mostWaitingMessages() {
    return 64;
  }

  @Override
  public void addCodecs(ChannelPipeline pipeline) {
    HttpDecoderConfig limits =
        new HttpDecoderConfig()
            .setMaxInitialLineLength(LONGEST_URL)
            .setMaxHeaderSize(LONGEST_HEADERS)
            .setMaxChunkSize(LONGEST_PART);
    pipeline.addLast(new HttpServerCodec(limits), new RequestPart.Decoder());
  }

  @Override
  public void serve(ClientChannel<RequestPart> channel, ClientConnection connection)
      throws InterruptedException {
    RequestPart part = channel.receive(KEEP_ALIVE);
    while (part instanceof RequestPart.Head(HttpRequest request)
        && answer(request, channel, connection)
        && channel.awaitRoom()) {
      part = channel.receive(KEEP_ALIVE);
    }
    if (part instanceof RequestPart.Malformed(String cause)) {
      refuse(
          channel, new WeftException(ErrorCode.BAD_ARGUMENTS, "Malformed HTTP request: " + cause));
    }
  }

  @Override
  public void refuse(ClientChannel<RequestPart> channel, WeftException reason) {
    new Response(channel, HttpVersion.HTTP_1_1, false).fail(reason);
  }

  /** Tells whether the connection can take another request. */
  private boolean answer(
      HttpRequest request, ClientChannel<RequestPart> channel, ClientConnection connection)
      throws InterruptedException {
    Response response =
        new Response(channel, request.protocolVersion(), HttpUtil.isKeepAlive(request));
    RequestBody body = new RequestBody(channel, request);
    if (request.headers().get(HttpHeaderNames.USER_AGENT, "").startsWith("Mozilla/")) {
      response.avoidResending();
    }
    try {
      route(request, body, response, connection);
    } catch (IOException failure) {
      response.fail(
          new WeftException(
              ErrorCode.INCORRECT_DATA, "The body does not match its Content-Encoding", failure));
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError failure) {
      response.fail(WeftException.from(failure));
    }
    return body.skipRest() && response.keepsAlive();
  }

  private void route(
      HttpRequest request, RequestBody body, Response response, ClientConnection connection)
      throws IOException {
    RequestOptions options = new RequestOptions(request);
    HttpMethod method = request.method();
    boolean readOnly = method.equals(HttpMethod.GET) || method.equals(HttpMethod.HEAD);
    boolean root = options.path().equals("/") || options.path().isEmpty();
    if (!readOnly && !method.equals(HttpMethod.POST)) {
      response.headers().set(HttpHeaderNames.ALLOW, "GET, HEAD, POST");
      response.finish(HttpResponseStatus.METHOD_NOT_ALLOWED, "Use GET or POST.\n");
    } else if (options.path().matches("/console/?")
        && wouldExposePassword(connection)
        && request.headers().contains(HttpHeaderNames.HOST)) {
      response
          .headers()
          .set(
              HttpHeaderNames.LOCATION,
              "https://" + request.headers().get(HttpHeaderNames.HOST) + "/console");
      response.closeAfterwards();
      response.finish(HttpResponseStatus.FOUND, "The console is served over HTTPS.\n");
    } else if (!root || (readOnly && !options.hasParameters())) {
      show(root ? "/ping" : options.path(), options, response, connection);
    } else {
      String queryId = queryId(options);
      response
          .headers()
          .set("X-ClickHouse-Query-Id", queryId)
          .set("X-ClickHouse-Server-Display-Name", nodeName)
          .set("X-ClickHouse-Timezone", ServerZone.name());
      try (Execution execution = connection.begin(queryId)) {
        execution.perform(
            () -> {
              statements.run(
                  new StatementRequests.Exchange(
                      options, readOnly, body.open(execution), response, connection, execution));
              response.finish();
            });
      }
    }
  }

  /**
   * Whether a login form would have its user send a password over the network, only to be refused.
   */
  private boolean wouldExposePassword(ClientConnection connection) {
    return !authenticator.takesPassword(connection) && !connection.address().isLoopbackAddress();
  }

  private void show(
      String path, RequestOptions options, Response response, ClientConnection connection)
      throws IOException {
    Optional<Page> page =
        pages.at(
            path,
            name -> options.parameter(name).orElse(""),
            () -> authenticator.logIn(connection, options.login(), Settings.DEFAULTS).state());
    if (!connection.admitted().isDone()) {
      // It would otherwise be cut off later, for want of a login.
      response.closeAfterwards();
    }
    if (page.isPresent()) {
      response
          .headers()
          .set(HttpHeaderNames.CONTENT_SECURITY_POLICY, Pages.SECURITY_POLICY)
          .set(HttpHeaderNames.CACHE_CONTROL, "no-store")
          .set("X-Content-Type-Options", "nosniff");
      response.finish(page.get());
    } else if (path.equals("/ready")) {
      pages
          .unreadiness()
          .ifPresentOrElse(
              reason -> response.finish(HttpResponseStatus.SERVICE_UNAVAILABLE, reason + "\n"),
              () -> response.finish(HttpResponseStatus.OK, "Ok.\n"));
    } else {
      response.finish(
          HttpResponseStatus.NOT_FOUND,
          "No such path. Use / for SQL, /console in a browser, or /ping, /health, /ready or /metrics.\n");
    }
  }

  private static String queryId(RequestOptions options) {
    String id =
        options
            .parameterOrHeader("query_id", "X-ClickHouse-Query-Id")
            .orElseGet(() -> UUID.randomUUID().toString());
    if (!QUERY_ID.matcher(id).matches()) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "A query_id is at most 256 printable ASCII characters");
    }
    return id;
  }

  @Override
  public void close() {
    statements.close();
  }
}
