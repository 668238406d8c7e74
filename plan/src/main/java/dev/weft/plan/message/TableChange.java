package dev.weft.plan.message;

import dev.weft.block.type.SqlText;
import java.util.List;
import java.util.stream.Collectors;

/** What a statement does to a table's stored rows, in ClickHouse's SQL. */
public sealed interface TableChange {
  List<RowCheck> checks();

  /** The commands, as they follow {@code ALTER TABLE name}. */
  String commands();

  /**
   * A condition that is run on the rows. An error in it fails the statement.
   *
   * @param complaint if not empty, a row that meets the condition fails the statement with it
   */
  record RowCheck(String condition, String complaint) {}

  /**
   * A change of some rows. It replaces the partitions that have them, and commits like an INSERT.
   */
  record Mutation(
      Kind kind,
      String condition,
      List<Assignment> assignments,
      List<RowCheck> checks,
      String deduplication)
      implements TableChange {
    public Mutation(
        Kind kind, String condition, List<Assignment> assignments, List<RowCheck> checks) {
      this(kind, condition, assignments, checks, "");
    }

    public enum Kind {
      DELETE,
      /** A DELETE that may just mask the rows, until a merge removes them. */
      LIGHTWEIGHT_DELETE,
      UPDATE,
      /** An UPDATE of a key, which deletes the rows and inserts them anew. */
      REINSERT,

      /** A DELETE whose condition holds for whole partitions. */
      DROP_PARTITION,
      /**
       * An OPTIMIZE of the partitions in which the condition holds, with the clause in {@code
       * deduplication}.
       */
      DEDUPLICATE
    }

    @Override
    public String commands() {
      return (assignments.isEmpty()
              ? "DELETE"
              : assignments.stream()
                  .map(each -> SqlText.identifier(each.column()) + " = " + each.value())
                  .collect(Collectors.joining(", ", "UPDATE ", "")))
          + " WHERE "
          + condition;
    }
  }

  record Assignment(String column, String value) {}

  /**
   * A change of every part, which gives the table a new id.
   *
   * @param computed columns to read afterwards, since the old rows get their values only then
   * @param mayFail whether the outcome depends on the rows, so that every node must try it first
   */
  record Rewrite(String commands, List<RowCheck> checks, List<String> computed, boolean mayFail)
      implements TableChange {}
}
