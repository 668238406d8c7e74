package dev.weft.master.attached;

import com.google.common.collect.Maps;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.View;
import dev.weft.catalog.store.CatalogStore;
import dev.weft.master.ddl.ViewStatements;
import dev.weft.plan.settings.SessionState;
import dev.weft.planner.QueryPlanner;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Statement;
import java.util.HashMap;
import java.util.Map;

/**
 * Views in standard SQL. ClickHouse would give their text another meaning, so they live in Weft's
 * catalog alone.
 *
 * @param catalog as the session's user sees it
 */
record OwnViews(
    DdlQueue runs,
    CatalogStore store,
    QueryPlanner planner,
    SessionState session,
    Catalog catalog) {
  /** Carries out a statement that makes or drops such a view, and tells whether it was one. */
  boolean execute(Statement.Definition statement) {
    if (statement.ddl() instanceof Ddl.CreateView create) {
      var _ = statement.requireOwn();
      create(create);
      return true;
    }
    if (!(statement.ddl() instanceof Ddl.Drop drop) || drop.kind() == Ddl.ObjectKind.DATABASE) {
      return false;
    }
    ObjectName written = ObjectName.of(drop.names().getFirst(), session.database());
    if (written.view(catalog).filter(view -> !view.adopted()).isEmpty()) {
      return false;
    }
    var _ = statement.requireOwn();
    if (drop.names().size() > 1) {
      throw drop.names()
          .get(1)
          .span()
          .error(
              ErrorCode.NOT_IMPLEMENTED, "A view of Weft's is dropped by a statement of its own");
    }
    ObjectName name = written.resolve(catalog);
    runs.requireGrant(session, "DROP VIEW", name);
    store.update(draft -> draft.remove(name.database(), name.name()));
    return true;
  }

  private void create(Ddl.CreateView statement) {
    boolean orReplace = statement.onConflict() == Ddl.OnConflict.REPLACE;
    ObjectName written = ObjectName.of(statement.name(), session.database());
    ObjectName name = new ObjectName(catalog.database(written.database()).name(), written.name());

    runs.requireGrant(session, orReplace ? "CREATE VIEW, DROP VIEW" : "CREATE VIEW", name);
    if (orReplace && name.view(store.current()).filter(View::adopted).isPresent()) {
      throw new WeftException(
          ErrorCode.TABLE_ALREADY_EXISTS,
          name
              + " is a view of ClickHouse's; replace it under use_mpp_engine = 0, or drop it first");
    }
    new ViewStatements(
            store::update, (query, state, _) -> planner.columns(query, state, without(name)))
        .create(statement, session);
  }

  /** A view must not come to read itself. */
  private Catalog without(ObjectName view) {
    Map<String, Database> databases = new HashMap<>(catalog.databases());
    Database home = catalog.database(view.database());
    databases.put(
        home.name(),
        new Database(
            home.name(),
            home.tables(),
            Maps.filterKeys(home.views(), name -> !name.equals(view.name()))));
    return catalog.withDatabases(databases);
  }
}
