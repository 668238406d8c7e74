package dev.weft.ittests.derived;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.SharedCluster;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("full")
@Tag("views")
class DictionariesTest {
  private static final Session WEFT = Session.in(SharedCluster.get(), "words");

  @BeforeAll
  static void create() {
    WEFT.run(
        "CREATE TABLE countries (id UInt64, name String, parent UInt64) ENGINE = Memory",
        "INSERT INTO countries VALUES (1, 'Norway', 9), (2, 'Portugal', 9), (9, 'Europe', 0)",
        "CREATE TABLE visits (country UInt64, seconds Int32) ENGINE = MergeTree ORDER BY country SETTINGS buckets = 3",
        "INSERT INTO visits VALUES (1, 5), (1, 6), (2, 7), (4, 8)",
        "CREATE DICTIONARY names (id UInt64, name String DEFAULT 'unknown', parent UInt64 HIERARCHICAL, loud String EXPRESSION upper(name)) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'countries')) LAYOUT(HASHED()) LIFETIME(0)");
  }

  @Test
  void everyDialectAndEngineLooksKeysUp() {
    for (Session session : WEFT.inEveryMode()) {
      assertThat(
              session.rows(
                  "SELECT dictGet('names', 'name', country) AS name, sum(seconds) FROM visits WHERE dictGet('names', 'loud', country) != 'PORTUGAL' GROUP BY 1 ORDER BY 1"))
          .containsExactly("Norway|11", "unknown|8");
      assertThat(
              session.rows("SELECT dictGet('words.names', 'loud', max(country) - 2) FROM visits"))
          .containsExactly("PORTUGAL");
      assertThat(
              session.rows(
                  "SELECT seconds FROM visits WHERE seconds = if(dictGet('names', 'name', 1) = 'Norway', 5, 6) AND (SELECT dictHas('names', 2)) = 1"))
          .containsExactly("5");
      assertThat(session.rows("SELECT count(*) FROM names")).containsExactly("3");
    }
    assertThat(
            WEFT.on(2).rows("SELECT dictGetHierarchy('names', toUInt64(1)) FORMAT TSVRawWithNames"))
        .containsExactly("dictGetHierarchy('names', toUInt64(1))", "[1,9]");
    assertThat(WEFT.ask("EXPLAIN SELECT count() FROM visits WHERE dictHas('names', country)"))
        .containsPattern("SELECT.* FROM .*visits.* WHERE .*dictHas");
    assertThat(
            WEFT.rows(
                "SELECT status, element_count FROM system.dictionaries WHERE database = 'words' AND name = 'names'"))
        .containsExactly("LOADED|3");
  }

  @Test
  void itObeysGrants() {
    WEFT.run("CREATE VIEW named AS SELECT dictGet('names', 'name', country) AS name FROM visits");
    Session reader =
        WEFT.ofUser(
            "words_reader", "SELECT ON words.visits", "SELECT ON words.named", "ALL ON words.own");
    for (Session session : reader.inEveryMode()) {
      session.refuses("SELECT dictGet('names', 'name', 1)", "Access denied");
      session.refuses("SELECT * FROM named", "Access denied");
    }
    reader.refuses(
        "CREATE DICTIONARY own (id UInt64, name String) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'countries')) LAYOUT(FLAT()) LIFETIME(0)",
        "Access denied");
    WEFT.run("GRANT SELECT ON words.names TO words_reader");
    assertThat(reader.with("database", "default").rows("SELECT min(name) FROM words.named"))
        .containsExactly("Norway");
    Stream.of(
            "INSERT INTO names (id) VALUES (5)",
            "TRUNCATE TABLE names",
            "DELETE FROM names WHERE id = 1",
            "ALTER TABLE names DROP COLUMN loud")
        .forEach(sql -> WEFT.refuses(sql, "is a dictionary"));
  }

  @Test
  void anOutsideSourceIsReloadedAndItsPasswordHidden() throws Exception {
    AtomicReference<String> rows = new AtomicReference<>("a,1,first\n");
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            boolean read = exchange.getRequestMethod().equals("GET");
            exchange.sendResponseHeaders(200, read ? 0 : -1);
            if (read) {
              exchange.getResponseBody().write(rows.get().getBytes(UTF_8));
            }
          }
        });
    server.start();
    try {
      String create =
          "CREATE OR REPLACE DICTIONARY codes (code String, part Int32, label String) PRIMARY KEY code, part SOURCE(HTTP(URL 'http://me:hush@127.0.0.1:%d/codes' FORMAT 'CSV')) LAYOUT(COMPLEX_KEY_HASHED()) LIFETIME(%d)";
      String lookUp =
          "SELECT DISTINCT dictGet('codes', 'label', ('a', toInt32(seconds > 0))) FROM visits";
      WEFT.run(create.formatted(server.getAddress().getPort(), 0));
      assertThat(WEFT.rows(lookUp)).containsExactly("first");
      assertThat(
              WEFT.ask("SHOW CREATE DICTIONARY codes")
                  + WEFT.ask("SELECT * FROM system.dictionaries"))
          .contains("127.0.0.1")
          .doesNotContain("hush");

      rows.set("a,no number,second\n");
      WEFT.refuses("SYSTEM RELOAD DICTIONARY codes", "no number");
      WEFT.refuses(create.formatted(server.getAddress().getPort(), 1), "no number");
      assertThat(WEFT.rows(lookUp)).containsExactly("first");

      rows.set("a,1,second\n");
      WEFT.on(1).run("SYSTEM RELOAD DICTIONARY codes");
      assertThat(WEFT.rows(lookUp)).containsExactly("second");

      WEFT.run(create.formatted(server.getAddress().getPort(), 1));
      rows.set("a,1,third\n");
      Eventually.until("its lifetime ends", () -> WEFT.rows(lookUp).equals(List.of("third")));
      WEFT.run("DROP DICTIONARY codes");
      WEFT.refuses(lookUp, "no dictionary");
    } finally {
      server.stop(0);
    }
  }
}
