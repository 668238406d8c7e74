package dev.weft.sql.parser;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.Span;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Assignment;
import dev.weft.sql.tree.Assignment.Scope;
import dev.weft.sql.tree.Assignment.Term;
import dev.weft.sql.tree.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses what follows SET, in MySQL's forms and ClickHouse's. */
final class SetParser {

  private static final int MOST_ITEMS = 1_000;
  private static final String READ_ONLY = "transaction_read_only";
  private static final Pattern SYSTEM_VARIABLE =
      Pattern.compile("(?s)@@(?:(global|persist)\\.|session\\.|local\\.)?(.*)");

  private final List<Assignment> assignments = new ArrayList<>();

  /** As in MySQL, a keyword such as GLOBAL holds for the items after it too. */
  private Scope scope = Scope.SESSION;

  private final Grammar grammar;
  private final TokenCursor cursor;

  SetParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  Statement set() {
    boolean nextOnly = cursor.at("TRANSACTION") && !cursor.peek(1).is("=");
    do {
      if (assignments.size() >= MOST_ITEMS) {
        throw new WeftException(
            ErrorCode.LIMIT_EXCEEDED, "A SET takes at most " + MOST_ITEMS + " items");
      }
      item();
    } while (cursor.accept(","));
    return nextOnly
        ? new Statement.NextTransaction(readOnly())
        : new Statement.Assign(List.copyOf(assignments));
  }

  /** A lone word stands for itself, as in {@code autocommit = ON}. */
  Term term() {
    int sign = cursor.at("-") && cursor.peek(1).kind() == Token.Kind.NUMBER ? 1 : 0;
    if (cursor.peek().kind() == Token.Kind.VARIABLE || !ends(cursor.peek(sign + 1))) {
      return computed();
    }
    return cursor.accept("NULL") ? new Term.Constant("") : constant();
  }

  private @Nullable Boolean readOnly() {
    return assignments.stream()
        .filter(assignment -> assignment.name().equals(READ_ONLY))
        .map(assignment -> assignment.value().equals(new Term.Constant("1")))
        .findFirst()
        .orElse(null);
  }

  private void item() {
    if (cursor.acceptAny("GLOBAL", "PERSIST")) {
      scope = Scope.GLOBAL;
    } else if (cursor.acceptAny("SESSION", "LOCAL")) {
      scope = Scope.SESSION;
    }
    if (cursor.acceptAny("NAMES", "CHARSET") || cursor.accept("CHARACTER", "SET")) {
      Term characterSet = constant();
      for (String side : List.of("client", "connection", "results")) {
        assignments.add(new Assignment(Scope.SESSION, "character_set_" + side, characterSet));
      }
      assignments.add(
          new Assignment(
              Scope.SESSION,
              "collation_connection",
              cursor.accept("COLLATE") ? constant() : new Term.Default()));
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
      Matcher system = SYSTEM_VARIABLE.matcher(written.toLowerCase(Locale.ROOT));
      if (system.matches()) {
        assignment(system.group(1) == null ? Scope.SESSION : Scope.GLOBAL, system.group(2));
      } else {
        assignment(Scope.USER, written.substring(1));
      }
    }
  }

  private void assignment(Scope target, String name) {
    if (!cursor.accept(":=")) {
      cursor.expect("=");
    }
    assignments.add(new Assignment(target, name, target == Scope.USER ? computed() : term()));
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

  /** Takes DEFAULT, a number, a string or a bare word. */
  private Term constant() {
    if (cursor.accept("DEFAULT")) {
      return new Term.Default();
    }
    String sign = cursor.accept("-") ? "-" : "";
    Token token = cursor.peek();
    if (token.kind() != Token.Kind.NUMBER
        && !((token.isString() || token.isName()) && sign.isEmpty())) {
      throw cursor.unexpected("a number, a string or a word");
    }
    return new Term.Constant(sign + cursor.next().text());
  }

  private Term computed() {
    if (ends(cursor.peek())) {
      throw cursor.unexpected("a value");
    }
    Span value = grammar.expression().span();
    return new Term.Computed(new SqlPrinter(value.dialect()).print(value));
  }

  private static boolean ends(Token token) {
    return token.endsStatement() || token.is(",");
  }
}
