package dev.weft.bench.run;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.math.Quantiles;
import dev.weft.bench.workload.Workload;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.ckbridge.server.ListeningServer;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The benchmarks that give a few named figures, and not a time for each query. */
public record Figures(double scale, Path folder, int portOffset, PrintStream output) {
  public Map<String, Double> lookups() throws IOException, SQLException {
    try (Testbed testbed = testbed(Workload.tpch(scale))) {
      return Lookups.measure(testbed);
    }
  }

  public Map<String, Double> dashboard() throws IOException, SQLException {
    try (Testbed testbed = testbed(Workload.dashboard(scale))) {
      return Dashboard.measure(testbed);
    }
  }

  public Map<String, Double> loading() throws IOException, SQLException {
    try (Testbed testbed = testbed(Workload.tpch(scale))) {
      return Loading.measure(testbed);
    }
  }

  public Map<String, Double> planning() throws IOException, SQLException {
    Map<String, Double> figures = new LinkedHashMap<>();
    List<Double> millis = new ArrayList<>();
    try (Testbed testbed = testbed(Workload.tpch(scale));
        Planning planning = new Planning(testbed)) {
      millis.addAll(planning.newStatements());
      figures.put("cached plans a second, TPC-H with changing dates", planning.datedPerSecond());
      figures.put(
          "cached plans a second, a lookup with changing keys", planning.lookupsPerSecond());
    }
    try (Testbed testbed = testbed(Workload.tpcds(scale));
        Planning planning = new Planning(testbed)) {
      millis.addAll(planning.newStatements());
    }
    figures.put("new statement, median ms", Quantiles.median().compute(millis));
    figures.put("new statement, most ms", Collections.max(millis));
    return figures;
  }

  public Map<String, Double> handover() throws IOException {
    Map<String, Double> figures = new LinkedHashMap<>();
    try (Engine engine = EmbeddedEngine.open(folder.resolve("handover-embedded"), 4L << 30, 1)) {
      Handover.measure(engine).forEach((name, figure) -> figures.put("embedded, " + name, figure));
    }
    try (ListeningServer server =
            ListeningServer.start(Files.createDirectories(folder.resolve("handover-attached")));
        Engine engine = server.connect()) {
      Handover.measure(engine).forEach((name, figure) -> figures.put("attached, " + name, figure));
    }
    return figures;
  }

  public Map<String, Double> live() throws IOException {
    try (LiveData data = new LiveData(scale, Files.createTempDirectory(folder, "live"))) {
      return data.measure();
    }
  }

  public Map<String, Double> keys() throws IOException {
    try (Keys keys = new Keys(scale, Files.createTempDirectory(folder, "keys"))) {
      return keys.measure();
    }
  }

  public Map<String, Double> collations() throws IOException {
    try (CollatedGroupings groupings =
        new CollatedGroupings(scale, Files.createTempDirectory(folder, "collations"))) {
      return groupings.measure();
    }
  }

  public Map<String, Double> idle() {
    return IdleTables.measure(scale, folder.resolve("idle"));
  }

  public void print(Map<String, Double> figures) {
    figures.forEach(
        (name, figure) ->
            output.println(Strings.padStart(Results.figure(figure), 12, ' ') + "  " + name));
  }

  /** Weft's figure, the sharded ClickHouse's, and their ratio. */
  static Map<String, Double> compared(String unit, ToDoubleFunction<TimedSystem> figure) {
    double ours = figure.applyAsDouble(TimedSystem.WEFT);
    double theirs = figure.applyAsDouble(TimedSystem.CLICKHOUSE_SHARDED);
    return ImmutableMap.of(
        "weft, " + unit,
        ours,
        "clickhouse_sharded, " + unit,
        theirs,
        "weft / clickhouse_sharded",
        ours / theirs);
  }

  private Testbed testbed(Workload workload) {
    return new Testbed(workload, folder, portOffset, output);
  }
}
