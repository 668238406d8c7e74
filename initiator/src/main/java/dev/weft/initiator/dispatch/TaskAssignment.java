package dev.weft.initiator.dispatch;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Decides where the tasks of a plan run. */
final class TaskAssignment {
  private TaskAssignment() {}

  /** The tasks of each stage. Stages that are placed alike have their nodes in the same order. */
  static List<List<QueryRequest.Task>> of(
      PhysicalPlan plan, Catalog catalog, List<NodeAddress> live, NodeAddress initiator) {
    return plan.stages().stream()
        .map(
            stage ->
                switch (stage.placement()) {
                  case Stage.Placement.Single _ -> withoutSplits(List.of(initiator));
                  // The initiator can work even while its own lease is being renewed.
                  case Stage.Placement.AllNodes _ ->
                      withoutSplits(live.isEmpty() ? List.of(initiator) : live);
                  case Stage.Placement.Buckets(int count) ->
                      byOwner(catalog.placement(count).owners(), live);
                })
        .toList();
  }

  private static List<QueryRequest.Task> withoutSplits(List<NodeAddress> nodes) {
    return nodes.stream().map(node -> new QueryRequest.Task(node, List.of())).toList();
  }

  private static List<QueryRequest.Task> byOwner(List<String> owners, List<NodeAddress> live) {
    Map<String, List<Integer>> buckets = new TreeMap<>();
    for (int bucket = 0; bucket < owners.size(); bucket++) {
      buckets.computeIfAbsent(owners.get(bucket), _ -> new ArrayList<>()).add(bucket);
    }
    return buckets.entrySet().stream()
        .map(owned -> new QueryRequest.Task(find(owned.getKey(), live), owned.getValue()))
        .toList();
  }

  private static NodeAddress find(String owner, List<NodeAddress> live) {
    return live.stream()
        .filter(node -> node.name().equals(owner))
        .findFirst()
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.NETWORK_ERROR,
                    "The query needs rows that are on " + owner + ", which is not running"));
  }
}
