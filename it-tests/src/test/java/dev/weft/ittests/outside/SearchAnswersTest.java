package dev.weft.ittests.outside;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Answers of Elasticsearch that the real server of {@link SearchMappingsTest} cannot be made to
 * give. The stand-in has two pages of one document, all in the first slice.
 */
@ExtendWith(SharedCluster.class)
class SearchAnswersTest {
  private static TestCluster cluster;
  private static HttpServer server;
  private static volatile String total = "";
  private static volatile String lastPageHas = "";

  @BeforeAll
  static void serve(TestCluster shared) throws IOException {
    cluster = shared;
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            byte[] answer = answer(exchange).replace('\'', '"').getBytes(UTF_8);
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
          }
        });
    server.start();
  }

  private static String answer(HttpExchange exchange) throws IOException {
    if (exchange.getRequestURI().getPath().endsWith("_mapping")) {
      // Version 6 has a document type above the properties.
      return "{'logs': {'mappings': {'_doc': {'properties': {'at': {'type': 'date', 'format': 'epoch_second'}}}}}}";
    }
    JsonNode request = new JsonMapper().readTree(exchange.getRequestBody());
    int page = request.path("scroll_id").asInt() + 1;
    if (page > 2 || request.at("/slice/id").asInt() > 0) {
      return "{'_scroll_id': '9', 'hits': {'total': 0, 'hits': []}}";
    }
    return "{%s '_scroll_id': '%d', 'hits': {'total': %s, 'hits': [{'_index': 'logs', '_source': {'at': %d}}]}}"
        .formatted(page == 2 ? lastPageHas : "", page, total, page * 86_400);
  }

  @AfterAll
  static void stop() {
    server.stop(0);
  }

  @Test
  void everyPageIsReadWhateverFormTheTotalHas() throws SQLException {
    lastPageHas = "";
    for (String form : List.of("2", "{'value': 2}", "{'value': 1, 'relation': 'gte'}", "null")) {
      total = form;
      assertThat(days("logs")).as(form).containsExactly("1970-01-02", "1970-01-03");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          3 | 'timed_out': false,                                      | ended early
          2 | 'timed_out': true,                                       | timed out
          2 | '_shards': {'total': 2, 'successful': 1, 'failed': 1},   | shard
          2 | '_shards': {'total': 2, 'successful': 1, 'failed': 0},   | shard
          2 | '_clusters': {'total': 2, 'successful': 1, 'skipped': 1}, | remote cluster
          2 | '_clusters': {'total': 2, 'successful': 1, 'partial': 1}, | remote cluster
          """)
  void aPartialAnswerFails(String count, String properties, String cause) {
    total = count;
    lastPageHas = properties;
    assertThatThrownBy(() -> days("logs")).hasMessageContainingAll("only some", cause);
  }

  @Test
  void aRemoteClusterIsRefused() {
    assertThatThrownBy(() -> days("logs,far:logs")).hasMessageContaining("remote cluster");
  }

  private static List<String> days(String index) throws SQLException {
    return cluster.rows(
        "SELECT toDate(`at`) FROM elasticsearch('http://127.0.0.1:%d', '%s') ORDER BY 1"
            .formatted(server.getAddress().getPort(), index));
  }
}
