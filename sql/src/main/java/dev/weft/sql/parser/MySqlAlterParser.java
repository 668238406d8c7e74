package dev.weft.sql.parser;

import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.mysql.MySqlChange;
import dev.weft.sql.mysql.TableKey;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.TableElement;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Parses the commands of ALTER TABLE as MySQL writes them. One may become several. */
final class MySqlAlterParser {
  private static final Set<String> KEYS =
      Set.of(
          "CONSTRAINT",
          "PRIMARY",
          "UNIQUE",
          "KEY",
          "INDEX",
          "FULLTEXT",
          "SPATIAL",
          "FOREIGN",
          "CHECK");

  private final Grammar grammar;
  private final TokenCursor cursor;
  private final MySqlKeyParser keys;
  private final Token first;

  MySqlAlterParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
    this.keys = new MySqlKeyParser(grammar);
    this.first = cursor.peek();
  }

  /** None, with nothing taken, for a command that ClickHouse has too. */
  List<AlterCommand> commands() {
    int start = cursor.mark();
    List<AlterCommand> commands =
        switch (first.keyword()) {
          case "ADD" -> cursor.peek(1).isAmong(KEYS) ? add() : List.of();
          case "DROP" -> drop();
          case "CHANGE" -> change();
          case "ALTER" -> columnDefault();
          case "RENAME" -> renameKey();
          // Weft has no index whose upkeep could be put off.
          case "DISABLE", "ENABLE" ->
              cursor.accept(first.keyword(), "KEYS")
                  ? of("KEYS", new MySqlChange.Options(null, false, 0))
                  : List.of();
          case "COMMENT" -> cursor.peek(1).is("COLUMN") ? List.of() : comment();
          default -> options();
        };
    if (commands.isEmpty()) {
      cursor.reset(start);
    }
    return commands;
  }

  /** Takes a column's declaration, with the keys that it holds. */
  List<AlterCommand> declare(boolean adds, boolean lenient) {
    TableElement.Column written = new ColumnParser(grammar, keys).column();
    List<TableKey> own = MySqlTables.keysOf(written, false);
    keys.keys.addAll(own);
    TableElement.Column column =
        MySqlColumns.translate(MySqlTables.withoutKey(written), !own.isEmpty(), true);
    return Stream.concat(
            Stream.of(new AlterCommand.Declare(cursor.from(first), adds, lenient, column)),
            gathered().stream())
        .toList();
  }

  private List<AlterCommand> add() {
    cursor.next();
    boolean ofClickHouse =
        cursor.at("INDEX")
            ? new TableParser(grammar).hasIndexType()
            : cursor.at("CONSTRAINT")
                && (cursor.peek(2).is("CHECK") || cursor.at("CONSTRAINT", "IF"));
    return !ofClickHouse && keys.element(_ -> true) ? gathered() : List.of();
  }

  private List<AlterCommand> gathered() {
    return Stream.concat(
            keys.keys.stream()
                .flatMap(key -> of("ADD KEY", new MySqlChange.AddKey(key, false)).stream()),
            keys.checks.stream()
                .flatMap(check -> of("ADD CHECK", new MySqlChange.AddCheck(check)).stream()))
        .toList();
  }

  private List<AlterCommand> drop() {
    cursor.next();
    if (cursor.accept("PRIMARY", "KEY")) {
      return of("DROP KEY", new MySqlChange.Drop(TableKey.PRIMARY_NAME, false, false));
    }
    boolean foreign = cursor.accept("FOREIGN", "KEY");
    if (!foreign && !cursor.acceptAny("KEY", "CHECK")) {
      return List.of();
    }
    boolean ifPresent = cursor.accept("IF", "EXISTS");
    return of("DROP KEY", new MySqlChange.Drop(cursor.name(), foreign, ifPresent));
  }

  private List<AlterCommand> change() {
    cursor.next();
    cursor.accept("COLUMN");
    Expression.Name old = grammar.simpleName();
    List<AlterCommand> declared = declare(false, false);
    Expression.Name wanted = ((AlterCommand.Declare) declared.getFirst()).column().name();
    return old.last().equals(wanted.last())
        ? declared
        : Stream.concat(
                Stream.of(new AlterCommand.RenameColumn(cursor.from(first), false, old, wanted)),
                declared.stream())
            .toList();
  }

  private List<AlterCommand> columnDefault() {
    cursor.next();
    cursor.accept("COLUMN");
    String column = cursor.name();
    boolean sets = cursor.accept("SET", "DEFAULT");
    return sets || cursor.accept("DROP", "DEFAULT")
        ? of(
            "ALTER COLUMN",
            new MySqlChange.SetDefault(
                column, sets ? MySqlExpressions.kept(grammar.expression()) : ""))
        : List.of();
  }

  private List<AlterCommand> renameKey() {
    if (!cursor.accept("RENAME", "INDEX") && !cursor.accept("RENAME", "KEY")) {
      return List.of();
    }
    String from = cursor.name();
    cursor.expect("TO");
    return of("RENAME KEY", new MySqlChange.RenameKey(from, cursor.name()));
  }

  private List<AlterCommand> comment() {
    cursor.next();
    cursor.accept("=");
    String command =
        "MODIFY COMMENT " + SqlPrinter.string(cursor.string("a string"), Dialect.CLICKHOUSE);
    return List.of(
        new AlterCommand.Other(Span.of(command, Dialect.CLICKHOUSE), "MODIFY COMMENT", List.of()));
  }

  private List<AlterCommand> options() {
    boolean converts = cursor.accept("CONVERT", "TO");
    MySqlOptions options = new MySqlOptions(grammar);
    options.take();
    return options.any()
        ? of(
            "OPTIONS",
            new MySqlChange.Options(options.collation(), converts, options.autoIncrement()))
        : List.of();
  }

  private List<AlterCommand> of(String action, MySqlChange change) {
    return List.of(new AlterCommand.OfMySql(cursor.from(first), action, change));
  }
}
