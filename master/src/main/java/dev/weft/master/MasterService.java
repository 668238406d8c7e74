package dev.weft.master;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.Engine;
import dev.weft.master.ddl.Definitions;
import dev.weft.master.insert.InsertResolver;
import dev.weft.master.show.ShowStatement;
import dev.weft.master.statistics.MeasuredStatistics;
import dev.weft.master.statistics.Statistics;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.Reply;
import dev.weft.shuffle.Messenger;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Answers {@link MasterRequest}s, on threads of its own. */
public final class MasterService implements AutoCloseable {
  /** The planner recurses through SQL that nests 1,000 deep. Only the pages in use take memory. */
  private static final long STACK_BYTES = 256L << 20;

  /** More than there are cores, since a plan may wait for statistics and DDL for the nodes. */
  private static final int THREADS = Math.max(16, 2 * Runtime.getRuntime().availableProcessors());

  private final ClusterView cluster;
  private final MeasuredStatistics statistics;
  private final QueryPlanner queries;
  private final Definitions definitions;
  private final ExecutorService planning = pool("planner-");
  private final ExecutorService defining = pool("ddl-");
  private final ExecutorService measuring =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("statistics-", 0).daemon().factory());
  private final PlanCache plans = new PlanCache();

  /**
   * Starts answering.
   *
   * @param engine the master's own, which holds no table data
   */
  public MasterService(Messenger messenger, ZooKeeperCluster cluster, Engine engine) {
    this.cluster = cluster;
    this.statistics = new MeasuredStatistics(messenger, cluster, engine, measuring);
    this.queries = new QueryPlanner(statistics, engine);
    this.definitions =
        new Definitions(cluster, messenger, engine, statistics, queries::plan, queries::translate);
    messenger.handle(MasterRequest.Plan.class, request -> run(planning, () -> plan(request)));
    messenger.handle(
        MasterRequest.PlanUngathered.class,
        request ->
            run(
                planning,
                () ->
                    new MasterReply.Planned(
                        queries.planUngathered(
                            request.sql(), request.session(), cluster.latestCatalog()))));
    messenger.handle(
        MasterRequest.Define.class,
        request ->
            run(
                defining,
                () -> {
                  definitions.execute(request.sql(), request.session());
                  return Reply.DONE;
                }));
    messenger.handle(
        MasterRequest.Insert.class,
        request -> run(planning, () -> InsertResolver.resolve(request, cluster.latestCatalog())));
    messenger.handle(
        MasterRequest.Inserted.class,
        request -> {
          statistics.inserted(request.tableId(), request.rows());
          return CompletableFuture.completedFuture(Reply.DONE);
        });
  }

  public Statistics statistics() {
    return statistics;
  }

  private MasterReply.Planned plan(MasterRequest.Plan request) {
    Catalog known = cluster.catalog();
    Catalog catalog = known.version() < request.catalogVersion() ? cluster.latestCatalog() : known;
    return plans.get(
        request.sql(),
        new PlanCache.Context(request.session(), catalog.version(), statistics.version()),
        !request.oversized().isEmpty(),
        literals ->
            ShowStatement.answer(request.sql(), request.session(), catalog, queries::plan)
                .map(rows -> PlanTemplate.fixed(new MasterReply.Planned(rows)))
                .orElseGet(() -> queries.template(request, catalog, literals)));
  }

  private static <R> CompletableFuture<R> run(Executor threads, Supplier<R> work) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return work.get();
          } catch (StackOverflowError overflow) {
            throw new WeftException(
                ErrorCode.LIMIT_EXCEEDED, "The statement is nested too deeply", overflow);
          }
        },
        threads);
  }

  private static ExecutorService pool(String name) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            Thread.ofPlatform().name(name, 0).stackSize(STACK_BYTES).daemon().factory());
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  @Override
  public void close() {
    planning.shutdownNow();
    defining.shutdownNow();
    measuring.shutdownNow();
  }
}
