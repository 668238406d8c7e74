package dev.weft.ittests.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.bench.client.HttpSql;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ittests.Certificates;
import dev.weft.ittests.Command;
import dev.weft.ittests.TestCluster;
import dev.weft.plan.trust.Login;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node that has a certificate. */
@Tag("full")
@Tag("security")
class PasswordsOverTlsTest {
  private static final String PASSWORD = "the password of ann";
  private static final String ONLY_TLS =
      "this node has a certificate, so it takes a password only over TLS";

  @TempDir static Path folder;
  private static TestCluster cluster;

  @BeforeAll
  static void start() throws Exception {
    Certificates.write(folder);
    cluster =
        new TestCluster(
            LocalCluster.start(
                folder.resolve("cluster"),
                1,
                "--node-heap",
                "256m",
                "--set",
                "tls_certificate=../certificate.pem",
                "--set",
                "tls_key=../key.pem"));
    cluster.execute(
        "CREATE USER ann IDENTIFIED BY '" + PASSWORD + "'",
        "CREATE USER bob IDENTIFIED WITH mysql_native_password BY '" + PASSWORD + "'");
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void theMySqlPortTakesNeitherAPasswordNorAProofInTheClear() throws SQLException {
    for (String user : List.of("ann", "bob")) {
      Login login = new Login(user, PASSWORD);
      // After this login the node could check a mere proof.
      try (Connection connection = Port.connect(cluster, login, "sslMode=REQUIRED")) {
        assertThat(TestCluster.rows(connection, "SELECT 1")).containsExactly("1");
      }
      assertThatThrownBy(() -> Port.connect(cluster, login, "sslMode=DISABLED"))
          .hasMessageContaining(ONLY_TLS);
    }
    try (Connection connection = Port.connect(cluster, Login.DEFAULT, "sslMode=DISABLED")) {
      assertThat(TestCluster.rows(connection, "SELECT 1")).containsExactly("1");
    }
  }

  @Test
  void theHttpPortAndTheConsoleRefuseARightPasswordAsTheyDoAWrongOne() {
    for (String password : List.of(PASSWORD, "wrong")) {
      try (HttpSql node = new HttpSql(cluster.processes().httpUrl(0), "ann", password)) {
        assertThatThrownBy(() -> node.send("SELECT 1"))
            .hasMessageContainingAll(ONLY_TLS, "https://");
        assertThatThrownBy(() -> node.text(node.request("console/api/session", Map.of())))
            .hasMessageContaining(ONLY_TLS);
      }
    }
    assertThat(cluster.http(0, "SELECT 1").body()).isEqualTo("1\n");
  }

  @Test
  void theTcpPortRefusesClickHousesOwnPlainClient() {
    String query =
        "SELECT * FROM remote('127.0.0.1:%d', system.one, 'ann', '%s')"
            .formatted(cluster.processes().tcpPort(0), PASSWORD);
    assertThat(cluster.http(0, Map.of("use_mpp_engine", "0"), query).body()).contains(ONLY_TLS);
  }

  @Test
  void theShellLogsInOverHttps() throws Exception {
    String url = "https://127.0.0.1:" + cluster.processes().httpPort(0);
    assertThat(cluster.processes().output().getLast()).contains("console at " + url);
    String[] shell = {"sql", "--url", url, "--user", "ann", "--query", "SELECT 6 * 7"};
    try (Command trusting =
        new Command(
            folder,
            Map.of("WEFT_PASSWORD", PASSWORD, "WEFT_TLS_AUTHORITY", folder + "/certificate.pem"),
            shell)) {
      assertThat(trusting.status()).as("%s", trusting.lines()).isZero();
      assertThat(trusting.lines()).containsExactly("42");
    }
    assertThat(Command.refusal(folder, shell)).contains("TLS with 127.0.0.1", "WEFT_TLS_AUTHORITY");
  }
}
