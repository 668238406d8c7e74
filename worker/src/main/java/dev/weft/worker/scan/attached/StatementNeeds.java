package dev.weft.worker.scan.attached;

import com.google.common.base.Utf8;
import dev.weft.ckbridge.attached.UserSettings;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.TableExpression;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a scan's whole statement needs of the server that is to run it. */
record StatementNeeds(SqlTemplate template, String sql) {
  /**
   * These only tune, or limit what Weft limits too; or, for the caps on a result, fail the scan by
   * name.
   */
  private static final Pattern DISPENSABLE =
      Pattern.compile(
          "max_(block_size|query_size|memory_usage|result_(rows|bytes))|preferred_block_size_bytes|use_query_condition_cache|analyzer_compatibility_\\w+");

  /**
   * Why the server cannot run the statement for a user, if it cannot.
   *
   * @param unattainable the settings that Weft would send, and that the user cannot have there
   */
  Optional<String> findObstacle(UserSettings user, Set<String> unattainable) {
    if (!user.server().takesWholeStatements()) {
      return Optional.of("its release is " + user.server().release());
    }
    if (!user.takesLength(Utf8.encodedLength(sql))) {
      return Optional.of("the statement is longer than max_query_size");
    }
    if (!(Parser.statement(sql, Dialect.CLICKHOUSE) instanceof Statement.Select select)
        || select.query() instanceof Query.Opaque) {
      return Optional.of("what the statement needs is not known");
    }
    Set<String> functions =
        select.find(Expression.Call.class).map(Expression.Call::name).collect(Collectors.toSet());
    return functions.stream()
        .filter(name -> !user.server().hasFunction(name))
        .findAny()
        .map(name -> "it has no function " + name)
        .or(
            () ->
                unattainable.stream()
                    .filter(name -> dependsOn(name, select, functions))
                    .findFirst()
                    .map(name -> "the user cannot have the setting " + name));
  }

  /** See {@link SqlTemplate#PINNED_SETTINGS} for what each is pinned against. */
  private boolean dependsOn(String setting, Statement.Select select, Set<String> functions) {
    return switch (setting) {
      case "join_use_nulls" ->
          select
              .find(TableExpression.Join.class)
              .anyMatch(join -> join.kind() != TableExpression.Join.Kind.INNER);
      case "prefer_column_name_to_alias" ->
          select
              .find(Expression.Aliased.class)
              .filter(item -> !item.value().simpleName().equals(Optional.of(item.alias())))
              .map(Expression.Aliased::alias)
              .anyMatch(select::mentions);
      case "optimize_injective_functions_in_group_by" ->
          select
              .find(Query.GroupBy.class)
              .anyMatch(
                  grouping ->
                      grouping.withTotals()
                          || functions.contains("materialize")
                          || grouping.find(Expression.Name.class).findAny().isEmpty());
      case "optimize_rewrite_aggregate_function_with_if" ->
          functions.contains("if") || functions.contains("multiIf");
      case "compile_aggregate_expressions" ->
          functions.stream().anyMatch(name -> name.matches("(min|max).*"))
              && (sql.contains("DateTime64")
                  || template.tables(SqlTemplate.ServerTable.class).stream()
                      .flatMap(table -> table.columns().stream())
                      .anyMatch(column -> column.type().sql().contains("DateTime64")));
      default -> !DISPENSABLE.matcher(setting).matches();
    };
  }
}
