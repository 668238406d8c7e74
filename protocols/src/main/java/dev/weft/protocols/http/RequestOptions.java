package dev.weft.protocols.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import dev.weft.block.codec.NativeInput;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.CompressedFrames;
import dev.weft.plan.trust.Login;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a request's URL and headers ask for. */
final class RequestOptions {
  private static final int MOST_PARAMETERS = 1024;

  private static final String BASIC = "Basic ";

  /** The parameters that a server gets as they are, when a request is passed through. */
  private static final Set<String> OF_PROTOCOL =
      Set.of(
          "default_format",
          "session_id",
          "session_timeout",
          "wait_end_of_query",
          "buffer_size",
          "quota_key",
          "stacktrace",
          "client_protocol_version",
          "compress");

  private static final Set<String> OF_REQUEST =
      Set.of("query", "database", "query_id", "user", "password", "session_check", "decompress");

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
      parameters = new LinkedHashMap<>(url.parameters());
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

  /** The revision of the TCP protocol whose blocks the client expects in Native; or 0. */
  long protocolRevision() {
    Long revision = Longs.tryParse(parameter("client_protocol_version").orElse("0"));
    if (revision == null) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "client_protocol_version takes a whole number");
    }
    return revision;
  }

  /** Takes a field of a multipart body as if it stood in the URL. */
  void add(String name, byte[] value) {
    parameters.put(name, List.of(new String(value, ISO_8859_1)));
  }

  /** Takes a parameter away, since it is about a file of a multipart body, and is no setting. */
  Optional<String> take(String name) {
    Optional<String> value = parameter(name);
    parameters.remove(name);
    return value;
  }

  HttpHeaders headers() {
    return headers;
  }

  /** Query parameters are among them. */
  Map<String, String> settings() {
    return texts(name -> !OF_PROTOCOL.contains(name) && !OF_REQUEST.contains(name));
  }

  Map<String, String> ofProtocol() {
    return texts(OF_PROTOCOL::contains);
  }

  private Map<String, String> texts(Predicate<String> wanted) {
    return parameters.keySet().stream()
        .filter(wanted)
        .collect(Collectors.toMap(name -> name, name -> parameter(name).orElse("")));
  }

  Login login() {
    Optional<String> user = parameterOrHeader("user", "X-ClickHouse-User");
    String password = parameterOrHeader("password", "X-ClickHouse-Key").orElse("");
    String authorization = headers.get(HttpHeaderNames.AUTHORIZATION);
    if (authorization == null || user.isPresent()) {
      return new Login(user.orElse(Login.DEFAULT.user()), password);
    }
    String[] basic = basic(authorization).split(":", 2);
    return new Login(
        basic[0].isEmpty() ? Login.DEFAULT.user() : basic[0],
        basic.length > 1 && !basic[1].isEmpty() ? basic[1] : password);
  }

  Optional<ContentCoding> acceptedCoding() {
    return Stream.of(ContentCoding.values())
        .filter(
            coding -> headers.containsValue(HttpHeaderNames.ACCEPT_ENCODING, coding.token(), true))
        .findFirst();
  }

  /** Undoes the Content-Encoding, and then ClickHouse's own compression. */
  InputStream decode(InputStream body) throws IOException {
    String encoding = headers.get(HttpHeaderNames.CONTENT_ENCODING, "identity");
    InputStream plain =
        encoding.equalsIgnoreCase("identity")
            ? body
            : Stream.of(ContentCoding.values())
                .filter(coding -> coding.token().equalsIgnoreCase(encoding))
                .findFirst()
                .orElseThrow(
                    () ->
                        new WeftException(
                            ErrorCode.NOT_IMPLEMENTED,
                            "Weft takes the Content-Encoding gzip, deflate, zstd or lz4, not "
                                + encoding))
                .decode(body);
    return flag("decompress") ? CompressedFrames.decompressing(new NativeInput(plain)) : plain;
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
