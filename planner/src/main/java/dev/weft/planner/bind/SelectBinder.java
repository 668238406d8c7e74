package dev.weft.planner.bind;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.expression.WindowCall;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.Declared;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.Query;
import dev.weft.planner.resolved.Term;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Binds the clauses of one SELECT, in the order in which they take effect. */
final class SelectBinder {
  private final Binding binding;
  private final Query.Select select;

  SelectBinder(Binding binding, Query.Select select) {
    this.binding = binding;
    this.select = select;
  }

  SortedPlan bind(SortedPlan from) {
    // WHERE may use an item by its alias.
    select.items().forEach(binding.literals::fix);

    Term limitBy = select.limitBy();
    List<Term> afterGrouping =
        Stream.of(
                select.items().stream(),
                select.order().stream(),
                Stream.of(select.having(), select.qualify(), limitBy))
            .flatMap(terms -> terms)
            .filter(Objects::nonNull)
            .toList();
    AggregateTerms finder = new AggregateTerms(binding.aggregates);
    List<Term> aggregates = finder.in(afterGrouping);
    Term written = select.groups();
    Term groups =
        written != null && written.form() instanceof Form.GroupsOfItems
            ? finder.groupsOf(select.items(), written.place())
            : written;
    boolean grouped = groups != null || !aggregates.isEmpty();
    RowCalls rowCalls = new RowCalls(binding);
    Relation rows =
        where(
            rowCalls.beforeGrouping(
                from.rows(),
                Stream.concat(
                        (grouped ? aggregates : afterGrouping).stream(),
                        Stream.of(select.where(), groups).filter(Objects::nonNull))
                    .toList()));
    GroupingBinder grouping =
        grouped ? new GroupingBinder(binding, rows, from.order(), groups) : null;
    List<OrderKey> inherited = grouped ? List.of() : from.order();
    if (grouping != null) {
      rowCalls.bindLate(afterGrouping, grouping);
    }

    Subqueries inHaving = new Subqueries(binding);
    Term having = select.having();
    List<Scalar> groupConditions =
        having == null
            ? List.of()
            : new ExpressionBinder(binding, inHaving, "HAVING", grouping, null).conditions(having);

    Subqueries subqueries = new Subqueries(binding);
    WindowBinder windows =
        new WindowBinder(
            binding,
            new ExpressionBinder(binding, subqueries, "a window", grouping, null),
            inherited);
    ExpressionBinder binder =
        new ExpressionBinder(binding, subqueries, "SELECT", grouping, windows);
    List<Scalar> items = binder.bindAll(select.items());
    List<Scalar> sortKeys =
        binder.bindAll(select.order().stream().map(key -> key.part(0)).toList());
    List<Scalar> limitKeys = limitBy == null ? List.of() : binder.bindAll(limitBy.operands());
    Term qualify = select.qualify();
    List<Scalar> windowConditions = qualify == null ? List.of() : binder.conditions(qualify);

    if (grouping != null) {
      inHaving.rewrite(grouping::correlate);
      subqueries.rewrite(grouping::correlate);
      rows = rowCalls.afterGrouping(grouping.build(), grouping);
    }
    rows = Relations.filter(inHaving.attachTo(rows), groupConditions);
    rows =
        subqueries.attachTo(windows.over(subqueries.attachThoseWithout(windows.results(), rows)));
    return finish(
        Relations.filter(rows, windowConditions),
        items,
        sortKeys,
        limitKeys,
        select.distinct() || !sortKeys.isEmpty() ? List.of() : inherited);
  }

  /**
   * Binds WHERE. Plain conditions come first, so that a subquery is evaluated only for the rows
   * that pass them.
   */
  private Relation where(Relation from) {
    Term where = select.where();
    if (where == null) {
      return from;
    }
    Subqueries subqueries = new Subqueries(binding);
    List<Scalar> conditions = new ExpressionBinder(binding, subqueries, "WHERE").conditions(where);
    Set<Variable> results = subqueries.results();
    Map<Boolean, List<Scalar>> plain =
        conditions.stream()
            .collect(
                Collectors.partitioningBy(
                    condition -> Collections.disjoint(Scalars.variables(condition), results)));
    return Relations.filter(
        subqueries.attachTo(Relations.filter(from, plain.getOrDefault(true, List.of()))),
        plain.getOrDefault(false, List.of()));
  }

  /** {@code inherited} is the input's order, if it is the result's too. */
  private SortedPlan finish(
      Relation input,
      List<Scalar> items,
      List<Scalar> sortKeys,
      List<Scalar> limitKeys,
      List<OrderKey> inherited) {
    Map<Scalar, Variable> outputs = new LinkedHashMap<>();
    for (int index = 0; index < items.size(); index++) {
      String name = select.names().get(index);
      outputs.computeIfAbsent(items.get(index), item -> binding.holding(name, item));
    }
    List<Variable> columns = items.stream().map(outputs::get).toList();
    Relation rows = input;
    if (select.distinct()) {
      rows = CollatedGroups.distinct(binding, rows, assignments(outputs));
    }
    Map<Scalar, Variable> added = select.distinct() ? new LinkedHashMap<>() : outputs;
    Function<Scalar, Variable> column =
        key ->
            outputs.containsKey(key)
                ? outputs.get(key)
                : added.computeIfAbsent(
                    select.distinct() ? overOutputs(key, outputs, input) : key,
                    value -> binding.holding("key", value));
    List<OrderKey> written =
        inherited.isEmpty()
            ? ExpressionBinder.order(select.order(), sortKeys.stream().map(column).toList())
            : inherited.stream()
                .map(
                    key ->
                        new OrderKey(
                            column.apply(key.variable()), key.descending(), key.nullsFirst()))
                .toList();
    List<Variable> limited = limitKeys.stream().map(column).toList();
    if (select.distinct()) {
      columns.forEach(output -> added.put(output, output));
    }
    Computed keys = new Computed(binding.variables, added.values());
    List<OrderKey> order =
        inherited.isEmpty()
            ? written.stream()
                .map(
                    key ->
                        new OrderKey(
                            keys.variableFor(sortKey(key.variable())),
                            key.descending(),
                            key.nullsFirst()))
                .toList()
            : written;
    List<Variable> partition =
        keys.variablesFor(limited.stream().map(binding.collations::groupKey).toList());
    rows = keys.over(new Relation.Project(rows, assignments(added)));
    Term limitBy = select.limitBy();
    if (limitBy != null && limitBy.form() instanceof Form.LimitBy(long offset, long count)) {
      rows = Relations.limitEach(rows, partition, order, offset, count, binding.variables);
    }
    if (!inherited.isEmpty()
        && select.offset() == 0
        && select.limit() == Relations.NO_LIMIT
        && isStillSorted(rows)) {
      return new SortedPlan(rows, columns, order);
    }
    Query.Fill fill = select.fill();
    return new SortedPlan(
        limited(
            fill == null ? rows : new FillBinder(binding, fill, order).bind(rows, columns), order),
        columns,
        order);
  }

  /** Whether no operator above a sorted subquery has changed the order of its rows. */
  private static boolean isStillSorted(Relation rows) {
    return (rows instanceof Relation.Project || rows instanceof Relation.Filter)
        ? isStillSorted(rows.inputs().getFirst())
        : rows instanceof Relation.Sort || rows instanceof Relation.Limit;
  }

  private Relation limited(Relation input, List<OrderKey> order) {
    Relation rows = input;
    long limit = select.limit();
    if (select.withTies() && limit > 0) {
      // A row ties with the last one that the limit takes, or comes before it, if its rank is
      // within the limit.
      Variable rank = binding.fresh("rank", Types.INT64, false);
      Relation ranked =
          new Relation.Window(
              rows,
              List.of(),
              order,
              List.of(),
              Map.of(rank, new WindowCall.Ranking(WindowCall.Rank.RANK, List.of(), Types.INT64)));
      rows =
          new Relation.Filter(
              ranked,
              List.of(
                  Scalars.test(
                      Kernel.LESS_OR_EQUAL,
                      rank,
                      Scalars.integer(Relations.lastRow(select.offset(), limit)))));
      limit = Relations.NO_LIMIT;
    }
    if (!order.isEmpty()) {
      rows = new Relation.Sort(rows, order, Relations.lastRow(select.offset(), limit));
    }
    return select.offset() > 0 || limit != Relations.NO_LIMIT
        ? new Relation.Limit(rows, select.offset(), limit)
        : rows;
  }

  private Scalar overOutputs(Scalar key, Map<Scalar, Variable> outputs, Relation input) {
    Scalar rewritten =
        Scalars.rewrite(key, part -> part instanceof Scalar.Constant ? part : outputs.get(part));
    if (!Collections.disjoint(Scalars.variables(rewritten), input.outputs())) {
      throw select
          .items()
          .getFirst()
          .place()
          .error(
              ErrorCode.BAD_ARGUMENTS,
              "With DISTINCT, ORDER BY can use only what is in the select list");
    }
    return rewritten;
  }

  /**
   * WITH FILL copies its sort keys into the new rows, which a collation's key cannot stand in for.
   */
  private Scalar sortKey(Variable column) {
    Scalar key = binding.collations.orderKey(column);
    Query.Fill fill = select.fill();
    if (fill != null
        && !key.equals(column)
        && binding.collations.of(column).coercibility() < Declared.OF_LITERAL) {
      throw fill.place()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "WITH FILL is not supported beside a sort key that has a collation; cast that to BINARY");
    }
    return fill == null ? key : column;
  }

  private static Map<Variable, Scalar> assignments(Map<Scalar, Variable> outputs) {
    Map<Variable, Scalar> assignments = new LinkedHashMap<>();
    outputs.forEach((value, variable) -> assignments.put(variable, value));
    return assignments;
  }
}
