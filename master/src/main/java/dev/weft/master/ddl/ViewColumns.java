package dev.weft.master.ddl;

import dev.weft.block.Field;
import dev.weft.catalog.Catalog;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.Query;
import java.util.List;

/** Tells the names and types of the columns that a view of a query has. */
@FunctionalInterface
public interface ViewColumns {
  List<Field> of(Query query, SessionState session, Catalog catalog);
}
