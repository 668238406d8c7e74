package dev.weft.initiator.watch;

import dev.weft.block.type.SqlText;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Statement;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Says which rows a statement drops, for the log. It names objects, and repeats no value of the
 * statement.
 */
final class Destruction {
  private Destruction() {}

  /** Empty if it drops none. */
  static String of(Statement statement, String database) {
    if (!(statement instanceof Statement.Definition definition)) {
      return "";
    }
    return switch (definition.ddl()) {
      case Ddl.Drop drop when drop.kind() == Ddl.ObjectKind.DATABASE ->
          "DROP DATABASE " + SqlText.identifier(drop.names().getFirst().last());
      case Ddl.Drop drop when drop.kind() == Ddl.ObjectKind.TABLE ->
          drop.names().stream()
              .map(table -> name(table, database))
              .collect(Collectors.joining(", ", "DROP TABLE ", ""));
      case Ddl.Truncate truncate -> "TRUNCATE TABLE " + name(truncate.table(), database);
      case Ddl.CreateTable create when create.onConflict() == Ddl.OnConflict.REPLACE ->
          "REPLACE TABLE " + name(create.name(), database);
      case Ddl.Mutation mutation when mutation.assignments().isEmpty() ->
          Stream.concat(
                  Stream.of(mutation.table()),
                  mutation.alsoFrom().stream()
                      .flatMap(alias -> mutation.sources().getFirst().item(alias).stream())
                      .map(item -> (Expression.Name) item.source()))
              .map(table -> name(table, database))
              .collect(Collectors.joining(", ", "DELETE FROM ", ""));
      case Ddl.Alter alter ->
          alter.commands().stream()
              .map(AlterCommand::action)
              .filter(
                  action ->
                      action.matches(
                          "(DROP|CLEAR|REPLACE)( DETACHED)? (COLUMN|PART|PARTITION)|MODIFY TTL"))
              .distinct()
              .map(action -> action + " of " + name(alter.table(), database))
              .collect(Collectors.joining(", "));
      case Ddl.AcceptLoss loss -> "ACCEPT LOSS of " + name(loss.table(), database);
      case Ddl.ChangeNode change when change.forced() ->
          "SYSTEM REMOVE NODE " + SqlText.string(change.node()) + " FORCE";
      case Ddl.EmptyTrash _ -> "SYSTEM EMPTY TRASH";
      default -> "";
    };
  }

  private static String name(Expression.Name table, String database) {
    return SqlText.qualified(table.databaseOr(database), table.last());
  }
}
