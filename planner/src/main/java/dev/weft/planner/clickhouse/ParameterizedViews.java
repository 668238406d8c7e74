package dev.weft.planner.clickhouse;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.ObjectName;
import dev.weft.planner.logical.Planning;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.QueryParameter;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TableExpression;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes an attached server's parameterized views into the query that calls them, as the server
 * would.
 */
final class ParameterizedViews {
  private static final int MOST_NESTING = 20;

  private ParameterizedViews() {}

  static Query expand(Query query, String database, Planning planning) {
    Query expanded = query;
    for (int depth = 0; planning.hasServer(); depth++) {
      TextEdits edits = new TextEdits();
      List<TableExpression.Item> calls =
          expanded
              .find(TableExpression.Item.class)
              .filter(
                  item ->
                      item.source() instanceof Expression.Call call && !arguments(call).isEmpty())
              .toList();
      if (calls.isEmpty()) {
        break;
      }
      Unsupported.refuseIf(depth == MOST_NESTING, "Parameterized views that are nested so deeply");
      for (TableExpression.Item item : calls) {
        Expression.Call call = (Expression.Call) item.source();
        int dot = call.name().indexOf('.');
        ObjectName name =
            new ObjectName(
                dot < 0 ? database : call.name().substring(0, dot), call.name().substring(dot + 1));
        edits.replace(
            call.span(),
            "("
                + filled(definition(name, planning), arguments(call))
                + ")"
                + (item.alias() == null ? " AS " + SqlText.identifier(name.name()) : ""));
      }
      String sql = edits.applyTo(expanded.span().sql());
      expanded =
          Parser.query(
              sql.substring(
                  expanded.span().start(),
                  sql.length() - (expanded.span().sql().length() - expanded.span().end())),
              Dialect.CLICKHOUSE);
    }
    return expanded;
  }

  /** The SQL of each, by name; or none, unless all are written {@code name = value}. */
  private static Map<String, Expression> arguments(Expression.Call call) {
    Map<String, Expression> values = new HashMap<>();
    for (Expression argument : call.arguments()) {
      if (!(argument instanceof Expression.Operation pair
          && pair.operator() == Operator.EQUALS
          && pair.operands().getFirst() instanceof Expression.Name name)) {
        return Map.of();
      }
      values.put(name.dotted(), pair.operands().getLast());
    }
    return values;
  }

  /** The scans run as the user, so the view must be one that has its invoker's privileges. */
  private static String definition(ObjectName name, Planning planning) {
    List<List<Value>> found =
        planning.askServer(
            "SELECT as_select FROM system.tables WHERE database = %s AND name = %s AND engine = 'View' AND NOT match(create_table_query, 'SQL SECURITY (DEFINER|NONE)')"
                .formatted(SqlText.string(name.database()), SqlText.string(name.name())),
            Map.of());
    Unsupported.refuseIf(
        found.isEmpty()
            || !planning
                .askServer(
                    "CHECK GRANT SELECT ON " + SqlText.qualified(name.database(), name.name()),
                    Map.of())
                .equals(List.of(List.of(Value.of(1)))),
        "The table function or view " + name);
    return SqlText.printed(found.getFirst().getFirst());
  }

  private static String filled(String sql, Map<String, Expression> arguments) {
    TextEdits edits = new TextEdits();
    for (QueryParameter parameter : QueryParameter.in(sql, Dialect.CLICKHOUSE)) {
      Expression value = arguments.get(parameter.name());
      if (value == null
          || parameter.isName()
          || value
              .find(Node.class)
              .anyMatch(part -> part instanceof Expression.Name || part instanceof Query)) {
        throw Unsupported.construct("A view with this value for its parameter " + parameter.name());
      }
      String text = SqlPrinter.sql(value);
      edits.replace(
          parameter.span(),
          parameter.type().equals("String") && value.string().isPresent()
              ? text
              : "_CAST(" + text + ", " + SqlText.string(parameter.type()) + ")");
    }
    return edits.applyTo(sql);
  }
}
