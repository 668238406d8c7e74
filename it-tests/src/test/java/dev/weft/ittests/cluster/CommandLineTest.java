package dev.weft.ittests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ittests.Command;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandLineTest {
  @TempDir Path scratch;

  @Test
  void helpAndVersion() throws Exception {
    try (Command help = new Command(scratch, "--help");
        Command version = new Command(scratch, "--version")) {
      assertThat(help.status()).isZero();
      assertThat(String.join("\n", help.lines())).contains("local", "master", "node");
      assertThat(version.status()).isZero();
      assertThat(version.lines()).singleElement().asString().matches("weft \\d+\\.\\d+\\.\\S+");
    }
  }

  @Test
  void mistakesGetOneLine() throws Exception {
    assertThat(Command.refusal(scratch, "local")).contains("--dir", "weft local --help");
    assertThat(Command.refusal(scratch, "node", "--config", scratch + "/none.yaml"))
        .endsWith("none.yaml does not exist");
    assertThat(Command.refusal(scratch, "local", "--dir", scratch + "/c", "--node-heap", "lots"))
        .contains("--node-heap takes a size");
  }

  @Test
  void aTakenPortIsNamedBeforeAnythingStarts() throws Exception {
    int offset = LocalCluster.freePortOffset(1);
    try (ServerSocket taken =
        new ServerSocket(9004 + offset, 1, InetAddress.getLoopbackAddress())) {
      assertThat(
              Command.refusal(
                  scratch, "local", "--nodes=1", "--dir=" + scratch, "--port-offset=" + offset))
          .contains("Port " + taken.getLocalPort() + " is in use", "--port-offset");
    }
    assertThat(scratch.resolve("master.pid")).doesNotExist();
  }
}
