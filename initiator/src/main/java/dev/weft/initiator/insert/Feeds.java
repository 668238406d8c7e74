package dev.weft.initiator.insert;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.FedView;
import dev.weft.catalog.MaterializedView;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.plan.message.ViewFeed;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TableExpression;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * All that an INSERT into one table writes.
 *
 * @param tables that table, and then those of the views that it feeds, directly or not
 */
public record Feeds(List<Table> tables, List<ViewFeed> views) {
  private static final String INSERTED = "weft_inserted";
  private static final Cache<Catalog, Map<Long, Feeds>> KNOWN =
      CacheBuilder.newBuilder().weakKeys().maximumSize(4).build();

  static Feeds of(Table table, Catalog catalog) {
    return KNOWN
        .asMap()
        .computeIfAbsent(catalog, _ -> new ConcurrentHashMap<>())
        .computeIfAbsent(
            table.id(),
            _ -> {
              Feeds all = new Feeds(new ArrayList<>(), new ArrayList<>());
              all.add(table, catalog, new HashSet<>());
              return new Feeds(List.copyOf(all.tables), List.copyOf(all.views));
            });
  }

  private void add(Table table, Catalog catalog, Set<Long> path) {
    if (!path.add(table.id())) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "Materialized views feed " + table.shownName() + " with its own rows; drop one of them");
    }
    if (!tables.contains(table)) {
      tables.add(table);
      for (FedView fed : FedView.of(table, catalog)) {
        MaterializedView view = fed.view();
        Table target;
        try {
          target = view.storage(fed.name()).table(catalog).requireOwn();
          SessionState session = view.session(catalog);
          Rights rights = catalog.accounts().rights(session.login());
          rights.require(new Scope(table.database(), table.name()), Privilege.SELECT);
          if (view.target() != null) {
            rights.require(new Scope(target.database(), target.name()), Privilege.INSERT);
          }
          views.add(
              new ViewFeed(
                  fed.name().toString(),
                  table.id(),
                  target.id(),
                  overInserted(view.sql(), view.database(), table, catalog),
                  view.columns(),
                  table.columns().stream()
                      .filter(column -> !isStarred(column))
                      .map(TableColumn::name)
                      .toList(),
                  session.with(session.settings().with("max_threads", "1"))));
        } catch (WeftException failure) {
          throw blame(fed.name().toString(), failure);
        }
        add(target, catalog, path);
      }
    }
    path.remove(table.id());
  }

  /**
   * A view's query over {@link ViewFeed#ROWS}. As in ClickHouse, every mention of the source then
   * means the inserted rows.
   */
  public static String overInserted(String sql, String database, Table source, Catalog catalog) {
    Query query = Parser.select(sql, Dialect.CLICKHOUSE).query();
    TextEdits edits = new TextEdits();
    query
        .find(TableExpression.Item.class)
        .forEach(
            item -> {
              if (item.source() instanceof Expression.Name name
                  && !Query.isCommonTable(query, name)
                  && FedView.meaning(name, database, catalog)
                      .equals(new ObjectName(source.database(), source.name()))) {
                edits.replace(
                    name.span(),
                    " "
                        + INSERTED
                        + (item.alias() == null ? " AS " + SqlText.identifier(name.last()) : ""));
              }
            });
    String columns =
        source.columns().stream()
            .filter(
                column ->
                    isStarred(column)
                        || (column.kind() != TableColumn.Kind.EPHEMERAL
                            && FedView.mentions(query, column.name())))
            .map(Feeds::selected)
            .collect(Collectors.joining(", "));
    return "WITH %s AS (SELECT %s FROM %s) SELECT * FROM (%s\n)"
        .formatted(INSERTED, columns, ViewFeed.ROWS, edits.applyTo(sql));
  }

  private static String selected(TableColumn column) {
    String name = SqlText.identifier(column.name());
    return column.kind() == TableColumn.Kind.ALIAS
        ? SqlText.cast(column.defaultExpression(), column.type()) + " AS " + name
        : CarriedValues.is(column.type())
            ? CarriedValues.decode(ViewFeed.ROWS + "." + name, column.type().bare()) + " AS " + name
            : name;
  }

  private static boolean isStarred(TableColumn column) {
    return column.kind() == TableColumn.Kind.ORDINARY || column.kind() == TableColumn.Kind.DEFAULT;
  }

  static WeftException blame(String view, WeftException failure) {
    return new WeftException(
        failure.clickHouseNumber(),
        failure.clickHouseName(),
        "The materialized view %s failed, so no row was written: %s"
            .formatted(view, failure.getMessage()));
  }

  Table table() {
    return tables.getFirst();
  }

  List<Table> layouts() {
    return tables.stream().flatMap(table -> table.layouts().stream()).toList();
  }

  /** Whether a catalog has the same views on the table. */
  boolean holdIn(Catalog catalog) {
    return catalog
        .table(table().id())
        .map(now -> of(now, catalog).views.equals(views))
        .orElse(true);
  }
}
