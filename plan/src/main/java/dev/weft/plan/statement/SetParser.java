package dev.weft.plan.statement;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.UserVariables;
import dev.weft.plan.statement.Assignment.Scope;
import dev.weft.plan.statement.Assignment.Term;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Parses what follows SET, in MySQL's forms and ClickHouse's. */
final class SetParser {
  private static final int MOST_ITEMS = 1_000;
  private static final String READ_ONLY = "transaction_read_only";

  private final TokenCursor cursor;
  private final List<Assignment> assignments = new ArrayList<>();

  /** As in MySQL, a keyword such as GLOBAL holds for the items after it too. */
  private Scope scope = Scope.SESSION;

  private SetParser(TokenCursor cursor) {
    this.cursor = cursor;
  }

  static Statement parse(TokenCursor cursor) {
    SetParser parser = new SetParser(cursor);
    boolean nextOnly = cursor.at("TRANSACTION") && !cursor.peek(1).is("=");
    do {
      if (parser.assignments.size() >= MOST_ITEMS) {
        throw new WeftException(
            ErrorCode.LIMIT_EXCEEDED, "A SET takes at most " + MOST_ITEMS + " items");
      }
      parser.item();
    } while (cursor.accept(","));
    return nextOnly
        ? new Statement.NextTransaction(parser.readOnly())
        : new Statement.Assign(List.copyOf(parser.assignments));
  }

  private @Nullable Boolean readOnly() {
    return assignments.stream()
        .filter(assignment -> assignment.name().equals(READ_ONLY))
        .map(assignment -> assignment.value().equals(new Term.Constant("1")))
        .findFirst()
        .orElse(null);
  }

  private void item() {
    if (cursor.accept("GLOBAL") || cursor.accept("PERSIST")) {
      scope = Scope.GLOBAL;
    } else if (cursor.accept("SESSION") || cursor.accept("LOCAL")) {
      scope = Scope.SESSION;
    }
    if (cursor.accept("NAMES") || cursor.accept("CHARACTER", "SET") || cursor.accept("CHARSET")) {
      Term characterSet = word();
      for (String side : List.of("client", "connection", "results")) {
        assignments.add(new Assignment(Scope.SESSION, "character_set_" + side, characterSet));
      }
      assignments.add(
          new Assignment(
              Scope.SESSION,
              "collation_connection",
              cursor.accept("COLLATE") ? word() : new Term.Default()));
    } else if (cursor.accept("TRANSACTION")) {
      do {
        characteristic();
      } while (cursor.accept(","));
    } else if (cursor.peek().kind() != Token.Kind.VARIABLE) {
      assignment(scope, cursor.name());
    } else if (cursor.peek().text().matches("@+")) {
      throw cursor.unexpected("a variable's name, without quotes");
    } else {
      String written = cursor.next().text();
      if (UserVariables.isOne(written)) {
        assignment(Scope.USER, written.substring(1));
      } else {
        assignment(
            MySqlVariables.isGlobal(written) ? Scope.GLOBAL : Scope.SESSION,
            MySqlVariables.bareName(written));
      }
    }
  }

  private void assignment(Scope target, String name) {
    if (!cursor.accept(":=")) {
      cursor.expect("=");
    }
    assignments.add(
        new Assignment(target, name, target == Scope.USER ? computed(cursor) : term(cursor)));
  }

  private void characteristic() {
    if (cursor.accept("ISOLATION", "LEVEL")) {
      String level =
          cursor.at("SERIALIZABLE") ? cursor.name() : cursor.name() + "-" + cursor.name();
      assign("transaction_isolation", level.toUpperCase(Locale.ROOT));
    } else if (cursor.accept("READ", "ONLY")) {
      assign(READ_ONLY, "1");
    } else {
      cursor.expect("READ", "WRITE");
      assign(READ_ONLY, "0");
    }
  }

  private void assign(String name, String text) {
    assignments.add(new Assignment(scope, name, new Term.Constant(text)));
  }

  private Term word() {
    return cursor.accept("DEFAULT")
        ? new Term.Default()
        : new Term.Constant(Clauses.constant(cursor));
  }

  /** A lone word stands for itself, as in {@code autocommit = ON}. */
  static Term term(TokenCursor cursor) {
    int sign = cursor.at("-") && cursor.peek(1).kind() == Token.Kind.NUMBER ? 1 : 0;
    if (cursor.peek().kind() == Token.Kind.VARIABLE || !ends(cursor.peek(sign + 1))) {
      return computed(cursor);
    }
    return cursor.accept("DEFAULT")
        ? new Term.Default()
        : new Term.Constant(cursor.accept("NULL") ? "" : Clauses.constant(cursor));
  }

  private static Term computed(TokenCursor cursor) {
    List<Token> tokens = new ArrayList<>();
    int depth = 0;
    while (!ends(cursor.peek()) || (depth > 0 && cursor.at(","))) {
      depth += cursor.at("(") || cursor.at("[") ? 1 : cursor.at(")") || cursor.at("]") ? -1 : 0;
      if (depth < 0) {
        throw cursor.unexpected("a comma");
      }
      tokens.add(cursor.next());
    }
    if (tokens.isEmpty()) {
      throw cursor.unexpected("a value");
    }
    return new Term.Computed(new Phrase(cursor.sql(), tokens).written());
  }

  private static boolean ends(Token token) {
    return token.kind() == Token.Kind.END || token.is(";") || token.is(",");
  }
}
