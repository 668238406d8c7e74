package dev.weft.planner.views;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Field;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.UserServer;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A view's query as a join, perhaps grouped, and what its stored columns hold.
 *
 * @param keys over the block's tables; null if it does not group
 * @param columns only those that a query can use
 */
public record ViewShape(
    FreshView view, JoinBlock block, @Nullable List<Scalar> keys, List<Column> columns) {
  /**
   * @param holds a scalar over the block's tables, or one of {@link Measures}
   * @param result for a measure, the type of its aggregate, which the stored value is a cast of
   */
  record Column(TableColumn stored, Scalar holds, Type result) {}

  /**
   * Empty if the query has another form, or could give other rows at another time.
   *
   * @param plan simplified
   * @param fields the result's, whose bare types may yet be Nullable
   */
  public static Optional<ViewShape> of(FreshView view, LogicalPlan plan, List<Field> fields) {
    Map<Variable, Scalar> results = Relations.identity(plan.columns());
    Relation top = plan.relation();
    while (top instanceof Relation.Project
        || (top instanceof Relation.Sort sort && sort.limit() == Relations.NO_LIMIT)) {
      if (top instanceof Relation.Project project) {
        results.replaceAll((_, value) -> Scalars.substitute(value, project.assignments()));
        if (results.values().stream()
            .anyMatch(value -> Scalars.size(value) > JoinBlock.LARGEST_SCALAR)) {
          return Optional.empty();
        }
      }
      top = top.inputs().getFirst();
    }
    Relation.Aggregate aggregate = top instanceof Relation.Aggregate grouping ? grouping : null;
    JoinBlock block = JoinBlock.of(aggregate == null ? top : aggregate.input()).orElse(null);
    // A copy of one table's rows may be sorted worse for a query than the table is.
    if (block == null
        || (aggregate == null && block.scans().size() == 1)
        || !view.basis().containsAll(block.tableIds())
        || fields.size() != view.definition().columns().size()) {
      return Optional.empty();
    }
    List<Scalar> keys =
        aggregate == null ? null : aggregate.keys().stream().map(block::inlined).toList();
    // A group has 0 and -0, which an expression may tell apart.
    if (Stream.concat(block.conditions().stream(), Stream.ofNullable(keys).flatMap(List::stream))
            .anyMatch(ViewShape::varies)
        || (keys != null && keys.stream().anyMatch(key -> key.type().sql().contains("Float")))) {
      return Optional.empty();
    }
    Set<Variable> nullable = new Nullability().outputs(plan.relation());
    List<Column> columns = new ArrayList<>();
    for (int index = 0; index < fields.size(); index++) {
      String name = view.definition().columns().get(index);
      Variable output = plan.columns().get(index);
      Type type = fields.get(index).type();
      boolean hasNull =
          type.allowsNull() || (nullable.contains(output) && !(type instanceof Type.Opaque));
      view.table().columns().stream()
          .filter(
              stored ->
                  stored.name().equals(name)
                      && (stored.kind() == TableColumn.Kind.ORDINARY
                          || stored.kind() == TableColumn.Kind.DEFAULT)
                      && stored.type().bare().equals(output.type())
                      && stored.type().allowsNull() == hasNull)
          .flatMap(
              stored ->
                  column(stored, requireNonNull(results.get(output)), aggregate, block).stream())
          .filter(column -> !varies(column.holds()))
          .forEach(columns::add);
    }
    return columns.isEmpty()
        ? Optional.empty()
        : Optional.of(new ViewShape(view, block, keys, columns));
  }

  private static Optional<Column> column(
      TableColumn stored, Scalar value, Relation.@Nullable Aggregate aggregate, JoinBlock block) {
    if (aggregate == null || aggregate.keys().containsAll(Scalars.variables(value))) {
      return Optional.of(new Column(stored, block.inlined(value), value.type()));
    }
    Scalar result = uncast(value);
    Aggregation call = aggregate.calls().get(result);
    boolean lossless =
        call != null
            && (result.equals(value)
                || (call.is(AggregateCall.Function.COUNT)
                    && value.equals(Scalars.call(Kernel.CAST, Types.UINT64, result)))
                || (call.method() instanceof Aggregation.InEngine engine
                    && engine.phase().givesState
                    && stored.type().sql().equals(engine.stateType())));
    return lossless
        ? Optional.of(new Column(stored, Measures.of(requireNonNull(call), block), result.type()))
        : Optional.empty();
  }

  private static Scalar uncast(Scalar value) {
    boolean cast =
        Scalars.is(value, Kernel.CAST)
            || (value instanceof Scalar.EngineCall call
                && call.name().matches("CAST|assumeNotNull"));
    return cast ? uncast(value.arguments().getFirst()) : value;
  }

  private static boolean varies(Scalar scalar) {
    return UserServer.readsDictionary(scalar)
        || Scalars.contains(scalar, Scalar.Parameter.class::isInstance);
  }

  /** Its outputs line up with {@link #columns}. */
  Relation.Scan scan(Variables variables) {
    Map<Variable, TableColumn> read = new LinkedHashMap<>();
    columns.forEach(
        column ->
            read.put(
                variables.fresh(column.stored().name(), column.stored().type()), column.stored()));
    return new Relation.Scan(view.table(), read, false);
  }
}
