package dev.weft.initiator.dispatch;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.math.LongMath;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.TaskWiring;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Builds a merge tree: levels of relay stages between a gathering stage of many tasks and its
 * reader, so that no task exceeds the fan-in.
 */
final class RelayTree {
  /** The aggregates that can be applied again to their own results. */
  private static final Set<AggregateCall.Function> MERGING =
      ImmutableSet.of(
          AggregateCall.Function.SUM,
          AggregateCall.Function.SUM_OF_COUNTS,
          AggregateCall.Function.MIN,
          AggregateCall.Function.MAX,
          AggregateCall.Function.ANY_VALUE,
          AggregateCall.Function.MERGED_MOMENTS);

  private RelayTree() {}

  /**
   * Gives the relays, and appends their tasks to those of the plan. Each runs beside the first task
   * that it reads.
   */
  static List<Stage> add(PhysicalPlan plan, List<List<QueryRequest.Task>> tasks, int fanIn) {
    List<Stage> relays = new ArrayList<>();
    for (Stage stage : plan.stages()) {
      for (int source = stage.id();
          source != 0
              && stage.output() instanceof Stage.Output.Gather
              && tasks.get(source).size() > fanIn;
          source = tasks.size() - 1) {
        relays.add(
            new Stage(
                tasks.size(),
                merge(plan, stage.id(), source),
                new Stage.Placement.AllNodes(),
                new Stage.Output.Gather()));
        tasks.add(level(tasks.get(source), fanIn));
      }
    }
    return relays;
  }

  private static List<QueryRequest.Task> level(List<QueryRequest.Task> senders, int fanIn) {
    int count = Math.ceilDiv(senders.size(), fanIn);
    List<QueryRequest.Task> level = new ArrayList<>();
    for (int sender = 0; sender < senders.size(); sender++) {
      if (TaskWiring.gatherer(sender, senders.size(), count) == level.size()) {
        level.add(new QueryRequest.Task(senders.get(sender).node(), List.of()));
      }
    }
    return level;
  }

  /**
   * A relay's operator: as much of the reader's first operation as can also be applied to a part of
   * the rows.
   */
  private static PlanNode merge(PhysicalPlan plan, int stage, int source) {
    List<PlanNode> operators = plan.stages().stream().flatMap(Stage::operators).toList();
    int place =
        Iterables.indexOf(
            operators,
            node -> node instanceof PlanNode.Receive receive && receive.stage() == stage);
    PlanNode.Receive original = (PlanNode.Receive) operators.get(place);
    PlanNode rows = new PlanNode.Receive(source, original.order(), original.types());
    // An operator with one input comes just before it.
    return switch (place == 0 ? original : operators.get(place - 1)) {
      case PlanNode.Limit(_, long offset, long count) ->
          new PlanNode.Limit(rows, 0, LongMath.saturatedAdd(offset, count));
      case PlanNode.Aggregate aggregate when keepsLayout(aggregate) ->
          new PlanNode.Aggregate(rows, aggregate.keys(), aggregate.calls(), true);
      default -> rows;
    };
  }

  private static boolean keepsLayout(PlanNode.Aggregate aggregate) {
    List<Integer> read = new ArrayList<>(aggregate.keys());
    aggregate.calls().forEach(call -> read.addAll(call.arguments()));
    return aggregate.calls().stream()
            .allMatch(call -> MERGING.contains(call.function()) && call.filter() == null)
        && read.equals(IntStream.range(0, aggregate.input().types().size()).boxed().toList())
        && aggregate.types().equals(aggregate.input().types());
  }
}
