package dev.weft.planner.lower;

import dev.weft.block.error.Excerpt;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.physical.Caption;
import dev.weft.plan.physical.ExplainLine;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.PlanParameter;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.Stage;
import dev.weft.planner.estimate.Estimator;
import dev.weft.planner.estimate.GuessedFilters;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes how a plan is shown: each stage, where it runs and sends, its operators, and for EXPLAIN
 * the SQL that ClickHouse gets.
 */
final class Explanation {
  /** Captions travel with every plan. */
  private static final int LONGEST_CAPTION = 200;

  record ShownStage(Stage stage, LoweredOperator root) {}

  /** An operator that is shown, by its index in its stage. */
  private record Entry(int index, int depth, PlanNode node, Relation shown) {}

  private Explanation() {}

  static List<ExplainLine> lines(
      Collection<ShownStage> stages, Estimator estimator, List<PlanParameter> parameters) {
    List<ExplainLine> lines = new ArrayList<>();
    for (ShownStage stage : stages) {
      int id = stage.stage().id();
      lines.add(new ExplainLine("Stage " + id + " " + title(stage), id, ExplainLine.STAGE));
      for (Entry entry : entries(stage)) {
        String indent = "  ".repeat(entry.depth + 1);
        String estimate = String.format(Locale.ROOT, "  ~%,.0f rows", estimator.rows(entry.shown));
        lines.add(
            new ExplainLine(indent + title(entry.node, entry.shown) + estimate, id, entry.index));
        SqlTemplate.of(entry.node)
            .map(
                sql ->
                    sql.shown(
                        table -> tableName(entry.shown, table),
                        slot -> ScalarText.of(parameters.get(slot))))
            .ifPresent(
                sql -> lines.add(new ExplainLine(indent + "  " + sql, id, ExplainLine.DETAIL)));
      }
    }
    return lines;
  }

  static List<Caption> captions(Collection<ShownStage> stages, Estimator estimator) {
    List<Caption> captions = new ArrayList<>();
    for (ShownStage stage : stages) {
      int id = stage.stage().id();
      List<Entry> entries = entries(stage);
      captions.add(
          new Caption(
              id,
              ExplainLine.STAGE,
              0,
              brief(title(stage)),
              0,
              shuffle(stage, entries, estimator),
              null));
      for (Entry entry : entries) {
        captions.add(
            new Caption(
                id,
                entry.index,
                entry.depth,
                brief(title(entry.node, entry.shown)),
                Math.round(estimator.rows(entry.shown)),
                null,
                entry.node instanceof PlanNode.Scan scan && scan.readsBuckets()
                    ? GuessedFilters.in(entry.shown).orElse(null)
                    : null));
      }
    }
    return captions;
  }

  private static String brief(String text) {
    return Excerpt.of(text, LONGEST_CAPTION);
  }

  private static List<Entry> entries(ShownStage stage) {
    List<Entry> entries = new ArrayList<>();
    collect(stage.root(), 0, 0, entries);
    return entries;
  }

  /** Gives the index after those of the operator and its inputs. */
  private static int collect(LoweredOperator operator, int index, int depth, List<Entry> entries) {
    Relation shown = operator.shown();
    if (shown != null) {
      entries.add(new Entry(index, depth, operator.node(), shown));
    }
    int next = index + 1;
    for (LoweredOperator input : operator.inputs()) {
      next = collect(input, next, shown == null ? depth : depth + 1, entries);
    }
    return next;
  }

  private static Caption.@Nullable Shuffle shuffle(
      ShownStage stage, List<Entry> entries, Estimator estimator) {
    if (!(stage.stage().output() instanceof Stage.Output.Hash hash)) {
      return null;
    }
    List<Variable> keys = hash.keys().stream().map(stage.root().layout()::get).toList();
    return entries.stream()
        .filter(entry -> entry.node instanceof PlanNode.Scan)
        .flatMap(entry -> Relations.scans(entry.shown))
        .flatMap(scan -> DistributionKeys.suggest(scan, keys, estimator).stream())
        .findFirst()
        .orElse(null);
  }

  private static String tableName(Relation shown, long id) {
    return Relations.scans(shown)
        .map(Relation.Scan::table)
        .filter(table -> table.id() == id)
        .findFirst()
        .orElseThrow()
        .name();
  }

  private static String title(ShownStage stage) {
    return "on " + placement(stage.stage()) + ", " + output(stage.stage(), stage.root());
  }

  private static String placement(Stage stage) {
    return switch (stage.placement()) {
      case Stage.Placement.Single _ -> "the initiator's node";
      case Stage.Placement.AllNodes _ -> "all nodes";
      case Stage.Placement.Buckets(int count) -> "the nodes of " + count + " buckets";
    };
  }

  private static String output(Stage stage, LoweredOperator root) {
    return switch (stage.output()) {
      case Stage.Output.Gather _ -> stage.id() == 0 ? "to the client" : "gather";
      case Stage.Output.Broadcast _ -> "broadcast";
      case Stage.Output.Anywhere _ -> "to any task";
      case Stage.Output.Keep _ -> "kept for several readers";
      case Stage.Output.Hash(List<Integer> keys, List<Long> spread, List<Long> copied) ->
          "hash by "
              + ScalarText.of(keys.stream().map(root.layout()::get).toList())
              + (spread.isEmpty() ? "" : ", skewed keys dealt out")
              + (copied.isEmpty() ? "" : ", skewed keys copied");
    };
  }

  private static String title(PlanNode node, Relation shown) {
    if (node instanceof PlanNode.Reread reread) {
      return "Rows kept by stage " + reread.stage();
    }
    if (node instanceof PlanNode.Scan source) {
      return "Scan "
          + (Relations.scans(shown).findAny().isEmpty()
              ? "of no table"
              : Relations.scans(shown)
                  .map(scan -> scan.table().name())
                  .collect(Collectors.joining(", ")))
          + (source.only() == null ? "" : ", only the buckets of its keys");
    }
    if (node instanceof PlanNode.Receive(int stage, List<SortKey> order, _)) {
      return (order.isEmpty() ? "Receive" : "Merge") + " from stage " + stage;
    }
    String where = SqlTemplate.of(node).isPresent() ? " in ClickHouse" : "";
    return switch (shown) {
      case Relation.Values _ -> "Values";
      case Relation.EngineSelect select ->
          select.label()
              + where
              + (select.partition() == null || select.partition().isEmpty()
                  ? ""
                  : " by " + ScalarText.of(select.partition()));
      case Relation.Filter filter -> "Filter " + ScalarText.of(Scalars.and(filter.conditions()));
      case Relation.Project project ->
          "Project"
              + where
              + " "
              + project.assignments().entrySet().stream()
                  .filter(entry -> !entry.getKey().equals(entry.getValue()))
                  .map(entry -> entry.getKey().name() + " = " + ScalarText.of(entry.getValue()))
                  .collect(Collectors.joining(", "));
      case Relation.Expand expand -> "Expand into " + expand.variants().size() + " grouping sets";
      case Relation.Join join ->
          "Join "
              + join.kind().name().toLowerCase(Locale.ROOT).replace('_', ' ')
              + (join.conditions().isEmpty()
                  ? ""
                  : " on " + ScalarText.of(Scalars.and(join.conditions())))
              + join.filters().stream()
                  .map(filter -> ", makes filter " + filter.id())
                  .collect(Collectors.joining());
      case Relation.Aggregate aggregate ->
          (aggregate.partial() ? "Partial aggregate" : "Aggregate")
              + where
              + aggregate.calls().values().stream()
                  .map(call -> " " + call.name() + "(" + ScalarText.of(call.arguments()) + ")")
                  .collect(Collectors.joining(","))
              + (aggregate.keys().isEmpty() ? "" : " by " + ScalarText.of(aggregate.keys()));
      case Relation.Window window ->
          "Window "
              + ScalarText.of(List.copyOf(window.calls().keySet()))
              + (window.partition().isEmpty() ? "" : " by " + ScalarText.of(window.partition()))
              + (window.order().isEmpty() ? "" : " in order of " + order(window.order()));
      case Relation.Sort sort ->
          (sort.limit() == Relations.NO_LIMIT ? "Sort" : "Top " + sort.limit())
              + " by "
              + order(sort.order());
      case Relation.Limit limit ->
          "Limit"
              + (limit.count() == Relations.NO_LIMIT ? "" : " " + limit.count())
              + (limit.offset() == 0 ? "" : " after " + limit.offset());
      case Relation.Union _ -> "Union all";
      case Relation.Unnest unnest ->
          "Unnest " + ScalarText.of(List.copyOf(unnest.arrays().values()));
      case Relation.Recursion recursion ->
          recursion.distinct() ? "Recursion, without repeated rows" : "Recursion";
      case Relation.WorkingRows _ -> "Rows of the round before";
      case Relation.Scan _, Relation.Generator _, Relation.Exchange _, Relation.Shared _ ->
          throw new IllegalStateException("Shown as its physical operator");
    };
  }

  private static String order(List<OrderKey> order) {
    return order.stream()
        .map(key -> key.variable().name() + (key.descending() ? " descending" : ""))
        .collect(Collectors.joining(", "));
  }
}
