package dev.weft.ittests.attached;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.bench.cluster.WeftProcess;
import dev.weft.ckbridge.server.TestClusterLayout;
import dev.weft.ittests.Attached;
import dev.weft.ittests.Certificates;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.TestServers;
import dev.weft.ittests.protocol.Clients;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The files of {@code weft attach --print-config} start a master and a node, which serves all
 * shards alone, here with TLS.
 */
@Tag("full")
@Tag("security")
class PrintedConfigTest {
  @Test
  void theFilesStartACluster(@TempDir Path folder) throws Exception {
    TestServers servers = Attached.get().servers();
    Attached.get()
        .weft()
        .execute(
            "CREATE DATABASE printed",
            "CREATE TABLE printed.t (n Int32) ENGINE = MergeTree ORDER BY n",
            "INSERT INTO printed.t VALUES (1), (2), (3), (4), (5), (6), (6)");
    int offset = LocalCluster.freePortOffset(4);
    Clients.Outcome printed =
        Clients.run(
            new byte[0],
            WeftProcess.command(
                WeftProcess.LIGHT_FLAGS,
                List.of(
                    "attach",
                    servers.url(0).toString(),
                    "--cluster",
                    TestClusterLayout.CLUSTER,
                    "--print-config",
                    "--dir",
                    folder.toString(),
                    "--port-offset",
                    "" + offset)));
    assertThat(printed.output().lines())
        .hasSize(6)
        .filteredOn(
            line ->
                !line.equals("Copy " + folder.resolve("secret") + " beside each of these files"))
        .hasSize(5)
        .allMatch(line -> line.startsWith("On 127.0.0.1 run: weft "));
    Certificates.write(folder);
    Files.writeString(
        folder.resolve("node-1.yaml"),
        "tls_certificate: certificate.pem\ntls_key: key.pem\n",
        StandardOpenOption.APPEND);
    List<Process> processes = new ArrayList<>();
    try {
      for (String name : List.of("master", "node-1")) {
        processes.add(
            new ProcessBuilder(
                    WeftProcess.command(
                        List.of("-Xmx512m"),
                        List.of(
                            name.replace("-1", ""),
                            "--config",
                            folder.resolve(name + ".yaml").toString(),
                            "--stop-with-input")))
                .redirectError(folder.resolve(name + ".log").toFile())
                .start());
        assertThat(processes.getLast().inputReader(UTF_8).readLine()).startsWith("ready");
      }
      try (Connection connection =
          DriverManager.getConnection(
              "jdbc:mysql://127.0.0.1:" + (9014 + offset) + "/printed?sslMode=REQUIRED",
              "modern",
              "p:\u00e4ss")) {
        assertThat(
                TestCluster.rows(
                    connection,
                    "SELECT count(DISTINCT a.n), sum(b.n) FROM t a JOIN t b ON a.n = b.n"))
            .containsExactly("6\t39");
        assertThat(
                TestCluster.rows(
                    connection,
                    "SELECT n, count(*) FROM t GROUP BY n ORDER BY n DESC LIMIT 2 SETTINGS mpp_colocation = 'declared'"))
            .containsExactly("6\t2", "5\t1");
      }
    } finally {
      for (Process process : processes.reversed()) {
        process.destroyForcibly().waitFor();
      }
    }
  }
}
