package dev.weft.sql.text;

import dev.weft.block.type.Type;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.util.List;

/** A column of numbers stores the digits of a quotient that MySQL computes and does not show. */
public final class Unrounded {
  /** Gives its argument with those digits. */
  public static final String FUNCTION = "weft_unrounded";

  private Unrounded() {}

  /** Whether a value that is stored in a column of this type needs {@link #FUNCTION}. */
  public static boolean matters(Expression value, Type stored) {
    return value.span().dialect() == Dialect.MYSQL
        && (stored.bare() instanceof Type.Decimal || stored.bare() instanceof Type.Floating)
        && value
            .find(Expression.class)
            .anyMatch(
                part ->
                    (part instanceof Expression.Operation operation
                            && operation.operator() == Operator.DIVIDE)
                        || (part instanceof Expression.Call call && call.is("AVG")));
  }

  /**
   * @param sql the value's text
   */
  public static String of(String sql, Expression value, Type stored) {
    return matters(value, stored) ? FUNCTION + "(" + sql + ")" : sql;
  }

  /** The SELECT of an INSERT into columns of these types. */
  public static Statement.Select of(Statement.Select select, List<Type> stored) {
    TextEdits edits = new TextEdits();
    for (Query part : select.query().outermost().toList()) {
      if (part instanceof Query.Select one
          && !one.distinct()
          && one.items().size() == stored.size()) {
        for (int index = 0; index < stored.size(); index++) {
          Expression value = one.items().get(index).bare();
          if (matters(value, stored.get(index))) {
            edits.replace(value.span(), " " + of(value.span().text(), value, stored.get(index)));
          }
        }
      }
    }
    String sql = edits.applyTo(select.sql());
    return sql.equals(select.sql()) ? select : Parser.select(sql, Dialect.MYSQL);
  }
}
