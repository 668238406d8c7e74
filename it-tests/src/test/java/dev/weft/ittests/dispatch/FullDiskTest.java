package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ittests.Command;
import dev.weft.ittests.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A node's folder is a small file system, which only that node's process has. It takes user
 * namespaces.
 */
@Tag("full")
@Tag("damage")
class FullDiskTest {
  @Test
  void aFullDiskFailsTheStatementAndNotTheNode(@TempDir Path folder) throws Exception {
    int offset = LocalCluster.freePortOffset(2);
    Files.writeString(
        folder.resolve("master.yaml"),
        "data_dir: master\nport: 0\nzookeeper_port: " + (9010 + offset));
    Files.writeString(
        folder.resolve("node.yaml"),
        "name: node\ndata_dir: small\nport: 0\nzookeeper: 127.0.0.1:%d\nhttp_port: %d\ntcp_port: %d\nmysql_port: %d\n"
            .formatted(9010 + offset, 8123 + offset, 9000 + offset, 9004 + offset));
    List<String> confined =
        List.of(
            "unshare",
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            "mount -t tmpfs -o size=128m none \"$0\" && exec \"$@\"",
            Files.createDirectory(folder.resolve("small")).toString());
    try (Command master = new Command(folder, "master", "--config", folder + "/master.yaml");
        Command node = new Command(folder, confined, "node", "--config", folder + "/node.yaml")) {
      master.awaitReady();
      node.awaitReady();
      try (Connection connection =
              DriverManager.getConnection(
                  "jdbc:mysql://127.0.0.1:" + (9004 + offset) + "/?user=default");
          Statement statement = connection.createStatement()) {
        statement.execute(
            "CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY tuple() SETTINGS buckets = 2");
        statement.execute(
            "INSERT INTO t VALUES "
                + IntStream.range(0, 5000)
                    .mapToObj(n -> "(" + n + ")")
                    .collect(Collectors.joining(",")));
        String noise = "SELECT sipHash64(a.n, b.n) AS n FROM t a, t b";
        for (String sql :
            List.of("INSERT INTO t " + noise, noise + " ORDER BY n SETTINGS mpp_force_spill = 1")) {
          assertThatThrownBy(() -> statement.execute(sql))
              .hasMessageMatching("(?is).*(space|full).*");
          assertThat(TestCluster.rows(connection, "SELECT count(*) FROM t"))
              .containsExactly("5000");
        }

        Path filler = Path.of("/proc/" + node.pid() + "/root" + folder.resolve("small/filler"));
        assertThatThrownBy(() -> Files.write(filler, new byte[128 << 20]))
            .hasMessageContaining("No space");
        assertThatThrownBy(() -> statement.execute("INSERT INTO t VALUES (1)"))
            .hasMessageContaining("is full");
        assertThat(TestCluster.rows(connection, "SELECT count(*) FROM t")).containsExactly("5000");
        Files.delete(filler);
        statement.execute("INSERT INTO t VALUES (1)");
        assertThat(TestCluster.rows(connection, "SELECT count(*) FROM t")).containsExactly("5001");
      }
    }
  }
}
