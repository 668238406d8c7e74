package dev.weft.sql.text;

import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.util.stream.Stream;

/** A column stores the digits of a quotient that MySQL computes and does not show. */
public final class Unrounded {
  /** Gives its argument with those digits. */
  public static final String FUNCTION = "weft_unrounded";

  private Unrounded() {}

  /** The text of a value that is to be stored, from the text that it has otherwise. */
  public static String of(String sql, Expression value) {
    return divides(value) ? FUNCTION + "(" + sql + ")" : sql;
  }

  /** The same for the SELECT of an INSERT. */
  public static Statement.Select of(Statement.Select select) {
    TextEdits edits = new TextEdits();
    select
        .query()
        .outermost()
        .flatMap(
            part ->
                part instanceof Query.Select one && !one.distinct()
                    ? one.items().stream()
                    : Stream.empty())
        .map(Expression::bare)
        .filter(Unrounded::divides)
        .forEach(value -> edits.replace(value.span(), " " + of(value.span().text(), value)));
    String sql = edits.applyTo(select.sql());
    return sql.equals(select.sql()) ? select : Parser.select(sql, Dialect.MYSQL);
  }

  private static boolean divides(Expression value) {
    return value.span().dialect() == Dialect.MYSQL
        && !(value instanceof Expression.Star)
        && value
            .find(Expression.class)
            .anyMatch(
                part ->
                    (part instanceof Expression.Operation operation
                            && operation.operator() == Operator.DIVIDE)
                        || (part instanceof Expression.Call call && call.is("AVG")));
  }
}
