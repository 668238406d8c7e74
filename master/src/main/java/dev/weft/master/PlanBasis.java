package dev.weft.master;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.View;
import dev.weft.plan.settings.SessionState;
import dev.weft.planner.logical.Relations;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a cached plan was made from, so that it outlives the changes of other tables. Safe for many
 * threads.
 */
final class PlanBasis {
  /**
   * The names, in lower case, that the statement and its views mention; null if it may read the
   * catalog as a whole.
   */
  private final @Nullable Set<String> names;

  private final List<Object> facts;

  /** Of the last snapshot that had the same facts. */
  private volatile List<Long> stamp;

  PlanBasis(Statement.Reading statement, SessionState session, PlanningSnapshot seen) {
    Set<String> mentioned = new HashSet<>();
    collect(statement, session.database(), seen.catalog(), mentioned, new HashSet<>());
    names =
        statement instanceof Statement.Select && !mentioned.contains("information_schema")
            ? mentioned
            : null;
    facts = facts(seen);
    stamp = stamp(seen);
  }

  private static void collect(
      Node query, String current, Catalog catalog, Set<String> names, Set<View> visited) {
    names.add(folded(current));
    query
        .find(Expression.Name.class)
        .flatMap(name -> name.parts().stream())
        .map(PlanBasis::folded)
        .forEach(names::add);
    for (Database database : catalog.databases().values()) {
      for (View view : database.views().values()) {
        if (names.contains(folded(database.name()))
            && names.contains(folded(view.name()))
            && visited.add(view)) {
          collect(
              Parser.select(view.sql(), view.dialect()), view.database(), catalog, names, visited);
        }
      }
    }
  }

  /** A name may match in another letter case. */
  private static String folded(String name) {
    return name.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
  }

  boolean holdsIn(PlanningSnapshot seen) {
    List<Long> now = stamp(seen);
    if (!now.equals(stamp)) {
      if (!facts.equals(facts(seen))) {
        return false;
      }
      stamp = now;
    }
    return true;
  }

  private static List<Long> stamp(PlanningSnapshot seen) {
    return Relations.concatenate(seen.stamp(), List.of(seen.catalog().version()));
  }

  private List<Object> facts(PlanningSnapshot seen) {
    Set<String> wanted = names;
    if (wanted == null) {
      return List.copyOf(stamp(seen));
    }
    Catalog catalog = seen.catalog();
    Set<Object> found = new HashSet<>();
    for (Database database : catalog.databases().values()) {
      if (wanted.contains(folded(database.name()))) {
        found.add(database.name());
        database.tables().values().stream()
            .filter(table -> wanted.contains(folded(table.name())))
            .forEach(table -> found.add(List.of(table, seen.statistics().version(table))));
        database.views().values().stream()
            .filter(view -> wanted.contains(folded(view.name())))
            .forEach(view -> found.add(List.of(database.name(), view)));
      }
    }
    return List.of(found, catalog.nodes().size(), catalog.kind());
  }
}
