package dev.weft.master.insert;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Names;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.master.ddl.Distributions;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import java.util.ArrayList;
import java.util.List;

/** Settles which table and which columns the head of an INSERT means. */
public final class InsertResolver {
  private InsertResolver() {}

  public static MasterReply.InsertTarget resolve(MasterRequest.Insert head, Catalog catalog) {
    Table table = catalog.table(head.database(), head.table()).requireOwn();

    List<String> columns = new ArrayList<>();
    for (String name : head.columns()) {
      String column = writable(table, name);
      if (columns.contains(column)) {
        throw new WeftException(ErrorCode.BAD_ARGUMENTS, "Column " + column + " is listed twice");
      }
      columns.add(column);
    }
    if (columns.isEmpty()) {
      table.columns().stream()
          .filter(
              column ->
                  column.kind() == TableColumn.Kind.ORDINARY
                      || column.kind() == TableColumn.Kind.DEFAULT)
          .forEach(column -> columns.add(column.name()));
    }
    return new MasterReply.InsertTarget(
        catalog.version(),
        table.id(),
        columns,
        table.distribution() instanceof Distribution.Broadcast && Distributions.merges(table));
  }

  private static String writable(Table table, String name) {
    List<TableColumn> matches = Names.matches(name, table.columns(), TableColumn::name);
    if (matches.size() != 1) {
      throw new WeftException(
          ErrorCode.UNKNOWN_IDENTIFIER,
          "Table "
              + table.database()
              + "."
              + table.name()
              + " has no column "
              + SqlText.string(name)
              + Names.suggestion(name, table.columns().stream().map(TableColumn::name).toList()));
    }
    TableColumn column = matches.getFirst();
    if (column.kind() == TableColumn.Kind.MATERIALIZED || column.kind() == TableColumn.Kind.ALIAS) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "Column " + column.name() + " is " + column.kind() + ", so it takes no value");
    }
    return column.name();
  }
}
