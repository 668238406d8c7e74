package dev.weft.master.lower;

import dev.weft.block.SqlText;
import dev.weft.master.estimate.Estimator;
import dev.weft.master.logical.OrderKey;
import dev.weft.master.logical.Relation;
import dev.weft.master.logical.Relations;
import dev.weft.master.logical.Scalars;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.outside.SourceRead;
import dev.weft.plan.physical.ExplainLine;
import dev.weft.plan.physical.ParameterSlot;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.Stage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Writes what EXPLAIN shows: each stage, where it runs and sends, its operators, and the SQL that
 * ClickHouse gets.
 */
final class Explanation {
  record ShownStage(Stage stage, Lowered root) {}

  private final Estimator estimator;
  private final List<ParameterSlot> parameters;
  private final List<ExplainLine> lines = new ArrayList<>();
  private int stage;
  private int operators;

  Explanation(Estimator estimator, List<ParameterSlot> parameters) {
    this.estimator = estimator;
    this.parameters = parameters;
  }

  List<ExplainLine> lines(Collection<ShownStage> stages) {
    for (ShownStage shown : stages) {
      stage = shown.stage().id();
      operators = 0;
      lines.add(
          new ExplainLine(
              "Stage "
                  + stage
                  + " on "
                  + placement(shown.stage())
                  + ", "
                  + output(shown.stage(), shown.root()),
              stage,
              ExplainLine.STAGE));
      operator(shown.root(), "  ");
    }
    return lines;
  }

  private static String placement(Stage stage) {
    return switch (stage.placement()) {
      case Stage.Placement.Single _ -> "the initiator's node";
      case Stage.Placement.AllNodes _ -> "all nodes";
      case Stage.Placement.Buckets(int count) -> "the nodes of " + count + " buckets";
    };
  }

  private static String output(Stage stage, Lowered root) {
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

  private void operator(Lowered operator, String indent) {
    Relation shown = operator.shown();
    int index = operators++;
    if (shown != null) {
      String estimate = String.format(Locale.ROOT, "  ~%,.0f rows", estimator.rows(shown));
      lines.add(new ExplainLine(indent + title(operator.node(), shown) + estimate, stage, index));
      sql(operator.node())
          .ifPresent(
              sql ->
                  lines.add(
                      new ExplainLine(
                          indent + "  " + text(sql, shown), stage, ExplainLine.DETAIL)));
    }
    operator.inputs().forEach(input -> operator(input, shown == null ? indent : indent + "  "));
  }

  private static Optional<SqlTemplate> sql(PlanNode node) {
    return Optional.ofNullable(
        switch (node) {
          case PlanNode.Scan scan -> scan.sql();
          case PlanNode.EngineProject project -> project.sql();
          case PlanNode.EngineQuery query -> query.sql();
          default -> null;
        });
  }

  private static String title(PlanNode node, Relation shown) {
    if (node instanceof PlanNode.Reread reread) {
      return "Rows kept by stage " + reread.stage();
    }
    if (node instanceof PlanNode.Scan source) {
      return "Scan "
          + Relations.scans(shown)
              .map(scan -> scan.table().name())
              .collect(Collectors.joining(", "))
          + (source.only() == null ? "" : ", only the buckets of its keys");
    }
    if (node instanceof PlanNode.Receive(int stage, List<SortKey> order, _)) {
      return (order.isEmpty() ? "Receive" : "Merge") + " from stage " + stage;
    }
    String where = sql(node).isPresent() ? " in ClickHouse" : "";
    return switch (shown) {
      case Relation.Values _ -> "Values";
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
      case Relation.Scan _, Relation.Exchange _, Relation.Shared _ ->
          throw new IllegalStateException("Shown as its physical operator");
    };
  }

  private static String order(List<OrderKey> order) {
    return order.stream()
        .map(key -> key.variable().name() + (key.descending() ? " descending" : ""))
        .collect(Collectors.joining(", "));
  }

  private String text(SqlTemplate template, Relation shown) {
    return template.parts().stream()
        .map(
            part ->
                switch (part) {
                  case SqlTemplate.Text(String sql) -> sql;
                  case SqlTemplate.ServerTable table ->
                      SqlText.qualified(table.database(), table.name());
                  case SqlTemplate.Table(long id, _) ->
                      "{"
                          + Relations.scans(shown)
                              .map(Relation.Scan::table)
                              .filter(table -> table.id() == id)
                              .findFirst()
                              .orElseThrow()
                              .name()
                          + "}";
                  case SqlTemplate.Outside(SourceRead read) ->
                      "{"
                          + read.source()
                          + read.filters().stream()
                              .map(filter -> ", " + filter.sql())
                              .collect(Collectors.joining())
                          + "}";
                  case SqlTemplate.Input _ -> "{input}";
                  case SqlTemplate.Parameter(int slot) ->
                      "{" + parameters.get(slot).source().name().toLowerCase(Locale.ROOT) + "}";
                  case SqlTemplate.KeyTest(int filter, String key, _) ->
                      "{" + key + " in filter " + filter + "}";
                })
        .collect(Collectors.joining());
  }
}
