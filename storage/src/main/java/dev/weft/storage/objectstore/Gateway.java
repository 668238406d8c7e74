package dev.weft.storage.objectstore;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.net.InetAddresses;
import com.google.common.xml.XmlEscapers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.weft.block.concurrent.Pools;
import dev.weft.ckbridge.embedded.EngineSetup;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;

/**
 * The engine's only way to the store, on loopback. It carries out no delete, since other nodes may
 * need an object that this engine is done with; {@link GarbageCollector} frees those. It also keeps
 * the store's keys from the engine.
 */
public final class Gateway implements AutoCloseable {
  private static final String BUCKET = "/weft/";
  private static final String LENGTH = "content-length";
  private static final String COPY_SOURCE = "x-amz-copy-source";
  private static final List<String> ASKED =
      List.of(
          "range", "content-type", "content-md5", "if-match", COPY_SOURCE, COPY_SOURCE + "-range");
  private static final List<String> ANSWERED =
      List.of("etag", "content-range", "content-type", "last-modified");

  private static final Pattern DELETED_KEY = Pattern.compile("<Key>([^<]+)</Key>");

  private final PendingUploads uploads = new PendingUploads();
  private final Outage outage = new Outage();
  private final ObjectStore store;
  private final String target;

  /** Keeps other programs on the machine out. */
  private final String accessKey = UUID.randomUUID().toString();

  private final AwsV4HttpSigner signer = AwsV4HttpSigner.create();
  private final SdkHttpClient client = ObjectStore.connections().build();
  private final HttpServer server;

  public Gateway(ObjectStore store) throws IOException {
    this.store = store;
    target = store.url();
    // Without it, every small answer waits 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    // The JDK keeps only five idle connections to a server.
    System.setProperty("http.maxConnections", "64");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1024);
    server.setExecutor(Pools.BLOCKING);
    server.createContext(BUCKET.substring(0, BUCKET.length() - 1), this::answer);
    server.start();
  }

  /** The engine's disk, behind a cache of this size. */
  public EngineSetup.Store disk(Path cache, long cacheBytes) {
    InetSocketAddress bound = server.getAddress();
    return new EngineSetup.Store(
        URI.create(
            "http://"
                + InetAddresses.toUriString(bound.getAddress())
                + ":"
                + bound.getPort()
                + BUCKET
                + Manifest.FILES),
        accessKey,
        cache,
        cacheBytes);
  }

  public PendingUploads uploads() {
    return uploads;
  }

  private void answer(HttpExchange exchange) throws IOException {
    String authorization = exchange.getRequestHeaders().getFirst("authorization");
    if (authorization == null || !authorization.contains("Credential=" + accessKey + "/")) {
      reply(exchange, 403, error("AccessDenied", "Only the node's own engine may use this port"));
      return;
    }
    String query = Strings.nullToEmpty(exchange.getRequestURI().getRawQuery());
    switch (exchange.getRequestMethod()) {
      case "PUT" -> {
        uploads.begin(name(exchange));
        forward(exchange, query);
      }
      case "DELETE" -> {
        uploads.forget(name(exchange));
        // Aborting an upload removes no object.
        if (query.contains("uploadId=")) {
          forward(exchange, query);
        } else {
          reply(exchange, 204, "");
        }
      }
      case String _ when query.equals("delete") || query.equals("delete=") -> {
        DELETED_KEY
            .matcher(new String(exchange.getRequestBody().readAllBytes(), UTF_8))
            .results()
            .forEach(key -> uploads.forget(key.group(1)));
        reply(exchange, 200, "<DeleteResult/>");
      }
      default -> forward(exchange, query);
    }
  }

  /** Bodies are streamed, both ways. */
  private void forward(HttpExchange exchange, String query) throws IOException {
    HttpExecuteResponse executed;
    try {
      executed = client.prepareRequest(signed(exchange, query)).call();
      outage.end();
    } catch (IOException | SdkException failure) {
      // ClickHouse tries again for a minute after a 503, which is too long to wait for a store that
      // is gone.
      boolean gone = outage.note();
      reply(
          exchange,
          gone ? 400 : 503,
          error(gone ? "StoreGone" : "ServiceUnavailable", store.complaint(failure)));
      return;
    }
    SdkHttpResponse response = executed.httpResponse();
    try (InputStream answer =
        executed
            .responseBody()
            .map(InputStream.class::cast)
            .orElseGet(InputStream::nullInputStream)) {
      ANSWERED.forEach(
          name ->
              response
                  .firstMatchingHeader(name)
                  .ifPresent(value -> exchange.getResponseHeaders().set(name, value)));
      Optional<Long> length = response.firstMatchingHeader(LENGTH).map(Long::valueOf);
      boolean head = exchange.getRequestMethod().equals("HEAD");
      if (head) {
        length.ifPresent(bytes -> exchange.getResponseHeaders().set(LENGTH, bytes.toString()));
      }
      boolean empty = head || response.statusCode() == 204 || length.orElse(1L) == 0;
      exchange.sendResponseHeaders(response.statusCode(), empty ? -1 : length.orElse(0L));
      answer.transferTo(exchange.getResponseBody());
    }
    // After an exception the server drops the connection, so that a body that is cut does not look
    // whole.
    exchange.close();
  }

  private static String name(HttpExchange exchange) {
    return Strings.nullToEmpty(exchange.getRequestURI().getRawPath()).substring(BUCKET.length());
  }

  private HttpExecuteRequest signed(HttpExchange exchange, String query) {
    SdkHttpMethod method = SdkHttpMethod.fromValue(exchange.getRequestMethod());
    SdkHttpRequest.Builder plain =
        SdkHttpRequest.builder()
            .method(method)
            .uri(URI.create(target + name(exchange) + (query.isEmpty() ? "" : "?" + query)));
    for (String header : ASKED) {
      String value = exchange.getRequestHeaders().getFirst(header);
      if (value != null) {
        plain.putHeader(
            header,
            header.equals(COPY_SOURCE)
                ? store.copySource() + value.substring(value.indexOf(Manifest.FILES))
                : value);
      }
    }
    SdkHttpRequest.Builder request =
        signer
            .sign(
                sign ->
                    sign.identity(store.address().credentials().resolveCredentials())
                        .request(plain.build())
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, store.address().region())
                        .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                        .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false)
                        .putProperty(AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED, false))
            .request()
            .toBuilder();
    if (method != SdkHttpMethod.PUT && method != SdkHttpMethod.POST) {
      return HttpExecuteRequest.builder().request(request.build()).build();
    }
    request.putHeader(
        "Content-Length",
        Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst(LENGTH), "0"));
    return HttpExecuteRequest.builder()
        .request(request.build())
        .contentStreamProvider(exchange::getRequestBody)
        .build();
  }

  private static String error(String code, String message) {
    return "<Error><Code>%s</Code><Message>%s</Message></Error>"
        .formatted(code, XmlEscapers.xmlContentEscaper().escape(message));
  }

  private static void reply(HttpExchange exchange, int status, String xml) throws IOException {
    try (exchange) {
      // A client that is still sending would not read the answer.
      exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
      boolean empty = xml.isEmpty() || exchange.getRequestMethod().equals("HEAD");
      exchange.sendResponseHeaders(status, empty ? -1 : 0);
      if (!empty) {
        exchange.getResponseBody().write(xml.getBytes(UTF_8));
      }
    }
  }

  @Override
  public void close() {
    server.stop(0);
    client.close();
  }
}
