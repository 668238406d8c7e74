package dev.weft.initiator.dispatch;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.block.type.Value;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.Catalog;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.Stage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Decides where the tasks of a plan run. */
final class TaskAssignment {
  private TaskAssignment() {}

  /** The tasks of each stage. Stages that are placed alike have their nodes in the same order. */
  static List<List<QueryRequest.Task>> of(
      PhysicalPlan plan,
      List<Value> parameters,
      Catalog catalog,
      List<NodeAddress> live,
      NodeAddress initiator) {
    AttachedCluster attached = catalog.attached();
    return plan.stages().stream()
        .map(
            stage ->
                switch (stage.placement()) {
                  case Stage.Placement.Single _ -> withoutSplits(List.of(initiator));
                  // The initiator can work even while its own lease is being renewed.
                  case Stage.Placement.AllNodes _ ->
                      withoutSplits(live.isEmpty() ? List.of(initiator) : live);
                  case Stage.Placement.Buckets(int count) when attached != null ->
                      byShard(
                          count,
                          attached,
                          catalog,
                          live.isEmpty() ? List.of(initiator) : live,
                          initiator);
                  case Stage.Placement.Buckets(int count) ->
                      byOwner(
                          buckets(stage, count, parameters),
                          catalog.placement(count).owners(),
                          live);
                })
        .toList();
  }

  private static List<QueryRequest.Task> withoutSplits(List<NodeAddress> nodes) {
    return nodes.stream().map(node -> new QueryRequest.Task(node, List.of())).toList();
  }

  /** A stage that only scans for some keys runs only where those lie. */
  private static Set<Integer> buckets(Stage stage, int count, List<Value> parameters) {
    Set<Integer> buckets = new TreeSet<>();
    // Stage 0 is read on every node that it could run on, and kept rows by stages placed alike.
    boolean all = stage.id() == 0 || stage.output() instanceof Stage.Output.Keep;
    for (PlanNode operator : stage.operators().toList()) {
      if (operator instanceof PlanNode.Scan scan && scan.only() != null) {
        buckets.addAll(scan.only().buckets(count, parameters));
      } else {
        all |=
            operator instanceof PlanNode.Scan scan
                ? scan.readsBuckets()
                : operator instanceof PlanNode.Receive || operator instanceof PlanNode.Reread;
      }
    }
    if (all || buckets.isEmpty()) {
      IntStream.range(0, count).forEach(buckets::add);
    }
    return buckets;
  }

  private static List<QueryRequest.Task> byOwner(
      Set<Integer> wanted, List<String> owners, List<NodeAddress> live) {
    Map<String, List<Integer>> buckets = new TreeMap<>();
    for (int bucket : wanted) {
      buckets.computeIfAbsent(owners.get(bucket), _ -> new ArrayList<>()).add(bucket);
    }
    return buckets.entrySet().stream()
        .map(owned -> new QueryRequest.Task(find(owned.getKey(), live), owned.getValue()))
        .toList();
  }

  /**
   * A shard goes to a node beside one of its replicas, the initiator if it is one; and else to any
   * node, which reads it over the network.
   */
  private static List<QueryRequest.Task> byShard(
      int shards,
      AttachedCluster cluster,
      Catalog catalog,
      List<NodeAddress> live,
      NodeAddress initiator) {
    if (shards != cluster.shards()) {
      throw new WeftException(
          ErrorCode.ABORTED,
          "The cluster's shards changed while the query was planned; run it again");
    }
    ListMultimap<Integer, NodeAddress> beside = ArrayListMultimap.create();
    live.forEach(
        node ->
            cluster
                .server(catalog.nodes().getOrDefault(node.name(), ""))
                .ifPresent(server -> beside.put(server.shard(), node)));
    Map<NodeAddress, List<Integer>> splits = new LinkedHashMap<>();
    for (int shard = 0; shard < shards; shard++) {
      List<NodeAddress> near = beside.get(shard);
      splits
          .computeIfAbsent(
              near.contains(initiator)
                  ? initiator
                  : near.isEmpty() ? live.get(shard % live.size()) : near.getFirst(),
              _ -> new ArrayList<>())
          .add(shard);
    }
    return splits.entrySet().stream()
        .map(task -> new QueryRequest.Task(task.getKey(), task.getValue()))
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
