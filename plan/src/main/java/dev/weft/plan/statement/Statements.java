package dev.weft.plan.statement;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.statement.Statement.Subject;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Lexer;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns a client's text into {@link Statement}s. */
public final class Statements {
  /** The most bytes of SQL that a client may send at once. */
  public static final int LONGEST_SQL = 16 << 20;

  private static final String EVERY_NAME = "%";

  /** The one optimizer hint of MySQL's that Weft obeys. */
  private static final Pattern TIME_HINT =
      Pattern.compile(
          "(?i)\\s*+/\\*\\+[^*]*?\\bMAX_EXECUTION_TIME\\s*+\\(\\s*+(\\d{1,12})\\s*+\\)");

  private Statements() {}

  public static WeftException tooLong() {
    return new WeftException(
        ErrorCode.LIMIT_EXCEEDED,
        "The SQL is longer than the limit of 16 MiB; send long INSERT data over HTTP");
  }

  /** A client's bytes as text. Replacing a malformed byte would change the user's data. */
  public static String decode(ByteBuffer sql) {
    if (sql.remaining() > LONGEST_SQL) {
      throw tooLong();
    }
    try {
      return UTF_8.newDecoder().decode(sql).toString();
    } catch (CharacterCodingException malformed) {
      throw new WeftException(
          ErrorCode.SYNTAX_ERROR,
          "The SQL is not valid UTF-8; write binary strings in hexadecimal",
          malformed);
    }
  }

  /**
   * The texts between semicolons, without empty ones; but at least one. The data of an INSERT with
   * a FORMAT runs to the end.
   */
  public static List<String> split(String sql, Dialect dialect) {
    if (sql.indexOf(';') < 0) {
      return List.of(sql);
    }
    List<String> texts = new ArrayList<>();
    Lexer lexer = new Lexer(sql, dialect);
    int start = 0;
    for (Token first = lexer.next(); first.kind() != Token.Kind.END; first = lexer.next()) {
      int end = end(lexer, first, sql.length());
      if (!first.is(";")) {
        if (texts.size() == TokenCursor.MOST_TOKENS) {
          throw TokenCursor.tooManyTokens();
        }
        texts.add(sql.substring(start, end));
      }
      if (end == sql.length()) {
        break;
      }
      start = end + 1;
    }
    return texts.isEmpty() ? List.of("") : texts;
  }

  private static int end(Lexer lexer, Token first, int length) {
    boolean insert = first.is("INSERT");
    boolean takesData = insert;
    boolean atName = false;
    int depth = 0;
    Token previous = first;
    Token token = first;
    while (!token.is(";") && token.kind() != Token.Kind.END) {
      // The table and its columns may be called like any keyword.
      atName =
          previous.is("INTO") || previous.is(".") || (atName && isTableKeyword(previous, token));
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      if (insert && depth == 0 && !atName) {
        if (takesData && token.is("FORMAT")) {
          return length;
        }
        takesData &= Stream.of("SELECT", "WITH", "FROM", "VALUES", "VALUE").noneMatch(token::is);
        takesData |= previous.is("FROM") && token.is("input");
      }
      previous = token;
      token = lexer.next();
    }
    return token.start();
  }

  /** Whether the word after INTO is the optional TABLE, and not a table of that name. */
  private static boolean isTableKeyword(Token word, Token next) {
    return word.is("TABLE") && !next.is("FORMAT") && !next.is("VALUES");
  }

  /** Classifies one statement, which may end with a semicolon. */
  public static Statement parse(String sql, Dialect dialect) {
    try {
      return classify(sql, dialect);
    } catch (WeftException refusal) {
      return new Statement.Unknown(refusal);
    }
  }

  private static Statement classify(String sql, Dialect dialect) {
    TokenCursor cursor = new TokenCursor(sql, dialect);
    Token first = cursor.peek();
    boolean keyword = first.kind() == Token.Kind.WORD || first.kind() == Token.Kind.SYMBOL;
    return switch (keyword ? first.text().toUpperCase(Locale.ROOT) : "") {
      case "SELECT", "WITH", "FROM", "VALUES", "(" -> query(cursor);
      case "EXPLAIN" ->
          dialect == Dialect.MYSQL && explainsTable(cursor) ? askMaster(cursor) : query(cursor);
      case "SHOW" -> show(cursor);
      case "DESCRIBE", "DESC", "EXISTS" -> askMaster(cursor);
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
          "REVOKE" ->
          new Statement.Definition(sql);
      case "BACKUP", "RESTORE" -> new Statement.Definition(sql);
      case String word
          when word.equals("SYSTEM")
              && Stream.of("DRAIN", "UNDRAIN", "REMOVE", "EMPTY").anyMatch(cursor.peek(1)::is) ->
          new Statement.Definition(sql);
      case "INSERT" -> new Statement.Insert(sql, InsertHead.parse(sql, dialect));
      default -> {
        Statement statement = control(cursor);
        cursor.expectEnd();
        yield statement;
      }
    };
  }

  /** Whether the cursor is at EXPLAIN and a table's name, which MySQL takes for DESCRIBE. */
  public static boolean explainsTable(TokenCursor cursor) {
    if (!cursor.at("EXPLAIN") || !cursor.peek(1).isName()) {
      return false;
    }
    Token after = cursor.peek(cursor.peek(2).is(".") ? 4 : 2);
    return after.kind() == Token.Kind.END || after.is(";");
  }

  static Statement.Query query(TokenCursor cursor) {
    Token first = cursor.next();
    Matcher hint = TIME_HINT.matcher(cursor.sql()).region(first.end(), cursor.peek().start());
    boolean unlimited = !first.is("EXPLAIN");
    int depth = first.is("(") ? 1 : 0;
    while (cursor.peek().kind() != Token.Kind.END
        && !cursor.at(";")
        && !(depth == 0 && Clauses.at(cursor))) {
      Token token = cursor.next();
      if (token.is("(") || token.is("[")) {
        depth++;
      } else if (token.is(")") || token.is("]")) {
        depth--;
      } else if (depth == 0 && (token.is("LIMIT") || token.is("FETCH"))) {
        unlimited = false;
      }
    }
    String sql = cursor.sql().substring(0, cursor.peek().start());
    Clauses clauses = Clauses.parse(cursor);
    return new Statement.Query(
        sql,
        first.is("SELECT") && hint.lookingAt()
            ? clauses.with(
                Settings.MAX_EXECUTION_TIME.name(), MySqlVariables.seconds(hint.group(1)))
            : clauses,
        unlimited);
  }

  private static Statement askMaster(TokenCursor cursor) {
    Statement.Query query = query(cursor);
    return new Statement.Show(query.sql(), query.clauses());
  }

  private static Statement show(TokenCursor cursor) {
    Subject subject;
    if (cursor.accept("SHOW", "PROCESSLIST") || cursor.accept("SHOW", "FULL", "PROCESSLIST")) {
      subject = Subject.PROCESSLIST;
    } else if (cursor.at("SHOW", "VARIABLES")
        || Stream.of("SESSION", "LOCAL", "GLOBAL")
            .anyMatch(scope -> cursor.at("SHOW", scope, "VARIABLES"))) {
      Statement.Query text = query(cursor);
      return new Statement.ShowState(Subject.VARIABLES, text.sql(), EVERY_NAME, text.clauses());
    } else if (cursor.accept("SHOW", "SETTINGS")) {
      subject = Subject.SETTINGS;
    } else if (cursor.accept("SHOW", "CHANGED", "SETTINGS")) {
      subject = Subject.CHANGED_SETTINGS;
    } else if (cursor.accept("SHOW", "WARNINGS") || cursor.accept("SHOW", "ERRORS")) {
      subject = Subject.WARNINGS;
      while (cursor.accept("LIMIT") || cursor.accept(",")) {
        Clauses.constant(cursor);
      }
    } else if (cursor.accept("SHOW", "COUNT", "(", "*", ")", "WARNINGS")
        || cursor.accept("SHOW", "COUNT", "(", "*", ")", "ERRORS")) {
      subject = Subject.WARNING_COUNT;
    } else {
      return askMaster(cursor);
    }
    boolean named = subject == Subject.SETTINGS || subject == Subject.CHANGED_SETTINGS;
    String pattern =
        named && (cursor.accept("LIKE") || cursor.accept("ILIKE")) ? string(cursor) : EVERY_NAME;
    String sql = cursor.sql().substring(0, cursor.peek().start());
    return new Statement.ShowState(subject, sql, pattern, Clauses.parse(cursor));
  }

  private static Statement control(TokenCursor cursor) {
    // Grants take effect at once, so there is nothing to flush.
    if (cursor.peek().kind() == Token.Kind.END
        || cursor.at(";")
        || cursor.accept("FLUSH", "PRIVILEGES")) {
      return new Statement.Empty();
    }
    if (cursor.accept("SET")) {
      return SetParser.parse(cursor);
    }
    if (cursor.accept("USE")) {
      return new Statement.Use(cursor.name());
    }
    if (cursor.accept("KILL")) {
      return kill(cursor);
    }
    if (cursor.accept("START", "TRANSACTION") || cursor.accept("BEGIN")) {
      return begin(cursor);
    }
    if (cursor.accept("COMMIT") || cursor.accept("ROLLBACK")) {
      return finish(cursor, cursor.previous().is("ROLLBACK"));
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

  private static Statement begin(TokenCursor cursor) {
    skip(cursor, "WORK TRANSACTION");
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

  private static Statement finish(TokenCursor cursor, boolean rollback) {
    cursor.accept("WORK");
    if (rollback && cursor.accept("TO")) {
      cursor.accept("SAVEPOINT");
      return new Statement.RollbackTo(cursor.name());
    }
    boolean chain = !cursor.accept("AND", "NO", "CHAIN") && cursor.accept("AND", "CHAIN");
    cursor.accept("NO", "RELEASE");
    return new Statement.End(rollback, chain);
  }

  private static Statement kill(TokenCursor cursor) {
    skip(cursor, "HARD SOFT");
    if (cursor.accept("QUERY", "WHERE")) {
      cursor.expect("query_id", "=");
      String queryId = string(cursor);
      skip(cursor, "SYNC ASYNC");
      return new Statement.KillQuery(queryId);
    }
    boolean disconnect = cursor.accept("CONNECTION") || !cursor.accept("QUERY");
    return new Statement.Kill(SetParser.term(cursor), disconnect);
  }

  private static void skip(TokenCursor cursor, String words) {
    while (Arrays.stream(words.split(" ")).anyMatch(cursor::at)) {
      cursor.next();
    }
  }

  private static String string(TokenCursor cursor) {
    if (cursor.peek().kind() != Token.Kind.STRING) {
      throw cursor.unexpected("a string");
    }
    return cursor.next().text();
  }
}
