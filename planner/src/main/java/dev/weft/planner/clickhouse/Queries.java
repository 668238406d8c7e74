package dev.weft.planner.clickhouse;

import dev.weft.block.Field;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Binds queries, and the set operations and recursions over them. */
final class Queries {
  private final Context context;

  /** The columns of the recursive CTE whose step is being bound. */
  private List<Field> recursion = List.of();

  Queries(Context context) {
    this.context = context;
  }

  Bound bind(QueryTree query) {
    if (query.is("QUERY")) {
      // ClickHouse would carry its row of totals through the queries above.
      Unsupported.refuseIf(
          query.flag("is_group_by_with_totals") && !query.equals(context.root),
          "WITH TOTALS in a subquery or a UNION");
      return new Selects(context, this).bind(query, false);
    }
    List<QueryTree> operands = query.list("QUERIES");
    if (query.flag("is_recursive_cte")) {
      return recursive(operands);
    }
    List<Bound> inputs = operands.stream().map(this::bind).toList();
    List<Field> fields =
        named(
            inputs.getFirst().names(),
            context.analyzer.commonTypes(
                inputs.stream().map(input -> Field.types(input.fields())).toList()));
    List<LogicalPlan> plans = inputs.stream().map(input -> converted(input, fields)).toList();
    // No default is left in a resolved tree, but ClickHouse prints INTERSECT DISTINCT as one.
    String mode = query.attribute("union_mode").replace("INTERSECT_DEFAULT", "INTERSECT_DISTINCT");
    LogicalPlan result =
        mode.startsWith("UNION")
            ? union(plans, context.variables)
            : plans.stream()
                .reduce((left, right) -> matched(left, right, fields, mode))
                .orElseThrow();
    Bound all = new Bound(result.relation(), result.columns(), fields, List.of());
    if (!mode.endsWith("DISTINCT")) {
      return all;
    }
    Rows rows = new Rows(context, all.rows());
    rows.distinct(all.typed(), List.of());
    return new Bound(rows.relation, all.columns(), fields, List.of());
  }

  private static List<Field> named(List<String> names, List<Type> types) {
    return IntStream.range(0, names.size())
        .mapToObj(index -> new Field(names.get(index), types.get(index)))
        .toList();
  }

  private LogicalPlan converted(Bound input, List<Field> fields) {
    Rows rows = new Rows(context, input.rows());
    List<Variable> columns =
        rows.variablesFor(
            IntStream.range(0, fields.size())
                .mapToObj(index -> input.typed().get(index).castTo(fields.get(index).type()))
                .toList());
    return new LogicalPlan(rows.relation, columns);
  }

  static LogicalPlan union(List<LogicalPlan> inputs, Variables variables) {
    List<Variable> outputs = inputs.getFirst().columns().stream().map(variables::like).toList();
    return new LogicalPlan(
        new Relation.Union(
            inputs.stream().map(LogicalPlan::relation).toList(),
            inputs.stream().map(LogicalPlan::columns).toList(),
            outputs),
        outputs);
  }

  /**
   * INTERSECT or EXCEPT. With ALL, equal rows are numbered on each side, and match only their own
   * number.
   */
  private LogicalPlan matched(
      LogicalPlan left, LogicalPlan right, List<Field> fields, String mode) {
    List<LogicalPlan> sides =
        Stream.of(left, right)
            .map(
                side -> {
                  Rows rows = new Rows(context, side.relation());
                  List<Variable> keys =
                      rows.variablesFor(
                          new Bound(side.relation(), side.columns(), fields, List.of())
                              .typed().stream().map(Typed::asKey).toList());
                  Unsupported.refuseIf(
                      !keys.stream().map(Variable::type).allMatch(ExactTypes::hasSameEquality),
                      "INTERSECT or EXCEPT of such types");
                  if (mode.endsWith("DISTINCT")) {
                    return new LogicalPlan(rows.relation, keys);
                  }
                  Variable number = context.variables.fresh("row_number", Types.INT64);
                  return new LogicalPlan(
                      Relations.numbered(
                          rows.relation, keys.stream().distinct().toList(), List.of(), number),
                      Relations.concatenate(keys, List.of(number)));
                })
            .toList();
    return left.with(
        new Relation.Join(
            mode.startsWith("INTERSECT") ? JoinKind.SEMI : JoinKind.ANTI,
            sides.getFirst().relation(),
            sides.getLast().relation(),
            Scalars.sameValues(sides.getFirst().columns(), sides.getLast().columns())));
  }

  private Bound recursive(List<QueryTree> operands) {
    Unsupported.refuseIf(
        !recursion.isEmpty() || !operands.stream().allMatch(operand -> operand.is("QUERY")),
        "Such a recursive CTE");
    List<Field> fields =
        named(
            operands.getFirst().fields().stream().map(Field::name).toList(),
            context.analyzer.commonTypes(
                operands.stream().map(operand -> Field.types(operand.fields())).toList()));
    LogicalPlan seed = converted(bind(operands.getFirst()), fields);
    recursion = fields;
    List<LogicalPlan> steps =
        operands.stream().skip(1).map(operand -> converted(bind(operand), fields)).toList();
    recursion = List.of();
    LogicalPlan rounds =
        union(
            List.of(seed, steps.size() == 1 ? steps.getFirst() : union(steps, context.variables)),
            context.variables);
    // The plan calls all its columns nullable.
    context.padded.addAll(rounds.columns());
    Rows rows = new Rows(context, new Relation.Recursion(rounds.relation(), false));
    List<Variable> columns =
        rows.variablesFor(
            IntStream.range(0, fields.size())
                .mapToObj(
                    index -> context.conform(rounds.columns().get(index), fields.get(index).type()))
                .toList());
    return new Bound(rows.relation, columns, fields, List.of());
  }

  /** The rows of the round before, which a recursion's step names as a table. */
  Rows workingRows(QueryTree table) {
    Unsupported.refuseIf(recursion.isEmpty(), "A recursive CTE that reads itself in an expression");
    List<Variable> columns =
        recursion.stream()
            .map(field -> context.variables.fresh(field.name(), field.type()))
            .toList();
    context.padded.addAll(columns);
    context.define(table, recursion.stream().map(Field::name).toList(), columns);
    return new Rows(context, new Relation.WorkingRows(columns));
  }
}
