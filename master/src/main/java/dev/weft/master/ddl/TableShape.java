package dev.weft.master.ddl;

import dev.weft.catalog.Alteration;
import dev.weft.catalog.BucketTable;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.TableText;
import java.util.List;

/** A table as ClickHouse understood its definition. The parts mean what {@link Table}'s do. */
record TableShape(
    List<TableColumn> columns, String engine, String definition, List<String> sortingKey) {
  /** With the engine of another table, if that has a MergeTree standing in for it. */
  TableShape labelled(String other) {
    return TableText.isStandIn(other)
        ? new TableShape(columns, other, definition, sortingKey)
        : this;
  }

  Table toTable(long id, ObjectName name, Distribution distribution, List<Alteration> alterations) {
    return new Table(
        id,
        name.database(),
        name.name(),
        columns,
        engine,
        definition,
        sortingKey,
        distribution,
        alterations,
        new BucketTable());
  }

  static TableShape of(Table table) {
    return new TableShape(table.columns(), table.engine(), table.definition(), table.sortingKey());
  }
}
