package dev.weft.master.ddl;

import dev.weft.catalog.Catalog;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.Query;
import java.util.List;

/** Gives a DELETE or an UPDATE the meaning that its expressions have in a query. */
@FunctionalInterface
public interface ExpressionTranslator {
  /**
   * ClickHouse's SQL for each column of {@code SELECT expressions FROM table}, over the table's own
   * column names. It raises an error where ClickHouse's arithmetic would wrap.
   */
  List<String> translate(Query.Select select, SessionState session, Catalog catalog);
}
