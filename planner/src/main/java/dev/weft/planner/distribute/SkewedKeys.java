package dev.weft.planner.distribute;

import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.planner.estimate.Estimate;
import dev.weft.planner.logical.JoinKinds;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Variable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Finds the keys that would bring one node far more than its share of a shuffled probe side. */
final class SkewedKeys {
  /** A key is skewed if it would give its node this much more than the average. */
  private static final double LEAST_EXCESS = 0.3;

  private SkewedKeys() {}

  /**
   * The hashes of the skewed keys. Their build rows must go to every task, which not every kind of
   * join allows.
   */
  static List<Long> hashes(Relation.Join join, List<Variable> key, Estimate probe, int nodes) {
    if (key.size() != 1 || !JoinKinds.allowsCopiesOfRight(join.kind())) {
      return List.of();
    }
    Estimate.Values values = probe.column(key.getFirst());
    Map<Value, Double> shares = new HashMap<>(values.frequent());
    shares.put(Value.NULL, values.nullShare());
    List<Value> skewed =
        shares.entrySet().stream()
            .filter(entry -> entry.getValue() * (nodes - 1) > LEAST_EXCESS)
            .map(Map.Entry::getKey)
            .toList();
    if (skewed.isEmpty()) {
      return List.of();
    }
    Type type = key.getFirst().type().nullable();
    return LongStream.of(
            BucketFunction.hash(List.of(type), List.of(Columns.of(type, skewed)), skewed.size()))
        .sorted()
        .boxed()
        .toList();
  }
}
