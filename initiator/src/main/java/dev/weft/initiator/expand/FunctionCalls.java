package dev.weft.initiator.expand;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.SqlFunction;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TableExpression;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts the bodies of SQL functions in place of their outermost calls. */
final class FunctionCalls {
  private FunctionCalls() {}

  static void expand(Node root, Map<String, SqlFunction> functions, TextEdits edits) {
    Set<Span> tables =
        root.find(TableExpression.Item.class)
            .map(item -> item.source().span())
            .collect(Collectors.toSet());
    List<Expression.Call> calls =
        root.find(Expression.Call.class)
            .filter(call -> functions.containsKey(call.name()) && !tables.contains(call.span()))
            .toList();
    calls.forEach(
        call ->
            edits.replace(
                call.span(), " (" + body(call, requireNonNull(functions.get(call.name()))) + ")"));
    // A column keeps the name that its user wrote.
    root.find(Query.Select.class)
        .flatMap(select -> select.items().stream())
        .filter(
            item ->
                !(item instanceof Expression.Aliased || item instanceof Expression.Star)
                    && calls.stream().anyMatch(call -> item.span().contains(call.span())))
        .forEach(
            item ->
                edits.surround(
                    item.span(),
                    "",
                    " AS "
                        + SqlPrinter.name(
                            CharMatcher.whitespace().collapseFrom(item.span().text(), ' '),
                            item.span().dialect())
                        + " "));
  }

  private static String body(Expression.Call call, SqlFunction function) {
    if (call.arguments().size() != function.parameters().size()
        || !call.parameters().isEmpty()
        || call.distinct()
        || !call.order().isEmpty()) {
      throw call.span()
          .error(
              ErrorCode.BAD_ARGUMENTS,
              "The function %s takes (%s)"
                  .formatted(function.name(), String.join(", ", function.parameters())));
    }
    Dialect dialect = call.span().dialect();
    Expression body = Parser.expression(function.body());
    SqlPrinter printer = new SqlPrinter(dialect);
    List<Expression.Lambda> lambdas = body.find(Expression.Lambda.class).toList();
    // A lambda's parameter must not capture a name in an argument.
    UnaryOperator<String> unused =
        name ->
            SqlPrinter.name(
                Stream.iterate(name, taken -> taken + "_")
                    .filter(
                        each -> !call.mentions(each) && (each.equals(name) || !body.mentions(each)))
                    .findFirst()
                    .orElseThrow(),
                dialect);
    for (Expression.Lambda lambda : lambdas) {
      Span head =
          new Span(
              function.body(),
              Dialect.CLICKHOUSE,
              lambda.span().start(),
              lambda.body().span().start(),
              false);
      printer.replace(
          head,
          lambda.parameters().stream().map(unused).collect(Collectors.joining(", ", "(", ") ->")));
    }
    body.find(Expression.Name.class)
        .forEach(
            name -> {
              String first = name.parts().getFirst();
              String fields =
                  name.parts().stream()
                      .skip(1)
                      .map(part -> "." + SqlPrinter.name(part, dialect))
                      .collect(Collectors.joining());
              if (lambdas.stream()
                  .anyMatch(
                      lambda ->
                          lambda.span().contains(name.span())
                              && lambda.parameters().contains(first))) {
                printer.replace(name.span(), unused.apply(first) + fields);
              } else if (function.parameters().contains(first)) {
                Expression argument = call.arguments().get(function.parameters().indexOf(first));
                String text = new SqlPrinter(dialect).print(argument.span());
                printer.replace(
                    name.span(),
                    (argument instanceof Expression.Name
                                || argument instanceof Expression.Star
                                || argument instanceof Expression.Lambda
                                || argument.string().isPresent()
                            ? text
                            : "(" + text + ")")
                        + fields);
              }
            });
    return printer.print(body.span());
  }
}
