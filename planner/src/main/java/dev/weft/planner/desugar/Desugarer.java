package dev.weft.planner.desugar;

import com.google.common.base.Suppliers;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.planner.outside.TableFunctions;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Query;
import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Desugars one query, and holds what the parts of that job share. */
public final class Desugarer {
  /**
   * @param functions the table functions that the query calls
   */
  public record Result(SqlNode query, TableFunctions functions) {}

  final boolean mysql;
  final TableFunctions functions = new TableFunctions();
  final QueryDesugarer queries = new QueryDesugarer(this);
  final SelectDesugarer selects = new SelectDesugarer(this);
  final FromDesugarer tables = new FromDesugarer(this);
  final ExpressionDesugarer expressions = new ExpressionDesugarer(this);
  final CallDesugarer calls = new CallDesugarer(this);
  final WindowDesugarer windows = new WindowDesugarer(this);
  final OrderDesugarer orders = new OrderDesugarer(this);
  final StarDesugarer stars = new StarDesugarer(this);
  final GeneratorDesugarer generators = new GeneratorDesugarer(this);
  final NamedExpressions named = new NamedExpressions();
  private final Supplier<Boolean> readsCatalog;

  private Desugarer(Query query) {
    this.mysql = query.span().dialect() == Dialect.MYSQL;
    this.readsCatalog =
        Suppliers.memoize(
            () ->
                query
                    .find(Expression.Name.class)
                    .flatMap(name -> name.parts().stream())
                    .anyMatch("information_schema"::equalsIgnoreCase));
  }

  public static Result desugar(Query query) {
    Desugarer all = new Desugarer(query);
    return new Result(all.queries.query(query), all.functions);
  }

  public static WeftException unsupported(Span where, String construct) {
    return where.error(
        ErrorCode.NOT_IMPLEMENTED, construct + " is not supported under use_mpp_engine = 1");
  }

  /** Refuses a part of the tree, if the query has it. */
  static void refuse(@Nullable Node part, String construct) {
    if (part != null) {
      throw unsupported(part.span(), construct);
    }
  }

  static WeftException expected(Node found, String what) {
    return found
        .span()
        .error(
            ErrorCode.SYNTAX_ERROR,
            "Syntax error: expected "
                + what
                + ", but found "
                + Excerpt.of(found.span().text(), 40));
  }

  static SourceLocation place(Node node) {
    return SourceLocation.of(node.span());
  }

  Term term(Expression expression) {
    return expressions.term(expression);
  }

  List<Term> terms(List<Expression> written) {
    return written.stream().map(this::term).toList();
  }

  /** Whether the query names information_schema. */
  boolean readsCatalog() {
    return readsCatalog.get();
  }
}
