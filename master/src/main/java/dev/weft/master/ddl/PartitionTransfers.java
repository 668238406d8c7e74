package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.TableChange;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Plans the commands that take a partition from one table to another. */
record PartitionTransfers(
    Catalog catalog, SessionState session, ScratchTables scratch, ExpressionChecker confinement) {
  /** Empty unless the statement is one such command. */
  Optional<MasterReply.ChangePlan> plan(Table table, Ddl.Alter statement) {
    if (!(statement.commands().size() == 1
        && statement.commands().getFirst() instanceof AlterCommand.MovePartition command)) {
      return Optional.empty();
    }
    confinement.check(statement);
    if (command.action().equals("REPLACE PARTITION") && command.partition().value() == null) {
      throw command
          .partition()
          .span()
          .error(ErrorCode.NOT_IMPLEMENTED, "REPLACE PARTITION takes one partition, and not ALL");
    }
    Table other = other(table, command);
    requireAlike(table, other);
    TableChange.Mutation dropping =
        Partitions.dropping(Partitions.checkedCondition(table, command.partition(), scratch));
    Rights rights = catalog.accounts().rights(session.login());
    if (command.action().equals("DROP DETACHED")) {
      rights.require(scope(other), Privilege.DELETE);
      return Optional.of(
          new MasterReply.ChangePlan(catalog.version(), other.id(), dropping, null, false, null));
    }
    boolean gives =
        command.action().equals("MOVE PARTITION") || command.action().equals("DETACH PARTITION");
    Table source = gives ? table : other;
    Table target = gives ? other : table;
    Table cleared =
        gives || command.other() == null
            ? source
            : command.action().equals("REPLACE PARTITION") ? target : null;
    rights.require(scope(source), Privilege.SELECT);
    rights.require(scope(target), Privilege.INSERT);
    if (cleared != null) {
      rights.require(scope(cleared), Privilege.DELETE);
    }
    return Optional.of(
        new MasterReply.ChangePlan(
            catalog.version(),
            table.id(),
            null,
            null,
            false,
            new MasterReply.ChangePlan.Transfer(
                source.id(), target.id(), dropping, cleared == null ? 0 : cleared.id())));
  }

  private Table other(Table table, AlterCommand.MovePartition command) {
    Catalog readable = catalog.readableBy(session.login());
    if (command.other() != null) {
      return ObjectName.of(command.other(), session.database()).table(readable).requireOwn();
    }
    ObjectName detached = table.detached();
    if (!detached.taken(readable)) {
      throw new WeftException(
          ErrorCode.UNKNOWN_TABLE,
          "%s has no detached partitions; they would be in the table %s"
              .formatted(table.shownName(), SqlText.identifier(detached.name())));
    }
    return detached.table(readable).requireOwn();
  }

  /** Their sorting keys and distributions may differ, since the rows are routed anew. */
  private static void requireAlike(Table one, Table other) {
    String fault =
        one.id() == other.id()
            ? "are one table"
            : !stored(one).equals(stored(other))
                ? "have different columns"
                : !key(one).equals(key(other)) ? "have different partition keys" : "";
    if (!fault.isEmpty()) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "No partition can pass between %s and %s, which %s"
              .formatted(one.shownName(), other.shownName(), fault));
    }
  }

  private static Map<String, Type> stored(Table table) {
    return table.columns().stream()
        .filter(
            column ->
                column.kind() != TableColumn.Kind.ALIAS
                    && column.kind() != TableColumn.Kind.EPHEMERAL)
        .collect(Collectors.toMap(TableColumn::name, TableColumn::type));
  }

  private static List<String> key(Table table) {
    return Partitions.key(table).stream().map(key -> SqlPrinter.sql(key.bare())).toList();
  }

  private static Scope scope(Table table) {
    return new Scope(table.database(), table.name());
  }
}
