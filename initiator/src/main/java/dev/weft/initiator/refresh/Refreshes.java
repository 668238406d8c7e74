package dev.weft.initiator.refresh;

import dev.weft.block.concurrent.Signal;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Derivation;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.MaterializedView;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.catalog.refresh.RefreshLog;
import dev.weft.catalog.refresh.ViewBasis;
import dev.weft.catalog.store.TableLocks;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.initiator.dispatch.Broadcast;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.session.ClientConnection;
import dev.weft.initiator.session.Connections;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.Result;
import dev.weft.initiator.session.Session;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.initiator.session.SubmittedStatement;
import dev.weft.initiator.temporary.TemporaryTables;
import dev.weft.plan.message.EngineRequest;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.ResultForm;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.Dialect;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.EmbeddedDdl;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs refreshes on this node, each as its view's owner. The query fills a copy of the table in a
 * temporary database, and one version of the catalog puts that in the table's place. Its methods
 * block.
 */
public record Refreshes(
    ZooKeeperCluster cluster,
    Messenger messenger,
    MasterClient master,
    StatementExecutor executor,
    Connections connections,
    TemporaryTables temporaries) {
  /** The INSERT of one refresh, but for its table. */
  private record Filling(
      SessionState session, ObjectName storage, List<String> columns, String query) {
    Filling with(String setting, String value) {
      return new Filling(
          session.with(session.settings().with(setting, value)), storage, columns, query);
    }
  }

  public RefreshLog log() {
    return new RefreshLog(cluster.curator());
  }

  /**
   * Waits for any refresh that is running, and then runs one if its last outcome calls for that.
   *
   * @param caller cancels it; null if nothing but KILL does
   * @return the last outcome afterwards
   */
  public RefreshLog.Outcome run(
      long id, Predicate<RefreshLog.Outcome> wanted, @Nullable Execution caller) {
    Signal changes = new Signal();
    if (caller != null) {
      caller.onCancel(_ -> changes.signalAll());
    }
    log().lock(id, changes, caller == null ? () -> {} : caller::check);
    try {
      RefreshLog.Outcome last = log().last(id);
      if (!wanted.test(last)) {
        return last;
      }
      try {
        last = refresh(id, caller);
        log().save(id, last);
        return last;
      } catch (WeftException failure) {
        log().save(id, last.failed(System.currentTimeMillis(), failure));
        throw failure;
      }
    } finally {
      log().unlock(id);
    }
  }

  private RefreshLog.Outcome refresh(long id, @Nullable Execution caller) {
    Catalog catalog = cluster.latestCatalog();
    Refreshable refreshed =
        Refreshable.in(catalog).stream()
            .filter(each -> each.id() == id)
            .findAny()
            .orElseThrow(
                () ->
                    new WeftException(
                        ErrorCode.UNKNOWN_TABLE, "The view or dictionary has been dropped"));
    Filling filling =
        switch (refreshed.derivation()) {
          case MaterializedView view ->
              new Filling(
                  view.session(catalog),
                  view.storage(refreshed.name()),
                  view.columns(),
                  view.sql());
          case Dictionary dictionary ->
              new Filling(
                  catalog
                      .accounts()
                      .sessionOf(dictionary.owner(), dictionary.database(), Dialect.CLICKHOUSE),
                  refreshed.name(),
                  dictionary.attributes().stream().map(Dictionary.Attribute::name).toList(),
                  dictionary.query());
          case Derivation.Alias _ -> throw new IllegalArgumentException("An alias has no schedule");
        };
    if (refreshed.schedule().append()) {
      return succeeded(insert(filling, filling.storage(), caller), "");
    }
    Optional<String> before =
        refreshed.derivation() instanceof MaterializedView view
            ? trustedBasis(view, catalog).map(basis -> basis.fingerprint(cluster.curator()))
            : Optional.empty();
    long targetId = filling.storage().table(catalog).id();
    SessionState plain = filling.session().with(Settings.SQL_DIALECT, "clickhouse");
    ObjectName copy = new ObjectName(temporaries.createDatabase(plain), refreshed.name().name());
    try {
      master.change(
          new MasterRequest.Define(
              "CREATE TABLE "
                  + quoted(copy, Dialect.CLICKHOUSE)
                  + " AS "
                  + quoted(filling.storage(), Dialect.CLICKHOUSE),
              plain));
      Table filled = copy.table(cluster.latestCatalog());
      // With a token it shares its commit with no other INSERT.
      long rows = insert(filling.with("insert_deduplication_token", "refresh"), copy, caller);
      String after = ViewBasis.fingerprint(filled, cluster.curator());
      // The owner's other sessions could have written to the copy too.
      boolean untouched =
          TableLocks.commitCount(cluster.curator(), filled.id()) == Long.signum(rows);
      master.change(new MasterRequest.Swap(targetId, filled.id(), plain));
      if (refreshed.derivation() instanceof Dictionary) {
        loadEverywhere(id);
      }
      return succeeded(rows, before.filter(_ -> untouched).map(basis -> basis + after).orElse(""));
    } finally {
      temporaries.release(copy.database());
    }
  }

  /**
   * Other users' queries will rest on it. Whoever can replace a plain view for a moment could fill
   * a view over it with any rows.
   */
  private static Optional<ViewBasis> trustedBasis(MaterializedView view, Catalog catalog) {
    Rights rights = catalog.accounts().rights(view.session(catalog).login());
    return ViewBasis.of(view, catalog)
        .filter(
            basis ->
                basis.views().size() == 1
                    || basis.tables().stream()
                        .allMatch(
                            table ->
                                rights.has(
                                    Privilege.INSERT, new Scope(table.database(), table.name()))));
  }

  private static RefreshLog.Outcome succeeded(long rows, String basis) {
    long now = System.currentTimeMillis();
    return new RefreshLog.Outcome(now, 0, "", now, rows, basis);
  }

  /**
   * It runs like a client's statement, so that resource groups, KILL and the list of queries have
   * it.
   */
  private long insert(Filling filling, ObjectName table, @Nullable Execution caller) {
    SessionState state = filling.session().with(Settings.USE_VIEWS, "0");
    Dialect dialect = state.settings().get(Settings.SQL_DIALECT);
    String sql =
        "INSERT INTO "
            + quoted(table, dialect)
            + filling.columns().stream()
                .map(column -> SqlPrinter.name(column, dialect))
                .collect(Collectors.joining(", ", " (", ") "))
            + filling.query();
    ClientConnection connection =
        connections.open(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), () -> false, () -> {});
    connection.admit();
    connection.describe(state);
    try (Execution execution = connection.begin(UUID.randomUUID().toString());
        Session session = executor.logIn(state.login(), Settings.DEFAULTS)) {
      if (caller != null) {
        caller.onCancel(execution::cancel);
      }
      AtomicLong rows = new AtomicLong();
      execution.perform(
          () ->
              rows.set(
                  ((Result.Done)
                          executor.execute(
                              executor.submit(
                                  sql, state, null, List.of(), ResultForm.ROWS, execution),
                              session,
                              execution))
                      .rowsWritten()));
      return rows.get();
    } finally {
      connections.closed(connection);
    }
  }

  /** Returns once every live node has a dictionary's newest rows. */
  public void loadEverywhere(long id) {
    var _ =
        Broadcast.toLiveNodes(
            messenger,
            cluster,
            new EngineRequest.LoadDictionaries(cluster.latestCatalog().version(), id));
  }

  /**
   * Makes and loads a dictionary under another name, and gives it its own only if that succeeds.
   */
  public void createDictionary(
      EmbeddedDdl.CreateDictionary statement, SubmittedStatement submitted, Execution execution) {
    SessionState state = submitted.state();
    Catalog catalog = cluster.latestCatalog();
    ObjectName written = ObjectName.of(statement.name(), state.database());
    catalog
        .accounts()
        .rights(state.login())
        .require(
            new Scope(written.database(), written.name()),
            Privilege.CREATE,
            Privilege.SELECT,
            Privilege.INSERT,
            Privilege.DROP);
    ObjectName name = written.forCreating(catalog);
    boolean taken = name.taken(catalog);
    if (taken && statement.onConflict() == Ddl.OnConflict.KEEP) {
      return;
    }
    if (taken
        && (statement.onConflict() == Ddl.OnConflict.FAIL
            || name.derivation(catalog).filter(Dictionary.class::isInstance).isEmpty())) {
      throw name.alreadyExists();
    }
    Dialect dialect = state.settings().get(Settings.SQL_DIALECT);
    ObjectName draft = new ObjectName(temporaries.createDatabase(state), name.name());
    try {
      TextEdits edits = new TextEdits();
      edits.replace(statement.name().span(), " " + quoted(draft, dialect));
      master.change(new MasterRequest.Define(edits.applyTo(submitted.sql()), state));
      var _ =
          run(
              Dictionary.named(draft, cluster.latestCatalog()).schedule().id(),
              _ -> true,
              execution);
      master.change(
          new MasterRequest.Define(
              (taken ? "EXCHANGE TABLES %s AND %s" : "RENAME TABLE %s TO %s")
                  .formatted(quoted(draft, dialect), quoted(name, dialect)),
              state));
    } finally {
      temporaries.release(draft.database());
    }
  }

  private static String quoted(ObjectName name, Dialect dialect) {
    return SqlPrinter.name(name.database(), dialect) + "." + SqlPrinter.name(name.name(), dialect);
  }
}
