package dev.weft.planner.resolved;

import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.physical.JoinKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A validated FROM clause. A {@link Form.Column} names its item by id. */
public sealed interface From {
  /** {@code sample} is a SAMPLE clause for ClickHouse, or empty. */
  record Stored(int id, Table table, List<TableColumn> columns, boolean merged, String sample)
      implements From {}

  /** A subquery, a view or a CTE. It may use the columns of the items before it. */
  record Derived(int id, Query query) implements From {}

  record Joined(JoinKind kind, From left, From right, @Nullable Term condition) implements From {}

  /**
   * A join in which a row of the main side takes at most one match. That is the left side, except
   * in a RIGHT join.
   */
  record Matched(Strictness strictness, JoinKind kind, From left, From right, Term condition)
      implements From {}

  enum Strictness {
    ANY,
    SEMI,
    ANTI,
    ASOF
  }

  record WorkingRows(int id, int recursion) implements From {}

  /** ARRAY JOIN. Its id stands for the elements. */
  record Unnested(From left, int id, List<Term> arrays, boolean keepsEmpty) implements From {}
}
