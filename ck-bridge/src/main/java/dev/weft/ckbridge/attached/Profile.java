package dev.weft.ckbridge.attached;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.trust.Login;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What a user's settings profile on a server means for the scans that run as that user.
 *
 * @param filtered the keys of its {@code additional_table_filters}
 * @param values those of the settings that Weft itself must obey
 * @param pins the defaults of those changed settings that would give a scan's SQL another meaning
 * @param changed the settings that it changes, but for those that each server obeys by itself
 */
public record Profile(
    Set<String> filtered,
    Map<String, String> values,
    Map<String, String> pins,
    Map<String, String> changed) {
  static final String MOST_DELAY = "max_replica_delay_for_distributed_queries";
  static final String FALL_BACK = "fallback_to_stale_replicas_for_distributed_queries";

  private static final List<String> READ =
      List.of(MOST_DELAY, FALL_BACK, "additional_result_filter", "limit", "offset");

  /**
   * The master types and folds expressions under the defaults of these, so scans must have those
   * too. Limits, and settings that choose a table's rows, such as {@code final}, stay in force.
   */
  private static final Pattern OF_MEANING =
      Pattern.compile(
          String.join(
              "|",
              "compatibility|(enable|allow_experimental)_analyzer|analyzer_compatibility_\\w+",
              "(cast|formatdatetime|parsedatetime|date_time|splitby|variant|dynamic|short_circuit)_\\w+",
              "function_(json_value|locate|visible_width|date_trunc)_\\w+|\\w*h3\\w+|geo_distance_\\w+",
              "least_greatest_legacy_null_behavior|count_matches_stop_at_empty_match|use_legacy_to_time",
              "use_variant_\\w+|precise_float_parsing|bool_(true|false)_representation|interval_output_format",
              "enable_(extended_results_for_datetime_functions|named_columns_in_function_tuple|unaligned_array_join|positional_arguments)",
              "count_distinct_implementation|group_by_use_nulls|empty_result_for_aggregation_\\w+",
              "join_default_strictness|any_join_distinct_right_table_keys|join_any_take_last_row",
              "input_format_ipv[46]_default_on_conversion_error|output_format_(native_\\w+|decimal_trailing_zeros|float_precision)",
              "(allow_experimental_parallel_reading_from|enable_parallel)_replicas"));

  /**
   * Filters and the choice of replicas stay a server's own, and what {@code compatibility} changes
   * is listed setting by setting.
   */
  private static final Pattern OF_SERVER =
      Pattern.compile(
          "additional_table_filters|compatibility|readonly|priority|limit|\\w+_for_distributed_queries|http_\\w+|enable_http_compression|send_\\w+|output_format_native_\\w+");

  /** Returns a single row, so that a row limit in the profile cannot truncate it. */
  private static final String QUERY =
      "SELECT mapKeys(CAST(getSetting('additional_table_filters'), 'Map(String, String)')), groupArrayIf((name, default, value), changed) FROM system.settings";

  static Profile of(Engine server, Login login) {
    List<String> texts =
        evaluate(server, login, READ.stream().map(name -> "getSetting('" + name + "')").toList());
    Map<String, String> values = Maps.toMap(READ, name -> texts.get(READ.indexOf(name)));
    // These settings apply to a query's final result, which on Weft's engine no server sees. They
    // would also truncate the profile query.
    if (!"".equals(values.get("additional_result_filter"))) {
      throw notObeyed("additional_result_filter");
    }
    if (!"0".equals(values.get("offset"))) {
      throw notObeyed("offset");
    }
    List<Value> row = server.rows(EngineCall.as(login), QUERY).getFirst();
    Map<String, String> pins = new HashMap<>();
    Map<String, String> changed = new HashMap<>(Map.of("limit", values.getOrDefault("limit", "0")));
    changed.remove("limit", "0");
    for (Value setting : items(row.getLast())) {
      List<String> parts = items(setting).stream().map(Value::toString).toList();
      if (OF_MEANING.matcher(parts.getFirst()).matches()) {
        pins.put(parts.getFirst(), parts.get(1));
      }
      if (!OF_SERVER.matcher(parts.getFirst()).matches()) {
        changed.putIfAbsent(parts.getFirst(), parts.getLast());
      }
    }
    return new Profile(
        items(row.getFirst()).stream().map(Value::toString).collect(Collectors.toSet()),
        values,
        pins,
        changed);
  }

  /**
   * Evaluates constant expressions as a user, to text. The values come back as column names, since
   * a profile may filter the result of any SELECT, and a SELECT hides {@code limit}.
   */
  public static List<String> evaluate(Engine server, Login login, List<String> expressions) {
    String columns =
        IntStream.range(0, expressions.size())
            .mapToObj(
                index ->
                    "'c%d_', hex(toString(%s)), ' UInt8'".formatted(index, expressions.get(index)))
            .collect(Collectors.joining(", ', ', "));
    return server.rows(EngineCall.as(login), "DESCRIBE null(concat(" + columns + "))").stream()
        .map(column -> column.getFirst().toString().replaceFirst(".*_", ""))
        .map(digits -> new String(HexFormat.of().parseHex(digits), UTF_8))
        .toList();
  }

  private static List<Value> items(Value value) {
    return ((Value.Items) value).items();
  }

  /** Whether a filter may name the table. One without a database holds only in the current one. */
  public boolean filters(String database, String table) {
    return filtered.contains(table) || filtered.contains(database + "." + table);
  }

  /**
   * Refuses a query whose result the profile's {@code limit} would truncate, unless the session
   * overrides it.
   */
  void requireWholeResults(Map<String, String> session) {
    if (!value("limit", session).equals("0")) {
      throw notObeyed("limit");
    }
  }

  String value(String name, Map<String, String> session) {
    return session.getOrDefault(name, values.getOrDefault(name, ""));
  }

  static WeftException notObeyed(String setting) {
    return new WeftException(
        ErrorCode.NOT_IMPLEMENTED,
        "The user's profile has ClickHouse's setting %s, which the stages do not obey; run the query under use_mpp_engine = 0"
            .formatted(setting));
  }
}
