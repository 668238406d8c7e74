package dev.weft.planner.clickhouse;

import dev.weft.block.Field;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Binds a SELECT's ORDER BY and what follows it. Workers sort where their order is ClickHouse's.
 * Otherwise ClickHouse sorts, and numbers the rows.
 */
record Ordering(Context context, QueryTree select, Rows rows, List<SortItem> items) {
  /**
   * @param result the select list, whose columns INTERPOLATE names
   */
  void bind(List<Typed> limitKeys, List<Field> fields, List<Variable> result) {
    boolean forWorkers = items.stream().allMatch(SortItem::isForWorkers);
    if (forWorkers && !items.isEmpty()) {
      rows.order = keys();
    }
    if (!limitKeys.isEmpty()) {
      if (!forWorkers) {
        sortInEngine("Sort", new Formula(), this::plain, "");
      }
      rows.limitBy(
          limitKeys, count("LIMIT BY OFFSET", 0), count("LIMIT BY LIMIT", Relations.NO_LIMIT));
    }
    long offset = count("OFFSET", 0);
    long count = count("LIMIT", Relations.NO_LIMIT);
    boolean fills = items.stream().anyMatch(SortItem::fills);
    String ties = select.flag("is_limit_with_ties") ? " WITH TIES" : "";
    if (!fills && ties.isEmpty() && (forWorkers || !limitKeys.isEmpty())) {
      rows.limit(offset, count);
      return;
    }
    if (!fills && count != Relations.NO_LIMIT) {
      Formula partial = new Formula();
      rows.select(
          "Partial top",
          List.of(),
          partial.clause(
              orderBy(partial, this::plain) + " LIMIT " + Relations.lastRow(offset, count) + ties),
          null);
    }
    Formula formula = new Formula();
    sortInEngine(
        fills ? "Fill" : "Sort",
        formula,
        this::filled,
        interpolation(formula, fields, result)
            + " LIMIT "
            + offset
            + ", "
            + (count == Relations.NO_LIMIT ? Relations.NO_LIMIT - offset : count)
            + ties);
  }

  private long count(String section, long otherwise) {
    return select.child(section).map(Constants::count).orElse(otherwise);
  }

  private List<OrderKey> keys() {
    List<Variable> columns =
        rows.variablesFor(
            items.stream()
                .map(
                    item ->
                        item.isNegated()
                            ? item.key().with(negated(item.key().scalar()))
                            : item.key())
                .toList());
    return IntStream.range(0, items.size())
        .mapToObj(
            index ->
                new OrderKey(
                    columns.get(index),
                    items.get(index).descending() != items.get(index).isNegated(),
                    items.get(index).nullsFirst()))
        .toList();
  }

  private static Scalar negated(Scalar number) {
    return Scalars.call(
        Kernel.NEGATE,
        Types.FLOAT64,
        number.type().equals(Types.FLOAT64)
            ? number
            : Scalars.call(Kernel.CAST, Types.FLOAT64, number));
  }

  private void sortInEngine(
      String label, Formula formula, BiFunction<SortItem, Formula, String> item, String rest) {
    Variable position =
        rows.select(
                label,
                List.of(Typed.call("rowNumberInAllBlocks", Types.UINT64, List.of())),
                formula.clause(orderBy(formula, item) + rest),
                List.of())
            .getFirst();
    rows.order = List.of(new OrderKey(position, false, false));
  }

  private String orderBy(Formula formula, BiFunction<SortItem, Formula, String> item) {
    return items.stream()
        .map(each -> item.apply(each, formula))
        .collect(Collectors.joining(", ", "ORDER BY ", ""));
  }

  private String plain(SortItem item, Formula formula) {
    return item.sql(formula);
  }

  private String filled(SortItem item, Formula formula) {
    StringBuilder text =
        new StringBuilder(item.sql(formula)).append(item.fills() ? " WITH FILL" : "");
    for (String bound : List.of("FROM", "TO", "STEP", "STALENESS")) {
      item.node()
          .child("FILL " + bound)
          .ifPresent(
              value -> {
                Unsupported.refuseIf(context.readsTable(value), "WITH FILL with a subquery");
                text.append(' ')
                    .append(bound)
                    .append(' ')
                    .append(formula.of(new Expressions(context, rows).value(value)));
              });
    }
    return text.toString();
  }

  private String interpolation(Formula formula, List<Field> fields, List<Variable> result) {
    StringJoiner text = new StringJoiner(", ", " INTERPOLATE (", ")").setEmptyValue("");
    List<QueryTree> projection = select.list("PROJECTION");
    for (QueryTree item : select.list("INTERPOLATE")) {
      int target =
          projection.stream()
              .map(context::signature)
              .toList()
              .indexOf(context.signature(item.only("EXPRESSION")));
      Unsupported.refuseIf(target < 0, "INTERPOLATE of a column that is not selected");
      context.define(item, fields.stream().map(Field::name).toList(), result);
      // It reads the row before, and so the columns of the result.
      Rows before = new Rows(context, rows.relation);
      IntStream.range(0, result.size())
          .filter(index -> !projection.get(index).is("CONSTANT"))
          .forEach(
              index ->
                  before.computed.put(context.signature(projection.get(index)), result.get(index)));
      text.add(
          formula.of(result.get(target))
              + " AS "
              + formula.of(
                  new Expressions(context, before).value(item.only("INTERPOLATE_EXPRESSION"))));
    }
    return text.toString();
  }
}
