package dev.weft.catalog;

/** What depends on whether a cluster's nodes hold its tables, or ClickHouse servers do. */
public interface ClusterKind {
  /** The name by which ON CLUSTER reaches its servers; empty if it has none. */
  String name();

  /** Whether users and grants are those of the catalog, so that Weft must check them itself. */
  boolean keepsAccounts();

  /** Whether the ClickHouse that holds the tables is surely of the release that the nodes embed. */
  boolean hasEmbeddedRelease();

  /** Whether its tables can have MySQL's types, collations and keys. */
  default boolean keepsMySqlDeclarations() {
    return false;
  }

  /** Refuses a node that would store buckets. */
  default void requireBuckets(String node) {}

  /** Refuses a query that Weft plans and that calls a table function. */
  default void requireTableFunctions() {}

  /** Refuses to replace a table by a statement that has no ON CLUSTER. */
  default void requireReplaceable(Table table) {}

  /**
   * The ON CLUSTER clause with which DDL reaches every copy of a table.
   *
   * @param written the user's own clause, with a space before it; or empty
   */
  default String everywhere(String written) {
    return "";
  }
}
