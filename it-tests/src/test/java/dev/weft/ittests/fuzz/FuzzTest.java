package dev.weft.ittests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.deploy.config.NodeConfig;
import dev.weft.ittests.protocol.Clients;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.plan.trust.Trust;
import dev.weft.shuffle.Transport;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/**
 * Damaged traffic and floods bring no crash, hang or leak. {@code -Dfuzz.seed} picks other seeds.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("full")
@Tag("fuzz")
class FuzzTest {
  private static final long FIRST_SEED = Long.getLong("fuzz.seed", 0);

  /** What only a bug would make the node log. */
  private static final String[] COMPLAINTS = {"] ERROR ", "] WARN "};

  private Path folder;
  private Target target;
  private int mysql;
  private int tcp;

  @BeforeAll
  void start(@TempDir Path scratch) throws Exception {
    folder = scratch;
    target = new Target(scratch.resolve("cluster"));
    mysql = target.cluster.processes().mysqlPort(0);
    tcp = target.cluster.processes().tcpPort(0);
  }

  @AfterAll
  void stop() {
    target.close();
  }

  /** What multiplies the number of seeds. */
  int times() {
    return 1;
  }

  @Test
  void mysqlPort() throws Exception {
    for (List<byte[]> script : MySqlTraffic.SCRIPTS) {
      assertThat(Target.ask(mysql, MySqlTraffic.valid(script), MySqlTraffic.LAST_WORDS))
          .contains("served")
          .doesNotContainPattern("(?s)\u00ff..#\\w{5}");
    }
    Target.fuzz(
        () -> Target.connect(mysql),
        FIRST_SEED,
        200 * times(),
        MySqlTraffic::damaged,
        MySqlTraffic.LAST_WORDS);
    assertThat(target.checkHealth()).doesNotContain(COMPLAINTS);
  }

  @Test
  void tcpPort() throws Exception {
    for (byte[] script : TcpTraffic.valid()) {
      assertThat(Target.ask(tcp, script, TcpTraffic.LAST_WORDS))
          .contains(TcpTraffic.LAST_WORDS)
          .containsOnlyOnce("DB::Exception: ");
    }
    Target.fuzz(
        () -> Target.connect(tcp),
        FIRST_SEED,
        200 * times(),
        TcpTraffic::damaged,
        "DB::Exception: ");
    assertThat(target.checkHealth()).doesNotContain(COMPLAINTS);
  }

  /** A damaged message from a holder of the secret can only be a bug, so the node logs it. */
  @Test
  void shufflePort() throws Exception {
    Trust trust = target.cluster.processes().trust();
    int port;
    try (ZooKeeperCluster view =
        ZooKeeperCluster.connect(
            NodeConfig.read(target.cluster.processes().folder().resolve("node-0.yaml")).zooKeeper(),
            trust)) {
      port = view.liveNodes().getFirst().port();
    }
    Callable<Socket> trusted = () -> ShuffleTraffic.prove(Target.connect(port), trust);
    try (Socket socket = trusted.call()) {
      assertThat(
              Target.talk(
                  socket,
                  Mutator.joined(ShuffleTraffic.frames(Samples.FIELDS)),
                  ShuffleTraffic.LAST_WORDS))
          .contains(ShuffleTraffic.LAST_WORDS);
    }
    Function<Mutator, byte[]> traffic =
        mutator -> ShuffleTraffic.damaged(List.of(mutator.any(Samples.FIELDS)), mutator);
    Target.fuzz(
        () -> Target.connect(port), FIRST_SEED, 20 * times(), traffic, ShuffleTraffic.LAST_WORDS);
    assertThat(target.checkHealth()).doesNotContain(COMPLAINTS);
    Target.fuzz(trusted, FIRST_SEED, 200 * times(), traffic, ShuffleTraffic.LAST_WORDS);
    target.checkHealth();
  }

  @Test
  void decodersAlone() throws Exception {
    Reply planned;
    try (Transport transport =
        Transport.listen(ShuffleTraffic.CALLER, target.cluster.processes().trust())) {
      String sql =
          "SELECT s, sum(c4), rank() OVER (ORDER BY s) FROM pairs JOIN sink ON n = c0 WHERE c5 > 1.5 AND s LIKE 'o%' GROUP BY s ORDER BY 2 LIMIT 3";
      planned =
          transport
              .send(
                  target.cluster.processes().master(),
                  new MasterRequest.Plan(
                      sql, new SessionState(Login.DEFAULT, "fuzz", Settings.DEFAULTS), 0))
              .join();
    }
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(Target.STRICT);
    command.addAll(
        List.of(
            "-Xmx48m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            "-Dorg.slf4j.simpleLogger.log.dev.weft.plan.codec.MessageCodec=off",
            "-cp",
            System.getProperty("java.class.path"),
            Decoders.class.getName(),
            Long.toString(FIRST_SEED),
            Integer.toString(4000 * times()),
            Files.write(folder.resolve("planned"), MessageCodec.pack(planned)).toString()));
    Clients.Outcome outcome = Clients.run(new byte[0], command);
    assertThat(outcome.status()).as(outcome.output()).isZero();
    assertThat(outcome.output()).doesNotContain("LEAK");
  }

  @Test
  void aStrangerMaySendLittle() throws Exception {
    assertThat(
            Target.ask(
                mysql,
                new Wire().integer(65 << 10, 3).integer(1, 1).bytes(),
                MySqlTraffic.LAST_WORDS))
        .contains("too long");
    assertThat(Target.ask(tcp, new Wire().varints(0, 65 << 10).bytes(), "bytes"))
        .contains("limit of 65536 bytes");
  }

  @Test
  void whatWouldFillTheHeapIsRefused() throws Exception {
    Map<String, byte[]> blocks =
        Map.of(
            "MiB", new byte[120 << 20],
            "columns",
                new Wire().varints(0, 1_000_000, 0).text("\0\4Int8".repeat(1_000_000)).bytes(),
            "larger than the limit",
                new Wire().varints(0, 1, 100_000_000).counted("c1", "String").varints(0).bytes());
    for (Map.Entry<String, byte[]> block : blocks.entrySet()) {
      byte[] frame = TcpTraffic.frame(TcpTraffic.ZSTD, block.getValue(), UnaryOperator.identity());
      assertThat(Target.ask(tcp, TcpTraffic.insert(frame), TcpTraffic.LAST_WORDS))
          .containsPattern("DB::Exception: .*" + block.getKey());
    }
    try (Connection connection =
            DriverManager.getConnection(
                target.cluster.processes().jdbcUrl(0) + "&allowMultiQueries=true");
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      String ones = "1,".repeat(3 << 20) + "1";
      for (String sql :
          List.of(
              "SELECT " + ones,
              ones.replace(',', ';'),
              "INSERT INTO fuzz.pairs VALUES (" + ones + ")")) {
        assertThatThrownBy(() -> statement.execute(sql))
            .hasMessageContaining("words, values and symbols");
      }
      assertThatThrownBy(
              () ->
                  statement.execute(
                      "INSERT INTO fuzz.pairs VALUES (3, '" + "x".repeat(60 << 20) + "')"))
          .hasMessageContaining("longer than the limit");
    }
    assertThat(target.checkHealth()).doesNotContain(COMPLAINTS);
  }

  @Test
  void aClientThatReadsNothingIsMadeToWait() throws Exception {
    String endless =
        "WITH t AS (SELECT repeat(s, 100) AS s FROM pairs) SELECT t.s FROM t"
            + IntStream.range(0, 40)
                .mapToObj(index -> ", t t" + index)
                .collect(Collectors.joining());
    flood(mysql, MySqlTraffic.login(), MySqlTraffic.framed(MySqlTraffic.query(endless), 0));
    flood(
        mysql,
        MySqlTraffic.login(),
        MySqlTraffic.framed(MySqlTraffic.query("SELECT '" + "x".repeat(1000) + "'"), 0));
    flood(tcp, TcpTraffic.hello(), TcpTraffic.tableStatus("x".repeat(1000)));
    assertThat(target.checkHealth()).doesNotContain(COMPLAINTS);
  }

  /** Repeats a request until the server has stopped taking any. */
  private static void flood(int port, byte[] login, byte[] request) throws Exception {
    try (SocketChannel socket = SocketChannel.open()) {
      socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      socket.write(ByteBuffer.wrap(login));
      socket.configureBlocking(false);
      ByteBuffer requests = ByteBuffer.wrap(Mutator.joined(Collections.nCopies(10_000, request)));
      long sent = 0;
      for (int idle = 0; idle < 100; idle++) {
        int count = socket.write(requests.hasRemaining() ? requests : requests.rewind());
        sent += count;
        assertThat(sent).isLessThan(32 << 20);
        if (count > 0) {
          idle = 0;
        } else {
          Thread.sleep(10);
        }
      }
    }
  }
}
