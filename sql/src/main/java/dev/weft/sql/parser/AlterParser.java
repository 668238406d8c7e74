package dev.weft.sql.parser;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Expression.Name;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.TableElement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Parses ALTER TABLE, from after the table's name. */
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
      return new MutationParser(grammar).ofTable(verb, table, cursor.previous().is("UPDATE"));
    }
    if (cursor.accept("RENAME", "TO") || (cursor.inMySql() && cursor.accept("RENAME", "AS"))) {
      Name wanted = grammar.qualifiedName();
      return new Ddl.Rename(
          cursor.from(verb), List.of(new Ddl.Renaming(cursor.from(table.span()), table, wanted)));
    }
    List<AlterCommand> commands =
        cursor
            .commaSeparated(
                () -> cursor.at("(") ? grammar.parenthesized(this::commands) : commands())
            .stream()
            .flatMap(List::stream)
            .toList();
    return new Ddl.Alter(cursor.from(verb), table, commands);
  }

  private List<AlterCommand> commands() {
    Token first = cursor.peek();
    List<AlterCommand> ofMySql =
        cursor.inMySql() ? new MySqlAlterParser(grammar).commands() : List.of();
    if (!ofMySql.isEmpty()) {
      return ofMySql;
    }
    if (acceptOnColumn("ADD", OBJECTS)
        || cursor.accept("MODIFY", "COLUMN")
        || (cursor.inMySql() && acceptOnColumn("MODIFY", PROPERTIES))) {
      boolean lenient =
          first.is("ADD") ? cursor.accept("IF", "NOT", "EXISTS") : cursor.accept("IF", "EXISTS");
      if (cursor.inMySql()) {
        return new MySqlAlterParser(grammar).declare(first.is("ADD"), lenient);
      }
      TableElement.Column column = new ColumnParser(grammar).column();
      return List.of(
          new AlterCommand.Declare(cursor.from(first), first.is("ADD"), lenient, column));
    }
    return List.of(command(first));
  }

  private AlterCommand command(Token first) {
    if (acceptOnColumn("DROP", OBJECTS)) {
      boolean ifPresent = cursor.accept("IF", "EXISTS");
      Name column = grammar.qualifiedName();
      return new AlterCommand.DropColumn(cursor.from(first), ifPresent, column);
    }
    if (cursor.accept("RENAME", "COLUMN")) {
      boolean ifPresent = cursor.accept("IF", "EXISTS");
      Name from = grammar.qualifiedName();
      cursor.expect("TO");
      Name to = grammar.qualifiedName();
      return new AlterCommand.RenameColumn(cursor.from(first), ifPresent, from, to);
    }
    if (cursor.accept("COMMENT", "COLUMN")) {
      cursor.accept("IF", "EXISTS");
      var _ = grammar.qualifiedName();
      var _ = grammar.string();
      return new AlterCommand.CommentColumn(cursor.from(first));
    }
    if (cursor.accept("DROP", "PARTITION")) {
      AlterCommand.Partition partition = partition();
      return new AlterCommand.DropPartition(cursor.from(first), partition);
    }
    // An attached server may know forms that the grammar does not.
    int start = cursor.mark();
    try {
      AlterCommand known = ofTable(first);
      if (known != null
          && (cursor.peek().endsStatement()
              || cursor.at(")")
              || cursor.at(",")
              || Keywords.atSettings(cursor, 0))) {
        return known;
      }
    } catch (WeftException unknown) {
      if (unknown.code() != ErrorCode.SYNTAX_ERROR) {
        throw unknown;
      }
    }
    cursor.reset(start);
    return opaque(first);
  }

  private @Nullable AlterCommand ofTable(Token first) {
    String action = first.keyword() + " " + cursor.peek(1).keyword();
    cursor.next();
    List<Node> parts = new ArrayList<>();
    switch (action) {
      case "MODIFY SETTING", "RESET SETTING" -> {
        return settings(first);
      }
      case "REPLACE PARTITION",
          "ATTACH PARTITION",
          "MOVE PARTITION",
          "DETACH PARTITION",
          "DROP DETACHED" -> {
        return movePartition(first, action);
      }
      case "ADD INDEX" -> {
        parts.add(new TableParser(grammar).index(cursor.peek()));
        if (!cursor.accept("FIRST") && cursor.accept("AFTER")) {
          cursor.name();
        }
      }
      case "ADD PROJECTION" -> parts.add(new TableParser(grammar).projection(cursor.peek()));
      case "ADD CONSTRAINT" -> {
        cursor.next();
        cursor.accept("IF", "NOT", "EXISTS");
        cursor.name();
        if (!cursor.accept("ASSUME")) {
          cursor.expect("CHECK");
        }
        parts.add(grammar.expression());
      }
      case "MODIFY TTL", "MODIFY ORDER", "MODIFY SAMPLE", "MODIFY COMMENT" ->
          parts.addAll(Optional.ofNullable(new TableParser(grammar).clause()).stream().toList());
      case "REMOVE TTL", "MATERIALIZE TTL" -> cursor.next();
      case "REMOVE SAMPLE" -> cursor.expect("SAMPLE", "BY");
      case "APPLY DELETED" -> cursor.expect("DELETED", "MASK");
      case "DROP INDEX",
          "DROP PROJECTION",
          "DROP CONSTRAINT",
          "MATERIALIZE INDEX",
          "MATERIALIZE PROJECTION",
          "MATERIALIZE COLUMN",
          "CLEAR INDEX",
          "CLEAR PROJECTION",
          "CLEAR COLUMN" -> {
        cursor.next();
        cursor.accept("IF", "EXISTS");
        parts.add(grammar.qualifiedName());
      }
      case "ADD STATISTICS",
          "MODIFY STATISTICS",
          "DROP STATISTICS",
          "CLEAR STATISTICS",
          "MATERIALIZE STATISTICS" -> {
        cursor.next();
        var _ = cursor.accept("IF", "NOT", "EXISTS") || cursor.accept("IF", "EXISTS");
        parts.addAll(untilNextCommand(grammar::qualifiedName));
        if (cursor.accept("TYPE")) {
          parts.addAll(untilNextCommand(grammar::simpleName));
        }
      }
      default -> {
        return null;
      }
    }
    if (cursor.accept("IN", "PARTITION")) {
      parts.add(partition());
    }
    return new AlterCommand.Other(cursor.from(first), action, parts);
  }

  private AlterCommand settings(Token first) {
    cursor.next();
    List<Expression.Setting> changed =
        first.is("MODIFY") ? untilNextCommand(grammar::setting) : List.of();
    List<String> reset = first.is("RESET") ? untilNextCommand(cursor::name) : List.of();
    return new AlterCommand.Settings(cursor.from(first), changed, reset);
  }

  private AlterCommand movePartition(Token first, String action) {
    cursor.accept("DETACHED");
    cursor.expect("PARTITION");
    AlterCommand.Partition partition = partition();
    if (first.is("MOVE")) {
      cursor.expect("TO", "TABLE");
    } else if (first.is("REPLACE")) {
      cursor.expect("FROM");
    }
    Name other =
        first.is("MOVE") || first.is("REPLACE") || (first.is("ATTACH") && cursor.accept("FROM"))
            ? grammar.qualifiedName()
            : null;
    return new AlterCommand.MovePartition(cursor.from(first), action, partition, other);
  }

  AlterCommand.Partition partition() {
    Token first = cursor.peek();
    boolean byId = cursor.at("ID") && cursor.peek(1).isString() && cursor.accept("ID");
    Expression value = byId ? grammar.string() : cursor.accept("ALL") ? null : grammar.expression();
    return new AlterCommand.Partition(cursor.from(first), value, byId);
  }

  private <T> List<T> untilNextCommand(Supplier<T> parser) {
    List<T> items = new ArrayList<>();
    do {
      items.add(parser.get());
    } while (!atNextCommand() && cursor.accept(","));
    return items;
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
