package dev.weft.planner.parse;

import dev.weft.plan.expression.Kernel;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Parses operators, from the loosest to the tightest. */
final class ExpressionParser {
  private static final Map<String, Comparison> COMPARISONS =
      Map.of(
          "=", new Comparison("equals", Kernel.EQUAL, Kernel.NOT_EQUAL),
          "==", new Comparison("equals", Kernel.EQUAL, Kernel.NOT_EQUAL),
          "<>", new Comparison("notEquals", Kernel.NOT_EQUAL, Kernel.EQUAL),
          "!=", new Comparison("notEquals", Kernel.NOT_EQUAL, Kernel.EQUAL),
          "<", new Comparison("less", Kernel.LESS, Kernel.GREATER_OR_EQUAL),
          "<=", new Comparison("lessOrEquals", Kernel.LESS_OR_EQUAL, Kernel.GREATER),
          ">", new Comparison("greater", Kernel.GREATER, Kernel.LESS_OR_EQUAL),
          ">=", new Comparison("greaterOrEquals", Kernel.GREATER_OR_EQUAL, Kernel.LESS));

  /** The operators between comparisons and signs, the loosest first. */
  private static final List<Map<String, String>> ARITHMETIC =
      List.of(
          Map.of("||", "concat"),
          Map.of("|", "bitOr"),
          Map.of("&", "bitAnd"),
          Map.of("<<", "bitShiftLeft", ">>", "bitShiftRight"),
          Map.of("+", "plus", "-", "minus"),
          Map.of("*", "multiply", "/", "divide", "%", "modulo", "MOD", "modulo", "DIV", "intDiv"),
          Map.of("^", "bitXor"));

  private record Comparison(String function, Kernel kernel, Kernel opposite) {}

  private final Tokens tokens;
  private final TokenCursor cursor;
  private final Supplier<SqlNode> queries;
  private final OperandParser operands;
  private final WindowParser windows;

  ExpressionParser(Tokens tokens, Supplier<SqlNode> queries) {
    this.tokens = tokens;
    this.cursor = tokens.cursor;
    this.queries = queries;
    this.windows = new WindowParser(tokens, this);
    this.operands = new OperandParser(tokens, this, queries);
  }

  WindowParser windows() {
    return windows;
  }

  List<Term> list() {
    return tokens.commaSeparated(this::expression);
  }

  /** An entry of a select list. */
  Term item() {
    SourceLocation place = tokens.place();
    Term value = expression();
    if (value.form() instanceof Form.Star) {
      return value;
    }
    String text =
        value.form() instanceof Form.Name(List<String> parts)
            ? parts.getLast()
            : cursor.sql().substring(place.offset(), cursor.previous().end());
    Optional<String> alias = tokens.alias();
    return new Term(new Form.Item(alias.orElse(text), alias.isPresent()), List.of(value), place);
  }

  Term sortKey() {
    Term key = expression();
    boolean descending = !cursor.accept("ASC") && cursor.accept("DESC");
    boolean nullsFirst =
        cursor.accept("NULLS", "FIRST")
            || (!cursor.accept("NULLS", "LAST") && tokens.dialect == Dialect.MYSQL && !descending);
    return new Term(new Form.Order(descending, nullsFirst), List.of(key), key.place());
  }

  Term expression() {
    Term condition = disjunction();
    if (tokens.dialect == Dialect.MYSQL || !cursor.accept("?")) {
      return condition;
    }
    Term then = tokens.nested(this::expression);
    cursor.expect(":");
    return Term.call("if", condition.place(), condition, then, tokens.nested(this::expression));
  }

  private Term disjunction() {
    Term left =
        chain(
            "or",
            "OR",
            "OR",
            () -> chain("xor", "XOR", "XOR", () -> chain("and", "AND", "&&", this::negation)));
    while (cursor.accept("||")) {
      left = Term.call("||", left.place(), left, chain("and", "AND", "&&", this::negation));
    }
    return cursor.accept("OR")
        ? Term.call("or", left.place(), left, tokens.nested(this::disjunction))
        : left;
  }

  private Term chain(String function, String word, String symbol, Supplier<Term> operand) {
    Term first = operand.get();
    if (!cursor.at(word) && !cursor.at(symbol)) {
      return first;
    }
    List<Term> all = new ArrayList<>(List.of(first));
    while (cursor.accept(word) || cursor.accept(symbol)) {
      all.add(operand.get());
    }
    return Term.call(function, first.place(), all);
  }

  private Term negation() {
    SourceLocation place = tokens.place();
    if (cursor.accept("NOT")) {
      return Term.call("not", place, tokens.nested(this::negation));
    }
    Term left = arithmetic();
    for (Term test = test(left); test != null; test = test(left)) {
      left = test;
    }
    return left;
  }

  /** A comparison or another test of the left operand, if one follows. */
  private @Nullable Term test(Term left) {
    SourceLocation place = tokens.place();
    Comparison comparison =
        cursor.peek().kind() == Token.Kind.SYMBOL ? COMPARISONS.get(cursor.peek().text()) : null;
    if (comparison != null) {
      cursor.next();
      return compared(left, comparison, place);
    }
    if (cursor.accept("<=>")) {
      return Term.call("isNotDistinctFrom", place, left, arithmetic());
    }
    if (cursor.accept("IS")) {
      return negatedIf(cursor.accept("NOT"), identityTest(left, place));
    }
    if (cursor.at("GLOBAL", "IN") || cursor.at("GLOBAL", "NOT")) {
      cursor.next();
    }
    boolean negated =
        cursor.at("NOT")
            && Stream.of("IN", "BETWEEN", "LIKE", "ILIKE", "REGEXP", "RLIKE")
                .anyMatch(cursor.peek(1)::is)
            && cursor.accept("NOT");
    if (cursor.accept("IN")) {
      return negatedIf(negated, membership(left, place));
    }
    if (cursor.accept("BETWEEN")) {
      Term low = Term.call("greaterOrEquals", place, left, arithmetic());
      cursor.expect("AND");
      return negatedIf(
          negated,
          Term.call("and", place, low, Term.call("lessOrEquals", place, left, arithmetic())));
    }
    if (cursor.at("LIKE") || cursor.at("ILIKE")) {
      String function = cursor.next().text().toLowerCase(Locale.ROOT);
      Term pattern = arithmetic();
      return negatedIf(
          negated,
          Term.call(
              function,
              place,
              cursor.accept("ESCAPE")
                  ? List.of(left, pattern, arithmetic())
                  : List.of(left, pattern)));
    }
    if (cursor.accept("REGEXP") || cursor.accept("RLIKE")) {
      return negatedIf(
          negated,
          Term.call(
              tokens.dialect == Dialect.MYSQL ? "regexp_like" : "match",
              place,
              left,
              arithmetic()));
    }
    return null;
  }

  private Term compared(Term left, Comparison comparison, SourceLocation place) {
    if (Stream.of("ANY", "SOME", "ALL").noneMatch(cursor::at)
        || !cursor.peek(1).is("(")
        || Stream.of("(", "SELECT", "WITH", "VALUES").noneMatch(cursor.peek(2)::is)) {
      return Term.call(comparison.function(), place, left, arithmetic());
    }
    boolean all = cursor.next().is("ALL");
    return negatedIf(
        all,
        any(
            left,
            all ? comparison.opposite() : comparison.kernel(),
            tokens.parenthesized(queries),
            place));
  }

  private Term identityTest(Term left, SourceLocation place) {
    if (cursor.accept("NULL") || cursor.accept("UNKNOWN")) {
      return Term.call("isNull", place, left);
    }
    if (cursor.accept("DISTINCT", "FROM")) {
      return negatedIf(true, Term.call("isNotDistinctFrom", place, left, arithmetic()));
    }
    if (!cursor.at("TRUE") && !cursor.at("FALSE")) {
      throw cursor.unexpected("NULL, TRUE, FALSE or DISTINCT FROM");
    }
    Term opposite = Literals.bool(cursor.next().is("FALSE"), place);
    return Term.call("isNotDistinctFrom", place, Term.call("not", place, left), opposite);
  }

  private Term membership(Term left, SourceLocation place) {
    List<Term> all = new ArrayList<>(List.of(left));
    String bracket = cursor.accept("[") ? "]" : ")";
    if (bracket.equals(")")) {
      cursor.expect("(");
      if (tokens.atQuery()) {
        SqlNode query = tokens.nested(queries);
        cursor.expect(")");
        return any(left, Kernel.EQUAL, query, place);
      }
    }
    all.addAll(tokens.nested(() -> tokens.listUpTo(bracket, this::expression)));
    return Term.call("in", place, all);
  }

  private static Term any(Term left, Kernel comparison, SqlNode query, SourceLocation place) {
    Form form = new Form.ParsedSubquery(new Form.Use.Any(comparison), query);
    return new Term(form, left.calls("tuple") ? left.operands() : List.of(left), place);
  }

  private static Term negatedIf(boolean negated, Term term) {
    return negated ? Term.call("not", term.place(), term) : term;
  }

  /**
   * An expression that has no comparison or logic outside parentheses. In MySQL {@code ||} is
   * logic.
   */
  Term arithmetic() {
    return arithmetic(tokens.dialect == Dialect.MYSQL ? 1 : 0);
  }

  private Term arithmetic(int level) {
    if (level == ARITHMETIC.size()) {
      return signed();
    }
    Term left = arithmetic(level + 1);
    while (true) {
      Token token = cursor.peek();
      String function =
          token.is(token.text())
              ? ARITHMETIC.get(level).get(token.text().toUpperCase(Locale.ROOT))
              : null;
      if (function == null) {
        return left;
      }
      SourceLocation place = tokens.place();
      cursor.next();
      // MySQL's operators on bits have no sign, unlike ClickHouse's functions.
      boolean unsigned = tokens.dialect == Dialect.MYSQL && function.startsWith("bit");
      left = Term.call(unsigned ? token.text() : function, place, left, arithmetic(level + 1));
    }
  }

  private Term signed() {
    SourceLocation place = tokens.place();
    if (cursor.accept("+")) {
      return tokens.nested(this::signed);
    }
    if (cursor.at("-") && cursor.peek(1).kind() == Token.Kind.NUMBER) {
      cursor.next();
      return operands.suffixes(Literals.number(cursor.next().text(), true, place));
    }
    if (cursor.at("-") || cursor.at("!")) {
      return Term.call(
          cursor.next().is("-") ? "negate" : "not", place, tokens.nested(this::signed));
    }
    if (tokens.dialect == Dialect.MYSQL && cursor.accept("~")) {
      return Term.call("~", place, tokens.nested(this::signed));
    }
    return operands.operand();
  }
}
