package dev.weft.planner.parse;

import dev.weft.block.error.ErrorCode;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Parses one SELECT, from its list to QUALIFY. */
final class SelectParser {
  private static final int MOST_GROUPING_SETS = 4_096;

  /** MySQL's words after SELECT that change no answer. */
  private static final List<String> HINTS =
      List.of(
          "HIGH_PRIORITY",
          "STRAIGHT_JOIN",
          "SQL_SMALL_RESULT",
          "SQL_BIG_RESULT",
          "SQL_BUFFER_RESULT",
          "SQL_CACHE",
          "SQL_NO_CACHE");

  private final Tokens tokens;
  private final TokenCursor cursor;
  private final ExpressionParser expressions;
  private final FromParser from;

  SelectParser(Tokens tokens, ExpressionParser expressions, FromParser from) {
    this.tokens = tokens;
    this.cursor = tokens.cursor;
    this.expressions = expressions;
    this.from = from;
  }

  static SqlSelect of(List<Term> items, @Nullable SqlNode from, SourceLocation place) {
    return of(items, from, false, place);
  }

  private static SqlSelect of(
      List<Term> items, @Nullable SqlNode from, boolean distinct, SourceLocation place) {
    SqlParserPos position = place.forCalcite();
    SqlNodeList keywords =
        new SqlNodeList(
            distinct ? List.of(SqlSelectKeyword.DISTINCT.symbol(position)) : List.of(), position);
    return new SqlSelect(
        position,
        keywords,
        new SqlNodeList(items, position),
        from,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }

  SqlSelect select() {
    SourceLocation place = tokens.place();
    cursor.expect("SELECT");
    expressions.windows().readDefinitionsAhead();
    skipHints();
    boolean distinct =
        !cursor.accept("ALL")
            && (cursor.accept("DISTINCT")
                || (tokens.dialect == Dialect.MYSQL && cursor.accept("DISTINCTROW")));
    skipHints();
    if (distinct && cursor.at("ON")) {
      throw tokens.unsupported("DISTINCT ON");
    }
    List<Term> items = CatalogIdioms.withoutAssignments(tokens.commaSeparated(expressions::item));
    SqlSelect select = of(items, cursor.accept("FROM") ? from.from() : null, distinct, place);
    List<Term> conditions = new ArrayList<>();
    for (String keyword : List.of("PREWHERE", "WHERE")) {
      if (cursor.accept(keyword)) {
        conditions.add(expressions.expression());
      }
    }
    if (!conditions.isEmpty()) {
      select.setWhere(
          conditions.size() == 1 ? conditions.getFirst() : Term.call("and", place, conditions));
    }
    if (cursor.accept("GROUP", "BY")) {
      select.setGroupBy(SqlNodeList.of(groupBy()));
    }
    if (cursor.accept("HAVING")) {
      select.setHaving(expressions.expression());
    }
    expressions.windows().skipDefinitions();
    if (cursor.accept("QUALIFY")) {
      select.setQualify(expressions.expression());
    }
    return select;
  }

  private void skipHints() {
    while (tokens.dialect == Dialect.MYSQL && HINTS.stream().anyMatch(cursor::at)) {
      cursor.next();
    }
    if (cursor.at("SQL_CALC_FOUND_ROWS")) {
      throw tokens.unsupported("SQL_CALC_FOUND_ROWS");
    }
  }

  private Term groupBy() {
    SourceLocation place = tokens.place();
    if (cursor.at("ALL")) {
      throw tokens.unsupported("GROUP BY ALL");
    }
    List<Term> keys = new ArrayList<>();
    List<List<Integer>> sets = List.of(List.of());
    for (List<List<Integer>> factor : tokens.commaSeparated(() -> groupingElement(keys))) {
      sets = product(sets, factor);
    }
    if (sets.size() == 1 && (cursor.at("WITH", "ROLLUP") || cursor.at("WITH", "CUBE"))) {
      List<List<Integer>> each = sets.getFirst().stream().map(List::of).toList();
      cursor.next();
      sets = cursor.next().is("CUBE") ? cube(each) : rollup(each);
    }
    if (cursor.at("WITH", "TOTALS")) {
      throw tokens.unsupported("WITH TOTALS");
    }
    return new Term(new Form.Groups(sets), keys, place);
  }

  /** The sets that one element stands for. Its expressions are added to the keys. */
  private List<List<Integer>> groupingElement(List<Term> keys) {
    if (cursor.accept("GROUPING", "SETS")) {
      return tokens.parenthesized(() -> tokens.commaSeparated(() -> groupingElement(keys))).stream()
          .flatMap(List::stream)
          .toList();
    }
    if (cursor.at("ROLLUP", "(") || cursor.at("CUBE", "(")) {
      boolean cube = cursor.next().is("CUBE");
      List<List<Integer>> parts =
          tokens.parenthesized(() -> tokens.commaSeparated(() -> plainSet(keys)));
      return cube ? cube(parts) : rollup(parts);
    }
    return List.of(plainSet(keys));
  }

  private List<Integer> plainSet(List<Term> keys) {
    int first = keys.size();
    boolean parenthesized = cursor.at("(");
    if (!cursor.accept("(", ")")) {
      Term key = expressions.expression();
      keys.addAll(parenthesized && key.calls("tuple") ? key.operands() : List.of(key));
    }
    return IntStream.range(first, keys.size()).boxed().toList();
  }

  private static List<List<Integer>> rollup(List<List<Integer>> parts) {
    return IntStream.rangeClosed(0, parts.size())
        .mapToObj(
            dropped -> parts.stream().limit(parts.size() - dropped).flatMap(List::stream).toList())
        .toList();
  }

  private List<List<Integer>> cube(List<List<Integer>> parts) {
    List<List<Integer>> sets = List.of(List.of());
    for (List<Integer> part : parts) {
      sets = product(sets, List.of(part, List.of()));
    }
    return sets;
  }

  private List<List<Integer>> product(List<List<Integer>> left, List<List<Integer>> right) {
    if ((long) left.size() * right.size() > MOST_GROUPING_SETS) {
      throw tokens
          .place()
          .error(
              ErrorCode.LIMIT_EXCEEDED,
              "A GROUP BY may have at most " + MOST_GROUPING_SETS + " grouping sets");
    }
    return left.stream()
        .flatMap(
            first ->
                right.stream()
                    .map(second -> Stream.concat(first.stream(), second.stream()).toList()))
        .toList();
  }
}
