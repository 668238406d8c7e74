package dev.weft.planner.lower;

import dev.weft.block.type.Type;
import dev.weft.catalog.TableKind;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.settings.Pushdown;
import dev.weft.planner.estimate.Estimator;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.CollationKeys;
import dev.weft.planner.logical.JoinKeys;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.UserServer;
import dev.weft.planner.print.ClickHouseTypes;
import dev.weft.planner.print.Translations;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides which subtrees of a distributed plan become one statement for ClickHouse. */
public final class ScanPushdown {
  /**
   * A join of inputs up to this size is one statement in place of two and a wait for a filter. A
   * larger one stays with the workers, whose runtime filter reaches every scan below it.
   */
  private static final double MOST_JOINED_ROWS = 10_000;

  /** Each may become a subquery, and ClickHouse analyses those recursively. */
  private static final int MOST_OPERATORS = 24;

  private final Pushdown level;
  private final Nullability nullability;
  private final Estimator estimator;
  private final IdentityHashMap<Relation, Boolean> known = new IdentityHashMap<>();

  public ScanPushdown(Pushdown level, Nullability nullability, Estimator estimator) {
    this.level = level;
    this.nullability = nullability;
    this.estimator = estimator;
  }

  public boolean takes(Relation relation) {
    Boolean taken = known.get(relation);
    if (taken == null) {
      taken =
          relation.inputs().stream().allMatch(this::takes)
              && operators(relation) <= MOST_OPERATORS
              && takesOperator(relation);
      known.put(relation, taken);
    }
    return taken;
  }

  boolean takes(Scalar scalar, Relation input) {
    return Translations.isProven(scalar, nullability.outputs(input)::contains)
        && (!CollationKeys.needsOwnEngine(scalar)
            || Relations.scans(input)
                .allMatch(scan -> scan.table().kind().supports(TableKind.Pushdown.COLLATIONS)));
  }

  private static int operators(Relation relation) {
    return 1 + relation.inputs().stream().mapToInt(ScanPushdown::operators).sum();
  }

  private boolean takesOperator(Relation relation) {
    return switch (relation) {
      case Relation.Scan _, Relation.Generator _ -> true;
      case Relation.EngineSelect select ->
          level != Pushdown.SCAN
              && select.scalars().stream()
                  .allMatch(
                      scalar ->
                          takes(scalar, select.input()) && keepsItsNull(scalar, select.input()));
      case Relation.Filter filter ->
          filter.conditions().stream().allMatch(condition -> takes(condition, filter.input()));
      case Relation.Project project ->
          project.assignments().values().stream()
              .allMatch(
                  value -> takes(value, project.input()) && keepsItsNull(value, project.input()));
      case Relation.Aggregate aggregate ->
          level != Pushdown.SCAN
              && aggregate.keys().stream()
                  .allMatch(
                      key ->
                          Translations.hasSameOrder(key.type())
                              || key.type() instanceof Type.Floating
                              || key.type() instanceof Type.Uuid)
              && aggregate.calls().entrySet().stream()
                  .allMatch(call -> Translations.isProven(call.getValue(), call.getKey().type()));
      // A worker must still sort and cut the rows of a task's statements: see takesFirstRows.
      case Relation.Sort _, Relation.Limit _ -> false;
      case Relation.Join join ->
          level == Pushdown.JOIN
              && takesJoin(join)
              && join.inputs().stream()
                  .allMatch(input -> estimator.rows(input) <= MOST_JOINED_ROWS);
      case Relation.Values _,
          Relation.Shared _,
          Relation.Expand _,
          Relation.Unnest _,
          Relation.Recursion _,
          Relation.WorkingRows _,
          Relation.Window _,
          Relation.Union _,
          Relation.Exchange _ ->
          false;
    };
  }

  /**
   * Where one statement of the node's ClickHouse should begin, so that it ends with this operator:
   * the input of the lowest operator that needs the engine, in a chain that has an aggregate or a
   * window of ClickHouse's. Null if there is no such chain.
   */
  @Nullable Relation feed(Relation top) {
    Relation feed = null;
    boolean heavy = false;
    Relation operator = top;
    for (int depth = 0;
        depth < MOST_OPERATORS
            && operator instanceof Relation.Unary unary
            && !takes(unary)
            && takesOperator(unary)
            && Relations.scalars(unary).stream().noneMatch(UserServer::isNeededBy);
        depth++) {
      boolean own =
          unary instanceof Relation.EngineSelect
              || (unary instanceof Relation.Aggregate aggregate
                  && aggregate.calls().values().stream().anyMatch(Aggregation::inEngine));
      heavy |= own;
      if (own || (heavy && EngineCallSplit.isNeeded(List.copyOf(Relations.scalars(unary))))) {
        feed = unary.input();
      }
      operator = unary.input();
    }
    return feed;
  }

  /** Whether ClickHouse can also thin out the rows below a sort with a limit. */
  boolean takesFirstRows(Relation.Sort sort) {
    return level != Pushdown.SCAN
        && sort.limit() != Relations.NO_LIMIT
        && (takes(sort.input()) || feed(sort.input()) != null)
        && sort.order().stream()
            .map(key -> key.variable().type())
            .allMatch(type -> Translations.hasSameOrder(type) || type instanceof Type.Floating);
  }

  private boolean keepsItsNull(Scalar value, Relation input) {
    return ClickHouseTypes.canBeNull(value.type())
        || value.type() instanceof Type.Opaque
        || !Nullability.of(value, nullability.outputs(input)::contains);
  }

  private boolean takesJoin(Relation.Join join) {
    JoinKeys split = JoinKeys.of(join);
    return join.kind() != JoinKind.MARK
        && join.filters().isEmpty()
        && Relations.scans(join)
            .allMatch(scan -> scan.table().kind().supports(TableKind.Pushdown.JOIN))
        && !split.keys().isEmpty()
        && split.keys().stream()
            .allMatch(
                key ->
                    !key.nullsMatch()
                        && Translations.hasSameOrder(key.left().type())
                        && key.left().type().equals(key.right().type()))
        && split.residual().stream()
            .allMatch(condition -> join.kind() == JoinKind.INNER && takes(condition, join))
        && nullability.outputs(join).stream()
            .allMatch(output -> ClickHouseTypes.canBeNull(output.type()));
  }
}
