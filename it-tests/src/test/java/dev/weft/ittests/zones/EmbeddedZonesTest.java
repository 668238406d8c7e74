package dev.weft.ittests.zones;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ckbridge.server.ListeningServer;
import dev.weft.ckbridge.server.TestClusterLayout;
import dev.weft.ittests.TestCluster;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Embedded nodes in a configured time zone, against a ClickHouse server in the same. */
@Tag("full")
@Tag("sql")
class EmbeddedZonesTest {
  @TempDir private Path folder;

  /** Its offset is ten and a half hours, and its summer adds another half. */
  @Test
  void aZoneWithDaylightSavingAndHalfHours() throws Exception {
    compare("Australia/Lord_Howe", 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Europe/Oslo", "America/St_Johns", "Asia/Kolkata"})
  void otherZones(String zone) throws Exception {
    compare(zone, 2);
  }

  private void compare(String zone, int nodes) throws Exception {
    try (ListeningServer server =
            ListeningServer.start(
                    folder.resolve("server"),
                    TestClusterLayout.of(List.of(1), "").inZones(_ -> zone))
                .getFirst();
        TestCluster weft = start("weft", nodes, "--timezone", zone);
        HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      new ZoneComparison(
              weft,
              sql -> {
                HttpResponse<String> response =
                    client
                        .sendAsync(
                            HttpRequest.newBuilder(server.url())
                                .POST(HttpRequest.BodyPublishers.ofString(sql))
                                .build(),
                            HttpResponse.BodyHandlers.ofString(UTF_8))
                        .join();
                assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
                return response.body();
              })
          .check();
    }
  }

  @Test
  void storedRowsKeepTheirZone() throws Exception {
    String backups = "backup_dir=" + folder.resolve("backups");
    try (TestCluster weft = start("weft", 1, "--timezone", "asia/shanghai", "--set", backups)) {
      weft.execute(
          "CREATE DATABASE kept",
          "CREATE TABLE kept.t (ts DateTime) ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY ts",
          "INSERT INTO kept.t VALUES ('2024-06-01 03:00:00')",
          "BACKUP DATABASE kept TO File('one')");
    }
    assertThatThrownBy(() -> start("weft", 1, "--timezone", "UTC"))
        .hasMessageContaining("time zone is Asia/Shanghai, and cannot become UTC");
    try (TestCluster weft = start("weft", 1, "--set", backups)) {
      weft.execute("RESTORE DATABASE kept AS again FROM File('one')");
      assertThat(weft.rows("SELECT ts, toUInt32(ts) FROM again.t WHERE toDate(ts) = '2024-06-01'"))
          .containsExactly("2024-06-01 03:00:00\t1717182000");
    }
    try (TestCluster weft = start("other", 1, "--set", backups)) {
      assertThatThrownBy(() -> weft.execute("RESTORE DATABASE kept FROM File('one')"))
          .hasMessageContaining("made in the time zone Asia/Shanghai");
    }
  }

  private TestCluster start(String name, int nodes, String... options) {
    return new TestCluster(LocalCluster.start(folder.resolve(name), nodes, options));
  }
}
