package dev.weft.ittests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mysql.cj.jdbc.ServerPreparedStatement;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Prepared statements and batches, through Connector/J and MariaDB Connector/J. */
@ExtendWith(SharedCluster.class)
class PreparedStatementsTest {
  private static final String ON_SERVER =
      "useServerPrepStmts=true&emulateUnsupportedPstmts=false&jdbcCompliantTruncation=false";

  private static final List<String> AWKWARD_TEXTS =
      List.of(
          "'); DROP TABLE t; --",
          "\\",
          "\\'",
          "\\x41 \\% ?",
          "{a:Int8}",
          "*/\n\0\032é😀",
          "NULL",
          "");

  private static TestCluster cluster;

  @BeforeAll
  static void createTables(TestCluster shared) throws SQLException {
    cluster = shared;
    Clients.createNumbers(cluster);
  }

  private static Connection connect(String driver, String options) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:%s://127.0.0.1:%d/protocol?user=default&%s"
            .formatted(driver, cluster.processes().mysqlPort(0), options));
  }

  private static void create(String table, String columns) throws SQLException {
    cluster.execute(
        "DROP TABLE IF EXISTS protocol." + table,
        "CREATE TABLE protocol.%s (%s) ENGINE = MergeTree ORDER BY tuple() SETTINGS buckets = 1"
            .formatted(table, columns));
  }

  private static PreparedStatement bind(PreparedStatement statement, Object... values)
      throws SQLException {
    for (int index = 0; index < values.length; index++) {
      statement.setObject(index + 1, values[index]);
    }
    return statement;
  }

  /** Every value of every row. */
  private static List<String> texts(Connection connection, String sql, Object... values)
      throws SQLException {
    List<String> texts = new ArrayList<>();
    try (PreparedStatement statement = connection.prepareStatement(sql);
        ResultSet rows = bind(statement, values).executeQuery()) {
      while (rows.next()) {
        for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
          texts.add(rows.getString(column));
        }
      }
    }
    return texts;
  }

  @ParameterizedTest
  @ValueSource(strings = {"mysql", "mariadb"})
  void eachTypeGoesInAndComesBack(String driver) throws SQLException {
    List<String> types =
        List.of(
            "Bool",
            "Int8",
            "Int16",
            "Int32",
            "Int64",
            "UInt8",
            "UInt64",
            "Int128",
            "Float32",
            "Float64",
            "Decimal(20, 4)",
            "Date32",
            "DateTime('Asia/Tokyo')",
            "DateTime64(3)",
            "DateTime64(9)",
            "String",
            "Enum8('a' = 1, 'b' = 2)",
            "UUID");
    Object[] values = {
      true,
      Byte.MIN_VALUE,
      Short.MIN_VALUE,
      Integer.MIN_VALUE,
      Long.MIN_VALUE,
      255,
      new BigInteger("18446744073709551615"),
      BigInteger.TEN.pow(18),
      1.1f,
      0.1 + 0.2,
      new BigDecimal("-12345678901234.5678"),
      LocalDate.of(1969, 7, 20),
      LocalDateTime.parse("2024-02-29T01:02:03"),
      LocalDateTime.parse("2024-02-29T23:59:59.120"),
      "2024-02-29 01:02:03.123456789",
      "é",
      "b",
      "123e4567-e89b-12d3-a456-426614174000"
    };
    List<String> columns =
        IntStream.range(0, types.size())
            .mapToObj(index -> "c" + index + " Nullable(" + types.get(index) + ")")
            .toList();
    create("typed", String.join(", ", columns));
    try (Connection connection = connect(driver, ON_SERVER);
        PreparedStatement insert =
            connection.prepareStatement(
                "INSERT INTO typed VALUES (?" + ", ?".repeat(values.length - 1) + ")");
        PreparedStatement select = connection.prepareStatement("SELECT * FROM typed ORDER BY c1")) {
      assertThat(bind(insert, new Object[values.length]).executeUpdate()).isOne();
      assertThat(bind(insert, values).executeUpdate()).isOne();
      ResultSet rows = select.executeQuery();
      for (Object[] expected : List.of(new Object[values.length], values)) {
        assertThat(rows.next()).isTrue();
        for (int index = 0; index < values.length; index++) {
          assertThat(
                  expected[index] == null
                      ? rows.getObject(index + 1)
                      : rows.getObject(index + 1, expected[index].getClass()))
              .as(types.get(index))
              .isEqualTo(expected[index]);
        }
      }
      String tests =
          String.join(
              " AND ", IntStream.range(0, values.length).mapToObj(n -> "c" + n + " = ?").toList());
      // Connector/J cuts a BigInteger to 64 bits with a sign, unless its placeholder is unsigned.
      Object[] sought =
          Arrays.stream(values)
              .map(value -> value instanceof BigInteger whole ? new BigDecimal(whole) : value)
              .toArray();
      assertThat(texts(connection, "SELECT count(*) FROM typed WHERE " + tests, sought))
          .containsExactly("1");
      assertThat(
              texts(
                  connection,
                  "SELECT ?, NULL, 1 -?, ? / 4, isNaN(?)",
                  LocalTime.of(1, 2, 3),
                  -1,
                  2.0,
                  Double.NaN))
          .containsExactly("01:02:03", null, "2", "0.5", "1");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "mysql, false, false", "mysql, false, true", "mysql, true, false", "mysql, true, true",
    "mariadb, false, false", "mariadb, false, true", "mariadb, true, false", "mariadb, true, true"
  })
  void batchesKeepTextAndBytes(String driver, boolean onServer, boolean rewritten)
      throws SQLException {
    create("batched", "n Int32, s String, b String");
    byte[] bytes = new byte[256];
    IntStream.range(0, bytes.length).forEach(index -> bytes[index] = (byte) index);
    try (Connection connection =
            connect(
                driver, (onServer ? ON_SERVER : "") + "&rewriteBatchedStatements=" + rewritten);
        PreparedStatement insert =
            connection.prepareStatement("INSERT INTO batched (n, s, b) VALUES (?, ?, ?)");
        PreparedStatement select =
            connection.prepareStatement("SELECT s, b FROM batched WHERE b = ? ORDER BY n")) {
      for (String text : AWKWARD_TEXTS) {
        bind(insert, AWKWARD_TEXTS.indexOf(text), text, bytes).addBatch();
      }
      assertThat(insert.executeBatch())
          .hasSize(AWKWARD_TEXTS.size())
          .doesNotContain(0, Statement.EXECUTE_FAILED);
      ResultSet rows = bind(select, (Object) bytes).executeQuery();
      for (String text : AWKWARD_TEXTS) {
        assertThat(rows.next()).isTrue();
        assertThat(rows.getString(1)).isEqualTo(text);
        assertThat(rows.getBytes(2)).isEqualTo(bytes);
      }
      assertThat(rows.next()).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource({"1, mysql", "1, clickhouse", "1, standard", "0, mysql"})
  void textStaysTextUnderEitherEngineAndDialect(int engine, String dialect) throws SQLException {
    try (Connection connection = connect("mysql", ON_SERVER);
        Statement statement = connection.createStatement()) {
      statement.execute("SET use_mpp_engine = " + engine + ", sql_dialect = '" + dialect + "'");
      String sql =
          "SELECT /* ? */ " + String.join(", ", Collections.nCopies(AWKWARD_TEXTS.size(), "?"));
      assertThat(texts(connection, sql, AWKWARD_TEXTS.toArray())).isEqualTo(AWKWARD_TEXTS);
      assertThatThrownBy(() -> connection.prepareStatement("SELECT ? /*! , ? */"))
          .hasMessageContaining("comment");
    }
  }

  @Test
  void prepareDescribesAndRefuses() throws SQLException {
    try (Connection connection = connect("mysql", ON_SERVER);
        PreparedStatement select =
            connection.prepareStatement("SELECT n, s AS text FROM numbers WHERE n > ? LIMIT ?")) {
      assertThat(select).isInstanceOf(ServerPreparedStatement.class);
      ResultSetMetaData columns = select.getMetaData();
      assertThat(List.of(columns.getColumnTypeName(1), columns.getColumnLabel(2)))
          .containsExactly("BIGINT", "text");
      assertThat(select.getParameterMetaData().getParameterCount()).isEqualTo(2);
      assertThat(select.getParameterMetaData().getParameterTypeName(2))
          .isEqualTo("BIGINT UNSIGNED");
      connection.setCatalog("default");
      assertThat(bind(select, 1, 1).executeQuery().next()).isTrue();
      assertThatThrownBy(() -> bind(select, 1, 1.5).executeQuery())
          .hasMessageContaining("whole number");
      assertThatThrownBy(() -> bind(select, 1, "1 OFFSET 1").executeQuery())
          .hasMessageContaining("not a decimal number");
      assertThat(
              texts(connection, "SELECT n FROM protocol.numbers ORDER BY n LIMIT ?, ?", "3", 2.0))
          .containsExactly("4", "5");
      assertThat(texts(connection, "SHOW VARIABLES LIKE ?", "use_mpp%"))
          .containsExactly("use_mpp_engine", "1");
      for (String sql : List.of("SELECT ? FROM nothing", "INSERT INTO nothing VALUES (?)")) {
        assertThatThrownBy(() -> connection.prepareStatement(sql))
            .extracting("errorCode", "SQLState")
            .containsExactly(1146, "42S02");
      }
      assertThatThrownBy(() -> connection.prepareStatement("SELECT ? FROM"))
          .hasFieldOrPropertyWithValue("errorCode", 1064);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mysql", "mariadb"})
  @Tag("full")
  @Tag("limits")
  void longDataPassesSixteenMebibytes(String driver) throws SQLException {
    create("blobs", "b String, s String");
    byte[] bytes = new byte[17 << 20];
    new Random(1).nextBytes(bytes);
    try (Connection connection = connect(driver, ON_SERVER);
        PreparedStatement insert = connection.prepareStatement("INSERT INTO blobs VALUES (?, ?)");
        PreparedStatement select = connection.prepareStatement("SELECT b, s FROM blobs")) {
      insert.setBinaryStream(1, new ByteArrayInputStream(bytes));
      insert.setCharacterStream(2, new StringReader("it's"));
      assertThat(insert.executeUpdate()).isOne();
      ResultSet rows = select.executeQuery();
      assertThat(rows.next()).isTrue();
      assertThat(Arrays.mismatch(rows.getBytes(1), bytes)).isEqualTo(-1);
      assertThat(rows.getString(2)).isEqualTo("it's");
    }
  }

  @Test
  void aCursorWaitsWhileOtherStatementsRun() throws Exception {
    try (Connection connection =
            connect("mysql", ON_SERVER + "&useCursorFetch=true&defaultFetchSize=1000");
        PreparedStatement endless = connection.prepareStatement(Clients.ENDLESS)) {
      ResultSet rows = endless.executeQuery();
      for (int round = 0; round < 2; round++) {
        for (int row = 0; row < 1500; row++) {
          assertThat(rows.next()).isTrue();
        }
        assertThat(texts(connection, "SELECT n FROM numbers WHERE n <= ? ORDER BY n", 3000))
            .isEqualTo(IntStream.rangeClosed(1, 3000).mapToObj(Integer::toString).toList());
      }
      assertThatThrownBy(() -> texts(connection, Clients.FAILS_LATE))
          .hasMessageContaining("verflow");
      assertThat(rows.next()).isTrue();
    }
  }
}
