package dev.weft.catalog.refresh;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.MaterializedView;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableText;
import dev.weft.catalog.store.TableLocks;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.text.Scripts;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.TableExpression;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.curator.framework.CuratorFramework;

/**
 * The tables and plain views that a materialized view's rows were computed from.
 *
 * @param views the text of each view, with its dialect and database
 */
public record ViewBasis(List<Table> tables, List<String> views) {
  /**
   * Empty if the view's query could give other rows without any commit: through an outside source,
   * a TTL, or an engine that merges rows.
   */
  public static Optional<ViewBasis> of(MaterializedView view, Catalog catalog) {
    ViewBasis basis = new ViewBasis(new ArrayList<>(), new ArrayList<>());
    return basis.add(view.sql(), view.dialect(), view.database(), catalog)
        ? Optional.of(basis)
        : Optional.empty();
  }

  /** Whether only a commit or DDL changes a table's rows. */
  public static boolean isStill(Table table) {
    return table.hasBuckets()
        && (table.engine().equals("MergeTree")
            || TableText.UNSORTED_ENGINES.contains(table.engine()))
        && !Scripts.hasAnyWord(table.definition(), Set.of("TTL"));
  }

  private boolean add(String sql, Dialect dialect, String database, Catalog catalog) {
    String text = dialect + " " + SqlText.identifier(database) + " " + sql;
    if (views.contains(text)) {
      return true;
    }
    views.add(text);
    Statement.Select query = Parser.select(sql, dialect);
    return query
        .find(TableExpression.Item.class)
        .allMatch(
            item ->
                switch (item.source()) {
                  case Expression.Subquery _ -> true;
                  case Expression.Call _ -> false;
                  case Expression.Name name ->
                      Query.isCommonTable(query, name)
                          || add(ObjectName.of(name, database), catalog);
                });
  }

  private boolean add(ObjectName name, Catalog catalog) {
    if (name.find(catalog).isEmpty()) {
      return false;
    }
    // A name that stands for another table is a view of that one.
    return name.view(catalog)
        .map(view -> add(view.sql(), view.dialect(), view.database(), catalog))
        .orElseGet(() -> isStill(name.table(catalog)) && tables.add(name.table(catalog)));
  }

  /**
   * A text that is the same at two times only if the view's query has the same rows at both. It
   * asks ZooKeeper.
   */
  public String fingerprint(CuratorFramework curator) {
    Hasher hasher = Hashing.sha256().newHasher();
    views.forEach(view -> hasher.putInt(view.length()).putUnencodedChars(view));
    tables.forEach(table -> hasher.putUnencodedChars(fingerprint(table, curator)));
    return hasher.hash().toString();
  }

  /** The same for one table's rows. */
  public static String fingerprint(Table table, CuratorFramework curator) {
    return "/"
        + table.id()
        + "-"
        + TableLocks.lastCommit(curator, table.id())
        + "-"
        + Hashing.sha256().hashUnencodedChars(table.definition());
  }
}
