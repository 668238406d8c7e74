package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.master.ddl.Rewrites.Rewrite;
import dev.weft.master.ddl.Rewrites.RowCheck;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.sql.printer.DdlPrinter;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.TableElement;
import java.util.ArrayList;
import java.util.List;

/** The commands of an ALTER TABLE that change columns or drop partitions. */
record ColumnChanges(ScratchTables scratch, ExpressionChecker confinement) {
  private static final List<String> COMMANDS =
      List.of(
          "ADD COLUMN",
          "DROP COLUMN",
          "RENAME COLUMN",
          "MODIFY COLUMN",
          "COMMENT COLUMN",
          "DROP PARTITION");

  Rewrite rewrite(Table table, Ddl.Alter statement) {
    statement.commands().forEach(ColumnChanges::requireSupported);
    confinement.check(statement);
    List<String> keys = new ArrayList<>(Distributions.keyColumns(table));
    for (AlterCommand command : statement.commands()) {
      if (command instanceof AlterCommand.DropColumn drop
          && keys.contains(drop.column().dotted())) {
        throw distributionColumn(drop.column().dotted(), "dropped");
      } else if (command instanceof AlterCommand.RenameColumn rename
          && keys.contains(rename.from().dotted())) {
        keys.set(keys.indexOf(rename.from().dotted()), rename.to().dotted());
      } else if (command instanceof AlterCommand.DropPartition
          || table.distribution() instanceof Distribution.Broadcast) {
        // Old rows get a new column's default when each copy reads or merges them.
        confinement.checkDeterministic(command, "so it cannot be used here; write a constant");
      }
    }
    String commands = DdlPrinter.FOR_CLICKHOUSE.commands(statement.commands());
    List<RowCheck> checks = new ArrayList<>();
    TableShape shape = scratch.alter(table, commands);
    for (TableColumn after : shape.columns()) {
      table.columns().stream()
          .filter(
              before -> before.name().equals(after.name()) && !before.type().equals(after.type()))
          .forEach(before -> checks.add(lossCheck(table, before, after.type())));
    }
    Distribution distribution =
        table.distribution() instanceof Distribution.Hash(_, int buckets)
            ? new Distribution.Hash(keys, buckets)
            : table.distribution();
    return new Rewrite(commands, shape, distribution, checks);
  }

  private static void requireSupported(AlterCommand command) {
    if (command instanceof AlterCommand.Opaque) {
      throw command
          .span()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "ALTER TABLE %s is not supported; it takes %s, DELETE and UPDATE"
                  .formatted(command.action(), String.join(", ", COMMANDS)));
    }
    command
        .find(TableElement.Attribute.class)
        .filter(attribute -> attribute.kind() == TableElement.Attribute.Kind.SETTINGS)
        .forEach(
            settings -> {
              throw settings
                  .span()
                  .error(
                      ErrorCode.NOT_IMPLEMENTED,
                      "ALTER TABLE takes no SETTINGS; it always returns when it is done");
            });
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
      return RowCheck.computing("0");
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
