package dev.weft.initiator.dispatch;

import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.Settings;
import java.util.List;
import java.util.stream.IntStream;

/** Decides where the tasks of a plan run. */
record TaskAssignment(SplitAssigner splits, SplitAssigner.Query query) {
  /** Spreading a query over so few nodes costs nothing that could be measured. */
  private static final int LEAST_WIDTH = 4;

  /** The tasks of each stage. Stages that are placed alike have their nodes in the same order. */
  List<List<QueryRequest.Task>> tasks() {
    List<QueryRequest.Task> anywhere = withoutSplits(someNodes());
    return query.plan().stages().stream()
        .map(
            stage ->
                switch (stage.placement()) {
                  case Stage.Placement.Single _ -> withoutSplits(List.of(query.initiator()));
                  case Stage.Placement.AllNodes _ -> anywhere;
                  case Stage.Placement.Buckets(int count) -> splits.assign(stage, count, query);
                })
        .toList();
  }

  /** The query threads that the query can use on one node. */
  int slots() {
    return Math.clamp(Math.ceilDiv(threadsOfUse(), query.live().size()), 1, Integer.MAX_VALUE);
  }

  private long threadsOfUse() {
    return Math.ceilDiv(query.plan().work(), query.settings().get(Settings.ROWS_PER_SLOT));
  }

  /**
   * The nodes for a stage that reads no table: as many as its work justifies, from the initiator
   * on, so that small queries spread over a large cluster.
   */
  private List<NodeAddress> someNodes() {
    List<NodeAddress> live = query.live();
    long width = Math.max(LEAST_WIDTH, threadsOfUse());
    return width >= live.size()
            || query.plan().scans().values().stream().anyMatch(scan -> scan.sql().readsEveryNode())
        ? live
        : IntStream.range(0, (int) width)
            .mapToObj(
                step ->
                    live.get((Math.max(0, live.indexOf(query.initiator())) + step) % live.size()))
            .toList();
  }

  private static List<QueryRequest.Task> withoutSplits(List<NodeAddress> nodes) {
    return nodes.stream().map(node -> new QueryRequest.Task(node, List.of())).toList();
  }
}
