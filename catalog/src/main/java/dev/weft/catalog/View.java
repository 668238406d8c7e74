package dev.weft.catalog;

import dev.weft.block.Field;
import dev.weft.sql.Dialect;
import java.util.List;

/**
 * A named query.
 *
 * @param columns the names that the view gives its query's columns, and their types when it was
 *     created
 * @param sql the query as it was written
 * @param database the one that the query's unqualified names are looked up in
 * @param adopted whether it lives on attached servers, and not in Weft alone
 */
public record View(
    String name,
    List<Field> columns,
    String sql,
    Dialect dialect,
    String database,
    boolean adopted) {
  public View(String name, List<Field> columns, String sql, Dialect dialect, String database) {
    this(name, columns, sql, dialect, database, false);
  }

  /** The stored formats of version 1 call the standard dialect {@code clickhouse}. */
  public static Dialect dialectOfFormat1(Dialect stored) {
    return stored == Dialect.CLICKHOUSE ? Dialect.STANDARD : stored;
  }

  /** Whether its query has parameters, and so has columns only once it is called. */
  public boolean isParameterized() {
    return columns.isEmpty();
  }
}
