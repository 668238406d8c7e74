package dev.weft.ittests.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Mode;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The HTTP port, through curl. */
@ExtendWith(SharedCluster.class)
class HttpPortTest {
  private static final String MPP = "/?use_mpp_engine=1&sql_dialect=standard&database=protocol";
  private static final String OWN_ENGINE = "/?use_mpp_engine=0";
  private static final int CURL_PARTIAL_FILE = 18;

  private static TestCluster cluster;

  @BeforeAll
  static void createTables(TestCluster shared) throws SQLException {
    cluster = shared;
    Clients.createNumbers(cluster);
  }

  private static Clients.Outcome curl(byte[] input, String target, String... options)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "curl",
                "-qs",
                "--noproxy",
                "*",
                "http://127.0.0.1:" + cluster.processes().httpPort(0) + target));
    command.addAll(List.of(options));
    return Clients.run(input, command);
  }

  private static String get(String target, String... options)
      throws IOException, InterruptedException {
    return curl(new byte[0], target, options).output();
  }

  private static String post(String target, String sql) throws IOException, InterruptedException {
    return get(target, "-d", sql);
  }

  @Test
  void takesSqlInTheUrlTheBodyOrBoth() throws Exception {
    assertThat(get("/") + get("/ping")).isEqualTo("Ok.\nOk.\n");
    assertThat(get(MPP + "&query=SELECT+'%C3%A9;',NULL")).isEqualTo("é;\t\\N\n");
    assertThat(post(MPP + "&query=SELECT+max(n)", "FROM numbers")).isEqualTo("10000\n");
    assertThat(
            post(
                "/",
                "SELECT 1 AS a, 2 AS a FORMAT CSVWithNames SETTINGS sql_dialect = 'standard', format_csv_delimiter = ';'"))
        .isEqualTo("\"a\";\"a_1\"\n1;2\n");
    assertThat(post("/", "SELECT sum(n) FROM protocol.numbers WHERE n < 0")).isEqualTo("0\n");
    assertThat(post(MPP, "SELECT sum(n) FROM numbers WHERE n < 0")).isEqualTo("\\N\n");
    assertThat(post("/", "SHOW DATABASES")).contains("protocol\n");
  }

  @Test
  void formatsEmptyAndLongResults() throws Exception {
    assertThat(
            get(
                MPP + "&default_format=JSON&query_id=mine",
                "-i",
                "-d",
                "SELECT n FROM numbers WHERE n < 0"))
        .contains(
            "X-ClickHouse-Query-Id: mine", "application/json", "\"name\": \"n\"", "\"rows\": 0");
    String expected =
        IntStream.rangeClosed(1, 10_000)
            .mapToObj(n -> n + "\t" + "x".repeat(400) + "\n")
            .collect(Collectors.joining("", "n\ts\n", ""));
    String sorted =
        "SELECT * FROM numbers ORDER BY n SETTINGS mpp_block_rows = 100 FORMAT TSVWithNames";
    assertThat(post(MPP, sorted).equals(expected)).isTrue();
    assertThat(
            get(
                MPP + "&enable_http_compression=1",
                "--compressed",
                "-H",
                "Accept-Encoding: gzip",
                "-i",
                "-d",
                sorted))
        .matches(reply -> reply.contains("content-encoding: gzip") && reply.endsWith(expected));
  }

  @Test
  void earlyErrorsHaveAStatusAndClickHousesText() throws Exception {
    assertThat(get(MPP, "-i", "-d", "SELECT * FROM nothing"))
        .contains(
            "404 Not Found",
            "X-ClickHouse-Exception-Code: 60",
            "Code: 60. DB::Exception: ",
            "(UNKNOWN_TABLE)");
    assertThat(get(MPP + "&query=DROP+TABLE+numbers")).contains("(READONLY)");
    assertThat(post(MPP, "SELECT 1 FORMAT JSNO")).contains("did you mean JSON?");
    assertThat(post(MPP + "&max_thraeds=1", "SELECT 1")).contains("did you mean max_threads?");
    assertThat(get("/?query=%zz", "-i")).contains("400 Bad Request");
    assertThat(post(MPP + "&max_execution_time=0.2", Clients.ENDLESS + " FORMAT Null"))
        .contains("(TIMEOUT_EXCEEDED)");
  }

  @Test
  void aLateErrorNeverLooksComplete() throws Exception {
    Clients.Outcome outcome = curl(new byte[0], MPP, "-d", Clients.FAILS_LATE + " FORMAT JSON");
    assertThat(outcome.status()).isEqualTo(CURL_PARTIAL_FILE);
    assertThat(outcome.output().substring(outcome.output().length() - 2000))
        .contains("verflow")
        .doesNotContain("\"rows\"")
        .endsWith("\r\n__exception__\r\n");
  }

  @Test
  void authenticatesInThreeWays() throws Exception {
    String query = MPP + "&query=SELECT+1";
    assertThat(
            List.of(
                get(query, "-u", "default:"),
                get(query + "&user=default&password="),
                get(query, "-H", "X-ClickHouse-User: default")))
        .containsOnly("1\n");
    assertThat(
            List.of(
                get(query, "-u", "default:x"),
                get(query + "&user=root"),
                get(query, "-H", "X-ClickHouse-Key: x")))
        .allMatch(reply -> reply.contains("(AUTHENTICATION_FAILED)"));
  }

  @Test
  void aSessionKeepsItsSettingsButNotARequests() throws Exception {
    assertThat(
            post("/?session_id=s&mpp_block_rows=3", "SET sql_dialect = 'standard'")
                + post("/?session_id=s", "USE protocol"))
        .isEmpty();
    assertThat(post("/?session_id=s", "SHOW CHANGED SETTINGS"))
        .isEqualTo("sql_dialect\tstandard\nuse_mpp_engine\t1\n");
    assertThat(post("/?session_id=s", "SELECT min(n) FROM numbers")).isEqualTo("1\n");
    assertThat(post("/?session_id=other&session_check=1", "SELECT 1"))
        .contains("(SESSION_NOT_FOUND)");
  }

  @Test
  void keepsTheConnectionAfterAnError() throws Exception {
    String next = "http://127.0.0.1:" + cluster.processes().httpPort(0) + MPP;
    assertThat(get("/?database=nowhere", "-d", "SELECT 7", "-w", "%{num_connects}\n", next))
        .endsWith("(UNKNOWN_DATABASE)\n1\n7\n0\n");
  }

  @Test
  void insertsWholeBodiesAndNoPartOfACutOne() throws Exception {
    cluster.execute("CREATE TABLE protocol.loaded (n Int32) ENGINE = MergeTree ORDER BY n");
    String insert = "/?query=INSERT+INTO+protocol.loaded+FORMAT+CSV";
    byte[] rows =
        IntStream.range(0, 300_000)
            .mapToObj(n -> n + "\n")
            .collect(Collectors.joining())
            .getBytes(UTF_8);
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(zipped)) {
      gzip.write(rows);
    }
    String[] gzipped = {"--data-binary", "@-", "-H", "Content-Encoding: gzip"};
    assertThat(
            curl(
                    rows,
                    insert,
                    "-i",
                    "--data-binary",
                    "@-",
                    "-H",
                    "Transfer-Encoding: chunked",
                    "-H",
                    "Expect: 100-continue")
                .output())
        .contains("100 Continue", "200 OK", "\"written_rows\":\"300000\"");
    assertThat(curl(zipped.toByteArray(), insert, gzipped).output()).isEmpty();
    assertThat(
            curl(Arrays.copyOf(zipped.toByteArray(), zipped.size() / 2), insert, gzipped).output())
        .contains("DB::Exception");
    try (Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), cluster.processes().httpPort(0))) {
      String head =
          "POST "
              + insert
              + " HTTP/1.1\r\nHost: weft\r\nContent-Length: "
              + (rows.length + 2)
              + "\r\n\r\n";
      socket.getOutputStream().write(head.getBytes(UTF_8));
      socket.getOutputStream().write(rows);
      Clients.awaitRunning(cluster, "protocol.loaded", true);
    }
    Clients.awaitRunning(cluster, "protocol.loaded", false);
    assertThat(post(MPP, "INSERT INTO loaded VALUES (1), (2)")).isEmpty();
    assertThat(post(MPP, "SELECT count(*) FROM loaded")).isEqualTo("600002\n");
  }

  @Test
  void killByQueryIdWorksFromAnotherNode() throws Exception {
    String url = "http://127.0.0.1:" + cluster.processes().httpPort(1) + MPP + "&query_id=doomed";
    Process client =
        new ProcessBuilder(
                "curl", "-qs", "--noproxy", "*", url, "-d", Clients.ENDLESS + " FORMAT Null")
            .start();
    try {
      Clients.awaitRunning(cluster, Clients.ENDLESS, true);
      assertThat(post("/", "KILL QUERY WHERE query_id = 'doomed'")).isEmpty();
      assertThat(new String(client.getInputStream().readAllBytes(), UTF_8))
          .contains("(QUERY_WAS_CANCELLED)");
    } finally {
      client.destroyForcibly();
    }
  }

  @Test
  void bindsQueryParametersAsText() throws Exception {
    String values =
        "&param_Least=9998&param_ids=%5B1,9999,10000%5D&param_text=it's%20%5Ct%20%7Bx:Int8%7D&param_t=numbers&param_day=2024-02-29&param_none=%5CN";
    String sql =
        "SELECT n, {text:String}, {day:Date} + 1, {none:Nullable(Int8)}, '{x:Int8}' FROM {t:Identifier} WHERE n > {Least:UInt16} AND n IN {ids:Array(Int64)} ORDER BY n";
    String tail = "\tit\\'s \\t {x:Int8}\t2024-03-01\t\\N\t{x:Int8}\n";
    for (Mode mode : Mode.values()) {
      assertThat(post(MPP + values + "&" + mode.query(), sql))
          .isEqualTo("9999" + tail + "10000" + tail);
      assertThat(post(MPP + "&" + mode.query(), "SELECT {x:Int8}"))
          .contains("(UNKNOWN_QUERY_PARAMETER)");
      assertThat(
              get(MPP + "&" + mode.query(), "-F", "query=SELECT {x:Int8} + 1", "-F", "param_x=4"))
          .isEqualTo("5\n");
    }
  }

  @Test
  void reportsProgressAheadOfTheOtherHeaders() throws Exception {
    for (Mode mode : Mode.values()) {
      assertThat(
              get(
                  MPP + "&send_progress_in_http_headers=1&max_execution_time=1.5&" + mode.query(),
                  "-i",
                  "-d",
                  Clients.ENDLESS + " FORMAT Null"))
          .startsWith("HTTP/1.1 200 OK")
          .containsPattern("X-ClickHouse-Progress: \\{\"read_rows\":\"[1-9]")
          .contains("X-ClickHouse-Exception-Code: 159");
    }
  }

  @Test
  void ownEngineStaysInsideTheTablesAndNeverIgnoresAModifier(@TempDir Path folder)
      throws Exception {
    assertThat(
            post(
                OWN_ENGINE,
                "SELECT * FROM `" + Files.writeString(folder.resolve("own.csv"), "1,2\n") + "`"))
        .contains("(UNKNOWN_TABLE)");
    assertThat(
            post(
                OWN_ENGINE,
                "SELECT format('{}{}', a, b) FROM format(CSV, 'a String, b String', 'x,y') f JOIN values('n Int8', 1) v ON true"))
        .isEqualTo("xy\n");
    for (String sql :
        List.of(
            "SELECT file('x')",
            "SELECT * FROM file('x')",
            "SELECT $$'$$, arrayMap(file, ['x']) -- '",
            "SELECT * FROM merge('protocol', '.*')",
            "DESCRIBE file('x')",
            "SELECT * APPLY file FROM (SELECT 'x')",
            "SELECT * FROM format(JSONEachRow, 'a Int8, b String DEFAULT file(''x'')', '{}')",
            "SELECT * FROM format(CSV, concat('a ', 'Int8'), '1')",
            "SELECT * FROM (SELECT 1 SETTINGS format_schema = 'x')")) {
      assertThat(post(OWN_ENGINE, sql)).as(sql).contains("(ACCESS_DENIED)");
    }
    assertThat(post(OWN_ENGINE, "SELECT * FROM (SELECT * FROM protocol.numbers) FINAL"))
        .contains("FINAL must follow the name of a table");
    assertThat(post(OWN_ENGINE, "SELECT n FROM protocol.numbers PREWHERE n = 1"))
        .contains("(ILLEGAL_PREWHERE)");
  }

  @Test
  void aDisconnectStopsTheQuery() throws Exception {
    curl(new byte[0], MPP, "--max-time", "1", "--limit-rate", "1k", "-d", Clients.ENDLESS);
    Clients.awaitRunning(cluster, Clients.ENDLESS, false);
  }
}
