package dev.weft.initiator.dispatch;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Value;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.ScanId;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.Settings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Decides where the tasks of a plan run. */
final class TaskAssignment {
  /** Spreading a query over so few nodes costs nothing that could be measured. */
  private static final int LEAST_WIDTH = 4;

  private final PhysicalPlan plan;
  private final Catalog catalog;
  private final NodeAddress initiator;
  private final Map<String, NodeAddress> byName;
  private final List<NodeAddress> live;
  private final Settings settings;
  private final Set<ScanId> optional;

  TaskAssignment(
      PhysicalPlan plan,
      Catalog catalog,
      List<NodeAddress> live,
      NodeAddress initiator,
      Settings settings,
      Set<ScanId> optional) {
    this.plan = plan;
    this.catalog = catalog;
    this.initiator = initiator;
    // The initiator can work even while its own lease is being renewed.
    this.live = live.isEmpty() ? List.of(initiator) : live;
    this.byName = Maps.uniqueIndex(this.live, NodeAddress::name);
    this.settings = settings;
    this.optional = optional;
  }

  /** The tasks of each stage. Stages that are placed alike have their nodes in the same order. */
  List<List<QueryRequest.Task>> tasks(List<Value> parameters) {
    AttachedCluster attached = catalog.attached();
    List<QueryRequest.Task> anywhere = withoutSplits(someNodes());
    return plan.stages().stream()
        .map(
            stage ->
                switch (stage.placement()) {
                  case Stage.Placement.Single _ -> withoutSplits(List.of(initiator));
                  case Stage.Placement.AllNodes _ -> anywhere;
                  case Stage.Placement.Buckets(int count) when attached != null ->
                      byShard(count, attached);
                  case Stage.Placement.Buckets(int count) ->
                      byOwner(
                          stage,
                          buckets(stage, count, parameters),
                          catalog.placement(count).owners());
                })
        .toList();
  }

  /** The query threads that the query can use on one node. */
  int slots() {
    return Math.clamp(Math.ceilDiv(threadsOfUse(), live.size()), 1, Integer.MAX_VALUE);
  }

  private long threadsOfUse() {
    return Math.ceilDiv(plan.work(), settings.get(Settings.ROWS_PER_SLOT));
  }

  /**
   * The nodes for a stage that reads no table: as many as its work justifies, from the initiator
   * on, so that small queries spread over a large cluster.
   */
  private List<NodeAddress> someNodes() {
    long width = Math.max(LEAST_WIDTH, threadsOfUse());
    return width >= live.size()
        ? live
        : IntStream.range(0, (int) width)
            .mapToObj(step -> live.get((Math.max(0, live.indexOf(initiator)) + step) % live.size()))
            .toList();
  }

  private static List<QueryRequest.Task> withoutSplits(List<NodeAddress> nodes) {
    return nodes.stream().map(node -> new QueryRequest.Task(node, List.of())).toList();
  }

  /**
   * The buckets that a stage runs on. One that only looks up some keys runs only where those are.
   */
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

  /**
   * One task for each owner of buckets. Under a partial answer, the buckets of an owner that is
   * down go to another node, as targets for hashed rows.
   */
  private List<QueryRequest.Task> byOwner(Stage stage, Set<Integer> wanted, List<String> owners) {
    Set<Integer> absent =
        Set.copyOf(Sets.filter(wanted, bucket -> !byName.containsKey(owners.get(bucket))));
    String standIn = absent.isEmpty() ? "" : standIn(stage, absent, owners);
    Map<String, List<Integer>> buckets = new TreeMap<>();
    for (int bucket : wanted) {
      buckets
          .computeIfAbsent(
              absent.contains(bucket) ? standIn : owners.get(bucket), _ -> new ArrayList<>())
          .add(bucket);
    }
    return buckets.entrySet().stream()
        .map(
            owned ->
                new QueryRequest.Task(
                    requireNonNull(byName.get(owned.getKey())),
                    owned.getValue(),
                    owned.getKey().equals(standIn) ? absent : Set.of()))
        .toList();
  }

  private String standIn(Stage stage, Set<Integer> absent, List<String> owners) {
    boolean enough =
        100L * (owners.size() - absent.size()) / owners.size()
            >= settings.get(Settings.MIN_SCAN_PERCENT);
    Set<Long> needed = new HashSet<>();
    plan.scans()
        .forEach(
            (id, scan) -> {
              if (id.stage() == stage.id() && !(enough && optional.contains(id))) {
                scan.sql()
                    .parts()
                    .forEach(
                        part -> {
                          if (part instanceof SqlTemplate.Table(long tableId, boolean broadcast)
                              && !broadcast) {
                            needed.add(tableId);
                          }
                        });
              }
            });
    if (!needed.isEmpty()) {
      List<String> down = absent.stream().map(owners::get).distinct().sorted().toList();
      throw new WeftException(
          ErrorCode.ALL_REPLICAS_LOST,
          "The query needs rows of %s that are on %s, which %s not running"
              .formatted(
                  catalog.tables().stream()
                      .filter(table -> needed.contains(table.id()))
                      .map(Table::shownName)
                      .sorted()
                      .reduce((some, next) -> some + " and " + next)
                      .orElse("a dropped table"),
                  String.join(" and ", down),
                  down.size() == 1 ? "is" : "are"));
    }
    return owners.stream()
        .filter(byName::containsKey)
        .findFirst()
        .orElseGet(() -> live.getFirst().name());
  }

  /**
   * A shard goes to a node beside one of its replicas, the initiator if it is one; and else to any
   * node, which reads it over the network.
   */
  private List<QueryRequest.Task> byShard(int shards, AttachedCluster cluster) {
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
}
