package dev.weft.planner.logical;

import static java.util.Objects.requireNonNull;

import dev.weft.block.type.Value;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.expression.WindowCall;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.physical.Stage;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An operator of a logical plan. Its maps keep their order. */
public sealed interface Relation {
  List<Variable> outputs();

  List<Relation> inputs();

  sealed interface Leaf extends Relation {
    @Override
    default List<Relation> inputs() {
      return List.of();
    }
  }

  sealed interface Unary extends Relation {
    Relation input();

    @Override
    default List<Relation> inputs() {
      return List.of(input());
    }

    @Override
    default List<Variable> outputs() {
      return input().outputs();
    }
  }

  /**
   * A table's rows; if {@code merged}, as FINAL gives them.
   *
   * @param sample a SAMPLE clause with a share; or empty
   */
  record Scan(Table table, Map<Variable, TableColumn> columns, boolean merged, String sample)
      implements Leaf {
    public Scan(Table table, Map<Variable, TableColumn> columns, boolean merged) {
      this(table, columns, merged, "");
    }

    public Scan with(Map<Variable, TableColumn> others) {
      return new Scan(table, others, merged, sample);
    }

    @Override
    public List<Variable> outputs() {
      return List.copyOf(columns.keySet());
    }

    /** The columns that the table is hashed by; or none, unless the scan has them all. */
    public List<Variable> distributionKey() {
      List<String> names = table.distribution().columns();
      List<Variable> key =
          names.stream()
              .flatMap(
                  name ->
                      columns.entrySet().stream()
                          .filter(column -> column.getValue().name().equals(name))
                          .map(Map.Entry::getKey))
              .toList();
      return key.size() == names.size() ? key : List.of();
    }
  }

  /**
   * Rows that ClickHouse makes on one node from no stored table, as {@code numbers()} does.
   *
   * @param source a table expression, or a whole query if {@code asWritten}
   * @param columns the SQL of each
   * @param rows an estimate
   * @param asWritten whether the source is a user's query, which has exactly these columns and runs
   *     under the user's settings alone
   */
  record Generator(
      String source,
      Map<Variable, String> columns,
      Set<Variable> nullable,
      double rows,
      boolean asWritten)
      implements Leaf {
    @Override
    public List<Variable> outputs() {
      return List.copyOf(columns.keySet());
    }

    public Generator with(Map<Variable, String> others) {
      return new Generator(source, others, nullable, rows, asWritten);
    }
  }

  /**
   * {@code SELECT columns FROM (SELECT * FROM input before) after}, run by ClickHouse: for what
   * only ClickHouse can do with many rows at once. No rule moves or copies its expressions, so they
   * may be volatile.
   *
   * @param label its name in EXPLAIN
   * @param columns a variable that only passes through is assigned to itself
   * @param partition rows that agree in these must meet in one statement; null if any rows may be
   *     apart
   */
  record EngineSelect(
      Relation input,
      String label,
      Map<Variable, Scalar> columns,
      Clause before,
      Clause after,
      @Nullable List<Variable> partition)
      implements Unary {
    @Override
    public List<Variable> outputs() {
      return List.copyOf(columns.keySet());
    }

    public List<Scalar> scalars() {
      return Relations.concatenate(
          columns.values(), Relations.concatenate(before.arguments(), after.arguments()));
    }
  }

  /**
   * Clauses of a SELECT, with {@code $1}, {@code $2}, ... for the arguments. A user's text stands
   * only in those.
   */
  record Clause(String formula, List<Scalar> arguments) {
    public static final Clause NONE = new Clause("", List.of());

    /** None for no keys. */
    public static Clause orderBy(List<OrderKey> order) {
      return order.isEmpty()
          ? NONE
          : new Clause(
              IntStream.range(0, order.size())
                  .mapToObj(
                      index ->
                          "$"
                              + (index + 1)
                              + (order.get(index).descending() ? " DESC" : "")
                              + (order.get(index).nullsFirst() ? " NULLS FIRST" : ""))
                  .collect(Collectors.joining(", ", "ORDER BY ", "")),
              List.copyOf(OrderKey.variables(order)));
    }
  }

  record Values(List<Variable> outputs, List<List<Value>> rows) implements Leaf {}

  /** In the step of the nearest {@link Recursion}, the rows of the round before. */
  record WorkingRows(List<Variable> outputs) implements Leaf {}

  /**
   * One use of a subplan that is computed once.
   *
   * @param columns for each output, the definition's column
   * @param definition the same in every use that has this id
   */
  record Shared(int id, Map<Variable, Variable> columns, Relation definition) implements Leaf {
    @Override
    public List<Variable> outputs() {
      return List.copyOf(columns.keySet());
    }

    /** The outputs that stand for some of the definition's columns. */
    public Set<Variable> standingFor(Set<Variable> inner) {
      return columns.keySet().stream()
          .filter(output -> inner.contains(columns.get(output)))
          .collect(Collectors.toSet());
    }
  }

  /** A recursive CTE. Its input is always a union of the seed and the step. */
  record Recursion(Relation input, boolean distinct) implements Unary {
    public Union rounds() {
      return (Union) input;
    }
  }

  /** Each row once for each element of its arrays; the map gives each element's array. */
  record Unnest(
      Relation input, Map<Variable, Variable> arrays, boolean keepsEmpty, List<Variable> dropped)
      implements Unary {
    @Override
    public List<Variable> outputs() {
      return Relations.concatenate(carried(), arrays.keySet());
    }

    /** The input's columns that are repeated for each element: all but the dropped arrays. */
    public List<Variable> carried() {
      return input.outputs().stream().filter(column -> !dropped.contains(column)).toList();
    }
  }

  record Filter(Relation input, List<Scalar> conditions) implements Unary {}

  /** A variable that only passes through is assigned to itself. */
  record Project(Relation input, Map<Variable, Scalar> assignments) implements Unary {
    @Override
    public List<Variable> outputs() {
      return List.copyOf(assignments.keySet());
    }
  }

  /** Each row once for each variant, with that variant's values added. */
  record Expand(Relation input, List<Variable> added, List<List<Scalar>> variants)
      implements Unary {
    @Override
    public List<Variable> outputs() {
      return Relations.concatenate(input.outputs(), added);
    }
  }

  /**
   * A join, whose right side is built into the table.
   *
   * @param mark for {@link JoinKind#MARK}
   */
  record Join(
      JoinKind kind,
      Relation left,
      Relation right,
      List<Scalar> conditions,
      @Nullable Variable mark,
      List<KeyFilter> filters)
      implements Relation {
    public Join(
        JoinKind kind,
        Relation left,
        Relation right,
        List<Scalar> conditions,
        @Nullable Variable mark) {
      this(kind, left, right, conditions, mark, List.of());
    }

    public Join(JoinKind kind, Relation left, Relation right, List<Scalar> conditions) {
      this(kind, left, right, conditions, null);
    }

    @Override
    public List<Relation> inputs() {
      return List.of(left, right);
    }

    @Override
    public List<Variable> outputs() {
      return switch (kind) {
        case INNER, LEFT, RIGHT, FULL -> Relations.concatenate(left.outputs(), right.outputs());
        case SEMI, ANTI -> left.outputs();
        case RIGHT_SEMI, RIGHT_ANTI -> right.outputs();
        case MARK -> Relations.concatenate(left.outputs(), List.of(requireNonNull(mark)));
      };
    }
  }

  /** A runtime filter that a join makes of one of its right side's keys. */
  record KeyFilter(int id, Variable key, boolean complete, long mostKeys) {}

  record Aggregate(
      Relation input, List<Variable> keys, Map<Variable, Aggregation> calls, boolean partial)
      implements Unary {
    public Aggregate(Relation input, List<Variable> keys, Map<Variable, Aggregation> calls) {
      this(input, keys, calls, false);
    }

    @Override
    public List<Variable> outputs() {
      return Relations.concatenate(keys, calls.keySet());
    }
  }

  /** The calls name their columns by index among the arguments. */
  record Window(
      Relation input,
      List<Variable> partition,
      List<OrderKey> order,
      List<Variable> arguments,
      Map<Variable, WindowCall> calls)
      implements Unary {
    @Override
    public List<Variable> outputs() {
      return Relations.concatenate(input.outputs(), calls.keySet());
    }
  }

  /**
   * The first {@code limit} rows in order. A partial one only thins out the rows of a later one.
   */
  record Sort(Relation input, List<OrderKey> order, long limit) implements Unary {}

  record Limit(Relation input, long offset, long count) implements Unary {}

  /** UNION ALL. Each input's columns line up with the outputs. */
  record Union(List<Relation> inputs, List<List<Variable>> columns, List<Variable> outputs)
      implements Relation {}

  /**
   * The end of a stage.
   *
   * @param source where the input runs
   * @param keys for a hash, whose own are filled in once the columns have positions
   * @param order for a gather that merges
   */
  record Exchange(
      Relation input,
      Stage.Placement source,
      Stage.Output route,
      List<Variable> keys,
      List<OrderKey> order)
      implements Unary {}
}
