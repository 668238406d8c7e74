package dev.weft.ittests.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.protocol.Clients;
import dev.weft.ittests.servers.MariaDbServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * An application's database goes from MariaDB into Weft and back, by the stock tools with their
 * defaults.
 */
@Tag("full")
@Tag("mariadb")
class DumpTest {
  private static final String CHECKSUMS =
      "CHECKSUM TABLE customers, orders, `audit log`, unused EXTENDED;";
  private static final String READING =
      """
      SET time_zone = '+02:00';
      SELECT id, email, name, country, legacy, level, tier, topics, HEX(flags), born, valid_until, profile, HEX(avatar), HEX(token), created, changed FROM customers ORDER BY id;
      SELECT * FROM orders ORDER BY customer, number;
      SELECT COUNT(*), SUM(CRC32(CONCAT(at, line, HEX(`key`)))) FROM `audit log`;
      SELECT * FROM spending ORDER BY name;
      SELECT * FROM big ORDER BY name;""";
  private static final String WRITING =
      """
      INSERT INTO customers (email, name) VALUES ('new@example.org', 'New');
      INSERT INTO orders (customer, number, total) VALUES (LAST_INSERT_ID(), 1, 10);
      SELECT customer, tax, note, waited FROM orders WHERE customer > 2;
      INSERT INTO customers (email, name) VALUES ('CAFÉ@example.org', 'Twice');""";

  @Test
  void aDumpMovesInAndOutWhole(@TempDir Path folder) throws Exception {
    TestCluster cluster = SharedCluster.get();
    List<String> weft = List.of("-P" + cluster.processes().mysqlPort(1), "-udefault");
    try (MariaDbServer server = new MariaDbServer(folder)) {
      List<String> mariaDb = List.of("-P" + server.address().replaceFirst(".*:", ""), "-uroot");
      ask(mariaDb, "", "CREATE DATABASE moved; CREATE DATABASE returned");
      ask(
          mariaDb,
          "moved",
          Files.readString(Path.of("src/test/resources/mariadb/application.sql")));
      ask(weft, "", "CREATE DATABASE moved");

      pipe(mariaDb, weft, "moved");
      assertThat(ask(weft, "moved", READING)).isEqualTo(ask(mariaDb, "moved", READING));

      pipe(weft, mariaDb, "returned");
      assertThat(ask(mariaDb, "returned", CHECKSUMS + READING).replace("returned.", "moved."))
          .isEqualTo(ask(mariaDb, "moved", CHECKSUMS + READING));
      String definitions = "SHOW CREATE TABLE customers";
      assertThat(ask(mariaDb, "returned", definitions))
          .contains(
              "AUTO_INCREMENT=41",
              "UNIQUE KEY `email`",
              "COLLATE utf8mb4_unicode_ci",
              "ON UPDATE current_timestamp()");

      // A backup keeps all that was declared too.
      ask(
          weft,
          "",
          "BACKUP DATABASE moved TO File('moved'); RESTORE DATABASE moved AS restored FROM File('moved')");
      String shown = "SHOW CREATE TABLE customers; SHOW CREATE TABLE orders;" + READING;
      assertThat(ask(weft, "restored", shown)).isEqualTo(ask(weft, "moved", shown));

      Clients.Outcome expected = run(mariaDb, "moved", WRITING);
      assertThat(expected.output()).contains("ERROR 1062");
      assertThat(run(weft, "moved", WRITING).output())
          .startsWith(expected.output().replaceFirst("(?s) for key.*", ""));
      ask(weft, "", "DROP DATABASE moved; DROP DATABASE restored");
    }
  }

  private static void pipe(List<String> from, List<String> to, String target) throws Exception {
    List<Process> processes =
        ProcessBuilder.startPipeline(
            List.of(
                new ProcessBuilder(command("mariadb-dump", from, "moved")),
                new ProcessBuilder(command("mariadb", to, target))));
    for (Process process : processes.reversed()) {
      assertThat(new String(process.getErrorStream().readAllBytes(), UTF_8)).isEmpty();
      assertThat(process.waitFor()).isZero();
    }
  }

  @CanIgnoreReturnValue
  private static String ask(List<String> server, String database, String sql) throws Exception {
    Clients.Outcome outcome = run(server, database, sql);
    assertThat(outcome.status()).as(outcome.output()).isZero();
    return outcome.output();
  }

  private static Clients.Outcome run(List<String> server, String database, String sql)
      throws Exception {
    return Clients.run(
        sql.getBytes(UTF_8),
        command(
            "mariadb",
            server,
            "--default-character-set=utf8mb4",
            "--unbuffered",
            "--database=" + database));
  }

  private static List<String> command(String program, List<String> server, String... more) {
    return Streams.concat(
            Stream.of(program, "--no-defaults", "-h127.0.0.1"), server.stream(), Stream.of(more))
        .toList();
  }
}
