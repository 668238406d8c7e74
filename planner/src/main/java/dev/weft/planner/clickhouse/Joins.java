package dev.weft.planner.clickhouse;

import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.AsofJoins;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.JoinKeys;
import dev.weft.planner.logical.JoinKinds;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Binds one JOIN. ClickHouse's own kinds become ordinary joins, of inputs that have one row for
 * each key.
 */
record Joins(Context context, QueryTree node, Rows left, Rows right) {
  Rows bind() {
    String kind = node.attribute("kind");
    Unsupported.refuseIf(!kind.matches("INNER|LEFT|RIGHT|FULL|CROSS|COMMA"), kind + " JOIN");
    JoinKind plain = kind.matches("CROSS|COMMA") ? JoinKind.INNER : JoinKind.valueOf(kind);
    JoinConditions on = JoinConditions.of(context, node, left, right);
    // The side whose rows a SEMI, an ANTI or an ANY join goes by, and the other.
    boolean mirrored = plain == JoinKind.RIGHT;
    Rows kept = mirrored ? right : left;
    Rows other = mirrored ? left : right;
    QueryTree otherNode = node.only(mirrored ? "LEFT TABLE EXPRESSION" : "RIGHT TABLE EXPRESSION");
    String strictness = node.attribute("strictness");
    Relation joined =
        switch (strictness) {
          case "", "ALL" -> join(plain, on.conditions());
          case "ANTI" -> {
            context.blank(otherNode);
            yield new Relation.Join(JoinKind.ANTI, kept.relation, other.relation, on.conditions());
          }
          case "SEMI" ->
              isReadOutside(otherNode)
                  ? join(JoinKind.INNER, firstMatches(other, kept, on.conditions()))
                  : new Relation.Join(
                      JoinKind.SEMI, kept.relation, other.relation, on.conditions());
          case "ANY" -> {
            Unsupported.refuseIf(plain == JoinKind.FULL, "FULL ANY JOIN");
            List<Scalar> conditions = firstMatches(other, kept, on.conditions());
            yield join(
                plain,
                plain == JoinKind.INNER ? firstMatches(kept, other, conditions) : conditions);
          }
          case "ASOF" -> asof(plain, on);
          default -> throw Unsupported.construct(strictness + " JOIN");
        };
    Rows rows = new Rows(context, joined);
    if (strictness.matches("ANTI|ASOF|ANY|SEMI")
        && joined.outputs().containsAll(OrderKey.variables(kept.order))) {
      rows.order = kept.order;
    }
    return rows;
  }

  private Relation join(JoinKind kind, List<Scalar> conditions) {
    if (JoinKinds.keepsUnmatchedLeft(kind)) {
      context.padded.addAll(right.relation.outputs());
    }
    if (JoinKinds.keepsUnmatchedRight(kind)) {
      context.padded.addAll(left.relation.outputs());
    }
    return new Relation.Join(kind, left.relation, right.relation, conditions);
  }

  private boolean isReadOutside(QueryTree side) {
    Set<Integer> sources = side.all().map(below -> below.id).collect(Collectors.toSet());
    Predicate<QueryTree> reads = column -> column.is("COLUMN") && sources.contains(column.source());
    return context.root.all().filter(reads).count() > node.all().filter(reads).count();
  }

  /**
   * Leaves a side the first of its rows that could match for each key, and gives the conditions
   * that remain.
   */
  private List<Scalar> firstMatches(Rows side, Rows other, List<Scalar> conditions) {
    JoinKeys split = filtered(side, other, conditions);
    Set<Variable> ofOther = Relations.outputSet(other.relation);
    Unsupported.refuseIf(
        !ofOther.containsAll(Scalars.variables(split.residual())),
        "An ANY or SEMI JOIN with a condition on both sides that is no equality");
    Computed keys = new Computed(context.variables, side.relation.outputs());
    List<JoinKeys.Key> computed =
        split.keys().stream()
            .map(
                key ->
                    new JoinKeys.Key(keys.variableFor(key.left()), key.right(), key.nullsMatch()))
            .toList();
    side.relation =
        Relations.limitEach(
            keys.over(side.relation),
            computed.stream().map(key -> (Variable) key.left()).distinct().toList(),
            side.order,
            0,
            1,
            context.variables);
    return Relations.concatenate(
        computed.stream().map(JoinKeys.Key::condition).toList(), split.residual());
  }

  /**
   * Applies the conditions that read only one side to it. In the rest, that side's keys come first.
   */
  private static JoinKeys filtered(Rows side, Rows other, List<Scalar> conditions) {
    Set<Variable> own = Relations.outputSet(side.relation);
    Map<Boolean, List<Scalar>> local =
        conditions.stream()
            .collect(
                Collectors.partitioningBy(
                    condition -> own.containsAll(Scalars.variables(condition))));
    side.filter(local.getOrDefault(true, List.of()));
    return JoinKeys.of(
        local.getOrDefault(false, List.of()), own, Relations.outputSet(other.relation));
  }

  private Relation asof(JoinKind kind, JoinConditions on) {
    JoinConditions.Inequality times = on.asof();
    JoinKeys split = filtered(right, left, on.conditions());
    if (times == null
        || !split.residual().isEmpty()
        || split.keys().stream().anyMatch(JoinKeys.Key::nullsMatch)
        || JoinKinds.keepsUnmatchedRight(kind)) {
      throw Unsupported.construct("Such an ASOF JOIN");
    }
    AsofJoins.Side probe =
        side(
            left,
            split.keys().stream().map(key -> widened(key.right(), key.left())).toList(),
            times.left());
    AsofJoins.Side build =
        side(
            right,
            split.keys().stream().map(key -> widened(key.left(), key.right())).toList(),
            times.right());
    // Both sides pass through one union, so the plan cannot tell which columns are never NULL.
    context.padded.addAll(probe.rows().outputs());
    context.padded.addAll(build.rows().outputs());
    return new AsofJoins(context.variables)
        .join(probe, build, times.comparison(), kind == JoinKind.LEFT);
  }

  /** Keys of different integer types are sorted together. */
  private static Scalar widened(Scalar key, Scalar other) {
    return key.type().equals(other.type()) || key.type().equals(Types.INT64)
        ? key
        : Scalars.call(Kernel.CAST, Types.INT64, key);
  }

  private AsofJoins.Side side(Rows rows, List<Scalar> keys, Typed time) {
    Computed computed = new Computed(context.variables, rows.relation.outputs());
    List<Variable> columns =
        computed.variablesFor(Relations.concatenate(keys, List.of(time.scalar())));
    return new AsofJoins.Side(computed.over(rows.relation), columns);
  }
}
