package dev.weft.ittests.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.deploy.config.NodeConfig;
import dev.weft.ittests.Certificates;
import dev.weft.ittests.Command;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.protocol.Clients;
import dev.weft.plan.message.ClientRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.TrafficRequest;
import dev.weft.plan.trust.Trust;
import dev.weft.shuffle.Transport;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A cluster as an operator sets it up: with a first password, TLS everywhere, and a folder for
 * files.
 */
@Tag("full")
@Tag("security")
class SecuredClusterTest {
  private static final String PASSWORD = "first-password-of-default";
  private static final String TLS =
      "tls_certificate: certificate.pem\ntls_key: key.pem\ntls_authority: certificate.pem\n";
  private static final List<Command> RUNNING = new ArrayList<>();

  @TempDir static Path folder;
  private static int offset;
  private static String zooKeeper;

  @BeforeAll
  static void start() throws Exception {
    offset = LocalCluster.freePortOffset(4);
    zooKeeper = "127.0.0.1:" + (9000 + offset + 30);
    Certificates.write(folder);
    Files.writeString(
        Files.createDirectory(folder.resolve("files")).resolve("rows.csv"), "1,one\n2,two\n");
    Path master =
        Files.writeString(
            folder.resolve("master.yaml"),
            "data_dir: master\nport: 0\nzookeeper_port: " + (9000 + offset + 30) + "\n" + TLS);
    RUNNING.add(
        new Command(
            folder,
            Map.of("WEFT_DEFAULT_PASSWORD", PASSWORD),
            "master",
            "--config",
            master.toString()));
    RUNNING.getFirst().awaitReady();
    for (int node = 0; node < 2; node++) {
      RUNNING.add(new Command(folder, "node", "--config", node(node, TLS + "files_dir: files\n")));
    }
    for (Command command : RUNNING) {
      command.awaitReady();
    }
    for (String sql :
        List.of(
            "CREATE TABLE t (k Int32) ENGINE = MergeTree ORDER BY k",
            "INSERT INTO t SELECT number FROM numbers(1000)")) {
      assertThat(https("default:" + PASSWORD, sql)).isEmpty();
    }
  }

  @AfterAll
  static void noSecretIsLoggedOrStored() throws IOException {
    RUNNING.reversed().forEach(Command::close);
    String secret = Files.readString(folder.resolve("secret")).strip();
    assertThat(Files.getPosixFilePermissions(folder.resolve("secret")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file :
          files.filter(Files::isRegularFile).filter(file -> !file.endsWith("secret")).toList()) {
        String text = Files.readString(file, StandardCharsets.ISO_8859_1);
        assertThat(Stream.of(secret, PASSWORD, "second-password").filter(text::contains))
            .as("%s", file)
            .isEmpty();
      }
    }
  }

  @Test
  void bothEnginesReadAllNodesOverTls() throws Exception {
    assertThat(https("default:" + PASSWORD, "SELECT sum(k) FROM t")).isEqualTo("499500\n");
    assertThat(https("default:", "SELECT 1")).contains("(AUTHENTICATION_FAILED)");
    for (String driver :
        List.of(
            "mysql://127.0.0.1:%d/?sslMode=REQUIRED",
            "mariadb://127.0.0.1:%d/?sslMode=verify-full&serverSslCert="
                + folder.resolve("certificate.pem"))) {
      try (Connection connection =
          DriverManager.getConnection(
              "jdbc:" + driver.formatted(9004 + offset + 10), "default", PASSWORD)) {
        assertThat(
                TestCluster.rows(connection, "SELECT count(*) FROM t a JOIN t b ON a.k = b.k + 1"))
            .containsExactly("999");
      }
    }
  }

  @Test
  void filesAndOtherServersEachTakeAPrivilege() throws Exception {
    String admin = "default:" + PASSWORD;
    String user = "importer:second-password";
    assertThat(https(admin, "CREATE USER importer IDENTIFIED BY 'second-password'")).isEmpty();
    assertThat(https(admin, "GRANT SELECT ON t TO importer")).isEmpty();
    String file = "SELECT s FROM file('rows.csv', CSV, 'k Int8, s String') ORDER BY k";
    String url =
        "SELECT * FROM url('https://127.0.0.1:%d/ping', LineAsString)"
            .formatted(8123 + offset + 10);
    String remote =
        "SELECT count() FROM remoteSecure('127.0.0.1:%d', default.t, 'importer', 'second-password')"
            .formatted(9000 + offset + 10);
    for (List<String> use :
        List.of(
            List.of("FILE", file, "one\ntwo\n"),
            List.of("URL", url, "Ok.\n"),
            List.of("REMOTE", remote, "1000\n"))) {
      assertThat(https(user, use.get(1))).contains("this needs " + use.getFirst() + " ON *.*");
      assertThat(https(admin, "GRANT " + use.getFirst() + " ON *.* TO importer")).isEmpty();
      assertThat(https(user, use.get(1))).isEqualTo(use.getLast());
    }
    String export = "INSERT INTO FUNCTION file('out/rows.tsv') SELECT number FROM numbers(%d)";
    assertThat(https(user, export.formatted(2))).isEmpty();
    assertThat(https(user, export.formatted(3))).contains("exists");
    assertThat(https(user, "SELECT * FROM file('out/rows.tsv', TSV, 'n Int8')"))
        .isEqualTo("0\n1\n");
    for (String sql :
        List.of(
            "SELECT file('../secret')",
            "INSERT INTO FUNCTION file('../rows.csv') SELECT 1",
            "SELECT file('" + folder.resolve("secret") + "')",
            "SELECT file('{.,x}./secret')",
            "SELECT file('..' || '/secret')",
            "SELECT arrayMap(file, ['../secret'])",
            "SELECT * FROM file('rows.csv', CSV, 'k Int8, s String DEFAULT file(''../secret'')')",
            "SELECT * FROM url('file://" + folder.resolve("secret") + "', LineAsString)",
            "SELECT * FROM remote('127.0.0.1', system.parts)")) {
      assertThat(https(user, sql)).as(sql).contains("(ACCESS_DENIED)");
    }
    assertThat(
            https(user, "WITH file AS f SELECT arrayMap(f, ['" + folder.resolve("secret") + "'])"))
        .startsWith("Code: ");
  }

  /** Any of the system's authorities could otherwise vouch for a stranger as a node. */
  @Test
  void theEngineRefusesACertificateForAnotherHost() throws Exception {
    String query = "SELECT 7 FROM remoteSecure('%s:%d', system.one, 'default', '%s')";
    assertThat(https("default:" + PASSWORD, query.formatted("127.0.0.1", 9000 + offset, PASSWORD)))
        .isEqualTo("7\n");
    assertThat(https("default:" + PASSWORD, query.formatted("localhost", 9000 + offset, PASSWORD)))
        .contains("Unacceptable certificate");
  }

  @Test
  void aProcessWithAnotherSecretIsRefused() throws Exception {
    Files.writeString(folder.resolve("other"), "another secret, of enough length");
    try (Command node =
        new Command(folder, "node", "--config", node(2, TLS + "secret_file: other\n"))) {
      assertThat(node.status()).isNotZero();
      assertThat(node.lines().getLast()).contains("does not accept this process's secret");
    }

    Trust trust = NodeConfig.read(folder.resolve("node-0.yaml")).trust();
    NodeAddress self = new NodeAddress("probe", LocalCluster.HOST, 0);
    try (ZooKeeperCluster view = ZooKeeperCluster.connect(zooKeeper, trust);
        Transport holder = Transport.listen(self, trust);
        Transport stranger = Transport.listen(self, new Trust("another secret", trust.tls()));
        Transport plain = Transport.listen(self, new Trust(trust.secret(), null))) {
      for (NodeAddress process :
          List.of(view.liveMasters().getFirst(), view.liveNodes().getFirst())) {
        assertThat(holder.send(process, new TrafficRequest()).join()).isNotNull();
        assertThatThrownBy(() -> stranger.send(process, new TrafficRequest()).join())
            .hasMessageContaining("does not hold the same secret");
        assertThatThrownBy(() -> plain.send(process, new TrafficRequest()).join())
            .hasMessageContaining(process.name());
      }
      int bucketPort =
          holder
              .send(view.liveNodes().getFirst(), new ClientRequest.FindBucketPort())
              .join()
              .number();
      assertThat(
              https(
                  "default:" + PASSWORD,
                  "SELECT * FROM remoteSecure('127.0.0.1:" + bucketPort + "', weft_node.t1)"))
          .contains("serves only the cluster's own nodes");
    }
  }

  @Test
  void aNodeStaysOnLoopbackWhileAUserHasNoPassword() throws Exception {
    assertThat(https("default:" + PASSWORD, "CREATE USER careless")).isEmpty();
    assertThat(Command.refusal(folder, "node", "--config", node(2, TLS + "client_host: 0.0.0.0\n")))
        .contains("Will not listen on 0.0.0.0 while these users have no password: careless.");
  }

  private static String node(int node, String more) throws IOException {
    int step = offset + 10 * node;
    return Files.writeString(
            folder.resolve("node-" + node + ".yaml"),
            """
        name: node-%d
        data_dir: node-%1$d
        port: 0
        zookeeper: %s
        http_port: %d
        tcp_port: %d
        mysql_port: %d
        %s"""
                .formatted(node, zooKeeper, 8123 + step, 9000 + step, 9004 + step, more))
        .toString();
  }

  private static String https(String login, String sql) throws Exception {
    return Clients.run(
            sql.getBytes(UTF_8),
            List.of(
                "curl",
                "-sS",
                "--noproxy",
                "*",
                "--cacert",
                folder.resolve("certificate.pem").toString(),
                "-u",
                login,
                "--data-binary",
                "@-",
                "https://127.0.0.1:" + (8123 + offset) + "/"))
        .output();
  }
}
