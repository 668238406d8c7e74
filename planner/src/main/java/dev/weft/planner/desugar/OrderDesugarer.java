package dev.weft.planner.desugar;

import static java.util.Objects.requireNonNull;

import dev.weft.block.error.ErrorCode;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.Query.Fill.Clause;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.OrderItem;
import dev.weft.sql.tree.Query;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.jspecify.annotations.Nullable;

/**
 * Desugars ORDER BY, LIMIT and their kin. Those that Calcite has no place for follow the keys in
 * its ORDER BY.
 */
final class OrderDesugarer {
  private final Desugarer all;

  OrderDesugarer(Desugarer all) {
    this.all = all;
  }

  /** Adds the clauses to the desugared body, or to a SELECT over it. */
  SqlNode apply(Query.Ordered ordered, SqlNode body) {
    SourceLocation place = Desugarer.place(ordered);
    List<Term> order =
        new ArrayList<>(ordered.order().stream().map(all.expressions::keyWithoutFill).toList());
    fill(ordered).ifPresent(order::add);
    limitBy(ordered).ifPresent(order::add);
    Query.Limit limit = limit(ordered);
    if (limit != null && limit.withTies()) {
      if (ordered.order().isEmpty()) {
        throw limit
            .span()
            .error(ErrorCode.SYNTAX_ERROR, "Syntax error: WITH TIES needs an ORDER BY");
      }
      order.add(Term.leaf(new Form.WithTies(), place));
    }
    Form.LimitBy rows = limit == null ? new Form.LimitBy(0, Long.MAX_VALUE) : rows(limit);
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

  private static Query.@Nullable Limit limit(Query.Ordered ordered) {
    Query.Limit limit = ordered.limit();
    Desugarer.refuse(limit == null || limit.by().isEmpty() ? null : limit, "A second LIMIT BY");
    if (ordered.body() instanceof Query.Select select && select.top() != null) {
      Desugarer.refuse(limit, "LIMIT after TOP");
      return select.top();
    }
    return limit;
  }

  /** DISTINCT ON is LIMIT 1 BY. */
  private Optional<Term> limitBy(Query.Ordered ordered) {
    Query.Limit limit = ordered.limitBy();
    if (ordered.body() instanceof Query.Select select && !select.distinctOn().isEmpty()) {
      Desugarer.refuse(limit, "LIMIT BY after DISTINCT ON");
      return Optional.of(
          new Term(
              new Form.LimitBy(0, 1), all.terms(select.distinctOn()), Desugarer.place(select)));
    }
    Desugarer.refuse(limit != null && limit.withTies() ? limit : null, "WITH TIES in LIMIT BY");
    return Optional.ofNullable(limit)
        .map(each -> new Term(rows(each), all.terms(each.by()), Desugarer.place(ordered)));
  }

  private static Form.LimitBy rows(Query.Limit limit) {
    return new Form.LimitBy(
        limit.offset() == null ? 0 : Literals.count(limit.offset()),
        limit.count() == null ? Long.MAX_VALUE : Literals.count(limit.count()));
  }

  private Optional<Term> fill(Query.Ordered ordered) {
    List<OrderItem> filled = ordered.order().stream().filter(item -> item.fill() != null).toList();
    if (filled.isEmpty()) {
      Desugarer.refuse(
          ordered.interpolate() == null ? null : ordered, "INTERPOLATE without WITH FILL");
      return Optional.empty();
    }
    Desugarer.refuse(filled.size() > 1 ? filled.get(1) : null, "WITH FILL on a second key");
    OrderItem.Fill fill = requireNonNull(filled.getFirst().fill());
    Map<Clause, Term> clauses = new EnumMap<>(Clause.class);
    Optional.ofNullable(fill.from()).ifPresent(from -> clauses.put(Clause.FROM, all.term(from)));
    Optional.ofNullable(fill.to()).ifPresent(to -> clauses.put(Clause.TO, all.term(to)));
    Optional.ofNullable(fill.step()).ifPresent(step -> clauses.put(Clause.STEP, all.term(step)));
    Optional.ofNullable(fill.staleness())
        .ifPresent(staleness -> clauses.put(Clause.STALENESS, all.term(staleness)));
    List<String> interpolated =
        ordered.interpolate() == null
            ? null
            : ordered.interpolate().stream().map(OrderDesugarer::interpolated).toList();
    return Optional.of(
        new Term(
            new Form.Fill(
                ordered.order().indexOf(filled.getFirst()),
                List.copyOf(clauses.keySet()),
                interpolated),
            List.copyOf(clauses.values()),
            Desugarer.place(fill)));
  }

  private static String interpolated(Expression written) {
    if (written.bare() instanceof Expression.Name name
        && (!(written instanceof Expression.Aliased aliased)
            || aliased.alias().equals(name.dotted()))) {
      return name.last();
    }
    throw Desugarer.unsupported(written.span(), "An expression in INTERPOLATE");
  }
}
