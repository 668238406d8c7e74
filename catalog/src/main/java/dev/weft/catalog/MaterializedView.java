package dev.weft.catalog;

import dev.weft.plan.settings.SessionState;
import dev.weft.sql.Dialect;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A query whose rows are stored.
 *
 * @param owner the user who made it, and with whose grants its query runs
 * @param target the table after TO; null if the rows are in a table of the view's own name
 * @param columns the columns that the query's rows go into, in the query's order
 * @param sql the query as it was written, with any SETTINGS
 * @param database the one that the query's unqualified names are looked up in
 * @param schedule null for a view that inserts feed
 */
public record MaterializedView(
    String owner,
    @Nullable ObjectName target,
    List<String> columns,
    String sql,
    Dialect dialect,
    String database,
    @Nullable Schedule schedule)
    implements Derivation {
  @Override
  public String label() {
    return "MaterializedView";
  }

  /** The table with its rows, given its own name. */
  public ObjectName storage(ObjectName name) {
    return Objects.requireNonNullElse(target, name);
  }

  /** The session in which its query runs. It is an error if its owner has been dropped. */
  public SessionState session(Catalog catalog) {
    return catalog.accounts().sessionOf(owner, database, dialect);
  }

  @Override
  public Derivation moved(UnaryOperator<String> databases) {
    return new MaterializedView(
        owner,
        target == null ? null : target.moved(databases),
        columns,
        sql,
        dialect,
        databases.apply(database),
        schedule == null ? null : schedule.moved(databases));
  }
}
