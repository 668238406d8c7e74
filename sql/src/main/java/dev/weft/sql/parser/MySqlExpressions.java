package dev.weft.sql.parser;

import com.google.common.base.Ascii;
import dev.weft.block.error.ErrorCode;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.mysql.MySqlTable;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Query;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The expressions that the catalog keeps in MySQL's dialect: checks, defaults and generated
 * columns.
 */
public final class MySqlExpressions {
  private static final Set<String> WITH_UNIT =
      Set.of("TIMESTAMPDIFF", "TIMESTAMPADD", "EXTRACT", "GET_FORMAT");

  private MySqlExpressions() {}

  public static Expression parse(String sql) {
    return Parser.whole(sql, Dialect.MYSQL, Grammar::expression);
  }

  public static Stream<String> columns(String sql) {
    return sql.isEmpty() ? Stream.empty() : names(parse(sql)).map(Expression.Name::last);
  }

  /** With other SQL in a column's place. */
  public static String replaced(String sql, String column, String other) {
    if (sql.isEmpty()) {
      return sql;
    }
    Expression parsed = parse(sql);
    SqlPrinter printer = new SqlPrinter(Dialect.MYSQL);
    names(parsed)
        .filter(name -> name.last().equalsIgnoreCase(column))
        .forEach(name -> printer.replace(name.span(), other));
    return printer.print(parsed.span());
  }

  /** The text to keep. It may read nothing but its own row. */
  static String kept(Expression expression) {
    Stream.<Node>concat(expression.find(Query.class), expression.find(Expression.Variable.class))
        .findFirst()
        .ifPresent(
            outside -> {
              throw outside
                  .span()
                  .error(
                      ErrorCode.NOT_IMPLEMENTED,
                      "A subquery or a variable is not supported in a table's definition");
            });
    return new SqlPrinter(Dialect.MYSQL).print(expression.bare().span());
  }

  /** A collation's name, an interval's unit and the like are words, and no columns. */
  private static Stream<Expression.Name> names(Expression expression) {
    Set<Node> words = new HashSet<>();
    expression.find(Expression.Collate.class).forEach(collated -> words.add(collated.collation()));
    expression.find(Expression.Interval.class).forEach(interval -> words.add(interval.unit()));
    expression
        .find(Expression.Call.class)
        .filter(call -> WITH_UNIT.contains(Ascii.toUpperCase(call.name())))
        .forEach(call -> call.arguments().stream().limit(1).forEach(words::add));
    return expression.find(Expression.Name.class).filter(name -> !words.contains(name));
  }

  /** The check of an ADD CONSTRAINT, which ClickHouse writes alike. */
  public static MySqlTable.Check check(Span command) {
    return Parser.whole(
        new SqlPrinter(Dialect.MYSQL).print(command),
        Dialect.MYSQL,
        grammar -> {
          MySqlKeyParser keys = new MySqlKeyParser(grammar);
          grammar.cursor.expect("ADD");
          if (!keys.element(_ -> true)) {
            throw grammar.cursor.unexpected("CONSTRAINT, a name and CHECK");
          }
          return keys.checks.getFirst();
        });
  }
}
