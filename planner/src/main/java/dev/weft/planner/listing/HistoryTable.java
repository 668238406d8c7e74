package dev.weft.planner.listing;

import dev.weft.catalog.Table;
import dev.weft.catalog.TableKind;
import dev.weft.catalog.TableRead;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.settings.Pushdown;

/** The kind of table that holds the clients' ended statements, each on its own node. */
record HistoryTable(SqlTemplate.History scanned) implements TableKind {
  @Override
  public boolean supports(Pushdown pushdown) {
    return false;
  }

  @Override
  public boolean isMeasured() {
    return false;
  }

  @Override
  public SqlTemplate.TableReference reference(Table table, TableRead read) {
    return scanned;
  }
}
