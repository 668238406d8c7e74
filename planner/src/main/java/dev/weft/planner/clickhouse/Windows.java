package dev.weft.planner.clickhouse;

import com.google.common.base.Ascii;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Binds a SELECT's window functions. Rows are shuffled by the partition's keys, and ClickHouse
 * computes all the calls of one window in one statement.
 */
record Windows(Context context, Rows rows) {
  void bind(QueryTree select) {
    Map<List<Integer>, List<QueryTree>> byWindow = new LinkedHashMap<>();
    for (QueryTree call :
        Selects.calls(context, select, node -> node.attribute("function_type").equals("window"))) {
      QueryTree window = call.only("WINDOW");
      byWindow
          .computeIfAbsent(
              Stream.of("PARTITION BY", "ORDER BY")
                  .map(section -> window.child(section).map(context::signature).orElse(-1))
                  .toList(),
              _ -> new ArrayList<>())
          .add(call);
    }
    byWindow.values().forEach(this::compute);
  }

  private void compute(List<QueryTree> calls) {
    Expressions expressions = new Expressions(context, rows);
    QueryTree window = calls.getFirst().only("WINDOW");
    List<QueryTree> sorts = window.list("ORDER BY");
    List<QueryTree> keyNodes =
        Relations.concatenate(window.list("PARTITION BY"), SortItem.keys(sorts));
    List<Typed> all =
        rows.arguments(
            expressions.values(
                Relations.concatenate(
                    keyNodes, calls.stream().flatMap(call -> call.arguments().stream()).toList())));
    List<Typed> partition = all.subList(0, keyNodes.size() - sorts.size());
    List<SortItem> order = SortItem.of(sorts, all.subList(partition.size(), keyNodes.size()));

    List<Typed> values = new ArrayList<>();
    int start = keyNodes.size();
    for (QueryTree call : calls) {
      Formula formula = new Formula();
      String text =
          AggregateCalls.applied(call, all.subList(start, start + call.arguments().size()), formula)
              + " OVER ("
              + (partition.isEmpty() ? "" : "PARTITION BY " + formula.of(partition))
              + (order.isEmpty()
                  ? ""
                  : order.stream()
                      .map(item -> item.sql(formula))
                      .collect(Collectors.joining(", ", " ORDER BY ", "")))
              + frame(call.only("WINDOW"), formula)
              + ")";
      values.add(formula.call(call.function(), text, call.type()));
      start += call.arguments().size();
    }
    List<Variable> keys =
        ExactTypes.hashable(
            partition.stream()
                .flatMap(
                    key ->
                        key.scalar() instanceof Variable column
                            ? Stream.of(column)
                            : Stream.empty())
                .toList());
    List<Variable> results =
        rows.select("Window", values, Relation.Clause.orderBy(rows.order), keys);
    IntStream.range(0, calls.size())
        .forEach(
            index -> rows.computed.put(context.signature(calls.get(index)), results.get(index)));
  }

  /** The default frame is left out, since some functions take no other. */
  private static String frame(QueryTree window, Formula formula) {
    String text =
        " "
            + window.attribute("frame_type")
            + " BETWEEN "
            + edge(window, "begin", formula)
            + " AND "
            + edge(window, "end", formula);
    return text.equals(" RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW") ? "" : text;
  }

  private static String edge(QueryTree window, String end, Formula formula) {
    String kind = Ascii.toUpperCase(window.attribute("frame_" + end + "_type"));
    return kind.equals("CURRENT")
        ? "CURRENT ROW"
        : kind.startsWith("OFFSET")
            ? kind.replace(
                "OFFSET",
                formula.of(
                    Constants.verbatim(window.only("FRAME " + Ascii.toUpperCase(end) + " OFFSET"))))
            : kind;
  }
}
