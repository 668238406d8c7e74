package dev.weft.sql.printer;

import dev.weft.sql.Dialect;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import dev.weft.sql.tree.TableElement;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Prints table definitions and the commands of ALTER TABLE. These are put together from their
 * parts, since the tree may have other parts than the text: MySQL's forms are translated, and
 * Weft's own settings are taken out.
 */
public record DdlPrinter(Dialect dialect) {
  public static final DdlPrinter FOR_CLICKHOUSE = new DdlPrinter(Dialect.CLICKHOUSE);

  /** The words of a CREATE TABLE before the name. */
  public static String verb(Ddl.CreateTable statement) {
    return switch (statement.onConflict()) {
      case FAIL -> "CREATE TABLE";
      case KEEP -> "CREATE TABLE IF NOT EXISTS";
      case REPLACE -> "CREATE OR REPLACE TABLE";
    };
  }

  /** A CREATE TABLE without its query, with another text for its name and another definition. */
  public String create(Ddl.CreateTable statement, String name, TableDefinition definition) {
    return verb(statement)
        + " "
        + name
        + (statement.model() == null ? " " : " AS " + written(statement.model()) + " ")
        + print(definition);
  }

  public String print(TableDefinition definition) {
    Stream<String> elements =
        definition.elements().isEmpty()
            ? Stream.empty()
            : Stream.of("(" + print(definition.elements()) + ")");
    return Stream.concat(elements, definition.clauses().stream().map(this::print))
        .collect(Collectors.joining(" "));
  }

  public String print(List<? extends TableElement> elements) {
    return elements.stream().map(this::print).collect(Collectors.joining(", "));
  }

  public String print(TableElement element) {
    return element instanceof TableElement.Column column
        ? written(column.name()) + " " + declaration(column)
        : written(element);
  }

  /** What follows a column's name. */
  public String declaration(TableElement.Column column) {
    return Stream.<Node>concat(Stream.ofNullable(column.type()), column.attributes().stream())
        .map(this::written)
        .collect(Collectors.joining(" "));
  }

  public String print(TableClause clause) {
    return clause instanceof TableClause.Settings(_, List<Expression.Setting> settings)
        ? settings.stream().map(this::written).collect(Collectors.joining(", ", "SETTINGS ", ""))
        : written(clause);
  }

  /** As they follow {@code ALTER TABLE name}. */
  public String commands(List<AlterCommand> commands) {
    return commands.stream().map(this::print).collect(Collectors.joining(", "));
  }

  private String print(AlterCommand command) {
    return switch (command) {
      case AlterCommand.Declare(_, boolean adds, boolean lenient, TableElement.Column column) ->
          command.action()
              + (!lenient ? " " : adds ? " IF NOT EXISTS " : " IF EXISTS ")
              + print(column);
      case AlterCommand.DropColumn(_, boolean ifPresent, Expression.Name column) ->
          command.action() + (ifPresent ? " IF EXISTS " : " ") + written(column);
      case AlterCommand.RenameColumn(
              _,
              boolean ifPresent,
              Expression.Name from,
              Expression.Name to) ->
          command.action()
              + (ifPresent ? " IF EXISTS " : " ")
              + written(from)
              + " TO "
              + written(to);
      case AlterCommand.CommentColumn _,
          AlterCommand.OfMySql _,
          AlterCommand.DropPartition _,
          AlterCommand.MovePartition _,
          AlterCommand.Settings _,
          AlterCommand.Other _,
          AlterCommand.Opaque _ ->
          written(command);
    };
  }

  private String written(Node node) {
    return new SqlPrinter(dialect).print(node.span());
  }
}
