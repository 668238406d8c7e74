package dev.weft.planner.parse;

import dev.weft.planner.outside.TableFunctions;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSetOperator;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Parses a statement, and the parts of a query that are above SELECT: WITH, set operations, ORDER
 * BY and LIMIT.
 */
public final class QueryParser {
  /** A query, and whether EXPLAIN or EXPLAIN ANALYZE came before it. */
  public record Parsed(SqlNode query, boolean explain, boolean analyze, TableFunctions functions) {}

  private final Tokens tokens;
  private final TokenCursor cursor;
  private final ExpressionParser expressions;
  private final SelectParser selects;
  private final List<String> commonTables = new ArrayList<>();

  private QueryParser(String sql, Dialect dialect) {
    this.tokens = new Tokens(sql, dialect);
    this.cursor = tokens.cursor;
    this.expressions = new ExpressionParser(tokens, this::query);
    this.selects =
        new SelectParser(
            tokens, expressions, new FromParser(tokens, expressions, this::query, commonTables));
  }

  public static Parsed parse(String sql, Dialect dialect) {
    QueryParser parser = new QueryParser(sql, dialect);
    boolean explain = parser.cursor.accept("EXPLAIN");
    boolean analyze = explain && parser.cursor.accept("ANALYZE");
    SqlNode query = parser.query();
    parser.cursor.expectEnd();
    return new Parsed(query, explain, analyze, parser.tokens.functions);
  }

  private SqlNode query() {
    SourceLocation place = tokens.place();
    if (!cursor.accept("WITH")) {
      return ordered();
    }
    boolean recursive =
        cursor.peek(1).isName() && !cursor.peek(1).is("AS") && cursor.accept("RECURSIVE");
    int outer = commonTables.size();
    List<SqlNode> items = tokens.commaSeparated(() -> commonTable(recursive));
    SqlNode body = ordered();
    commonTables.subList(outer, commonTables.size()).clear();
    return new SqlWith(place.forCalcite(), new SqlNodeList(items, place.forCalcite()), body);
  }

  private SqlNode commonTable(boolean recursive) {
    SqlParserPos position = tokens.place().forCalcite();
    String name = cursor.name();
    SqlNodeList columns =
        cursor.at("(") ? new SqlNodeList(FromParser.columnNames(tokens), position) : null;
    cursor.expect("AS");
    cursor.accept("MATERIALIZED");
    if (recursive) {
      commonTables.add(name);
    }
    SqlNode query = tokens.parenthesized(this::query);
    commonTables.add(name);
    Term.checkNesting(commonTables.size(), tokens.place());
    return new SqlWithItem(
        position,
        new SqlIdentifier(name, position),
        columns,
        query,
        SqlLiteral.createBoolean(recursive && query.getKind() == SqlKind.UNION, position));
  }

  private SqlNode ordered() {
    SourceLocation place = tokens.place();
    Map<String, WindowParser.Definition> windows = expressions.windows().openScope();
    SqlNode body =
        setOperations(
            List.of("UNION", "EXCEPT"), () -> setOperations(List.of("INTERSECT"), this::primary));
    List<Term> order = new ArrayList<>();
    if (cursor.accept("ORDER", "BY")) {
      order.addAll(tokens.commaSeparated(expressions::sortKey));
    }
    Form.LimitBy rows = limit();
    if (cursor.accept("BY")) {
      order.add(new Term(rows, expressions.list(), place));
      rows = limit();
    }
    expressions.windows().closeScope(windows);
    if (order.isEmpty() && rows.offset() == 0 && rows.count() == Long.MAX_VALUE) {
      return body;
    }
    SqlSelect select =
        body instanceof SqlSelect plain && plain.getOrderList() == null
            ? plain
            : SelectParser.of(List.of(Term.leaf(new Form.Star(List.of()), place)), body, place);
    select.setOrderBy(new SqlNodeList(order, place.forCalcite()));
    select.setOffset(
        SqlLiteral.createExactNumeric(Long.toString(rows.offset()), place.forCalcite()));
    select.setFetch(SqlLiteral.createExactNumeric(Long.toString(rows.count()), place.forCalcite()));
    return select;
  }

  private Form.LimitBy limit() {
    long offset = 0;
    long count = Long.MAX_VALUE;
    boolean offsetFirst = cursor.accept("OFFSET");
    if (offsetFirst) {
      offset = rowCount();
    }
    if (cursor.accept("LIMIT") && !cursor.accept("ALL")) {
      count = tokens.count();
      if (!offsetFirst && cursor.accept(",")) {
        offset = count;
        count = tokens.count();
      } else if (!offsetFirst && cursor.accept("OFFSET")) {
        offset = rowCount();
      }
    } else if (cursor.accept("FETCH", "FIRST") || cursor.accept("FETCH", "NEXT")) {
      count = cursor.accept("ROW") || cursor.accept("ROWS") ? 1 : rowCount();
      if (!cursor.at("WITH")) {
        cursor.expect("ONLY");
      }
    }
    if (cursor.at("WITH", "TIES") || cursor.at("WITH", "FILL")) {
      throw tokens.unsupported("WITH " + cursor.peek(1).text());
    }
    return new Form.LimitBy(offset, count);
  }

  private long rowCount() {
    long count = tokens.count();
    if (!cursor.accept("ROWS")) {
      cursor.accept("ROW");
    }
    return count;
  }

  private SqlNode setOperations(List<String> words, Supplier<SqlNode> operand) {
    List<SqlNode> run = new ArrayList<>(List.of(operand.get()));
    SqlSetOperator previous = SqlStdOperatorTable.UNION_ALL;
    int depth = 0;
    while (words.stream().anyMatch(cursor::at)) {
      SqlSetOperator operator = setOperator();
      if (!operator.equals(previous) || operator.getKind() == SqlKind.EXCEPT) {
        run = new ArrayList<>(List.of(balanced(previous, run)));
        Term.checkNesting(++depth, tokens.place());
      }
      run.add(operand.get());
      previous = operator;
    }
    return balanced(previous, run);
  }

  private SqlSetOperator setOperator() {
    Token word = cursor.next();
    boolean all = !cursor.accept("DISTINCT") && cursor.accept("ALL");
    if (word.is("UNION")) {
      return all ? SqlStdOperatorTable.UNION_ALL : SqlStdOperatorTable.UNION;
    }
    if (word.is("INTERSECT")) {
      return all ? SqlStdOperatorTable.INTERSECT_ALL : SqlStdOperatorTable.INTERSECT;
    }
    return all ? SqlStdOperatorTable.EXCEPT_ALL : SqlStdOperatorTable.EXCEPT;
  }

  /**
   * A run of one associative operator, as a shallow tree, since Calcite's set operations have two
   * operands.
   */
  private static SqlNode balanced(SqlSetOperator operator, List<SqlNode> queries) {
    if (queries.size() == 1) {
      return queries.getFirst();
    }
    int half = queries.size() / 2;
    SqlNode right = balanced(operator, queries.subList(half, queries.size()));
    return new SqlBasicCall(
        operator,
        List.of(balanced(operator, queries.subList(0, half)), right),
        right.getParserPosition());
  }

  private SqlNode primary() {
    if (cursor.at("(")) {
      return tokens.parenthesized(this::query);
    }
    if (cursor.accept("VALUES")) {
      return balanced(SqlStdOperatorTable.UNION_ALL, tokens.commaSeparated(this::valuesRow));
    }
    return selects.select();
  }

  private SqlNode valuesRow() {
    SourceLocation place = tokens.place();
    cursor.accept("ROW");
    List<Term> items = new ArrayList<>();
    for (Term value : tokens.parenthesized(expressions::list)) {
      items.add(new Term(new Form.Item("column_" + items.size(), false), List.of(value), place));
    }
    return SelectParser.of(items, null, place);
  }
}
