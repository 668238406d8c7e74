package dev.weft.master.ddl;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.plan.message.StorageRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The statements that change a table that exists, each from after its first words. */
record ChangeStatements(
    CatalogChanges changes,
    Rewrites rewrites,
    ColumnChanges columns,
    RowChanges rows,
    ScratchTables scratch) {
  /** Gives the ids of the tables whose statistics no longer hold, though they keep their ids. */
  Set<Long> alter(TokenCursor cursor, SessionState session) {
    ObjectName name = ObjectName.parse(cursor, session.database());
    if (cursor.accept("ACCEPT", "LOSS")) {
      Definitions.expectEnd(cursor);
      Table table = name.table(changes.cluster().latestCatalog()).requireOwn();
      new Damage(changes).accept(table);
      return Set.of(table.id());
    }
    if (cursor.accept("DELETE")) {
      delete(name, Phrase.rest(cursor), session);
    } else if (cursor.accept("UPDATE")) {
      update(name, Phrase.rest(cursor), session);
    } else if (cursor.accept("RENAME", "TO")) {
      ObjectName wanted = ObjectName.parse(cursor, session.database());
      Definitions.expectEnd(cursor);
      changes.commit(draft -> TableStatements.rename(draft, name, wanted));
    } else {
      Phrase commands = Phrase.rest(cursor);
      rewrites.commit(name, (table, _) -> columns.rewrite(table, commands));
    }
    return Set.of();
  }

  void delete(TokenCursor cursor, SessionState session) {
    cursor.expect("FROM");
    ObjectName name = ObjectName.parse(cursor, session.database());
    delete(name, Phrase.rest(cursor), session);
  }

  void update(TokenCursor cursor, SessionState session) {
    ObjectName name = ObjectName.parse(cursor, session.database());
    cursor.expect("SET");
    update(name, Phrase.rest(cursor), session);
  }

  /** It changes no row's meaning, so it makes no version of the catalog. */
  Table optimize(TokenCursor cursor, SessionState session) {
    ObjectName name = ObjectName.parse(cursor, session.database());
    boolean whole = cursor.accept("FINAL");
    Definitions.expectEnd(cursor);
    Table table = name.table(changes.cluster().latestCatalog()).requireOwn();
    changes.askHolders(table, version -> new StorageRequest.Optimize(version, table.id(), whole));
    return table;
  }

  /** The tables of a list that ends the statement. */
  List<Table> named(TokenCursor cursor, SessionState session) {
    Catalog catalog = changes.cluster().latestCatalog();
    List<Table> tables = new ArrayList<>();
    do {
      tables.add(ObjectName.parse(cursor, session.database()).table(catalog));
    } while (cursor.accept(","));
    Definitions.expectEnd(cursor);
    return tables;
  }

  private void delete(ObjectName name, Phrase where, SessionState session) {
    rewrites.commit(
        name, (table, catalog) -> rewrite(table, rows.delete(table, where, session, catalog)));
  }

  private void update(ObjectName name, Phrase assignments, SessionState session) {
    rewrites.commit(
        name,
        (table, catalog) -> rewrite(table, rows.update(table, assignments, session, catalog)));
  }

  private Rewrites.Rewrite rewrite(Table table, RowChanges.Mutation mutation) {
    return new Rewrites.Rewrite(
        mutation.command(),
        scratch.alter(table, Phrase.of(mutation.command())),
        table.distribution(),
        mutation.checks());
  }
}
