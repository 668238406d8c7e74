package dev.weft.initiator.temporary;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.TemporaryDatabases;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.expand.TableNames;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.Result;
import dev.weft.initiator.session.Session;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.initiator.session.SubmittedStatement;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.EmbeddedDdl;
import dev.weft.sql.tree.Expression;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Makes this node's {@link TemporaryDatabases}, and drops those that nothing uses: also after the
 * node was killed. Safe for many threads.
 */
public final class TemporaryTables implements AutoCloseable {
  private static final Duration SWEEP_PERIOD = Duration.ofSeconds(10);

  private final String node;
  private final ClusterView cluster;
  private final MasterClient master;
  private final Set<String> inUse = ConcurrentHashMap.newKeySet();
  private final TaskGroup sweeping = TaskGroup.serial(Pools.BLOCKING);

  public TemporaryTables(String node, ClusterView cluster, MasterClient master) {
    this.node = node;
    this.cluster = cluster;
    this.master = master;
    sweeping.repeat("drop temporary tables", SWEEP_PERIOD, this::sweep);
  }

  /** Gives the name of a new database, which the caller must {@link #release}. */
  public String createDatabase(SessionState state) {
    if (cluster.catalog().accounts().rights(state.login()).grants().stream()
        .noneMatch(grant -> grant.privilege() == Privilege.CREATE)) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "Access denied for user "
              + SqlText.string(state.user())
              + ": a temporary table needs CREATE on some database or table");
    }
    String name = TemporaryDatabases.newName(state.user(), node);
    inUse.add(name);
    try {
      master.change(new MasterRequest.Define("CREATE DATABASE " + name, state));
      return name;
    } catch (WeftException failure) {
      release(name);
      throw failure;
    }
  }

  /** It does not block. */
  public void release(String database) {
    inUse.remove(database);
    var _ =
        sweeping.offer(
            () -> {
              try {
                sweep();
              } catch (WeftException _) {
                // The periodic sweep tries again, and logs why it must.
              }
            });
  }

  private void sweep() {
    Catalog catalog = cluster.catalog();
    for (String name : catalog.databases().keySet()) {
      boolean abandoned =
          TemporaryDatabases.isOfNode(name, node)
              ? !inUse.contains(name)
              : TemporaryDatabases.is(name)
                  && catalog.nodes().keySet().stream()
                      .noneMatch(member -> TemporaryDatabases.isOfNode(name, member));
      if (abandoned) {
        master.change(new MasterRequest.DropTemporary(name));
      }
    }
  }

  /** Carries out a statement with the word TEMPORARY, as the same without it. */
  public Result execute(
      EmbeddedDdl.Temporary statement,
      SubmittedStatement submitted,
      Session session,
      StatementExecutor executor,
      Execution execution) {
    List<Expression.Name> names =
        switch (statement.statement()) {
          case Ddl.CreateTable create -> List.of(create.name());
          case Ddl.Drop drop -> drop.names();
          case Ddl other -> List.of(((Ddl.Truncate) other).table());
        };
    names.stream()
        .filter(name -> name.parts().size() > 1)
        .forEach(
            name -> {
              throw name.span().error(ErrorCode.BAD_ARGUMENTS, "A temporary table has no database");
            });
    String database = session.state().settings().changed().get(Settings.TEMPORARY_DATABASE);
    if (database == null) {
      if (statement.statement() instanceof Ddl.Drop drop && drop.ifPresent()) {
        return new Result.Done(0);
      }
      String made = createDatabase(submitted.state());
      session.keepTemporaryTablesIn(made, () -> release(made));
      database = made;
    }
    TextEdits edits = new TextEdits();
    edits.replace(statement.keyword(), "");
    TableNames.qualify(names.stream(), database, edits);
    SessionState state =
        submitted
            .state()
            .with(submitted.state().settings().with(Settings.TEMPORARY_DATABASE, database));
    return executor.execute(
        executor.submit(
            edits.applyTo(submitted.sql()), state, null, List.of(), submitted.form(), execution),
        session,
        execution);
  }

  @Override
  public void close() {
    sweeping.shutdownNow();
  }
}
