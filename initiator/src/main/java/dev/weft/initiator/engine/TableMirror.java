package dev.weft.initiator.engine;

import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import java.util.function.UnaryOperator;

/** Says what stands for a table of one kind among the {@link MirrorViews}. */
public interface TableMirror {
  /** What follows the name in a CREATE statement. */
  sealed interface Definition {}

  record AsView(String sql) implements Definition {}

  /**
   * @param explain names the table in a failure to create it, and hides its secrets
   */
  record AsTable(String sql, UnaryOperator<WeftException> explain) implements Definition {}

  Definition define(Catalog catalog, Table table, WholeTables nodes);
}
