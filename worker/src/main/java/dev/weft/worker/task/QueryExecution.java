package dev.weft.worker.task;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.message.TaskId;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.settings.Settings;
import dev.weft.storage.snapshot.Snapshot;
import dev.weft.worker.expression.Compiler;
import dev.weft.worker.filter.RuntimeFilters;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.scan.ScanPeers;
import dev.weft.worker.scan.ScanStatements;
import dev.weft.worker.scheduling.QueryThreads;
import dev.weft.worker.spill.QueryDisk;
import dev.weft.worker.spill.Spool;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One query on one node, from its request until nothing of it runs or is held any more. */
public final class QueryExecution {
  private static final Logger LOG = LoggerFactory.getLogger(QueryExecution.class);

  private final long arrivedAt = System.nanoTime();
  private final QueryRequest.Run run;
  private final NodeResources node;
  private final QueryThreads.Share queryThreads;
  private final ScanPeers scans;
  private final QueryMemory memory;
  private final Reservation constants;
  private final CompletableFuture<RuntimeFilters> filters = new CompletableFuture<>();
  private final CompletableFuture<QueryReply.Reports> reply = new CompletableFuture<>();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();

  /** The tasks and engine jobs that have not ended, and one for the start. */
  private final AtomicInteger busy = new AtomicInteger(1);

  private volatile List<Task> tasks = List.of();
  private volatile Supplier<ReadCounts> read = () -> ReadCounts.NONE;
  private volatile Runnable releaseTables = () -> {};

  public QueryExecution(QueryRequest.Run run, NodeResources node, QueryThreads.Share queryThreads) {
    this.queryThreads = queryThreads;
    this.scans = new ScanPeers(run, node.messenger());
    this.run = run;
    this.node = node;
    memory = node.memory().open(run.session().settings().get(Settings.MAX_MEMORY_USAGE));
    constants = memory.reservation("the sets of IN");
  }

  public NodeAddress initiator() {
    return run.initiator();
  }

  /** Done when all tasks have ended, or with the first failure. */
  public CompletableFuture<QueryReply.Reports> reply() {
    return reply;
  }

  public CompletableFuture<Void> ended() {
    return ended;
  }

  public ScanPeers scans() {
    return scans;
  }

  public QueryReply.Reports reports() {
    return new QueryReply.Reports(
        tasks.stream().map(task -> task.report(arrivedAt)).toList(), read.get());
  }

  /** Brings what its scans have read up to date. It blocks. */
  public void sampleReads() {
    tasks.forEach(Task::sampleReads);
  }

  public void start() {
    whenDone(
        CompletableFuture.supplyAsync(this::tableIds, queryThreads.drivers())
            .thenCompose(
                ids ->
                    node.tables()
                        .open(
                            run.schedule().pinned() ? run.query() : "",
                            run.schedule().catalogVersion(),
                            ids))
            .thenAcceptAsync(this::startTasks, queryThreads.drivers()));
  }

  public void receive(QueryRequest.FilterPart part) {
    var _ =
        filters
            .thenAcceptAsync(all -> all.receive(part), queryThreads.drivers())
            .whenComplete((_, failure) -> failIf(failure));
  }

  /** Ends the query with an error, unless it has ended. No task then finishes its output. */
  public void fail(Throwable failure) {
    if (!reply.isDone()) {
      reply.completeExceptionally(WeftException.from(userError(failure)));
    }
    tasks.forEach(Task::stop);
  }

  private static Throwable userError(Throwable failure) {
    return failure instanceof StackOverflowError || failure.getCause() instanceof StackOverflowError
        ? new WeftException(ErrorCode.LIMIT_EXCEEDED, "The query is nested too deeply")
        : failure;
  }

  private void failIf(@Nullable Throwable failure) {
    if (failure != null) {
      fail(failure);
    }
  }

  private Set<Long> tableIds() {
    return localTasks().stream()
        .flatMap(task -> run.stage(task.stage()).operators())
        .flatMap(
            operator ->
                operator instanceof PlanNode.Scan scan
                    ? scan.sql().tableIds().stream()
                    : Stream.empty())
        .collect(Collectors.toSet());
  }

  private List<TaskId> localTasks() {
    List<TaskId> ids = new ArrayList<>();
    for (int stage = 0; stage < run.tasks().size(); stage++) {
      for (int task = 0; task < run.tasks().get(stage).size(); task++) {
        if (run.tasks().get(stage).get(task).node().equals(node.messenger().address())) {
          ids.add(new TaskId(run.query(), stage, task, run.attempt()));
        }
      }
    }
    return ids;
  }

  private void startTasks(Snapshot snapshot) {
    releaseTables = snapshot::close;
    if (reply.isDone()) {
      return;
    }
    filters.complete(new RuntimeFilters(run, node.messenger(), this::fail));
    Map<Integer, Spool> spools = new HashMap<>();
    QueryContext context =
        new QueryContext(
            run,
            node,
            queryThreads,
            scans,
            memory,
            new QueryDisk(
                node.spillFolder(), run.session().settings().get(Settings.MAX_SPILLED_BYTES)),
            new Compiler(run.parameters(), constants),
            new ScanStatements(
                node.engine(),
                node.readers(),
                run,
                this::runOnEngineThread,
                queryThreads,
                snapshot),
            filters.join(),
            stage -> spools.computeIfAbsent(stage, _ -> new Spool(memory)),
            this::fail);
    read = context.statements()::read;
    tasks = localTasks().stream().map(id -> new Task(context, id)).toList();
    if (reply.isDone()) {
      tasks.forEach(Task::stop);
    }
    for (Task task : tasks) {
      busy.incrementAndGet();
      whenDone(task.start().thenCompose(_ -> CompletableFuture.anyOf(task.delivered(), reply)));
    }
  }

  private void runOnEngineThread(Runnable job) {
    busy.incrementAndGet();
    // As a dependent stage, the future also fails if no thread can be started.
    whenDone(Sink.NOW.thenRunAsync(job, queryThreads.blocking()));
  }

  /** Counts one activity as ended when the future is. */
  private void whenDone(CompletableFuture<?> activity) {
    var _ =
        activity.whenComplete(
            (_, failure) -> {
              failIf(failure);
              if (busy.decrementAndGet() == 0) {
                end();
              }
            });
  }

  private void end() {
    try {
      constants.clear();
      releaseTables.run();
      node.tables().release(run.query());
      if (!reply.isDone()) {
        reply.complete(reports());
      }
    } catch (RuntimeException failure) {
      fail(failure);
    } finally {
      node.exchanges().release(run.query());
      ended.complete(null);
      log();
    }
  }

  private void log() {
    long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - arrivedAt);
    boolean failed = reply.isCompletedExceptionally();
    if (!run.schedule().queryId().isEmpty()
        && (failed || millis >= run.session().settings().get(Settings.LOG_MILLISECONDS))) {
      LOG.info(
          "Query {} of {}: {} tasks here ended after {} ms{}",
          SqlText.string(run.schedule().queryId()),
          run.initiator().name(),
          tasks.size(),
          millis,
          failed ? " with " + WeftException.from(reply.exceptionNow()).clickHouseName() : "");
    }
  }
}
