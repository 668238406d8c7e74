package dev.weft.ittests.outside;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Stopwatch;
import dev.weft.bench.oracle.Answer;
import dev.weft.bench.oracle.DuckDbOracle;
import dev.weft.block.type.SqlText;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.server.ListeningServer;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.SavedFiles;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.servers.MariaDbServer;
import dev.weft.ittests.servers.MongoServer;
import dev.weft.ittests.servers.ObjectServer;
import dev.weft.ittests.servers.PostgresServer;
import dev.weft.ittests.servers.SearchServer;
import dev.weft.ittests.sql.Manual;
import dev.weft.plan.trust.Login;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables on real servers, against DuckDB with the same rows. DuckDB makes those rows. */
@Tag("full")
@Tag("outside")
@ExtendWith(SharedCluster.class)
@TestMethodOrder(MethodOrderer.MethodName.class)
class OutsideServersTest {
  private static final String MYSQL_PASSWORD = "mysql-secret";
  private static final int EVENTS = 25_000;
  private static final String ROWS =
      """
      CREATE TABLE orders AS SELECT i::INT AS id, (i % 50)::INT AS customer, (i % 40)::INT AS product FROM range(3000) t(i);
      CREATE TABLE customers AS SELECT i::INT AS id, ['ann', 'Ann', 'BOB', 'é', NULL][i % 5 + 1] AS name, DATE '1960-01-01' + (i * 500)::INT AS born FROM range(50) t(i);
      CREATE TABLE products AS SELECT i::INT AS id, ['a', 'B', 'c'][i % 3 + 1] AS label, (i * 1.25)::DECIMAL(9, 2) AS price FROM range(40) t(i);
      CREATE TABLE reviews AS SELECT (i % 45)::INT AS product, CASE WHEN i % 7 > 0 THEN (i % 5)::INT END AS stars FROM range(90) t(i);
      CREATE TABLE events AS SELECT (i % 3100)::BIGINT AS order_id, ['view', 'Click'][i % 2 + 1] AS kind, ['two words', 'two'][i % 3] AS words, TIMESTAMP '2024-01-01 00:00:00' + to_minutes(i) AS seen FROM range(25000) t(i);
      CREATE TABLE shipments AS SELECT i::INT AS order_id, (i % 9)::INT AS days FROM range(0, 3000, 2) t(i);
      """;

  private static final Deque<AutoCloseable> STARTED = new ArrayDeque<>();
  private static TestCluster cluster;
  private static Connection weft;
  private static DuckDbOracle oracle;
  private static MariaDbServer mysql;
  private static PostgresServer postgres;
  private static MongoServer mongo;
  private static SearchServer search;
  private static ObjectServer store;

  @BeforeAll
  static void start(TestCluster shared, @TempDir Path folder) throws Exception {
    cluster = shared;
    oracle = own(DuckDbOracle.inMemory());
    oracle.execute(ROWS);
    mysql = own(new MariaDbServer(Files.createDirectories(folder.resolve("mysql"))));
    runOnMySql(
        "CREATE DATABASE shop",
        "CREATE TABLE shop.customers (id INT NOT NULL, name VARCHAR(9) COLLATE utf8mb4_general_ci, born DATE NOT NULL)",
        "INSERT INTO shop.customers VALUES " + values("customers"),
        "CREATE USER reader@'127.0.0.1' IDENTIFIED BY '" + MYSQL_PASSWORD + "'",
        "GRANT SELECT ON shop.* TO reader@'127.0.0.1'");
    postgres = own(new PostgresServer(folder.resolve("postgres")));
    postgres.execute(
        "CREATE TABLE products (id INT NOT NULL, label TEXT, price NUMERIC(9, 2)); INSERT INTO products VALUES "
            + values("products"));
    mongo = own(new MongoServer(folder.resolve("mongo")));
    mongo.insert(
        "reviews",
        rows("reviews").stream()
            .map(
                row ->
                    row.getLast() == null
                        ? Map.<String, Object>of("product", ((Number) row.getFirst()).intValue())
                        : Map.<String, Object>of(
                            "product",
                            ((Number) row.getFirst()).intValue(),
                            "stars",
                            ((Number) row.getLast()).intValue()))
            .toList());
    search = own(new SearchServer(folder.resolve("search")));
    fillIndex();
    store = own(new ObjectServer(folder.resolve("store")));
    for (int part = 0; part < 9; part++) {
      Path file = folder.resolve(part + ".parquet");
      oracle.execute("COPY (FROM shipments WHERE days = %d) TO '%s'".formatted(part, file));
      store.put("shipments/" + file.getFileName(), Files.readAllBytes(file));
    }
    cluster.execute(
        "CREATE DATABASE sources",
        "USE sources",
        "CREATE TABLE orders (id Int32, customer Int32, product Int32) ENGINE = MergeTree ORDER BY id",
        "INSERT INTO orders VALUES " + values("orders"),
        "CREATE TABLE customers ENGINE = MySQL('%s', 'shop', 'customers', 'reader', '%s')"
            .formatted(mysql.address(), MYSQL_PASSWORD),
        "CREATE TABLE products ENGINE = PostgreSQL('%s', 'postgres', 'products', 'owner', '%s')"
            .formatted(postgres.address(), PostgresServer.PASSWORD),
        "CREATE TABLE reviews (product Int32, stars Nullable(Int32)) ENGINE = MongoDB('%s', 'shop', 'reviews', 'reader', '%s')"
            .formatted(mongo.address(), MongoServer.PASSWORD),
        "CREATE TABLE events ENGINE = Elasticsearch('%s', 'events', 'reader', 'search-secret')"
            .formatted(search.url()),
        "CREATE TABLE shipments ENGINE = S3(%s)".formatted(store.arguments("shipments/*.parquet")),
        "ANALYZE TABLE customers, products, reviews, events, shipments");
    weft = own(cluster.connect(1));
    weft.setCatalog("sources");
  }

  @Test
  void aPageOfTheManualRunsWithTheseServersAddresses() throws Exception {
    Path file = Files.createTempFile("weft-", ".parquet");
    oracle.execute(
        "COPY (SELECT 2 AS customer, i AS bytes FROM range(5) t(i)) TO '%s'".formatted(file));
    store.put("logs/1.parquet", Files.readAllBytes(file));
    Files.delete(file);
    List<String> statements =
        Manual.statements("docs/outside.md").stream()
            .map(
                sql ->
                    sql.replace("db-1:3306", mysql.address())
                        .replace("'password'", SqlText.string(MYSQL_PASSWORD))
                        .replaceFirst(
                            "s3\\(.*?\\)",
                            Matcher.quoteReplacement(
                                "s3(" + store.arguments("logs/*.parquet") + ")")))
            .toList();
    assertThat(statements.toString()).doesNotContain("amazonaws");
    assertThat(Manual.run(cluster, "manual_outside", statements)).containsExactly("BOB\t10");
  }

  private static void fillIndex() throws Exception {
    search.send(
        "PUT",
        "events",
        """
        {"settings": {"number_of_shards": 2, "number_of_replicas": 0},
         "mappings": {"properties": {"order_id": {"type": "long"}, "kind": {"type": "keyword"}, "words": {"type": "text"}, "seen": {"type": "date"}}}}
        """);
    String lines =
        rows("(SELECT order_id, kind, words, strftime(seen, '%Y-%m-%dT%H:%M:%SZ') FROM events)")
            .stream()
            .map(
                row ->
                    "{\"index\": {}}\n{\"order_id\": %s, \"kind\": \"%s\", %s\"seen\": \"%s\"}\n"
                        .formatted(
                            row.get(0),
                            row.get(1),
                            row.get(2) == null ? "" : "\"words\": \"" + row.get(2) + "\", ",
                            row.get(3)))
            .collect(Collectors.joining());
    assertThat(search.send("POST", "events/_bulk?refresh", lines).path("errors").asBoolean())
        .isFalse();
  }

  private static List<List<Object>> rows(String table) throws SQLException {
    return oracle.answer("SELECT * FROM " + table, Duration.ofMinutes(1)).rows();
  }

  private static String values(String table) throws SQLException {
    return rows(table).stream()
        .map(
            row ->
                row.stream()
                    .map(value -> value == null ? "NULL" : "'" + value + "'")
                    .collect(Collectors.joining(", ", "(", ")")))
        .collect(Collectors.joining(", "));
  }

  private static void runOnMySql(String... statements) throws SQLException {
    try (Connection connection = mysql.connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  private static <T extends AutoCloseable> T own(T part) {
    STARTED.push(part);
    return part;
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.execute(
        "DROP DATABASE IF EXISTS sources",
        "DROP DATABASE IF EXISTS on_mysql",
        "DROP DATABASE IF EXISTS on_postgres");
    for (AutoCloseable part : STARTED) {
      part.close();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT name, label, kind, count(*), sum(price * stars), max(days) FROM orders o JOIN customers c ON c.id = customer JOIN products p ON p.id = o.product LEFT JOIN reviews r ON r.product = p.id JOIN events e ON e.order_id = o.id LEFT JOIN shipments s ON s.order_id = o.id GROUP BY name, label, kind",
        "SELECT (SELECT count(*) FROM customers), (SELECT count(*) FROM products), (SELECT count(*) FROM reviews), (SELECT count(*) FROM events), (SELECT count(*) FROM shipments)",
        "SELECT id FROM customers WHERE name = 'ann'",
        "SELECT id FROM customers WHERE name <> 'ann'",
        "SELECT id FROM customers WHERE name < 'a' OR name NOT IN ('ann', 'e', 'bob')",
        "SELECT id FROM customers WHERE name > 'b' AND name NOT LIKE 'E%'",
        "SELECT id, born FROM customers WHERE born BETWEEN '1961-05-15' AND '1990-02-12' AND id IN (1, 2, 22)",
        "SELECT name FROM customers ORDER BY name DESC LIMIT 12",
        "SELECT id FROM products WHERE label < 'a'",
        "SELECT id, price FROM products WHERE price > 2.49 AND price <= 11.25 AND label IN ('B', 'c')",
        "SELECT product FROM reviews WHERE stars IS NULL OR stars <> 3",
        "SELECT product, stars FROM reviews WHERE product >= 40 AND stars % 2 = 1 ORDER BY stars, product LIMIT 2",
        "SELECT count(*), min(seen) FROM events WHERE words = 'two words' AND kind = 'Click'",
        "SELECT count(*) FROM events WHERE words IS NULL AND seen BETWEEN '2024-01-05 10:00:00' AND '2024-01-07 03:00:00' AND order_id < 2000",
        "SELECT sum(order_id) FROM shipments WHERE days = 4",
        "SELECT id FROM orders WHERE id < 20 AND id NOT IN (SELECT order_id FROM shipments) UNION ALL SELECT id FROM customers"
      })
  void agreeWithDuckDb(String sql) throws SQLException {
    for (String pushdown : List.of("scan", "join")) {
      assertThat(
              oracle
                  .expect(sql)
                  .mismatch(Answer.of(weft, sql + " SETTINGS mpp_pushdown = '" + pushdown + "'")))
          .as(pushdown)
          .isEmpty();
    }
  }

  @Test
  void columnsAndConditionsReachTheServersOnce() throws Exception {
    int logged = postgres.log().size();
    assertThat(
            TestCluster.rows(
                weft,
                "SELECT count(*) FROM orders JOIN products p ON p.id = product WHERE p.id >= 30 AND label <> 'a'"))
        .containsExactly("450");
    assertThat(
            postgres.log().stream().skip(logged).filter(line -> line.contains("FROM \"products\"")))
        .singleElement()
        .asString()
        .contains("\"id\" >= 30")
        .doesNotContain("price", "'a'");

    long before = pagesFetched();
    assertThat(TestCluster.rows(weft, "SELECT count(*), count(DISTINCT _id) FROM events"))
        .containsExactly(EVENTS + "\t" + EVENTS);
    long after = pagesFetched();
    assertThat(after - before).isBetween(5L, 9L);
    assertThat(TestCluster.rows(weft, "SELECT count(*) FROM events WHERE kind = 'click'"))
        .containsExactly("0");
    assertThat(pagesFetched() - after).isLessThanOrEqualTo(3);
    assertThat(
            search
                .send("GET", "events/_stats/search", "")
                .at("/_all/total/search/scroll_current")
                .asLong())
        .isZero();
    assertThat(TestCluster.rows(weft, "EXPLAIN SELECT * FROM events").toString())
        .contains("25,000");
  }

  private static long pagesFetched() throws Exception {
    return search
        .send("GET", "events/_stats/search", "")
        .at("/_all/total/search/query_total")
        .asLong();
  }

  @Test
  void databasesFollowTheirServers() throws Exception {
    cluster.execute(
        "CREATE DATABASE on_mysql ENGINE = MySQL('%s', 'shop', 'reader', '%s')"
            .formatted(mysql.address(), MYSQL_PASSWORD),
        "CREATE DATABASE on_postgres ENGINE = PostgreSQL('%s', 'postgres', 'owner', '%s')"
            .formatted(postgres.address(), PostgresServer.PASSWORD));
    assertThat(
            cluster.rows(
                "SELECT count(*) FROM on_mysql.customers JOIN on_postgres.products USING (id)"))
        .containsExactly("40");
    assertThat(cluster.rows("SHOW CREATE DATABASE on_mysql").toString())
        .contains("MySQL(")
        .doesNotContain("secret");
    assertThat(
            cluster
                .rows(
                    "SELECT count(), (SELECT groupArray(create_table_query) FROM system.tables WHERE database = 'on_mysql') FROM on_mysql.customers SETTINGS use_mpp_engine = 0, format_display_secrets_in_show_and_select = 1")
                .toString())
        .startsWith("[50\t")
        .doesNotContain("secret");
    runOnMySql("CREATE TABLE shop.later (n INT)");
    Eventually.until(
        "the new table is there",
        () -> cluster.rows("SHOW TABLES FROM on_mysql").contains("later"));
  }

  @Test
  void functionsNeedNoDeclaration() throws SQLException {
    String sql =
        "SELECT count(*) FROM mysql('%s', 'shop', 'customers', 'reader', '%s') c JOIN postgresql('%s', 'postgres', 'products', 'owner', '%s') p USING (id) JOIN mongodb('%s', 'shop', 'reviews', 'reader', '%s', 'product Int32') r ON product = id JOIN s3(%s) s ON s.order_id = id WHERE id IN (SELECT order_id FROM elasticsearch('%s', 'events'))"
            .formatted(
                mysql.address(),
                MYSQL_PASSWORD,
                postgres.address(),
                PostgresServer.PASSWORD,
                mongo.address(),
                MongoServer.PASSWORD,
                store.arguments("shipments/*.parquet"),
                search.url());
    assertThat(cluster.rows(sql)).containsExactly("40");
    assertThat(cluster.rows("EXPLAIN " + sql).toString()).doesNotContain("secret");
  }

  @Test
  void icebergAndJsonOnS3(@TempDir Path folder) throws Exception {
    try (ListeningServer server = ListeningServer.start(folder);
        Engine writer = server.connect()) {
      EngineCall call =
          new EngineCall(
              "iceberg", Login.DEFAULT, Map.of("allow_insert_into_iceberg", "1"), List.of());
      writer.execute(
          call, "CREATE TABLE lake (n Int64) ENGINE = IcebergS3(" + store.arguments("lake/") + ")");
      writer.execute(call, "INSERT INTO lake SELECT number FROM numbers(10)");
      writer.execute(call, "INSERT INTO lake SELECT 100");
    }
    store.put("lines/a.jsonl", "{\"n\": 3}\n{\"n\": 100}\n{\"n\": 101}\n".getBytes(UTF_8));
    cluster.execute("CREATE TABLE sources.lake ENGINE = Iceberg(" + store.arguments("lake/") + ")");
    assertThat(
            cluster.rows(
                "SELECT count(*), sum(n) FROM sources.lake JOIN s3("
                    + store.arguments("lines/*.jsonl")
                    + ", JSONEachRow) USING (n)"))
        .containsExactly("2\t103");
  }

  @Test
  void patternsOnS3HaveEachFileOnceOrFail() throws Exception {
    List<SavedFiles.File> files =
        SavedFiles.all().filter(file -> file.format().equals("CSV")).toList();
    for (int index = 0; index < files.size(); index++) {
      store.put("saved/part=%d/rows.csv".formatted(index), files.get(index).text().getBytes(UTF_8));
    }
    cluster.execute(
        "CREATE TABLE sources.saved (id Int32, name String, part Int32) ENGINE = S3(%s)"
            .formatted(store.arguments("saved/*/*.csv")));
    for (String format : List.of("csv", "parquet")) {
      cluster.execute(
          "CREATE TABLE sources.no_%s (id Int32) ENGINE = S3(%s)"
              .formatted(format, store.arguments("absent/*." + format)));
    }
    for (String engine : List.of(" SETTINGS use_mpp_engine = 0", " SETTINGS use_mpp_engine = 1")) {
      assertThat(cluster.rows("SELECT sum(id), count(DISTINCT part) FROM sources.saved" + engine))
          .containsExactly(3 * files.size() + "\t" + files.size());
      assertThat(cluster.rows("SELECT count(*) FROM sources.shipments" + engine))
          .containsExactly("1500");
      for (String table : List.of("no_csv", "no_parquet")) {
        assertThatThrownBy(() -> cluster.rows("SELECT count(*) FROM sources." + table + engine))
            .hasMessageContainingAll(table, "matches no file");
      }
    }
  }

  /** It comes last, by its name. */
  @Test
  void whenDownASourceIsNamed() throws Exception {
    List.of(mysql, postgres, mongo, search, store)
        .forEach(server -> assertThatCode(server::close).doesNotThrowAnyException());
    Map.of(
            "customers",
            "MySQL at " + mysql.address(),
            "products",
            "PostgreSQL at " + postgres.address(),
            "reviews",
            "MongoDB at " + mongo.address(),
            "events",
            "Elasticsearch at " + search.url(),
            "shipments",
            "S3 at " + store.url("shipments"))
        .forEach(
            (table, source) -> {
              Stopwatch waiting = Stopwatch.createStarted();
              assertThatThrownBy(() -> TestCluster.rows(weft, "SELECT * FROM " + table))
                  .hasMessageContaining("sources." + table + " from " + source)
                  .hasMessageNotContaining("secret");
              assertThat(waiting.elapsed()).as(table).isLessThan(Duration.ofSeconds(20));
              assertThatCode(
                      () ->
                          assertThat(
                                  TestCluster.rows(weft, "SHOW CREATE TABLE " + table).toString())
                              .contains("[HIDDEN]")
                              .doesNotContain("secret"))
                  .doesNotThrowAnyException();
            });
    try (var logs = Files.newDirectoryStream(cluster.processes().folder(), "*.log")) {
      assertThat(logs)
          .isNotNull()
          .allSatisfy(
              log ->
                  assertThat(log)
                      .content()
                      .doesNotContain(
                          MYSQL_PASSWORD,
                          PostgresServer.PASSWORD,
                          MongoServer.PASSWORD,
                          "search-secret",
                          ObjectServer.SECRET));
    }
  }
}
