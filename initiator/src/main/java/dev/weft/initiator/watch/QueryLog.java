package dev.weft.initiator.watch;

import dev.weft.block.concurrent.Pools;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.plan.message.QueryProfile;
import dev.weft.plan.message.WatchReply;
import dev.weft.plan.message.WatchRequest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.Consumer;

/** The statements of one node's clients: those that run, and the last that have ended. */
public final class QueryLog {
  private static final int MOST_QUERIES = 1_000;
  private static final long MOST_BYTES = 8 << 20;

  /** About what a record takes on the heap, besides its texts. */
  private static final int RECORD_BYTES = 150;

  private final String node;
  private final ClusterView cluster;
  private final Consumer<QueryProfile> onEnd;
  private final Set<Trace> running = new HashSet<>();
  private final Deque<QueryProfile> ended = new ArrayDeque<>();
  private long bytes;

  public QueryLog(String node, ClusterView cluster, Consumer<QueryProfile> onEnd) {
    this.node = node;
    this.cluster = cluster;
    this.onEnd = onEnd;
  }

  public Trace trace(String queryId) {
    return new Trace(this, queryId);
  }

  public synchronized WatchReply.Clients clients(int connections) {
    int queued = (int) running.stream().filter(Trace::isQueued).count();
    return new WatchReply.Clients(connections, running.size() - queued, queued);
  }

  /** The running ones are asked side by side, since each may wait for a silent node. */
  public CompletableFuture<WatchReply.Queries> list(WatchRequest.Queries request) {
    boolean all = cluster.catalog().seesAllClients(request.user());
    BiPredicate<String, String> wanted =
        (user, id) ->
            (all || user.equals(request.user()))
                && (request.id() == null || id.equals(request.id()));
    List<CompletableFuture<QueryProfile>> found = new ArrayList<>();
    synchronized (this) {
      ended.stream()
          .filter(query -> wanted.test(query.user(), query.id()))
          .forEach(query -> found.add(CompletableFuture.completedFuture(query)));
      running.stream()
          .filter(trace -> wanted.test(trace.user(), trace.id()))
          .forEach(trace -> found.add(CompletableFuture.supplyAsync(trace::soFar, Pools.CLIENTS)));
    }
    return CompletableFuture.allOf(found.toArray(CompletableFuture<?>[]::new))
        .thenApply(
            _ ->
                new WatchReply.Queries(
                    found.stream()
                        .map(CompletableFuture::join)
                        .map(query -> request.stages() ? query : query.withoutStages())
                        .toList()));
  }

  String node() {
    return node;
  }

  Catalog catalog() {
    return cluster.catalog();
  }

  synchronized void add(Trace trace) {
    running.add(trace);
  }

  synchronized void remove(Trace trace) {
    running.remove(trace);
  }

  /** In one step, so that a list has each statement once. */
  synchronized void replace(Trace trace, QueryProfile query) {
    running.remove(trace);
    ended.addLast(query);
    bytes += bytes(query);
    while (ended.size() > MOST_QUERIES || (bytes > MOST_BYTES && ended.size() > 1)) {
      bytes -= bytes(ended.removeFirst());
    }
    onEnd.accept(query);
  }

  private static long bytes(QueryProfile query) {
    long sum = 4L * RECORD_BYTES + query.sql().length() + query.error().length();
    for (QueryProfile.Stage stage : query.stages()) {
      sum +=
          RECORD_BYTES * (1L + stage.tasks().size())
              + stage.sumOfOperators(
                  operator ->
                      (long) RECORD_BYTES + operator.text().length() + operator.sql().length());
    }
    return sum;
  }
}
