package dev.weft.catalog;

import com.google.common.collect.Maps;
import dev.weft.block.collation.Collation;
import dev.weft.plan.outside.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A database, and its tables and views by name. No view has the name of a table.
 *
 * @param source the outside database that it mirrors, if any
 * @param derivations by the names of some of the tables and views
 * @param collation that of the tables which MySQL's DDL makes in it, unless they state one
 */
public record Database(
    String name,
    Map<String, Table> tables,
    Map<String, View> views,
    @Nullable Source source,
    Map<String, Derivation> derivations,
    Collation collation) {
  public Database(String name, Map<String, Table> tables, Map<String, View> views) {
    this(name, tables, views, null, Map.of(), Collation.SERVER);
  }

  public Database(String name, Map<String, Table> tables) {
    this(name, tables, Map.of());
  }

  /** The names of its tables and views, in order. */
  public List<String> names() {
    return Stream.concat(tables.keySet().stream(), views.keySet().stream()).sorted().toList();
  }

  /** The engine that listings give for one of its names. */
  public String engineOf(String name) {
    return derivations.containsKey(name)
        ? derivations.get(name).label()
        : tables.containsKey(name) ? tables.get(name).engine() : "View";
  }

  /** Returns this database with only the tables and views whose names pass a test. */
  public Database only(Predicate<String> kept) {
    return new Database(
        name,
        Maps.filterKeys(tables, kept::test),
        Maps.filterKeys(views, kept::test),
        source,
        Maps.filterKeys(derivations, kept::test),
        collation);
  }

  /** Returns this database with a table in place of the table or view of its name. */
  public Database with(Table table) {
    Map<String, Table> more = new HashMap<>(tables);
    more.put(table.name(), table);
    return new Database(
        name,
        more,
        Maps.filterKeys(views, view -> !view.equals(table.name())),
        source,
        derivations,
        collation);
  }
}
