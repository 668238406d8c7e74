package dev.weft.master;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.Table;
import dev.weft.catalog.View;
import dev.weft.plan.settings.SessionState;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.views.FreshView;
import dev.weft.planner.views.FreshViews;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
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

  private volatile List<Object> facts = List.of();
  private final Set<Long> tableIds;
  private final List<FreshView> views;

  /** Of the last snapshot that had the same facts. */
  private volatile List<Long> stamp = List.of();

  PlanBasis(Statement.Reading statement, SessionState session, PlanningSnapshot seen) {
    Set<String> mentioned = new HashSet<>();
    collect(statement, session.database(), seen.catalog(), mentioned, new HashSet<>());
    // A dictionary's name may be a constant that only the planner computes.
    boolean named =
        Dictionary.calls(statement)
            .allMatch(
                call ->
                    call.arguments().stream()
                        .limit(1)
                        .allMatch(
                            name ->
                                name instanceof Expression.Literal
                                    || name instanceof Expression.Name));
    names =
        statement instanceof Statement.Select && named && !mentioned.contains("information_schema")
            ? mentioned
            : null;
    tableIds =
        names == null
            ? Set.of()
            : seen.catalog().tables().stream()
                .filter(
                    table ->
                        mentioned.contains(folded(table.database()))
                            && mentioned.contains(folded(table.name())))
                .map(Table::id)
                .collect(Collectors.toSet());
    views = views(seen).views();
  }

  /** Call it once the plan is made, which may have had tables measured. */
  PlanBasis planned(PlanningSnapshot seen) {
    facts = facts(seen);
    stamp = stamp(seen);
    return this;
  }

  /** The materialized views that the plan may read. Its request finds the same each time. */
  FreshViews views(PlanningSnapshot seen) {
    return seen.views().apply(tableIds);
  }

  private static void collect(
      Node query, String current, Catalog catalog, Set<String> names, Set<View> visited) {
    names.add(folded(current));
    query
        .find(Expression.Name.class)
        .flatMap(name -> name.parts().stream())
        .map(PlanBasis::folded)
        .forEach(names::add);
    Dictionary.calls(query)
        .flatMap(call -> call.arguments().stream().limit(1))
        .flatMap(name -> name.string().stream())
        .map(name -> Dictionary.name(name, current))
        .forEach(name -> names.addAll(List.of(folded(name.database()), folded(name.name()))));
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
    return views.equals(views(seen).views());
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
        database
            .derivations()
            .forEach(
                (name, derivation) -> {
                  if (wanted.contains(folded(name))) {
                    found.add(derivation);
                  }
                });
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
