package dev.weft.planner.print;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.planner.logical.JoinKeys;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.UserServer;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes a tree of operators as one SELECT, with a subquery wherever SQL's order of clauses needs
 * one.
 */
public final class QueryPrinter {
  /** The clauses of a SELECT that is still being written. */
  private static final class Select {
    String from = "";
    final List<String> where = new ArrayList<>();
    @Nullable List<String> groupBy;
    String tail = "";

    /**
     * The SQL of the variables that the clauses so far provide, and those of them that can be NULL.
     */
    final Map<Variable, String> names = new HashMap<>();

    final Set<Variable> nullable = new HashSet<>();

    /** Variables computed from those, which are written out wherever they are used. */
    Map<Variable, Scalar> computed = new HashMap<>();

    List<Variable> outputs = List.of();

    /** The input's opaque columns, by the SQL that decodes them, while rows are not grouped. */
    final Map<String, String> encoded = new HashMap<>();

    Scalar expand(Scalar scalar) {
      return Scalars.substitute(scalar, computed);
    }
  }

  private final Nullability nullability;
  private final ToIntFunction<Scalar.Parameter> slots;
  private final @Nullable Relation input;
  private final boolean narrow;
  private final List<Relation.Scan> scans = new ArrayList<>();
  private boolean readsDictionary;

  /**
   * @param input the relation that the template's input stands for, if any
   * @param narrow whether sums of decimals may use 64-bit arithmetic, which can fail where the plan
   *     would not
   */
  public QueryPrinter(
      Nullability nullability,
      ToIntFunction<Scalar.Parameter> slots,
      @Nullable Relation input,
      boolean narrow) {
    this.nullability = nullability;
    this.slots = slots;
    this.input = input;
    this.narrow = narrow;
  }

  /** The relation's columns in their exact types, and opaque ones as strings. */
  public SqlTemplate print(Relation relation) {
    if (relation instanceof Relation.Generator generator && generator.asWritten()) {
      return new SqlTemplate(List.of(new SqlTemplate.UserQuery(generator.source())));
    }
    Select select = select(relation);
    Set<Variable> nullable = nullability.outputs(relation);
    ScalarPrinter printer = printer(select);
    SqlTemplate template =
        Placeholders.template(
            text(
                select,
                output -> {
                  Scalar value = select.expand(output);
                  if (output.type() instanceof Type.Opaque opaque) {
                    // One that only passes through keeps its bytes, and an outer join's NULL.
                    String bytes =
                        select.groupBy == null ? select.encoded.get(printer.print(value)) : null;
                    return bytes == null
                        ? OpaqueValues.encode(printer.print(value), opaque)
                        : SqlText.cast(bytes, Types.STRING.nullable());
                  }
                  boolean stored = value instanceof Variable && select.groupBy == null;
                  return stored
                      ? printer.print(value)
                      : SqlText.cast(
                          printer.print(value),
                          ClickHouseTypes.of(output.type(), nullable.contains(output)));
                }),
            index -> TableReferences.of(relation, scans.get(index), this::constant));
    return readsDictionary
        ? new SqlTemplate(
            Relations.concatenate(template.parts(), List.of(new SqlTemplate.Dictionaries())))
        : template;
  }

  /** The SQL of a value that reads no column. */
  private SqlTemplate constant(Scalar value) {
    return Placeholders.template(printer(new Select()).print(value), _ -> List.of());
  }

  private String text(Select select, Function<Variable, String> column) {
    String columns =
        select.outputs.stream()
            .map(output -> column.apply(output) + " AS " + ScalarPrinter.alias(output))
            .collect(Collectors.joining(", "));
    List<String> groupBy = select.groupBy;
    return "SELECT "
        + (!columns.isEmpty() ? columns : groupBy == null ? "1" : "count()")
        + " FROM "
        + select.from
        + (select.where.isEmpty() ? "" : " WHERE " + String.join(" AND ", select.where))
        + (groupBy == null || groupBy.isEmpty() ? "" : " GROUP BY " + String.join(", ", groupBy))
        + select.tail;
  }

  @SuppressWarnings(
      "ReferenceEquality") // The input is one node of the tree, not any that equals it.
  private Select select(Relation relation) {
    Select select =
        relation == input
            ? fed(relation)
            : switch (relation) {
              case Relation.Scan scan -> scan(scan);
              case Relation.Generator generator -> generator(generator);
              case Relation.EngineSelect whole -> engineSelect(whole);
              case Relation.Filter filter -> filter(filter);
              case Relation.Project project -> project(project);
              case Relation.Aggregate aggregate -> aggregate(aggregate);
              case Relation.Join join -> join(join);
              case Relation.Sort sort -> sort(sort);
              case Relation.Limit limit -> {
                Select below = closedIf(limit.input(), rows -> !rows.tail.isEmpty());
                below.tail =
                    " LIMIT "
                        + limit.count()
                        + (limit.offset() == 0 ? "" : " OFFSET " + limit.offset());
                yield below;
              }
              case Relation.Values _,
                  Relation.Shared _,
                  Relation.Expand _,
                  Relation.Unnest _,
                  Relation.Recursion _,
                  Relation.WorkingRows _,
                  Relation.Window _,
                  Relation.Union _,
                  Relation.Exchange _ ->
                  throw new IllegalStateException(
                      "Only workers compute " + relation.getClass().getSimpleName());
            };
    readsDictionary |=
        relation != input && Relations.scalars(relation).stream().anyMatch(UserServer::isNeededBy);
    select.outputs = relation.outputs();
    return select;
  }

  private Select fed(Relation relation) {
    Select select = new Select();
    select.from = Placeholders.input();
    for (Variable column : relation.outputs()) {
      String name = "c" + select.names.size();
      select.names.put(
          column,
          column.type() instanceof Type.Opaque opaque ? OpaqueValues.decode(name, opaque) : name);
      if (column.type() instanceof Type.Opaque opaque && !OpaqueValues.isState(opaque)) {
        select.encoded.put(OpaqueValues.decode(name, opaque), name);
      }
    }
    select.nullable.addAll(nullability.outputs(relation));
    return select;
  }

  private Select scan(Relation.Scan scan) {
    Select select = new Select();
    select.from = Placeholders.table(scans.size());
    scans.add(scan);
    scan.columns()
        .forEach(
            (variable, column) -> select.names.put(variable, SqlText.identifier(column.name())));
    select.nullable.addAll(nullability.outputs(scan));
    return select;
  }

  private Select generator(Relation.Generator generator) {
    Select select = new Select();
    select.from = generator.source();
    select.names.putAll(generator.columns());
    select.nullable.addAll(nullability.outputs(generator));
    return select;
  }

  @SuppressWarnings("ReferenceEquality") // As in select.
  private Select engineSelect(Relation.EngineSelect whole) {
    Select select = closedIf(whole.input(), _ -> whole.input() != input);
    ScalarPrinter printer = printer(select);
    Function<Relation.Clause, String> clause =
        written ->
            Formulas.substitute(
                written.formula(), written.arguments().stream().map(printer::print).toList());
    if (!whole.before().equals(Relation.Clause.NONE)) {
      select.from = "(SELECT * FROM " + select.from + " " + clause.apply(whole.before()) + ")";
    }
    // Even a blank tail keeps any later clause out of this SELECT.
    select.tail = " " + clause.apply(whole.after());
    if (!whole.after().equals(Relation.Clause.NONE)) {
      select.encoded.clear();
    }
    select.names.putAll(
        ImmutableMap.copyOf(Maps.transformValues(whole.columns(), printer::exactly)));
    select.nullable.addAll(nullability.outputs(whole));
    return select;
  }

  private Select filter(Relation.Filter filter) {
    Select select = closedIf(filter.input(), QueryPrinter::isPastWhere);
    filter
        .conditions()
        .forEach(condition -> select.where.add(printer(select).print(select.expand(condition))));
    return select;
  }

  private Select project(Relation.Project project) {
    boolean selection = Relations.isSelection(project.assignments());
    Select select =
        closedIf(
            project.input(),
            rows ->
                !selection
                    && (!rows.tail.isEmpty()
                        || rows.computed.values().stream()
                            .anyMatch(value -> Scalars.size(value) > Scalars.LARGEST_COPY)));
    Map<Variable, Scalar> computed = new HashMap<>();
    project.assignments().forEach((output, value) -> computed.put(output, select.expand(value)));
    select.computed = computed;
    return select;
  }

  private Select aggregate(Relation.Aggregate aggregate) {
    Select select = closedIf(aggregate.input(), QueryPrinter::isPastWhere);
    ScalarPrinter printer = printer(select);
    AggregatePrinter calls = new AggregatePrinter(printer, narrow);
    Map<Variable, String> results = new LinkedHashMap<>();
    for (Variable key : aggregate.keys()) {
      Scalar value = select.expand(key);
      String sql =
          value instanceof Scalar.Constant
              ? "materialize(" + printer.print(value) + ")"
              : printer.exactly(value);
      // Adding 0 makes -0 into 0, and one NaN stands for all.
      results.put(
          key,
          key.type() instanceof Type.Floating
              ? NumberPrinter.convert("if(isNaN(" + sql + "), nan, " + sql + " + 0)", key.type())
              : sql);
    }
    select.groupBy = List.copyOf(results.values());
    aggregate
        .calls()
        .forEach(
            (result, call) -> {
              Variable filter = call.filter();
              results.put(
                  result,
                  calls.print(
                      call.method(),
                      call.arguments().stream().map(select::expand).toList(),
                      filter == null ? null : select.expand(filter),
                      result.type(),
                      aggregate.keys().isEmpty()));
            });
    select.names.putAll(results);
    select.nullable.addAll(nullability.outputs(aggregate));
    select.computed = new HashMap<>();
    return select;
  }

  private Select sort(Relation.Sort sort) {
    Select select = closedIf(sort.input(), rows -> !rows.tail.isEmpty());
    select.tail =
        sort.order().stream()
            .map(
                key -> {
                  Scalar value = select.expand(key.variable());
                  String sql = printer(select).print(value);
                  String operand =
                      value instanceof Scalar.Constant ? "materialize(" + sql + ")" : sql;
                  String direction =
                      (key.descending() ? " DESC" : "") + (key.nullsFirst() ? " NULLS FIRST" : "");
                  // ClickHouse puts NaN beside the NULLs, and workers above all numbers.
                  boolean differs =
                      value.type() instanceof Type.Floating && key.descending() != key.nullsFirst();
                  return (differs ? "isNaN(" + operand + ")" + direction + ", " : "")
                      + operand
                      + direction;
                })
            .collect(Collectors.joining(", ", " ORDER BY ", " LIMIT " + sort.limit()));
    return select;
  }

  private Select join(Relation.Join join) {
    Select left = closedIf(join.left(), _ -> true);
    Select right = closedIf(join.right(), _ -> true);
    Select select = new Select();
    select.names.putAll(left.names);
    select.names.putAll(right.names);
    select.nullable.addAll(left.nullable);
    select.nullable.addAll(right.nullable);
    select.nullable.addAll(nullability.outputs(join));
    JoinKeys split = JoinKeys.of(join);
    ScalarPrinter printer = printer(select);
    String kind =
        switch (join.kind()) {
          case INNER, LEFT, RIGHT, FULL -> "ALL " + join.kind();
          case SEMI, ANTI -> "LEFT " + join.kind();
          case RIGHT_SEMI -> "RIGHT SEMI";
          case RIGHT_ANTI -> "RIGHT ANTI";
          case MARK -> throw new IllegalStateException("Only workers compute a mark");
        };
    select.from =
        left.from
            + " AS l "
            + kind
            + " JOIN "
            + right.from
            + " AS r ON "
            + split.keys().stream()
                .map(key -> printer.print(key.condition()))
                .collect(Collectors.joining(" AND "));
    split.residual().forEach(condition -> select.where.add(printer.print(condition)));
    return select;
  }

  private static boolean isPastWhere(Select select) {
    return select.groupBy != null || !select.tail.isEmpty();
  }

  /**
   * The relation's SELECT; or, if the next clause cannot be added to that, one that reads from it.
   */
  private Select closedIf(Relation relation, Predicate<Select> full) {
    Select inner = select(relation);
    if (!full.test(inner)) {
      return inner;
    }
    Select outer = new Select();
    ScalarPrinter printer = printer(inner);
    outer.nullable.addAll(nullability.outputs(relation));
    outer.from =
        "("
            + text(
                inner,
                output -> {
                  Scalar value = inner.expand(output);
                  Type type = ClickHouseTypes.of(output.type(), outer.nullable.contains(output));
                  boolean stored = value instanceof Variable && inner.groupBy == null;
                  String sql =
                      stored ? printer.print(value) : SqlText.cast(printer.print(value), type);
                  return value instanceof Scalar.Constant ? "materialize(" + sql + ")" : sql;
                })
            + ")";
    inner.outputs.forEach(output -> outer.names.put(output, ScalarPrinter.alias(output)));
    return outer;
  }

  private ScalarPrinter printer(Select select) {
    return new ScalarPrinter(
        variable -> requireNonNull(select.names.get(variable)),
        select.nullable::contains,
        parameter -> Placeholders.parameter(slots.applyAsInt(parameter)));
  }
}
