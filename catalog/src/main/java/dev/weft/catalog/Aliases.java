package dev.weft.catalog;

import dev.weft.block.Field;
import dev.weft.block.type.SqlText;
import dev.weft.sql.Dialect;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Resolves the names that stand for another table: Distributed tables, and materialized views with
 * TO. The catalog has each as a view of that table, which is what a query meets if the table is
 * absent or not the user's to read.
 */
public final class Aliases {
  private static final int LONGEST_CHAIN = 10;

  private Aliases() {}

  /**
   * The catalog in which each such name has its target's table. It is only for reading, since ids
   * repeat in it.
   */
  public static Catalog resolved(Catalog catalog) {
    Map<String, Database> changed = new HashMap<>();
    for (Database database : catalog.databases().values()) {
      database
          .derivations()
          .forEach(
              (name, derivation) -> {
                if (derivation.target() != null) {
                  ObjectName target =
                      follow(new ObjectName(database.name(), name), catalog).getLast();
                  Optional.ofNullable(catalog.databases().get(target.database()))
                      .map(home -> home.tables().get(target.name()))
                      .ifPresent(
                          table ->
                              changed.put(
                                  database.name(),
                                  changed
                                      .getOrDefault(database.name(), database)
                                      .with(table.renamed(database.name(), name))));
                }
              });
    }
    if (changed.isEmpty()) {
      return catalog;
    }
    catalog.databases().forEach(changed::putIfAbsent);
    return catalog.withDatabases(changed);
  }

  /** A name, and then each that the one before stands for. */
  public static List<ObjectName> follow(ObjectName name, Catalog catalog) {
    return Stream.iterate(
            name,
            Objects::nonNull,
            each -> each.derivation(catalog).map(Derivation::target).orElse(null))
        .limit(LONGEST_CHAIN)
        .toList();
  }

  /** The view that the catalog has under such a name. */
  public static View view(String name, List<Field> columns, ObjectName target) {
    String names =
        columns.stream()
            .map(column -> SqlText.identifier(column.name()))
            .collect(Collectors.joining(", "));
    return new View(
        name,
        columns,
        "SELECT " + names + " FROM " + SqlText.qualified(target.database(), target.name()),
        Dialect.CLICKHOUSE,
        target.database());
  }
}
