package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Eventually;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("full")
@Tag("storage")
class GrowthTest {
  @Test
  void tablesGainBucketsWithTheClusterAndStayColocated(@TempDir Path folder) throws Exception {
    try (Fleet fleet = Fleet.embedded(folder, 4, Map.of(), Stream.of())) {
      for (String table : List.of("a", "b", "fixed")) {
        fleet.run(
            0,
            "CREATE TABLE %s ORDER BY k %s AS SELECT number AS k FROM numbers(10000)"
                .formatted(table, table.equals("fixed") ? "SETTINGS buckets = 8" : ""));
      }
      String layout =
          "SELECT table_name, count(*), count(DISTINCT node) FROM system.weft_buckets GROUP BY 1 ORDER BY 1";
      assertThat(fleet.run(0, layout)).isEqualTo("a\t8\t4\nb\t8\t4\nfixed\t8\t4");
      fleet.add(4);
      fleet.add(5);
      String join = "SELECT count(*) FROM a JOIN b USING (k)";
      Eventually.until(
          "the tables have grown",
          () -> {
            assertThat(fleet.run(1, join)).isEqualTo("10000");
            return fleet.run(0, layout).equals("a\t12\t6\nb\t12\t6\nfixed\t8\t6");
          });
      assertThat(fleet.run(5, "EXPLAIN " + join)).doesNotContain("Broadcast", "Hash by", "Shuffle");
      assertThat(fleet.internalErrors()).isEmpty();
    }
  }
}
