package dev.weft.ittests.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.ittests.Attached;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestServers;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What drivers that cannot be installed expect, by their source. A real server is asked the same,
 * as the oracle.
 */
class DriverStepsTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private static HttpResponse<byte[]> send(
      URI port, String parameters, String sql, String... headers) throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(port.resolve("/?" + parameters))
            .POST(HttpRequest.BodyPublishers.ofString(sql));
    return HTTP.send(
        (headers.length == 0 ? request : request.headers(headers)).build(),
        HttpResponse.BodyHandlers.ofByteArray());
  }

  private static URI weft() {
    return SharedCluster.get().processes().httpUrl(0);
  }

  @Test
  void anInsertGetsProfileEventsAfterEachBlock() throws Exception {
    String create = "CREATE TABLE default.acknowledged (n Int32) ENGINE = MergeTree ORDER BY n";
    TestServers servers = Attached.get().servers();
    servers.run(3, create);
    SharedCluster.get().execute(create);
    List<Field> fields = List.of(new Field("n", Types.INT32));
    Block block = new Block(List.of(Columns.of(Types.INT32, List.of(Value.of(2), Value.of(3)))), 2);
    for (int port : List.of(servers.tcpPort(3), SharedCluster.get().processes().tcpPort(0))) {
      try (NativeClient client = new NativeClient(port)) {
        client.insert(
            "INSERT INTO acknowledged SETTINGS async_insert = 0 VALUES", fields, block, block);
        assertThat(client.value("SELECT sum(n) FROM acknowledged")).isEqualTo(Value.of(10));
      }
    }
    servers.run(3, "DROP TABLE default.acknowledged");
    SharedCluster.get().execute("DROP TABLE default.acknowledged");
  }

  /** The first revision is clickhouse-connect's, and the second clickhouse-go's. */
  @ParameterizedTest
  @CsvSource({"54405, 0", "54405, 1", "54460, 0", "54460, 1"})
  void nativeHasTheFormOfTheRevisionThatIsNamed(int revision, int engine) throws Exception {
    String parameters = "default_format=Native&client_protocol_version=" + revision;
    List<String> queries =
        new ArrayList<>(
            List.of(
                "SELECT 1 AS check",
                "SELECT toDateTime(number, 'Asia/Tokyo') AS at, [toString(number)] AS texts, toNullable(number) AS n FROM numbers(3)"));
    if (revision < 54_454) {
      queries.add("SELECT sumState(number) AS state FROM numbers(3)");
    }
    for (String query : queries) {
      assertThat(send(weft(), parameters + "&use_mpp_engine=" + engine, query).body())
          .as(query)
          .isEqualTo(send(Attached.get().servers().url(3), parameters, query).body());
    }
  }

  /**
   * clickhouse-go's greeting, and the settings and questions of dbt-clickhouse and of Grafana's
   * plugin.
   */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT displayName(), version(), revision(), timezone()",
        "EXISTS DATABASE default",
        "SELECT engine FROM system.databases WHERE name = database()",
        "SELECT value, readonly FROM system.settings WHERE name = 'allow_nondeterministic_mutations'",
        "SELECT number FROM numbers(9)"
      })
  void theirStatementsRunUnderTheirSettings(String sql) throws Exception {
    for (URI port : List.of(weft(), Attached.get().weft().processes().httpUrl(0))) {
      HttpResponse<byte[]> answer =
          send(
              port,
              "use_mpp_engine=1&insert_distributed_sync=1&mutations_sync=2&limit=1&max_execution_time=60",
              sql);
      assertThat(new String(answer.body(), UTF_8)).doesNotContain("Code:").hasLineCount(1);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void weftsSettingsAreListedAmongClickHouses(int engine) throws Exception {
    String sql =
        "SELECT name, value, readonly FROM system.settings WHERE name IN ('use_mpp_engine', 'extremes') ORDER BY name LIMIT 10000";
    assertThat(new String(send(weft(), "use_mpp_engine=" + engine, sql).body(), UTF_8))
        .startsWith("extremes\t0\t")
        .endsWith("use_mpp_engine\t" + engine + "\t0\n");
    assertThat(
            new String(
                send(
                        Attached.get().weft().processes().httpUrl(0),
                        "user=viewing&use_mpp_engine=" + engine,
                        sql)
                    .body(),
                UTF_8))
        .isEqualTo("extremes\t0\t1\nuse_mpp_engine\t" + engine + "\t0\n");
  }

  @Test
  void aBrowserIsNotToldToSendAQueryAgain() throws Exception {
    String endless =
        "SELECT count() FROM numbers(1000000000000) WHERE sipHash64(number) = 1 SETTINGS max_execution_time = 0.1";
    assertThat(send(weft(), "", endless).statusCode()).isEqualTo(408);
    for (URI port : List.of(weft(), Attached.get().weft().processes().httpUrl(0))) {
      assertThat(send(port, "", endless, "User-Agent", "Mozilla/5.0").statusCode()).isEqualTo(504);
    }
  }
}
