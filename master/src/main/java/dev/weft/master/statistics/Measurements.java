package dev.weft.master.statistics;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.plan.message.Measurand;
import dev.weft.plan.message.StorageReply.ColumnFigures;
import dev.weft.plan.message.StorageReply.Measured;
import dev.weft.plan.trust.Login;
import dev.weft.planner.estimate.TableStatistics.ColumnStatistics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The merged statistics that some nodes collected of a table.
 *
 * @param share of the table's buckets that lie on those nodes; the others are taken to be alike
 */
public record Measurements(List<Measured> replies, double share) {
  private static final List<Field> SKETCH_FIELDS =
      List.of(new Field("slot", Types.INT32), new Field("sketch", Types.STRING));

  /** What to plan with when no node answers. */
  static final double UNKNOWN_ROWS = 100_000;

  double rows() {
    return replies.isEmpty()
        ? UNKNOWN_ROWS
        : replies.stream().mapToLong(Measured::rows).sum() / share;
  }

  /** The statistics of the columns that were asked for in that order, by their SQL. */
  Map<String, ColumnStatistics> columns(Engine engine, List<Measurand> columns) {
    List<Measured> filled = replies.stream().filter(reply -> !reply.columns().isEmpty()).toList();
    if (filled.isEmpty()) {
      return Map.of();
    }
    double sampled = filled.stream().mapToLong(Measured::sampledRows).sum();
    List<Double> counts = mergeSketches(engine, filled);
    Map<String, ColumnStatistics> statistics = new HashMap<>();
    for (int index = 0; index < columns.size(); index++) {
      int position = index;
      List<ColumnFigures> figures =
          filled.stream().map(reply -> reply.columns().get(position)).toList();
      double nullShare = figures.stream().mapToLong(ColumnFigures::nulls).sum() / sampled;
      double values = rows() * (1 - nullShare);
      double distinct =
          BucketFunction.allowedAsKey(columns.get(index).type())
              ? extrapolate(
                  counts.get(2 * index), counts.get(2 * index + 1), rows() * share / sampled)
              : values;
      statistics.put(
          columns.get(index).sql(),
          new ColumnStatistics(
              Math.min(distinct, values),
              nullShare,
              figures.stream()
                  .mapToDouble(ColumnFigures::minimum)
                  .filter(Double::isFinite)
                  .min()
                  .orElse(Double.NaN),
              figures.stream()
                  .mapToDouble(ColumnFigures::maximum)
                  .filter(Double::isFinite)
                  .max()
                  .orElse(Double.NaN),
              quantiles(filled, position),
              figures.stream().mapToLong(ColumnFigures::bytes).sum() / sampled,
              frequent(filled, position)));
    }
    return statistics;
  }

  /** Each node's bounds stand for equal shares of its own rows. */
  private static List<Double> quantiles(List<Measured> replies, int column) {
    TreeMap<Double, Double> weights = new TreeMap<>();
    int count = 0;
    for (Measured reply : replies) {
      List<Double> bounds = reply.columns().get(column).quantiles();
      bounds.forEach(
          bound -> weights.merge(bound, (double) reply.rows() / bounds.size(), Double::sum));
      count = Math.max(count, bounds.size());
    }
    double each = weights.values().stream().mapToDouble(Double::doubleValue).sum() / count;
    List<Double> merged = new ArrayList<>();
    double below = 0;
    for (Map.Entry<Double, Double> bound : weights.entrySet()) {
      below += bound.getValue();
      while (below >= (merged.size() + 0.5) * each) {
        merged.add(bound.getKey());
      }
    }
    return merged;
  }

  private static Map<Value, Double> frequent(List<Measured> replies, int column) {
    double rows = replies.stream().mapToLong(Measured::rows).sum();
    Map<Value, Double> shares = new HashMap<>();
    for (Measured reply : replies) {
      reply
          .columns()
          .get(column)
          .frequent()
          .forEach(
              frequent ->
                  shares.merge(
                      frequent.value(),
                      frequent.share() * (double) reply.rows() / rows,
                      Double::sum));
    }
    return shares;
  }

  /**
   * Extrapolates a sample's distinct count. Each further doubling of the rows is assumed to
   * multiply it as the sample's last doubling did: by two for a key, and by one for a column whose
   * values have all been seen.
   */
  static double extrapolate(double inSample, double inHalf, double rowsPerSampledRow) {
    double growth = Math.clamp(inSample / Math.max(inHalf, 1), 1, 2);
    return inSample * Math.pow(growth, Math.log(rowsPerSampledRow) / Math.log(2));
  }

  /** For each column, the count of its sketch and then of its half sketch. */
  private static List<Double> mergeSketches(Engine engine, List<Measured> replies) {
    List<Value> positions = new ArrayList<>();
    List<Value> sketches = new ArrayList<>();
    for (Measured reply : replies) {
      int position = 0;
      for (ColumnFigures figures : reply.columns()) {
        for (byte[] sketch : List.of(figures.sketch(), figures.halfSketch())) {
          positions.add(Value.of(position++));
          sketches.add(new Value.Bytes(sketch));
        }
      }
    }
    Block block =
        new Block(
            List.of(Columns.of(Types.INT32, positions), Columns.of(Types.STRING, sketches)),
            positions.size());
    EngineCall call =
        new EngineCall(
            "statistics",
            Login.DEFAULT,
            Map.of(),
            List.of(new EngineCall.TemporaryTable("sketches", SKETCH_FIELDS, List.of(block))));
    String query =
        "SELECT %s(CAST(sketch AS AggregateFunction(%s, UInt64))) FROM sketches GROUP BY slot ORDER BY slot"
            .formatted(ColumnFigures.SKETCH.formatted("Merge"), ColumnFigures.SKETCH.formatted(""));
    return engine.rows(call, query).stream()
        .map(row -> ((Value.Whole) row.getFirst()).stored().doubleValue())
        .toList();
  }
}
