package dev.weft.sql.tree;

import dev.weft.sql.Span;
import org.jspecify.annotations.Nullable;

/** One command of an ALTER TABLE. */
public sealed interface AlterCommand extends Node {
  /** Its leading keywords in capitals, such as {@code DROP COLUMN}. */
  String action();

  /**
   * ADD COLUMN or MODIFY COLUMN.
   *
   * @param lenient whether it says IF NOT EXISTS or IF EXISTS
   */
  record Declare(Span span, boolean adds, boolean lenient, TableElement.Column column)
      implements AlterCommand {
    @Override
    public String action() {
      return adds ? "ADD COLUMN" : "MODIFY COLUMN";
    }
  }

  record DropColumn(Span span, boolean ifPresent, Expression.Name column) implements AlterCommand {
    @Override
    public String action() {
      return "DROP COLUMN";
    }
  }

  record RenameColumn(Span span, Expression.Name from, Expression.Name to) implements AlterCommand {
    @Override
    public String action() {
      return "RENAME COLUMN";
    }
  }

  record CommentColumn(Span span) implements AlterCommand {
    @Override
    public String action() {
      return "COMMENT COLUMN";
    }
  }

  /**
   * @param partition its key's value or its id; null for ALL
   */
  record DropPartition(Span span, @Nullable Expression partition) implements AlterCommand {
    @Override
    public String action() {
      return "DROP PARTITION";
    }
  }

  /**
   * One that only an attached server runs. A move to a disk or a volume has the action {@code MOVE
   * TO DISK}.
   */
  record Opaque(Span span, String action) implements AlterCommand {}
}
