package dev.weft.sql.parser;

import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.mysql.MySqlChange;
import dev.weft.sql.mysql.TableKey;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses what MySQL's CREATE makes besides tables: indexes, and the head of a view. */
final class MySqlObjects {
  private static final Set<String> PROGRAMS = Set.of("PROCEDURE", "TRIGGER", "EVENT");

  private final Grammar grammar;
  private final TokenCursor cursor;

  MySqlObjects(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  /**
   * Takes a view's algorithm and definer, and refuses a stored program. A view always reads with
   * the rights of whoever reads it, which gives nobody more.
   */
  void takeHead() {
    if (cursor.accept("ALGORITHM", "=")) {
      cursor.next();
    }
    boolean defined = cursor.accept("DEFINER", "=");
    while (defined
        && !cursor.peek().endsStatement()
        && !cursor.peek().isAmong(PROGRAMS)
        && Stream.of("SQL", "VIEW", "FUNCTION").noneMatch(cursor::at)) {
      cursor.next();
    }
    if (cursor.accept("SQL", "SECURITY")) {
      cursor.next();
    }
    // ClickHouse's function has AS after its name.
    if (cursor.peek().isAmong(PROGRAMS)
        || (cursor.at("FUNCTION") && (cursor.peek(2).is("(") || cursor.peek(2).is(".")))) {
      throw MySqlTables.refusal(
          cursor.span(cursor.peek()),
          "CREATE " + cursor.peek().keyword(),
          "Weft has no stored programs, so dump with --skip-triggers and without --routines or --events");
    }
  }

  /**
   * The ALTER TABLE that a CREATE INDEX stands for. Null, with nothing taken, for any other
   * statement, and for an index with a TYPE.
   */
  @Nullable Ddl createIndex(Token verb) {
    int start = cursor.mark();
    TableKey.Kind kind =
        cursor.acceptAny("UNIQUE", "FULLTEXT")
            ? TableKey.Kind.valueOf(cursor.previous().keyword())
            : TableKey.Kind.INDEX;
    if (cursor.accept("INDEX")) {
      boolean ifAbsent = cursor.accept("IF", "NOT", "EXISTS");
      String name = cursor.name();
      MySqlKeyParser keys = new MySqlKeyParser(grammar);
      keys.skipOptions();
      cursor.expect("ON");
      Expression.Name table = grammar.qualifiedName();
      List<TableKey.Part> parts = keys.parts(_ -> true);
      keys.skipOptions();
      new MySqlOptions(grammar).take();
      if (!parts.isEmpty() && cursor.peek().endsStatement()) {
        return new Ddl.Alter(
            cursor.from(verb),
            table,
            List.of(
                new AlterCommand.OfMySql(
                    cursor.from(verb),
                    "ADD KEY",
                    new MySqlChange.AddKey(new TableKey(kind, name, parts, null), ifAbsent))));
      }
    }
    cursor.reset(start);
    return null;
  }
}
