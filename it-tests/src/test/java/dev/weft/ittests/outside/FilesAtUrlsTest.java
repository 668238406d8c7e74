package dev.weft.ittests.outside;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.sun.net.httpserver.HttpServer;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.plan.trust.Login;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** CSV files that the test serves on loopback. */
@ExtendWith(SharedCluster.class)
class FilesAtUrlsTest {
  private static final int FILES = 12;
  private static final Multiset<String> FETCHED = ConcurrentHashMultiset.create();
  private static final Login READER = new Login("outside_reader", "");

  private static TestCluster cluster;
  private static HttpServer server;
  private static String root;

  @BeforeAll
  static void serve(TestCluster shared) throws Exception {
    cluster = shared;
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/part",
        exchange -> {
          try (exchange) {
            String part = exchange.getRequestURI().getPath().replaceAll("\\D", "");
            boolean read = exchange.getRequestMethod().equals("GET");
            exchange.sendResponseHeaders(200, read ? 0 : -1);
            if (read) {
              FETCHED.add(part);
              exchange
                  .getResponseBody()
                  .write("part,weight\n%1$s,1\n%1$s,2\n".formatted(part).getBytes(UTF_8));
            }
          }
        });
    server.createContext(
        "/gaps.csv",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange
                .getResponseBody()
                .write("id,total,day\r\n1,,2024-01-31\r\n2,5.5,\r\n\r\n".getBytes(UTF_8));
          }
        });
    server.start();
    root = "http://someone:hush-hush@127.0.0.1:" + server.getAddress().getPort();
    cluster.execute(
        "CREATE DATABASE outside",
        "CREATE TABLE outside.parts (part Int32, weight Int32) ENGINE = URL('%s/part{1..%d}.csv', CSVWithNames)"
            .formatted(root, FILES),
        "CREATE TABLE outside.names (part Int32, name String) ENGINE = MergeTree ORDER BY part",
        "INSERT INTO outside.names VALUES (2, 'two'), (11, 'eleven'), (99, 'none')",
        "ANALYZE TABLE outside.parts",
        "CREATE USER outside_reader",
        "GRANT SELECT, CREATE ON outside.* TO outside_reader");
  }

  @AfterAll
  static void stop() throws SQLException {
    cluster.execute("DROP DATABASE outside", "DROP USER outside_reader");
    server.stop(0);
  }

  @Test
  void eachFileIsReadOnce() throws SQLException {
    FETCHED.clear();
    assertThat(
            cluster.rows(
                "SELECT name, sum(weight) FROM outside.parts JOIN outside.names USING (part) GROUP BY name ORDER BY name"))
        .containsExactly("eleven\t3", "two\t3");
    assertThat(FETCHED).hasSize(FILES).doesNotHaveDuplicates();
    assertThat(cluster.rows("EXPLAIN SELECT sum(weight) FROM outside.parts").toString())
        .contains("all nodes");
  }

  @Test
  void aFunctionFindsItsColumnsAndClickHousesEngineReadsTheTable() throws SQLException {
    assertThat(
            cluster.rows(
                "SELECT count(*), sum(f.part) FROM url('%s/part{3,4}.csv', 'CSVWithNames') f"
                    .formatted(root)))
        .containsExactly("4\t14");
    assertThat(
            cluster.rows(
                "SELECT max(b) FROM url('%s/part5.csv', CSV, 'a String, b String') WHERE a = '5'"
                    .formatted(root)))
        .containsExactly("2");
    cluster.execute(
        "CREATE TABLE outside.open ENGINE = URL('%s/part{1,2}.csv', CSVWithNames)"
            .formatted(root.replace("someone:hush-hush@", "")));
    assertThat(
            cluster.rows("SELECT count() AS parts FROM outside.open SETTINGS use_mpp_engine = 0"))
        .containsExactly("4");
    assertThatThrownBy(
            () -> cluster.rows("SELECT count() FROM outside.parts SETTINGS use_mpp_engine = 0"))
        .hasMessageContaining("secret in its URL");
  }

  @Test
  void aColumnThatAFileLacksIsNoZero() throws SQLException {
    String file = "SELECT * FROM url('" + root + "/part7.csv', CSVWithNames, '%s') ORDER BY 1";
    assertThat(cluster.rows(file.formatted("WEIGHT Int32, other Nullable(Int32)")))
        .containsExactly("1\tNULL", "2\tNULL");
    assertThatThrownBy(() -> cluster.rows(file.formatted("weight Int32, other Int32")))
        .hasMessageContaining("Cannot read url()");
    assertThatThrownBy(() -> cluster.rows(file.formatted("other Nullable(Int32)")))
        .hasMessageContaining("none of these columns, but [part, weight]");
  }

  @Test
  void anEmptyFieldIsNoZero() throws SQLException {
    String file =
        "SELECT * FROM url('" + root + "/gaps.csv', CSVWithNames, 'id Int32, %s') ORDER BY 1";
    assertThat(cluster.rows(file.formatted("total Nullable(Decimal(5, 1))")))
        .containsExactly("1\tNULL", "2\t5.5");
    assertThatThrownBy(() -> cluster.rows(file.formatted("total Decimal(5, 1)")))
        .hasMessageContaining("row 1, column total: the value is missing");
    assertThatThrownBy(() -> cluster.rows(file.formatted("day Date")))
        .hasMessageContaining("row 2, column day: the value is missing");
  }

  @Test
  void noPasswordShows() throws SQLException {
    for (String sql :
        List.of(
            "SHOW CREATE TABLE outside.parts",
            "EXPLAIN SELECT * FROM outside.parts",
            "EXPLAIN ANALYZE SELECT * FROM outside.parts")) {
      assertThat(cluster.rows(sql).toString()).contains("someone:[HIDDEN]@").doesNotContain("hush");
    }
    assertThatThrownBy(
            () ->
                cluster.rows(
                    "SELECT * FROM url('%s/absent.csv?signature=hush', CSV, 'a Int32')"
                        .formatted(root)))
        .hasMessageContainingAll("Cannot read url()", "/absent.csv")
        .hasMessageNotContaining("hush");
    assertThatThrownBy(
            () ->
                cluster.execute(
                    "CREATE VIEW outside.v AS SELECT * FROM url('%s/part1.csv')".formatted(root)))
        .hasMessageContaining("cannot call a table function");
  }

  @Test
  void namingASourceTakesAPrivilege() {
    Function<String, String> ask =
        sql ->
            cluster
                .http(
                    1,
                    Map.of("user", READER.user(), "use_mpp_engine", "1", "sql_dialect", "standard"),
                    sql)
                .body();
    assertThat(ask.apply("SELECT count(*) FROM outside.parts")).isEqualTo("24\n");
    assertThat(ask.apply("SELECT * FROM url('%s/part1.csv')".formatted(root)))
        .contains("ACCESS_DENIED", "URL");
    assertThat(ask.apply("CREATE TABLE outside.own ENGINE = URL('%s/part1.csv')".formatted(root)))
        .contains("ACCESS_DENIED", "URL");
    assertThat(
            ask.apply("CREATE TABLE outside.own ENGINE = Elasticsearch('%s', 'i')".formatted(root)))
        .contains("ACCESS_DENIED", "REMOTE");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO outside.parts VALUES (1, 1)",
        "DELETE FROM outside.parts",
        "TRUNCATE outside.parts",
        "OPTIMIZE TABLE outside.parts",
        "ALTER TABLE outside.parts ADD COLUMN more Int8"
      })
  void itIsOnlyRead(String sql) {
    assertThatThrownBy(() -> cluster.execute(sql)).hasMessageContaining("Weft only reads it");
  }
}
