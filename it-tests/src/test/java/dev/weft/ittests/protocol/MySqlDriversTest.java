package dev.weft.ittests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each driver connects, browses, prepares, inserts and queries, with its own defaults. */
@ExtendWith(SharedCluster.class)
class MySqlDriversTest {
  private static final String ITEMS =
      "CREATE TABLE items (id BIGINT NOT NULL PRIMARY KEY, name VARCHAR(40) COMMENT 'As sold', price DECIMAL(10, 2), seen DATETIME(3))";

  private static TestCluster cluster;

  @BeforeAll
  static void keep(TestCluster shared) {
    cluster = shared;
  }

  private static String emptyDatabase() throws SQLException {
    cluster.execute("DROP DATABASE IF EXISTS drivers", "CREATE DATABASE drivers");
    return "drivers";
  }

  private static String port() {
    return Integer.toString(cluster.processes().mysqlPort(1));
  }

  private static List<String> listed(ResultSet rows, String... labels) throws SQLException {
    List<String> lines = new ArrayList<>();
    try (rows) {
      while (rows.next()) {
        StringJoiner line = new StringJoiner(" ");
        for (String label : labels) {
          line.add(rows.getString(label));
        }
        lines.add(line.toString());
      }
    }
    return lines;
  }

  @ParameterizedTest
  @CsvSource({
    "mysql, useInformationSchema=true",
    "mysql, useInformationSchema=false&useServerPrepStmts=true",
    "mariadb, useCompression=true"
  })
  void jdbc(String driver, String options) throws SQLException {
    String database = emptyDatabase();
    try (Connection connection =
            DriverManager.getConnection(
                "jdbc:%s://127.0.0.1:%s/%s?user=default&%s"
                    .formatted(driver, port(), database, options));
        Statement statement = connection.createStatement()) {
      statement.execute(ITEMS);
      statement.execute("CREATE VIEW dear AS SELECT id, name FROM items WHERE price > 10");

      DatabaseMetaData meta = connection.getMetaData();
      assertThat(listed(meta.getCatalogs(), "TABLE_CAT")).contains(database, "information_schema");
      assertThat(listed(meta.getTables(database, null, "%", null), "TABLE_NAME", "TABLE_TYPE"))
          .containsExactly("items TABLE", "dear VIEW");
      assertThat(
              listed(
                  meta.getColumns(database, null, "items", "%"),
                  "COLUMN_NAME",
                  "DATA_TYPE",
                  "IS_NULLABLE",
                  "REMARKS"))
          .containsExactly(
              "id " + Types.BIGINT + " NO ",
              "name " + Types.VARCHAR + " YES As sold",
              "price " + Types.DECIMAL + " YES ",
              "seen " + Types.TIMESTAMP + " YES ");
      assertThat(
              listed(
                  meta.getColumns(database, null, "items", "price"),
                  "COLUMN_SIZE",
                  "DECIMAL_DIGITS"))
          .containsExactly("10 2");
      assertThat(listed(meta.getPrimaryKeys(database, null, "items"), "COLUMN_NAME", "KEY_SEQ"))
          .containsExactly("id 1");
      assertThat(
              listed(
                  meta.getIndexInfo(database, null, "items", false, true),
                  "INDEX_NAME",
                  "COLUMN_NAME"))
          .containsExactly("PRIMARY id");
      assertThat(listed(meta.getBestRowIdentifier(database, null, "items", 0, true), "COLUMN_NAME"))
          .containsExactly("id");
      assertThat(listed(meta.getImportedKeys(database, null, "items"))).isEmpty();
      assertThat(listed(meta.getExportedKeys(database, null, "items"))).isEmpty();
      assertThat(listed(meta.getCrossReference(database, null, "items", database, null, "items")))
          .isEmpty();
      assertThat(listed(meta.getVersionColumns(database, null, "items"))).isEmpty();
      assertThat(listed(meta.getProcedures(database, null, "%"))).isEmpty();
      assertThat(listed(meta.getProcedureColumns(database, null, "%", "%"))).isEmpty();
      assertThat(listed(meta.getFunctions(database, null, "%"))).isEmpty();
      assertThat(listed(meta.getTypeInfo(), "TYPE_NAME")).contains("BIGINT");
      assertThat(meta.getSQLKeywords()).contains("LIMIT");
      assertThat(meta.getUserName()).startsWith("default");

      LocalDateTime seen = LocalDateTime.parse("2024-02-29T01:02:03.004");
      try (PreparedStatement insert =
              connection.prepareStatement("INSERT INTO items VALUES (?, ?, ?, ?)");
          PreparedStatement select =
              connection.prepareStatement(
                  "SELECT id, name FROM dear JOIN items USING (id, name) WHERE seen = ?")) {
        for (int id = 10; id <= 11; id++) {
          insert.setLong(1, id);
          insert.setString(2, "it's " + id);
          insert.setBigDecimal(3, BigDecimal.valueOf(id));
          insert.setObject(4, seen);
          insert.addBatch();
        }
        assertThat(insert.executeBatch()).containsExactly(1, 1);
        select.setObject(1, seen);
        assertThat(listed(select.executeQuery(), "id", "name")).containsExactly("11 it's 11");
      }
    }
  }

  @Test
  void mariadbClient() throws Exception {
    String script =
        ITEMS
            + """
            ;
            SHOW TABLES;
            SELECT column_name FROM information_schema.columns WHERE table_schema = database() AND column_key = 'PRI';
            INSERT INTO items VALUES (1, 'é', 2.5, NULL), (2, NULL, 1, NULL);
            SELECT max(name), sum(price) FROM items;
            """;
    assertThat(Clients.mariadb(cluster, script, emptyDatabase()))
        .isEqualTo(new Clients.Outcome(0, "items\nid\né\t3.50\n"));
    assertThat(Clients.mariadb(cluster, "status", "drivers").output())
        .containsPattern("Current database:\\s+drivers")
        .containsPattern("Conn\\.\\s+characterset:\\s+utf8");
  }

  /** The rows are MariaDB's. */
  @Test
  void catalogQueriesMayPassValuesAlongARow() throws SQLException {
    String from = " FROM information_schema.schemata WHERE schema_name = 'information_schema'";
    assertThat(
            cluster.rows(
                "SELECT IF(schema_name = 'a', @n := 1, @N := 2), @m := @n + 1, @m * @n" + from))
        .containsExactly("2\t3\t6");
    for (String items :
        List.of("@n := @n + 1", "@n, @n := 1", "IF(schema_name = 'a', @n := 1, 0), @n")) {
      assertThatThrownBy(() -> cluster.rows("SELECT " + items + from))
          .hasMessageContaining("from one row to the next");
    }
    String doubling =
        IntStream.range(0, 60)
            .mapToObj(index -> ", @n%d := @n%d + @n%2$d".formatted(index + 1, index))
            .collect(Collectors.joining());
    assertThatThrownBy(() -> cluster.rows("SELECT @n0 := 1" + doubling + from))
        .hasMessageContaining("too long");
    assertThatThrownBy(() -> cluster.rows("SELECT @n := 1")).hasMessageContaining("Assigning");
  }

  @Tag("full")
  @Tag("clients")
  @ParameterizedTest
  @ValueSource(strings = {"mysql2.mjs", "reflect.py", "odbc.py"})
  void outsideJava(String script) throws Exception {
    assertThat(OutsideClients.run(script, port(), emptyDatabase()))
        .isEqualTo(new Clients.Outcome(0, "passed\n"));
  }
}
