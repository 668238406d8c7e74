package dev.weft.planner.views;

import com.google.common.collect.Streams;
import dev.weft.catalog.ObjectName;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.logical.ColumnPruning;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Replaces the joins and aggregations of one query by scans of materialized views. */
public final class ViewMatching {
  /** ClickHouse's settings that change no value of a view's or a query's inner joins and groups. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          String.join(
              "|",
              "max_(threads|block_size|result_\\w+|(rows|bytes)_to_read|bytes_(ratio_)?before_external_\\w+)|result_overflow_mode|limit|offset",
              "(output_format|optimize|query_plan|log|http|network|distributed)_\\w+|use_\\w+_cache|join_(algorithm|use_nulls)|prefer_global_in_and_join",
              "(wait_for_)?async_insert|(send|receive|connect)_timeout|date_time_output_format|param_.+"));

  /**
   * @param views those that the plan reads
   */
  public record Result(LogicalPlan plan, List<ObjectName> views) {}

  private final List<ViewShape> views;
  private final Variables variables;
  private final Set<ObjectName> used = new LinkedHashSet<>();
  private final Nullability nullability = new Nullability();

  private ViewMatching(List<ViewShape> views, Variables variables) {
    this.views = views;
    this.variables = variables;
  }

  /** Whether a query under these settings means what it does under the default ones. */
  public static boolean allows(Settings settings) {
    return settings.ofClickHouse().keySet().stream().allMatch(HARMLESS.asMatchPredicate());
  }

  /**
   * Empty unless views answer for every table of the query. A view is known to be fresh as the
   * query is planned, and a table is read a little later, so the two together would be no snapshot.
   *
   * @param plan simplified
   * @param views the cheapest first
   */
  public static Optional<Result> apply(
      LogicalPlan plan, List<ViewShape> views, Variables variables) {
    ViewMatching matching = new ViewMatching(views, variables);
    return matching
        .rewrite(ColumnPruning.apply(plan.relation(), plan.relation().outputs()))
        .filter(_ -> !matching.used.isEmpty())
        .map(relation -> new Result(plan.with(relation), List.copyOf(matching.used)));
  }

  private Optional<Relation> rewrite(Relation relation) {
    if (relation instanceof Relation.Aggregate aggregate) {
      Optional<Relation> grouped =
          JoinBlock.of(aggregate.input())
              .flatMap(
                  block ->
                      fromAnyView(
                          relation,
                          true,
                          view -> new Rollup(aggregate, block, view, variables).rewrite()));
      if (grouped.isPresent()) {
        return grouped;
      }
    }
    JoinBlock block = JoinBlock.of(relation).orElse(null);
    if (block != null) {
      return fromAnyView(relation, false, view -> joined(block, view));
    }
    if (relation instanceof Relation.Leaf) {
      return Relations.scans(relation).findAny().isEmpty()
          ? Optional.of(relation)
          : Optional.empty();
    }
    List<Relation> inputs =
        relation.inputs().stream().flatMap(input -> rewrite(input).stream()).toList();
    return inputs.size() == relation.inputs().size()
        ? Optional.of(Relations.withInputs(relation, inputs))
        : Optional.empty();
  }

  private Optional<Relation> fromAnyView(
      Relation original, boolean grouping, Function<ViewShape, Optional<Relation>> rewriter) {
    for (ViewShape view : views) {
      // The operators above, and the client, have been told which columns may be NULL.
      Optional<Relation> rewritten =
          grouping != (view.keys() != null)
              ? Optional.empty()
              : rewriter
                  .apply(view)
                  .filter(
                      relation ->
                          nullability.outputs(relation).equals(nullability.outputs(original)));
      if (rewritten.isPresent()) {
        used.add(view.view().name());
        return rewritten;
      }
    }
    return Optional.empty();
  }

  private Optional<Relation> joined(JoinBlock block, ViewShape view) {
    Relation.Scan scan = view.scan(variables);
    // A projection of Calcite's must have a column.
    List<Scalar> wanted = Relations.concatenate(block.outputs().values(), List.of(Scalars.TRUE));
    return CalciteMatcher.match(block, wanted, view, scan.outputs())
        .map(
            match -> {
              Map<Variable, Scalar> outputs = new LinkedHashMap<>();
              Streams.forEachPair(
                  block.outputs().keySet().stream(), match.values().stream(), outputs::put);
              return new Relation.Project(Relations.filter(scan, match.conditions()), outputs);
            });
  }
}
