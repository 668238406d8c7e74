package dev.weft.ittests.browse;

import static dev.weft.ittests.TestCluster.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.ittests.Attached;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.protocol.Clients;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** SET GLOBAL. Other tests share these clusters, so the values are harmless, and are taken back. */
class GlobalVariablesTest {
  private static final String READ =
      "SELECT @@wait_timeout, @@global.wait_timeout, @@max_execution_time, @@global.max_execution_time";
  private static final String UNCHANGED = "28800\t28800\t0\t0";

  @Test
  void newSessionsBeginWithThem() throws Exception {
    check(SharedCluster.get());
  }

  @Test
  void alsoWhenAttached() throws Exception {
    check(Attached.get().weft());
  }

  private static void check(TestCluster cluster) throws Exception {
    try (Connection older = cluster.connect(0)) {
      cluster.execute("SET GLOBAL wait_timeout = 100 * 90, max_execution_time = 3600000");
      assertThat(rows(older, READ)).containsExactly("28800\t9000\t0\t3600000");
      assertThat(rows(older, "SHOW GLOBAL VARIABLES LIKE 'wait%'"))
          .containsExactly("wait_timeout\t9000");
      Eventually.until(
          "another node has them",
          () -> afterReturnToDefault(cluster).equals(List.of("9000\t9000\t3600000\t3600000")));
      assertThat(cluster.http(0, "SELECT @@max_execution_time").body()).isEqualTo("0\n");
    } finally {
      cluster.execute("SET @@global.wait_timeout = DEFAULT, @@global.max_execution_time = DEFAULT");
    }
    assertThat(cluster.rows(READ)).containsExactly(UNCHANGED);
  }

  private static List<String> afterReturnToDefault(TestCluster cluster) throws SQLException {
    try (Connection newer = cluster.connect(2);
        Statement statement = newer.createStatement()) {
      statement.execute("SET wait_timeout = 50");
      statement.execute("SET wait_timeout = DEFAULT");
      return rows(newer, READ);
    }
  }

  @Test
  void aRefusalChangesNothing() throws Exception {
    TestCluster cluster = SharedCluster.get();
    Map.of(
            "time_zone = 'Mars/Olympus'", "time zone",
            "version = 'x'", "read-only",
            "sql_dialect = 'clickhouse'", "Unknown global variable",
            "max_threads = 1", "Unknown global variable",
            "SESSION absent = 1", "Unknown setting")
        .forEach(
            (item, message) ->
                assertThatThrownBy(() -> cluster.execute("SET GLOBAL wait_timeout = 9000, " + item))
                    .hasMessageContaining(message));
    cluster.execute("CREATE USER no_globals");
    assertThat(setAs(cluster, "no_globals", "")).contains("needs CREATE USER ON *.*");
    cluster.execute("DROP USER no_globals");
    URI byGet =
        cluster
            .processes()
            .httpUrl(0)
            .resolve("/?sql_dialect=mysql&query=SET+GLOBAL+wait_timeout%3D9000");
    assertThat(Clients.run(new byte[0], List.of("curl", "-s", byGet.toString())).output())
        .contains("A GET request is read-only");
    assertThat(cluster.rows(READ)).containsExactly(UNCHANGED);
  }

  @Test
  void anAttachedClusterJudgesTheUser() {
    assertThat(setAs(Attached.get().weft(), "analyst", "secret"))
        .contains("SYSTEM RELOAD CONFIG ON *.*");
  }

  private static String setAs(TestCluster cluster, String user, String password) {
    return cluster
        .http(
            0,
            Map.of("user", user, "password", password, "sql_dialect", "mysql"),
            "SET GLOBAL wait_timeout = 9000")
        .body();
  }
}
