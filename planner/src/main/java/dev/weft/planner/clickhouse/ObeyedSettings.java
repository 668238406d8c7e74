package dev.weft.planner.clickhouse;

import dev.weft.plan.settings.Settings;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TableExpression;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Tells which of ClickHouse's settings the stages obey. Most act on names, types or functions, or
 * only tune: these go to the analysis and to every scan. Those that act on joins, groupings or
 * whole results would need code here.
 */
final class ObeyedSettings {
  /**
   * They change the blocks that ClickHouse and Weft exchange, or add to a result what no block
   * holds. All are off by default.
   */
  private static final Pattern OF_TRANSPORT =
      Pattern.compile(
          "extremes|exact_rows_before_limit|rows_before_aggregation|(in|out)put_format_native_(en|de)code_\\w+|output_format_native_use_\\w+|implicit_transaction|timeout_overflow_mode");

  /** Off by default. */
  private static final Pattern OF_OPERATORS =
      Pattern.compile(
          String.join(
              "|",
              "max_(rows|bytes)_(to_(group_by|sort|transfer)|in_(set|join|distinct))|max_(columns_to_read|temporary_\\w*columns)",
              "(?!result_)\\w+_overflow_mode\\w*|enable_unaligned_array_join",
              "empty_result_for_aggregation_by_empty_set|asterisk_include_virtual_columns",
              "force_(index_by_date|primary_key|data_skipping_indices|optimize_\\w+)|compatibility|additional_\\w+",
              "skip_unavailable_shards|distributed_group_by_no_merge|(allow_experimental_parallel_reading_from|enable_parallel)_replicas|parallel_replicas_count"));

  private static final Pattern OFF = Pattern.compile("(?i)0|false|throw|");

  private static final Set<String> ON_BY_DEFAULT =
      Set.of(
          "enable_analyzer",
          "allow_experimental_analyzer",
          "decimal_check_overflow",
          "force_grouping_standard_compatibility",
          "empty_result_for_aggregation_by_constant_keys_on_empty_set");

  /** Those that a subquery or a view may set for itself, since they change no answer. */
  private static final Pattern TUNING =
      Pattern.compile(
          "max_(threads|block_size|memory_usage|execution_time)|max_bytes_(ratio_)?before_external_\\w+|join_algorithm|distributed_product_mode|(optimize|query_plan|log)_\\w+|use_(query_|uncompressed_|skip_)\\w+");

  private static final String FINAL_OF_ALL =
      "analyzer_compatibility_apply_final_to_all_joined_tables";
  private static final String USING_ALIASES =
      "analyzer_compatibility_join_using_top_level_identifier";

  private ObeyedSettings() {}

  /**
   * @param asWritten whether ClickHouse runs the whole query in one statement
   */
  static void require(Settings settings, Query query, boolean asWritten) {
    if (!asWritten) {
      requireOfJoins(settings, query);
    }
    settings
        .ofClickHouse()
        .forEach(
            (name, text) -> {
              boolean off = OFF.matcher(text).matches();
              boolean ofOperators =
                  off
                      ? ON_BY_DEFAULT.contains(name)
                      : OF_OPERATORS.matcher(name).matches()
                          || (name.equals("totals_mode") && !text.equals("after_having_exclusive"));
              Unsupported.refuseIf(
                  (!off && OF_TRANSPORT.matcher(name).matches()) || (ofOperators && !asWritten),
                  "A query with the setting " + name);
            });
  }

  /** These change only certain joins, and some are on for every query of an older server. */
  static void requireOfJoins(Settings settings, Query query) {
    boolean anyByDefault =
        "ANY".equalsIgnoreCase(settings.changed().get("join_default_strictness"));
    boolean any =
        query
            .find(TableExpression.Join.class)
            .anyMatch(
                join -> join.strictness() == null ? anyByDefault : join.strictness().equals("ANY"));
    Stream.of("join_any_take_last_row", "any_join_distinct_right_table_keys")
        .forEach(
            name ->
                Unsupported.refuseIf(
                    any && settings.isOn(name), "An ANY join with the setting " + name));
    boolean old = settings.isOn(Settings.OLD_ANALYZER);
    boolean mergedInJoin =
        query.find(TableExpression.Join.class).findAny().isPresent()
            && query.find(TableExpression.Item.class).anyMatch(TableExpression.Item::merged);
    // The old analyzer ignores FINAL after a join's first table.
    Unsupported.refuseIf(
        mergedInJoin && (old || settings.isOn(FINAL_OF_ALL)),
        "FINAL in a join, with the old analyzer or the setting " + FINAL_OF_ALL + ",");
    Unsupported.refuseIf(
        (old || settings.isOn(USING_ALIASES))
            && query.find(Query.Select.class).anyMatch(ObeyedSettings::joinsUsingAlias),
        "USING an alias, with the old analyzer or the setting " + USING_ALIASES + ",");
  }

  static void requireTuning(String name) {
    Unsupported.refuseIf(
        !TUNING.matcher(name).matches(), "A subquery or a view with the setting " + name);
  }

  private static boolean joinsUsingAlias(Query.Select select) {
    Set<String> aliases =
        select.items().stream()
            .flatMap(item -> item.find(Expression.Aliased.class))
            .map(Expression.Aliased::alias)
            .collect(Collectors.toSet());
    return select.from() instanceof TableExpression.Joins joins
        && joins.steps().stream()
            .anyMatch(
                step ->
                    step instanceof TableExpression.Join join
                        && join.using().stream()
                            .anyMatch(
                                name -> name.simpleName().filter(aliases::contains).isPresent()));
  }
}
