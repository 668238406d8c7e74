package dev.weft.deploy.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads the configuration that the files for Compose and Kubernetes hold, as a process would. */
class DeploymentFilesTest {
  @TempDir Path folder;

  @Test
  void compose() throws IOException {
    JsonNode configs = first("compose.yaml").path("configs");
    MasterConfig master = MasterConfig.read(file(configs.at("/master/content")));
    for (String name : List.of("node-0", "node-1", "node-2")) {
      NodeConfig node = NodeConfig.read(file(configs.path(name).path("content")));
      assertThat(node.address().host()).isEqualTo(name);
      assertThat(node.zooKeeper())
          .isEqualTo(master.address().host() + ":" + master.zooKeeperPort());
    }
  }

  @Test
  void kubernetes() throws IOException {
    JsonNode data = first("kubernetes.yaml").path("data");
    MasterConfig master = MasterConfig.read(file(data.path("master.yaml")));
    assertThat(master.ensemble().members()).hasSize(3);
    assertThat(NodeConfig.read(file(data.path("node.yaml"))).zooKeeper())
        .contains(master.address().host() + ":" + master.zooKeeperPort());
  }

  private static JsonNode first(String name) throws IOException {
    return new YAMLMapper().readTree(Path.of(name).toFile());
  }

  /** With its secret in the test's own folder. */
  private Path file(JsonNode text) throws IOException {
    return Files.writeString(
        folder.resolve("process.yaml"),
        text.asText().replace("POD", "weft-master-1").replaceFirst("secret_file: .*", ""));
  }
}
