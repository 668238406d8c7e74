package dev.weft.initiator.dispatch;

import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.ScanId;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.Settings;
import java.util.List;
import java.util.Set;

/** Gives the splits of a cluster's tables, which are buckets or shards, to the nodes. */
public interface SplitAssigner {
  /**
   * The query whose tasks are being placed.
   *
   * @param live the nodes that may get tasks; never empty
   * @param optional the scans that a partial answer may leave unfinished
   */
  record Query(
      PhysicalPlan plan,
      List<Value> parameters,
      Settings settings,
      Catalog catalog,
      List<NodeAddress> live,
      NodeAddress initiator,
      Set<ScanId> optional) {}

  /** Whether a live node may get tasks. */
  boolean mayWork(NodeAddress node, Catalog catalog);

  /** The tasks of a stage that runs where its splits are. */
  List<QueryRequest.Task> assign(Stage stage, int splits, Query query);
}
