package dev.weft.plan.message;

import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.Stage;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Which tasks of a running query send to which. */
public record TaskWiring(QueryRequest.Run run) {
  /** The task of a level of a tree, or the only task, to which a gathering task sends. */
  public static int gatherer(int sender, int senders, int receivers) {
    return (int) ((long) sender * receivers / senders);
  }

  /** The stage that reads one; none for stage 0. */
  public Optional<Stage> reader(int stage) {
    return IntStream.range(0, run.tasks().size())
        .mapToObj(run::stage)
        .filter(
            other ->
                other
                    .operators()
                    .anyMatch(
                        node ->
                            node instanceof PlanNode.Receive receive
                                && source(other.id(), receive) == stage))
        .findFirst();
  }

  /** The tasks that a sender sends to, in task order. */
  public List<TaskId> receivers(TaskId sender, Stage reader) {
    int count = run.tasks().get(reader.id()).size();
    return ids(
        reader.id(),
        gathers(sender.stage())
            ? IntStream.of(gatherer(sender.task(), run.tasks().get(sender.stage()).size(), count))
            : IntStream.range(0, count));
  }

  /** The tasks that a receiver reads from, in task order. */
  public List<TaskId> senders(TaskId receiver, PlanNode.Receive receive) {
    int stage = source(receiver.stage(), receive);
    int count = run.tasks().get(stage).size();
    int receivers = run.tasks().get(receiver.stage()).size();
    return ids(
        stage,
        IntStream.range(0, count)
            .filter(
                task -> !gathers(stage) || gatherer(task, count, receivers) == receiver.task()));
  }

  public NodeAddress node(TaskId task) {
    return run.tasks().get(task.stage()).get(task.task()).node();
  }

  /**
   * The stage whose tasks really send to a receive operator. In a stage of the plan, that is the
   * last relay of the stage that it names; a relay reads the stage that it names.
   */
  private int source(int reader, PlanNode.Receive receive) {
    int source = receive.stage();
    if (reader < run.plan().stages().size()) {
      for (Stage relay : run.schedule().relays()) {
        if (((PlanNode.Receive) relay.operators().toList().getLast()).stage() == source) {
          source = relay.id();
        }
      }
    }
    return source;
  }

  private boolean gathers(int stage) {
    return run.stage(stage).output() instanceof Stage.Output.Gather;
  }

  private List<TaskId> ids(int stage, IntStream tasks) {
    return tasks.mapToObj(task -> new TaskId(run.query(), stage, task, run.attempt())).toList();
  }
}
