package dev.weft.sql.parser;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.weft.block.error.ErrorCode;
import dev.weft.sql.RawBytes;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Expression.Literal;
import dev.weft.sql.tree.Expression.Name;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.Query;
import dev.weft.sql.values.BitLiterals;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses what operators stand between: literals, names, brackets, CASE, and their suffixes. */
final class OperandParser {

  private static final Set<String> WITHOUT_PARENTHESES =
      Set.of(
          "CURRENT_DATE",
          "CURRENT_TIMESTAMP",
          "CURRENT_USER",
          "LOCALTIMESTAMP",
          "UTC_TIMESTAMP",
          "UTC_DATE");
  private static final Set<String> WITHOUT_PARENTHESES_IN_MYSQL =
      Set.of("CURRENT_TIME", "LOCALTIME", "UTC_TIME");
  private static final Set<String> PREFIXES =
      Set.of("DATE", "TIME", "TIMESTAMP", "_BINARY", "_UTF8", "_UTF8MB3", "_UTF8MB4");

  /** These are prefixes only if they touch the string. */
  private static final Set<String> LETTER_PREFIXES = Set.of("B", "N", "X");

  private static final Set<String> UNITS =
      Stream.of(
              "NANOSECOND",
              "MICROSECOND",
              "MILLISECOND",
              "SECOND",
              "MINUTE",
              "HOUR",
              "DAY",
              "WEEK",
              "MONTH",
              "QUARTER",
              "YEAR")
          .flatMap(unit -> Stream.of(unit, unit + "S", "SQL_TSI_" + unit))
          .collect(Collectors.toSet());

  /**
   * The offsets of the words INTERVAL that proved to be columns. Trying each anew would take
   * exponential time.
   */
  private final Set<Integer> intervalColumns = new HashSet<>();

  private final Grammar grammar;
  private final TokenCursor cursor;

  OperandParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  Expression operand() {
    return suffixes(primary());
  }

  Expression suffixes(Expression operand) {
    Expression result = operand;
    for (int height = 0; ; height++) {
      grammar.requireDepth(height);
      int position = cursor.peek().start();
      if (atJsonPath(0)) {
        Operator operator = cursor.next().is("->>") ? Operator.JSON_TEXT : Operator.JSON_VALUE;
        result = grammar.expressions.operation(operator, position, result, grammar.literal());
      } else if (cursor.accept("::")) {
        result = grammar.calls.castTo(result, position);
      } else if (cursor.accept("COLLATE")) {
        Name collation = collation();
        result = new Expression.Collate(cursor.from(result.span()), result, collation);
      } else if (cursor.accept("[")) {
        Expression index = grammar.nested(grammar.expressions::aliasable);
        cursor.expect("]");
        result = grammar.expressions.operation(Operator.ELEMENT, position, result, index);
      } else if (cursor.accept(".")) {
        Literal field =
            cursor.accept("-")
                ? new Literal(
                    cursor.span(cursor.previous()),
                    Literal.Kind.NUMBER,
                    "-" + grammar.literal().text())
                : cursor.peek().kind() == Token.Kind.NUMBER
                    ? grammar.literal()
                    : new Literal(
                        cursor.span(cursor.peek()),
                        Literal.Kind.STRING,
                        cursor.accept("*") ? "*" : cursor.name());
        result = grammar.expressions.operation(Operator.FIELD, position, result, field);
      } else {
        return result;
      }
    }
  }

  Name collation() {
    return cursor.peek().isString()
        ? new Name(cursor.span(cursor.peek()), List.of(cursor.next().text()))
        : grammar.simpleName();
  }

  /**
   * Whether MySQL's arrow to a JSON path stands so many tokens ahead. A lambda has the same arrow.
   */
  boolean atJsonPath(int ahead) {
    return cursor.inMySql()
        && (cursor.peek(ahead).is("->") || cursor.peek(ahead).is("->>"))
        && cursor.peek(ahead + 1).isString()
        && cursor.peek(ahead + 1).text().startsWith("$");
  }

  private Expression primary() {
    Token first = cursor.peek();
    return switch (first.kind()) {
      case NUMBER -> grammar.literal();
      case STRING ->
          cursor.inMySql() && cursor.peek(1).isString()
              ? adjacentStrings(first)
              : grammar.literal();
      case VARIABLE -> variable();
      case QUOTED_NAME ->
          cursor.peek(1).is("(") && !cursor.inMySql()
              ? grammar.nested(grammar.calls::call)
              : name();
      case WORD -> word(first);
      case SYMBOL, END -> bracketed(first);
    };
  }

  private Expression adjacentStrings(Token first) {
    StringBuilder text = new StringBuilder();
    while (cursor.peek().isString()) {
      text.append(cursor.next().text());
    }
    return new Literal(cursor.from(first), Literal.Kind.STRING, text.toString());
  }

  private Expression variable() {
    Token name = cursor.next();
    Expression assigned = cursor.accept(":=") ? grammar.nested(grammar::expression) : null;
    return new Expression.Variable(cursor.from(name), name.text(), assigned);
  }

  private Expression bracketed(Token first) {
    if (cursor.accept("*")) {
      return star(first, null, List.of());
    }
    if (cursor.accept("[")) {
      return collection(
          first,
          Operator.ARRAY,
          grammar.nested(() -> grammar.listUpTo("]", grammar.expressions::aliasable)));
    }
    if (cursor.at("{")) {
      return grammar.nested(() -> braced(first));
    }
    if (!cursor.at("(")) {
      throw cursor.unexpected("an expression");
    }
    if (grammar.queries.atQuery(1)) {
      return subquery();
    }
    cursor.next();
    List<Expression> items = grammar.nested(() -> grammar.listUpTo(")", grammar.calls::argument));
    boolean endsInComma = cursor.peek(-2).is(",");
    return items.size() == 1 && !endsInComma
        ? new Expression.Parenthesized(cursor.from(first), items.getFirst())
        : collection(first, Operator.TUPLE, items);
  }

  Expression.Subquery subquery() {
    Token first = cursor.peek();
    Query query = grammar.parenthesized(grammar.queries::query);
    return new Expression.Subquery(cursor.from(first), query);
  }

  private Expression collection(Token first, Operator operator, List<Expression> items) {
    return new Expression.Operation(cursor.from(first), operator, first.start(), items);
  }

  /** A query parameter, one of ODBC's escapes, or a map. */
  private Expression braced(Token first) {
    if (cursor.peek(1).kind() == Token.Kind.WORD
        && cursor.peek(2).is(":")
        && cursor.peek(3).kind() == Token.Kind.WORD
        && !cursor.peek(1).is("TRUE")
        && !cursor.peek(1).is("FALSE")) {
      cursor.skip();
      return new Expression.Parameter(cursor.from(first));
    }
    cursor.next();
    if (cursor.inMySql() && cursor.peek().isName() && !cursor.peek(1).is(":")) {
      String kind = cursor.name();
      Expression value = grammar.expression();
      cursor.expect("}");
      return new Expression.Escape(cursor.from(first), kind, value);
    }
    List<List<Expression>> entries =
        grammar.listUpTo(
            "}",
            () -> {
              Expression key = grammar.expression();
              cursor.expect(":");
              return List.of(key, grammar.expression());
            });
    return collection(first, Operator.MAP, entries.stream().flatMap(List::stream).toList());
  }

  private Expression word(Token first) {
    Token after = cursor.peek(1);
    if (after.isString()
        && (first.isAmong(PREFIXES)
            || (first.isAmong(LETTER_PREFIXES) && first.end() == after.start()))) {
      if (cursor.next().is("X")
          && (after.text().length() % 2 != 0
              || !after.text().chars().allMatch(HexFormat::isHexDigit))) {
        throw cursor.unexpected("pairs of hexadecimal digits");
      }
      if (first.is("B") && !after.text().chars().allMatch(digit -> digit == '0' || digit == '1')) {
        throw cursor.unexpected("binary digits");
      }
      Literal value = grammar.literal();
      return new Expression.PrefixedString(cursor.from(first), first.keyword(), value);
    }
    if (first.isAmong(PREFIXES)
        && first.text().startsWith("_")
        && cursor.inMySql()
        && (after.kind() == Token.Kind.NUMBER
            || (after.isAmong(LETTER_PREFIXES) && cursor.peek(2).isString()))) {
      cursor.next();
      Expression bits = after.kind() == Token.Kind.NUMBER ? grammar.literal() : word(after);
      byte[] bytes = BitLiterals.of(bits);
      if (bytes == null) {
        throw bits.span()
            .error(ErrorCode.SYNTAX_ERROR, "Syntax error: expected a string after " + first.text());
      }
      return new Expression.PrefixedString(
          cursor.from(first),
          first.keyword(),
          new Literal(bits.span(), Literal.Kind.STRING, RawBytes.decode(ByteBuffer.wrap(bytes))));
    }
    Expression special =
        switch (first.keyword()) {
          case "NULL" -> keywordLiteral(Literal.Kind.NULL);
          case "TRUE", "FALSE" -> keywordLiteral(Literal.Kind.BOOLEAN);
          case "NAN", "INF" -> cursor.inMySql() ? null : keywordLiteral(Literal.Kind.NUMBER);
          case "CASE" ->
              Keywords.atOperand(cursor, 1) ? grammar.nested(this::caseExpression) : null;
          case "ARRAY" -> after.is("[") ? bracketed(cursor.next()) : null;
          case "EXISTS" -> after.is("(") && grammar.queries.atQuery(2) ? exists() : null;
          case "INTERVAL" ->
              Keywords.atOperand(cursor, 1)
                      && !after.is("[")
                      && !intervalColumns.contains(first.start())
                  ? grammar.nested(this::interval)
                  : null;
          case "BINARY" ->
              cursor.inMySql() && Keywords.atOperand(cursor, 1)
                  ? collection(
                      cursor.next(), Operator.TO_TEXT, List.of(grammar.nested(this::operand)))
                  : null;
          default -> null;
        };
    if (special != null) {
      return special;
    }
    if (!Keywords.atName(cursor)) {
      throw cursor.unexpected("an expression");
    }
    if (after.is("(") && !atColumns()) {
      return grammar.nested(grammar.calls::call);
    }
    if (first.isAmong(WITHOUT_PARENTHESES)
        || (cursor.inMySql() && first.isAmong(WITHOUT_PARENTHESES_IN_MYSQL))) {
      return new Expression.Call(cursor.span(cursor.next()), first.text(), List.of());
    }
    return name();
  }

  private Literal keywordLiteral(Literal.Kind kind) {
    Token word = cursor.next();
    return new Literal(cursor.span(word), kind, word.keyword());
  }

  private Expression exists() {
    Token first = cursor.next();
    Query query = subquery().query();
    return new Expression.Exists(cursor.from(first), query);
  }

  private boolean atColumns() {
    return !cursor.inMySql() && cursor.at("COLUMNS", "(");
  }

  /** A name with its qualifiers and its path into a tuple or JSON, or a star after them. */
  private Expression name() {
    Token first = cursor.peek();
    List<String> parts = new ArrayList<>(2);
    Name name = null;
    do {
      if (cursor.accept("*")) {
        return star(first, name, List.of());
      }
      if (atColumns()) {
        cursor.next();
        return star(first, name, grammar.parenthesized(grammar.expressions::list));
      }
      // In a JSON path, a colon marks a type, and the others mark a sub-object.
      String mark = cursor.peek().isName() ? "" : cursor.next().text();
      parts.add(mark.length() > 1 ? mark : mark + cursor.name());
      if (!cursor.inMySql() && cursor.accept("[", "]")) {
        parts.add(":Array(JSON)");
      }
      name = new Name(cursor.from(first), Collections.unmodifiableList(parts));
    } while (atNextPart() && cursor.accept("."));
    return name;
  }

  private boolean atNextPart() {
    if (!cursor.at(".")) {
      return false;
    }
    Token part = cursor.peek(1);
    return part.isName()
        || part.is("*")
        || (!cursor.inMySql()
            && (part.is(":") || part.is("^") || part.kind() == Token.Kind.VARIABLE));
  }

  private Expression star(Token first, @Nullable Name table, List<Expression> columns) {
    List<Expression.Transformer> transformers = new ArrayList<>();
    while (!cursor.inMySql() && atTransformer()) {
      Token keyword = cursor.next();
      cursor.accept("STRICT");
      Supplier<Expression> operand =
          keyword.is("APPLY")
              ? grammar.calls::applied
              : keyword.is("REPLACE") ? grammar.expressions::aliasable : this::columnOrPattern;
      List<Expression> operands =
          cursor.at("(") ? grammar.parenthesizedList(operand) : List.of(grammar.nested(operand));
      transformers.add(
          new Expression.Transformer(cursor.from(keyword), keyword.keyword(), operands));
    }
    return new Expression.Star(cursor.from(first), table, columns, transformers);
  }

  private Expression columnOrPattern() {
    return cursor.peek().isString() ? grammar.literal() : grammar.qualifiedName();
  }

  private boolean atTransformer() {
    if (cursor.at("EXCEPT")) {
      return !cursor.peek(1).is("ALL")
          && !cursor.peek(1).is("DISTINCT")
          && !grammar.queries.atQuery(1);
    }
    return cursor.at("APPLY")
        || cursor.at("REPLACE")
        || ((cursor.at("LIKE") || cursor.at("ILIKE")) && cursor.peek(1).isString());
  }

  private Expression caseExpression() {
    Token first = cursor.next();
    Expression subject = cursor.at("WHEN") ? null : grammar.expressions.aliasable();
    List<Expression> branches = new ArrayList<>();
    do {
      cursor.expect("WHEN");
      branches.add(grammar.expressions.aliasable());
      cursor.expect("THEN");
      branches.add(grammar.expressions.aliasable());
    } while (cursor.at("WHEN"));
    Expression otherwise = grammar.expressions.after("ELSE");
    cursor.expect("END");
    return new Expression.Case(cursor.from(first), subject, branches, otherwise);
  }

  /** Null, with nothing taken, for a column in {@code interval - 1}. */
  private @Nullable Expression interval() {
    int mark = cursor.mark();
    Token first = cursor.next();
    Token start = cursor.peek();
    if (start.isString() && hasUnit(start.text())) {
      Literal both = grammar.literal();
      return new Expression.Interval(cursor.from(first), both, null);
    }
    Expression amount = cursor.inMySql() ? grammar.expression() : grammar.expressions.arithmetic();
    if (!cursor.inMySql() && (start.is("-") || start.is("+")) && !cursor.peek().isAmong(UNITS)) {
      intervalColumns.add(first.start());
      cursor.reset(mark);
      return null;
    }
    if (!cursor.peek().isName()) {
      throw cursor.unexpected("a unit from SECOND to YEAR");
    }
    Name unit = grammar.simpleName();
    return new Expression.Interval(cursor.from(first), amount, unit);
  }

  private static boolean hasUnit(String amount) {
    return UNITS.contains(
        Ascii.toUpperCase(
            Splitter.on(CharMatcher.whitespace()).splitToList(amount.strip()).getLast()));
  }
}
