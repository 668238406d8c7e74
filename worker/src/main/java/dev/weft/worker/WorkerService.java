package dev.weft.worker;

import com.google.common.cache.CacheBuilder;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.PingRequest;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.WatchReply;
import dev.weft.plan.message.WatchRequest;
import dev.weft.shuffle.Messenger;
import dev.weft.shuffle.exchange.Exchanges;
import dev.weft.storage.snapshot.TableAccess;
import dev.weft.worker.memory.MemoryBudget;
import dev.weft.worker.scan.TableReaders;
import dev.weft.worker.scheduling.QueryThreads;
import dev.weft.worker.task.NodeResources;
import dev.weft.worker.task.QueryExecution;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Answers the requests that start, feed and cancel queries on a node, in whatever order they come.
 */
public final class WorkerService implements AutoCloseable {
  /** Far longer than the messages of one query lie apart. */
  private static final Duration REMEMBERED = Duration.ofMinutes(5);

  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

  /** An initiator waits a second for a report. */
  private static final Duration REPORT_TIMEOUT = Duration.ofMillis(500);

  private final NodeResources node;
  private final QueryThreads queryThreads;
  private final Map<String, QueryExecution> running = new HashMap<>();
  private final Map<String, List<QueryRequest.FilterPart>> earlyParts = forgetful();
  private final Map<String, Boolean> over = forgetful();
  private final Map<String, QueryReply.Reports> failed = forgetful();
  private boolean closed;
  private boolean draining;

  /**
   * Starts to answer requests.
   *
   * @param threads how many operators may compute at once
   * @param memoryBytes the heap that all queries together may reserve
   * @param spillFolder where they keep what does not fit
   */
  public WorkerService(
      Messenger messenger,
      Exchanges exchanges,
      LocalEngine engine,
      TableReaders readers,
      TableAccess tables,
      int threads,
      long memoryBytes,
      Path spillFolder) {
    queryThreads = new QueryThreads(threads);
    node =
        new NodeResources(
            messenger,
            exchanges,
            engine,
            readers,
            tables,
            new MemoryBudget(memoryBytes),
            spillFolder);
    messenger.handle(QueryRequest.Run.class, this::run);
    messenger.handle(QueryRequest.Cancel.class, this::cancel);
    messenger.handle(QueryRequest.FilterPart.class, this::receive);
    messenger.handle(QueryRequest.Progress.class, this::progress);
    messenger.handle(QueryRequest.Remains.class, this::remains);
    messenger.handle(QueryRequest.Answered.class, this::answered);
    messenger.handle(QueryRequest.DropScan.class, this::dropScan);
    messenger.handle(WatchRequest.Load.class, _ -> CompletableFuture.completedFuture(load()));
  }

  /** Ends the queries that this node began, since nobody is left to read or to cancel them. */
  public void nodeLost(NodeAddress lost) {
    for (QueryExecution query : runningQueries()) {
      if (query.initiator().equals(lost)) {
        query.fail(new WeftException(ErrorCode.NETWORK_ERROR, "Node " + lost.name() + " was lost"));
      }
    }
  }

  /** From now on it takes only the queries of its own node's clients, and tells the others so. */
  public synchronized void drain() {
    draining = true;
    node.messenger().handle(PingRequest.class, _ -> CompletableFuture.failedFuture(shuttingDown()));
  }

  /** The bytes that queries hold now. */
  public long reservedBytes() {
    return node.memory().reserved();
  }

  /** The queries of which anything still runs. */
  public synchronized int queryCount() {
    return running.size();
  }

  /** Fails the running queries, and waits briefly for their calls to ClickHouse to end. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    List<QueryExecution> queries = runningQueries();
    queries.forEach(query -> query.fail(shuttingDown()));
    CompletableFuture.allOf(
            queries.stream().map(QueryExecution::ended).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, CLOSE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
        .join();
    queryThreads.close();
  }

  private CompletableFuture<QueryReply.Reports> run(QueryRequest.Run run) {
    QueryExecution query =
        new QueryExecution(run, node, queryThreads.share(run.schedule(), this::queryCount));
    List<QueryRequest.FilterPart> parts;
    synchronized (this) {
      if (closed || (draining && !run.initiator().equals(node.messenger().address()))) {
        return CompletableFuture.failedFuture(shuttingDown());
      }
      if (over.containsKey(run.query())) {
        return CompletableFuture.failedFuture(cancelled());
      }
      running.put(run.query(), query);
      parts = Objects.requireNonNullElse(earlyParts.remove(run.query()), List.of());
    }
    var _ = query.ended().thenRun(() -> forget(run.query()));
    parts.forEach(query::receive);
    query.start();
    return query.reply();
  }

  private CompletableFuture<Reply.Done> cancel(QueryRequest.Cancel cancel) {
    QueryExecution query;
    synchronized (this) {
      over.put(cancel.query(), true);
      earlyParts.remove(cancel.query());
      query = running.get(cancel.query());
    }
    if (query != null) {
      query.fail(cancelled());
    }
    node.tables().release(cancel.query());
    node.exchanges().release(cancel.query());
    return CompletableFuture.completedFuture(Reply.DONE);
  }

  private CompletableFuture<Reply.Done> receive(QueryRequest.FilterPart part) {
    String id = part.sender().query();
    QueryExecution query;
    synchronized (this) {
      query = running.get(id);
      if (query == null && !over.containsKey(id)) {
        earlyParts.computeIfAbsent(id, _ -> new ArrayList<>()).add(part);
      }
    }
    if (query != null) {
      query.receive(part);
    }
    return CompletableFuture.completedFuture(Reply.DONE);
  }

  private synchronized CompletableFuture<QueryReply.Reports> progress(
      QueryRequest.Progress request) {
    QueryExecution query = running.get(request.query());
    return query == null
        ? CompletableFuture.completedFuture(QueryReply.Reports.NONE)
        : reportsAfter(CompletableFuture.runAsync(query::sampleReads, Pools.BLOCKING), query);
  }

  /** A scan adds its time only when it ends. */
  private synchronized CompletableFuture<QueryReply.Reports> remains(QueryRequest.Remains request) {
    QueryExecution query = running.get(request.query());
    return query == null
        ? CompletableFuture.completedFuture(
            Objects.requireNonNullElse(failed.remove(request.query()), QueryReply.Reports.NONE))
        : reportsAfter(query.ended().copy(), query)
            .whenComplete((_, _) -> failed.remove(request.query()));
  }

  private static CompletableFuture<QueryReply.Reports> reportsAfter(
      CompletableFuture<Void> step, QueryExecution query) {
    return step.completeOnTimeout(null, REPORT_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
        .thenApply(_ -> query.reports());
  }

  private WatchReply.Load load() {
    Runtime heap = Runtime.getRuntime();
    return new WatchReply.Load(
        queryThreads.count(),
        queryThreads.busy(),
        reservedBytes(),
        node.memory().limit(),
        heap.totalMemory() - heap.freeMemory(),
        heap.maxMemory());
  }

  private synchronized CompletableFuture<QueryReply.Flag> answered(QueryRequest.Answered request) {
    QueryExecution query = running.get(request.query());
    return CompletableFuture.completedFuture(
        new QueryReply.Flag(
            query == null
                ? over.containsKey(request.query())
                : query.scans().hasAnswer(request.scan())));
  }

  /** A task that does not hear of it learns the same when its scan ends. */
  private CompletableFuture<Reply.Done> dropScan(QueryRequest.DropScan request) {
    QueryExecution query;
    synchronized (this) {
      query = running.get(request.query());
    }
    if (query != null) {
      query.scans().verdict(request.scan()).complete(false);
    }
    return CompletableFuture.completedFuture(Reply.DONE);
  }

  private synchronized void forget(String id) {
    QueryExecution query = running.remove(id);
    if (query != null && query.reply().isCompletedExceptionally()) {
      failed.put(id, query.reports());
    }
    over.put(id, true);
  }

  private synchronized List<QueryExecution> runningQueries() {
    return List.copyOf(running.values());
  }

  private WeftException shuttingDown() {
    return new WeftException(
        ErrorCode.NETWORK_ERROR, "Node " + node.messenger().address().name() + " is shutting down");
  }

  private static WeftException cancelled() {
    return new WeftException(ErrorCode.QUERY_WAS_CANCELLED, "The query was cancelled");
  }

  private static <V> Map<String, V> forgetful() {
    return CacheBuilder.newBuilder().expireAfterWrite(REMEMBERED).<String, V>build().asMap();
  }
}
