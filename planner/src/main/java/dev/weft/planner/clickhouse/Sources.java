package dev.weft.planner.clickhouse;

import com.google.common.collect.Maps;
import dev.weft.block.Field;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.View;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.print.ScalarPrinter;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Binds what stands after FROM. */
record Sources(Context context, Queries queries) {
  private static final double UNKNOWN_ROWS = 1_000;

  Rows bind(QueryTree node) {
    return switch (node.kind) {
      case "QUERY", "UNION" -> derived(node);
      case "TABLE" -> table(node);
      case "TABLE_FUNCTION" ->
          context
              .standIns
              .source(node)
              .map(
                  source ->
                      switch (source) {
                        case StandIns.Source.Stored stored -> scan(node, stored);
                        case StandIns.Source.Viewed(View view) -> view(node, view);
                      })
              .orElseGet(() -> function(node));
      case "ARRAY_JOIN" -> arrayJoin(node);
      case "JOIN" ->
          new Joins(
                  context,
                  node,
                  bind(node.only("LEFT TABLE EXPRESSION")),
                  bind(node.only("RIGHT TABLE EXPRESSION")))
              .bind();
      case "CROSS JOIN" ->
          new Rows(
              context,
              node.list("TABLE EXPRESSION").stream()
                  .map(side -> bind(side).relation)
                  .reduce(
                      (left, right) -> new Relation.Join(JoinKind.INNER, left, right, List.of()))
                  .orElseThrow());
      default -> throw Unsupported.construct(node.kind + " after FROM");
    };
  }

  private Rows derived(QueryTree node) {
    Bound bound = queries.bind(node);
    context.define(node, bound.names(), bound.columns());
    Rows rows =
        new Rows(
            context,
            new Relation.Project(
                bound.rows(),
                Relations.identity(
                    Relations.concatenate(bound.columns(), OrderKey.variables(bound.order())))));
    rows.order = bound.order();
    return rows;
  }

  private Rows scan(QueryTree node, StandIns.Source.Stored stored) {
    Set<String> named = context.referenced(node).keySet();
    Map<Variable, TableColumn> columns = new LinkedHashMap<>();
    for (TableColumn column : stored.table().columns()) {
      if (named.stream()
          .anyMatch(name -> name.equals(column.name()) || name.startsWith(column.name() + "."))) {
        Type type = ExactTypes.parse(column.type().sql());
        columns.put(
            context.variables.fresh(column.name(), type),
            new TableColumn(
                column.name(), type, column.kind(), column.defaultExpression(), column.comment()));
      }
    }
    columns.keySet().forEach(context.times::note);
    context.define(
        node,
        columns.values().stream().map(TableColumn::name).toList(),
        List.copyOf(columns.keySet()));
    return new Rows(
        context, new Relation.Scan(stored.table(), columns, stored.merged(), stored.sample()));
  }

  /** Its order is that of its outermost ORDER BY. */
  private Rows view(QueryTree node, View view) {
    LogicalPlan plan = context.planning.bind(view);
    context.padded.addAll(new Nullability().outputs(plan.relation()));
    context.define(node, view.columns().stream().map(Field::name).toList(), plan.columns());
    Rows rows = new Rows(context, plan.relation());
    if (plan.relation()
            instanceof Relation.Project(Relation sorted, Map<Variable, Scalar> assignments)
        && (sorted instanceof Relation.Limit limit ? limit.input() : sorted)
            instanceof Relation.Sort sort) {
      Map<Variable, Scalar> withKeys = new LinkedHashMap<>(assignments);
      withKeys.putAll(Relations.identity(OrderKey.variables(sort.order())));
      rows.relation = new Relation.Project(sorted, withKeys);
      rows.order = sort.order();
    }
    return rows;
  }

  private Rows table(QueryTree node) {
    String name = node.attribute("table_name");
    if (!node.attribute("temporary_table_name").isEmpty()) {
      return queries.workingRows(node);
    }
    if (name.equals("system.one")) {
      context.define(
          node, List.of("dummy"), List.of(new Scalar.Constant(Value.of(0), Types.UINT8)));
      return new Rows(context, Relations.unit());
    }
    Unsupported.refuseIf(
        !name.startsWith("system.")
            || !AllowedCalls.isGenerator(
                new ObjectName("system", name.substring("system.".length())),
                context.planning.catalog()),
        "The table " + name);
    return generator(node, name, UNKNOWN_ROWS, "");
  }

  private Rows function(QueryTree node) {
    String name = node.attribute("table_function_name");
    Unsupported.refuseIf(
        context.readsTable(node)
            || !node.arguments().stream().allMatch(argument -> argument.is("CONSTANT")),
        name + "() with such arguments");
    List<Typed> arguments =
        new Expressions(context, new Rows(context, Relations.unit())).values(node.arguments());
    Unsupported.refuseIf(
        arguments.stream().anyMatch(argument -> !Scalars.variables(argument.scalar()).isEmpty()),
        name + "() with a subquery");
    String call =
        arguments.stream()
            .map(argument -> ScalarPrinter.forTyping(_ -> false).print(argument.scalar()))
            .collect(Collectors.joining(", ", name + "(", ")"));
    boolean numbers = name.equals("numbers") && !arguments.isEmpty();
    double rows =
        numbers
            ? Numbers.valueOf(arguments.get(Math.min(1, arguments.size() - 1)).scalar())
                .map(BigDecimal::doubleValue)
                .orElse(UNKNOWN_ROWS)
            : UNKNOWN_ROWS;
    return generator(
        node,
        call,
        rows,
        numbers
            ? "number"
            : name.matches("(?i)values|format|generate_?series") ? "rowNumberInAllBlocks()" : "");
  }

  /**
   * @param position SQL that grows with each row; or empty, if the rows have no order or no end
   */
  private Rows generator(QueryTree node, String source, double count, String position) {
    Map<String, Type> referenced = context.referenced(node);
    // A mention above an outer join may be Nullable where the column is not.
    Map<String, Type> own =
        referenced.isEmpty()
            ? Map.of()
            : Maps.transformValues(
                Maps.uniqueIndex(
                    context.analyzer.describe(
                        "SELECT "
                            + referenced.keySet().stream()
                                .map(SqlText::identifier)
                                .collect(Collectors.joining(", "))
                            + " FROM "
                            + source),
                    Field::name),
                Field::type);
    Map<Variable, String> columns = new LinkedHashMap<>();
    Set<Variable> nullable = new HashSet<>();
    own.forEach(
        (name, type) -> {
          Variable column = context.variables.fresh(name, type);
          columns.put(column, SqlText.identifier(name));
          if (type.allowsNull()) {
            nullable.add(column);
          }
        });
    context.define(node, List.copyOf(own.keySet()), List.copyOf(columns.keySet()));
    Variable place = context.variables.fresh("position", Types.UINT64);
    if (!position.isEmpty()) {
      columns.put(place, position);
    }
    Rows rows = new Rows(context, new Relation.Generator(source, columns, nullable, count, false));
    rows.order = position.isEmpty() ? List.of() : List.of(new OrderKey(place, false, false));
    return rows;
  }

  private Rows arrayJoin(QueryTree node) {
    Rows rows = bind(node.only("TABLE EXPRESSION"));
    List<QueryTree> items = node.list("JOIN EXPRESSIONS");
    List<Typed> arrays =
        new Expressions(context, rows)
            .values(items.stream().map(item -> item.only("EXPRESSION")).toList());
    List<Typed> elements =
        ArrayJoins.unnest(
            context,
            rows,
            arrays,
            items.stream().map(QueryTree::type).toList(),
            node.flag("is_left"));
    context.define(
        node,
        items.stream().map(QueryTree::columnName).toList(),
        elements.stream().map(Typed::scalar).toList());
    return rows;
  }
}
