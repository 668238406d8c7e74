package dev.weft.ittests.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.protocol.NativeClient;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The counts of what was read, which are the table's rows wherever no index can skip any. */
@ParameterizedClass
@EnumSource(Deployment.class)
class FiguresTest {
  private static final String FILTER = "SELECT id FROM watched.sales WHERE previous % 150000 = 7";

  @Parameter Deployment deployment;

  @ParameterizedTest
  @CsvSource({"1, standard", "1, clickhouse", "0, clickhouse"})
  void aFilterCountsTheRowsThatItRead(String engine, String dialect) throws Exception {
    String id = "figures-" + engine + dialect;
    HttpResponse<String> answer =
        run(
            id,
            Map.of(
                "use_mpp_engine", engine, "sql_dialect", dialect, "use_query_condition_cache", "0"),
            FILTER);
    assertThat(answer.body().lines()).containsExactlyInAnyOrder("8", "150008");
    if (deployment == Deployment.ATTACHED && engine.equals("0")) {
      // The summary of a relayed statement is the server's own.
      assertThat(ended(id, "state, scanned_rows")).isEqualTo("relayed\tNULL");
      return;
    }
    JsonNode summary = summary(answer);
    assertThat(summary.path("read_rows").asLong()).isEqualTo(Sales.ROWS);
    // One column is read whole, and the other at most so.
    assertThat(summary.path("read_bytes").asLong()).isBetween(8L * Sales.ROWS, 16L * Sales.ROWS);

    assertThat(ended(id, "scanned_rows, scanned_bytes"))
        .isEqualTo(Sales.ROWS + "\t" + summary.path("read_bytes").asLong());
  }

  @Test
  void soDoesOneThatKeepsNoRow() throws Exception {
    String none = "SELECT id FROM watched.sales WHERE previous * 2 = 7";
    assertThat(summary(run("figures-none", Map.of(), none)).path("read_rows").asLong())
        .isEqualTo(Sales.ROWS);
    assertThat(run("figures-capped", Map.of("max_rows_to_read", "250000"), none).body())
        .contains("TOO_MANY_ROWS");
  }

  @Test
  void soDoesOneWhoseResultIsLongerThanAServersBuffer() throws Exception {
    run(
        "figures-long",
        Map.of("mpp_pushdown", "join", "max_threads", "1", "mpp_block_rows", "8192"),
        "SELECT repeat(toString(id), 30) FROM watched.sales WHERE previous % 3 = 1 FORMAT Null");
    assertThat(ended("figures-long", "scanned_rows, result_rows"))
        .isEqualTo(Sales.ROWS + "\t" + Sales.ROWS / 3);
  }

  @Test
  void theNativeProtocolsProgressAddsUpToTheSame() throws Exception {
    try (NativeClient client = new NativeClient(deployment.cluster().processes().tcpPort(0))) {
      client.value(FILTER + " SETTINGS use_mpp_engine = 1, use_query_condition_cache = 0");
      assertThat(client.read().rows()).isEqualTo(Sales.ROWS);
      assertThat(client.read().bytes()).isGreaterThanOrEqualTo(8L * Sales.ROWS);
    }
  }

  @Test
  void aQueryThatRunsOutOfMemoryKeepsItsProfile() throws Exception {
    assertThat(
            run(
                    "figures-memory",
                    Map.of("mpp_pushdown", "scan", "max_memory_usage", "30000000"),
                    "SELECT length(group_concat(repeat('x', 500 + shop))) FROM watched.sales")
                .body())
        .contains("MEMORY_LIMIT_EXCEEDED");
    assertThat(ended("figures-memory", "scanned_rows > 0, memory_bytes > 20000000"))
        .isEqualTo("1\t1");
  }

  @Tag("full")
  @Tag("operations")
  @Test
  void soDoesOneThatRunsOutOfTime() throws Exception {
    assertThat(run("figures-time", Map.of("max_execution_time", "3"), Sales.ENDLESS).body())
        .contains("TIMEOUT_EXCEEDED");
    assertThat(ended("figures-time", "scanned_rows > 0, memory_bytes > 0")).isEqualTo("1\t1");
    assertThat(
            deployment
                .cluster()
                .rows(
                    "SELECT sum(operator_seconds) > 0.5 FROM system.weft_stages WHERE query_id = 'figures-time'"))
        .containsExactly("1");
  }

  @Tag("full")
  @Tag("operations")
  @ParameterizedTest
  @ValueSource(strings = {"1", "0"})
  void soDoesOneThatClickHouseHadGivenNoRow(String engine) throws Exception {
    TestCluster cluster = deployment.cluster();
    String sql =
        "SELECT count(*) AS slow"
            + engine
            + " FROM watched.sales WHERE sleepEachRow(0.0001) = previous SETTINGS max_execution_time = 2, max_threads = 1, max_block_size = 1000, mpp_block_rows = 1000";
    assertThatThrownBy(
            () ->
                cluster.execute("SET sql_dialect = 'clickhouse', use_mpp_engine = " + engine, sql))
        .hasMessageMatching("(?is).*(timeout|max_execution_time).*");
    assertThat(
            cluster.rows(
                "SELECT scanned_rows BETWEEN 1000 AND 299999 FROM system.weft_queries WHERE query LIKE 'SELECT count(*) AS slow"
                    + engine
                    + "%'"))
        .containsExactly("1");
  }

  private HttpResponse<String> run(String id, Map<String, String> settings, String sql)
      throws SQLException {
    Map<String, String> all =
        new HashMap<>(Map.of("use_mpp_engine", "1", "sql_dialect", "standard", "query_id", id));
    all.putAll(settings);
    return deployment.cluster().http(1, all, sql);
  }

  private static JsonNode summary(HttpResponse<String> answer) throws IOException {
    return new ObjectMapper()
        .readTree(answer.headers().firstValue("X-ClickHouse-Summary").orElseThrow());
  }

  /** Some columns of a statement's row in the history. */
  private String ended(String id, String columns) throws Exception {
    String sql = "SELECT " + columns + " FROM system.weft_history WHERE query_id = '" + id + "'";
    Eventually.until(id + " has ended", () -> !deployment.cluster().rows(sql).isEmpty());
    return Iterables.getOnlyElement(deployment.cluster().rows(sql));
  }
}
