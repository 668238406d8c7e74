package dev.weft.master.statistics;

import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.message.Measurand;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Has the holders of a table measure it. It blocks. */
@FunctionalInterface
public interface Measurer {
  Measurements measure(Table table, List<Measurand> columns);

  /** The columns that it can give figures for. */
  default List<TableColumn> measurable(Table table) {
    return table.columns();
  }

  /** How long figures hold, if nobody tells of the table's changes. */
  default Optional<Duration> life() {
    return Optional.empty();
  }
}
