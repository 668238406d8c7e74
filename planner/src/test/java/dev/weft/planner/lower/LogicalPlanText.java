package dev.weft.planner.lower;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.Stage;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes a logical plan for a golden file, an operator a line, with the inputs indented below it.
 * Variables of one name are told apart by a number, in the order in which they appear.
 */
public final class LogicalPlanText {
  private final List<String> lines = new ArrayList<>();
  private final Map<Variable, Variable> names = new HashMap<>();
  private final Multiset<String> taken = HashMultiset.create();
  private final Set<Integer> shownSubplans = new HashSet<>();

  private LogicalPlanText() {}

  public static List<String> of(LogicalPlan plan) {
    LogicalPlanText text = new LogicalPlanText();
    text.name(plan.relation());
    text.lines.add("Output " + text.list(plan.columns()));
    text.write(plan.relation(), 1);
    return text.lines;
  }

  private void name(Relation relation) {
    (relation instanceof Relation.Shared shared ? List.of(shared.definition()) : relation.inputs())
        .forEach(this::name);
    for (Variable output : relation.outputs()) {
      names.computeIfAbsent(
          output,
          _ -> {
            // An unnamed result column is named by its whole text.
            String name = output.name().matches("\\w+") ? output.name() : "value";
            int earlier = taken.add(name, 1);
            return new Variable(
                output.id(), earlier == 0 ? name : name + "#" + (earlier + 1), output.type());
          });
    }
  }

  private void write(Relation relation, int depth) {
    lines.add("  ".repeat(depth) + title(relation).strip());
    if (relation instanceof Relation.Shared shared && shownSubplans.add(shared.id())) {
      write(shared.definition(), depth + 1);
    }
    relation.inputs().forEach(input -> write(input, depth + 1));
  }

  private String title(Relation relation) {
    return switch (relation) {
      case Relation.Scan scan -> "Scan " + scan.table().name() + " (" + list(scan.outputs()) + ")";
      case Relation.Generator generator ->
          "Generator " + generator.source() + " (" + list(generator.outputs()) + ")";
      case Relation.EngineSelect select ->
          "EngineSelect " + select.label() + ": " + assignments(select.columns());
      case Relation.Values values ->
          "Values (" + list(values.outputs()) + "), rows: " + values.rows().size();
      case Relation.WorkingRows working -> "WorkingRows (" + list(working.outputs()) + ")";
      case Relation.Shared shared -> "Shared " + shared.id() + ": " + assignments(shared.columns());
      case Relation.Recursion recursion ->
          recursion.distinct() ? "Recursion distinct" : "Recursion";
      case Relation.Unnest unnest ->
          "Unnest " + assignments(unnest.arrays()) + clause("dropping", list(unnest.dropped()));
      case Relation.Filter filter -> "Filter " + conditions(filter.conditions());
      case Relation.Project project -> "Project " + assignments(project.assignments());
      case Relation.Expand expand ->
          "Expand ("
              + list(expand.added())
              + ") = "
              + joined(expand.variants(), variant -> "(" + list(variant) + ")");
      case Relation.Join join ->
          "Join "
              + join.kind()
              + clause("as", list(Stream.ofNullable(join.mark()).toList()))
              + clause("on", conditions(join.conditions()))
              + clause(
                  "making",
                  joined(
                      join.filters(),
                      filter ->
                          (filter.complete() ? "local" : "merged")
                              + " filter "
                              + filter.id()
                              + " of "
                              + text(filter.key())));
      case Relation.Aggregate aggregate ->
          (aggregate.partial() ? "PartialAggregate" : "Aggregate")
              + clause("by", list(aggregate.keys()))
              + (aggregate.calls().isEmpty()
                  ? ""
                  : ": "
                      + joined(
                          aggregate.calls().entrySet(),
                          call -> text(call.getKey()) + " = " + call(call.getValue())));
      case Relation.Window window ->
          "Window "
              + list(window.calls().keySet())
              + clause("by", list(window.partition()))
              + clause("ordered by", order(window.order()));
      case Relation.Sort sort ->
          "Sort by "
              + order(sort.order())
              + (sort.limit() == Relations.NO_LIMIT ? "" : " limit " + sort.limit());
      case Relation.Limit limit ->
          "Limit "
              + (limit.count() == Relations.NO_LIMIT ? "all" : limit.count())
              + (limit.offset() == 0 ? "" : " offset " + limit.offset());
      case Relation.Union union ->
          "Union ("
              + list(union.outputs())
              + ") = "
              + joined(union.columns(), columns -> "(" + list(columns) + ")");
      case Relation.Exchange exchange ->
          "Exchange "
              + route(exchange.route())
              + clause("by", list(exchange.keys()))
              + clause("merging by", order(exchange.order()))
              + " from "
              + placement(exchange.source());
    };
  }

  private static String route(Stage.Output route) {
    return switch (route) {
      case Stage.Output.Gather _ -> "gather";
      case Stage.Output.Broadcast _ -> "broadcast";
      case Stage.Output.Keep _ -> "keep";
      case Stage.Output.Anywhere _ -> "anywhere";
      case Stage.Output.Hash hash ->
          "hash"
              + (hash.spread().isEmpty() ? "" : " (skewed keys spread)")
              + (hash.copied().isEmpty() ? "" : " (skewed keys copied)");
    };
  }

  private static String placement(Stage.Placement placement) {
    return switch (placement) {
      case Stage.Placement.Single _ -> "one node";
      case Stage.Placement.AllNodes _ -> "all nodes";
      case Stage.Placement.Buckets(int count) -> count + " buckets";
    };
  }

  private String call(Aggregation call) {
    return call.name()
        + "("
        + (call.distinct() ? "DISTINCT " : "")
        + list(call.arguments())
        + ")"
        + clause("if", list(Stream.ofNullable(call.filter()).toList()));
  }

  private String assignments(Map<Variable, ? extends Scalar> assignments) {
    return joined(
        assignments.entrySet(),
        entry ->
            text(entry.getKey())
                + (entry.getKey().equals(entry.getValue()) ? "" : " = " + text(entry.getValue())));
  }

  private String conditions(List<Scalar> conditions) {
    return conditions.stream()
        .map(
            condition ->
                Scalars.is(condition, Kernel.OR) ? "(" + text(condition) + ")" : text(condition))
        .collect(Collectors.joining(" AND "));
  }

  private String order(List<OrderKey> order) {
    return joined(order, key -> text(key.variable()) + (key.descending() ? " descending" : ""));
  }

  private String list(Collection<? extends Scalar> scalars) {
    return joined(scalars, this::text);
  }

  private String text(Scalar scalar) {
    return ScalarText.of(Scalars.substitute(scalar, names));
  }

  private static String clause(String word, String text) {
    return text.isEmpty() ? "" : " " + word + " " + text;
  }

  private static <T> String joined(Collection<T> items, Function<? super T, String> text) {
    return items.stream().map(text).collect(Collectors.joining(", "));
  }
}
