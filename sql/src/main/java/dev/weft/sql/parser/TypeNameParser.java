package dev.weft.sql.parser;

import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.TypeName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Parses a type: ClickHouse's, the standard's or MySQL's. Of its arguments it knows only that they
 * hold no expression.
 */
final class TypeNameParser {

  /** For each word that a name of several can have, those that may follow it. */
  private static final Map<String, Set<String>> CONTINUATIONS =
      Map.of(
          "DOUBLE",
          Set.of("PRECISION"),
          "NATIONAL",
          Set.of("CHAR", "CHARACTER"),
          "CHAR",
          Set.of("VARYING", "LARGE"),
          "CHARACTER",
          Set.of("VARYING", "LARGE"),
          "NCHAR",
          Set.of("VARYING", "LARGE"),
          "BINARY",
          Set.of("VARYING", "LARGE"),
          "VARCHAR",
          Set.of("VARYING"),
          "LARGE",
          Set.of("OBJECT"),
          "SIGNED",
          Set.of("INT", "INTEGER"),
          "UNSIGNED",
          Set.of("INT", "INTEGER"));

  private final Grammar grammar;
  private final TokenCursor cursor;

  TypeNameParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  TypeName type() {
    Token first = cursor.peek();
    if (!first.isName()) {
      throw cursor.unexpected("a type");
    }
    cursor.next();
    while (cursor
        .peek()
        .isAmong(CONTINUATIONS.getOrDefault(cursor.previous().keyword(), Set.of()))) {
      cursor.next();
    }
    List<Node> arguments = cursor.at("(") ? grammar.parenthesized(this::arguments) : null;
    boolean unsigned = false;
    while (cursor.acceptAny("SIGNED", "UNSIGNED", "ZEROFILL")) {
      unsigned |= !cursor.previous().is("SIGNED");
    }
    return new TypeName(cursor.from(first), first.text(), arguments, unsigned);
  }

  private List<Node> arguments() {
    List<Node> arguments = new ArrayList<>();
    while (!cursor.at(")")) {
      Token token = cursor.peek();
      if (token.is("-") || token.is("[") || token.is("(")) {
        // A negative number, or an aggregate's parameter that is a list.
        arguments.add(grammar.expressions.arithmetic());
      } else if (token.isString() || token.kind() == Token.Kind.NUMBER) {
        arguments.add(grammar.literal());
      } else if (token.isName() && !token.is("SELECT")) {
        arguments.add(type());
      } else if (!cursor.acceptAny(",", "=", ".")) {
        throw cursor.unexpected(")");
      }
    }
    return arguments;
  }
}
