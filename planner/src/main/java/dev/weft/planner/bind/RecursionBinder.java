package dev.weft.planner.bind;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.resolved.Query;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Binds a recursive CTE. Its columns get types that hold both the first rows and the later ones.
 */
final class RecursionBinder {
  /** Each try widens some column, and a step seldom needs more than one. */
  private static final int MOST_TRIES = 4;

  private final Binding binding;
  private final QueryBinder queries;

  RecursionBinder(Binding binding, QueryBinder queries) {
    this.binding = binding;
    this.queries = queries;
  }

  LogicalPlan bind(Query.Recursive query) {
    LogicalPlan seed = queries.query(query.seed());
    List<Type> types = seed.columns().stream().map(column -> roomy(column.type())).toList();
    for (int tries = 1; ; tries++) {
      List<Variable> working = fresh(seed, types);
      binding.define(query.id(), working);
      LogicalPlan step = queries.query(query.step());
      List<Type> wider =
          query
              .place()
              .locating(
                  () ->
                      IntStream.range(0, working.size())
                          .mapToObj(
                              index ->
                                  roomy(
                                      binding.coercions.commonType(
                                          List.of(
                                              working.get(index).type(),
                                              step.columns().get(index).type()))))
                          .toList());
      if (wider.equals(types) || tries == MOST_TRIES) {
        return recursion(query, seed, step, types);
      }
      types = wider;
    }
  }

  private LogicalPlan recursion(
      Query.Recursive query, LogicalPlan seed, LogicalPlan step, List<Type> types) {
    List<LogicalPlan> sides =
        Stream.of(seed, step).map(side -> binding.converted(side, types)).toList();
    List<Variable> outputs = fresh(seed, types);
    Relation.Union rounds =
        new Relation.Union(
            sides.stream().map(LogicalPlan::relation).toList(),
            sides.stream().map(LogicalPlan::columns).toList(),
            outputs);
    if (!Relations.free(rounds).isEmpty()) {
      throw query
          .place()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "A recursive CTE that reads an enclosing query's columns is not supported under use_mpp_engine = 1");
    }
    LogicalPlan all = new LogicalPlan(new Relation.Recursion(rounds, !query.all()), outputs);
    // The rounds tell rows apart by their bytes.
    return query.all()
            || outputs.stream()
                .allMatch(output -> binding.collations.groupKey(output).equals(output))
        ? all
        : CollatedGroups.distinct(binding, all);
  }

  private List<Variable> fresh(LogicalPlan seed, List<Type> types) {
    return IntStream.range(0, types.size())
        .mapToObj(
            index ->
                binding.fresh(
                    seed.columns().get(index).name(),
                    types.get(index),
                    true,
                    binding.collations.of(seed.columns().get(index)).withoutValues()))
        .toList();
  }

  /**
   * Widens a numeric type to its largest form at once. Arithmetic would otherwise widen it again in
   * every try.
   */
  private static Type roomy(Type type) {
    return Numbers.fitsInt64(type)
        ? Types.INT64
        : Numbers.isExact(type) && type instanceof Type.Decimal(_, int scale)
            ? new Type.Decimal(Numbers.MOST_DIGITS, scale)
            : type;
  }
}
