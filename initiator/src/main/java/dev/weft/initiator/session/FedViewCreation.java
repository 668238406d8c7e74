package dev.weft.initiator.session;

import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.FedView;
import dev.weft.catalog.MaterializedView;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.change.TableChanges;
import dev.weft.initiator.insert.Feeds;
import dev.weft.initiator.insert.InsertContext;
import dev.weft.initiator.insert.Transaction;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.ViewFeed;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.EmbeddedDdl;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.Statement;
import java.util.List;

/** CREATE MATERIALIZED VIEW, of one that inserts feed. */
record FedViewCreation(
    Writes writes,
    TableChanges changes,
    SessionState state,
    Execution execution,
    Cancellation cancellation) {
  void run(EmbeddedDdl.CreateMaterializedView statement, String sql) {
    Runnable define = () -> writes.ownEngine().define(writes.master(), sql, state);
    Catalog catalog = writes.cluster().latestCatalog();
    ObjectName written = ObjectName.of(statement.name(), state.database());
    Catalog readable = catalog.readableBy(state.login());
    ObjectName source =
        FedView.source(statement.query().query(), state.database(), readable)
            .filter(name -> name.taken(readable) && name.view(readable).isEmpty())
            .orElse(null);
    if (source == null
        || state.settings().meanStandard()
        || (written.taken(catalog) && statement.onConflict() != Ddl.OnConflict.REPLACE)) {
      // The master says what is wrong, if anything is.
      define.run();
      return;
    }
    tryOut(statement, source.table(readable), readable);
    if (!statement.populate()) {
      define.run();
      return;
    }
    // No insert may fall between the view's start and the snapshot that fills it.
    changes.withoutWrites(
        () -> source.table(writes.cluster().latestCatalog()),
        cancellation,
        () -> {
          define.run();
          populate(statement, written);
        });
  }

  /** A query that cannot run on inserted rows would fail every INSERT. */
  private void tryOut(EmbeddedDdl.CreateMaterializedView statement, Table source, Catalog catalog) {
    String sql =
        Feeds.overInserted(statement.queryText(), state.database(), source, catalog) + " LIMIT 0";
    writes
        .queries()
        .onClickHouse(
            sql,
            Parser.select(sql, Dialect.CLICKHOUSE),
            state,
            List.of(
                new EngineCall.TemporaryTable(
                    ViewFeed.ROWS, InsertContext.stored(source), List.of())),
            execution)
        .close();
  }

  private void populate(EmbeddedDdl.CreateMaterializedView statement, ObjectName written) {
    try {
      Catalog catalog = writes.cluster().latestCatalog();
      MaterializedView view =
          (MaterializedView)
              written.resolve(catalog).derivation(catalog).orElseThrow(Transaction::aborted);
      Statement.Select query = statement.query();
      var _ =
          writes.insert(
              new Statement.Insert(
                  "",
                  new InsertHead(
                      statement.name(),
                      view.columns(),
                      query.clauses(),
                      new InsertHead.Source.Select(query),
                      0)),
              null,
              state.with(writes.rules().overlay(state.settings(), query.clauses().settings())),
              execution);
    } catch (WeftException failure) {
      writes
          .master()
          .change(
              new MasterRequest.Define(
                  "DROP VIEW IF EXISTS " + SqlText.qualified(written.database(), written.name()),
                  state));
      throw failure;
    }
  }
}
