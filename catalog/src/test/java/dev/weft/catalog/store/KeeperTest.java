package dev.weft.catalog.store;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that has the znodes by which ClickHouse Keeper shows itself. */
class KeeperTest {
  @ParameterizedTest
  @ValueSource(strings = {"", "/inner"})
  void isRefusedAtStart(String chroot, @TempDir Path folder) throws Exception {
    try (EmbeddedZooKeeper server = EmbeddedZooKeeper.start(folder, "127.0.0.1", 0);
        ZooKeeperCluster first = ZooKeeperCluster.connect(server.connectString())) {
      first.curator().usingNamespace(null).create().forPath("/inner");
      first
          .curator()
          .usingNamespace(null)
          .create()
          .creatingParentsIfNeeded()
          .forPath("/keeper/api_version");
      assertThatThrownBy(() -> ZooKeeperCluster.connect(server.connectString() + chroot))
          .hasMessageContaining("is ClickHouse Keeper");
    }
  }
}
