package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.TableLocks;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.StorageRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import java.util.Objects;
import java.util.Optional;

/**
 * The statements that change a table that exists. The master plans an ALTER, a DELETE or an UPDATE,
 * and commits what the catalog keeps of it. The node that took the statement has the rows changed.
 */
record ChangeStatements(
    CatalogChanges changes, TableAlterations alterations, RowChanges rows, ScratchTables scratch) {
  Table acceptLoss(Ddl.AcceptLoss statement, SessionState session) {
    Table table = table(statement.table(), session).requireOwn();
    new Damage(changes).accept(table);
    return table;
  }

  MasterReply.ChangePlan plan(Ddl statement, SessionState session) {
    Catalog catalog = changes.cluster().latestCatalog();
    if (statement instanceof Ddl.Mutation mutation) {
      Table table = ObjectName.of(mutation.table(), session.database()).table(catalog).requireOwn();
      return new MasterReply.ChangePlan(
          catalog.version(),
          table.id(),
          rows.plan(table, mutation, session, catalog, scratch),
          null,
          false);
    }
    Ddl.Alter alter = (Ddl.Alter) statement;
    Table table = ObjectName.of(alter.table(), session.database()).table(catalog).requireOwn();
    TableAlterations.Planned planned = alterations.plan(table, alter, catalog);
    // An insert that is open writes to the layouts that it found.
    return new MasterReply.ChangePlan(
        catalog.version(),
        table.id(),
        planned.mutation(),
        planned.rewrite(),
        planned.rewrite() != null || table.copiedBuckets() > 0);
  }

  void commit(Ddl.Alter statement, MasterRequest.CommitChange request) {
    MasterReply.ChangePlan plan = request.plan();
    Catalog before = changes.cluster().latestCatalog();
    Table table = ObjectName.of(statement.table(), request.session().database()).table(before);
    TableAlterations.Planned planned = alterations.plan(table, statement, before);
    if (table.id() != plan.tableId()
        || !Objects.equals(planned.rewrite(), plan.rewrite())
        || (table.copiedBuckets() > 0 && !plan.exclusive())) {
      throw raced(table);
    }
    changes.commit(
        draft -> {
          if (!draft.base().table(table.id()).equals(Optional.of(table))) {
            throw raced(table);
          }
          draft.put(planned.outcome().after(draft.newTableId(), request.prepared()));
          draft.commitWith(
              new TableLocks(changes.cluster().curator()).witnesses(request.witnesses()));
        });
  }

  /** It changes no row's meaning, so it makes no version of the catalog. */
  Table optimize(Ddl.Optimize statement, SessionState session) {
    Table table = table(statement.table(), session).requireOwn();
    changes.askHolders(
        table, version -> new StorageRequest.Optimize(version, table.id(), statement.whole()));
    return table;
  }

  Table table(Expression.Name name, SessionState session) {
    return ObjectName.of(name, session.database()).table(changes.cluster().latestCatalog());
  }

  static WeftException raced(Table table) {
    return new WeftException(
        ErrorCode.ABORTED,
        "Another statement has changed " + table.shownName() + " meanwhile; run this one again");
  }
}
