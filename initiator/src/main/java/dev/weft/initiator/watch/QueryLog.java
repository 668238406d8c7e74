package dev.weft.initiator.watch;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.plan.message.QueryProfile;
import dev.weft.plan.message.WatchReply;
import dev.weft.plan.message.WatchRequest;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The statements of one node's clients: those that run, and the last that have ended. It passes the
 * ended ones on to the history.
 */
public final class QueryLog implements AutoCloseable {
  static final int MOST_QUERIES = 1_000;
  private static final long MOST_BYTES = 8 << 20;

  /** About what a record takes on the heap, besides its texts. */
  private static final int RECORD_BYTES = 150;

  private static final Duration SAMPLING_TICK = Duration.ofMillis(250);

  private final String node;
  private final ClusterView cluster;
  private final Consumer<QueryProfile> onEnd;
  private final Set<Trace> running = new HashSet<>();
  private final Deque<QueryProfile> ended = new ArrayDeque<>();
  private final StatementHistory history;
  private final TaskGroup sampler = TaskGroup.parallel(Pools.CLIENTS);
  private long bytes;

  public QueryLog(
      String node, ClusterView cluster, StatementHistory history, Consumer<QueryProfile> onEnd) {
    this.history = history;
    this.node = node;
    this.cluster = cluster;
    this.onEnd = onEnd;
    sampler.repeat("sample the running statements", SAMPLING_TICK, this::sampleRunning);
  }

  public Trace trace(String queryId) {
    return new Trace(this, queryId);
  }

  public synchronized WatchReply.Clients clients(int connections) {
    List<Trace> open = running.stream().filter(trace -> !trace.hasEnded()).toList();
    int queued = (int) open.stream().filter(Trace::isQueued).count();
    return new WatchReply.Clients(connections, open.size() - queued, queued);
  }

  public CompletableFuture<WatchReply.Queries> list(WatchRequest.Queries request) {
    String user = onlyOf(request.user());
    String id = request.id();
    return inMemory(
            (itsUser, itsId) ->
                (user == null || itsUser.equals(user)) && (id == null || itsId.equals(id)),
            true)
        .thenApplyAsync(
            found -> found.isEmpty() && id != null ? history.find(user, id) : found, Pools.CLIENTS)
        .thenApply(
            found -> new WatchReply.Queries(request.stages() ? found : withoutStages(found)));
  }

  /** The running statements are taken first, so one that ends meanwhile is not missed. */
  public CompletableFuture<WatchReply.Found> search(WatchRequest.Search request) {
    String user = onlyOf(request.user());
    StatementOrder order = new StatementOrder(request);
    return inMemory(
            (itsUser, _) -> request.after() == null && (user == null || itsUser.equals(user)),
            false)
        .thenApplyAsync(
            open -> {
              List<QueryProfile> page = history.page(user, order);
              Set<List<Object>> over =
                  page.stream().map(QueryLog::identity).collect(Collectors.toSet());
              return new WatchReply.Found(
                  withoutStages(
                      open.stream()
                          .filter(
                              query ->
                                  order.matches(query)
                                      && !query.hasEnded()
                                      && !over.contains(identity(query)))
                          .toList()),
                  withoutStages(page),
                  history.count(user, order));
            },
            Pools.CLIENTS);
  }

  private static List<Object> identity(QueryProfile query) {
    return List.of(query.id(), query.startMillis());
  }

  private static List<QueryProfile> withoutStages(List<QueryProfile> queries) {
    return queries.stream().map(QueryProfile::withoutStages).toList();
  }

  /** The user whose statements this one sees; or null for all. */
  private @Nullable String onlyOf(String user) {
    return cluster.catalog().seesAllClients(user) ? null : user;
  }

  /**
   * The running ones are asked side by side, since each may wait for a silent node.
   *
   * @param wanted tests a user and an id
   */
  private CompletableFuture<List<QueryProfile>> inMemory(
      BiPredicate<String, String> wanted, boolean alsoEnded) {
    List<CompletableFuture<QueryProfile>> found = new ArrayList<>();
    synchronized (this) {
      ended.stream()
          .filter(query -> alsoEnded && wanted.test(query.user(), query.id()))
          .forEach(query -> found.add(CompletableFuture.completedFuture(query)));
      running.stream()
          .filter(trace -> wanted.test(trace.user(), trace.id()))
          .forEach(trace -> found.add(CompletableFuture.supplyAsync(trace::soFar, Pools.CLIENTS)));
    }
    return CompletableFuture.allOf(found.toArray(CompletableFuture<?>[]::new))
        .thenApply(_ -> found.stream().map(CompletableFuture::join).toList());
  }

  /**
   * Neither a statement that ClickHouse ends with an error, nor a lost node, tells what it had
   * done. So long statements are asked as they run.
   */
  private synchronized void sampleRunning() {
    running.stream()
        .filter(Trace::claimSample)
        .forEach(
            trace -> {
              var _ = sampler.offer(trace::refresh);
            });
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
    history.add(query, bytes(query));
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

  @Override
  public void close() {
    sampler.shutdown();
  }
}
