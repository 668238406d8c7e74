package dev.weft.ittests.outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.servers.SearchServer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mappings under which a real server's index differs from its documents. */
@Tag("full")
@Tag("outside")
@ExtendWith(SharedCluster.class)
class SearchMappingsTest {
  private static TestCluster cluster;
  private static SearchServer search;
  private static int indexes;

  @BeforeAll
  static void start(TestCluster shared, @TempDir Path folder) throws Exception {
    cluster = shared;
    search = new SearchServer(folder.resolve("search"));
  }

  @AfterAll
  static void stop() {
    search.close();
  }

  /** The server's own reading of the value is the oracle. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          date       ;                                    ; 1709557506123
          date       ;                                    ; 86400000
          date       ;                                    ; "-1000000000001"
          date       ;                                    ; 2024
          date       ;                                    ; "2024-03"
          date       ;                                    ; "2024-03-04T13:05+0530"
          date       ;                                    ; "2024-03-04T13:05:06.5-01:00"
          date       ; epoch_second                       ; 1709557506
          date       ; epoch_second                       ; "86400.25"
          date       ; strict_date||epoch_millis          ; 2024
          date       ; basic_date                         ; 20240304
          date       ; basic_date_time                    ; "20240304T130506.123Z"
          date       ; date_hour_minute                   ; "2024-3-4T13:05"
          date       ; dd/MM/yyyy                         ; "03/04/2024"
          date       ; yyyy-MM-dd HH:mm:ss||MM/dd/yy      ; "03/04/24"
          date       ; dd/MMM/yyyy:HH:mm:ss Z             ; "04/Mar/2024:13:05:06 -0700"
          date       ; yyyy-MM-dd hh:mm a                 ; "2024-03-04 01:05 PM"
          date_nanos ;                                    ; "2024-03-04T13:05:06.123456789Z"
          date_nanos ;                                    ; 1709557506123
          date_nanos ; epoch_millis                       ; "1709557506123.456789"
          """)
  void aDateIsReadByItsFormat(String type, String format, String value) throws Exception {
    String name = "dates" + indexes++;
    String formatted = format == null ? "" : ", \"format\": \"" + format + "\"";
    create(
        name,
        "'properties': {'seen': {'type': '" + type + "'" + formatted + "}}",
        "{'seen': " + value + "}");
    Instant indexed =
        Instant.parse(
            search
                .send(
                    "POST",
                    name + "/_search",
                    json(
                        "{'docvalue_fields': [{'field': 'seen', 'format': 'strict_date_optional_time_nanos'}]}"))
                .at("/hits/hits/0/fields/seen/0")
                .asText());
    assertThat(rows("SELECT toUnixTimestamp64Nano(seen) FROM %s", name))
        .containsExactly(Long.toString(ChronoUnit.NANOS.between(Instant.EPOCH, indexed)));
  }

  @Test
  void eachIndexOfAPatternHasItsOwnFormat() throws Exception {
    create(
        "eras-1",
        "'properties': {'seen': {'type': 'date', 'format': 'epoch_second'}}",
        "{'seen': 86400}");
    create("eras-2", "'properties': {'seen': {'type': 'date_nanos'}}", "{'seen': '86400.000001'}");
    assertThat(rows("SELECT toUnixTimestamp64Nano(seen) FROM %s ORDER BY 1", "eras-*"))
        .containsExactly("86400000001", "86400000000000");
    create(
        "weeks",
        "'properties': {'seen': {'type': 'date', 'format': 'week_date'}}",
        "{'seen': '2024-W10-1'}");
    assertThatThrownBy(() -> rows("SELECT seen FROM %s", "weeks"))
        .hasMessageContainingAll("week_date", "String");
    assertThatThrownBy(() -> rows("SELECT * FROM %s", "absent-*"))
        .hasMessageContaining("matches no index");
  }

  @Test
  void aFieldThatTheSourceLacksIsNoNull() throws Exception {
    create(
        "lacking",
        """
        '_source': {'excludes': ['inner.s*']},
        'properties': {'team': {'type': 'constant_keyword', 'value': 'red'}, 'both': {'type': 'keyword'},
          'name': {'type': 'keyword', 'copy_to': 'both', 'fields': {'words': {'type': 'text'}}},
          'inner': {'properties': {'secret': {'type': 'long'}}}}
        """,
        "{'name': 'a', 'inner': {'secret': 1}}");
    assertThat(rows("SELECT * FROM %s WHERE team = 'red'", "lacking"))
        .singleElement()
        .asString()
        .matches("[^\t]+\ta\tred");
    cluster.execute(
        "CREATE TABLE default.lacking (`both` Nullable(String), `inner.secret` Nullable(Int64), `name.words` Nullable(String)) ENGINE = Elasticsearch('%s', 'lacking')"
            .formatted(search.url()));
    try {
      Map.of("both", "copy_to", "inner.secret", "_source", "name.words", "multi-field")
          .forEach(
              (column, cause) ->
                  assertThatThrownBy(
                          () -> cluster.rows("SELECT `" + column + "` FROM default.lacking"))
                      .hasMessageContainingAll(column, cause));
    } finally {
      cluster.execute("DROP TABLE default.lacking");
    }
  }

  @Test
  void aFilterLosesNoDocumentThatIsNotIndexed() throws Exception {
    String document = "{'kind': 'long value', 'n': 7}";
    String mapped = "'properties': {'kind': {'type': 'keyword'}, 'n': {'type': 'long'}}";
    create("mixed-1", mapped, document);
    create("mixed-2", "'dynamic': false", document);
    String sql = "SELECT count(*) FROM %s WHERE kind = 'long value' AND n > 5";
    assertThat(rows(sql, "mixed-*")).containsExactly("2");
    search.send("PUT", "mixed-2/_mapping", json("{" + mapped + "}"));
    assertThat(rows(sql, "mixed-*")).containsExactly("2");

    // As under index.mapping.ignore_above, the field's mapping shows no limit.
    create("mixed-3", mapped.replace("'keyword'", "'keyword', 'ignore_above': 3"), document);
    search.send("PUT", "mixed-3/_mapping", json("{" + mapped + "}"));
    assertThat(search.send("GET", "mixed-3/_mapping", "").toString())
        .doesNotContain("ignore_above");
    assertThat(rows(sql, "mixed-*")).containsExactly("3");
  }

  private static void create(String name, String mappings, String document) throws Exception {
    search.send(
        "PUT",
        name,
        json("{'settings': {'number_of_replicas': 0}, 'mappings': {" + mappings + "}}"));
    search.send("POST", name + "/_doc?refresh", json(document));
  }

  private static String json(String singleQuoted) {
    return singleQuoted.replace('\'', '"');
  }

  private static List<String> rows(String template, String index) throws SQLException {
    return cluster.rows(
        template.formatted("elasticsearch('" + search.url() + "', '" + index + "')"));
  }
}
