package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.plan.message.TableChange.RowCheck;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import java.util.ArrayList;
import java.util.List;

/** What an ALTER TABLE's changes to columns mean for a table's rows. */
record ColumnChanges(Table table, ExpressionChecker confinement) {
  private static final String CONSTANT = "so it cannot be used here; write a constant";

  /**
   * The table's distribution afterwards. It refuses what would misplace rows, or part the copies of
   * a broadcast table.
   */
  Distribution distribution(Ddl.Alter statement) {
    List<String> keys = new ArrayList<>(Distributions.keyColumns(table));
    boolean copied = table.distribution() instanceof Distribution.Broadcast;
    for (AlterCommand command : statement.commands()) {
      if (command instanceof AlterCommand.DropColumn drop
          && keys.contains(drop.column().dotted())) {
        throw distributionColumn(drop.column().dotted(), "dropped");
      } else if (command instanceof AlterCommand.RenameColumn rename
          && keys.contains(rename.from().dotted())) {
        keys.set(keys.indexOf(rename.from().dotted()), rename.to().dotted());
      } else if (command instanceof AlterCommand.Other other && other.action().endsWith("COLUMN")) {
        requireRefillable(((Expression.Name) other.parts().getFirst()).dotted(), copied);
      } else if (copied && !command.action().endsWith("CONSTRAINT")) {
        // Old rows get a new column's default when each copy reads or merges them.
        confinement.checkDeterministic(command, CONSTANT);
      }
      command
          .find(AlterCommand.Partition.class)
          .forEach(partition -> confinement.checkDeterministic(partition, CONSTANT));
    }
    return table.distribution() instanceof Distribution.Hash hash
        ? new Distribution.Hash(keys, hash.buckets(), hash.collations())
        : table.distribution();
  }

  /** For CLEAR COLUMN and MATERIALIZE COLUMN. */
  private void requireRefillable(String name, boolean copied) {
    if (RowChanges.decidesBucket(table, name)) {
      throw distributionColumn(name, "given other values");
    }
    table.columns().stream()
        .filter(
            column -> copied && column.name().equals(name) && !column.defaultExpression().isEmpty())
        .forEach(
            column ->
                confinement.checkDeterministic(
                    Parser.expression(column.defaultExpression()),
                    "so the column cannot be filled anew"));
  }

  /** What the rows must pass for the columns that get another type. */
  List<RowCheck> checks(TableShape shape) {
    List<RowCheck> checks = new ArrayList<>();
    for (TableColumn after : shape.columns()) {
      table.columns().stream()
          .filter(
              before -> before.name().equals(after.name()) && !before.type().equals(after.type()))
          .forEach(before -> checks.add(lossCheck(table, before, after.type())));
    }
    return checks;
  }

  /** The stored columns with a new default that depends on the row. */
  List<String> computed(TableShape shape) {
    List<String> computed = new ArrayList<>();
    for (TableColumn column : shape.columns()) {
      boolean known =
          table.columns().stream()
              .anyMatch(
                  old ->
                      old.name().equals(column.name())
                          && old.type().equals(column.type())
                          && old.kind() == column.kind()
                          && old.defaultExpression().equals(column.defaultExpression()));
      if ((column.kind() == TableColumn.Kind.DEFAULT
              || column.kind() == TableColumn.Kind.MATERIALIZED)
          && !known
          && shape.columns().stream().map(TableColumn::name).anyMatch(column::dependsOn)) {
        computed.add(column.name());
      }
    }
    return computed;
  }

  static WeftException distributionColumn(String name, String change) {
    return new WeftException(
        ErrorCode.BAD_ARGUMENTS,
        "The column " + name + " decides which node a row lies on, so it cannot be " + change);
  }

  /**
   * A value is kept if it reads the same in the new type. A scalar is also kept if it converts back
   * to itself with its sign: 1.5 as 1.50, but not -1 as 255.
   */
  private static RowCheck lossCheck(Table table, TableColumn column, Type wanted) {
    if (Distributions.keyColumns(table).contains(column.name())) {
      throw distributionColumn(column.name(), "given another type");
    }
    if (column.kind() == TableColumn.Kind.EPHEMERAL) {
      return new RowCheck("0", "");
    }
    String name = SqlText.identifier(column.name());
    boolean scalars =
        BucketFunction.allowedAsKey(column.type()) && BucketFunction.allowedAsKey(wanted);
    String converted = SqlText.cast(name, scalars ? wanted.nullable() : wanted);
    String kept = "toString(%s) = toString(%s)".formatted(converted, name);
    if (scalars) {
      kept +=
          " OR (toString(%s) = toString(%s) AND startsWith(toString(%s), '-') = startsWith(toString(%s), '-'))"
              .formatted(SqlText.cast(converted, column.type().nullable()), name, converted, name);
    }
    return new RowCheck(
        "if(%s IS NULL, %d, NOT ifNull(%s, 0))".formatted(name, wanted.allowsNull() ? 0 : 1, kept),
        "The column %s holds a value that %s cannot; change those rows first"
            .formatted(column.name(), wanted.sql()));
  }
}
