package dev.weft.initiator.insert;

import dev.weft.block.Block;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.keys.AutoIncrement;
import dev.weft.initiator.keys.Cascades;
import dev.weft.initiator.keys.DuplicateRules;
import dev.weft.initiator.keys.KeyedRows;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.tree.OnDuplicate;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Makes what one transaction needs for the tables that have keys. It must have their turns, or take
 * them as it opens. For one thread.
 */
public final class KeyedTables {
  private final Transaction transaction;
  private final Transactions node;
  private final Settings settings;
  private final Cancellation cancellation;
  private final Map<Long, KeyedRows> byTable = new HashMap<>();

  public KeyedTables(
      Transaction transaction, Transactions node, Settings settings, Cancellation cancellation) {
    this.transaction = transaction;
    this.node = node;
    this.settings = settings;
    this.cancellation = cancellation;
  }

  /** Says how a table takes new rows. */
  public KeyedRows begin(
      Table table,
      OnDuplicate.Mode mode,
      @Nullable BinaryOperator<Block> update,
      KeyedRows.Numbering numbering) {
    KeyedRows rows =
        new KeyedRows(
            table,
            InsertContext.stored(table),
            new DuplicateRules(mode, update, cascades(table)),
            rows(table),
            () -> new AutoIncrement(table, node.log().counters(), transaction.open(), rows(table)),
            numbering);
    byTable.put(table.id(), rows);
    return rows;
  }

  /** Unless {@link #begin} has said otherwise, a repeated key fails the statement. */
  KeyedRows of(Table table) {
    KeyedRows known = byTable.get(table.id());
    return known != null ? known : begin(table, OnDuplicate.Mode.FAIL, null, numbering());
  }

  /** That of an INSERT. */
  KeyedRows.Numbering numbering() {
    return MySqlVariables.value("sql_mode", settings).contains("NO_AUTO_VALUE_ON_ZERO")
        ? KeyedRows.Numbering.NULL
        : KeyedRows.Numbering.NULL_AND_ZERO;
  }

  public Cascades cascades(Table table) {
    return new Cascades(table, node.cluster().catalog(), settings, this::rows);
  }

  public NodeRows rows(Table table) {
    return new NodeRows(transaction, table, cancellation);
  }

  /** The context in which sources may leave the AUTO_INCREMENT column NULL. */
  static InsertContext unnumbered(InsertContext context) {
    return context
        .table()
        .autoIncrementColumn()
        .map(
            numbered ->
                context.withColumns(
                    column ->
                        column.equals(numbered)
                            ? new TableColumn(
                                column.name(),
                                column.type().nullable(),
                                column.kind(),
                                column.defaultExpression(),
                                column.comment(),
                                column.mySql())
                            : column))
        .orElse(context);
  }
}
