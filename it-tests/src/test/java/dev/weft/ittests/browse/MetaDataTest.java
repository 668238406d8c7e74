package dev.weft.ittests.browse;

import static dev.weft.ittests.browse.Shop.lines;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** JDBC's DatabaseMetaData, which each driver answers with queries of its own. */
@ParameterizedClass
@CsvSource({"mysql, useInformationSchema=false", "mariadb, ''"})
class MetaDataTest {
  private final Connection connection;
  private final DatabaseMetaData server;

  MetaDataTest(String driver, String options) throws SQLException {
    connection = Shop.connect(driver, options);
    server = connection.getMetaData();
  }

  @AfterEach
  void close() throws SQLException {
    connection.close();
  }

  @Test
  void describesTheServer() throws SQLException {
    assertThat(server.getDatabaseProductName()).isEqualTo("MySQL");
    assertThat(server.getDatabaseMajorVersion()).isEqualTo(8);
    assertThat(server.getUserName()).startsWith("default");
    assertThat(server.getIdentifierQuoteString()).isEqualTo("`");
    assertThat(server.supportsMixedCaseIdentifiers()).isTrue();
    assertThat(server.getSQLKeywords()).contains("LIMIT");
    assertThat(lines(server.getCatalogs())).contains("default", "information_schema", "shop");
    assertThat(connection.getTransactionIsolation())
        .isEqualTo(Connection.TRANSACTION_REPEATABLE_READ);
  }

  @Test
  void listsTables() throws SQLException {
    assertThat(
            lines(
                server.getTables("shop", null, "%", null), "TABLE_CAT", "TABLE_NAME", "TABLE_TYPE"))
        .containsExactly(
            "shop|customers|TABLE",
            "shop|orders|TABLE",
            "shop|page_views|TABLE",
            "shop|spending|VIEW");
    assertThat(lines(server.getTables("shop", null, null, new String[] {"VIEW"}), "TABLE_NAME"))
        .containsExactly("spending");
    assertThat(
            lines(
                server.getTables(null, null, "page\\_view_", new String[] {"TABLE"}),
                "TABLE_CAT",
                "TABLE_NAME"))
        .containsExactly("shop|page_views");
    assertThat(lines(server.getTables("shop", null, "absent", null))).isEmpty();
  }

  @Test
  void listsColumns() throws SQLException {
    assertThat(
            lines(
                server.getColumns("shop", null, "customers", "%"),
                "ORDINAL_POSITION",
                "COLUMN_NAME",
                "IS_NULLABLE",
                "COLUMN_DEF",
                "REMARKS",
                "IS_AUTOINCREMENT"))
        .containsExactly(
            "1|id|NO|NULL||NO",
            "2|name|NO|NULL|In full|NO",
            "3|vip|NO|0||NO",
            "4|born|YES|NULL||NO");
    assertThat(
            lines(
                server.getColumns("shop", null, "orders", "t%"),
                "COLUMN_NAME",
                "TYPE_NAME",
                "COLUMN_SIZE",
                "DECIMAL_DIGITS"))
        .containsExactly("total|DECIMAL|12|2");
    assertThat(types("orders"))
        .startsWith(Types.INTEGER, Types.BIGINT, Types.DECIMAL, Types.TIMESTAMP);
    assertThat(types("page_views"))
        .containsExactly(Types.TIMESTAMP, Types.LONGVARCHAR, Types.LONGVARCHAR, Types.DOUBLE);
    assertThat(types("spending")).containsExactly(Types.INTEGER, Types.DECIMAL);
  }

  private List<Integer> types(String table) throws SQLException {
    return lines(server.getColumns("shop", null, table, null), "DATA_TYPE").stream()
        .map(Integer::valueOf)
        .toList();
  }

  @Test
  void listsKeys() throws SQLException {
    assertThat(
            lines(
                server.getPrimaryKeys("shop", null, "orders"), "COLUMN_NAME", "KEY_SEQ", "PK_NAME"))
        .containsExactly("customer|1|PRIMARY", "id|2|PRIMARY");
    assertThat(lines(server.getPrimaryKeys("shop", null, "page_views"))).isEmpty();
    assertThat(
            lines(
                server.getIndexInfo("shop", null, "page_views", false, true),
                "INDEX_NAME",
                "ORDINAL_POSITION",
                "COLUMN_NAME"))
        .containsExactly("sorting_key|1|at", "sorting_key|2|url");
    assertThat(lines(server.getIndexInfo("shop", null, "page_views", true, true))).isEmpty();
    assertThat(
            lines(server.getBestRowIdentifier("shop", null, "customers", 0, true), "COLUMN_NAME"))
        .containsExactly("id");
  }

  @Test
  void listsNoneOfWhatWeftLacks() throws SQLException {
    assertThat(lines(server.getImportedKeys("shop", null, "orders"))).isEmpty();
    assertThat(lines(server.getExportedKeys("shop", null, "customers"))).isEmpty();
    assertThat(lines(server.getCrossReference("shop", null, "customers", "shop", null, "orders")))
        .isEmpty();
    assertThat(lines(server.getVersionColumns("shop", null, "orders"))).isEmpty();
    assertThat(lines(server.getProcedures("shop", null, "%"))).isEmpty();
    assertThat(lines(server.getProcedureColumns("shop", null, "%", "%"))).isEmpty();
    assertThat(lines(server.getFunctions("shop", null, "%"))).isEmpty();
    assertThat(lines(server.getFunctionColumns("shop", null, "%", "%"))).isEmpty();
    assertThat(lines(server.getUDTs("shop", null, "%", null))).isEmpty();
    assertThat(lines(server.getPseudoColumns("shop", null, "orders", "%"))).isEmpty();
    assertThat(lines(server.getSchemas())).isEmpty();
  }
}
