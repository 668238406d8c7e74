package dev.weft.catalog;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TableExpression;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A materialized view that inserts feed.
 *
 * @param name in the catalog's spelling
 */
public record FedView(ObjectName name, MaterializedView view, Query query) {
  private static final LoadingCache<MaterializedView, Query> QUERIES =
      CacheBuilder.newBuilder()
          .weakKeys()
          .build(CacheLoader.from(view -> Parser.select(view.sql(), view.dialect()).query()));

  /**
   * Those that inserts into a table feed, in the order of their names. A view goes by its source's
   * name, and not by its id.
   */
  public static List<FedView> of(Table source, Catalog catalog) {
    ObjectName wanted = new ObjectName(source.database(), source.name());
    List<FedView> found = new ArrayList<>();
    for (Database database : catalog.databases().values()) {
      database
          .derivations()
          .forEach(
              (name, derivation) -> {
                if (derivation instanceof MaterializedView view && view.schedule() == null) {
                  Query query = QUERIES.getUnchecked(view);
                  if (source(query, view.database(), catalog).equals(Optional.of(wanted))) {
                    found.add(new FedView(new ObjectName(database.name(), name), view, query));
                  }
                }
              });
    }
    found.sort(Comparator.comparing(each -> each.name.toString()));
    return found;
  }

  /** The table that feeds a view of a query: the leftmost of its FROM clause. */
  public static Optional<ObjectName> source(Query query, String database, Catalog catalog) {
    return leftmost(query, query).map(name -> meaning(name, database, catalog));
  }

  /** The table that a name stands for. */
  public static ObjectName meaning(Expression.Name name, String database, Catalog catalog) {
    return Aliases.follow(ObjectName.of(name, database), catalog).getLast();
  }

  private static Optional<Expression.Name> leftmost(Query query, Query root) {
    return query
        .outermost()
        .flatMap(part -> part instanceof Query.Select select ? Stream.of(select) : Stream.empty())
        .findFirst()
        .map(Query.Select::from)
        .flatMap(from -> from.find(TableExpression.Item.class).findFirst())
        .flatMap(
            item ->
                switch (item.source()) {
                  case Expression.Subquery subquery -> leftmost(subquery.query(), root);
                  case Expression.Call _ -> Optional.empty();
                  case Expression.Name name when !Query.isCommonTable(root, name) ->
                      Optional.of(name);
                  // Only an earlier definition is followed, so that the search ends.
                  case Expression.Name name ->
                      root.find(Query.With.class)
                          .flatMap(with -> with.tables().stream())
                          .filter(
                              table ->
                                  table.name().equals(name.last())
                                      && table.span().end() <= name.span().start())
                          .reduce((_, later) -> later)
                          .flatMap(table -> leftmost(table.query(), root));
                });
  }

  /** Whether a query may name a column. */
  public static boolean mentions(Query query, String column) {
    return query
        .find(Expression.Name.class)
        .anyMatch(name -> ("." + name.dotted() + ".").contains("." + column + "."));
  }
}
