package dev.weft.initiator.engine;

import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.Query;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** ClickHouse's IN, which may test a list, a subquery or a table, and has many spellings. */
public final class InOperands {
  private static final Pattern IN = Pattern.compile("(?i)(global)?(not)?(null)?in(IgnoreSet)?");

  private InOperands() {}

  static boolean mayBeSubquery(Node query) {
    return mayBeAnyName(query)
        || query
            .find(Node.class)
            .anyMatch(
                node ->
                    node instanceof Expression.Exists
                        || node instanceof Expression.Quantified
                        || (node instanceof Expression.Call call && call.is("exists")))
        || operands(query).anyMatch(operand -> operand.find(Query.class).findAny().isPresent());
  }

  /**
   * Whether an operand is a name, which an alias or a lambda may turn into that of any table; or IN
   * itself is passed as a function.
   */
  static boolean mayBeAnyName(Node query) {
    return names(query).findAny().isPresent()
        || query.find(Expression.Name.class).anyMatch(name -> IN.matcher(name.last()).matches())
        || query
            .find(Expression.Call.class)
            .anyMatch(call -> IN.matcher(call.name()).matches() && call.arguments().size() != 2);
  }

  /** The operands that are lone names. */
  public static Stream<Expression.Name> direct(Node query) {
    return operands(query).flatMap(InOperands::name);
  }

  /** The operands that are lone names, and the names that those may be aliases of. */
  public static Stream<Expression.Name> names(Node query) {
    List<Expression.Name> direct = direct(query).toList();
    return direct.isEmpty()
        ? Stream.empty()
        : Stream.concat(
            direct.stream(),
            query
                .find(Query.With.class)
                .flatMap(with -> with.expressions().stream())
                .flatMap(InOperands::name));
  }

  private static Stream<Expression.Name> name(Expression expression) {
    return expression.bare() instanceof Expression.Name name ? Stream.of(name) : Stream.empty();
  }

  private static Stream<Expression> operands(Node query) {
    return query
        .find(Expression.class)
        .flatMap(
            expression ->
                switch (expression) {
                  case Expression.Operation test when test.operator() == Operator.IN ->
                      Stream.of(test.operands().getLast());
                  case Expression.Call call when IN.matcher(call.name()).matches() ->
                      call.arguments().stream().skip(1);
                  default -> Stream.empty();
                });
  }
}
