package dev.weft.initiator.engine;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import java.util.List;
import java.util.stream.Collectors;

/** Mirrors a table with buckets as a view over all nodes that hold some. */
public final class BucketMirror implements TableMirror {
  @Override
  public Definition define(Catalog catalog, Table table, WholeTables nodes) {
    List<TableColumn> columns =
        table.columns().stream()
            .filter(column -> column.kind() != TableColumn.Kind.EPHEMERAL)
            .toList();
    List<TableColumn> starred = MirrorViews.starred(table);
    String declarations =
        columns.stream()
            .map(
                column ->
                    MirrorViews.declaration(column.name(), column.type(), starred.contains(column)))
            .collect(Collectors.joining(", ", "(", ")"));
    return new AsView(declarations + " AS " + nodes.select(catalog, table, columns, ""));
  }
}
