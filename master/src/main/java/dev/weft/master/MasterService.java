package dev.weft.master;

import com.google.common.base.Suppliers;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.catalog.access.TemporaryDatabases;
import dev.weft.catalog.commit.AutoIncrementCounters;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.Engine;
import dev.weft.master.access.AccountListings;
import dev.weft.master.admission.GroupStatements;
import dev.weft.master.ddl.CatalogChanges;
import dev.weft.master.ddl.MaterializedViewStatements;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.PlanTemplate;
import dev.weft.planner.QueryPlanner;
import dev.weft.planner.estimate.Statistics;
import dev.weft.planner.listing.ShowStatement;
import dev.weft.planner.views.FreshViews;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Inquiry;
import dev.weft.sql.tree.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Answers {@link MasterRequest}s, on threads of its own. */
public final class MasterService implements AutoCloseable {
  /** The planner recurses through SQL that nests 1,000 deep. Only the pages in use take memory. */
  private static final long STACK_BYTES = 256L << 20;

  /** More than there are cores, since a plan may wait for statistics and DDL for the nodes. */
  private static final int THREADS = Math.max(16, 2 * Runtime.getRuntime().availableProcessors());

  /** Another master that has not heard of a change by then is likely lost. */
  private static final Duration PATIENCE = Duration.ofMillis(500);

  /**
   * A statement that may give a table's next AUTO_INCREMENT value, which is not in the catalog. Its
   * plan cannot be cached.
   */
  private static final Pattern SHOWS_COUNTERS =
      Pattern.compile("(?i)\\b(SHOW\\s+(CREATE|TABLE)|AUTO_INCREMENT)\\b");

  private final Messenger messenger;
  private final ZooKeeperCluster cluster;
  private final QueryPlanner queries;
  private final Tables tables;
  private final ExecutorService planning = Pools.queueing("planner", THREADS, STACK_BYTES);
  private final ExecutorService defining = Pools.queueing("ddl", THREADS, STACK_BYTES);

  private final PlanCache plans = new PlanCache();

  /**
   * Starts answering.
   *
   * @param engine the master's own, which holds no table data
   */
  public MasterService(
      Messenger messenger,
      ZooKeeperCluster cluster,
      Engine engine,
      Function<QueryPlanner, Tables> storage) {
    this.messenger = messenger;
    this.cluster = cluster;
    this.queries = new QueryPlanner(Statistics.GUESSED, engine);
    this.tables = storage.apply(queries);
    messenger.handle(MasterRequest.Plan.class, request -> run(planning, () -> plan(request)));
    messenger.handle(
        MasterRequest.PlanUngathered.class,
        request ->
            run(
                planning,
                () ->
                    tables.plan(
                        request.session(),
                        cluster.latestCatalog(),
                        seen ->
                            new MasterReply.Planned(
                                seen.adapt(queries)
                                    .planUngathered(
                                        Parser.select(
                                                request.sql(),
                                                request
                                                    .session()
                                                    .settings()
                                                    .get(Settings.SQL_DIALECT))
                                            .query(),
                                        request.session(),
                                        seen.catalog())))));
    messenger.handle(MasterRequest.Define.class, request -> lead(() -> define(request)));
    messenger.handle(
        MasterRequest.Swap.class,
        request ->
            lead(
                () -> {
                  MaterializedViewStatements.swap(request, new CatalogChanges(cluster, messenger));
                  return Set.of();
                }));
    messenger.handle(
        MasterRequest.DropTemporary.class,
        request -> lead(() -> dropTemporary(request.database())));
    messenger.handle(MasterRequest.SetGlobals.class, request -> lead(() -> setGlobals(request)));
    messenger.handle(
        MasterRequest.Defined.class,
        request ->
            run(
                defining,
                () -> {
                  var _ = cluster.latestCatalog();
                  tables.defined(request.tableIds());
                  return Reply.DONE;
                }));
    messenger.handle(
        MasterRequest.Insert.class, request -> run(planning, () -> tables.resolve(request)));
    messenger.handle(
        MasterRequest.Translate.class, request -> run(planning, () -> queries.translate(request)));
    messenger.handle(
        MasterRequest.Misjudged.class,
        report -> {
          tables.correct(report);
          return CompletableFuture.completedFuture(Reply.DONE);
        });
    messenger.handle(
        MasterRequest.PlanChange.class,
        request ->
            run(
                planning,
                () ->
                    tables.planChange(parse(request.sql(), request.session()), request.session())));
    messenger.handle(
        MasterRequest.CommitChange.class,
        request ->
            lead(
                () -> {
                  tables.commitChange(parse(request.sql(), request.session()), request);
                  return Set.of();
                }));
    messenger.handle(
        MasterRequest.Written.class,
        request -> {
          tables.written(request);
          return CompletableFuture.completedFuture(Reply.DONE);
        });
  }

  private CompletableFuture<Reply.Done> lead(Supplier<Set<Long>> change) {
    return run(
        defining,
        () -> {
          if (!cluster.leads()) {
            throw new WeftException(ErrorCode.NOT_A_LEADER, "No master has taken the lead yet");
          }
          MasterRequest.Defined news = new MasterRequest.Defined(change.get());
          List<NodeAddress> others =
              cluster.liveMasters().stream()
                  .filter(master -> !master.equals(messenger.address()))
                  .toList();
          Messenger.awaitBriefly(messenger.sendAll(others, news), PATIENCE);
          return Reply.DONE;
        });
  }

  private Set<Long> define(MasterRequest.Define request) {
    SessionState session = request.session();
    Statement.Definition statement = parse(request.sql(), session);
    if (!(statement.ddl() instanceof Ddl.ChangeResourceGroup change)) {
      return tables.define(statement, session, request.server());
    }
    var _ = statement.requireWhole();
    tables.requireAdministrator(session);
    tables.configure(draft -> GroupStatements.apply(change, draft));
    return Set.of();
  }

  private static Statement.Definition parse(String sql, SessionState session) {
    return Parser.ddl(sql, session.settings().get(Settings.SQL_DIALECT));
  }

  private Set<Long> dropTemporary(String name) {
    tables.configure(
        draft ->
            Optional.ofNullable(draft.catalog().databases().get(name))
                .filter(_ -> TemporaryDatabases.is(name))
                .ifPresent(draft::removeDatabase));
    return Set.of();
  }

  private Set<Long> setGlobals(MasterRequest.SetGlobals request) {
    tables.requireAdministrator(request.session());
    tables.configure(draft -> draft.changeGlobals(request.removed(), request.added()));
    return Set.of();
  }

  private MasterReply.Planned plan(MasterRequest.Plan request) {
    Catalog known = cluster.catalog();
    Catalog catalog = known.version() < request.catalogVersion() ? cluster.latestCatalog() : known;
    return tables.plan(request.session(), catalog, seen -> plan(request, seen));
  }

  private MasterReply.Planned plan(MasterRequest.Plan request, PlanningSnapshot seen) {
    Supplier<Statement.Reading> parsed =
        Suppliers.memoize(
            () ->
                Parser.reading(
                    request.sql(), request.session().settings().get(Settings.SQL_DIALECT)));
    if (SHOWS_COUNTERS.matcher(request.sql()).find()) {
      return template(
              request, parsed.get(), withCounters(seen, parsed.get()), FreshViews.NONE, List.of())
          .planned();
    }
    if (!request.system().isEmpty()) {
      return template(request, parsed.get(), seen, FreshViews.NONE, List.of()).planned();
    }
    return plans.get(
        request.sql(),
        new PlanCache.Context(request.session(), request.form()),
        seen,
        !request.oversized().isEmpty(),
        literals -> {
          PlanBasis basis = new PlanBasis(parsed.get(), request.session(), seen);
          return new PlanCache.Entry(
              template(request, parsed.get(), seen, basis.views(seen), literals),
              basis.planned(seen));
        });
  }

  private PlanningSnapshot withCounters(PlanningSnapshot seen, Statement.Reading statement) {
    Predicate<Table> shown =
        table ->
            !(statement instanceof Statement.Show(_, _, Inquiry.CreateTable asked, _))
                || asked.name().last().equalsIgnoreCase(table.name());
    return new PlanningSnapshot(
        new AutoIncrementCounters(cluster.curator()).shownIn(seen.catalog(), shown),
        seen.statistics(),
        seen.stamp(),
        seen.server());
  }

  private PlanTemplate template(
      MasterRequest.Plan request,
      Statement.Reading statement,
      PlanningSnapshot seen,
      FreshViews views,
      List<Expression.Literal> literals) {
    QueryPlanner planner = seen.adapt(queries).reading(views);
    SessionState session = request.session();

    if (!(statement instanceof Statement.Show(_, _, Inquiry inquiry, _))) {
      return planner.template(
          ((Statement.Select) statement).query(), request, seen.catalog(), literals);
    }
    return PlanTemplate.fixed(
        new MasterReply.Planned(
            AccountListings.answer(inquiry, session, seen.catalog())
                .or(
                    () ->
                        GroupStatements.listing(
                            inquiry, session, cluster.catalog(), tables::requireAdministrator))
                .orElseGet(
                    () ->
                        ShowStatement.answer(
                            inquiry,
                            session.with(session.settings().standard()),
                            seen.catalog(),
                            planner::plan))));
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

  @Override
  public void close() {
    planning.shutdownNow();
    defining.shutdownNow();
    tables.close();
  }
}
