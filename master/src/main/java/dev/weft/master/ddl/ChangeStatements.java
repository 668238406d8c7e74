package dev.weft.master.ddl;

import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.plan.message.StorageRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;

/** The statements that change a table that exists. */
record ChangeStatements(
    CatalogChanges changes,
    Rewrites rewrites,
    ColumnChanges columns,
    RowChanges rows,
    ScratchTables scratch) {
  Table acceptLoss(Ddl.AcceptLoss statement, SessionState session) {
    Table table = table(statement.table(), session).requireOwn();
    new Damage(changes).accept(table);
    return table;
  }

  void alter(Ddl.Alter statement, SessionState session) {
    rewrites.commit(
        ObjectName.of(statement.table(), session.database()),
        (table, _) -> columns.rewrite(table, statement));
  }

  void mutate(Ddl.Mutation statement, SessionState session) {
    rewrites.commit(
        ObjectName.of(statement.table(), session.database()),
        (table, catalog) -> {
          RowChanges.Mutation mutation = rows.translate(table, statement, session, catalog);
          return new Rewrites.Rewrite(
              mutation.command(),
              scratch.alter(table, mutation.command()),
              table.distribution(),
              mutation.checks());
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
}
