package dev.weft.bench.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.EngineErrors;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.codec.http.QueryStringEncoder;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodySubscribers;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * A client of a node's HTTP port. Over HTTPS it trusts the PEM file in {@code WEFT_TLS_AUTHORITY},
 * or else the JVM's authorities.
 */
public final class HttpSql implements AutoCloseable {
  private static final String AUTHORITY_VARIABLE = "WEFT_TLS_AUTHORITY";

  private final URI url;
  private final Map<String, String> common = new HashMap<>();
  private final String authorization;
  private final HttpClient client;

  /**
   * With the password in {@code WEFT_PASSWORD}, if there is one.
   *
   * @param url such as {@code http://127.0.0.1:8123}, with any parameters that the port takes
   */
  public HttpSql(URI url) {
    this(url, null, null);
  }

  /** A user or a password that is not null overrides the default. */
  public HttpSql(URI url, @Nullable String user, @Nullable String password) {
    if (url.getHost() == null || !String.valueOf(url.getScheme()).matches("https?")) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "The URL must be an HTTP port's, such as http://127.0.0.1:8123");
    }
    this.url = url;
    common.put("user", "");
    common.put("password", System.getenv().getOrDefault("WEFT_PASSWORD", ""));
    new QueryStringDecoder(url)
        .parameters()
        .forEach((name, values) -> common.put(name, values.getLast()));
    String login =
        Objects.requireNonNullElse(user, common.remove("user"))
            + ":"
            + Objects.requireNonNullElse(password, common.remove("password"));
    authorization = "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10));
    String authority = System.getenv().getOrDefault(AUTHORITY_VARIABLE, "");
    client = (authority.isEmpty() ? builder : builder.sslContext(trusting(authority))).build();
  }

  private static SSLContext trusting(String authority) {
    try {
      return ((JdkSslContext)
              SslContextBuilder.forClient()
                  .sslProvider(SslProvider.JDK)
                  .trustManager(new File(authority))
                  .build())
          .context();
    } catch (SSLException | IllegalArgumentException unreadable) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          AUTHORITY_VARIABLE + " takes a PEM file: " + unreadable.getMessage());
    }
  }

  public String send(String sql) {
    return send(sql, BodyPublishers.noBody());
  }

  public String send(String sql, BodyPublisher data) {
    return text(request("", Map.of("query", sql)).POST(data));
  }

  /**
   * @param path below the port's URL
   */
  public HttpRequest.Builder request(String path, Map<String, String> parameters) {
    QueryStringEncoder target =
        new QueryStringEncoder(url.getRawPath().replaceFirst("/$", "") + "/" + path);
    Map<String, String> all = new HashMap<>(common);
    all.putAll(parameters);
    all.forEach(target::addParam);
    return HttpRequest.newBuilder(url.resolve(target.toString()))
        .header("Authorization", authorization);
  }

  public String text(HttpRequest.Builder request) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    stream(request, text::writeBytes);
    return text.toString(UTF_8);
  }

  /** Streams the response to {@code output}. An error is thrown, even if it follows some rows. */
  public HttpHeaders stream(HttpRequest.Builder request, Consumer<byte[]> output) {
    AnswerBytes answer = new AnswerBytes(output);
    try {
      HttpResponse<Void> response =
          client.send(
              request.build(),
              head -> {
                answer.begin(head);
                return BodySubscribers.ofByteArrayConsumer(part -> part.ifPresent(answer::add));
              });
      answer.end();
      return response.headers();
    } catch (SSLHandshakeException failure) {
      throw new WeftException(
          ErrorCode.NETWORK_ERROR,
          "TLS with %s port %s failed: %s. The node needs a certificate for that host, and %s names the PEM file of its authority"
              .formatted(
                  url.getHost(),
                  url.getPort(),
                  Throwables.getRootCause(failure).getMessage(),
                  AUTHORITY_VARIABLE),
          failure);
    } catch (IOException failure) {
      answer.end();
      throw new WeftException(
          ErrorCode.NETWORK_ERROR,
          (answer.hasBegun()
                  ? "The answer from %s port %s broke off"
                  : "No answer from %s port %s; is a Weft node listening there?")
              .formatted(url.getHost(), url.getPort()),
          failure);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw EngineErrors.cancelled();
    }
  }

  @Override
  public void close() {
    client.shutdownNow();
  }
}
