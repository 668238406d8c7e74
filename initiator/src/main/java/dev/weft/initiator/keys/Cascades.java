package dev.weft.initiator.keys;

import com.google.common.base.Suppliers;
import com.google.common.collect.Streams;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ForeignKey;
import dev.weft.catalog.Table;
import dev.weft.plan.settings.Settings;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Foreign keys are not enforced. But where MySQL would go on to change the rows that refer to a
 * changed row, the statement is refused.
 */
public final class Cascades {
  private final Table table;
  private final Supplier<List<ForeignKey>> references;
  private final Function<Table, StoredRows> rowsOf;

  public Cascades(
      Table table, Catalog catalog, Settings settings, Function<Table, StoredRows> rowsOf) {
    this.table = table;
    this.rowsOf = rowsOf;
    references = Suppliers.memoize(() -> ForeignKey.to(table, catalog, settings));
  }

  /** The columns that {@link #checkDelete} needs; none if no DELETE cascades. */
  public List<Field> deleteColumns() {
    Set<String> names =
        references.get().stream()
            .filter(each -> each.reference().onDelete().cascades())
            .flatMap(each -> each.reference().columns().stream())
            .collect(Collectors.toSet());
    return table.fields().stream().filter(field -> names.contains(field.name())).toList();
  }

  /**
   * @param condition ClickHouse's SQL for all rows that the statement deletes, since these may
   *     refer to each other
   */
  public void checkDelete(NativeBlock rows, String condition) {
    for (ForeignKey each : references.get()) {
      if (each.reference().onDelete().cascades()) {
        refuseIfReferred(
            each,
            rows,
            _ -> true,
            each.child().id() == table.id() ? "NOT ifNull(" + condition + ", 0)" : "1",
            "ON DELETE " + each.reference().onDelete().sql());
      }
    }
  }

  boolean concernUpdates() {
    return references.get().stream().anyMatch(each -> each.reference().onUpdate().cascades());
  }

  /** The blocks have the same rows and columns, before and after an update. */
  public void checkUpdate(NativeBlock before, NativeBlock after) {
    for (ForeignKey each : references.get()) {
      if (each.reference().onUpdate().cascades()) {
        List<Integer> columns =
            each.reference().columns().stream()
                .map(name -> KeyColumns.indexOf(before, name))
                .toList();
        refuseIfReferred(
            each,
            before,
            row ->
                columns.stream()
                    .anyMatch(column -> KeyColumns.differ(before, row, after, row, column)),
            "1",
            "ON UPDATE " + each.reference().onUpdate().sql());
      }
    }
  }

  private void refuseIfReferred(
      ForeignKey foreign, NativeBlock rows, IntPredicate changed, String condition, String action) {
    KeyColumns key = KeyColumns.of(foreign.child(), foreign.key());
    List<Integer> columns =
        foreign.reference().columns().stream().map(name -> KeyColumns.indexOf(rows, name)).toList();
    NativeBlock keys =
        key.of(
            new NativeBlock(
                Streams.zip(
                        foreign.key().columns().stream(),
                        columns.stream(),
                        (name, index) -> new Field(name, rows.fields().get(index).type()))
                    .toList(),
                rows.block().select(columns)));
    BitSet wanted = new BitSet();
    KeyColumns.whole(keys).stream().filter(changed).forEach(wanted::set);
    if (!wanted.isEmpty()
        && rowsOf.apply(foreign.child()).hasAny(key, KeyColumns.take(keys, wanted), condition)) {
      throw foreign.refusal(action);
    }
  }
}
