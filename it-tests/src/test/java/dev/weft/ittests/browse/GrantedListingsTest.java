package dev.weft.ittests.browse;

import static dev.weft.ittests.TestCluster.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A tool is shown only the tables that its user may read. */
class GrantedListingsTest {
  @Test
  void noListingAndNoSetGoesBeyondTheGrant() throws SQLException {
    Shop.cluster().execute("CREATE USER clerk", "GRANT SELECT ON shop.orders TO clerk");
    try (Connection clerk = Shop.connect("mariadb", "user=clerk")) {
      assertThat(rows(clerk, "SHOW DATABASES")).containsExactly("information_schema", "shop");
      assertThat(rows(clerk, "SHOW TABLES WHERE Tables_in_shop <> ''")).containsExactly("orders");
      for (String table : List.of("tables", "columns", "statistics", "key_column_usage")) {
        assertThat(
                rows(
                    clerk,
                    "SELECT DISTINCT table_name FROM information_schema."
                        + table
                        + " WHERE table_schema <> 'information_schema'"))
            .containsExactly("orders");
      }
      for (String sql :
          List.of(
              "SHOW CREATE TABLE customers",
              "SHOW KEYS FROM customers",
              "EXPLAIN customers",
              "SET @name = (SELECT max(name) FROM customers)")) {
        assertThatThrownBy(() -> rows(clerk, sql), sql).hasMessageContaining("Access denied");
      }
    }
  }
}
