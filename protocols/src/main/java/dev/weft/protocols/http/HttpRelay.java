package dev.weft.protocols.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import com.google.common.primitives.Bytes;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Server;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineSql;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.initiator.session.Connections;
import dev.weft.initiator.session.SubmittedStatement;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.Statement;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringEncoder;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.entity.mime.MultipartEntityBuilder;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.InputStreamEntity;
import org.apache.hc.core5.io.CloseMode;

/**
 * Proxies a request to an attached server, and its answer back unparsed, so that the client sees
 * ClickHouse itself.
 */
final class HttpRelay implements AutoCloseable {
  private static final Pattern FROM_CLIENT =
      Pattern.compile(
          "(?i)Accept-Encoding|User-Agent|Referer|Origin|trace(parent|state)|X-ClickHouse-(Format|Quota)");
  private static final Pattern OF_ONE_HOP =
      Pattern.compile("(?i)Connection|Keep-Alive|Transfer-Encoding|Content-Length");

  private final Servers servers;
  private final CloseableHttpClient client;

  HttpRelay(Servers servers) {
    this.servers = servers;
    client = servers.access().httpClient(Connections.MOST_CONNECTIONS);
  }

  void pass(SubmittedStatement submitted, StatementRequests.Exchange exchange) {
    try {
      // Fail over only if a server refuses the connection: any other may have begun the statement.
      var _ =
          servers.onOwn(
              submitted.statement() instanceof Statement.Definition,
              server -> send(server, submitted, exchange));
    } catch (UncheckedIOException failure) {
      exchange.execution().check();
      throw new WeftException(
          ErrorCode.NETWORK_ERROR,
          "The exchange with ClickHouse broke off: "
              + Throwables.getRootCause(failure).getMessage(),
          failure);
    }
  }

  private int send(
      Server server, SubmittedStatement submitted, StatementRequests.Exchange exchange) {
    HttpUriRequestBase request = request(server, submitted, exchange);
    exchange
        .execution()
        .onCancel(
            _ -> {
              request.cancel();
              servers.ask(
                  server,
                  "KILL QUERY WHERE query_id = %s AND user = %s ASYNC"
                      .formatted(
                          SqlText.string(exchange.execution().queryId()),
                          SqlText.string(submitted.state().user())));
            });
    try {
      return client.execute(request, answer -> copy(answer, exchange, request));
    } catch (ConnectException | ConnectTimeoutException | UnknownHostException failure) {
      throw new WeftException(ErrorCode.NETWORK_ERROR, "it takes no connection", failure);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    } catch (WeftException failure) {
      throw failure.code() == ErrorCode.NETWORK_ERROR
          ? new UncheckedIOException(new IOException(failure.getMessage()))
          : failure;
    }
  }

  private static HttpUriRequestBase request(
      Server server, SubmittedStatement submitted, StatementRequests.Exchange exchange) {
    SessionState state = submitted.state();
    QueryStringEncoder url =
        new QueryStringEncoder(URI.create(server.url()).resolve("/").toString());
    url.addParam("query_id", exchange.execution().queryId());
    url.addParam("database", state.database());
    exchange.options().ofProtocol().forEach(url::addParam);
    state.settings().forOwnEngine().forEach(url::addParam);
    for (EngineCall.TemporaryTable table : submitted.tables()) {
      url.addParam(table.name() + "_structure", EngineSql.structure(table.fields()));
      url.addParam(table.name() + "_format", "Native");
    }
    boolean inUrl = exchange.readOnly() || !submitted.tables().isEmpty();
    if (inUrl) {
      url.addParam("query", submitted.forServer());
    }
    HttpUriRequestBase request =
        new HttpUriRequestBase(exchange.readOnly() ? "GET" : "POST", URI.create(url.toString()));
    request.setHeader("Authorization", state.login().basic());
    exchange
        .options()
        .headers()
        .forEach(
            header -> {
              if (FROM_CLIENT.matcher(header.getKey()).matches()) {
                request.addHeader(header.getKey(), header.getValue());
              }
            });
    if (!exchange.readOnly()) {
      request.setEntity(inUrl ? files(submitted.tables()) : text(submitted, request));
    }
    return request;
  }

  private static HttpEntity text(SubmittedStatement submitted, HttpUriRequestBase request) {
    byte[] sql = submitted.forServer().getBytes(UTF_8);
    InputStream data = submitted.data();
    return data == null
        ? new InputStreamEntity(new ByteArrayInputStream(sql), sql.length, null)
        : new InputStreamEntity(
            new SequenceInputStream(new ByteArrayInputStream(sql), cutting(data, request)), null);
  }

  /**
   * Wraps a body so that a failed read aborts the request. The library would otherwise end the body
   * properly, and the server take it for complete.
   */
  private static InputStream cutting(InputStream data, HttpUriRequestBase request) {
    return new FilterInputStream(data) {
      @Override
      public int read(byte[] target, int from, int length) throws IOException {
        try {
          return in.read(target, from, length);
        } catch (IOException | RuntimeException failure) {
          request.cancel();
          throw failure;
        }
      }
    };
  }

  private static HttpEntity files(List<EngineCall.TemporaryTable> tables) {
    MultipartEntityBuilder form = MultipartEntityBuilder.create();
    tables.forEach(
        table ->
            form.addBinaryBody(
                table.name(),
                Bytes.concat(
                    table.blocks().stream()
                        .map(block -> NativeWriter.toBytes(table.fields(), block))
                        .toArray(byte[][]::new)),
                ContentType.DEFAULT_BINARY,
                table.name()));
    return form.build();
  }

  private static int copy(
      ClassicHttpResponse answer, StatementRequests.Exchange exchange, HttpUriRequestBase request)
      throws IOException {
    HttpHeaders headers = new DefaultHttpHeaders();
    for (Header header : answer.getHeaders()) {
      if (!OF_ONE_HOP.matcher(header.getName()).matches()) {
        headers.add(header.getName(), header.getValue());
      }
    }
    OutputStream body =
        exchange
            .response()
            .relayed(HttpResponseStatus.valueOf(answer.getCode()), headers, exchange.execution());
    try {
      if (answer.getEntity() != null) {
        answer.getEntity().getContent().transferTo(body);
      }
    } catch (IOException | RuntimeException failure) {
      // Closing would read the rest.
      request.cancel();
      throw failure;
    }
    return answer.getCode();
  }

  @Override
  public void close() {
    client.close(CloseMode.IMMEDIATE);
  }
}
