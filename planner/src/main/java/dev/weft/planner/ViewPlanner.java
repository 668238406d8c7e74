package dev.weft.planner;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Aliases;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.MaterializedView;
import dev.weft.catalog.ObjectName;
import dev.weft.plan.message.ResultForm;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.listing.ListedTables;
import dev.weft.planner.logical.Planning;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.optimize.Simplification;
import dev.weft.planner.views.FreshView;
import dev.weft.planner.views.FreshViews;
import dev.weft.planner.views.ViewMatching;
import dev.weft.planner.views.ViewShape;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Statement;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Binds a query over the materialized views that can answer it. Safe for many threads. */
final class ViewPlanner {
  private static final int MOST_SHAPES = 1_000;

  /**
   * @param views those that it reads
   */
  record Result(BoundQuery query, List<ObjectName> views) {}

  private final FrontEnd frontEnd;
  private final Cache<FreshView, Optional<ViewShape>> shapes =
      Caffeine.newBuilder().maximumSize(MOST_SHAPES).executor(Runnable::run).build();

  ViewPlanner(FrontEnd frontEnd) {
    this.frontEnd = frontEnd;
  }

  /**
   * @param query has no parameters, since its constants decide whether a view has its rows
   */
  Optional<Result> rewrite(BoundQuery query, FreshViews fresh) {
    Set<Long> read =
        Relations.scans(query.plan().relation())
            .map(scan -> scan.table().id())
            .collect(Collectors.toSet());
    List<ViewShape> candidates =
        fresh.views().stream()
            .filter(view -> !Collections.disjoint(view.basis(), read))
            .flatMap(
                view ->
                    shapes.get(view, _ -> shape(view, Aliases.resolved(fresh.catalog()))).stream())
            .sorted(Comparator.comparingLong(shape -> shape.view().rows()))
            .toList();
    return ViewMatching.apply(Simplification.apply(query.plan()), candidates, query.variables())
        .map(
            matched ->
                new Result(
                    new BoundQuery(
                        matched.plan(),
                        query.fields(),
                        query.variables(),
                        query.literals(),
                        query.presentation(),
                        query.declared()),
                    matched.views()));
  }

  /** As the view's refresh binds it. Empty if the stages cannot run it. */
  private Optional<ViewShape> shape(FreshView view, Catalog catalog) {
    MaterializedView definition = view.definition();
    try {
      Statement.Select select = Parser.select(definition.sql(), definition.dialect());
      Planning planning = frontEnd.begin(definition.session(catalog), catalog, null);
      BoundQuery bound =
          frontEnd.bind(
              select.query(), planning, new ListedTables(catalog), List.of(), ResultForm.ROWS);
      return planning.isCacheable()
              && ViewMatching.allows(new Settings(select.clauses().settings()))
          ? ViewShape.of(view, Simplification.apply(bound.plan()), bound.fields())
          : Optional.empty();
    } catch (WeftException _) {
      return Optional.empty();
    }
  }
}
