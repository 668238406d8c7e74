package dev.weft.master;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Aliases;
import dev.weft.catalog.ByKind;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.Names;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.Engine;
import dev.weft.master.access.AccountStatements;
import dev.weft.master.access.DefinitionGrants;
import dev.weft.master.access.Scopes;
import dev.weft.master.balance.Balancer;
import dev.weft.master.balance.SystemStatements;
import dev.weft.master.ddl.CatalogChanges;
import dev.weft.master.ddl.Definitions;
import dev.weft.master.ddl.OutsideStatements;
import dev.weft.master.insert.InsertResolver;
import dev.weft.master.statistics.MeasuredStatistics;
import dev.weft.master.statistics.Measurer;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.planner.QueryPlanner;
import dev.weft.planner.estimate.Statistics;
import dev.weft.planner.outside.OutsideTables;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.tree.AccountDdl;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** Tables whose buckets the nodes hold. */
public final class EmbeddedTables implements Tables {
  /** How often the tables of outside databases are listed again. */
  private static final Duration REFRESH_PERIOD = Duration.ofSeconds(30);

  private final ClusterView cluster;
  private final MeasuredStatistics statistics;
  private final Definitions definitions;
  private final AccountStatements accounts;
  private final CatalogChanges changes;
  private final Balancer balancer;
  private final FreshViewFinder views;
  private final TaskGroup following = TaskGroup.serial(Pools.BLOCKING);
  private final TaskGroup measuring = TaskGroup.parallel(Pools.BLOCKING);

  /** The engine is the master's own, which holds no table data. */
  public EmbeddedTables(
      Messenger messenger,
      ZooKeeperCluster cluster,
      Engine engine,
      QueryPlanner planner,
      ByKind<Measurer> measurers) {
    this.cluster = cluster;
    views = new FreshViewFinder(cluster);
    statistics = new MeasuredStatistics(measurers::of, engine, measuring);
    QueryPlanner queries = planner.with(statistics);
    definitions =
        new Definitions(
            cluster,
            messenger,
            engine,
            statistics,
            (query, session, catalog) ->
                queries.columns(
                    query, session, Aliases.resolved(catalog.readableBy(session.login()))),
            queries::translate);
    changes = new CatalogChanges(cluster, messenger);
    accounts = new AccountStatements(changes::commit);
    balancer = new Balancer(changes);
    following.repeat(
        "refresh the outside databases",
        REFRESH_PERIOD,
        new OutsideStatements(changes, new OutsideTables(engine))::refresh);
  }

  public Statistics statistics() {
    return statistics;
  }

  @Override
  public MasterReply.Planned plan(
      SessionState session,
      Catalog catalog,
      Function<PlanningSnapshot, MasterReply.Planned> planner) {
    return planner.apply(
        new PlanningSnapshot(
            Aliases.resolved(catalog.readableBy(session.login())),
            statistics,
            List.of(statistics.version()),
            null,
            views.in(catalog, session.settings())));
  }

  @Override
  public MasterReply.InsertTarget resolve(MasterRequest.Insert head) {
    Catalog catalog = cluster.latestCatalog();
    Rights rights = catalog.accounts().rights(head.session().login());
    List<ObjectName> names = Aliases.follow(new ObjectName(head.database(), head.table()), catalog);
    names.forEach(name -> rights.require(Scopes.existing(name, catalog), Privilege.INSERT));
    Dictionary.requireNone(names.getLast(), catalog);
    try {
      return InsertResolver.resolve(
          new MasterRequest.Insert(
              names.getLast().database(), names.getLast().name(), head.columns(), head.session()),
          catalog);
    } catch (WeftException failure) {
      throw discreet(failure, rights);
    }
  }

  @Override
  public Set<Long> define(Statement.Definition statement, SessionState session, String server) {
    Catalog catalog = cluster.latestCatalog();
    Rights rights = catalog.accounts().rights(session.login());
    DefinitionGrants grants = new DefinitionGrants(rights, session.database(), catalog);
    if (statement.ddl() instanceof Ddl.Opaque unknown && !unknown.malformed()) {
      grants.check(unknown);
    }
    Ddl ddl = statement.requireWhole();
    switch (ddl) {
      case AccountDdl change -> accounts.execute(change, session, catalog);
      case Ddl.ChangeNode change -> system(session).execute(change);
      case Ddl.EmptyTrash _ -> system(session).emptyTrash();
      default -> {
        grants.check(ddl);
        try {
          return definitions.execute(ddl, session);
        } catch (WeftException failure) {
          throw discreet(failure, rights);
        }
      }
    }
    return Set.of();
  }

  private SystemStatements system(SessionState session) {
    requireAdministrator(session);
    return new SystemStatements(changes, balancer);
  }

  @Override
  public void defined(Set<Long> tableIds) {
    tableIds.forEach(statistics::forget);
  }

  /** Writes look names up in the whole catalog, so a suggestion could be one that is hidden. */
  private static WeftException discreet(WeftException failure, Rights rights) {
    boolean unknown =
        failure.code() == ErrorCode.UNKNOWN_TABLE || failure.code() == ErrorCode.UNKNOWN_DATABASE;
    return unknown && !rights.readsAll()
        ? new WeftException(failure.code(), Names.withoutSuggestion(failure.getMessage()))
        : failure;
  }

  @Override
  public void requireAdministrator(SessionState session) {
    cluster
        .latestCatalog()
        .accounts()
        .rights(session.login())
        .require(Scope.ALL, Privilege.CREATE_USER);
  }

  @Override
  public void configure(Consumer<CatalogDraft> edit) {
    changes.commit(edit);
  }

  @Override
  public void written(MasterRequest.Written news) {
    statistics.written(news.tableId(), news.added(), news.touched());
  }

  @Override
  public MasterReply.ChangePlan planChange(Statement.Definition statement, SessionState session) {
    Catalog catalog = cluster.latestCatalog();
    Rights rights = catalog.accounts().rights(session.login());
    Ddl ddl = statement.requireWhole();
    new DefinitionGrants(rights, session.database(), catalog).check(ddl);
    try {
      return definitions.plan(ddl, session);
    } catch (WeftException failure) {
      throw discreet(failure, rights);
    }
  }

  @Override
  public void commitChange(Statement.Definition statement, MasterRequest.CommitChange request) {
    definitions.commit((Ddl.Alter) statement.ddl(), request);
  }

  @Override
  public void correct(MasterRequest.Misjudged report) {
    statistics.correct(report.guess(), report.factor());
  }

  @Override
  public void close() {
    balancer.close();
    following.shutdownNow();
    measuring.shutdownNow();
  }
}
