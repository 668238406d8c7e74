package dev.weft.ckbridge.outside;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.net.UrlEscapers;
import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Types;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.plan.outside.Source;
import dev.weft.plan.trust.Login;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An index of Elasticsearch, or of a server with its API. Calls block. */
final class SearchIndex {
  static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .build();

  /** Every document has it, beside its own fields. */
  static final String ID = "_id";

  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofSeconds(5))
          .build();

  private static final Map<String, String> TYPES =
      ImmutableMap.<String, String>builder()
          .put("long", "Int64")
          .put("integer", "Int32")
          .put("short", "Int16")
          .put("byte", "Int8")
          .put("unsigned_long", "UInt64")
          .put("double", "Float64")
          .put("float", "Float64")
          .put("half_float", "Float64")
          .put("scaled_float", "Float64")
          .put("boolean", "Bool")
          .put("date", "DateTime64(3)")
          .put("date_nanos", "DateTime64(9)")
          .buildOrThrow();

  private final List<String> arguments;

  SearchIndex(Source source) {
    arguments = source.arguments();
  }

  /** The mapping of each index that the name or pattern matches. */
  Map<String, IndexMapping> mappings() {
    String name = arguments.get(1);
    if (name.contains(":")) {
      throw failed(
          "A server does not give the mappings of a remote cluster, as in "
              + name
              + "; use that cluster's own URL");
    }
    Map<String, IndexMapping> mappings = new LinkedHashMap<>();
    send("GET", path("_mapping"), null)
        .forEachEntry(
            (index, about) -> mappings.put(index, new IndexMapping(about.path("mappings"))));
    if (mappings.isEmpty()) {
      throw failed("The pattern " + name + " matches no index");
    }
    return mappings;
  }

  /** The fields whose values can be read from every index. */
  List<Field> columns() {
    Collection<IndexMapping> mappings = mappings().values();
    Map<String, String> types = new LinkedHashMap<>();
    for (IndexMapping mapping : mappings) {
      mapping
          .fields()
          .forEach(
              (path, field) ->
                  types.merge(
                      path,
                      TYPES.getOrDefault(field.path("type").asText(), "String"),
                      SearchIndex::common));
    }
    List<Field> columns = new ArrayList<>(List.of(new Field(ID, Types.STRING)));
    types.forEach(
        (path, type) -> {
          if (mappings.stream().allMatch(mapping -> mapping.whyUnreadable(path).isEmpty())) {
            columns.add(new Field(path, TypeParser.parse(type).nullable()));
          }
        });
    return columns;
  }

  /** A type for a field that two indexes map differently. */
  private static String common(String one, String other) {
    String both = one + " " + other;
    if (one.equals(other)) {
      return one;
    }
    if (both.matches("Int\\d+ Int\\d+")) {
      return "Int64";
    }
    if (both.matches("((U?Int|Float)\\d+ ?){2}")) {
      return both.contains("Float") ? "Float64" : "Int128";
    }
    return both.matches("DateTime.* DateTime.*") ? "DateTime64(9)" : "String";
  }

  long count() {
    return send("GET", path("_count"), null).path("count").asLong();
  }

  String path(String action) {
    return UrlEscapers.urlPathSegmentEscaper().escape(arguments.get(1)) + "/" + action;
  }

  JsonNode send(String method, String path, @Nullable Object body) {
    try {
      HttpRequest.Builder request =
          HttpRequest.newBuilder(
                  URI.create(
                      CharMatcher.is('/').trimTrailingFrom(arguments.getFirst()) + "/" + path))
              .timeout(PATIENCE)
              .header("Content-Type", "application/json")
              .method(
                  method,
                  body == null
                      ? HttpRequest.BodyPublishers.noBody()
                      : HttpRequest.BodyPublishers.ofByteArray(JSON.writeValueAsBytes(body)));
      if (arguments.size() == 4) {
        request.header("Authorization", new Login(arguments.get(2), arguments.get(3)).basic());
      }
      HttpResponse<byte[]> response =
          HTTP.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
      if (response.statusCode() != 200) {
        throw failed(
            "HTTP "
                + response.statusCode()
                + ": "
                + Excerpt.of(new String(response.body(), UTF_8), 500));
      }
      return JSON.readTree(response.body());
    } catch (IOException | IllegalArgumentException failure) {
      throw failed(
          failure instanceof ConnectException
              ? "The server takes no connection"
              : String.valueOf(failure.getMessage()));
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw EngineErrors.cancelled();
    }
  }

  static WeftException failed(String reason) {
    return new WeftException(ErrorCode.ENGINE_ERROR, reason);
  }
}
