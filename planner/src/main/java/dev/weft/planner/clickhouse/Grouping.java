package dev.weft.planner.clickhouse;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Renaming;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Binds one SELECT's GROUP BY and aggregates. Afterwards its rows are the groups, and know only
 * their keys and results.
 */
final class Grouping {
  private static final int MOST_SETS = 4096;

  private final Context context;
  private final Rows rows;
  private final String kind;
  private final List<QueryTree> aggregates;
  private final List<QueryTree> groupings;

  /** By their signatures. */
  private final Map<Integer, QueryTree> keyNodes = new LinkedHashMap<>();

  private final List<Set<Integer>> sets = new ArrayList<>();
  private final Map<Integer, Typed> keys = new LinkedHashMap<>();
  private final Relation input;
  private final List<OrderKey> order;
  private final AggregateCalls calls;

  /** Empty if the SELECT does not aggregate. */
  static Optional<Grouping> of(Context context, QueryTree select, Rows rows) {
    List<QueryTree> aggregates =
        Selects.calls(context, select, call -> call.attribute("function_type").equals("aggregate"));
    return aggregates.isEmpty() && select.child("GROUP BY").isEmpty()
        ? Optional.empty()
        : Optional.of(new Grouping(context, select, rows, aggregates));
  }

  private Grouping(Context context, QueryTree select, Rows rows, List<QueryTree> aggregates) {
    this.context = context;
    this.rows = rows;
    this.aggregates = aggregates;
    this.kind = select.attribute("group_by_type");
    this.groupings = Selects.calls(context, select, call -> call.calls("grouping"));
    listSets(select.list("GROUP BY"));

    Expressions expressions = new Expressions(context, rows);
    List<Typed> values =
        new ArrayList<>(
            expressions.values(List.copyOf(keyNodes.values())).stream().map(Typed::asKey).toList());
    aggregates.forEach(call -> values.addAll(expressions.values(call.arguments())));
    Iterator<Variable> columns = rows.variablesFor(values).iterator();
    values.replaceAll(value -> value.with(columns.next()));
    keyNodes.keySet().forEach(key -> keys.put(key, values.get(keys.size())));
    this.calls =
        new AggregateCalls(context, aggregates, values.subList(keys.size(), values.size()));
    this.input = rows.relation;
    this.order = rows.order;
  }

  private void listSets(List<QueryTree> written) {
    if (kind.equals("grouping_sets")) {
      written.forEach(set -> sets.add(Set.copyOf(note(set.list("")))));
      return;
    }
    // Beside aggregates ClickHouse drops constant keys, so no set is without them.
    Set<Integer> constants =
        written.stream()
            .filter(key -> key.is("CONSTANT") && !aggregates.isEmpty())
            .map(context::signature)
            .collect(Collectors.toSet());
    List<Integer> all = note(written).stream().filter(key -> !constants.contains(key)).toList();
    switch (kind) {
      case "rollup" ->
          IntStream.rangeClosed(0, all.size())
              .forEach(dropped -> sets.add(Set.copyOf(all.subList(0, all.size() - dropped))));
      case "cube" -> {
        Unsupported.refuseIf(Math.pow(2, all.size()) > MOST_SETS, "A CUBE of so many keys");
        sets.addAll(Sets.powerSet(new LinkedHashSet<>(all)));
      }
      default -> sets.add(Set.copyOf(all));
    }
    sets.replaceAll(set -> Sets.union(set, constants));
  }

  private List<Integer> note(List<QueryTree> written) {
    written.forEach(key -> keyNodes.putIfAbsent(context.signature(key), key));
    return written.stream().map(context::signature).distinct().toList();
  }

  void group() {
    if (!kind.isEmpty()) {
      groupBySets();
      return;
    }
    List<Variable> columns = new ArrayList<>(keyColumns().stream().distinct().toList());
    Relation grouped = input;
    if (columns.isEmpty() && context.correlation > 0) {
      // There ClickHouse gives no row for no rows, and so NULL even for a count.
      columns.add(context.variables.fresh("group", Types.BOOL));
      grouped = Relations.extend(input, Map.of(columns.getFirst(), Scalars.TRUE));
    }
    AggregateCalls.Groups groups = calls.over(grouped, columns, order);
    finish(
        groups.relation(),
        keyColumns(),
        groups.results(),
        groupings.stream().map(_ -> mask(0)).toList(),
        false);
  }

  private List<Variable> keyColumns() {
    return keys.values().stream().map(key -> (Variable) key.scalar()).toList();
  }

  private void groupBySets() {
    // Only an empty set that is written out has a row when there is no input.
    Map<Boolean, List<Set<Integer>>> global =
        sets.stream()
            .collect(
                Collectors.partitioningBy(set -> set.isEmpty() && kind.equals("grouping_sets")));
    List<Set<Integer>> keyed = global.getOrDefault(false, List.of());
    List<Variable> added =
        new ArrayList<>(keyColumns().stream().map(context.variables::like).toList());
    groupings.forEach(_ -> added.add(context.variables.fresh("grouping", Types.UINT64)));
    Variable number = context.variables.fresh("set", Types.INT64);
    List<List<Scalar>> variants =
        IntStream.range(0, keyed.size())
            .mapToObj(
                index ->
                    Relations.<Scalar>concatenate(
                        variant(keyed.get(index)), List.of(Scalars.integer(index))))
            .toList();
    List<Variable> all = Relations.concatenate(added, List.of(number));

    List<LogicalPlan> branches = new ArrayList<>();
    if (!keyed.isEmpty()) {
      AggregateCalls.Groups groups =
          calls.over(new Relation.Expand(input, all, variants), all, order);
      branches.add(
          new LogicalPlan(groups.relation(), Relations.concatenate(added, groups.results())));
    }
    for (Set<Integer> empty : global.getOrDefault(true, List.of())) {
      AggregateCalls.Groups total = calls.over(input, List.of(), order);
      List<Variable> absent = added.stream().map(context.variables::like).toList();
      List<Scalar> values = variant(empty);
      Relation row =
          Relations.extend(
              total.relation(),
              IntStream.range(0, absent.size())
                  .boxed()
                  .collect(ImmutableMap.toImmutableMap(absent::get, values::get)));
      Renaming copy = Renaming.forCopyOf(row, context.variables);
      branches.add(
          new LogicalPlan(
              copy.in(row), copy.of(Relations.<Variable>concatenate(absent, total.results()))));
    }
    LogicalPlan united =
        branches.size() == 1 ? branches.getFirst() : Queries.union(branches, context.variables);
    List<Variable> outputs = united.columns();
    finish(
        united.relation(),
        outputs.subList(0, keys.size()),
        outputs.subList(added.size(), outputs.size()),
        List.copyOf(outputs.subList(keys.size(), added.size())),
        true);
  }

  /** The keys, NULL where the set lacks them, and the value of each call of {@code grouping}. */
  private List<Scalar> variant(Set<Integer> set) {
    List<Scalar> values = new ArrayList<>();
    keys.forEach(
        (key, value) ->
            values.add(set.contains(key) ? value.scalar() : Scalars.none(value.scalar().type())));
    groupings.forEach(
        call ->
            values.add(
                mask(
                    call.arguments().stream()
                        .mapToLong(key -> set.contains(context.signature(key)) ? 0 : 1)
                        .reduce(0, (bits, bit) -> 2 * bits + bit))));
    return values;
  }

  private static Scalar mask(long bits) {
    return new Scalar.Constant(Value.of(bits), Types.UINT64);
  }

  /**
   * Replaces the groups by the one row of WITH TOTALS.
   *
   * @param filtered whether HAVING has dropped groups, whose rows then do not count
   */
  void total(boolean filtered) {
    Unsupported.refuseIf(
        filtered && !kind.isEmpty(), "WITH TOTALS beside HAVING and grouping sets");
    Relation counted = input;
    if (filtered) {
      Unsupported.refuseIf(
          !keyColumns().stream().map(Variable::type).allMatch(ExactTypes::hasSameEquality),
          "WITH TOTALS beside HAVING and such keys");
      Renaming copy = Renaming.forCopyOf(rows.relation, context.variables);
      counted =
          new Relation.Join(
              JoinKind.SEMI,
              input,
              copy.in(rows.relation),
              Scalars.sameValues(keyColumns(), copy.of(keyColumns())));
    }
    AggregateCalls.Groups total = calls.over(counted, List.of(), order);
    List<Variable> absent = keyColumns().stream().map(context.variables::like).toList();
    finish(
        Relations.extend(total.relation(), Maps.toMap(absent, key -> Scalars.none(key.type()))),
        absent,
        total.results(),
        groupings.stream().map(_ -> mask(0)).toList(),
        true);
  }

  private void finish(
      Relation groups,
      List<Variable> columns,
      List<Variable> results,
      List<Scalar> masks,
      boolean padded) {
    rows.order = List.of();
    rows.computed.clear();
    Map<Variable, Scalar> restored = new LinkedHashMap<>();
    Iterator<Variable> each = columns.iterator();
    keyNodes.forEach(
        (signature, node) -> {
          Variable column = each.next();
          Scalar value =
              Typed.fromKey(
                  new Typed(column, column.type().nullableIf(padded || node.type().allowsNull())),
                  node.type());
          Variable key =
              value.equals(column) ? column : context.variables.fresh(column.name(), node.type());
          restored.put(key, value);
          if (padded) {
            context.padded.add(key);
          }
          // An equal constant elsewhere may be an argument that must stay one.
          if (!node.is("CONSTANT") || context.readsTable(node)) {
            rows.computed.put(signature, key);
          }
        });
    rows.relation = Relations.extend(groups, restored);
    IntStream.range(0, results.size())
        .forEach(
            index ->
                rows.computed.put(context.signature(aggregates.get(index)), results.get(index)));
    IntStream.range(0, masks.size())
        .forEach(
            index -> rows.computed.put(context.signature(groupings.get(index)), masks.get(index)));
  }
}
