package dev.weft.ittests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Command;
import dev.weft.ittests.TestCluster;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("full")
@Tag("failover")
class CatalogRecoveryTest {
  @TempDir Path folder;

  @Test
  void aKilledNodeCatchesUpAndARestartLosesNothing() throws Exception {
    try (TestCluster cluster = TestCluster.start(folder, 2, "512m")) {
      cluster.execute(
          "CREATE TABLE kept (k Int64) ORDER BY k",
          "CREATE TABLE emptied AS kept",
          "INSERT INTO kept VALUES (1), (2), (3), (4), (5), (6), (7), (8)",
          "INSERT INTO emptied VALUES (1), (2), (3), (4), (5), (6), (7), (8)");
      Command.signal("KILL", cluster.processes().pid("node-1"));
      cluster.execute(
          "ALTER TABLE kept ADD COLUMN v Int64 DEFAULT 10",
          "TRUNCATE emptied",
          "CREATE TABLE copied (k Int64) SETTINGS distribution = 'broadcast'");
      try (Command revived = new Command(folder, "node", "--config", folder + "/node-1.yaml")) {
        revived.awaitReady();
        assertThat(cluster.http(1, "INSERT INTO copied VALUES (7)").body()).isEmpty();
        assertRows(cluster);
      }
      try (TestCluster reopened = new TestCluster(cluster.processes().reopen())) {
        assertThat(reopened.rows("SHOW TABLES")).containsExactly("copied", "emptied", "kept");
        assertRows(reopened);
      }
    }
  }

  private static void assertRows(TestCluster cluster) {
    for (int node = 0; node < 2; node++) {
      assertThat(cluster.http(node, "SELECT sum(k), sum(v) FROM kept").body())
          .isEqualTo("36\t80\n");
      assertThat(cluster.http(node, "SELECT count(*) FROM emptied").body()).isEqualTo("0\n");
      assertThat(cluster.http(node, "SELECT k FROM copied").body()).isEqualTo("7\n");
    }
  }
}
