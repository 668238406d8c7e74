package dev.weft.sql.parser;

import dev.weft.sql.Span;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.TableElement;
import dev.weft.sql.tree.TableElement.Attribute;
import dev.weft.sql.tree.TypeName;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Parses a column's declaration. */
final class ColumnParser {

  private static final Set<String> ATTRIBUTES =
      Set.of(
          "AFTER",
          "ALIAS",
          "CODEC",
          "COMMENT",
          "DEFAULT",
          "EPHEMERAL",
          "FIRST",
          "MATERIALIZED",
          "MODIFY",
          "PRIMARY",
          "REMOVE",
          "RESET",
          "SETTINGS",
          "STATISTICS",
          "TTL");

  private final Grammar grammar;
  private final TokenCursor cursor;

  private final @Nullable MySqlKeyParser keys;

  ColumnParser(Grammar grammar) {
    this(grammar, null);
  }

  /**
   * @param keys takes the keys and checks that MySQL's declarations may hold
   */
  ColumnParser(Grammar grammar, @Nullable MySqlKeyParser keys) {
    this.keys = keys;
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  TableElement.Column column() {
    Expression.Name name = grammar.qualifiedName();
    return declared(name.span(), name);
  }

  /** Takes what follows the name. */
  TableElement.Column declared(Span start, Expression.Name name) {
    TypeName type = cursor.peek().isAmong(ATTRIBUTES) ? null : grammar.types.type();
    List<Attribute> attributes = new ArrayList<>();
    for (int before = -1; cursor.mark() > before; ) {
      before = cursor.mark();
      Attribute attribute = attribute(cursor.peek());
      if (attribute == null && cursor.inMySql()) {
        attribute = ofMySql(cursor.peek());
      }
      if (attribute != null) {
        attributes.add(attribute);
      } else if (keys != null && cursor.inMySql()) {
        keys.ofColumn(name.last());
      }
    }
    return new TableElement.Column(cursor.from(start), name, type, attributes);
  }

  private @Nullable Attribute attribute(Token first) {
    if (cursor.accept("NOT", "NULL") || cursor.accept("PRIMARY", "KEY")) {
      return attribute(
          first, first.is("NOT") ? Attribute.Kind.NOT_NULL : Attribute.Kind.PRIMARY_KEY, List.of());
    }
    if (cursor.acceptAny("FIRST", "AFTER", "REMOVE")
        || cursor.accept("MODIFY", "SETTING")
        || cursor.accept("RESET", "SETTING")) {
      return attribute(first, Attribute.Kind.ALTERATION, alteration(first));
    }
    Supplier<List<? extends Node>> operands =
        switch (first.keyword()) {
          case "NULL" -> List::of;
          case "DEFAULT", "MATERIALIZED", "ALIAS", "TTL" -> () -> List.of(grammar.expression());
          case "EPHEMERAL" ->
              () ->
                  Keywords.atOperand(cursor, 0) && !cursor.peek().isAmong(ATTRIBUTES)
                      ? List.of(grammar.expression())
                      : List.of();
          case "COMMENT" -> () -> List.of(grammar.string());
          case "ENGINE_ATTRIBUTE" -> cursor.inMySql() ? () -> List.of(grammar.string()) : null;
          case "COLLATE" -> () -> List.of(grammar.operands.collation());
          case "CODEC", "STATISTICS" -> () -> grammar.parenthesizedList(grammar.types::type);
          case "SETTINGS" ->
              cursor.peek(1).is("(") ? () -> grammar.parenthesizedList(grammar::setting) : null;
          default -> null;
        };
    return operands == null
        ? null
        : attribute(first, Attribute.Kind.valueOf(cursor.next().keyword()), operands.get());
  }

  private Attribute attribute(Token first, Attribute.Kind kind, List<? extends Node> operands) {
    return new Attribute(cursor.from(first), kind, List.copyOf(operands));
  }

  private List<Node> alteration(Token first) {
    List<Node> operands = new ArrayList<>();
    if (!first.is("FIRST")) {
      // A comma and a name go on with the settings only if no command of two words could start so.
      do {
        operands.add(first.is("MODIFY") ? grammar.setting() : grammar.qualifiedName());
      } while ((first.is("MODIFY") || first.is("RESET"))
          && !cursor.peek(2).isName()
          && cursor.accept(","));
    }
    return operands;
  }

  private @Nullable Attribute ofMySql(Token first) {
    if (cursor.accept("CHARACTER", "SET") || cursor.accept("CHARSET")) {
      return attribute(first, Attribute.Kind.CHARSET, List.of(grammar.operands.collation()));
    }
    if (cursor.acceptAny("AUTO_INCREMENT", "BINARY")) {
      return attribute(first, Attribute.Kind.valueOf(first.keyword()), List.of());
    }
    if (cursor.accept("ON", "UPDATE")) {
      return attribute(first, Attribute.Kind.ON_UPDATE, List.of(grammar.operands.operand()));
    }
    if (cursor.accept("GENERATED", "ALWAYS", "AS")
        || (cursor.at("AS", "(") && cursor.accept("AS"))) {
      Expression value = grammar.parenthesized(grammar::expression);
      boolean stored = cursor.acceptAny("STORED", "PERSISTENT");
      cursor.accept("VIRTUAL");
      return attribute(
          first, stored ? Attribute.Kind.STORED : Attribute.Kind.VIRTUAL, List.of(value));
    }
    if (first.is("INVISIBLE")) {
      throw MySqlTables.refusal(cursor.span(first), "An INVISIBLE column", MySqlTables.LEAVE_OUT);
    }
    return null;
  }
}
