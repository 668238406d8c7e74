package dev.weft.master.attached;

import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.sql.mysql.MySqlColumn;
import dev.weft.sql.mysql.MySqlTable;
import dev.weft.sql.mysql.MySqlType;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.TableDefinition;
import dev.weft.sql.tree.TableElement;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Refuses what MySQL's DDL may declare, and an attached server's table cannot keep. Its text
 * columns are ClickHouse's String.
 */
final class MySqlRefusals {
  private static final Set<MySqlType.Name> OWN_TYPES =
      Set.of(MySqlType.Name.TIME, MySqlType.Name.SET, MySqlType.Name.BIT);

  private MySqlRefusals() {}

  static void check(Ddl statement) {
    statement
        .find(AlterCommand.OfMySql.class)
        .forEach(command -> refuseIf(true, command, "MySQL's ALTER TABLE ... " + command.action()));
    if (statement instanceof Ddl.CreateDatabase create) {
      check(create.collation(), create);
    }
    statement
        .find(TableDefinition.class)
        .forEach(
            definition -> {
              MySqlTable table = Objects.requireNonNullElse(definition.mySql(), MySqlTable.NONE);
              check(table.collation(), definition);
              refuseIf(
                  table.primaryKey().isPresent(),
                  definition,
                  "A PRIMARY KEY that is unique, as it is without ENGINE = MergeTree,");
              refuseIf(
                  table.keys().stream().anyMatch(key -> key.unique() || key.reference() != null),
                  definition,
                  "A UNIQUE or FOREIGN KEY");
              refuseIf(!table.checks().isEmpty(), definition, "MySQL's CHECK");
            });
    statement
        .find(TableElement.Column.class)
        .forEach(
            column -> {
              MySqlColumn declared = column.mySql();
              if (declared != null) {
                check(declared.type().collation(), column);
                refuseIf(
                    OWN_TYPES.contains(declared.type().name()),
                    column,
                    "The type " + declared.type().name());
                refuseIf(declared.autoIncrement(), column, "AUTO_INCREMENT");
                refuseIf(declared.onUpdateNow(), column, "ON UPDATE");
                refuseIf(
                    !declared.defaultExpression().isEmpty() || !declared.generated().isEmpty(),
                    column,
                    "A column's expression in MySQL's dialect");
              }
            });
  }

  private static void check(@Nullable Collation collation, Node where) {
    if (collation != null) {
      refuseIf(collation.folds(), where, "The collation " + collation.sql());
    }
  }

  private static void refuseIf(boolean declared, Node where, String what) {
    if (declared) {
      throw where
          .span()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              what + " is not supported on an attached cluster, whose tables are ClickHouse's");
    }
  }
}
