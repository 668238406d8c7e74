package dev.weft.planner.desugar;

import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.Names;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import java.util.ArrayList;
import java.util.List;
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
 * Desugars the parts of a query that are above SELECT: WITH, set operations, ORDER BY and LIMIT.
 */
final class QueryDesugarer {

  /** The names of the CTEs in scope, the innermost last. */
  private final List<String> commonTables = new ArrayList<>();

  private final Desugarer all;

  QueryDesugarer(Desugarer all) {
    this.all = all;
  }

  SqlNode query(Query query) {
    return switch (query) {
      case Query.Select select ->
          all.windows.within(select.windows(), () -> all.selects.select(select));
      case Query.Parenthesized parenthesized -> query(parenthesized.inner());
      case Query.With with -> with(with);
      case Query.SetOperation operation -> setOperation(operation);
      case Query.Ordered ordered ->
          all.windows.within(
              ordered.body() instanceof Query.Select select ? select.windows() : List.of(),
              () -> ordered(ordered));
      case Query.Values values ->
          balanced(SqlStdOperatorTable.UNION_ALL, values.rows().stream().map(this::row).toList());
      case Query.Explain explain ->
          throw Desugarer.unsupported(
              explain.span(),
              explain.kind().isEmpty() ? "EXPLAIN inside a query" : "EXPLAIN " + explain.kind());
      case Query.Opaque opaque -> throw opaque.refusal();
    };
  }

  /**
   * The spelling of the CTE that a name means; or else the name. Calcite matches a CTE's name only
   * exactly.
   */
  String commonTableOr(String name) {
    return Names.matches(name, commonTables.reversed(), own -> own).stream()
        .findFirst()
        .orElse(name);
  }

  private SqlNode with(Query.With with) {
    with.expressions()
        .forEach(expression -> Desugarer.refuse(expression, "WITH expression AS name"));
    int outer = commonTables.size();
    List<SqlNode> items =
        with.tables().stream().map(table -> commonTable(table, with.recursive())).toList();
    SqlNode body = query(with.body());
    commonTables.subList(outer, commonTables.size()).clear();
    SqlParserPos position = Desugarer.place(with).forCalcite();
    return new SqlWith(position, new SqlNodeList(items, position), body);
  }

  private SqlNode commonTable(Query.CommonTable table, boolean recursive) {
    SourceLocation place = Desugarer.place(table);
    SqlParserPos position = place.forCalcite();
    if (recursive) {
      commonTables.add(table.name());
    }
    SqlNode query = query(table.query());
    commonTables.add(table.name());
    Term.checkNesting(commonTables.size(), place);
    return new SqlWithItem(
        position,
        new SqlIdentifier(table.name(), position),
        table.columns().isEmpty()
            ? null
            : new SqlNodeList(FromDesugarer.identifiers(table.columns()), position),
        query,
        SqlLiteral.createBoolean(recursive && query.getKind() == SqlKind.UNION, position));
  }

  private SqlNode ordered(Query.Ordered ordered) {
    SourceLocation place = Desugarer.place(ordered);
    SqlNode body = query(ordered.body());
    List<Term> order =
        new ArrayList<>(ordered.order().stream().map(all.expressions::sortKey).toList());
    Desugarer.refuse(ordered.interpolate() == null ? null : ordered, "INTERPOLATE");
    Desugarer.refuse(ordered.settings(), "SETTINGS inside a query");
    if (ordered.limitBy() != null) {
      order.add(new Term(rows(ordered.limitBy()), all.terms(ordered.limitBy().by()), place));
    }
    Form.LimitBy rows =
        ordered.limit() == null ? new Form.LimitBy(0, Long.MAX_VALUE) : rows(ordered.limit());
    Desugarer.refuse(
        ordered.limit() == null || ordered.limit().by().isEmpty() ? null : ordered.limit(),
        "A second LIMIT BY");
    if (order.isEmpty() && rows.offset() == 0 && rows.count() == Long.MAX_VALUE) {
      return body;
    }
    SqlSelect select =
        body instanceof SqlSelect plain && plain.getOrderList() == null
            ? plain
            : SelectDesugarer.of(
                List.of(Term.leaf(new Form.Star(List.of()), place)), body, false, place);
    select.setOrderBy(new SqlNodeList(order, place.forCalcite()));
    select.setOffset(
        SqlLiteral.createExactNumeric(Long.toString(rows.offset()), place.forCalcite()));
    select.setFetch(SqlLiteral.createExactNumeric(Long.toString(rows.count()), place.forCalcite()));
    return select;
  }

  private static Form.LimitBy rows(Query.Limit limit) {
    Desugarer.refuse(limit.withTies() ? limit : null, "WITH TIES");
    return new Form.LimitBy(
        limit.offset() == null ? 0 : Literals.count(limit.offset()),
        limit.count() == null ? Long.MAX_VALUE : Literals.count(limit.count()));
  }

  private SqlNode setOperation(Query.SetOperation operation) {
    List<SqlNode> run = new ArrayList<>(List.of(operand(operation.operands().getFirst())));
    SqlSetOperator previous = SqlStdOperatorTable.UNION_ALL;
    int depth = 0;
    for (int index = 0; index < operation.operators().size(); index++) {
      SqlSetOperator operator = operator(operation.operators().get(index));
      Query next = operation.operands().get(index + 1);
      if (!operator.equals(previous) || operator.getKind() == SqlKind.EXCEPT) {
        run = new ArrayList<>(List.of(balanced(previous, run)));
        Term.checkNesting(++depth, Desugarer.place(next));
      }
      run.add(operand(next));
      previous = operator;
    }
    return balanced(previous, run);
  }

  /** ClickHouse and the standard differ on how far such a clause reaches. */
  private SqlNode operand(Query operand) {
    if (operand instanceof Query.Ordered || operand instanceof Query.With) {
      throw operand
          .span()
          .error(
              ErrorCode.SYNTAX_ERROR,
              "Syntax error: a part of UNION, INTERSECT or EXCEPT needs parentheses to have its own WITH, ORDER BY or LIMIT");
    }
    return query(operand);
  }

  private static SqlSetOperator operator(Query.SetOperator written) {
    boolean keepsDuplicates = Boolean.TRUE.equals(written.all());
    return switch (written.kind()) {
      case UNION -> keepsDuplicates ? SqlStdOperatorTable.UNION_ALL : SqlStdOperatorTable.UNION;
      case INTERSECT ->
          keepsDuplicates ? SqlStdOperatorTable.INTERSECT_ALL : SqlStdOperatorTable.INTERSECT;
      case EXCEPT -> keepsDuplicates ? SqlStdOperatorTable.EXCEPT_ALL : SqlStdOperatorTable.EXCEPT;
    };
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

  private SqlNode row(List<Expression> values) {
    SourceLocation place = Desugarer.place(values.getFirst());
    List<Term> items = new ArrayList<>();
    for (Term value : all.terms(values)) {
      items.add(new Term(new Form.Item("column_" + items.size(), false), List.of(value), place));
    }
    return SelectDesugarer.of(items, null, false, place);
  }
}
