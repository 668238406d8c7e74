package dev.weft.ittests.outside;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ittests.Mode;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.protocol.Clients;
import dev.weft.plan.trust.Trust;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The passwords of outside tables, in a folder that release 0.1.0 wrote and in what is added to it.
 */
@Tag("full")
@Tag("security")
class SealedSourcesTest {
  private static final String KEPT = "kept-password-of-";
  private static final String FRESH = "fresh-password";
  private static final String UNKNOWN = "encrypted under another cluster secret";

  @TempDir Path folder;
  private HttpServer server;
  private String guarded;

  @BeforeEach
  void unpackAndServe() throws Exception {
    String archive =
        Path.of("src/test/resources/kept/0.1.0-outside.tar.gz").toAbsolutePath().toString();
    assertThat(
            Clients.run(new byte[0], List.of("tar", "-xf", archive, "-C", folder.toString()))
                .status())
        .isZero();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            boolean signed = FRESH.equals(exchange.getRequestURI().getQuery());
            boolean read = signed && exchange.getRequestMethod().equals("GET");
            exchange.sendResponseHeaders(signed ? 200 : 403, read ? 0 : -1);
            if (read) {
              exchange.getResponseBody().write("3\n4\n".getBytes(UTF_8));
            }
          }
        });
    server.start();
    guarded =
        "(id Int32) ENGINE = URL('http://127.0.0.1:%d/a.csv?%s', CSV)"
            .formatted(server.getAddress().getPort(), FRESH);
  }

  @AfterEach
  void stopServing() {
    server.stop(0);
  }

  @Test
  void noFileHoldsAPasswordAndNoChangeOfTheSecretLosesATable() throws Exception {
    Path secret = folder.resolve(Trust.FILE);
    String first = Files.readString(secret);
    Path oldBackup = folder.resolve("backups/far/weft.json");
    assertThat(filesWith(KEPT)).hasSize(2);
    try (TestCluster cluster = TestCluster.start(folder, 1, "256m")) {
      cluster.execute(
          "RESTORE DATABASE far AS older FROM File('far')",
          "CREATE TABLE far.guarded " + guarded,
          "CREATE VIEW far.total AS SELECT sum(id) AS total FROM far.guarded",
          "BACKUP DATABASE far TO File('sealed')",
          "RESTORE DATABASE far AS newer FROM File('sealed')");
      for (String database : List.of("far", "older", "newer")) {
        assertWhole(cluster, database);
      }
      assertThat(cluster.rows("SELECT sum(id) FROM newer.guarded")).containsExactly("7");
      assertThat(cluster.http(0, Map.of("use_mpp_engine", "0"), "SELECT * FROM far.people").body())
          .startsWith("Code: ")
          .doesNotContain(KEPT);
      assertThat(cluster.rows("SELECT * FROM system.weft_queries").toString())
          .doesNotContain(KEPT, FRESH);
      assertThat(filesWith(KEPT)).containsExactly(oldBackup);
    }
    // As on another cluster, or after the secret was changed.
    Files.writeString(secret, Trust.newSecret());
    try (TestCluster cluster = TestCluster.start(folder, 1, "256m")) {
      cluster.execute(
          "RESTORE DATABASE far AS elsewhere FROM File('sealed')",
          "RENAME TABLE far.guarded TO far.renamed");
      assertThat(cluster.rows("SHOW TABLES FROM elsewhere"))
          .containsExactly("found", "guarded", "objects", "own", "people", "signed", "total");
      assertThat(cluster.rows("SELECT sum(id) FROM elsewhere.own")).containsExactly("3");
      for (String table :
          List.of(
              "far.renamed", "far.people", "far.found", "elsewhere.guarded", "elsewhere.objects")) {
        for (Mode mode : Mode.values()) {
          assertThat(cluster.http(0, mode.parameters(), "SELECT count(*) FROM " + table).body())
              .contains("Cannot read " + table, UNKNOWN, "Declare it again");
        }
      }
      cluster.execute("CREATE OR REPLACE TABLE elsewhere.guarded " + guarded);
      assertThat(cluster.rows("SELECT sum(id) FROM elsewhere.guarded")).containsExactly("7");
    }
    Files.writeString(secret, first);
    try (TestCluster cluster = TestCluster.start(folder, 1, "256m")) {
      assertThat(cluster.rows("SELECT sum(id) FROM far.renamed")).containsExactly("7");
    }
    assertThat(filesWith(KEPT)).containsExactly(oldBackup);
    assertThat(filesWith(FRESH)).isEmpty();
  }

  private static void assertWhole(TestCluster cluster, String database) throws Exception {
    assertThat(cluster.rows("SELECT sum(id) FROM " + database + ".own")).containsExactly("3");
    try (ZooKeeperCluster view = cluster.processes().view()) {
      assertThat(
              view.catalog().database(database).tables().values().stream()
                  .flatMap(table -> table.source().stream())
                  .flatMap(source -> source.secrets().stream()))
          .contains(KEPT + "mysql", KEPT + "search", KEPT + "url", KEPT + "s3");
    }
  }

  private List<Path> filesWith(String text) throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (Files.readString(file, ISO_8859_1).contains(text)) {
          found.add(file);
        }
      }
    }
    return found;
  }
}
