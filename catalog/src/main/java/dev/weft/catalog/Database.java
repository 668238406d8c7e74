package dev.weft.catalog;

import com.google.common.collect.Maps;
import dev.weft.plan.outside.Source;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A database, and its tables and views by name. No view has the name of a table.
 *
 * @param source the outside database that it mirrors, if any
 */
public record Database(
    String name, Map<String, Table> tables, Map<String, View> views, @Nullable Source source) {
  public Database(String name, Map<String, Table> tables, Map<String, View> views) {
    this(name, tables, views, null);
  }

  public Database(String name, Map<String, Table> tables) {
    this(name, tables, Map.of());
  }

  /** The names of its tables and views, in order. */
  public List<String> names() {
    return Stream.concat(tables.keySet().stream(), views.keySet().stream()).sorted().toList();
  }

  /** Returns this database with only the tables and views whose names pass a test. */
  public Database only(Predicate<String> kept) {
    return new Database(
        name, Maps.filterKeys(tables, kept::test), Maps.filterKeys(views, kept::test), source);
  }
}
