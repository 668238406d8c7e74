package dev.weft.ittests.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import dev.weft.bench.client.HttpSql;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.catalog.store.EmbeddedZooKeeper;
import dev.weft.catalog.store.ZooKeeperAddress;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ittests.Certificates;
import dev.weft.ittests.Command;
import dev.weft.ittests.protocol.Clients;
import dev.weft.plan.message.ClientReply;
import dev.weft.plan.message.ClientRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.TrafficRequest;
import dev.weft.plan.trust.Trust;
import dev.weft.shuffle.Transport;
import dev.weft.shuffle.wire.TlsContexts;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three masters and two nodes at this machine's own network address, which have nothing but the
 * secret to encrypt by. The first node has a certificate for its clients, and an IPv6 address if
 * the machine has one.
 */
@Tag("full")
@Tag("security")
class BeyondLoopbackTest {
  private static final String PASSWORD = "first-password-of-default";
  private static final String ONLY_TLS = "takes a password only over TLS";
  private static final List<Command> RUNNING = new ArrayList<>();

  @TempDir static Path folder;
  private static InetAddress address;
  private static String host;
  private static int offset;
  private static Trust trust;
  private static RecordingProxy toZooKeeper;

  @BeforeAll
  static void start() throws Exception {
    address =
        NetworkInterface.networkInterfaces()
            .flatMap(NetworkInterface::inetAddresses)
            .filter(own -> own instanceof Inet4Address && !own.isLoopbackAddress())
            .findFirst()
            .orElseThrow();
    host = address.getHostAddress();
    offset = LocalCluster.freePortOffset(6);
    trust = Trust.read(folder.resolve(Trust.FILE), null);
    Certificates.write(folder);
    String masters =
        IntStream.range(3, 6)
            .mapToObj(
                index ->
                    "%s:%d:%d:%d"
                        .formatted(host, port(9000, index), port(9004, index), port(8123, index)))
            .collect(Collectors.joining(","));
    for (int index = 3; index < 6; index++) {
      RUNNING.add(
          run(
              "master",
              "master-" + index,
              host,
              "zookeeper_port: %d\nmasters: %s".formatted(port(9000, index), masters)));
    }
    for (Command master : RUNNING) {
      master.awaitReady();
    }
    String sixOrFour =
        NetworkInterface.networkInterfaces()
            .flatMap(NetworkInterface::inetAddresses)
            .filter(
                own ->
                    own instanceof Inet6Address
                        && !own.isLoopbackAddress()
                        && !own.isLinkLocalAddress())
            .findFirst()
            .map(NetUtil::toAddressString)
            .orElse(host);
    toZooKeeper = new RecordingProxy(address, address, port(9000, 3));
    RUNNING.add(node(0, sixOrFour, "tls_certificate: certificate.pem\ntls_key: key.pem"));
    RUNNING.add(node(1, host, ""));
    for (Command command : RUNNING) {
      command.awaitReady();
    }
    try (HttpSql node = plain(1)) {
      node.send("CREATE TABLE telltale (k Int32) ENGINE = MergeTree ORDER BY k");
      node.send("INSERT INTO telltale SELECT number FROM numbers(1000)");
    }
  }

  @AfterAll
  static void stop() throws IOException {
    RUNNING.reversed().forEach(Command::close);
    toZooKeeper.close();
  }

  @Test
  void bothEnginesReadAllNodesAndTheCatalogCrossesEncrypted() {
    try (HttpSql node = plain(1)) {
      for (int engine = 0; engine < 2; engine++) {
        assertThat(
                node.send(
                    "SELECT count(*) FROM telltale a JOIN telltale b ON a.k = b.k + 1 SETTINGS use_mpp_engine = "
                        + engine))
            .isEqualTo("999\n");
      }
    }
    assertThat(toZooKeeper.recorded())
        .hasSizeGreaterThan(5000)
        .doesNotContain("telltale", "/weft", "digest");
  }

  @Test
  void everyPortBetweenTheProcessesProvesTheSecretAndRequestsCrossEncrypted() throws Exception {
    NodeAddress self = new NodeAddress("telltale-caller", host, 0);
    ZooKeeperAddress zooKeeper =
        ZooKeeperAddress.of(host + ":" + port(9000, 4), false, trust, folder);
    try (ZooKeeperCluster view =
            ZooKeeperCluster.connect(zooKeeper, trust, ZooKeeperCluster.USUAL_LEASE);
        Transport holder = Transport.listen(self, trust);
        Transport stranger = Transport.listen(self, new Trust(Trust.newSecret(), null))) {
      List<Integer> ports = new ArrayList<>();
      for (NodeAddress node : view.liveNodes()) {
        try (RecordingProxy proxy =
            new RecordingProxy(address, InetAddress.getByName(node.host()), node.port())) {
          ClientReply.Port buckets =
              holder
                  .send(
                      new NodeAddress(node.name(), host, proxy.port()),
                      new ClientRequest.FindBucketPort())
                  .join();
          assertThat(proxy.recorded()).isNotEmpty().doesNotContain(self.name(), buckets.password());
          assertProvesSecret(node.host(), buckets.number());
        }
        assertThatThrownBy(() -> stranger.send(node, new TrafficRequest()).join())
            .hasMessageContaining("need the same secret");
      }
      view.liveMasters().forEach(master -> ports.add(master.port()));
      IntStream.range(3, 6)
          .forEach(index -> ports.addAll(List.of(port(9000, index), port(8123, index))));
      // Only the leader of the masters' ZooKeepers listens for followers.
      List<Integer> leading =
          IntStream.range(3, 6)
              .mapToObj(index -> port(9004, index))
              .filter(BeyondLoopbackTest::isTaken)
              .toList();
      assertThat(leading).hasSize(1);
      ports.addAll(leading);
      assertThat(ports).hasSize(10);
      for (int port : ports) {
        assertProvesSecret(host, port);
      }
    }
  }

  @Test
  void aNodeWithAnotherSecretIsToldSo() throws Exception {
    try (Command node = node(2, host, "secret_file: other")) {
      assertThat(node.status()).isNotZero();
      assertThat(node.lines().getLast()).contains("does not hold this process's secret");
    }
  }

  @Test
  void aZooKeeperWithoutTlsIsUsedWhereTheFileSaysSo() throws Exception {
    Files.writeString(folder.resolve("own-secret"), Trust.OF_THIS_PROCESS.secret());
    try (EmbeddedZooKeeper own =
            EmbeddedZooKeeper.start(folder.resolve("own"), LocalCluster.HOST, 0);
        RecordingProxy proxy =
            new RecordingProxy(
                address,
                InetAddress.getLoopbackAddress(),
                HostAndPort.fromString(own.connectString()).getPort());
        Command master =
            run(
                "master",
                "guest",
                host,
                "secret_file: own-secret\nzookeeper_plain: true\nzookeeper: "
                    + host
                    + ":"
                    + proxy.port())) {
      master.awaitReady();
      assertThat(proxy.recorded()).contains("/weft", "digest");
    }
  }

  @Test
  void theConsoleTurnsToHttpsBeforeItAsksForAPassword() throws Exception {
    String console = "%s:%d/console".formatted(host, port(8123, 0));
    assertThat(
            Clients.run(new byte[0], List.of("curl", "-si", "--noproxy", "*", "http://" + console))
                .output())
        .containsIgnoringCase("location: https://" + console);
    try (HttpSql node = plain(0)) {
      assertThatThrownBy(() -> node.send("SELECT 1")).hasMessageContaining(ONLY_TLS);
      assertThat(node.text(node.request("ready", Map.of()))).isEqualTo("Ok.\n");
    }
  }

  private static void assertProvesSecret(String at, int port) throws IOException {
    try (SSLSocket socket =
        (SSLSocket)
            ((JdkSslContext) TlsContexts.client(trust))
                .context()
                .getSocketFactory()
                .createSocket(at, port)) {
      socket.startHandshake();
      assertThat(socket.getSession().getProtocol()).isEqualTo("TLSv1.3");
    }
  }

  private static boolean isTaken(int port) {
    try (ServerSocket _ = new ServerSocket(port, 1, address)) {
      return false;
    } catch (IOException _) {
      return true;
    }
  }

  private static HttpSql plain(int node) {
    return new HttpSql(URI.create("http://" + host + ":" + port(8123, node)), "default", PASSWORD);
  }

  private static int port(int base, int index) {
    return base + offset + 10 * index;
  }

  private static Command node(int index, String own, String more) throws IOException {
    return run(
        "node",
        "node-" + index,
        own,
        "zookeeper: %1$s:%2$d\nlease_seconds: 30\nclient_host: %1$s\nhttp_port: %3$d\ntcp_port: 0\nmysql_port: 0\n%4$s"
            .formatted(host, toZooKeeper.port(), port(8123, index), more));
  }

  private static Command run(String role, String name, String own, String more) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve(name + ".yaml"),
            "name: %1$s\ndata_dir: %1$s\nhost: %2$s\nport: 0\n%3$s".formatted(name, own, more));
    return new Command(
        folder, Map.of("WEFT_DEFAULT_PASSWORD", PASSWORD), role, "--config", file.toString());
  }
}
