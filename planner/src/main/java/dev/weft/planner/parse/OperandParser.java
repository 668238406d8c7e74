package dev.weft.planner.parse;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.planner.resolved.TimeStep;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Parses what operators stand between: literals, names, parentheses, CASE, and their suffixes. */
final class OperandParser {
  private static final Set<String> WITHOUT_PARENTHESES =
      Set.of(
          "CURRENT_DATE",
          "CURRENT_TIMESTAMP",
          "CURRENT_USER",
          "LOCALTIMESTAMP",
          "UTC_TIMESTAMP",
          "UTC_DATE");

  private final Tokens tokens;
  private final TokenCursor cursor;
  private final ExpressionParser expressions;
  private final Supplier<SqlNode> queries;
  private final CallParser calls;
  private final @Nullable MySqlSyntax mysql;
  private final List<String> lambdaParameters = new ArrayList<>();

  OperandParser(Tokens tokens, ExpressionParser expressions, Supplier<SqlNode> queries) {
    this.tokens = tokens;
    this.cursor = tokens.cursor;
    this.expressions = expressions;
    this.queries = queries;
    this.mysql = tokens.dialect == Dialect.MYSQL ? new MySqlSyntax(tokens, expressions) : null;
    this.calls = new CallParser(tokens, expressions, this::argument, mysql);
  }

  Term operand() {
    return suffixes(primary());
  }

  Term suffixes(Term operand) {
    Term term = operand;
    while (true) {
      SourceLocation place = tokens.place();
      if (mysql != null && mysql.atPath(0)) {
        term = mysql.path(term, place);
      } else if (cursor.accept("::")) {
        term = new Term(new Form.Cast(CastTypes.parse(tokens)), List.of(term), place);
      } else if (cursor.accept("COLLATE")) {
        CatalogIdioms.collation(tokens);
      } else if (cursor.accept("[")) {
        term = Term.call("arrayElement", place, term, tokens.nested(expressions::expression));
        cursor.expect("]");
      } else if (cursor.accept(".")) {
        Term element =
            cursor.peek().kind() == Token.Kind.NUMBER
                ? Literals.number(cursor.next().text(), false, place)
                : Literals.string(cursor.name(), place);
        term = Term.call("tupleElement", place, term, element);
      } else {
        return term;
      }
    }
  }

  private Term primary() {
    SourceLocation place = tokens.place();
    Term own = mysql == null ? null : mysql.operand(place);
    if (own != null) {
      return own;
    }
    Token token = cursor.peek();
    return switch (token.kind()) {
      case NUMBER, STRING -> Literals.of(cursor.next(), place);
      case VARIABLE -> CatalogIdioms.variable(tokens, expressions::expression);
      case QUOTED_NAME -> name(place);
      case WORD -> word(place);
      case SYMBOL, END -> bracketed(place);
    };
  }

  private Term bracketed(SourceLocation place) {
    if (cursor.accept("*")) {
      return Term.leaf(new Form.Star(List.of()), place);
    }
    if (cursor.accept("[")) {
      return Term.call(
          "array", place, tokens.nested(() -> tokens.listUpTo("]", expressions::expression)));
    }
    if (!cursor.at("(")) {
      throw cursor.unexpected("an expression");
    }
    return tokens.parenthesized(
        () -> {
          if (tokens.atQuery()) {
            return Term.leaf(
                new Form.ParsedSubquery(new Form.Use.OnlyValue(), queries.get()), place);
          }
          List<Term> items = expressions.list();
          return items.size() == 1 ? items.getFirst() : Term.call("tuple", place, items);
        });
  }

  private Term word(SourceLocation place) {
    if (cursor.accept("NULL")) {
      return Literals.none(place);
    }
    if (cursor.at("TRUE") || cursor.at("FALSE")) {
      return Literals.bool(cursor.next().is("TRUE"), place);
    }
    if (tokens.dialect == Dialect.CLICKHOUSE && (cursor.at("NAN") || cursor.at("INF"))) {
      return Literals.real(cursor.next().is("NAN") ? Double.NaN : Double.POSITIVE_INFINITY, place);
    }
    if (cursor.accept("CASE")) {
      return tokens.nested(() -> caseExpression(place));
    }
    if (cursor.at("ARRAY", "[")) {
      cursor.next();
      return bracketed(place);
    }
    if (cursor.at("EXISTS", "(")) {
      cursor.next();
      return Term.leaf(
          new Form.ParsedSubquery(new Form.Use.Exists(), tokens.parenthesized(queries)), place);
    }
    Token after = cursor.peek(1);
    if ((cursor.at("DATE") || cursor.at("TIMESTAMP")) && after.kind() == Token.Kind.STRING) {
      Type type = cursor.next().is("DATE") ? Types.DATE32 : Literals.timestampType(after.text());
      return new Term(new Form.Cast(type), List.of(primary()), place);
    }
    if (after.kind() == Token.Kind.STRING
        && after.start() == cursor.peek().end()
        && cursor.accept("x")) {
      if (after.text().length() % 2 != 0 || !after.text().chars().allMatch(HexFormat::isHexDigit)) {
        throw cursor.unexpected("pairs of hexadecimal digits");
      }
      return Term.call("unhex", place, List.of(primary()));
    }
    if (cursor.at("INTERVAL") && startsOperand(after)) {
      cursor.next();
      return tokens.nested(() -> interval(place));
    }
    if (mysql != null && cursor.at("BINARY") && startsOperand(after)) {
      cursor.next();
      return new Term(new Form.Cast(Types.STRING), List.of(tokens.nested(this::operand)), place);
    }
    if (!tokens.atName() && !(after.is("(") && (cursor.at("AND") || cursor.at("OR")))) {
      throw cursor.unexpected("an expression");
    }
    if (after.is("(")) {
      return tokens.nested(calls::call);
    }
    if (WITHOUT_PARENTHESES.contains(cursor.peek().text().toUpperCase(Locale.ROOT))
        || (mysql != null
            && Stream.of("CURRENT_TIME", "LOCALTIME", "UTC_TIME").anyMatch(cursor::at))) {
      return Term.call(cursor.next().text(), place);
    }
    return name(place);
  }

  /** Whether INTERVAL or BINARY before this token is the keyword, and not a column. */
  private static boolean startsOperand(Token token) {
    return switch (token.kind()) {
      case NUMBER, STRING, QUOTED_NAME, VARIABLE -> true;
      case SYMBOL -> token.is("(") || token.is("-") || token.is("+");
      case WORD ->
          Stream.of(
                  "FROM", "AS", "AND", "OR", "IS", "IN", "ASC", "DESC", "BETWEEN", "ORDER", "LIMIT",
                  "GROUP")
              .noneMatch(token::is);
      case END -> false;
    };
  }

  private Term name(SourceLocation place) {
    String first = cursor.name();
    if (lambdaParameters.contains(first)) {
      return Term.leaf(new Form.LambdaParameter(first), place);
    }
    List<String> parts = new ArrayList<>(List.of(first));
    while (cursor.at(".") && cursor.peek(1).isName()) {
      cursor.next();
      parts.add(cursor.name());
    }
    return Term.leaf(cursor.accept(".", "*") ? new Form.Star(parts) : new Form.Name(parts), place);
  }

  private Term caseExpression(SourceLocation place) {
    Term subject = cursor.at("WHEN") ? null : expressions.expression();
    List<Term> parts = new ArrayList<>();
    do {
      cursor.expect("WHEN");
      Term test = expressions.expression();
      parts.add(subject == null ? test : Term.call("equals", test.place(), subject, test));
      cursor.expect("THEN");
      parts.add(expressions.expression());
    } while (cursor.at("WHEN"));
    parts.add(cursor.accept("ELSE") ? expressions.expression() : Literals.none(place));
    cursor.expect("END");
    return Term.call("multiIf", place, parts);
  }

  private Term interval(SourceLocation place) {
    String[] words = cursor.peek().text().strip().split("\\s+", -1);
    if (cursor.peek().kind() == Token.Kind.STRING
        && words.length == 2
        && TimeStep.named(words[1]).isPresent()) {
      cursor.next();
      return new Term(
          new Form.Interval(TimeStep.named(words[1]).orElseThrow()),
          List.of(Literals.string(words[0], place)),
          place);
    }
    if (mysql != null) {
      return mysql.interval(expressions.expression(), place);
    }
    Term amount = expressions.arithmetic();
    return new Term(new Form.Interval(calls.timeStep()), List.of(amount), place);
  }

  /** A function's argument, which may be a lambda. */
  private Term argument() {
    SourceLocation place = tokens.place();
    int ahead = 0;
    if (cursor.at("(")) {
      do {
        ahead += 2;
      } while (cursor.peek(ahead - 1).isName() && cursor.peek(ahead).is(","));
    }
    boolean lambda =
        (ahead == 0 ? cursor.peek().isName() : cursor.peek(ahead).is(")"))
            && cursor.peek(ahead + 1).is("->");
    if (!lambda || (mysql != null && mysql.atPath(ahead + 1))) {
      return expressions.expression();
    }
    List<String> parameters =
        ahead == 0
            ? List.of(cursor.name())
            : tokens.parenthesized(() -> tokens.commaSeparated(cursor::name));
    cursor.expect("->");
    int outer = lambdaParameters.size();
    lambdaParameters.addAll(parameters);
    Term body = expressions.expression();
    lambdaParameters.subList(outer, lambdaParameters.size()).clear();
    return new Term(new Form.Lambda(parameters), List.of(body), place);
  }
}
