package dev.weft.master.attached;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.master.PlanningSnapshot;
import dev.weft.master.Tables;
import dev.weft.master.insert.InsertResolver;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.trust.Login;
import dev.weft.planner.QueryPlanner;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Tables that an existing cluster holds. */
public final class AttachedTables implements Tables {
  private static final Duration LOOK_INTERVAL = Duration.ofSeconds(2);
  private static final Duration COUNT_INTERVAL = Duration.ofSeconds(30);
  private static final double TOLERATED_GROWTH = 0.2;
  private static final int MOST_VIEWERS = 1_000;

  private final Messenger messenger;
  private final ZooKeeperCluster cluster;
  private final Servers servers;
  private final CatalogFollower follower;
  private final ColocationChecker colocations;
  private final DdlQueue runs;
  private final ExpressionChecker confinement;
  private final QueryPlanner planner;
  private final TaskGroup measuring = TaskGroup.parallel(Pools.BLOCKING);
  private final TaskGroup watching = TaskGroup.serial(Pools.BLOCKING);
  private final LoadingCache<Login, UserCatalog> viewers;

  /** Only the jobs of {@link #watching} touch it. */
  private final Map<Long, Long> sizes = new HashMap<>();

  /** Returns once the catalog has adopted what the servers have. */
  public AttachedTables(
      Attachment attachment,
      Messenger messenger,
      ZooKeeperCluster cluster,
      Engine engine,
      QueryPlanner planner) {
    this.messenger = messenger;
    this.cluster = cluster;
    this.planner = planner;
    servers = new Servers(cluster::catalog, attachment.access(), "", engine);
    confinement = new ExpressionChecker(engine);
    follower = new CatalogFollower(cluster.store(), servers, attachment, confinement);
    colocations = new ColocationChecker(cluster.store(), servers, measuring);
    runs = new DdlQueue(cluster.store(), servers);
    viewers =
        Caffeine.newBuilder()
            .maximumSize(MOST_VIEWERS)
            .build(login -> new UserCatalog(servers, login, engine, measuring));
    if (!cluster.follows()) {
      follower.attach();
    }
    look();
    messenger.handle(
        MasterRequest.Follow.class,
        _ -> CompletableFuture.runAsync(follower::follow, measuring).thenApply(_ -> Reply.DONE));
    messenger.handle(
        MasterRequest.CheckParts.class,
        request ->
            CompletableFuture.runAsync(() -> colocations.require(request), measuring)
                .thenApply(_ -> Reply.DONE));
    watching.repeat("follow the servers", Duration.ZERO, LOOK_INTERVAL, this::look);
    watching.repeat(
        "count the rows on the servers",
        Duration.ZERO,
        COUNT_INTERVAL,
        () -> {
          if (!cluster.follows()) {
            follower.seekAbsent();
          }
          noticeGrowth();
        });
  }

  /** Only the leader does so, or an older look could undo a newer one. */
  private void look() {
    if (cluster.follows()) {
      follower.forget();
      var _ = cluster.latestCatalog();
    } else {
      runs.catchUp();
      follower.poll();
    }
  }

  private void follow() {
    if (cluster.follows()) {
      cluster
          .leader()
          .ifPresent(
              leader ->
                  messenger
                      .send(leader, new MasterRequest.Follow())
                      .exceptionally(_ -> Reply.DONE)
                      .join());
    } else {
      follower.follow();
    }
  }

  @Override
  public MasterReply.Planned plan(
      SessionState session,
      Catalog catalog,
      Function<PlanningSnapshot, MasterReply.Planned> making) {
    MasterReply.Planned planned = withCurrent(session, catalog, making);
    boolean layoutsHold = colocations.stillHold(planned.plan());
    boolean copiesHold = viewers.get(session.login()).copiesHold(planned.plan(), cluster.catalog());
    return layoutsHold && copiesHold ? planned : withCurrent(session, cluster.catalog(), making);
  }

  @Override
  public MasterReply.InsertTarget resolve(MasterRequest.Insert head) {
    return withCurrent(
        head.session(), cluster.catalog(), seen -> InsertResolver.resolve(head, seen.catalog()));
  }

  /** A name that is unknown may be newer than the last look at the servers. */
  private <T> T withCurrent(
      SessionState session, Catalog catalog, Function<PlanningSnapshot, T> step) {
    try {
      return step.apply(seenBy(session, catalog));
    } catch (WeftException failure) {
      if (!Set.of(
              ErrorCode.UNKNOWN_DATABASE,
              ErrorCode.UNKNOWN_TABLE,
              ErrorCode.UNKNOWN_IDENTIFIER,
              ErrorCode.INCOMPATIBLE_COLUMNS)
          .contains(failure.code())) {
        throw failure;
      }
      follow();
      viewers.get(session.login()).doubt();
      return step.apply(seenBy(session, cluster.latestCatalog()));
    }
  }

  private PlanningSnapshot seenBy(SessionState session, Catalog catalog) {
    requireNonNull(catalog.attached()).requireOwnZone();
    return viewers.get(session.login()).of(catalog, session);
  }

  @Override
  public Set<Long> define(Statement.Definition statement, SessionState session, String server) {
    if (statement.ddl() instanceof Ddl.Analyze analyze) {
      var _ = statement.requireOwn();
      return analyze(analyze, session);
    }
    try {
      runs.catchUp();
      follower.follow();
      new ServerDefinitions(
              runs,
              cluster.store(),
              follower.inventory(),
              confinement,
              planner,
              session,
              server,
              seenBy(session, cluster.catalog()).catalog())
          .execute(statement);
      return Set.of();
    } finally {
      viewers.asMap().values().forEach(UserCatalog::doubt);
      follower.follow();
    }
  }

  @Override
  public void defined(Set<Long> tableIds) {
    viewers.asMap().values().forEach(UserCatalog::doubt);
    tableIds.forEach(this::forget);
  }

  private Set<Long> analyze(Ddl.Analyze statement, SessionState session) {
    List<Table> tables =
        statement.tables().stream()
            .map(
                name ->
                    withCurrent(
                        session,
                        cluster.catalog(),
                        seen -> ObjectName.of(name, session.database()).table(seen.catalog())))
            .toList();
    for (Table table : tables) {
      table.requireWhole();
      runs.requireGrant(session, "SELECT", new ObjectName(table.database(), table.name()));
      forget(table.id());
      viewers.get(session.login()).statistics().analyze(table);
      colocations.check(table);
    }
    return tables.stream().map(Table::id).collect(Collectors.toSet());
  }

  @Override
  public void requireAdministrator(SessionState session) {
    runs.requireGrant(session, "SYSTEM RELOAD CONFIG", "*.*", "*.*");
  }

  @Override
  public void configure(Consumer<CatalogDraft> edit) {
    cluster.store().update(edit);
  }

  @Override
  public void written(MasterRequest.Written news) {
    viewers
        .asMap()
        .values()
        .forEach(
            viewer -> viewer.statistics().written(news.tableId(), news.added(), news.touched()));
  }

  @Override
  public void correct(MasterRequest.Misjudged report) {
    viewers.get(report.login()).statistics().correct(report.guess(), report.factor());
  }

  /** Most inserts do not pass Weft. Only the tables that some plan has measured are counted. */
  private void noticeGrowth() {
    Map<Long, ObjectName> measured = new HashMap<>();
    for (Table table : cluster.catalog().tables()) {
      if (viewers.asMap().values().stream()
          .anyMatch(viewer -> viewer.statistics().version(table) != 0)) {
        measured.put(
            table.id(),
            new ObjectName(
                AttachedStorage.of(table).database(), AttachedStorage.of(table).table()));
      }
    }
    Map<ObjectName, Long> rows =
        servers.onAny(
            server -> new InventoryQueries(servers, server).sizes(Set.copyOf(measured.values())));
    measured.forEach(
        (id, name) -> {
          long now = rows.getOrDefault(name, 0L);
          long then = sizes.getOrDefault(id, 0L);
          if ((double) Math.abs(now - then) > TOLERATED_GROWTH * (double) then) {
            sizes.put(id, now);
            forget(id);
          }
        });
    sizes.keySet().removeIf(id -> cluster.catalog().table(id).isEmpty());
  }

  private void forget(long tableId) {
    viewers.asMap().values().forEach(viewer -> viewer.statistics().forget(tableId));
  }

  @Override
  public void close() {
    watching.shutdownNow();
    measuring.shutdownNow();
    servers.close();
  }
}
