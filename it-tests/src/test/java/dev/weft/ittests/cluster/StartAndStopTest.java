package dev.weft.ittests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ittests.Command;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("full")
@Tag("failover")
class StartAndStopTest {
  @TempDir Path scratch;

  @Test
  void aLocalClusterStopsOnCtrlCReopensAndLeavesNoOrphans() throws Exception {
    Path folder = scratch.resolve("a folder");
    int offset = LocalCluster.freePortOffset(1);
    String[] local = {"local", "--dir=" + folder, "--port-offset=" + offset, "--nodes=1"};
    try (Command first = new Command(scratch, local)) {
      assertThat(first.awaitReady()).contains(":" + (8123 + offset), ":" + (9004 + offset));
      List<Long> pids = pids(folder);
      assertThat(pids).allMatch(Command::running);
      store(9004 + offset);
      assertThat(Command.refusal(scratch, local)).contains("in use by another weft process");

      Command.signal("INT", first.pid());
      assertThat(first.status()).isZero();
      assertThat(first.lines()).hasSize(1);
      assertThat(pids).noneMatch(Command::running);
      assertThat(folder.resolve("node-0.pid")).doesNotExist();
      assertThat(Files.readAllLines(folder.resolve("node-0.log")).getLast()).endsWith("Stopped");
    }
    assertThat(Command.refusal(scratch, "local", "--dir=" + folder, "--nodes=2"))
        .contains("laid out for --nodes 1");

    try (LocalCluster second = LocalCluster.start(folder, 1, "--node-heap", "256m")) {
      assertStored(second.mysqlPort(0));
      List<Long> pids = pids(folder);
      Command.signal("KILL", second.process().pid());
      Eventually.until("the children end", () -> pids.stream().noneMatch(Command::running));
    }
  }

  @Test
  void aMasterAndANodeRunFromTheirFilesInEitherOrder() throws Exception {
    int offset = LocalCluster.freePortOffset(1);
    int zooKeeperPort;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      zooKeeperPort = free.getLocalPort();
    }
    Path masterFile =
        Files.writeString(
            scratch.resolve("master.yaml"),
            "data_dir: m\nport: 0\nzookeeper_port: " + zooKeeperPort);
    Path nodeFile =
        Files.writeString(
            scratch.resolve("node.yaml"),
            """
            name: only
            data_dir: n
            port: 0
            zookeeper: 127.0.0.1:%d
            http_port: %d
            tcp_port: 0
            mysql_port: %d
            """
                .formatted(zooKeeperPort, 8123 + offset, 9004 + offset));
    try (Command node = new Command(scratch, "node", "--config", nodeFile.toString());
        Command master = new Command(scratch, "master", "--config", masterFile.toString())) {
      master.awaitReady();
      node.awaitReady();
      store(9004 + offset);
      assertStored(9004 + offset);
      assertThat(Command.refusal(scratch, "node", "--config", nodeFile.toString()))
          .contains("in use by another weft process");
      for (Command process : List.of(node, master)) {
        Command.signal("TERM", process.pid());
        assertThat(process.status()).isZero();
      }
    }
  }

  private static List<Long> pids(Path folder) throws IOException {
    List<Long> pids = new ArrayList<>();
    for (String name : List.of("master.pid", "node-0.pid")) {
      pids.add(Long.parseLong(Files.readString(folder.resolve(name)).strip()));
    }
    return pids;
  }

  private static void store(int port) throws Exception {
    try (Connection connection = connect(port);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE kept (x Int32) ENGINE = MergeTree ORDER BY x");
      statement.execute("INSERT INTO kept VALUES (1), (2), (3)");
    }
  }

  private static void assertStored(int port) throws Exception {
    try (Connection connection = connect(port)) {
      assertThat(TestCluster.rows(connection, "SELECT x FROM kept ORDER BY x"))
          .containsExactly("1", "2", "3");
    }
  }

  private static Connection connect(int port) throws Exception {
    return DriverManager.getConnection("jdbc:mysql://127.0.0.1:" + port + "/default?user=default");
  }
}
