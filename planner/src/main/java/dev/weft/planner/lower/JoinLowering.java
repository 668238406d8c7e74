package dev.weft.planner.lower;

import dev.weft.block.type.Type;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.RuntimeFilter;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.JoinKeys;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Turns a join into a hash join, whose inputs compute its keys and its calls of ClickHouse. */
record JoinLowering(OperatorLowering operators, Variables variables) {
  LoweredOperator lower(Relation.Join join) {
    JoinKeys split = JoinKeys.of(join);
    if (join.kind() == JoinKind.INNER && EngineCallSplit.isNeeded(split.residual())) {
      Map<Boolean, List<Scalar>> above =
          join.conditions().stream()
              .collect(
                  Collectors.partitioningBy(
                      condition -> EngineCallSplit.isNeeded(List.of(condition))));
      return operators.filter(
          new Relation.Filter(
              new Relation.Join(
                  JoinKind.INNER,
                  join.left(),
                  join.right(),
                  above.getOrDefault(false, List.of()),
                  null,
                  join.filters()),
              above.getOrDefault(true, List.of())));
    }
    Computed leftKeys = new Computed(variables, join.left().outputs());
    Computed rightKeys = new Computed(variables, join.right().outputs());
    List<Variable> probeKeys =
        split.keys().stream()
            .map(key -> leftKeys.variableFor(inWiderType(key.left(), key.right().type())))
            .toList();
    List<Variable> buildKeys =
        split.keys().stream()
            .map(key -> rightKeys.variableFor(inWiderType(key.right(), key.left().type())))
            .toList();
    EngineCallSplit left = operators.split(leftKeys.over(join.left()));
    EngineCallSplit right = operators.split(rightKeys.over(join.right()));
    Scalar residual = right.extract(left.extract(Scalars.and(split.residual())));

    LoweredOperator probe = operators.lower(left);
    LoweredOperator build = operators.lower(right);
    List<Variable> both = Relations.concatenate(probe.layout(), build.layout());
    List<PlanNode.JoinKey> keys =
        IntStream.range(0, probeKeys.size())
            .mapToObj(
                index ->
                    new PlanNode.JoinKey(
                        probe.position(probeKeys.get(index)),
                        build.position(buildKeys.get(index)),
                        split.keys().get(index).nullsMatch()))
            .toList();
    PlanNode node =
        new PlanNode.HashJoin(
            join.kind(),
            probe.node(),
            build.node(),
            keys,
            residual.equals(Scalars.TRUE)
                ? null
                : new ExpressionLowering(
                        both,
                        Relations.concatenate(probe.node().types(), build.node().types()),
                        operators::slot)
                    .lower(residual),
            join.outputs().stream()
                .map(output -> output.equals(join.mark()) ? both.size() : both.indexOf(output))
                .toList(),
            join.filters().stream()
                .map(
                    filter ->
                        new RuntimeFilter(
                            filter.id(),
                            buildKeys.indexOf(filter.key()),
                            filter.complete(),
                            filter.mostKeys()))
                .toList(),
            operators.types(join));
    return new LoweredOperator(node, join.outputs(), join, List.of(probe, build));
  }

  /** Equal decimals of one scale may differ in precision, and a hash table needs one layout. */
  private static Scalar inWiderType(Scalar key, Type other) {
    return key.type() instanceof Type.Decimal own
            && other instanceof Type.Decimal wider
            && wider.precision() > own.precision()
        ? Scalars.call(Kernel.CAST, wider, key)
        : key;
  }
}
