package dev.weft.master.statistics;

import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import java.util.List;

/** Has the holders of a table measure it. It blocks. */
@FunctionalInterface
public interface Measurer {
  Measurements measure(Table table, List<TableColumn> columns);
}
