package dev.weft.catalog;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.mysql.TableKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A foreign key, with the table that has it. */
public record ForeignKey(Table child, TableKey key, TableKey.Reference reference) {
  /**
   * Those that refer to a table, as a session sees them: none under {@code foreign_key_checks = 0}.
   * One that names a column which the table lacks refers to no row.
   */
  public static List<ForeignKey> to(Table parent, Catalog catalog, Settings settings) {
    if (MySqlVariables.value("foreign_key_checks", settings).equals("0")) {
      return List.of();
    }
    List<ForeignKey> found = new ArrayList<>();
    for (Table child : catalog.tables()) {
      for (TableKey key : child.mySql().keys()) {
        TableKey.Reference written = key.reference();
        if (written != null
            && written.table().equalsIgnoreCase(parent.name())
            && new ObjectName(
                    written.database().isEmpty() ? child.database() : written.database(),
                    written.table())
                .find(catalog)
                .equals(Optional.of(new ObjectName(parent.database(), parent.name())))) {
          List<String> columns =
              written.columns().stream()
                  .flatMap(
                      name ->
                          Names.matches(name, parent.columns(), TableColumn::name).stream()
                              .limit(1))
                  .map(TableColumn::name)
                  .toList();
          if (columns.size() == key.parts().size()) {
            found.add(
                new ForeignKey(
                    child,
                    key,
                    new TableKey.Reference(
                        parent.database(),
                        parent.name(),
                        columns,
                        written.onDelete(),
                        written.onUpdate())));
          }
        }
      }
    }
    return found;
  }

  /** For a statement that would have to take one of its actions. */
  public WeftException refusal(String action) {
    return new WeftException(
        ErrorCode.NOT_IMPLEMENTED,
        "The statement would have to cascade to %s, whose foreign key %s has %s. Weft does not enforce foreign keys: change those rows first, or SET foreign_key_checks = 0"
            .formatted(child.shownName(), key.name(), action));
  }
}
