package dev.weft.catalog;

import dev.weft.plan.outside.Source;
import dev.weft.plan.physical.SqlTemplate;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * What depends on where a table's rows are kept, as far as the catalog and the planner need to
 * know. A kind that needs a connection or an engine for some job has a further implementation in
 * the module that does the job: a {@code Measurer}, a {@code SplitAssigner}, a {@code TableReader},
 * a {@code TableWriter} or a {@code TableMirror}.
 */
public interface TableKind {
  /** What the planner may leave to the statement that scans a table. */
  enum Pushdown {
    /** FINAL, which merges rows as the table's engine would. */
    FINAL,
    /** A join with other tables whose rows lie in the same place. */
    JOIN,
    /**
     * Conditions whose constants are bound only when the plan runs, so that it can be cached for
     * any.
     */
    PARAMETERS,
    /** The functions of collations, which only Weft's own engines have. */
    COLLATIONS
  }

  /** Whether Weft's nodes store the rows, and so place, move, trash and drop buckets of them. */
  default boolean hasBuckets() {
    return false;
  }

  /** Whether SHOW TABLES and information_schema offer the table. */
  default boolean isListed() {
    return true;
  }

  /** Whether masters collect statistics of the table. */
  default boolean isMeasured() {
    return true;
  }

  /** Refuses a query of the table. */
  default void requireReadable(Table table) {}

  /** Refuses a change of the table's rows or columns. */
  default void requireWritable(Table table) {}

  /** The address and secrets by which the table reaches another system, if it has any. */
  default Optional<Source> findSource() {
    return Optional.empty();
  }

  /** The table with those changed. */
  default Table mapSource(Table table, UnaryOperator<Source> change) {
    return table;
  }

  default boolean supports(Pushdown pushdown) {
    return true;
  }

  /** How a scan's SQL names the table. */
  SqlTemplate.TableReference reference(Table table, TableRead read);
}
