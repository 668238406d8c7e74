package dev.weft.planner.listing;

import dev.weft.catalog.Table;
import dev.weft.catalog.TableKind;
import dev.weft.catalog.TableRead;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.settings.Pushdown;

/**
 * The kind of table whose rows describe the cluster. {@link ListedTables} puts them into the plan.
 */
record SystemTable() implements TableKind {
  /** The constants choose the rows that the plan carries. */
  @Override
  public boolean supports(Pushdown pushdown) {
    return false;
  }

  @Override
  public SqlTemplate.TableReference reference(Table table, TableRead read) {
    throw new IllegalStateException(
        "The scan of " + table.shownName() + " was not replaced by its rows");
  }
}
