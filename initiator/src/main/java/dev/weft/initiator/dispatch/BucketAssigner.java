package dev.weft.initiator.dispatch;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.Settings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Gives each bucket to the node that owns it. */
public final class BucketAssigner implements SplitAssigner {
  /** A node that is still joining may not, since it lacks the broadcast tables. */
  @Override
  public boolean mayWork(NodeAddress node, Catalog catalog) {
    return catalog.nodes().isEmpty() || catalog.nodes().containsKey(node.name());
  }

  @Override
  public List<QueryRequest.Task> assign(Stage stage, int splits, Query query) {
    return byOwner(
        stage,
        buckets(stage, splits, query.parameters()),
        query.catalog().placement(splits).owners(),
        query);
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
  private static List<QueryRequest.Task> byOwner(
      Stage stage, Set<Integer> wanted, List<String> owners, Query query) {
    Map<String, NodeAddress> byName = Maps.uniqueIndex(query.live(), NodeAddress::name);
    Set<Integer> absent =
        Set.copyOf(Sets.filter(wanted, bucket -> !byName.containsKey(owners.get(bucket))));
    String standIn = absent.isEmpty() ? "" : standIn(stage, absent, owners, query);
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

  private static String standIn(
      Stage stage, Set<Integer> absent, List<String> owners, Query query) {
    boolean enough =
        100L * (owners.size() - absent.size()) / owners.size()
            >= query.settings().get(Settings.MIN_SCAN_PERCENT);
    Set<Long> needed = new HashSet<>();
    query
        .plan()
        .scans()
        .forEach(
            (id, scan) -> {
              if (id.stage() == stage.id() && !(enough && query.optional().contains(id))) {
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
                  query.catalog().tables().stream()
                      .filter(table -> needed.contains(table.id()))
                      .map(Table::shownName)
                      .sorted()
                      .reduce((some, next) -> some + " and " + next)
                      .orElse("a dropped table"),
                  String.join(" and ", down),
                  down.size() == 1 ? "is" : "are"));
    }
    Set<String> live = query.live().stream().map(NodeAddress::name).collect(Collectors.toSet());
    return owners.stream()
        .filter(live::contains)
        .findFirst()
        .orElseGet(() -> query.live().getFirst().name());
  }
}
