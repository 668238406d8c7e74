package dev.weft.sql.parser;

import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Expression.Name;
import dev.weft.sql.tree.TableElement;
import java.util.List;
import java.util.Set;

/** Parses ALTER TABLE, DELETE and UPDATE, from after the table's name. */
final class AlterParser {

  /**
   * What else ADD and DROP take, in ClickHouse or MySQL. A column of such a name needs quotes, or
   * the word COLUMN.
   */
  private static final Set<String> OBJECTS =
      Set.of(
          "CHECK",
          "CONSTRAINT",
          "DETACHED",
          "FOREIGN",
          "FULLTEXT",
          "INDEX",
          "KEY",
          "PART",
          "PARTITION",
          "PRIMARY",
          "PROJECTION",
          "SPATIAL",
          "STATISTICS",
          "UNIQUE");

  /** What else MODIFY takes. */
  private static final Set<String> PROPERTIES =
      Set.of(
          "COMMENT",
          "CONSTRAINT",
          "DEFINER",
          "ORDER",
          "QUERY",
          "REFRESH",
          "SAMPLE",
          "SETTING",
          "SQL",
          "STATISTICS",
          "TTL");

  /**
   * The words that start a command. After any other, a comma goes on with the command before it.
   */
  private static final Set<String> VERBS =
      Set.of(
          "ADD",
          "ALTER",
          "APPLY",
          "ATTACH",
          "CLEAR",
          "COMMENT",
          "DELETE",
          "DETACH",
          "DROP",
          "FETCH",
          "FORGET",
          "FREEZE",
          "MATERIALIZE",
          "MODIFY",
          "MOVE",
          "REMOVE",
          "RENAME",
          "REPLACE",
          "RESET",
          "REWRITE",
          "UNFREEZE",
          "UNLOCK",
          "UPDATE");

  private final Grammar grammar;
  private final TokenCursor cursor;

  AlterParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  Ddl alter(Token verb, Name table) {
    if (cursor.accept("ACCEPT", "LOSS")) {
      return new Ddl.AcceptLoss(cursor.from(verb), table);
    }
    if (cursor.acceptAny("DELETE", "UPDATE")) {
      return mutation(verb, table, cursor.previous().is("UPDATE"));
    }
    if (cursor.accept("RENAME", "TO")) {
      Name wanted = grammar.qualifiedName();
      return new Ddl.Rename(
          cursor.from(verb), List.of(new Ddl.Renaming(cursor.from(table.span()), table, wanted)));
    }
    List<AlterCommand> commands =
        cursor.commaSeparated(
            () -> cursor.at("(") ? grammar.parenthesized(this::command) : command());
    return new Ddl.Alter(cursor.from(verb), table, commands);
  }

  Ddl mutation(Token verb, Name table, boolean updates) {
    List<Ddl.ColumnValue> assignments =
        updates ? cursor.commaSeparated(this::assignment) : List.of();
    if (!updates
        && !cursor.at("WHERE")
        && !cursor.at("IN", "PARTITION")
        && !cursor.peek().endsStatement()) {
      throw cursor.unexpected("WHERE");
    }
    Expression where = cursor.accept("WHERE") ? grammar.expression() : null;
    return new Ddl.Mutation(cursor.from(verb), table, assignments, where, verb.is("ALTER"));
  }

  private Ddl.ColumnValue assignment() {
    if (!cursor.peek().isName() || !cursor.peek(1).is("=")) {
      throw cursor.unexpected("column = value");
    }
    Token column = cursor.next();
    cursor.next();
    Expression value = grammar.expression();
    return new Ddl.ColumnValue(cursor.from(column), column.text(), value);
  }

  private AlterCommand command() {
    Token first = cursor.peek();
    if (acceptOnColumn("ADD", OBJECTS)
        || cursor.accept("MODIFY", "COLUMN")
        || (cursor.inMySql() && acceptOnColumn("MODIFY", PROPERTIES))) {
      boolean lenient =
          first.is("ADD") ? cursor.accept("IF", "NOT", "EXISTS") : cursor.accept("IF", "EXISTS");
      TableElement.Column column = new ColumnParser(grammar).column();
      return new AlterCommand.Declare(
          cursor.from(first),
          first.is("ADD"),
          lenient,
          cursor.inMySql() ? MySqlColumns.translate(column, false, false).orElse(column) : column);
    }
    if (acceptOnColumn("DROP", OBJECTS)) {
      boolean ifPresent = cursor.accept("IF", "EXISTS");
      Name column = grammar.qualifiedName();
      return new AlterCommand.DropColumn(cursor.from(first), ifPresent, column);
    }
    if (cursor.accept("RENAME", "COLUMN")) {
      cursor.accept("IF", "EXISTS");
      Name from = grammar.qualifiedName();
      cursor.expect("TO");
      Name to = grammar.qualifiedName();
      return new AlterCommand.RenameColumn(cursor.from(first), from, to);
    }
    if (cursor.accept("COMMENT", "COLUMN")) {
      cursor.accept("IF", "EXISTS");
      var _ = grammar.qualifiedName();
      var _ = grammar.string();
      return new AlterCommand.CommentColumn(cursor.from(first));
    }
    if (cursor.accept("DROP", "PARTITION")) {
      Expression partition =
          cursor.accept("ALL")
              ? null
              : cursor.at("ID") && cursor.peek(1).isString() && cursor.accept("ID")
                  ? grammar.string()
                  : grammar.expression();
      return new AlterCommand.DropPartition(cursor.from(first), partition);
    }
    return opaque(first);
  }

  /** Takes a verb that is about a column. MySQL lets it leave out the word COLUMN. */
  private boolean acceptOnColumn(String verb, Set<String> others) {
    return cursor.accept(verb, "COLUMN")
        || (cursor.peek(1).isName() && !cursor.peek(1).isAmong(others) && cursor.accept(verb));
  }

  private AlterCommand opaque(Token first) {
    if (first.kind() != Token.Kind.WORD) {
      throw cursor.unexpected("a command, such as ADD COLUMN");
    }
    String action =
        (cursor.next().keyword()
                + " "
                + (cursor.peek().kind() == Token.Kind.WORD ? cursor.peek().keyword() : ""))
            .strip();
    while (!cursor.peek().endsStatement() && !cursor.at(")") && !atNextCommand()) {
      action =
          first.is("MOVE") && (cursor.at("TO", "DISK") || cursor.at("TO", "VOLUME"))
              ? "MOVE TO DISK"
              : action;
      cursor.skip();
    }
    return new AlterCommand.Opaque(cursor.from(first), action);
  }

  private boolean atNextCommand() {
    return cursor.at(",")
        && (cursor.peek(1).isAmong(VERBS)
            ? !cursor.peek(2).is("=")
            : cursor.peek(1).is("(") && cursor.peek(2).isAmong(VERBS));
  }
}
