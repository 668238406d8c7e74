package dev.weft.initiator.dispatch;

import static java.util.Objects.requireNonNull;

import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.message.TaskId;
import dev.weft.shuffle.Messenger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** What the tasks of one attempt at a query have done. Safe for many threads. */
public final class TaskReports {
  private final QueryRequest.Run run;
  private final Messenger messenger;
  private final AtomicReference<ReadCounts> read = new AtomicReference<>(ReadCounts.NONE);
  private final List<QueryReply.TaskReport> ended = new CopyOnWriteArrayList<>();
  private final Set<NodeAddress> unfinished = ConcurrentHashMap.newKeySet();

  public TaskReports(QueryRequest.Run run, List<NodeAddress> nodes, Messenger messenger) {
    this.run = run;
    this.messenger = messenger;
    unfinished.addAll(nodes);
  }

  public QueryRequest.Run run() {
    return run;
  }

  /** Takes the last reports of a node's tasks. */
  public void finished(NodeAddress node, QueryReply.Reports last) {
    ended.addAll(last.tasks());
    read.accumulateAndGet(last.read(), ReadCounts::plus);
    unfinished.remove(node);
  }

  /** By the nodes that have finished. */
  public ReadCounts read() {
    return requireNonNull(read.get());
  }

  boolean awaits(NodeAddress node) {
    return unfinished.contains(node);
  }

  boolean areComplete() {
    return unfinished.isEmpty();
  }

  /** Those of the nodes that have finished. */
  public List<QueryReply.TaskReport> ended() {
    return List.copyOf(ended);
  }

  /** The reports so far. It asks the nodes that have not finished, and waits briefly. */
  public List<QueryReply.TaskReport> soFar() {
    List<CompletableFuture<List<QueryReply.TaskReport>>> replies =
        messenger.sendAll(List.copyOf(unfinished), new QueryRequest.Progress(run.query())).stream()
            .map(
                reply ->
                    reply
                        .thenApply(QueryReply.Reports::tasks)
                        .exceptionally(_ -> List.of())
                        .completeOnTimeout(List.of(), 1, TimeUnit.SECONDS))
            .toList();
    Map<TaskId, QueryReply.TaskReport> latest = new HashMap<>();
    replies.forEach(reply -> reply.join().forEach(report -> latest.put(report.task(), report)));
    ended.forEach(report -> latest.put(report.task(), report));
    return List.copyOf(latest.values());
  }

  public long rowsScannedByEnded() {
    return rowsScanned(ended);
  }

  public long rowsScannedSoFar() {
    return rowsScanned(soFar());
  }

  private static long rowsScanned(List<QueryReply.TaskReport> reports) {
    return reports.stream().mapToLong(QueryReply.TaskReport::rowsScanned).sum();
  }
}
