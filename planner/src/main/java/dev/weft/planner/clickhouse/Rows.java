package dev.weft.planner.clickhouse;

import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.print.Formulas;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one SELECT, to which its clauses add operators in turn. No column is dropped here:
 * pruning does that later.
 */
final class Rows {
  Relation relation;

  /**
   * The order that ClickHouse would have them in. They are sorted only for an operator that can
   * tell.
   */
  List<OrderKey> order = List.of();

  /**
   * What the rows already have, by {@link Context#signature}: keys, aggregates, windows, subqueries
   * and volatile calls.
   */
  final Map<Integer, Scalar> computed = new HashMap<>();

  private final Context context;

  Rows(Context context, Relation relation) {
    this.context = context;
    this.relation = relation;
  }

  void filter(List<Scalar> conditions) {
    relation = Relations.filter(relation, conditions);
  }

  /** Computes them all in one projection, which above a join is one round trip to the engine. */
  List<Variable> variablesFor(List<Typed> values) {
    Computed projected = new Computed(context.variables, relation.outputs());
    List<Variable> columns = projected.variablesFor(values.stream().map(Typed::scalar).toList());
    relation = projected.over(relation);
    return columns;
  }

  /**
   * The same, but that what reads no column stays as it is, since a function may need it to be a
   * constant.
   */
  List<Typed> arguments(List<Typed> values) {
    Predicate<Typed> varies =
        value ->
            !(value.scalar() instanceof Scalar.Lambda)
                && !Scalars.variables(value.scalar()).isEmpty();
    Iterator<Variable> columns = variablesFor(values.stream().filter(varies).toList()).iterator();
    return values.stream()
        .map(value -> varies.test(value) ? value.with(columns.next()) : value)
        .toList();
  }

  /** Has ClickHouse compute more columns, and gives them. See {@link Relation.EngineSelect}. */
  List<Variable> select(
      String label,
      List<Typed> values,
      Relation.Clause before,
      @Nullable List<Variable> partition) {
    Map<Variable, Scalar> columns = Relations.identity(relation.outputs());
    List<Variable> added =
        values.stream()
            .map(
                value ->
                    context.variables.fresh(
                        value.scalar() instanceof Scalar.EngineCall call ? call.name() : "value",
                        value.type()))
            .toList();
    IntStream.range(0, added.size())
        .forEach(index -> columns.put(added.get(index), values.get(index).scalar()));
    relation =
        new Relation.EngineSelect(
            relation, label, columns, before, Relation.Clause.NONE, partition);
    return added;
  }

  /** Keeps {@code count} rows of each key after {@code offset}, in their order. */
  void limitBy(List<Typed> keys, long offset, long count) {
    List<Variable> columns =
        variablesFor(keys.stream().map(Typed::asKey).toList()).stream().distinct().toList();
    if (columns.stream().map(Variable::type).allMatch(ExactTypes::hasSameEquality)) {
      relation = Relations.limitEach(relation, columns, order, offset, count, context.variables);
      return;
    }
    Relation.Clause sorted = Relation.Clause.orderBy(order);
    String limit =
        " LIMIT %d, %d BY %s"
            .formatted(
                offset,
                count,
                Formulas.placeholders(order.size() + 1, order.size() + columns.size()));
    select(
        "Limit by",
        List.of(),
        new Relation.Clause(
            sorted.formula() + limit, Relations.concatenate(sorted.arguments(), columns)),
        ExactTypes.hashable(columns));
  }

  /**
   * @param needed other columns that must stay, as those of any one of the equal rows
   */
  void distinct(List<Typed> columns, List<Variable> needed) {
    List<Variable> keys = variablesFor(columns);
    if (order.isEmpty()
        && keys.containsAll(needed)
        && keys.stream().map(Variable::type).allMatch(ExactTypes::hasSameEquality)) {
      relation = Relations.distinct(relation, keys);
    } else {
      limitBy(columns, 0, 1);
    }
  }

  void limit(long offset, long count) {
    if (offset > 0 || count != Relations.NO_LIMIT) {
      relation =
          new Relation.Limit(
              order.isEmpty()
                  ? relation
                  : new Relation.Sort(relation, order, Relations.lastRow(offset, count)),
              offset,
              count);
    }
  }
}
