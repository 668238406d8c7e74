package dev.weft.planner.resolved;

import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.physical.JoinKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A validated FROM clause. A {@link Form.Column} names its item by id. */
public sealed interface From {
  record Stored(int id, Table table, List<TableColumn> columns, boolean merged) implements From {}

  /** A subquery, a view or a CTE. It may use the columns of the items before it. */
  record Derived(int id, Query query) implements From {}

  record Joined(JoinKind kind, From left, From right, @Nullable Term condition) implements From {}

  record WorkingRows(int id, int recursion) implements From {}

  /** ARRAY JOIN. Its id stands for the elements. */
  record Unnested(From left, int id, List<Term> arrays, boolean keepsEmpty) implements From {}
}
