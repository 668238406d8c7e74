package dev.weft.sql.parser;

import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Tells the kinds of statement apart, and parses those about sessions and transactions. */
final class StatementParser {

  private static final Set<String> OWN_SYSTEM = Set.of("DRAIN", "UNDRAIN", "REMOVE", "EMPTY");

  private final Grammar grammar;
  private final TokenCursor cursor;

  StatementParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  Statement statement() {
    ReadingParser readings = new ReadingParser(grammar);
    if (readings.atInquiry()) {
      return withConstantSettings(readings.show());
    }
    // ClickHouse has a REPLACE TABLE.
    if (cursor.at("REPLACE") && (cursor.inMySql() || cursor.at("REPLACE", "INTO"))) {
      return withConstantSettings(new InsertParser(grammar).insert());
    }
    return switch (cursor.peek().keyword()) {
      case "SELECT", "WITH", "FROM", "VALUES", "(", "EXPLAIN" ->
          withConstantSettings(readings.select());
      case "INSERT" -> withConstantSettings(new InsertParser(grammar).insert());
      case "CREATE",
          "DROP",
          "TRUNCATE",
          "ALTER",
          "RENAME",
          "OPTIMIZE",
          "DELETE",
          "UPDATE",
          "ANALYZE",
          "EXCHANGE",
          "ATTACH",
          "DETACH",
          "UNDROP",
          "REPLACE",
          "GRANT",
          "REVOKE",
          "BACKUP",
          "RESTORE" ->
          new DdlParser(grammar).definition();
      case String word when word.equals("SYSTEM") && cursor.peek(1).isAmong(OWN_SYSTEM) ->
          new DdlParser(grammar).definition();
      case String word when word.equals("LOAD") && cursor.inMySql() ->
          new LoadParser(grammar).load();
      case "SYSTEM" -> new MaintenanceParser(grammar).statement();
      default -> {
        Statement statement = control();
        cursor.expectEnd();
        yield statement;
      }
    };
  }

  /** A session keeps its settings as text. */
  private static Statement withConstantSettings(Statement statement) {
    var _ = statement.clauses().settings();
    return statement;
  }

  private Statement control() {
    // Grants take effect at once, so there is nothing to flush.
    if (cursor.peek().endsStatement() || cursor.accept("FLUSH", "PRIVILEGES")) {
      return new Statement.Empty();
    }
    if (cursor.accept("SET")) {
      return new SetParser(grammar).set();
    }
    if (cursor.accept("USE")) {
      return new Statement.Use(cursor.name());
    }
    if (cursor.accept("KILL")) {
      return kill();
    }
    if (cursor.accept("START", "TRANSACTION") || cursor.accept("BEGIN")) {
      return begin();
    }
    if (cursor.acceptAny("COMMIT", "ROLLBACK")) {
      return finish(cursor.previous().is("ROLLBACK"));
    }
    if (cursor.inMySql()
        && (cursor.peek(1).is("TABLES") || cursor.peek(1).is("TABLE"))
        && cursor.acceptAny("LOCK", "UNLOCK")) {
      return lock();
    }
    if (cursor.accept("SAVEPOINT")) {
      return new Statement.Savepoint(cursor.name());
    }
    if (cursor.accept("RELEASE", "SAVEPOINT")) {
      return new Statement.Release(cursor.name());
    }
    throw cursor.unexpected(
        "a statement that Weft runs, such as SELECT, INSERT, CREATE, DROP, SHOW, SET, USE or KILL");
  }

  private Statement lock() {
    boolean unlocks = cursor.previous().is("UNLOCK");
    cursor.next();
    List<Expression.Name> read = new ArrayList<>();
    List<Expression.Name> written = new ArrayList<>();
    while (!unlocks && ((read.isEmpty() && written.isEmpty()) || cursor.accept(","))) {
      Expression.Name table = grammar.qualifiedName();
      if (cursor.accept("AS") || !cursor.peek().isAmong(Set.of("READ", "WRITE", "LOW_PRIORITY"))) {
        cursor.name();
      }
      if (cursor.accept("READ")) {
        cursor.accept("LOCAL");
        read.add(table);
      } else {
        cursor.accept("LOW_PRIORITY");
        cursor.expect("WRITE");
        written.add(table);
      }
    }
    return new Statement.Lock(read, written);
  }

  private Statement begin() {
    cursor.acceptAny("WORK", "TRANSACTION");
    Boolean readOnly = null;
    do {
      if (cursor.accept("READ", "ONLY") || cursor.accept("READ", "WRITE")) {
        readOnly = cursor.previous().is("ONLY");
      } else {
        cursor.accept("WITH", "CONSISTENT", "SNAPSHOT");
      }
    } while (cursor.accept(","));
    return new Statement.Begin(readOnly);
  }

  private Statement finish(boolean rollback) {
    cursor.accept("WORK");
    if (rollback && cursor.accept("TO")) {
      cursor.accept("SAVEPOINT");
      return new Statement.RollbackTo(cursor.name());
    }
    boolean chain = !cursor.accept("AND", "NO", "CHAIN") && cursor.accept("AND", "CHAIN");
    cursor.accept("NO", "RELEASE");
    return new Statement.End(rollback, chain);
  }

  private Statement kill() {
    cursor.acceptAny("HARD", "SOFT");
    if (cursor.accept("QUERY", "WHERE")) {
      if (!cursor.accept("QUERY_ID")) {
        throw cursor.unexpected("query_id");
      }
      cursor.expect("=");
      String queryId = cursor.string("a string");
      cursor.acceptAny("SYNC", "ASYNC");
      return new Statement.KillQuery(queryId);
    }
    boolean disconnect = cursor.accept("CONNECTION") || !cursor.accept("QUERY");
    return new Statement.Kill(new SetParser(grammar).term(), disconnect);
  }
}
