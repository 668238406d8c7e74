package dev.weft.ittests.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.clickhouse.client.api.Client;
import com.clickhouse.client.api.ServerException;
import com.clickhouse.client.api.query.GenericRecord;
import com.clickhouse.data.ClickHouseFormat;
import dev.weft.ittests.Attached;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.TestServers;
import dev.weft.ittests.servers.Installed;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * ClickHouse's own clients each insert and query, on embedded and on attached nodes, under both
 * engines.
 */
@ParameterizedClass
@CsvSource({"false, 0", "false, 1", "true, 0", "true, 1"})
@Tag("full")
@Tag("clients")
class ClickHouseClientsTest {
  private static final AtomicInteger TABLES = new AtomicInteger();

  private final TestCluster cluster;
  private final String engine;
  private final String table = "clients.t" + TABLES.incrementAndGet();

  ClickHouseClientsTest(boolean attached, String engine) throws SQLException {
    this.cluster = attached ? Attached.get().weft() : SharedCluster.get();
    this.engine = engine;

    cluster.execute(
        "CREATE DATABASE IF NOT EXISTS clients",
        "CREATE TABLE "
            + table
            + " (id Int32, name String, weight Nullable(Float64)) ENGINE = MergeTree ORDER BY id");
  }

  @Test
  void theJavaClient() throws Exception {
    for (boolean byHttp : List.of(false, true)) {
      try (Client client =
          new Client.Builder()
              .addEndpoint(cluster.processes().httpUrl(0).toString())
              .setUsername("default")
              .setPassword("")
              .compressClientRequest(true)
              .useHttpCompression(byHttp)
              .serverSetting("use_mpp_engine", engine)
              .build()) {
        assertThat(client.ping()).isTrue();
        try (var inserted =
            client
                .insert(
                    table,
                    new ByteArrayInputStream(
                        (byHttp ? "2,\u00e9,\\N\n" : "1,a,0.5\n").getBytes(UTF_8)),
                    ClickHouseFormat.CSV)
                .get()) {
          assertThat(inserted.getWrittenRows()).isOne();
        }
        List<GenericRecord> rows =
            client.queryAll(
                "SELECT name FROM " + table + " WHERE id = {id:Int32}",
                Map.of("id", byHttp ? 2 : 1));
        assertThat(rows)
            .extracting(row -> row.getString("name"))
            .containsExactly(byHttp ? "\u00e9" : "a");
        assertThat(client.getTableSchema(table).getColumns()).hasSize(3);
        assertThatThrownBy(() -> client.query("SELECT * FROM clients.absent").get())
            .isInstanceOfSatisfying(
                ServerException.class, failure -> assertThat(failure.getCode()).isEqualTo(60));
      }
    }
  }

  @Test
  void totalsReachTheNativeClient() throws Exception {
    cluster.execute("INSERT INTO " + table + " VALUES (1, 'a', NULL), (2, 'b', NULL)");
    List<String> command =
        List.of(
            "clickhouse-client",
            "--host",
            "127.0.0.1",
            "--port",
            Integer.toString(cluster.processes().tcpPort(0)),
            "--query",
            "SELECT name, sum(id) FROM "
                + table
                + " GROUP BY name WITH TOTALS ORDER BY name SETTINGS use_mpp_engine = 1, mpp_fallback = 0");
    assertThat(Clients.run(new byte[0], command).output()).isEqualTo("a\t1\nb\t2\n\n\t3\n");
  }

  @Test
  void theJdbcDriver() throws SQLException {
    Properties noPassword = new Properties();
    noPassword.put("password", "");
    try (Connection connection =
            new com.clickhouse.jdbc.Driver()
                .connect(
                    "jdbc:clickhouse:"
                        + cluster.processes().httpUrl(1)
                        + "/clients?user=default&clickhouse_setting_use_mpp_engine="
                        + engine,
                    noPassword);
        PreparedStatement insert =
            connection.prepareStatement("INSERT INTO " + table + " VALUES (?, ?, ?)")) {
      for (int id = 1; id <= 3; id++) {
        insert.setInt(1, id);
        insert.setString(2, "it's " + id);
        insert.setObject(3, id == 2 ? null : 1.5);
        insert.addBatch();
      }
      insert.executeBatch();
      assertThat(TestCluster.rows(connection, "SELECT max(name), sum(weight) FROM " + table))
          .containsExactly("it's 3\t3.0");
      assertThat(
              TestCluster.rows(connection, "SELECT sum(id) FROM " + table + " WHERE id < 0")
                  .getFirst())
          .isEqualTo("0");
      List<String> names = new ArrayList<>();
      try (ResultSet columns =
          connection
              .getMetaData()
              .getColumns(null, "clients", table.substring("clients.".length()), "%")) {
        while (columns.next()) {
          names.add(columns.getString("COLUMN_NAME"));
        }
      }
      assertThat(names).containsExactly("id", "name", "weight");
    }
  }

  @Test
  void curl() throws Exception {
    String url = cluster.processes().httpUrl(2) + "/?use_mpp_engine=" + engine;
    List<String> insert =
        List.of(
            "curl",
            "-qs",
            "--noproxy",
            "*",
            url + "&query=INSERT+INTO+" + table + "+FORMAT+JSONEachRow",
            "--data-binary",
            "@-");
    assertThat(
            Clients.run(
                    "{\"id\":1,\"name\":\"a\"}\r\n\r\n{\"id\":2,\"name\":\"b\"}\r\n"
                        .getBytes(UTF_8),
                    insert)
                .output())
        .isEmpty();
    String unknownField = Clients.run("{\"key\":3}\n".getBytes(UTF_8), insert).output();
    if (engine.equals("0") && cluster.equals(Attached.get().weft())) {
      // The server reads the data, and by default skips such a field.
      assertThat(unknownField).isEmpty();
    } else {
      assertThat(unknownField).contains("DB::Exception", "key");
    }
    assertThat(
            Clients.run(
                    new byte[0],
                    List.of(
                        "curl",
                        "-qs",
                        "--noproxy",
                        "*",
                        "--compressed",
                        url + "&enable_http_compression=1",
                        "-d",
                        "SELECT sum(id) FROM " + table))
                .output())
        .isEqualTo("3\n");
    assertThat(
            Clients.run(
                    "2\n5\n".getBytes(UTF_8),
                    List.of(
                        "curl",
                        "-qs",
                        "--noproxy",
                        "*",
                        url
                            + "&wanted_structure=n+Int32&query=SELECT+id+FROM+"
                            + table
                            + "+WHERE+id+GLOBAL+IN+wanted",
                        "-F",
                        "wanted=@-"))
                .output())
        .isEqualTo("2\n");
  }

  @Test
  void debiansClickHouseClient() throws Exception {
    assertThat(debianClient("1,a,\\N\n2,b,2.5\n", "INSERT INTO " + table + " FORMAT CSV").output())
        .isEmpty();
    String settings = " SETTINGS use_mpp_engine = " + engine;
    assertThat(
            debianClient(
                    "",
                    "SELECT * FROM "
                        + table
                        + " ORDER BY id"
                        + settings
                        + "; SELECT sum(id) FROM "
                        + table
                        + " WHERE id < 0"
                        + settings
                        + " FORMAT JSONEachRow")
                .output())
        .startsWith("1\ta\t\\N\n2\tb\t2.5\n")
        .containsPattern(":\"?0");
    assertThat(debianClient("", "SELECT * FROM clients.absent" + settings).output())
        .contains("Code: 60");
  }

  private Clients.Outcome debianClient(String input, String sql) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                "clickhouse-client",
                "--host",
                "127.0.0.1",
                "--port",
                "" + cluster.processes().tcpPort(0),
                "--compression",
                engine,
                "--max_block_size",
                "1000",
                "--query",
                sql));
    if (input.isEmpty()) {
      command.add("--multiquery");
    }
    return Clients.run(input.getBytes(UTF_8), command);
  }

  /**
   * It cannot send a setting that it does not know, so on an attached cluster a user's profile
   * chooses Weft's engine.
   */
  @Test
  void clickHousesRemote() {
    TestServers servers = Attached.get().servers();
    boolean byProfile = engine.equals("1") && cluster.equals(Attached.get().weft());
    String remote =
        "remote('127.0.0.1:%d', %s, %s)"
            .formatted(
                cluster.processes().tcpPort(1),
                table,
                byProfile ? "'modern', 'p:\u00e4ss'" : "'default', ''");
    servers.run(
        3,
        "INSERT INTO FUNCTION "
            + remote
            + " SELECT number, toString(number), NULL FROM numbers(200000)");
    assertThat(servers.run(3, "SELECT sum(id), max(name) FROM " + remote + " WHERE id % 2 = 0"))
        .isEqualTo("9999900000\t99998\n");
    assertThat(servers.run(3, "SELECT count() FROM (SELECT * FROM " + remote + " LIMIT 150000)"))
        .isEqualTo("150000\n");
  }

  @Test
  void clickHouseConnect() throws Exception {
    Path python =
        Installed.fromCondaForge(
                "clickhouse-connect-0.15.1", List.of("clickhouse-connect=0.15.1", "pandas"))
            .resolve("bin/python");

    assertThat(
            Clients.run(
                    new byte[0],
                    List.of(
                        python.toString(),
                        OutsideClients.SCRIPTS.resolve("data_frames.py").toString(),
                        "" + cluster.processes().httpPort(0),
                        engine,
                        table))
                .output())
        .isEqualTo(
            "54405 "
                + engine
                + "\n200000 20000100000 1 True\n['id', 'name', 'weight'] 0\n1970-01-01T09:00:02+09:00\nTrue\n");
  }

  @Test
  void theNodeClient() throws Exception {
    assertThat(
            OutsideClients.run("http.mjs", cluster.processes().httpUrl(0).toString(), engine, table)
                .output())
        .isEqualTo("true\n[{\"id\":2,\"name\":\"b\",\"weight\":null}]\n60\n");
  }
}
