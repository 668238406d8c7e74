package dev.weft.ittests.attached;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.server.ListeningServer;
import dev.weft.ckbridge.server.TestClusterLayout;
import dev.weft.ittests.Certificates;
import dev.weft.ittests.Command;
import dev.weft.ittests.Mode;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.protocol.NativeClient;
import dev.weft.ittests.servers.FrontProxy;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A cluster that is reached only over TLS, with a private authority. The test server has no TLS, so
 * proxies end it for both of its ports.
 */
@Tag("full")
@Tag("security")
class EncryptedServersTest {
  @Test
  void scansAndBothRelaysAreEncryptedAndVerified(@TempDir Path folder) throws Exception {
    Certificates.write(folder);
    try (FrontProxy https = new FrontProxy(folder);
        FrontProxy tcp = new FrontProxy(folder)) {
      TestClusterLayout layout =
          TestClusterLayout.of(List.of(1), "")
              .withClusters(
                  "<sealed><shard><replica><host>127.0.0.1</host><port>%d</port><secure>1</secure></replica></shard></sealed>"
                      .formatted(tcp.port()));
      https.passTo(layout.members().getFirst().httpPort());
      tcp.passTo(layout.members().getFirst().tcpPort());
      String url = "https://127.0.0.1:" + https.port();
      try (ListeningServer _ = ListeningServer.start(folder.resolve("server"), layout).getFirst()) {
        assertThat(Command.refusal(folder, "attach", url, "--cluster", "sealed", "--check"))
            .contains("certification path");
        assertThat(
                Command.refusal(
                    folder,
                    "attach",
                    url,
                    "--cluster",
                    "sealed",
                    "--check",
                    "--authority",
                    folder.resolve("none.pem").toString()))
            .contains("must be a PEM file");
        try (TestCluster weft =
            new TestCluster(
                LocalCluster.attach(
                    folder.resolve("weft"),
                    URI.create(url),
                    "sealed",
                    1,
                    "--node-heap",
                    "512m",
                    "--authority",
                    folder.resolve("certificate.pem").toString()))) {
          assertThat(
                  weft.http(
                          0,
                          Mode.OWN_ENGINE.parameters(),
                          "CREATE TABLE kept ENGINE = MergeTree ORDER BY n AS SELECT number AS n FROM numbers(5)")
                      .body())
              .isEmpty();
          assertThat(weft.http(0, "SELECT sum(n) FROM kept").body()).isEqualTo("10\n");
          try (NativeClient client = new NativeClient(weft.processes().tcpPort(0))) {
            assertThat(
                    client.value(
                        "SELECT interface FROM system.processes WHERE query LIKE '%relayed%'"))
                .as("the server's own TCP port has run it")
                .isEqualTo(Value.of(1));
          }
        }
      }
    }
  }
}
