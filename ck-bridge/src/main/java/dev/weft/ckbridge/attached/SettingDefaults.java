package dev.weft.ckbridge.attached;

import com.google.common.base.Suppliers;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.trust.Login;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * The defaults of the node's own ClickHouse, and those that it knows older releases to have had.
 * Safe for many threads.
 */
final class SettingDefaults {
  /**
   * The master types and folds expressions under the defaults of these, so scans must have those
   * too. Limits, and settings that choose a table's rows, such as {@code final}, stay in force.
   */
  static final Pattern OF_MEANING =
      Pattern.compile(
          String.join(
              "|",
              "(enable|allow_experimental)_analyzer",
              "(cast|formatdatetime|parsedatetime|date_time|splitby|variant|dynamic|short_circuit)_\\w+",
              "function_(json_value|locate|visible_width|date_trunc)_\\w+|\\w*h3\\w+|geo_distance_\\w+",
              "least_greatest_legacy_null_behavior|count_matches_stop_at_empty_match|use_legacy_to_time",
              "use_variant_\\w+|precise_float_parsing|bool_(true|false)_representation|interval_output_format",
              "enable_(extended_results_for_datetime_functions|named_columns_in_function_tuple|unaligned_array_join|positional_arguments)",
              "count_distinct_implementation|group_by_use_nulls|empty_result_for_aggregation_\\w+",
              "join_default_strictness|any_join_distinct_right_table_keys|join_any_take_last_row",
              "input_format_ipv[46]_default_on_conversion_error|output_format_(native_\\w+|decimal_trailing_zeros|float_precision)",
              "(allow_experimental_parallel_reading_from|enable_parallel)_replicas"));

  private final Engine engine;
  private final Supplier<Capabilities> own;
  private final Map<Release, Map<String, String>> older = new ConcurrentHashMap<>();

  SettingDefaults(Engine engine) {
    this.engine = engine;
    own = Suppliers.memoize(() -> Capabilities.of(engine, Login.DEFAULT));
  }

  Capabilities own() {
    return own.get();
  }

  /**
   * The settings whose defaults were others in a release, also where that release had only the
   * behaviour and no setting for it.
   */
  Map<String, String> of(Release release) {
    return release.compareTo(own().release()) >= 0
        ? Map.of()
        : older.computeIfAbsent(
            release,
            _ -> {
              List<Value> row =
                  engine
                      .rows(
                          new EngineCall(
                              "defaults",
                              Login.DEFAULT,
                              Map.of("compatibility", release.toString()),
                              List.of()),
                          "SELECT groupArray(name), groupArray(value) FROM system.settings WHERE value != `default` AND name != 'compatibility'")
                      .getFirst();
              return Capabilities.pairs(row.getFirst(), row.getLast());
            });
  }
}
