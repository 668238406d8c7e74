package dev.weft.worker;

import com.google.common.cache.CacheBuilder;
import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.plan.message.MessageCodec;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.Reply;
import dev.weft.shuffle.Exchanges;
import dev.weft.shuffle.Messenger;
import dev.weft.worker.memory.MemoryBudget;
import dev.weft.worker.task.NodeResources;
import dev.weft.worker.task.QueryExecution;
import dev.weft.worker.task.TableAccess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers the requests that start, feed and cancel queries on a node, in whatever order they come.
 */
public final class WorkerService implements AutoCloseable {
  /** Far longer than the messages of one query lie apart. */
  private static final Duration REMEMBERED = Duration.ofMinutes(5);

  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

  private final NodeResources node;
  private final ExecutorService pool;
  private final ExecutorService engineThreads;
  private final Map<String, QueryExecution> running = new HashMap<>();
  private final Map<String, List<QueryRequest.FilterPart>> earlyParts = forgetful();
  private final Map<String, Boolean> over = forgetful();
  private boolean closed;

  /**
   * Starts to answer requests.
   *
   * @param threads how many operators may compute at once
   * @param memoryBytes the heap that all queries together may reserve
   */
  public WorkerService(
      Messenger messenger,
      Exchanges exchanges,
      LocalEngine engine,
      @Nullable Servers servers,
      Supplier<Catalog> catalog,
      TableAccess tables,
      int threads,
      long memoryBytes) {
    pool =
        Executors.newFixedThreadPool(
            threads,
            Thread.ofPlatform()
                .daemon()
                .name("worker-", 0)
                .stackSize(MessageCodec.STACK_BYTES)
                .factory());
    engineThreads =
        Executors.newCachedThreadPool(Thread.ofPlatform().daemon().name("scan-", 0).factory());
    node =
        new NodeResources(
            messenger,
            exchanges,
            engine,
            servers,
            catalog,
            tables,
            new MemoryBudget(memoryBytes),
            pool,
            threads,
            engineThreads);
    messenger.handle(QueryRequest.Run.class, this::run);
    messenger.handle(QueryRequest.Cancel.class, this::cancel);
    messenger.handle(QueryRequest.FilterPart.class, this::receive);
    messenger.handle(QueryRequest.Progress.class, this::progress);
  }

  /** Ends the queries that this node began, since nobody is left to read or to cancel them. */
  public void nodeLost(NodeAddress lost) {
    for (QueryExecution query : runningQueries()) {
      if (query.initiator().equals(lost)) {
        query.fail(new WeftException(ErrorCode.NETWORK_ERROR, "Node " + lost.name() + " was lost"));
      }
    }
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
    pool.shutdown();
    engineThreads.shutdown();
  }

  private CompletableFuture<QueryReply.Finished> run(QueryRequest.Run run) {
    QueryExecution query = new QueryExecution(run, node);
    List<QueryRequest.FilterPart> parts;
    synchronized (this) {
      if (closed || over.containsKey(run.query())) {
        return CompletableFuture.failedFuture(closed ? shuttingDown() : cancelled());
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

  private synchronized CompletableFuture<QueryReply.Scanned> progress(
      QueryRequest.Progress request) {
    QueryExecution query = running.get(request.query());
    return CompletableFuture.completedFuture(
        new QueryReply.Scanned(query == null ? 0 : query.rowsScanned()));
  }

  private synchronized void forget(String query) {
    running.remove(query);
    over.put(query, true);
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
