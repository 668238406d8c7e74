package dev.weft.initiator.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.initiator.session.Session;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;

/** What a request's URL and headers ask for. */
final class RequestOptions {
  private static final int MOST_PARAMETERS = 1024;
  private static final int INFLATE_BYTES = 64 << 10;
  private static final String BASIC = "Basic ";
  private static final Set<String> NOT_SETTINGS =
      Set.of(
          "query",
          "database",
          "default_format",
          "query_id",
          "user",
          "password",
          "session_id",
          "session_timeout",
          "session_check",
          "wait_end_of_query",
          "buffer_size",
          "quota_key",
          "stacktrace",
          "client_protocol_version",
          "compress",
          "decompress");

  record Credentials(String user, boolean withPassword) {}

  private final HttpHeaders headers;
  private final String path;

  /** One character a byte, since the query may end with binary data. */
  private final Map<String, List<String>> parameters;

  RequestOptions(HttpRequest request) {
    headers = request.headers();
    QueryStringDecoder url =
        new QueryStringDecoder(request.uri(), ISO_8859_1, true, MOST_PARAMETERS + 1, true);
    try {
      path = url.path();
      parameters = url.parameters();
    } catch (IllegalArgumentException _) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "The URL has a % without two hexadecimal digits after it");
    }
    if (parameters.values().stream().mapToInt(List::size).sum() > MOST_PARAMETERS) {
      throw new WeftException(
          ErrorCode.LIMIT_EXCEEDED, "The URL has more than " + MOST_PARAMETERS + " parameters");
    }
  }

  String path() {
    return path;
  }

  boolean hasParameters() {
    return !parameters.isEmpty();
  }

  byte[] query() {
    return parameters.getOrDefault("query", List.of("")).getLast().getBytes(ISO_8859_1);
  }

  /** A parameter, unless it is absent or empty. */
  Optional<String> parameter(String name) {
    return text(parameters.getOrDefault(name, List.of("")).getLast());
  }

  Optional<String> parameterOrHeader(String name, String header) {
    return parameter(name).or(() -> text(headers.get(header, "")));
  }

  boolean flag(String name) {
    return parameter(name)
        .filter(value -> value.equals("1") || value.equalsIgnoreCase("true"))
        .isPresent();
  }

  Map<String, String> settings() {
    if (flag("compress") || flag("decompress")) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "Weft does not take compress=1 or decompress=1; use Accept-Encoding and Content-Encoding with gzip");
    }
    Map<String, String> settings = new HashMap<>();
    for (String name : parameters.keySet()) {
      if (name.startsWith("param_")) {
        throw new WeftException(
            ErrorCode.NOT_IMPLEMENTED, "Weft does not take query parameters such as " + name);
      }
      if (!NOT_SETTINGS.contains(name)) {
        settings.put(name, parameter(name).orElse(""));
      }
    }
    return settings;
  }

  Credentials credentials() {
    String user = parameterOrHeader("user", "X-ClickHouse-User").orElse(Session.DEFAULT_USER);
    boolean withPassword = parameterOrHeader("password", "X-ClickHouse-Key").isPresent();
    String authorization = headers.get(HttpHeaderNames.AUTHORIZATION);
    if (authorization == null) {
      return new Credentials(user, withPassword);
    }
    String[] basic = basic(authorization).split(":", 2);
    return new Credentials(
        user.equals(Session.DEFAULT_USER) ? basic[0] : user,
        withPassword || (basic.length > 1 && !basic[1].isEmpty()));
  }

  boolean acceptsGzip() {
    return headers.containsValue(HttpHeaderNames.ACCEPT_ENCODING, "gzip", true);
  }

  /** Undoes the Content-Encoding. Unlike Netty's decoder, these streams fail on truncated data. */
  InputStream decode(InputStream body) throws IOException {
    if (headers.get(HttpHeaderNames.CONTENT_TYPE, "").startsWith("multipart/")) {
      throw new WeftException(ErrorCode.NOT_IMPLEMENTED, "Weft does not take multipart bodies");
    }
    String encoding = headers.get(HttpHeaderNames.CONTENT_ENCODING, "identity");
    return switch (encoding.toLowerCase(Locale.ROOT)) {
      case "identity" -> body;
      case "gzip" -> new GZIPInputStream(body, INFLATE_BYTES);
      case "deflate" -> new InflaterInputStream(body);
      default ->
          throw new WeftException(
              ErrorCode.NOT_IMPLEMENTED,
              "Weft takes the Content-Encoding gzip or deflate, not " + encoding);
    };
  }

  private static String basic(String authorization) {
    WeftException refusal =
        new WeftException(
            ErrorCode.AUTHENTICATION_FAILED,
            "The Authorization header is not valid Basic authentication");
    if (!authorization.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
      throw refusal;
    }
    try {
      return new String(Base64.getDecoder().decode(authorization.substring(BASIC.length())), UTF_8);
    } catch (IllegalArgumentException _) {
      throw refusal;
    }
  }

  private static Optional<String> text(String bytes) {
    return bytes.isEmpty()
        ? Optional.empty()
        : Optional.of(new String(bytes.getBytes(ISO_8859_1), UTF_8));
  }
}
