package dev.weft.initiator.attached;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.Catalog;
import dev.weft.initiator.dispatch.SplitAssigner;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.physical.Stage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Gives a shard to a node beside one of its replicas, the initiator if it is one; and else to any
 * node, which reads it over the network.
 */
public final class ShardAssigner implements SplitAssigner {
  @Override
  public boolean mayWork(NodeAddress node, Catalog catalog) {
    return true;
  }

  @Override
  public List<QueryRequest.Task> assign(Stage stage, int shards, Query query) {
    AttachedCluster cluster = requireNonNull(query.catalog().attached());
    if (shards != cluster.shards()) {
      throw new WeftException(
          ErrorCode.ABORTED,
          "The cluster's shards changed while the query was planned; run it again");
    }
    ListMultimap<Integer, NodeAddress> beside = ArrayListMultimap.create();
    query
        .live()
        .forEach(
            node ->
                cluster
                    .server(query.catalog().nodes().getOrDefault(node.name(), ""))
                    .ifPresent(server -> beside.put(server.shard(), node)));
    Map<NodeAddress, List<Integer>> splits = new LinkedHashMap<>();
    for (int shard = 0; shard < shards; shard++) {
      List<NodeAddress> near = beside.get(shard);
      splits
          .computeIfAbsent(
              near.contains(query.initiator())
                  ? query.initiator()
                  : near.isEmpty()
                      ? query.live().get(shard % query.live().size())
                      : near.getFirst(),
              _ -> new ArrayList<>())
          .add(shard);
    }
    return splits.entrySet().stream()
        .map(task -> new QueryRequest.Task(task.getKey(), task.getValue()))
        .toList();
  }
}
