package dev.weft.ittests.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestCluster;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs real client programs, and holds what the tests of both ports share. */
public final class Clients {
  /** Gives a million million rows, so it ends only when it is stopped. */
  static final String ENDLESS =
      "SELECT a.n, b.n, c.n FROM protocol.numbers a, protocol.numbers b, protocol.numbers c";

  /** Passes 38 digits at its last row, after several megabytes of good ones. */
  static final String FAILS_LATE =
      "SELECT concat(s, s), 99999999999999999999999999999999990000 + n FROM (SELECT n, s FROM protocol.numbers ORDER BY n LIMIT 10000) t"
          + " SETTINGS mpp_block_rows = 100";

  public record Outcome(int status, String output) {}

  private Clients() {}

  /** Fills protocol.numbers with 1 to 10,000, each beside 400 letters. */
  static void createNumbers(TestCluster cluster) throws SQLException {
    cluster.execute("CREATE DATABASE IF NOT EXISTS protocol");
    cluster.execute("DROP TABLE IF EXISTS protocol.numbers");
    cluster.execute(
        "CREATE TABLE protocol.numbers (n Int64, s String) ENGINE = MergeTree ORDER BY n");
    cluster.execute(
        IntStream.rangeClosed(1, 10_000)
            .mapToObj(number -> "(" + number + ", '" + "x".repeat(400) + "')")
            .collect(Collectors.joining(",", "INSERT INTO protocol.numbers VALUES ", "")));
  }

  static Outcome mariadb(TestCluster cluster, String script, String... options)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "mariadb",
                "--no-defaults",
                "-h127.0.0.1",
                "-P" + cluster.processes().mysqlPort(1),
                "-udefault",
                "-N"));
    command.addAll(List.of(options));
    return run(script.getBytes(UTF_8), command);
  }

  public static Outcome run(byte[] input, List<String> command)
      throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    try (OutputStream stream = process.getOutputStream()) {
      stream.write(input);
    }
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Outcome(process.waitFor(), output);
  }

  /** Waits until some node runs a statement that holds this text, or until none does. */
  static void awaitRunning(TestCluster cluster, String text, boolean running) throws Exception {
    try (Connection connection = cluster.connect(2);
        Statement statement = connection.createStatement()) {
      Eventually.until(
          text + (running ? " runs" : " has ended"), () -> isRunning(statement, text) == running);
    }
  }

  private static boolean isRunning(Statement statement, String text) throws SQLException {
    try (ResultSet rows = statement.executeQuery("SHOW PROCESSLIST")) {
      while (rows.next()) {
        if (Objects.toString(rows.getString("Info")).contains(text)) {
          return true;
        }
      }
      return false;
    }
  }
}
