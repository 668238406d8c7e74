package dev.weft.ittests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.servers.Installed;
import dev.weft.sql.RawBytes;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Sorts characters and words under each collation in Weft and in a real MySQL 8, which has those
 * that MariaDB lacks.
 */
@Tag("full")
@Tag("mysql")
class MySqlCollationsTest {
  private static final int[] BOUNDS = {0x80, 0x80, 0x180, 0x530, 0x3100, 0xD800, 0x20000};

  @Test
  void ranksTextAsMySqlDoes(@TempDir Path folder) throws Exception {
    Path server =
        Installed.fromCondaForge("mysql", List.of("mysql-server=8.4")).resolve("bin/mysqld");
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    List<String> command =
        List.of(
            server.toString(),
            "--no-defaults",
            "--user=" + System.getProperty("user.name"),
            "--datadir=" + folder.resolve("data"),
            "--socket=" + folder.resolve("socket"),
            "--bind-address=127.0.0.1",
            "--port=" + port,
            "--mysqlx=0",
            "--log-error=" + folder.resolve("log.err"));
    assertThat(
            new ProcessBuilder(
                    Stream.concat(command.stream(), Stream.of("--initialize-insecure")).toList())
                .start()
                .waitFor())
        .isZero();
    Process process = new ProcessBuilder(command).start();
    try {
      Eventually.until(
          "MySQL listens",
          () -> Files.readString(folder.resolve("log.err")).contains("ready for connections"));
      try (Connection mySql =
              DriverManager.getConnection("jdbc:mysql://127.0.0.1:" + port + "/?user=root");
          Connection weft = SharedCluster.get().connect(0)) {
        assertThat(StatementComparison.differences(mySql, weft, statements())).isEmpty();
      }
    } finally {
      process.destroyForcibly().onExit().join();
    }
  }

  private static List<String> statements() {
    Random random = new Random(1);
    Stream<String> words =
        Stream.generate(
                () ->
                    new String(
                        random
                            .ints(3, ' ', BOUNDS[random.nextInt(BOUNDS.length)])
                            .map(point -> point >= 0xD800 && point < 0xE000 ? 'x' : point)
                            .toArray(),
                        0,
                        random.nextInt(4)))
            .limit(2000)
            .flatMap(
                word ->
                    Stream.of(
                        word,
                        word.toUpperCase(Locale.ROOT) + " ".repeat(random.nextInt(2)),
                        Normalizer.normalize(word, Normalizer.Form.NFD)));
    String rows =
        Streams.mapWithIndex(
                Stream.concat(IntStream.range(1, 0x600).mapToObj(Character::toString), words),
                (word, id) -> "(" + id + ", " + RawBytes.inMySql(word) + ")")
            .collect(Collectors.joining(", "));
    List<String> statements =
        new ArrayList<>(List.of("SET NAMES utf8mb4", "CREATE DATABASE ranked", "USE ranked"));
    for (String collation :
        List.of(
            "general_ci",
            "unicode_ci",
            "unicode_520_ci",
            "0900_ai_ci",
            "0900_as_ci",
            "0900_as_cs",
            "0900_bin",
            "bin")) {
      statements.addAll(
          List.of(
              "CREATE TABLE words (id INT, word VARCHAR(30) COLLATE utf8mb4_" + collation + ")",
              "INSERT INTO words VALUES " + rows,
              "SELECT id, DENSE_RANK() OVER (ORDER BY word) FROM words",
              // Makes MySQL sort: its hash table sets a no-break space apart from an equal space.
              "SELECT SQL_BIG_RESULT MIN(id), COUNT(*) FROM words GROUP BY word",
              "SELECT id FROM words WHERE word LIKE 'e%' OR word LIKE '_S' OR word LIKE '%ж' OR word IN ('ss', 'AE', '1 ')",
              "DROP TABLE words"));
    }
    statements.add("DROP DATABASE ranked");
    return statements;
  }
}
