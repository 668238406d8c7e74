package dev.weft.sql.parser;

import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Expression.Call;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.OrderItem;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TypeName;
import dev.weft.sql.tree.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses a function call, with the keywords that some take in place of commas. */
final class CallParser {

  private static final Pattern CHARACTER_SET = Pattern.compile("(?i)utf8(mb[34])?|binary");

  private final Grammar grammar;
  private final TokenCursor cursor;

  CallParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  Expression call() {
    Token name = cursor.next();
    cursor.expect("(");
    Expression special =
        switch (name.keyword()) {
          case "CAST" -> cast(name);
          case "CONVERT" -> convert(name);
          case "EXTRACT" ->
              cursor.peek().isName() && cursor.peek(1).is("FROM") ? extract(name) : null;
          case "SUBSTRING", "SUBSTR", "OVERLAY", "OVERLAYUTF8" -> substring(name);
          case "POSITION" -> position(name);
          case "TRIM" -> trim(name);
          default -> null;
        };
    return special == null ? suffixes(plain(name)) : special;
  }

  /** A call with no keyword in it, as of a table function or an engine. */
  Call plainCall() {
    Token name = cursor.peek();
    cursor.name();
    cursor.expect("(");
    return grammar.nested(() -> plain(name));
  }

  /** A function's argument: an expression, a lambda, or what only table functions take. */
  Expression argument() {
    Token first = cursor.peek();
    if (Keywords.atSettings(cursor, 0)) {
      return grammar.settings();
    }
    int ahead = 0;
    if (first.is("(")) {
      do {
        ahead += 2;
      } while (cursor.peek(ahead - 1).isName() && cursor.peek(ahead).is(","));
    }
    ahead = cursor.at("(", ")") ? 1 : ahead;
    boolean lambda =
        (ahead == 0 ? first.isName() : cursor.peek(ahead).is(")"))
            && cursor.peek(ahead + 1).is("->");
    if (!lambda || grammar.operands.atJsonPath(ahead + 1)) {
      return grammar.expressions.aliasable();
    }
    List<String> parameters =
        cursor.accept("(") ? grammar.listUpTo(")", cursor::name) : List.of(cursor.name());
    cursor.expect("->");
    Expression body = grammar.nested(this::argument);
    // The alias names the lambda, not its body.
    return body instanceof Expression.Aliased(_, Expression value, String alias)
        ? new Expression.Aliased(
            cursor.from(first),
            new Expression.Lambda(cursor.span(first).through(value.span()), parameters, value),
            alias)
        : new Expression.Lambda(cursor.from(first), parameters, body);
  }

  /** What follows APPLY: a lambda, or a function with its parameters. */
  Expression applied() {
    if (!cursor.peek().isName() || cursor.peek(1).is("->")) {
      return argument();
    }
    return cursor.peek(1).is("(")
        ? plainCall()
        : new Call(cursor.span(cursor.peek()), cursor.name(), List.of());
  }

  /** Takes the type after {@code ::}. */
  Expression castTo(Expression value, int position) {
    if (cursor.peek().isString()) {
      Expression type = grammar.literal();
      return new Call(cursor.from(value.span()), "CAST", List.of(value, type));
    }
    TypeName type = grammar.types.type();
    return new Expression.Cast(cursor.from(value.span()), position, value, type);
  }

  private Call plain(Token name) {
    List<Expression> parameters = List.of();
    while (true) {
      boolean distinct =
          !(atModifier("ALL") && cursor.accept("ALL"))
              && atModifier("DISTINCT")
              && cursor.accept("DISTINCT");
      List<Expression> arguments = arguments();
      List<OrderItem> order =
          cursor.accept("ORDER", "BY")
              ? cursor.commaSeparated(grammar.expressions::orderItem)
              : List.of();
      Expression.Literal separator = cursor.accept("SEPARATOR") ? grammar.string() : null;
      if (cursor.inMySql() && name.is("CHAR") && cursor.accept("USING")) {
        characterSet();
      }
      boolean ignoreNulls = ignoresNulls();
      cursor.expect(")");
      if (!parameters.isEmpty() || arguments.isEmpty() || !cursor.accept("(")) {
        ignoreNulls |= ignoresNulls();
        return new Call(
            cursor.from(name),
            name.text(),
            parameters,
            arguments,
            distinct,
            ignoreNulls,
            order,
            separator);
      }
      parameters = arguments;
    }
  }

  private boolean atModifier(String word) {
    return cursor.at(word) && (Keywords.atOperand(cursor, 1) || cursor.peek(1).is("*"));
  }

  private List<Expression> arguments() {
    List<Expression> arguments = new ArrayList<>(2);
    while (!cursor.at(")")) {
      Token first = cursor.peek();
      if (!first.is("(") && grammar.queries.atQuery(0)) {
        arguments.add(query(first));
      } else {
        arguments.add(argument());
      }
      // ELSE parts the arguments of viewIfPermitted.
      if (!cursor.acceptAny(",", "ELSE")) {
        break;
      }
    }
    return arguments;
  }

  /** The argument of {@code view}, which needs no parentheses of its own. */
  private Expression query(Token first) {
    Query query = grammar.queries.query();
    return new Expression.Subquery(cursor.from(first), query);
  }

  private boolean ignoresNulls() {
    return !cursor.accept("RESPECT", "NULLS") && cursor.accept("IGNORE", "NULLS");
  }

  private Expression suffixes(Call call) {
    Expression result = call;
    if (cursor.accept("WITHIN", "GROUP")) {
      OrderItem key =
          grammar.parenthesized(
              () -> {
                cursor.expect("ORDER", "BY");
                return grammar.expressions.orderItem();
              });
      result = new Expression.WithinGroup(cursor.from(call.span()), call, key);
    }
    if (cursor.accept("FILTER", "(", "WHERE")) {
      Expression condition = grammar.expression();
      cursor.expect(")");
      result = new Expression.Filtered(cursor.from(call.span()), result, condition);
    }
    if (cursor.accept("OVER")) {
      Window window = grammar.windows.over();
      return new Expression.Over(cursor.from(call.span()), result, window);
    }
    return result;
  }

  private Expression cast(Token name) {
    if (cursor.inMySql()) {
      return convert(name);
    }
    Expression value = grammar.expression();
    if (cursor.at("AS") && (cursor.peek(2).is(",") || cursor.peek(2).is("AS"))) {
      cursor.next();
      String alias = cursor.name();
      value = new Expression.Aliased(cursor.from(value.span()), value, alias);
    }
    if (cursor.accept(",")) {
      return closed(name, List.of(value, grammar.expressions.aliasable()));
    }
    cursor.expect("AS");
    return typed(name, value);
  }

  private Expression convert(Token name) {
    Expression value = grammar.expression();
    if (cursor.inMySql() && cursor.accept("USING")) {
      return converted(name, value);
    }
    if (!cursor.accept(",")) {
      cursor.expect("AS");
    }
    return typed(name, value);
  }

  private Expression typed(Token name, Expression value) {
    if (cursor.peek().isString()) {
      Expression type = grammar.literal();
      cursor.expect(")");
      return new Call(cursor.from(name), "CAST", List.of(value, type));
    }
    TypeName type = grammar.types.type();
    if (cursor.inMySql() && (cursor.accept("CHARACTER", "SET") || cursor.accept("CHARSET"))) {
      return converted(name, new Expression.Cast(cursor.from(name), name.start(), value, type));
    }
    cursor.expect(")");
    return new Expression.Cast(cursor.from(name), name.start(), value, type);
  }

  /** Takes a character set's name, and the closing bracket. */
  private Expression converted(Token name, Expression value) {
    Expression.Literal characterSet =
        new Expression.Literal(
            cursor.span(cursor.peek()), Expression.Literal.Kind.STRING, cursor.peek().text());
    characterSet();
    cursor.expect(")");
    return new Expression.Operation(
        cursor.from(name), Operator.TO_TEXT, name.start(), List.of(value, characterSet));
  }

  private void characterSet() {
    if (!CHARACTER_SET.matcher(cursor.peek().text()).matches()) {
      throw grammar.unsupported("The character set " + cursor.peek().text());
    }
    cursor.next();
  }

  private Expression extract(Token name) {
    Expression.Name field = grammar.simpleName();
    cursor.expect("FROM");
    Expression value = grammar.expressions.aliasable();
    cursor.expect(")");
    return new Expression.Extract(cursor.from(name), field, value);
  }

  private Expression substring(Token name) {
    List<Expression> arguments = new ArrayList<>();
    while (!cursor.at(")")
        && (arguments.isEmpty() || cursor.acceptAny(",", "PLACING", "FROM", "FOR"))) {
      arguments.add(grammar.expressions.aliasable());
    }
    return closed(name, arguments);
  }

  /** Null, with nothing taken, without arguments. */
  private @Nullable Expression position(Token name) {
    if (cursor.at(")")) {
      return null;
    }
    Expression first = grammar.expressions.aliasable();
    if (cursor.at(")")
        && first instanceof Expression.Operation(_, Operator operator, _, List<Expression> operands)
        && operator == Operator.IN) {
      cursor.next();
      return new Expression.Operation(cursor.from(name), Operator.POSITION, name.start(), operands);
    }
    List<Expression> arguments = new ArrayList<>(List.of(first));
    while (cursor.accept(",")) {
      arguments.add(grammar.expressions.aliasable());
    }
    return closed(name, arguments);
  }

  private Expression trim(Token name) {
    String side =
        cursor.acceptAny("LEADING", "TRAILING", "BOTH") ? cursor.previous().keyword() : "BOTH";
    cursor.accept("FROM");
    Expression value = grammar.expressions.aliasable();
    Expression characters = null;
    if (cursor.accept("FROM")) {
      characters = value;
      value = grammar.expressions.aliasable();
    } else if (!cursor.inMySql() && cursor.accept(",")) {
      characters = grammar.expressions.aliasable();
    }
    cursor.expect(")");
    return new Expression.Trim(cursor.from(name), side, value, characters);
  }

  private Call closed(Token name, List<Expression> arguments) {
    cursor.expect(")");
    return new Call(cursor.from(name), name.text(), arguments);
  }
}
