package dev.weft.catalog.mysql;

import static java.util.Objects.requireNonNull;

import dev.weft.block.collation.Collation;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.TableText;
import dev.weft.sql.Dialect;
import dev.weft.sql.lexer.Lexer;
import dev.weft.sql.mysql.MySqlColumn;
import dev.weft.sql.mysql.MySqlType;
import dev.weft.sql.mysql.TableKey;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.DdlPrinter;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import dev.weft.sql.tree.TableElement;
import dev.weft.sql.tree.TableElement.Attribute;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * CREATE TABLE in MySQL's layout and types, which tools read by the line, and which makes the same
 * table again. Of a table that MySQL's DDL made, MySQL can run it too: what only Weft knows stands
 * in a comment. A column of one of ClickHouse's types may have its declaration in ENGINE_ATTRIBUTE.
 */
public final class MySqlCreateText {
  private MySqlCreateText() {}

  /** What follows the name. */
  public static String definition(Table table) {
    TableDefinition definition = Parser.definition(table.definition());
    List<TableElement.Column> declarations = definition.columns();
    List<String> lines = new ArrayList<>();
    table
        .columns()
        .forEach(column -> lines.add(column(table, column, declarations.get(lines.size()))));
    List<TableKey> keys = ListedKeys.of(table);
    keys.stream().map(MySqlCreateText::key).forEach(lines::add);
    table
        .mySql()
        .checks()
        .forEach(
            check ->
                lines.add(
                    "CONSTRAINT " + name(check.name()) + " CHECK (" + check.condition() + ")"));
    definition.elements().stream()
        .skip(declarations.size())
        .map(new DdlPrinter(Dialect.MYSQL)::print)
        .forEach(lines::add);
    boolean primary = keys.stream().anyMatch(key -> key.kind() == TableKey.Kind.PRIMARY);
    List<TableClause> clauses =
        definition.clauses().stream()
            .filter(
                clause ->
                    !(primary
                        && clause instanceof TableClause.Key written
                        && written.kind() == TableClause.Key.Kind.PRIMARY))
            .toList();
    return "(\n  %s\n) %s"
        .formatted(
            String.join(",\n  ", lines),
            table.isOfMySql()
                ? options(table, definition, clauses)
                : printed(table, clauses.stream()));
  }

  /**
   * Columns that have no defaults, in parentheses. Each states its collation, and so the table's is
   * the database's.
   */
  public static String columns(List<TableColumn> columns) {
    return columns.stream()
        .map(
            column ->
                column(column, column.mySql() == null ? null : Collation.BINARY, "")
                    + (column.mySql() != null || ListedTypes.isExact(column.type())
                        ? ""
                        : " ENGINE_ATTRIBUTE " + string(column.type().sql())))
        .collect(Collectors.joining(", ", "(", ") ENGINE=InnoDB"));
  }

  /** An engine of ClickHouse's is named where that gives the keys and constraints their meaning. */
  private static String options(
      Table table, TableDefinition definition, List<TableClause> clauses) {
    boolean ownEngine =
        table.mySql().primaryKey().isEmpty()
            && (!table.engine().equals("MergeTree")
                || definition.key(TableClause.Key.Kind.PRIMARY).isPresent()
                || definition.find(TableElement.Constraint.class).findAny().isPresent());
    Collation collation = requireNonNull(table.mySql().collation());
    String options =
        (table.mySql().autoIncrement() > 1
                ? "AUTO_INCREMENT=" + table.mySql().autoIncrement() + " "
                : "")
            + "DEFAULT CHARSET="
            + collation.characterSet().sql()
            + " COLLATE="
            + collation.sql();
    if (ownEngine) {
      return options + " " + printed(table, clauses.stream());
    }
    return "ENGINE=InnoDB "
        + options
        + definition
            .clause(TableClause.Comment.class)
            .map(comment -> " COMMENT=" + string(comment.text()))
            .orElse("")
        + onlyForWeft(
            printed(
                table,
                clauses.stream()
                    .filter(
                        clause ->
                            !(clause instanceof TableClause.Engine
                                || clause instanceof TableClause.Comment))));
  }

  private static String printed(Table table, Stream<TableClause> clauses) {
    return clauses
        .map(clause -> TableText.printed(table, clause, Dialect.MYSQL))
        .collect(Collectors.joining(" "));
  }

  /** A text that would end the comment stands outside one. */
  private static String onlyForWeft(String sql) {
    return sql.isEmpty()
        ? ""
        : sql.contains("*/") ? " " + sql : " /*!" + Lexer.OWN_VERSION + " " + sql + " */";
  }

  private static String column(Table table, TableColumn column, TableElement.Column declaration) {
    MySqlColumn declared = column.mySql();
    Optional<ColumnDefault> initial =
        ColumnDefault.of(column)
            .filter(found -> declared != null || found.kind() != ColumnDefault.Kind.EXPRESSION);
    String known =
        column(column, table.mySql().collation(), initial.map(ColumnDefault::sql).orElse(""));
    List<Attribute> others =
        declaration.attributes().stream()
            .filter(
                attribute ->
                    attribute.kind() != Attribute.Kind.COMMENT
                        && (attribute.kind() != Attribute.Kind.DEFAULT || initial.isEmpty()))
            .toList();
    if (declared != null) {
      return known
          + onlyForWeft(
              others.stream()
                  .map(attribute -> new SqlPrinter(Dialect.MYSQL).print(attribute.span()))
                  .collect(Collectors.joining(" ")));
    }
    return known
        + (ListedTypes.isExact(column.type()) && others.isEmpty()
            ? ""
            : " ENGINE_ATTRIBUTE " + string(DdlPrinter.FOR_CLICKHOUSE.declaration(declaration)));
  }

  /**
   * A column's name and all that MySQL can say of it.
   *
   * @param usual the collation that goes without saying
   * @param initial what follows DEFAULT, or empty
   */
  public static String column(TableColumn column, @Nullable Collation usual, String initial) {
    MySqlType type = ListedTypes.of(column);
    MySqlColumn declared = column.mySql();
    Collation collation = type.collation();
    StringBuilder text = new StringBuilder(name(column.name())).append(' ').append(type.sql());
    if (usual != null
        && collation != null
        && collation != usual
        && type.name().isText()
        && type.name() != MySqlType.Name.JSON) {
      text.append(" CHARACTER SET ")
          .append(collation.characterSet().sql())
          .append(" COLLATE ")
          .append(collation.sql());
    }
    if (declared != null && !declared.generated().isEmpty()) {
      text.append(" GENERATED ALWAYS AS (")
          .append(declared.generated())
          .append(declared.virtual() ? ") VIRTUAL" : ") STORED");
    }
    text.append(
        !column.type().allowsNull()
            ? " NOT NULL"
            : type.name() == MySqlType.Name.TIMESTAMP ? " NULL" : "");
    boolean nullByDefault =
        declared != null
            && declared.generated().isEmpty()
            && column.type().allowsNull()
            && column.kind() == TableColumn.Kind.ORDINARY;
    text.append(!initial.isEmpty() ? " DEFAULT " + initial : nullByDefault ? " DEFAULT NULL" : "");
    text.append(
        declared != null && declared.onUpdateNow()
            ? " ON UPDATE " + ColumnDefault.now(type.fractionDigits())
            : "");
    text.append(declared != null && declared.autoIncrement() ? " AUTO_INCREMENT" : "");
    return text.append(column.comment().isEmpty() ? "" : " COMMENT " + string(column.comment()))
        .toString();
  }

  private static String key(TableKey key) {
    String parts =
        key.parts().stream()
            .map(
                part -> name(part.column()) + (part.prefix() == 0 ? "" : "(" + part.prefix() + ")"))
            .collect(Collectors.joining(",", " (", ")"));
    return switch (key.kind()) {
      case PRIMARY -> "PRIMARY KEY" + parts;
      case UNIQUE, FULLTEXT -> key.kind() + " KEY " + name(key.name()) + parts;
      case INDEX -> "KEY " + name(key.name()) + parts;
      case FOREIGN ->
          "CONSTRAINT "
              + name(key.name())
              + " FOREIGN KEY"
              + parts
              + reference(requireNonNull(key.reference()));
    };
  }

  private static String reference(TableKey.Reference reference) {
    return " REFERENCES "
        + (reference.database().isEmpty() ? "" : name(reference.database()) + ".")
        + name(reference.table())
        + reference.columns().stream()
            .map(MySqlCreateText::name)
            .collect(Collectors.joining(", ", " (", ")"))
        + (reference.onDelete() == TableKey.Action.RESTRICT
            ? ""
            : " ON DELETE " + reference.onDelete().sql())
        + (reference.onUpdate() == TableKey.Action.RESTRICT
            ? ""
            : " ON UPDATE " + reference.onUpdate().sql());
  }

  private static String name(String name) {
    return SqlPrinter.name(name, Dialect.MYSQL);
  }

  private static String string(String text) {
    return SqlPrinter.string(text, Dialect.MYSQL);
  }
}
