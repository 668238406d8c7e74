package dev.weft.initiator.expand;

import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.View;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.QueryParameter;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.TableExpression;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Puts the queries of parameterized views in place of their calls, such as {@code
 * orders_of(customer = 7)}.
 *
 * @param catalog as the user may read it
 */
record ViewCalls(Catalog catalog, SessionState state) {
  void expand(Node root, TextEdits edits) {
    root.find(TableExpression.Item.class)
        .forEach(
            item -> {
              if (item.source() instanceof Expression.Call call) {
                ObjectName name = Dictionary.name(call.name(), state.database());
                View view = name.view(catalog).filter(View::isParameterized).orElse(null);
                if (view != null) {
                  edits.replace(
                      call.span(),
                      " ("
                          + query(view, call)
                          + ")"
                          + (item.alias() == null
                              ? " AS " + SqlPrinter.name(name.name(), call.span().dialect())
                              : "")
                          + " ");
                } else if (call.arguments().stream()
                    .anyMatch(
                        argument ->
                            argument instanceof Expression.Operation pair
                                && pair.operator() == Operator.EQUALS
                                && pair.operands().getFirst() instanceof Expression.Name)) {
                  catalog.requireReadable(name.database(), name.name());
                }
              } else if (item.source() instanceof Expression.Name name
                  && !(root instanceof Statement.Show)
                  && !Query.isCommonTable(root, name)
                  && ObjectName.of(name, state.database())
                      .view(catalog)
                      .filter(View::isParameterized)
                      .isPresent()) {
                throw name.span()
                    .error(
                        ErrorCode.UNKNOWN_QUERY_PARAMETER,
                        "The view "
                            + name.last()
                            + " has parameters; call it as "
                            + name.last()
                            + "(name = value)");
              }
            });
  }

  private String query(View view, Expression.Call call) {
    Dialect dialect = call.span().dialect();
    if (view.dialect() != dialect) {
      throw call.span()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "The view %s has parameters, so it can be called only under sql_dialect = '%s', in which it was made"
                  .formatted(view.name(), view.dialect().name().toLowerCase(Locale.ROOT)));
    }
    Map<String, Expression> values = new HashMap<>();
    for (Expression argument : call.arguments()) {
      if (!(argument instanceof Expression.Operation pair
          && pair.operator() == Operator.EQUALS
          && pair.operands().getFirst() instanceof Expression.Name name)) {
        throw argument
            .span()
            .error(ErrorCode.BAD_ARGUMENTS, "A view's parameter is given as name = value");
      }
      values.put(name.dotted(), pair.operands().getLast());
    }
    TextEdits edits = new TextEdits();
    for (QueryParameter parameter : QueryParameter.in(view.sql(), dialect)) {
      Expression value = values.get(parameter.name());
      if (value == null) {
        throw call.span()
            .error(
                ErrorCode.UNKNOWN_QUERY_PARAMETER,
                "The view " + view.name() + " needs a value for " + parameter.name());
      }
      edits.replace(parameter.span(), " " + typed(value, parameter) + " ");
    }
    Query query = Parser.query(view.sql(), dialect);
    Set<Span> read = Query.tablesIn(query).map(Expression.Name::span).collect(Collectors.toSet());
    TableNames.qualify(
        TableNames.readBy(query)
            .filter(
                name ->
                    read.contains(name.span())
                        || ObjectName.of(name, view.database()).taken(catalog)),
        view.database(),
        edits);
    return new SqlPrinter(dialect).print(Span.of(edits.applyTo(view.sql()), dialect));
  }

  private static String typed(Expression value, QueryParameter parameter) {
    Dialect dialect = value.span().dialect();
    if (parameter.isName()) {
      return SqlPrinter.name(
          value
              .string()
              .or(value::simpleName)
              .orElseThrow(
                  () ->
                      value
                          .span()
                          .error(
                              ErrorCode.BAD_ARGUMENTS,
                              "The parameter " + parameter.name() + " takes a name")),
          dialect);
    }
    // Within the view, a name could be taken for one of its columns.
    if (!(value instanceof Expression.Subquery)
        && value
            .find(Node.class)
            .anyMatch(
                part ->
                    part instanceof Expression.Name
                        && !value
                            .find(Expression.Interval.class)
                            .anyMatch(interval -> part.equals(interval.unit())))) {
      throw value
          .span()
          .error(
              ErrorCode.BAD_ARGUMENTS, "The parameter " + parameter.name() + " takes a constant");
    }
    String text = new SqlPrinter(dialect).print(value.span());
    if (parameter.afterIn()
        && dialect != Dialect.CLICKHOUSE
        && value instanceof Expression.Operation list
        && list.operator() == Operator.ARRAY) {
      return "(" + text.substring(1, text.length() - 1) + ")";
    }
    return parameter.type().equals("String") && value.string().isPresent()
        ? text
        : "CAST(" + text + ", " + SqlPrinter.string(parameter.type(), dialect) + ")";
  }
}
