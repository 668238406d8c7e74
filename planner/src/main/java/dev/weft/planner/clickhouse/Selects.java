package dev.weft.planner.clickhouse;

import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Binds one SELECT, clause by clause in ClickHouse's order. */
record Selects(Context context, Queries queries) {
  private static final List<String> AFTER_GROUPING =
      List.of("PROJECTION", "HAVING", "QUALIFY", "ORDER BY", "LIMIT BY");
  private static final Pattern KNOWN =
      Pattern.compile(
          "PROJECTION|JOIN TREE|WHERE|GROUP BY|HAVING|WINDOW|QUALIFY|ORDER BY|INTERPOLATE|LIMIT BY( LIMIT| OFFSET)?|LIMIT|OFFSET|CORRELATED COLUMNS");

  /** The distinct calls of some kind that are computed after the grouping. */
  static List<QueryTree> calls(Context context, QueryTree select, Predicate<QueryTree> kind) {
    Set<Integer> seen = new HashSet<>();
    return AFTER_GROUPING.stream()
        .flatMap(section -> select.child(section).stream())
        .flatMap(QueryTree::inScope)
        .filter(node -> node.is("FUNCTION") && kind.test(node))
        .filter(call -> seen.add(context.signature(call)))
        .toList();
  }

  /**
   * @param totals whether it is the row of WITH TOTALS that is wanted, in place of the others
   */
  Bound bind(QueryTree select, boolean totals) {
    select
        .sectionNames()
        .forEach(section -> Unsupported.refuseIf(!KNOWN.matcher(section).matches(), section));
    Rows rows = new Sources(context, queries).bind(select.only("JOIN TREE"));
    Expressions expressions = new Expressions(context, rows);
    Consumer<String> filter =
        section -> select.child(section).map(expressions::conditions).ifPresent(rows::filter);
    filter.accept("WHERE");
    Optional<Grouping> grouping = Grouping.of(context, select, rows);
    grouping.ifPresent(Grouping::group);
    filter.accept("HAVING");
    if (totals) {
      Unsupported.refuseIf(
          !calls(
                  context,
                  select,
                  call ->
                      call.attribute("function_type").equals("window") || call.calls("arrayJoin"))
              .isEmpty(),
          "WITH TOTALS beside a window or arrayJoin");
      grouping
          .orElseThrow(() -> Unsupported.construct("WITH TOTALS without an aggregate"))
          .total(select.child("HAVING").isPresent());
      List<Variable> row = rows.variablesFor(expressions.values(select.list("PROJECTION")));
      return new Bound(rows.relation, row, select.fields(), List.of());
    }
    new Windows(context, rows).bind(select);
    filter.accept("QUALIFY");

    List<QueryTree> sorts = select.list("ORDER BY");
    List<QueryTree> items = select.list("PROJECTION");
    List<Typed> values =
        new ArrayList<>(
            expressions.values(
                Stream.of(items, SortItem.keys(sorts), select.list("LIMIT BY"))
                    .flatMap(List::stream)
                    .toList()));
    List<Variable> columns = rows.variablesFor(values);
    IntStream.range(0, values.size())
        .forEach(index -> values.set(index, values.get(index).with(columns.get(index))));
    int keysEnd = items.size() + sorts.size();
    if (select.flag("is_distinct")) {
      if (!sorts.isEmpty()
          && columns.subList(0, items.size()).containsAll(columns.subList(items.size(), keysEnd))) {
        rows.order = List.of();
      }
      rows.distinct(values.subList(0, items.size()), columns);
    }
    List<Variable> result = columns.subList(0, items.size());
    new Ordering(context, select, rows, SortItem.of(sorts, values.subList(items.size(), keysEnd)))
        .bind(values.subList(keysEnd, values.size()), select.fields(), result);
    return new Bound(rows.relation, result, select.fields(), rows.order);
  }
}
