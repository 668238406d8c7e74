package dev.weft.ittests.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Stopwatch;
import com.mysql.cj.jdbc.JdbcConnection;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.initiator.session.Connections;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.Mode;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.protocol.Clients;
import dev.weft.plan.trust.Login;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Passwords, and the limits on those who have not shown one. */
@ExtendWith(SharedCluster.class)
class LoginTest {
  private static final Login SALTED = new Login("salted", "pässword 'one'");
  private static final Login CLASSIC = new Login("classic", "password two");

  private static TestCluster cluster;

  @BeforeAll
  static void create(TestCluster shared) throws SQLException {
    cluster = shared;
    cluster.execute(
        "CREATE USER salted IDENTIFIED BY 'pässword ''one'''",
        "CREATE USER classic IDENTIFIED WITH mysql_native_password BY 'password two'",
        "CREATE ROLE nobody");
  }

  @ParameterizedTest
  @EnumSource
  void takesOnlyTheRightPassword(Port port) throws IOException {
    for (Login right : List.of(SALTED, CLASSIC)) {
      for (String wrong : List.of("", right.password() + "x")) {
        Port.Answer answer =
            port.send(cluster, new Login(right.user(), wrong), Mode.CLICKHOUSE, "SELECT 1");
        assertThat(answer.denied()).as("%s", answer).isTrue();
        assertThat(answer.text()).contains("the password is wrong, or there is no such user");
        assertThat(port.send(cluster, right, Mode.STANDARD, "SELECT 1").failed()).isFalse();
      }
    }
    for (Login other :
        List.of(
            new Login("absent" + port, "x"), new Login("nobody", ""), new Login("default", "x"))) {
      assertThat(port.send(cluster, other, Mode.STANDARD, "SELECT 1").text())
          .contains("the password is wrong, or there is no such user");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mysql_native_password", "caching_sha2_password"})
  void eitherPluginMayStart(String plugin) throws Exception {
    for (Login login : List.of(SALTED, CLASSIC)) {
      try (Connection connection =
          Port.connect(cluster, login, "defaultAuthenticationPlugin=" + plugin)) {
        assertThat(TestCluster.rows(connection, "SELECT current_user()").getFirst())
            .startsWith(login.user());
      }
      // This node has not seen the password, so the first login sends it under the node's key.
      for (int time = 0; time < 2; time++) {
        Clients.Outcome outcome =
            Clients.run(
                new byte[0],
                List.of(
                    "mariadb",
                    "--no-defaults",
                    "-h",
                    LocalCluster.HOST,
                    "-P",
                    "" + cluster.processes().mysqlPort(2),
                    "--default-auth",
                    plugin,
                    "-u",
                    CLASSIC.user(),
                    "-p" + CLASSIC.password(),
                    "-Ne",
                    "SELECT 7"));
        assertThat(outcome.output()).isEqualTo("7\n");
      }
    }
    try (Connection connection =
        DriverManager.getConnection(
            "jdbc:mariadb://%s:%d/?allowPublicKeyRetrieval=true"
                .formatted(LocalCluster.HOST, cluster.processes().mysqlPort(1)),
            SALTED.user(),
            SALTED.password())) {
      assertThat(TestCluster.rows(connection, "SELECT 7")).containsExactly("7");
    }
  }

  @Test
  void aConnectionChangesItsUserAndStartsAfresh() throws SQLException {
    try (Connection connection = cluster.connect(0);
        Statement statement = connection.createStatement()) {
      JdbcConnection own = connection.unwrap(JdbcConnection.class);
      statement.execute("SET mpp_pushdown = 'scan'");
      own.changeUser(CLASSIC.user(), CLASSIC.password());
      assertThat(TestCluster.rows(connection, "SELECT current_user(), @@mpp_pushdown").getFirst())
          .startsWith("classic")
          .endsWith("join");
      assertThatThrownBy(() -> TestCluster.rows(connection, "SHOW USERS"))
          .hasMessageContaining("Access denied");
      assertThatThrownBy(() -> own.changeUser(SALTED.user(), ""))
          .hasMessageContaining("Access denied");
      assertThat(connection.isValid(5)).isFalse();
    }
  }

  @Tag("full")
  @Tag("security")
  @Test
  void aUserChangesTheirPasswordOnEveryNodeAtOnce() throws Exception {
    cluster.execute("CREATE USER changing IDENTIFIED BY 'old'");
    assertThat(
            Port.HTTP
                .send(cluster, new Login("changing", "old"), Mode.STANDARD, "SELECT 1")
                .failed())
        .isFalse();
    assertThat(
            Port.MYSQL
                .send(
                    cluster,
                    new Login("changing", "old"),
                    Mode.STANDARD,
                    "ALTER USER CURRENT_USER() IDENTIFIED BY 'new'")
                .failed())
        .isFalse();
    for (Port port : Port.values()) {
      assertThat(
              port.send(cluster, new Login("changing", "old"), Mode.STANDARD, "SELECT 1").denied())
          .isTrue();
      assertThat(
              port.send(cluster, new Login("changing", "new"), Mode.STANDARD, "SELECT 1").failed())
          .isFalse();
    }
  }

  @Test
  void failedLoginsAreSlowed() throws IOException {
    Stopwatch watch = Stopwatch.createStarted();
    for (int guess = 0; guess < 6; guess++) {
      assertThat(
              Port.HTTP.send(cluster, new Login("guessed", ""), Mode.STANDARD, "SELECT 1").denied())
          .isTrue();
    }
    assertThat(watch.elapsed()).isGreaterThan(Duration.ofMillis(100 + 100 + 200 + 400 + 800));
  }

  @Test
  void strangersAreLimitedInNumberWhileUsersGoOn() throws Exception {
    List<Socket> silent = new ArrayList<>();
    try (Connection admitted = cluster.connect(0)) {
      while (silent.size() < Connections.MOST_STRANGERS / 2) {
        silent.add(new Socket(InetAddress.getLoopbackAddress(), cluster.processes().tcpPort(0)));
      }
      Eventually.until(
          "one more is refused",
          () ->
              Port.MYSQL
                  .send(cluster, Login.DEFAULT, Mode.CLICKHOUSE, "SELECT 1")
                  .text()
                  .contains("have not logged in"));
      assertThat(TestCluster.rows(admitted, "SELECT 1")).containsExactly("1");
    } finally {
      for (Socket socket : silent) {
        socket.close();
      }
    }
    Eventually.until(
        "there is room again",
        () -> !Port.MYSQL.send(cluster, Login.DEFAULT, Mode.CLICKHOUSE, "SELECT 1").failed());
  }

  @Test
  @Tag("full")
  @Tag("security")
  void aStrangerThatTricklesIsCutOff() throws IOException {
    try (Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), cluster.processes().httpPort(0))) {
      OutputStream output = socket.getOutputStream();
      output.write("GET /?query=".getBytes(UTF_8));
      assertThatThrownBy(
              () -> {
                for (int second = 0; second < 40; second++) {
                  Thread.sleep(1000);
                  output.write('1');
                }
              })
          .isInstanceOf(IOException.class);
    }
  }
}
