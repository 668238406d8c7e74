package dev.weft.sql.tree;

import dev.weft.sql.Span;
import dev.weft.sql.mysql.MySqlChange;
import java.util.List;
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

  record RenameColumn(Span span, boolean ifPresent, Expression.Name from, Expression.Name to)
      implements AlterCommand {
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
   * @param value its key's value or its id; null for ALL
   */
  record Partition(Span span, @Nullable Expression value, boolean byId) implements Node {}

  record DropPartition(Span span, Partition partition) implements AlterCommand {
    @Override
    public String action() {
      return "DROP PARTITION";
    }
  }

  /**
   * REPLACE, ATTACH, MOVE or DETACH PARTITION, or DROP DETACHED PARTITION.
   *
   * @param other the table after FROM or TO TABLE
   */
  record MovePartition(
      Span span, String action, Partition partition, Expression.@Nullable Name other)
      implements AlterCommand {}

  /** MODIFY SETTING, or RESET SETTING of some names. */
  record Settings(Span span, List<Expression.Setting> changed, List<String> reset)
      implements AlterCommand {
    @Override
    public String action() {
      return reset.isEmpty() ? "MODIFY SETTING" : "RESET SETTING";
    }
  }

  /**
   * Any other command that the grammar knows: on an index, a projection, a constraint, statistics,
   * a TTL, a key or the comment.
   *
   * @param parts its names, expressions and definitions
   */
  record Other(Span span, String action, List<Node> parts) implements AlterCommand {}

  /**
   * A command that only MySQL has, or a key or a check that one of its column declarations holds.
   */
  record OfMySql(Span span, String action, MySqlChange change) implements AlterCommand {}

  /**
   * One that only an attached server runs. A move to a disk or a volume has the action {@code MOVE
   * TO DISK}.
   */
  record Opaque(Span span, String action) implements AlterCommand {}

  /** Whether it declares, drops, renames or comments on a column. */
  default boolean isOfColumn() {
    return this instanceof Declare
        || this instanceof DropColumn
        || this instanceof RenameColumn
        || this instanceof CommentColumn;
  }
}
