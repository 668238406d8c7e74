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
import org.apache.calcite.sql.SqlSetOperator;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Desugars the parts of a query that are above SELECT: WITH, set operations and VALUES. */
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
          query(new Query.Ordered(select.span(), select, List.of(), null, null, null, null));
      case Query.Parenthesized parenthesized -> query(parenthesized.inner());
      case Query.With with ->
          all.named.within(
              with.expressions(), () -> with.tables().isEmpty() ? query(with.body()) : with(with));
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
    SqlNode body =
        ordered.body() instanceof Query.Select select
            ? all.selects.select(select)
            : query(ordered.body());
    Desugarer.refuse(ordered.settings(), "SETTINGS inside a query");
    return all.orders.apply(ordered, body);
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
  static SqlNode balanced(SqlSetOperator operator, List<SqlNode> queries) {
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
