package dev.weft.initiator.dispatch;

import static java.util.Objects.requireNonNull;

import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.message.Request;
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
  private final Map<TaskId, QueryReply.TaskReport> interim = new ConcurrentHashMap<>();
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

  public boolean areComplete() {
    return unfinished.isEmpty();
  }

  /** Those of the nodes that have finished. */
  public List<QueryReply.TaskReport> ended() {
    return List.copyOf(ended);
  }

  /** The newest report of each task that has made one. It asks nobody. */
  public List<QueryReply.TaskReport> known() {
    Map<TaskId, QueryReply.TaskReport> latest = new HashMap<>(interim);
    ended.forEach(report -> latest.put(report.task(), report));
    return List.copyOf(latest.values());
  }

  /** Asks the nodes that have not finished how far they are. It is done within a second. */
  public CompletableFuture<?> refresh() {
    return ask(new QueryRequest.Progress(run.query()));
  }

  /** The same for a query that has ended, since a node whose tasks fail sends only the error. */
  public CompletableFuture<?> collectRemains() {
    return ask(new QueryRequest.Remains(run.query()));
  }

  private CompletableFuture<?> ask(Request<QueryReply.Reports> request) {
    return CompletableFuture.allOf(
        messenger.sendAll(List.copyOf(unfinished), request).stream()
            .map(
                reply ->
                    reply
                        .thenAccept(
                            reports ->
                                reports
                                    .tasks()
                                    .forEach(report -> interim.put(report.task(), report)))
                        .exceptionally(_ -> null)
                        .completeOnTimeout(null, 1, TimeUnit.SECONDS))
            .toArray(CompletableFuture<?>[]::new));
  }
}
