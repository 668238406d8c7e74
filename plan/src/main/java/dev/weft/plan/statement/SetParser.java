package dev.weft.plan.statement;

import dev.weft.block.ErrorCode;
import dev.weft.plan.lexer.Token;
import dev.weft.plan.lexer.TokenCursor;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.statement.Assignment.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Parses what follows SET, in MySQL's forms and ClickHouse's. */
final class SetParser {
  private final TokenCursor cursor;
  private final List<Assignment> assignments = new ArrayList<>();

  private SetParser(TokenCursor cursor) {
    this.cursor = cursor;
  }

  static List<Assignment> parse(TokenCursor cursor) {
    SetParser parser = new SetParser(cursor);
    do {
      parser.item();
    } while (cursor.accept(","));
    return List.copyOf(parser.assignments);
  }

  private void item() {
    Token first = cursor.peek();
    String written = first.text().toLowerCase(Locale.ROOT);
    if (first.is("GLOBAL") || first.is("PERSIST") || written.startsWith("@@global.")) {
      throw cursor.error(
          first, ErrorCode.NOT_IMPLEMENTED, "SET changes only this session; leave out GLOBAL");
    }
    if (first.is("SESSION") || first.is("LOCAL")) {
      cursor.next();
    }
    if (cursor.accept("NAMES") || cursor.accept("CHARACTER", "SET") || cursor.accept("CHARSET")) {
      Term characterSet = term();
      for (String side : List.of("client", "connection", "results")) {
        assignments.add(new Assignment("character_set_" + side, characterSet));
      }
      if (cursor.accept("COLLATE")) {
        assignments.add(new Assignment("collation_connection", term()));
      }
    } else if (cursor.accept("TRANSACTION")) {
      do {
        characteristic();
      } while (cursor.accept(","));
    } else {
      String name = atVariable() ? MySqlVariables.bareName(cursor.next().text()) : cursor.name();
      if (!cursor.accept(":=")) {
        cursor.expect("=");
      }
      assignments.add(new Assignment(name, term()));
    }
  }

  private void characteristic() {
    if (cursor.accept("ISOLATION", "LEVEL")) {
      String level =
          cursor.at("SERIALIZABLE") ? cursor.name() : cursor.name() + "-" + cursor.name();
      assign("transaction_isolation", level.toUpperCase(Locale.ROOT));
    } else if (cursor.accept("READ", "ONLY")) {
      assign("transaction_read_only", "1");
    } else {
      cursor.expect("READ", "WRITE");
      assign("transaction_read_only", "0");
    }
  }

  private void assign(String name, String text) {
    assignments.add(new Assignment(name, new Term.Constant(text)));
  }

  private Term term() {
    if (cursor.accept("DEFAULT")) {
      return new Term.Default();
    }
    if (cursor.accept("NULL")) {
      return new Term.Constant("");
    }
    if (!cursor.accept("CONCAT", "(")) {
      return operand();
    }
    List<Term> parts = new ArrayList<>();
    do {
      parts.add(operand());
    } while (cursor.accept(","));
    cursor.expect(")");
    return new Term.Concatenation(parts);
  }

  private Term operand() {
    return atVariable()
        ? new Term.Variable(cursor.next().text())
        : new Term.Constant(Clauses.constant(cursor));
  }

  private boolean atVariable() {
    Token token = cursor.peek();
    boolean variable = token.kind() == Token.Kind.VARIABLE;
    if (variable && !token.text().startsWith("@@")) {
      throw cursor.error(
          token, ErrorCode.NOT_IMPLEMENTED, "Weft has no user variables such as " + token.text());
    }
    return variable;
  }
}
