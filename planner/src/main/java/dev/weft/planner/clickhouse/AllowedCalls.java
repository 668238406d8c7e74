package dev.weft.planner.clickhouse;

import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectName;
import dev.weft.ckbridge.AllowedFunctions;
import dev.weft.ckbridge.HiddenExpressions;
import dev.weft.plan.outside.Source;
import dev.weft.plan.settings.SessionState;
import dev.weft.planner.function.EngineFunctions;
import dev.weft.planner.logical.UserServer;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TableExpression;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Decides which functions and table functions a query on the stages may call. Any node's ClickHouse
 * may compute them, as its all-powerful user.
 */
final class AllowedCalls {
  /** Their values depend on the server or the session that computes them. */
  private static final Pattern OF_SERVER =
      Pattern.compile(
          "(?i)hostName|FQDN|fullHostName|displayName|uptime|serverUUID|shard(Num|Count)|(initial_?|current_?)?Query_?(ID|StartTime)|connection_?Id|(current|enabled|default)_?(Roles|Profiles|Schemas)|getSetting\\w*");

  /** The same, where the servers are not the nodes' own engines. */
  private static final Pattern OF_RELEASE = Pattern.compile("(?i)version|revision|buildId");

  private static final Pattern USER =
      Pattern.compile("(?i)(current_?|authenticated|session_)?user");
  private static final Pattern DATABASE = Pattern.compile("(?i)(current_?)?database|schema");
  private static final Set<String> GENERATORS =
      Set.of("one", "numbers", "numbers_mt", "primes", "zeros", "zeros_mt");

  private final AllowedFunctions allowed;
  private final boolean sameRelease;
  private final boolean hasServer;

  AllowedCalls(AllowedFunctions allowed, boolean sameRelease, boolean hasServer) {
    this.hasServer = hasServer;
    this.allowed = allowed;
    this.sameRelease = sameRelease;
  }

  /**
   * Whether it is a table of {@code system} that any node's ClickHouse has, with the rows that the
   * user would get.
   */
  static boolean isGenerator(ObjectName table, Catalog catalog) {
    return table.database().equals("system")
        && (GENERATORS.contains(table.name())
            || (catalog.kind().hasEmbeddedRelease()
                && !table.name().equals("settings")
                && AllowedFunctions.OPEN_TABLES.contains(table.name())));
  }

  void check(Query query, List<TableExpression.Item> items) {
    // The planner opens these itself, and checks the user's privileges.
    Set<Span> outside =
        items.stream()
            .filter(
                item ->
                    item.source() instanceof Expression.Call call
                        && Source.Kind.named(call.name()).isPresent())
            .map(item -> item.source().span())
            .collect(Collectors.toSet());
    allowed
        .calls(query)
        .filter(call -> !outside.contains(call.span()))
        .forEach(
            call -> {
              String name = call.name();
              // Passed in place of a lambda, it would get its dictionary's name from a value.
              Unsupported.refuseIf(
                  !hasServer && UserServer.readsDictionary(name) && call.arguments().isEmpty(),
                  name + " without arguments");
              check(name);
              HiddenExpressions.check(call);
            });
    query
        .find(Expression.Setting.class)
        .forEach(
            setting ->
                HiddenExpressions.checkSetting(
                    setting.name(), setting.value().string().orElse(null)));
  }

  /** For a tree that a server has analyzed, and so has written its SQL functions into. */
  void check(QueryTree tree, EngineFunctions functions) {
    tree.all()
        .forEach(
            node -> {
              if (node.is("FUNCTION")) {
                check(node.function());
                Unsupported.refuseIf(
                    functions.find(node.function()).isEmpty()
                        && !node.calls("exists")
                        && !node.calls("grouping"),
                    "The function " + node.function());
              }
              if (node.is("TABLE_FUNCTION")) {
                String name = node.attribute("table_function_name");
                Unsupported.refuseIf(
                    !name.matches("null|numbers"),
                    name + "() beside a dictionary or an SQL function");
              }
            });
  }

  private void check(String name) {
    boolean refused =
        allowed.refuses(new Expression.Call(Span.of(name, Dialect.CLICKHOUSE), name, List.of()))
            && !UserServer.readsDictionary(name);
    Unsupported.refuseIf(
        refused
            || name.contains(".")
            || name.matches("(?i)view(Explain|IfPermitted)")
            || OF_SERVER.matcher(name).matches()
            || (!sameRelease && OF_RELEASE.matcher(name).matches()),
        "The function " + name);
  }

  /**
   * Puts the session's user and database in place of the calls that ask for them, under those
   * calls' column names.
   */
  void bindSession(Query query, SessionState session, TextEdits edits) {
    Set<Span> aliased =
        query
            .find(Expression.Aliased.class)
            .map(alias -> alias.value().span())
            .collect(Collectors.toSet());
    query
        .find(Expression.Call.class)
        .filter(call -> call.arguments().isEmpty())
        .forEach(
            call -> {
              boolean user = USER.matcher(call.name()).matches();
              if (user || DATABASE.matcher(call.name()).matches()) {
                String value = SqlText.string(user ? session.user() : session.database());
                edits.replace(
                    call.span(),
                    aliased.contains(call.span())
                        ? value
                        : "(" + value + " AS " + SqlText.identifier(call.name() + "()") + ")");
              }
            });
  }
}
