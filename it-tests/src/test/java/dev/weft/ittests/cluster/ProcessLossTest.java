package dev.weft.ittests.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.ittests.Command;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestCluster;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One cluster loses its processes one by one, which spares starting a cluster for each. */
@Tag("full")
@Tag("failover")
class ProcessLossTest {
  @TempDir Path folder;

  @Test
  void queriesFailByNameAndNeverHang() throws Exception {
    try (TestCluster cluster = TestCluster.start(folder, 3, "512m");
        Probe probe = new Probe(cluster)) {
      UserInfo.load(cluster);
      cluster.execute(ParallelInsertTest.PAIRS);
      aKilledNodeFailsTheQuery(cluster, probe);
      try (Command revived = new Command(folder, "node", "--config", folder + "/node-2.yaml")) {
        revived.awaitReady();
        Eventually.until(
            "the rows are back",
            () -> cluster.http(0, UserInfo.COUNT).body().equals(UserInfo.ROWS + "\n"));
        probe.awaitNothingStaged(0, 1, 2);
        assertThat(cluster.rows("SELECT count(*) FROM people.pairs")).containsExactly("0");
        aFrozenInitiatorFailsOthersQueriesAndLosesItsOwn(cluster, probe, revived.pid());
      }
      Command.signal("KILL", cluster.processes().pid("master"));
      assertThat(cluster.http(0, "CREATE DATABASE later").body()).contains("master");
    }
  }

  private static void aKilledNodeFailsTheQuery(TestCluster cluster, Probe probe) throws Exception {
    long pid = cluster.processes().pid("node-2");
    try (Connection connection = cluster.connect(0);
        Connection writing = cluster.connect(1)) {
      CompletableFuture<SQLException> failure = UserInfo.runEndless(connection);
      probe.awaitBusy(0, 1, 2);
      CompletableFuture<SQLException> insert =
          UserInfo.runEndless(writing, ParallelInsertTest.ENDLESS);
      probe.awaitStaged(0, 1, 2);
      Command.signal("KILL", pid);
      assertThat((Throwable) failure.join()).hasMessageContaining("node-2");
      assertThat((Throwable) insert.join()).hasMessageContaining("node-2");
      probe.awaitIdle(0, 1);
      assertThatThrownBy(() -> TestCluster.rows(connection, UserInfo.COUNT))
          .hasMessageContaining("node-2");
      assertThat(TestCluster.rows(connection, "SELECT 1")).containsExactly("1");
    }
    Eventually.until(
        "weft local tells of it",
        () -> cluster.processes().output().getLast().startsWith("weft: node-2 has ended"));
    assertThat(cluster.processes().pid("node-2")).isEqualTo(pid);
  }

  /** Its sockets stay open, so only the end of its lease tells the others. */
  private static void aFrozenInitiatorFailsOthersQueriesAndLosesItsOwn(
      TestCluster cluster, Probe probe, long pid) throws Exception {
    try (Connection toFrozen = cluster.connect(2);
        Connection writing = cluster.connect(2);
        Connection toLive = cluster.connect(0)) {
      CompletableFuture<SQLException> own = UserInfo.runEndless(toFrozen);
      probe.awaitBusy(0, 1, 2);
      CompletableFuture<SQLException> insert =
          UserInfo.runEndless(writing, ParallelInsertTest.ENDLESS);
      probe.awaitStaged(0, 1);
      Command.signal("STOP", pid);
      try {
        assertThatThrownBy(() -> TestCluster.rows(toLive, UserInfo.COUNT))
            .hasMessageContaining("node-2");
        probe.awaitIdle(0, 1);
        probe.awaitNothingStaged(0, 1);
      } finally {
        Command.signal("KILL", pid);
      }
      own.join();
      insert.join();
    }
  }
}
