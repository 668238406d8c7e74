package dev.weft.catalog.access;

import dev.weft.sql.Dialect;
import dev.weft.sql.printer.SqlPrinter;
import org.jspecify.annotations.Nullable;

/**
 * What a privilege is held on, by exact names, which need not exist.
 *
 * @param database null for all
 * @param table null for all of the database
 */
public record Scope(@Nullable String database, @Nullable String table) {
  public static final Scope ALL = new Scope(null, null);

  public static Scope of(String database) {
    return new Scope(database, null);
  }

  public boolean covers(Scope other) {
    return database == null
        || (database.equals(other.database) && (table == null || table.equals(other.table)));
  }

  /** As MySQL prints it. */
  @Override
  public String toString() {
    return quoted(database) + "." + quoted(table);
  }

  private static String quoted(@Nullable String name) {
    return name == null ? "*" : SqlPrinter.name(name, Dialect.MYSQL);
  }
}
