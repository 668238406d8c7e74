package dev.weft.ittests.zones;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ckbridge.server.TestClusterLayout;
import dev.weft.ittests.Attached;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Weft takes the attached servers' time zone. */
@Tag("full")
@Tag("attached")
class AttachedZonesTest {
  @ParameterizedTest
  @ValueSource(strings = {"Asia/Shanghai", "Australia/Lord_Howe"})
  void timesAreTheServers(String zone) throws Exception {
    try (Attached attached = Attached.start(TestClusterLayout.CLUSTER, false, _ -> zone)) {
      new ZoneComparison(attached.weft(), sql -> attached.servers().run(3, sql)).check();

      attached
          .weft()
          .http(
              0,
              Map.of("use_mpp_engine", "0"),
              "INSERT INTO zoned.times (id, ts) FORMAT CSV\n-1,2024-06-03 03:00:00\n");
      assertThat(attached.servers().run(3, "SELECT ts FROM zoned.times WHERE id = -1"))
          .isEqualTo("2024-06-03 03:00:00\n");
    }
  }

  @Test
  void serversThatDisagreeGiveNoMixedAnswer() throws Exception {
    try (Attached attached =
        Attached.start(
            TestClusterLayout.CLUSTER,
            false,
            server -> server == 0 ? "Europe/Oslo" : "Asia/Kolkata")) {
      attached
          .weft()
          .execute(
              "CREATE TABLE zoneless (id Int32, times Array(Nullable(DateTime))) ENGINE = MergeTree ORDER BY id",
              "CREATE TABLE counted (id Int32, at DateTime('UTC')) ENGINE = MergeTree ORDER BY id",
              "INSERT INTO counted SELECT arrayJoin(range(30)), '2024-06-01 00:00:00'");
      for (String sql : List.of("SELECT * FROM zoneless", "INSERT INTO zoneless VALUES (1, [])")) {
        assertThat(attached.weft().http(0, sql).body())
            .contains("Asia/Kolkata for Weft, but Europe/Oslo on " + attached.servers().name(0));
      }
      assertThat(
              attached
                  .weft()
                  .http(
                      0,
                      "SELECT DISTINCT toString(toDateTime(toUInt32(at))), toString(at) FROM counted")
                  .body())
          .isEqualTo("2024-06-01 05:30:00\t2024-06-01 00:00:00\n");
    }
  }
}
