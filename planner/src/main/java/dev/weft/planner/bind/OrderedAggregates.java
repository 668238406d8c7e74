package dev.weft.planner.bind;

import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Feeds an aggregation its rows in a subquery's order, which some of ClickHouse's aggregates keep,
 * such as groupArray.
 */
record OrderedAggregates(Variables variables, List<OrderKey> order) {
  Relation aggregate(Relation input, List<Variable> keys, Map<Variable, Aggregation> calls) {
    if (order.isEmpty() || calls.values().stream().noneMatch(Aggregation::inEngine)) {
      return new Relation.Aggregate(input, keys, calls);
    }
    // DISTINCT would become a further grouping, which loses the order. So it takes the first copy
    // of each value.
    Relation rows = input;
    Map<Variable, Aggregation> plain = new LinkedHashMap<>(calls);
    for (Map.Entry<Variable, Aggregation> entry : plain.entrySet()) {
      Aggregation call = entry.getValue();
      if (call.distinct()) {
        Variable copy = variables.fresh("copy", Types.INT64);
        Variable first = variables.fresh("first", Types.BOOL);
        Relation numbered =
            Relations.numbered(
                rows,
                Stream.concat(keys.stream(), call.variables().stream()).distinct().toList(),
                List.of(),
                copy);
        rows =
            Relations.extend(
                numbered,
                Map.of(
                    first,
                    Scalars.and(
                        List.of(
                            Scalars.test(Kernel.EQUAL, copy, Scalars.integer(1)),
                            Objects.requireNonNullElse(call.filter(), Scalars.TRUE)))));
        entry.setValue(new Aggregation(call.method(), call.arguments(), false, first));
      }
    }
    return new Relation.Aggregate(new Relation.Sort(rows, order, Relations.NO_LIMIT), keys, plain);
  }
}
