package dev.weft.sql.parser;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.sql.Span;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.Statement.Maintenance.Action;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Parses the SYSTEM statements that Weft shares with ClickHouse. */
final class MaintenanceParser {
  private final Grammar grammar;
  private final TokenCursor cursor;

  MaintenanceParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  Statement statement() {
    Token first = cursor.next();
    StringJoiner words = new StringJoiner(" ");
    Action action = null;
    while (action == null && cursor.peek().kind() == Token.Kind.WORD) {
      words.add(cursor.next().keyword());
      action = action(words.toString());
    }
    if (action == null) {
      throw cursor.error(
          first,
          ErrorCode.NOT_IMPLEMENTED,
          "SYSTEM " + Excerpt.of(words.toString(), 40) + " is not supported");
    }
    skipOnCluster();
    List<Expression.Name> names =
        cursor.peek().endsStatement() ? List.of() : cursor.commaSeparated(this::name);
    skipOnCluster();
    if (words.toString().equals("SYNC REPLICA")) {
      cursor.acceptAny("STRICT", "LIGHTWEIGHT", "PULL");
    }
    if (names.isEmpty() && words.toString().matches(".* (VIEW|DICTIONARY)")) {
      throw cursor.unexpected("a name");
    }
    if (!names.isEmpty() && action == Action.CLEAR_CACHE) {
      throw names
          .getFirst()
          .span()
          .error(ErrorCode.NOT_IMPLEMENTED, "A cache is cleared only as a whole");
    }
    Span whole = cursor.from(first);
    cursor.expectEnd();
    return new Statement.Maintenance(whole, action, words.toString(), names);
  }

  private static @Nullable Action action(String words) {
    return switch (words) {
      case "STOP MERGES", "START MERGES", "STOP TTL MERGES", "START TTL MERGES" ->
          Action.SWITCH_MERGES;
      case "FLUSH LOGS", "FLUSH DISTRIBUTED", "FLUSH ASYNC INSERT QUEUE", "SYNC REPLICA" ->
          Action.FLUSH;
      case "RELOAD DICTIONARY", "RELOAD DICTIONARIES" -> Action.RELOAD_DICTIONARY;
      case "REFRESH VIEW" -> Action.REFRESH_VIEW;
      case "WAIT VIEW" -> Action.WAIT_VIEW;
      case "STOP VIEW", "STOP VIEWS" -> Action.STOP_VIEW;
      case "START VIEW", "START VIEWS" -> Action.START_VIEW;
      default -> words.matches("(DROP|CLEAR)( \\w+){1,3} CACHE") ? Action.CLEAR_CACHE : null;
    };
  }

  /** A dictionary's name may stand in a string. */
  private Expression.Name name() {
    if (!cursor.peek().isString()) {
      return grammar.qualifiedName();
    }
    Token name = cursor.next();
    return new Expression.Name(cursor.span(name), List.of(name.text().split("\\.", 2)));
  }

  private void skipOnCluster() {
    if (cursor.accept("ON", "CLUSTER")) {
      cursor.next();
    }
  }
}
