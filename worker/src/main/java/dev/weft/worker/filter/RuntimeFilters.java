package dev.weft.worker.filter;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.TaskId;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.RuntimeFilter;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.Stage;
import dev.weft.shuffle.Messenger;
import dev.weft.worker.join.HashJoin;
import dev.weft.worker.vector.BloomFilter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One query's runtime filters on one node: it sends the partial filters that are built here, and
 * merges those that local scans need.
 */
public final class RuntimeFilters {
  /** A filter that some scans wait for. */
  private static final class Pending {
    final Type type;
    final int senders;
    final long mostKeys;

    /** The scan columns on which workers test a Bloom filter. */
    final List<KeyOrigins.Origin> origins;

    final Map<Integer, byte[]> parts = new HashMap<>();
    final CompletableFuture<KeyFilter> filter = new CompletableFuture<>();

    Pending(Type type, int senders, long mostKeys, List<KeyOrigins.Origin> origins) {
      this.origins = origins;
      this.mostKeys = mostKeys;
      this.type = type;
      this.senders = senders;
    }
  }

  private final Messenger messenger;
  private final Consumer<Throwable> onFailure;
  private final Map<Integer, Pending> pending = new HashMap<>();
  private final Map<Integer, Set<NodeAddress>> testers = new HashMap<>();

  public RuntimeFilters(QueryRequest.Run run, Messenger messenger, Consumer<Throwable> onFailure) {
    this.messenger = messenger;
    this.onFailure = onFailure;
    for (Stage stage : run.plan().stages()) {
      List<QueryRequest.Task> tasks = run.tasks().get(stage.id());
      for (PlanNode node : stage.operators().toList()) {
        if (node instanceof PlanNode.HashJoin join) {
          for (RuntimeFilter filter : join.runtimeFilters()) {
            Type type = join.build().types().get(join.keys().get(filter.key()).build()).bare();
            List<KeyOrigins.Origin> origins =
                KeyOrigins.of(run, join.probe(), join.keys().get(filter.key()).probe()).stream()
                    .filter(
                        origin ->
                            testedBy(origin.scan()).contains(filter.id())
                                && BucketFunction.hashesAlike(
                                    type, origin.scan().types().get(origin.column())))
                    .toList();
            pending.put(filter.id(), new Pending(type, tasks.size(), filter.mostKeys(), origins));
          }
        } else if (node instanceof PlanNode.Scan scan) {
          for (int id : testedBy(scan)) {
            Set<NodeAddress> nodes = testers.computeIfAbsent(id, _ -> new HashSet<>());
            tasks.forEach(task -> nodes.add(task.node()));
          }
        }
      }
    }
  }

  /** Completes with the filters that a scan tests, once all have arrived. */
  public CompletableFuture<ScanFilters> forScan(PlanNode.Scan scan) {
    Set<Integer> ids = testedBy(scan);
    return CompletableFuture.allOf(
            ids.stream().map(id -> pending(id).filter).toArray(CompletableFuture<?>[]::new))
        .thenApply(
            _ ->
                new ScanFilters(
                    ids.stream()
                        .collect(Collectors.toMap(id -> id, id -> pending(id).filter.join())),
                    ids.stream().flatMap(id -> columnTests(pending(id), scan)).toList()));
  }

  @SuppressWarnings("ReferenceEquality") // Equal scans may stand in different places of a plan.
  private static Stream<ScanFilters.ColumnTest> columnTests(Pending complete, PlanNode.Scan scan) {
    return complete.filter.join().summary() instanceof KeySummary.Hashed(_, BloomFilter keys)
        ? complete.origins.stream()
            .filter(origin -> origin.scan() == scan)
            .map(
                origin ->
                    new ScanFilters.ColumnTest(
                        origin.column(), scan.types().get(origin.column()), keys))
        : Stream.empty();
  }

  /** Returns a listener that publishes the partial filters of one task's join. */
  public HashJoin.Listener forJoin(PlanNode.HashJoin join, TaskId task) {
    return new HashJoin.Listener() {
      @Override
      public void built(Block rows) {
        for (RuntimeFilter filter : join.runtimeFilters()) {
          Column keys = rows.column(join.keys().get(filter.key()).build());
          Pending target = pending(filter.id());
          int bloomParts = target.origins.isEmpty() ? 0 : filter.complete() ? 1 : target.senders;
          publish(filter, task, Summaries.of(target.type, keys, bloomParts));
        }
      }

      @Override
      public void unknown() {
        // Scans still wait for this part on behalf of the join's other tasks.
        join.runtimeFilters().forEach(filter -> publish(filter, task, KeySummary.UNKNOWN));
      }
    };
  }

  public void receive(QueryRequest.FilterPart part) {
    Pending target = pending(part.runtimeFilter());
    synchronized (target) {
      if (target.parts.put(part.sender().task(), part.summary()) != null
          || target.parts.size() < target.senders) {
        return;
      }
    }
    List<KeySummary> parts =
        target.parts.values().stream()
            .map(encoded -> Summaries.decode(target.type, encoded))
            .toList();
    KeySummary merged = Summaries.merge(target.type, parts, !target.origins.isEmpty());
    target.filter.complete(new KeyFilter(target.type, merged, target.mostKeys));
  }

  private void publish(RuntimeFilter filter, TaskId task, KeySummary summary) {
    Pending target = pending(filter.id());
    if (filter.complete()) {
      // A node runs at most one task of a stage.
      target.filter.complete(new KeyFilter(target.type, summary, target.mostKeys));
      return;
    }
    var part =
        new QueryRequest.FilterPart(task, filter.id(), Summaries.encode(target.type, summary));
    for (var reply :
        messenger.sendAll(List.copyOf(testers.getOrDefault(filter.id(), Set.of())), part)) {
      var _ =
          reply.exceptionally(
              failure -> {
                onFailure.accept(failure);
                return Reply.DONE;
              });
    }
  }

  private Pending pending(int id) {
    return requireNonNull(pending.get(id), "No join makes this runtime filter");
  }

  private static Set<Integer> testedBy(PlanNode.Scan scan) {
    return Stream.concat(Stream.of(scan.sql()), Stream.ofNullable(scan.wideSql()))
        .flatMap(template -> template.parts().stream())
        .flatMap(
            part ->
                part instanceof SqlTemplate.KeyTest test
                    ? Stream.of(test.runtimeFilter())
                    : Stream.empty())
        .collect(Collectors.toSet());
  }
}
