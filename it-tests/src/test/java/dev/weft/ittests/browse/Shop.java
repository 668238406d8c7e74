package dev.weft.ittests.browse;

import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/** The database that the tools browse. No test changes it. */
final class Shop {
  private static boolean made;

  private Shop() {}

  static synchronized TestCluster cluster() throws SQLException {
    TestCluster cluster = SharedCluster.get();
    if (!made) {
      cluster.execute(
          "CREATE DATABASE shop DEFAULT CHARACTER SET utf8mb4",
          "USE shop",
          """
          CREATE TABLE customers (
            id INT UNSIGNED NOT NULL, name VARCHAR(40) NOT NULL COMMENT 'In full',
            vip TINYINT(1) NOT NULL DEFAULT 0, born DATE, PRIMARY KEY (id)
          ) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COMMENT='Who buys'""",
          """
          CREATE TABLE orders (
            customer INT UNSIGNED, id BIGINT, total DECIMAL(12,2) NOT NULL, placed DATETIME(3),
            state ENUM('open','paid') NOT NULL DEFAULT 'open', PRIMARY KEY (customer, id))""",
          """
          CREATE TABLE page_views (at DateTime, url LowCardinality(String), tags Array(String), seconds Nullable(Float64))
          ENGINE = MergeTree ORDER BY (at, url)""",
          "CREATE VIEW spending AS SELECT customer, sum(total) AS spent FROM orders GROUP BY customer",
          "INSERT INTO customers VALUES (1, 'Harbour Cafe', 1, '1990-05-17'), (2, 'Mill Bakery', 0, NULL)",
          """
          INSERT INTO orders VALUES (1, 10, 12.50, '2024-01-31 23:30:00', 'paid'),
            (1, 11, 7.25, '2024-02-01 08:00:00', 'open'), (2, 12, 100, '2024-02-29 12:00:00', 'paid')""");
      made = true;
    }
    return cluster;
  }

  /**
   * @param driver {@code mysql} or {@code mariadb}
   */
  static Connection connect(String driver, String options) throws SQLException {
    System.setProperty("mariadb.logging.disable", "true");
    return DriverManager.getConnection(
        "jdbc:%s://127.0.0.1:%d/shop?user=default&%s"
            .formatted(driver, cluster().processes().mysqlPort(1), options));
  }

  /** Each row as these columns, or as all, with {@code |} between them. */
  static List<String> lines(ResultSet rows, String... columns) throws SQLException {
    try (rows) {
      List<String> lines = new ArrayList<>();
      while (rows.next()) {
        StringJoiner line = new StringJoiner("|");
        int width = columns.length > 0 ? columns.length : rows.getMetaData().getColumnCount();
        for (int index = 0; index < width; index++) {
          line.add(
              Objects.requireNonNullElse(
                  columns.length > 0 ? rows.getString(columns[index]) : rows.getString(index + 1),
                  "NULL"));
        }
        lines.add(line.toString());
      }
      return lines;
    }
  }
}
