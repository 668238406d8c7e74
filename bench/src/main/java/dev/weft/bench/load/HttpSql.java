package dev.weft.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.ckbridge.EngineErrors;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;

/**
 * Sends statements to a node's HTTP port, with the password in {@code WEFT_PASSWORD} if there is
 * one.
 */
public final class HttpSql implements AutoCloseable {
  private final URI url;
  private final HttpClient client;
  private final String password = System.getenv().getOrDefault("WEFT_PASSWORD", "");

  /**
   * @param url such as {@code http://127.0.0.1:8123}, with any parameters that the port takes
   */
  public HttpSql(URI url) {
    if (url.getHost() == null || !String.valueOf(url.getScheme()).matches("https?")) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "The URL must be an HTTP port's, such as http://127.0.0.1:8123");
    }
    this.url = url;
    client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10))
            .build();
  }

  @Override
  public void close() {
    client.close();
  }

  public String send(String sql) {
    return send(sql, BodyPublishers.noBody());
  }

  public String send(String sql, BodyPublisher data) {
    String parameters = url.getRawQuery() == null ? "" : url.getRawQuery() + "&";
    String path = url.getRawPath().isEmpty() ? "/" : url.getRawPath();
    URI target = url.resolve(path + "?" + parameters + "query=" + URLEncoder.encode(sql, UTF_8));
    HttpRequest.Builder request = HttpRequest.newBuilder(target);
    if (!password.isEmpty()) {
      request.header("X-ClickHouse-Key", password);
    }
    try {
      HttpResponse<String> response =
          client.send(request.POST(data).build(), HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() != 200) {
        throw EngineErrors.parse("HTTP " + response.statusCode() + ": " + response.body());
      }
      return response.body();
    } catch (IOException failure) {
      throw new WeftException(
          ErrorCode.NETWORK_ERROR,
          "No answer from %s port %s; is a Weft node listening there?"
              .formatted(url.getHost(), url.getPort()),
          failure);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw EngineErrors.cancelled();
    }
  }
}
