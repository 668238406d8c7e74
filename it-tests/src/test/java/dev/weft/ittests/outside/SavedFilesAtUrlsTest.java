package dev.weft.ittests.outside;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.weft.bench.oracle.DuckDbOracle;
import dev.weft.ittests.SavedFiles;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Outside files are read by the rules of an INSERT, under each engine. */
@ExtendWith(SharedCluster.class)
@ParameterizedClass
@ValueSource(strings = {"0", "1"})
class SavedFilesAtUrlsTest {
  private static final Map<String, byte[]> FILES = new ConcurrentHashMap<>();

  private static TestCluster cluster;
  private static HttpServer server;

  @Parameter private String engine;

  @BeforeAll
  static void serve(TestCluster shared) throws Exception {
    cluster = shared;
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            byte[] file = FILES.get(exchange.getRequestURI().toString().substring(1));
            boolean sent = file != null && exchange.getRequestMethod().equals("GET");
            exchange.sendResponseHeaders(file == null ? 404 : 200, sent ? 0 : -1);
            if (sent) {
              exchange.getResponseBody().write(file);
            }
          }
        });
    server.start();
  }

  @AfterAll
  static void stop() {
    server.stop(0);
  }

  @Test
  void everyWayToSaveAFileGivesItsRows() {
    List<SavedFiles.File> saved = SavedFiles.all().toList();
    for (String format : List.of("CSV", "CSVWithNames", "TSVWithNames")) {
      List<SavedFiles.File> files =
          saved.stream().filter(file -> file.format().equals(format)).toList();
      IntStream.range(0, files.size())
          .forEach(index -> put("saved?" + index, files.get(index).text()));
      assertThat(
              ask(
                  "SELECT id, name, count(*) FROM url(%s, %s, 'id Int32, name String') GROUP BY id, name ORDER BY id"
                      .formatted(url("saved?{0.." + (files.size() - 1) + "}"), format)))
          .isEqualToIgnoringNewLines(
              SavedFiles.ROWS.stream()
                  .map(row -> row + "\t" + files.size())
                  .collect(Collectors.joining()));
    }
  }

  @Test
  void columnsAreInferredBelowATitleAndWithAnySeparator() {
    for (String name : List.of("stock.csv", "stock")) {
      put(name, "Stock;;\r;;\rid;name;\r1;nail, long;\r\r2;screw;\r");
      assertThat(ask("SELECT sum(id), min(name) FROM url(%s)".formatted(url(name))))
          .isEqualTo("3\tnail, long\n");
    }
    put("year=2024/a.csv", "id\n7\n");
    assertThat(ask("SELECT * FROM url(%s)".formatted(url("year=2024/a.csv"))))
        .isEqualTo("7\t2024\n");
  }

  @Test
  void aValueThatDoesNotFitFailsItsRow() {
    put("bad.tsv", "n\tday\tgap\tus\n1\t2024-01-31\t1\t11/25/2024\n300\t2023-02-30\t\t3/4/2024\n");
    String sql = "SELECT * FROM url(" + url("bad.tsv") + ", TSVWithNames, '%s')";
    assertThat(ask(sql.formatted("n UInt8"))).contains("/bad.tsv, row 2, column n", "out of range");
    assertThat(ask(sql.formatted("day Date"))).contains("row 2, column day", "no such date");
    assertThat(ask(sql.formatted("gap Int32"))).contains("row 2, column gap", "missing");
    assertThat(ask(sql.formatted("gap Nullable(Int32)"))).isEqualTo("1\n\\N\n");
    String inferred = "SELECT toMonth(us) FROM url(" + url("bad.tsv") + ")";
    assertThat(ask(inferred)).contains("row 1, column us", "ambiguous");
    assertThat(ask(inferred + " SETTINGS date_time_input_format = 'best_effort_us'"))
        .isEqualTo("11\n3\n");
    put("bad.jsonl", "{\"n\": [1]}\n{\"n\": [300]}\n");
    assertThat(
            ask("SELECT * FROM url(%s, JSONEachRow, 'n Array(UInt8)')".formatted(url("bad.jsonl"))))
        .contains("row 2, column n", "out of range");
  }

  @Test
  void documentsKeepTheirCollections() {
    put(
        "nested.jsonl",
        "{\"p\": {\"x\": 1}, \"tags\": [2]}\n{\"p\": {\"x\": 3}, \"tags\": null}\n{}\n");
    assertThat(
            ask(
                "SELECT p.x, length(tags) FROM url(%s) ORDER BY 1 NULLS LAST"
                    .formatted(url("nested.jsonl"))))
        .isEqualTo("1\t1\n3\t0\n\\N\t0\n");
    if (engine.equals("0")) {
      assertThat(
              ask(
                  "SELECT p.x, _file FROM url(%s, JSONEachRow, 'p JSON') LIMIT 1"
                      .formatted(url("nested.jsonl"))))
          .isEqualTo("1\tnested.jsonl\n");
    }
  }

  @Test
  void aDeclaredTableIsReadAlike() throws Exception {
    put("declared.csv", "ID;n\r1.0;300\r;\r");
    cluster.execute(
        "CREATE TABLE default.declared (id Int32, n UInt8) ENGINE = URL(%s)"
            .formatted(url("declared.csv")));
    try {
      assertThat(ask("SELECT count(*), max(a.id) FROM declared a JOIN declared b ON a.id = b.id"))
          .isEqualTo("1\t1\n");
      assertThat(ask("SELECT n FROM declared")).contains("default.declared", "row 1, column n");
    } finally {
      cluster.execute("DROP TABLE default.declared");
    }
  }

  @Test
  void aNarrowerTypeThanParquetsIsChecked(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("wide.parquet");
    try (DuckDbOracle writer = DuckDbOracle.inMemory()) {
      writer.execute(
          "COPY (SELECT 300::BIGINT AS n, DATE '1950-01-01' AS day, TIMESTAMP '2024-01-02 03:04:05' AS seen) TO '%s'"
              .formatted(file));
    }
    FILES.put("wide.parquet", Files.readAllBytes(file));
    String sql = "SELECT * FROM url(" + url("wide.parquet") + ", Parquet, '%s')";
    assertThat(ask(sql.formatted("n UInt8"))).contains("column n is out of range for UInt8");
    assertThat(ask(sql.formatted("day Date"))).contains("column day is out of range for Date");
    assertThat(ask(sql.formatted("n Int16, day Date32, seen DateTime")))
        .isEqualTo("300\t1950-01-01\t2024-01-02 03:04:05\n");
  }

  @Test
  void aPatternWithoutItsFilesIsAnError() {
    assertThat(
            ask("SELECT count(*) FROM url(%s, CSV, 'n Int32')".formatted(url("absent{1,2}.csv"))))
        .contains("Cannot read url()", "404");
  }

  @Test
  void aLongFileStreamsAndStopsWithItsQuery() {
    put(
        "long.csv",
        IntStream.rangeClosed(1, 300_000)
            .mapToObj(id -> id + ",\"a\nb\"\n")
            .collect(Collectors.joining()));
    String from = " FROM url(%s, CSV, 'id Int32, s String')".formatted(url("long.csv"));
    assertThat(ask("SELECT sum(id), sum(length(s))" + from)).isEqualTo("45000150000\t900000\n");
    assertThat(ask("SELECT id" + from + " LIMIT 1")).isEqualTo("1\n");
  }

  private static void put(String name, String text) {
    FILES.put(name, text.getBytes(UTF_8));
  }

  private static String url(String name) {
    return "'http://127.0.0.1:" + server.getAddress().getPort() + "/" + name + "'";
  }

  private String ask(String sql) {
    return cluster.http(1, Map.of("use_mpp_engine", engine, "sql_dialect", "standard"), sql).body();
  }
}
