package dev.weft.ittests.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Eventually;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/**
 * Debian's MariaDB, on loopback and in a folder of its own, with its default collation for utf8mb4.
 */
public final class MariaDbServer implements AutoCloseable {
  /** As MySQL 8 has them by default. */
  private static final String MODES = "STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE";

  private final Process process;
  private final int port;

  public MariaDbServer(Path folder) throws Exception {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    String data = "--datadir=" + folder.resolve("data");
    Process install =
        start(
            folder,
            "mariadb-install-db",
            "--no-defaults",
            data,
            "--skip-test-db",
            "--auth-root-authentication-method=normal");
    assertThat(install.waitFor())
        .as(() -> "mariadb-install-db, with its log in " + folder)
        .isZero();
    process =
        start(
            folder,
            "/usr/sbin/mariadbd",
            "--no-defaults",
            data,
            "--user=" + System.getProperty("user.name"),
            "--socket=" + folder.resolve("socket"),
            "--bind-address=127.0.0.1",
            "--port=" + port,
            "--character-set-server=utf8mb4",
            "--default-time-zone=+00:00",
            "--sql-mode=" + MODES);
    try {
      Eventually.until("MariaDB listens", this::listens);
      for (String zone : List.of("UTC", "Europe/Berlin", "America/New_York")) {
        List<Process> load =
            ProcessBuilder.startPipeline(
                List.of(
                    new ProcessBuilder(
                        "mariadb-tzinfo-to-sql", "/usr/share/zoneinfo/" + zone, zone),
                    new ProcessBuilder(
                        "mariadb",
                        "--no-defaults",
                        "--user=root",
                        "--socket=" + folder.resolve("socket"),
                        "mysql")));
        assertThat(load.getLast().waitFor()).as("loading %s", zone).isZero();
      }
    } catch (Exception | AssertionError failure) {
      close();
      throw failure;
    }
  }

  /** A table's definition, from ClickHouse's types. Other statements stay as they are. */
  public static String translated(String statement) {
    return !statement.startsWith("CREATE TABLE")
        ? statement
        : statement
            .replaceAll("(?s) ENGINE = .*", "")
            .replaceAll("(Nullable|LowCardinality)\\((\\w+(\\([^)]*\\))?)\\)", "$2")
            .replace("Int32", "INT")
            .replace("Int64", "BIGINT")
            .replace("Float64", "DOUBLE")
            .replace("String", "VARCHAR(200)")
            .replace("Date32", "DATE")
            .replaceAll("DateTime(64)?", "DATETIME")
            .replaceAll("\\bDate\\b", "DATE")
            .replace("Decimal", "DECIMAL")
            .replaceAll("\\bBool\\b", "BOOLEAN");
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  /** Through Connector/J, as Weft is reached. */
  public Connection connect() throws SQLException {
    Connection connection =
        DriverManager.getConnection("jdbc:mysql://127.0.0.1:" + port + "/?user=root");
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET NAMES utf8mb4");
    }
    return connection;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private boolean listens() {
    assertThat(process.isAlive()).as("MariaDB runs").isTrue();
    try (Connection _ = connect()) {
      return true;
    } catch (SQLException _) {
      return false;
    }
  }

  private static Process start(Path folder, String... command) throws IOException {
    return new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
        .start();
  }
}
