package dev.weft.bench.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weft.bench.workload.Query;
import dev.weft.bench.workload.Workload;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The peers and the report. Weft's own side is tested where a cluster can be started. */
@Tag("full")
@Tag("tpc")
class BenchmarkTest {
  @Test
  void checksThePeersAndReusesTheirData(@TempDir Path folder) throws Exception {
    Workload tpch = Workload.tpch(0.01);
    List<Query> queries =
        List.of(
            tpch.query("q05"),
            tpch.query("6"),
            new Query("infinite", "SELECT 1 / 0"),
            new Query("unknown", "SELECT sum(fdiv(r_regionkey, 1)) FROM region"));
    Set<TimedSystem> peers =
        EnumSet.of(TimedSystem.CLICKHOUSE_ONE, TimedSystem.CLICKHOUSE_SHARDED, TimedSystem.DUCKDB);
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    PrintStream printer = new PrintStream(output, true, UTF_8);

    Path file = folder.resolve("times.json");
    Benchmark.run(tpch, queries, Benchmark.Method.BEST, peers, folder, 0, Optional.empty(), printer)
        .writeJson(file);
    assertThat(output.toString(UTF_8))
        .containsPattern("right +2/4 +2/4 +4/4")
        .contains("infinite on clickhouse_one wrong", "unknown on clickhouse_sharded failed")
        .contains("over the 2 queries that both got right");
    JsonNode json = new ObjectMapper().readTree(file.toFile());
    assertThat(json.get("queries").asInt()).isEqualTo(4);
    assertThat(json.at("/seconds/q05/clickhouse_sharded").asDouble()).isPositive();
    assertThat(json.at("/seconds/infinite/clickhouse_one").isNull()).isTrue();

    assertThat(Chart.of(file))
        .startsWith("<svg")
        .contains(">q05<", ">clickhouse_sharded<")
        .doesNotContain(">weft<");

    output.reset();
    Benchmark.run(
        tpch,
        queries.subList(0, 1),
        Benchmark.Method.BEST,
        peers,
        folder,
        0,
        Optional.empty(),
        printer);
    assertThat(output.toString(UTF_8))
        .doesNotContain("Loading")
        .containsPattern("right +1/1 +1/1 +1/1");
  }
}
