package dev.weft.sql.parser;

import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.OrderItem;
import dev.weft.sql.tree.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses operators, by precedence climbing. */
final class ExpressionParser {

  /** How tightly operators bind, the loosest first. */
  private enum Level {
    CONDITIONAL,
    OR,
    XOR,
    AND,
    NOT,
    COMPARISON,
    CONCAT,
    BIT_OR,
    BIT_AND,
    SHIFT,
    SUM,
    PRODUCT,
    BIT_XOR,
    SIGN;
    private static final Level[] ALL = values();

    @SuppressWarnings("EnumOrdinal") // The order is the meaning.
    Level tighter() {
      return ALL[ordinal() + 1];
    }
  }

  private static final Set<String> NEGATABLE =
      Set.of("IN", "BETWEEN", "LIKE", "ILIKE", "REGEXP", "RLIKE");

  private final Grammar grammar;
  private final TokenCursor cursor;

  ExpressionParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  Expression expression() {
    return from(Level.CONDITIONAL);
  }

  /** An expression that has no comparison or logic outside parentheses. */
  Expression arithmetic() {
    return from(Level.CONCAT);
  }

  /** An expression with any alias after AS, as ClickHouse takes it in every clause of a query. */
  Expression aliasable() {
    Expression value = expression();
    if (cursor.inMySql() || !cursor.at("AS") || !cursor.peek(1).isName()) {
      return value;
    }
    cursor.next();
    String alias = cursor.name();
    return new Expression.Aliased(cursor.from(value.span()), value, alias);
  }

  List<Expression> list() {
    return cursor.commaSeparated(this::aliasable);
  }

  OrderItem orderItem() {
    return orderItem(aliasable());
  }

  /** The key, with what follows it in an ORDER BY. */
  OrderItem orderItem(Expression key) {
    boolean descending =
        !cursor.acceptAny("ASC", "ASCENDING") && cursor.acceptAny("DESC", "DESCENDING");
    Boolean nullsFirst =
        (cursor.accept("NULLS", "FIRST") || cursor.accept("NULLS", "LAST"))
            ? cursor.previous().is("FIRST")
            : null;
    Expression.Name collation = cursor.accept("COLLATE") ? grammar.operands.collation() : null;
    OrderItem.Fill fill = null;
    Token with = cursor.peek();
    if (cursor.accept("WITH", "FILL")) {
      Expression from = after("FROM");
      Expression to = after("TO");
      Expression step = after("STEP");
      Expression staleness = after("STALENESS");
      fill = new OrderItem.Fill(cursor.from(with), from, to, step, staleness);
    }
    return new OrderItem(cursor.from(key.span()), key, descending, nullsFirst, collation, fill);
  }

  /** The expression after a keyword, if that comes next. */
  @Nullable Expression after(String keyword) {
    return cursor.accept(keyword) ? aliasable() : null;
  }

  private Expression from(Level loosest) {
    Expression left = prefixed(loosest);
    for (int height = 1; ; height++) {
      Level level = levelOfNext();
      if (level == null || level.compareTo(loosest) < 0) {
        return left;
      }
      grammar.requireDepth(height);
      left =
          switch (level) {
            case CONDITIONAL -> conditional(left);
            case OR, XOR, AND -> logic(left, level);
            case COMPARISON -> test(left);
            default -> binary(left, level);
          };
    }
  }

  /** That of the infix or postfix operator which comes next, if one does. */
  private @Nullable Level levelOfNext() {
    return switch (cursor.peek().keyword()) {
      case "?" -> cursor.inMySql() ? null : Level.CONDITIONAL;
      case "OR" -> Level.OR;
      case "XOR" -> Level.XOR;
      case "AND", "&&" -> Level.AND;
      case "=",
          "==",
          "<>",
          "!=",
          "<",
          "<=",
          ">",
          ">=",
          "<=>",
          "IS",
          "IN",
          "BETWEEN",
          "LIKE",
          "ILIKE",
          "REGEXP",
          "RLIKE" ->
          cursor.at("IN", "PARTITION") && Keywords.atOperand(cursor, 2) ? null : Level.COMPARISON;
      case "NOT" -> cursor.peek(1).isAmong(NEGATABLE) ? Level.COMPARISON : null;
      case "GLOBAL" ->
          cursor.peek(1).is("IN") || cursor.peek(1).is("NOT") ? Level.COMPARISON : null;
      case "||" -> cursor.inMySql() ? Level.OR : Level.CONCAT;
      case "|" -> Level.BIT_OR;
      case "&" -> Level.BIT_AND;
      case "<<", ">>" -> Level.SHIFT;
      case "+", "-" -> Level.SUM;
      case "*", "/", "%", "MOD", "DIV" -> Level.PRODUCT;
      case "^" -> Level.BIT_XOR;
      default -> null;
    };
  }

  private static Operator infix(Token token) {
    return switch (token.keyword()) {
      case "=", "==" -> Operator.EQUALS;
      case "<>", "!=" -> Operator.NOT_EQUALS;
      case "<" -> Operator.LESS;
      case "<=" -> Operator.LESS_OR_EQUALS;
      case ">" -> Operator.GREATER;
      case ">=" -> Operator.GREATER_OR_EQUALS;
      case "<=>" -> Operator.NOT_DISTINCT;
      case "RLIKE" -> Operator.REGEXP;
      case "&&" -> Operator.AND;
      case "||" -> Operator.CONCAT;
      case "|" -> Operator.BIT_OR;
      case "&" -> Operator.BIT_AND;
      case "^" -> Operator.BIT_XOR;
      case "<<" -> Operator.SHIFT_LEFT;
      case ">>" -> Operator.SHIFT_RIGHT;
      case "+" -> Operator.PLUS;
      case "-" -> Operator.MINUS;
      case "*" -> Operator.MULTIPLY;
      case "/" -> Operator.DIVIDE;
      case "%", "MOD" -> Operator.MODULO;
      case "DIV" -> Operator.INTEGER_DIVIDE;
      default -> Operator.valueOf(token.keyword());
    };
  }

  private Expression prefixed(Level loosest) {
    Token first = cursor.peek();
    if (first.is("-") && cursor.peek(1).kind() == Token.Kind.NUMBER) {
      cursor.next();
      String digits = cursor.next().text();
      return grammar.operands.suffixes(
          new Expression.Literal(cursor.from(first), Expression.Literal.Kind.NUMBER, "-" + digits));
    }
    Operator operator =
        switch (first.keyword()) {
          case "NOT" ->
              Keywords.atOperand(cursor, 1)
                      && (loosest.compareTo(Level.NOT) <= 0 || !cursor.peek(1).is("("))
                  ? Operator.NOT
                  : null;
          case "!" -> Operator.NOT;
          case "-" -> Operator.NEGATE;
          case "+" -> Operator.IDENTITY;
          case "~" -> cursor.inMySql() ? Operator.BIT_NOT : null;
          default -> null;
        };
    if (operator == null) {
      return grammar.operands.operand();
    }
    cursor.next();
    Expression operand = grammar.nested(() -> from(first.is("NOT") ? Level.NOT : Level.SIGN));
    return new Expression.Operation(cursor.from(first), operator, first.start(), List.of(operand));
  }

  private Expression conditional(Expression condition) {
    cursor.next();
    Expression then = grammar.nested(this::expression);
    cursor.expect(":");
    return operation(
        Operator.IF, condition.span().start(), condition, then, grammar.nested(this::expression));
  }

  /** A run of one logical operator is one node, so that a long one is not deep. */
  private Expression logic(Expression first, Level level) {
    if (cursor.accept("||")) {
      return operation(Operator.PIPES_OR, first.span().start(), first, from(level.tighter()));
    }
    Operator operator = infix(cursor.peek());
    List<Expression> operands = new ArrayList<>(List.of(first));
    while (levelOfNext() == level && !cursor.at("||")) {
      cursor.next();
      operands.add(from(level.tighter()));
    }
    return new Expression.Operation(
        cursor.from(first.span()), operator, first.span().start(), operands);
  }

  private Expression binary(Expression left, Level level) {
    Token symbol = cursor.next();
    return operation(infix(symbol), symbol.start(), left, from(level.tighter()));
  }

  private Expression test(Expression left) {
    int position = cursor.peek().start();
    if (cursor.accept("IS")) {
      return negatedIf(cursor.accept("NOT"), position, identityTest(left, position));
    }
    cursor.accept("GLOBAL");
    boolean negated = cursor.accept("NOT");
    if (negated && !cursor.peek().isAmong(NEGATABLE)) {
      throw cursor.unexpected("IN");
    }
    Token symbol = cursor.next();
    Operator operator = infix(symbol);
    if (symbol.kind() == Token.Kind.SYMBOL && operator != Operator.NOT_DISTINCT && atQuantifier()) {
      boolean all = cursor.next().is("ALL");
      Query query = grammar.parenthesized(grammar.queries::query);
      return new Expression.Quantified(
          cursor.from(left.span()), operator, position, all, left, query);
    }
    // A list or a subquery ends the test, as in the standard.
    Expression right =
        operator == Operator.IN && cursor.at("(") ? grammar.operands.operand() : arithmetic();
    if (operator == Operator.BETWEEN) {
      cursor.expect("AND");
    }
    boolean third =
        operator == Operator.BETWEEN
            || ((operator == Operator.LIKE || operator == Operator.ILIKE)
                && cursor.accept("ESCAPE"));
    return negatedIf(
        negated,
        position,
        third
            ? operation(operator, position, left, right, arithmetic())
            : operation(operator, position, left, right));
  }

  private boolean atQuantifier() {
    return (cursor.at("ANY", "(") || cursor.at("SOME", "(") || cursor.at("ALL", "("))
        && grammar.queries.atQuery(2);
  }

  private Expression identityTest(Expression left, int position) {
    if (cursor.acceptAny("NULL", "UNKNOWN")) {
      return operation(Operator.IS_NULL, position, left);
    }
    if (cursor.accept("DISTINCT", "FROM")) {
      return negatedIf(
          true, position, operation(Operator.NOT_DISTINCT, position, left, arithmetic()));
    }
    if (!cursor.acceptAny("TRUE", "FALSE")) {
      throw cursor.unexpected("NULL, TRUE, FALSE or DISTINCT FROM");
    }
    return operation(
        cursor.previous().is("TRUE") ? Operator.IS_TRUE : Operator.IS_FALSE, position, left);
  }

  private Expression negatedIf(boolean negated, int position, Expression test) {
    return negated ? operation(Operator.NOT, position, test) : test;
  }

  /** One that starts with its first operand, and has just ended. */
  Expression operation(Operator operator, int position, Expression... operands) {
    return new Expression.Operation(
        cursor.from(operands[0].span()), operator, position, List.of(operands));
  }
}
