package dev.weft.bench.run;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** Reaches a local node's MySQL port with MariaDB Connector/J. */
public final class WeftClient {
  /** Has quotients keep enough digits to agree with DuckDB's doubles, in their order too. */
  public static final String PRECISE_DIVISION = "SET div_precision_increment = 12";

  private WeftClient() {}

  public static Connection connect(int port, String database) throws SQLException {
    // The driver would log each error that its caller is about to report.
    System.setProperty("mariadb.logging.disable", "true");
    return DriverManager.getConnection(
        "jdbc:mariadb://127.0.0.1:" + port + "/" + database, "default", "");
  }
}
