package dev.weft.planner.estimate;

import com.google.common.collect.Streams;
import dev.weft.block.type.Value;
import dev.weft.catalog.TableColumn;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Cardinality estimation for the relations of one plan. It asks for statistics only when a choice
 * needs them.
 */
public final class Estimator {
  /** The assumed number of an array's elements, and of a recursion's rounds. */
  private static final double UNKNOWN_FACTOR = 5;

  /**
   * A cached plan is reused while each scan's estimate stays within this factor of what it was
   * planned for.
   */
  private static final double TOLERATED_CHANGE = 4;

  /** With fewer, a better figure would change no plan enough to repay measuring it. */
  private static final double MOST_GUESSED_GROUPS = 100_000;

  private final Statistics statistics;
  private final KeyCounts keyCounts;
  private final Map<List<Scalar>, Selectivity> scanFilters = new HashMap<>();
  private final Set<Variable> examined = new HashSet<>();
  private final IdentityHashMap<Relation, Estimate> known = new IdentityHashMap<>();

  /** Of the plan's columns, only those that it filters, joins or groups on are measured. */
  public Estimator(Statistics statistics, Relation plan) {
    this.statistics = statistics;
    this.keyCounts = new KeyCounts(statistics);
    examine(plan);
  }

  private void examine(Relation relation) {
    switch (relation) {
      case Relation.Filter _, Relation.Join _ -> examined.addAll(Relations.used(relation));
      case Relation.Aggregate aggregate -> {
        examined.addAll(aggregate.keys());
        aggregate.calls().values().stream()
            .filter(call -> call.distinct() || call.name().startsWith("uniq"))
            .forEach(call -> examined.addAll(call.arguments()));
      }
      case Relation.Expand _ -> examined.addAll(Relations.used(relation));
      case Relation.EngineSelect select ->
          examined.addAll(Objects.requireNonNullElse(select.partition(), List.of()));
      case Relation.Project project ->
          project.assignments().entrySet().stream()
              .filter(entry -> examined.contains(entry.getKey()))
              .toList()
              .forEach(entry -> examined.addAll(Scalars.variables(entry.getValue())));
      case Relation.Shared shared -> {
        shared
            .columns()
            .forEach(
                (output, column) -> {
                  if (examined.contains(output)) {
                    examined.add(column);
                  }
                });
        examine(shared.definition());
      }
      case Relation.Union union ->
          union
              .columns()
              .forEach(
                  columns ->
                      IntStream.range(0, columns.size())
                          .filter(index -> examined.contains(union.outputs().get(index)))
                          .forEach(index -> examined.add(columns.get(index))));
      default -> {}
    }
    relation.inputs().forEach(this::examine);
  }

  public double rows(Relation relation) {
    return of(relation).rows();
  }

  public double bytes(Relation relation) {
    return of(relation).bytes(relation.outputs());
  }

  public Estimate of(Relation relation) {
    Estimate estimate = known.get(relation);
    if (estimate == null) {
      estimate = derive(relation);
      known.put(relation, estimate);
    }
    return estimate;
  }

  /**
   * Returns a test of whether other values of the plan's literals would leave the estimates so far
   * nearly unchanged.
   */
  public Predicate<List<Value>> similarLiterals() {
    List<Predicate<List<Value>>> tests = new ArrayList<>();
    scanFilters.forEach(
        (conditions, selectivity) -> {
          double planned = selectivity.ofAll(conditions);
          tests.add(
              literals -> {
                double share = selectivity.with(literals).ofAll(conditions);
                return share <= planned * TOLERATED_CHANGE && planned <= share * TOLERATED_CHANGE;
              });
        });
    return literals -> tests.stream().allMatch(test -> test.test(literals));
  }

  /** Reuses the estimate of another relation that has the same rows. */
  public void assume(Relation relation, Estimate estimate) {
    known.put(relation, estimate);
  }

  private Estimate derive(Relation relation) {
    return switch (relation) {
      case Relation.Scan scan -> scan(scan);
      case Relation.Generator generator -> new Estimate(generator.rows(), Map.of());
      case Relation.EngineSelect select -> of(select.input());
      case Relation.Values values -> new Estimate(values.rows().size(), Map.of());
      case Relation.Filter filter -> {
        Selectivity selectivity = new Selectivity(of(filter.input()));
        if (filter.input() instanceof Relation.Scan) {
          scanFilters.putIfAbsent(
              filter.conditions().stream().filter(Selectivity::hasParameter).toList(), selectivity);
        }
        Estimate guessed = selectivity.filter(filter.conditions());
        yield filter.input() instanceof Relation.Scan scan
            ? guessed.thinned(
                GuessedFilters.in(filter)
                    .map(guess -> statistics.correction(scan.table(), guess.filter()))
                    .orElse(1.0))
            : guessed;
      }
      case Relation.Shared shared -> {
        Estimate inner = of(shared.definition());
        Map<Variable, Estimate.Values> columns = new HashMap<>();
        shared.columns().forEach((output, column) -> columns.put(output, inner.column(column)));
        yield new Estimate(inner.rows(), columns);
      }
      case Relation.Project project -> {
        Estimate input = of(project.input());
        Map<Variable, Estimate.Values> columns = new HashMap<>();
        project.assignments().forEach((output, value) -> columns.put(output, input.of(value)));
        yield new Estimate(input.rows(), columns);
      }
      case Relation.Expand expand -> expanded(expand);
      case Relation.Join join -> JoinSizes.of(join, of(join.left()), of(join.right()));
      case Relation.Aggregate aggregate -> groups(aggregate.input(), aggregate.keys());
      case Relation.Sort sort -> atMost(of(sort.input()), sort.limit());
      case Relation.Limit limit -> atMost(of(limit.input()), limit.count());
      case Relation.WorkingRows _ -> new Estimate(UNKNOWN_FACTOR, Map.of());
      case Relation.Unnest _, Relation.Recursion _ ->
          new Estimate(
              rows(relation.inputs().getFirst()) * UNKNOWN_FACTOR,
              of(relation.inputs().getFirst()).columns());
      case Relation.Window _, Relation.Exchange _ -> of(relation.inputs().getFirst());
      case Relation.Union union -> union(union);
    };
  }

  private Estimate scan(Relation.Scan scan) {
    Map<Variable, TableColumn> wanted = new HashMap<>(scan.columns());
    wanted.keySet().retainAll(examined);
    TableStatistics table =
        (scan.table().kind().isMeasured() ? statistics : Statistics.GUESSED)
            .of(
                scan.table(),
                wanted.values().stream().map(TableColumn::name).collect(Collectors.toSet()));
    int identity = scan.outputs().stream().mapToInt(Variable::id).min().orElse(-1);
    Map<Variable, Estimate.Values> columns = new HashMap<>();
    wanted.forEach(
        (variable, column) -> {
          TableStatistics.ColumnStatistics measured = table.columns().get(column.name());
          if (measured != null) {
            double distinct = Math.max(1, Math.min(measured.distinct(), table.rows()));
            columns.put(
                variable,
                new Estimate.Values(
                    distinct,
                    distinct,
                    Histogram.of(measured),
                    measured.nullShare(),
                    measured.averageBytes(),
                    identity,
                    table.rows(),
                    measured.frequent()));
          }
        });
    return new Estimate(table.rows(), columns);
  }

  /** The estimate for a grouping of some rows by these keys. */
  public Estimate groups(Relation rows, List<Variable> keys) {
    Estimate input = of(rows);
    Map<Integer, Double> byTable = new HashMap<>();
    Map<Variable, Estimate.Values> columns = new HashMap<>();
    for (Variable key : keys) {
      Estimate.Values values = input.column(key);
      columns.put(key, values.evenlySpread());
      // A table's columns have no more combinations than it has rows.
      byTable.merge(
          values.table(),
          values.distinct(),
          (left, right) ->
              Math.min(left * right, values.table() < 0 ? input.rows() : values.tableRows()));
    }
    double guess =
        Math.min(
            input.rows(), byTable.values().stream().reduce(1.0, (left, right) -> left * right));
    return new Estimate(
        guess < MOST_GUESSED_GROUPS ? guess : Math.min(guess, keyCounts.of(rows, keys, input)),
        columns);
  }

  private Estimate expanded(Relation.Expand expand) {
    Estimate input = of(expand.input());
    Map<Variable, Estimate.Values> columns = new HashMap<>(input.columns());
    Streams.forEachPair(
        expand.added().stream(),
        IntStream.range(0, expand.added().size()).boxed(),
        (added, index) ->
            columns.put(
                added,
                Estimate.Values.unknown(
                    added.type(),
                    expand.variants().stream()
                        .map(variant -> variant.get(index))
                        .distinct()
                        .mapToDouble(value -> input.of(value).distinct())
                        .sum())));
    return new Estimate(input.rows() * expand.variants().size(), columns);
  }

  private static Estimate atMost(Estimate input, long rows) {
    return input.thinned(Math.min(1, rows / input.rows()));
  }

  private Estimate union(Relation.Union union) {
    Map<Variable, Estimate.Values> columns = new HashMap<>();
    for (int input = 0; input < union.inputs().size(); input++) {
      for (int index = 0; index < union.outputs().size(); index++) {
        columns.merge(
            union.outputs().get(index),
            of(union.inputs().get(input)).column(union.columns().get(input).get(index)),
            (left, right) -> (left.domain() >= right.domain() ? left : right).evenlySpread());
      }
    }
    return new Estimate(union.inputs().stream().mapToDouble(this::rows).sum(), columns);
  }
}
