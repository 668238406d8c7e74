package dev.weft.deploy.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.block.error.WeftException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigFileTest {
  @TempDir Path folder;

  @Test
  void defaultsKeepANodeOnLoopback() throws IOException {
    NodeConfig config = NodeConfig.read(file("name: a;data_dir: data;engine_memory: 3 GiB"));
    assertThat(config.dataFolder()).isEqualTo(folder.resolve("data"));
    assertThat(config.engineMemory()).isEqualTo(3L << 30);
    assertThat(List.of(config.address().host(), config.ports().host(), config.zooKeeper()))
        .allMatch(host -> host.startsWith("127.0.0.1"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          name: a;data_dir: d;http_prot: 1     | unknown key 'http_prot'; did you mean http_port?
          data_dir: d                          | the key 'name' is missing
          name: a;data_dir: d;port: 70000      | port takes a number from 0 to 65535, not '70000'
          name: a;data_dir: d;query_memory: 12 | query_memory takes a size
          name: a;data_dir: d;query_memory: 9t | less than the Java heap
          name: a;data_dir: d;host: 0.0.0.0    | host must be an address at which
          name: [a, b]                         | name takes one value
          name: a;name: b                      | Duplicate field 'name'
          name: a;  b: c                       | not valid YAML
          words                                | 'key: value'
          """)
  void mistakesAreNamed(String lines, String message) {
    assertThatThrownBy(() -> NodeConfig.read(file(lines)))
        .isInstanceOf(WeftException.class)
        .hasMessageContainingAll("node.yaml", message);
  }

  @Test
  void theLeastMemoryThatAnErrorNamesIsTaken() throws IOException {
    String lines = "name: a;data_dir: d;memory: ";
    String refusal = catchThrowable(() -> NodeConfig.read(file(lines + "1m"))).getMessage();
    String least = refusal.substring(refusal.lastIndexOf(' ') + 1);
    assertThat(NodeConfig.read(file(lines + least)).engineMemory())
        .isGreaterThanOrEqualTo(256L << 20);
  }

  @Test
  void everyBudgetFromTheLeastOnHasRoomForItsDefaultHeap() {
    for (long budget = NodeMemory.least(NodeMemory.LEAST_HEAP);
        budget < 8L << 30;
        budget += 1 << 19) {
      assertThat(NodeMemory.least(NodeMemory.defaultHeap(budget))).isLessThanOrEqualTo(budget);
    }
  }

  @Test
  void theManualHasEveryKey() throws IOException {
    String manual = Files.readString(Path.of("..", "docs", "operations.md"));
    assertThat(Stream.concat(NodeConfig.KEYS.stream(), MasterConfig.KEYS.stream()))
        .allMatch(key -> manual.contains("`" + key + "`"));
  }

  private Path file(String lines) throws IOException {
    return Files.writeString(folder.resolve("node.yaml"), lines.replace(';', '\n'));
  }
}
