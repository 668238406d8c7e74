package dev.weft.ckbridge;

import com.google.common.collect.Sets;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TableElement;
import dev.weft.sql.tree.TableExpression;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps the expressions of DDL and VALUES to the rows of their own table. ClickHouse evaluates them
 * on the master and on every node, so they must reach no file, no server and no other table.
 */
public final class ExpressionChecker {
  /** The settings that name a file or a server, or hold SQL. */
  public static final Pattern FILE_SETTINGS =
      Pattern.compile(
          "\\w+_path|(output_)?format_schema\\w*|\\w+_url|url_base|format_template_(resultset|row)|rename_files_after_processing|additional_(table_filters|result_filter)|implicit_table\\w*|parallel_replicas_custom_key|cluster_for_parallel_replicas|(ai_function|promql)_\\w+|dialect");

  /** A query may call these: they stall it, or take a table. */
  private static final Pattern OF_QUERIES =
      Pattern.compile(
          "(?i)sleep(EachRow)?|global(not)?(null)?in\\w*|(notIn|(not)?nullIn)(IgnoreSet)?|inIgnoreSet");

  private static final Pattern CLOCKS =
      Pattern.compile("(?i)CURRENT_(DATE|TIMESTAMP)|LOCALTIME(STAMP)?");

  private final AllowedFunctions allowed;
  private final Set<String> varying;

  public ExpressionChecker(Engine engine) {
    allowed = new AllowedFunctions(engine);
    varying =
        engine
            .rows(
                EngineCall.internal(),
                "SELECT lower(name) FROM system.functions WHERE NOT deterministic")
            .stream()
            .map(row -> row.getFirst().toString())
            .collect(Collectors.toSet());
  }

  public void check(Node root) {
    Set<Node> projected = Sets.newIdentityHashSet();
    root.find(Node.class).forEach(node -> check(node, projected));
    allowed
        .calls(root)
        .forEach(
            call -> {
              if (call.is("IN") && call.arguments().size() == 2) {
                refuseTable(call, call.arguments().getLast());
              }
              if (allowed.refuses(call)
                  || AllowedFunctions.makesRows(call.name())
                  || OF_QUERIES.matcher(call.name()).matches()) {
                throw refusal(call, "The function " + call.name());
              }
            });
  }

  /**
   * @param projected the parts of the projections so far, which are the only queries allowed
   */
  private static void check(Node node, Set<Node> projected) {
    switch (node) {
      case TableElement.Projection projection ->
          projection
              .parts()
              .forEach(
                  part -> {
                    if (part instanceof Query query) {
                      query.outermost().forEach(projected::add);
                    }
                  });
      case Query query when !projected.contains(query) -> throw refusal(query, "A subquery");
      case TableExpression table -> throw refusal(table, "A subquery");
      case Expression.Variable _, Expression.Parameter _ -> throw refusal(node, node.span().text());
      case Expression.Operation test when test.operator() == Operator.IN ->
          refuseTable(test, test.operands().getLast());
      default -> {}
    }
  }

  /** Refuses the functions that could give each node another value. */
  public void checkDeterministic(Node root, String reason) {
    Stream<Expression.Call> niladic =
        root.find(Expression.Name.class)
            .filter(name -> name.span().text().equalsIgnoreCase("LOCALTIME"))
            .map(name -> new Expression.Call(name.span(), name.last(), List.of()));
    Stream.concat(allowed.calls(root), niladic)
        .filter(
            call ->
                varying.contains(call.name().toLowerCase(Locale.ROOT))
                    || CLOCKS.matcher(call.name()).matches())
        .findFirst()
        .ifPresent(
            call -> {
              throw call.span()
                  .error(
                      ErrorCode.BAD_ARGUMENTS,
                      "The function "
                          + call.name()
                          + " could give each node another value, "
                          + reason);
            });
  }

  /** ClickHouse takes a lone name after IN for a table, even in brackets. */
  private static void refuseTable(Node test, Expression operand) {
    if (operand.bare() instanceof Expression.Name) {
      throw refusal(test, "IN with a table");
    }
  }

  private static WeftException refusal(Node node, String what) {
    return node.span()
        .error(
            ErrorCode.NOT_IMPLEMENTED,
            what + " is not allowed in a statement that defines or changes a table");
  }
}
