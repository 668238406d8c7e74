package dev.weft.ittests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.SharedCluster;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The formats that Weft writes by itself give the bytes that ClickHouse's own engine does. */
class DirectFormatsTest {
  private static final String QUERY =
      """
      SELECT toInt8(number - 128) AS `a "name's"/`, intHash64(number), -toInt256(intHash64(number)) * intHash64(number), number % 2 = 0 ? true : false,
        [nan, inf, -inf, -0., 1e21, 1e-7, 100., number / 7, exp(number - 128)][number % 9 + 1] AS real, toFloat32(real), toDecimal64(number - 100, 3) / 8, toDecimal32(number * 10, 0),
        concat(char(number), 'x\\xE2\\x80', char(number)) AS text, toLowCardinality(nullIf(toString(number % 3), '1')), toDate(number * 200), toDate32(number * 200 - 20000),
        toDateTime(number * 10000019), reinterpretAsUUID(sipHash128(number)), CAST(number % 2, 'Enum8(''a"'' = 0, ''b c'' = 1)'), nullIf(number, 3)
      FROM numbers(256)""";

  @ParameterizedTest
  @ValueSource(
      strings = {"TabSeparated", "TSVWithNamesAndTypes", "CSV", "CSVWithNames", "JSONEachRow"})
  void textFormats(String format) throws Exception {
    for (String query : List.of(QUERY, QUERY + " WHERE 0")) {
      assertThat(bytes(query + " FORMAT " + format, 1))
          .doesNotContain("DB::Exception")
          .isEqualTo(bytes(query + " FORMAT " + format, 0));
    }
  }

  private static String bytes(String sql, int engine) throws IOException, InterruptedException {
    try (HttpClient client = HttpClient.newHttpClient()) {
      URI url =
          URI.create(
              SharedCluster.get().processes().httpUrl(0)
                  + "/?mpp_fallback=0&use_mpp_engine="
                  + engine);
      return client
          .send(
              HttpRequest.newBuilder(url).POST(HttpRequest.BodyPublishers.ofString(sql)).build(),
              HttpResponse.BodyHandlers.ofString(StandardCharsets.ISO_8859_1))
          .body();
    }
  }
}
