package dev.weft.initiator.embedded;

import static java.util.Objects.requireNonNull;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.Derivation;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Scope;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.Engine;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.expand.Expansion;
import dev.weft.initiator.outside.Exports;
import dev.weft.initiator.refresh.RefreshScheduler;
import dev.weft.initiator.refresh.Refreshes;
import dev.weft.initiator.session.ClusterStatements;
import dev.weft.initiator.session.Connections;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.Result;
import dev.weft.initiator.session.Session;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.initiator.session.SubmittedStatement;
import dev.weft.initiator.temporary.TemporaryTables;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.EmbeddedDdl;
import dev.weft.sql.tree.Statement;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends each statement that only embedded nodes have to what carries it out. */
public final class EmbeddedStatements implements ClusterStatements, AutoCloseable {
  private static final Result NOTHING = new Result.Done(0);

  /** The parts that run statements of their own, and so can only follow the executor. */
  private record Started(
      StatementExecutor executor, Refreshes refreshes, RefreshScheduler scheduler) {}

  private final Messenger messenger;
  private final ZooKeeperCluster cluster;
  private final MasterClient master;
  private final TemporaryTables temporaries;
  private final ClusterListings listings;
  private final Exports exports;
  private final LockedTables locks;
  private volatile @Nullable Started started;

  public EmbeddedStatements(
      Messenger messenger,
      ZooKeeperCluster cluster,
      Engine engine,
      MasterClient master,
      Exports exports) {
    this.messenger = messenger;
    this.cluster = cluster;
    this.master = master;
    this.exports = exports;
    this.temporaries = new TemporaryTables(messenger.address().name(), cluster, master);
    this.listings = new ClusterListings(messenger, cluster, engine);
    this.locks = new LockedTables(messenger, cluster);
    Maintenance.serve(messenger, engine);
  }

  /** Call it before the node serves. */
  public void start(StatementExecutor executor, Connections connections) {
    locks.refresh();
    Refreshes refreshes =
        new Refreshes(cluster, messenger, master, executor, connections, temporaries);
    started = new Started(executor, refreshes, new RefreshScheduler(refreshes));
  }

  @Override
  public String expand(String sql, Statement statement, SessionState state) {
    return Expansion.of(sql, statement, state, cluster.catalog());
  }

  @Override
  public Map<String, Function<SessionState, MasterRequest.SystemTable>> systemTables() {
    return listings.tables();
  }

  @Override
  public Result execute(
      SubmittedStatement submitted, Session session, Execution execution, Supplier<Result> usual) {
    Started parts = requireNonNull(started);
    switch (submitted.statement()) {
      case Statement.Maintenance statement ->
          new Maintenance(messenger, cluster, parts.refreshes())
              .execute(statement, submitted.state(), execution);
      case Statement.Lock lock -> locks.lock(lock, session, submitted.state(), execution);
      case Statement.Export export -> {
        return exports.toFunction(export, submitted.state(), parts.executor(), execution);
      }
      case Statement.Insert insert -> {
        return locks.writing(
            insert,
            session,
            submitted.state(),
            execution,
            () ->
                exports
                    .toTable(insert.head(), submitted.state(), parts.executor(), execution)
                    .orElseGet(usual));
      }
      case Statement.Definition definition when definition.refusal() == null -> {
        return locks.writing(
            definition,
            session,
            submitted.state(),
            execution,
            () -> define(definition.ddl(), submitted, session, execution, usual));
      }
      default -> {
        return usual.get();
      }
    }
    return NOTHING;
  }

  @Override
  public void awaitReadable(
      Statement.Select query, Session session, SessionState state, Execution execution) {
    locks.awaitReadable(query, session, state, execution);
  }

  private Result define(
      Ddl statement,
      SubmittedStatement submitted,
      Session session,
      Execution execution,
      Supplier<Result> usual) {
    Started parts = requireNonNull(started);
    if (statement instanceof EmbeddedDdl.Temporary temporary) {
      return temporaries.execute(temporary, submitted, session, parts.executor(), execution);
    }
    if (statement instanceof EmbeddedDdl.CreateDictionary create && !create.adopts()) {
      parts.refreshes().createDictionary(create, submitted, execution);
      return NOTHING;
    }
    if (statement instanceof Ddl.Alter alter && followsTarget(alter, submitted.state())) {
      return NOTHING;
    }
    Result result = usual.get();
    if (statement instanceof Ddl.Restore || statement instanceof EmbeddedDdl.CreateDictionary) {
      parts.refreshes().loadEverywhere(0);
    }
    return result;
  }

  @Override
  public void close() {
    Started parts = started;
    if (parts != null) {
      parts.scheduler().close();
    }
    temporaries.close();
  }

  /**
   * Whether a statement only repeats for a Distributed table what its script does to the columns of
   * the local one, which that follows anyway.
   */
  private boolean followsTarget(Ddl.Alter statement, SessionState state) {
    Catalog catalog = cluster.latestCatalog();
    ObjectName name = ObjectName.of(statement.table(), state.database());
    return name.derivation(catalog).filter(Derivation.Alias.class::isInstance).isPresent()
        && statement.commands().stream().allMatch(AlterCommand::isOfColumn)
        && catalog
            .accounts()
            .rights(state.login())
            .has(Privilege.ALTER, new Scope(name.database(), name.name()));
  }
}
