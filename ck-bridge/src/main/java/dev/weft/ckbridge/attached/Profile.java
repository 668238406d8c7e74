package dev.weft.ckbridge.attached;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a user's settings profile on a server, and that server's release, mean for the user's
 * queries.
 *
 * @param filtered the keys of its {@code additional_table_filters}
 * @param pins the defaults of Weft's own engine for those settings whose values here would give a
 *     scan's SQL another meaning
 * @param meaning the settings under which Weft's own engine means what the server does to this
 *     user, but for those that each server obeys by itself
 */
public record Profile(
    UserSettings settings,
    Set<String> filtered,
    Map<String, String> pins,
    Map<String, String> meaning) {
  /** A profile may set any of these, and so cut a scan short without a word. */
  public static final Map<String, String> WHOLE_RESULTS = wholeResults();

  /** Weft obeys these for a query as a whole, so no scan must. */
  public static final Map<String, String> NO_RESULT_CAPS =
      Map.of("max_result_rows", "0", "max_result_bytes", "0");

  /** Weft has only the current analyzer, whichever a scan runs under. */
  public static final Pattern OF_ANALYZER = Pattern.compile("(enable|allow_experimental)_analyzer");

  static final String MOST_DELAY = "max_replica_delay_for_distributed_queries";
  static final String FALL_BACK = "fallback_to_stale_replicas_for_distributed_queries";

  /** These act on a query's final result, and so on the query that would list them. */
  private static final List<String> OF_RESULT =
      List.of("additional_result_filter", "limit", "offset");

  /**
   * Filters and the choice of replicas stay a server's own, and what {@code compatibility} changes
   * is listed setting by setting.
   */
  private static final Pattern OF_SERVER =
      Pattern.compile(
          "additional_table_filters|compatibility|readonly|priority|\\w+_for_distributed_queries|http_\\w+|enable_http_compression|send_\\w+|output_format_native_\\w+|"
              + OF_ANALYZER);

  static Profile of(Engine engine, Login login, Capabilities server, SettingDefaults defaults) {
    List<String> names =
        Stream.concat(OF_RESULT.stream(), Stream.of("readonly"))
            .filter(server.defaults()::containsKey)
            .toList();
    List<String> texts =
        evaluate(
            engine,
            login,
            server,
            names.stream()
                .map(
                    name ->
                        server.hasFunction("getSetting")
                            ? "getSetting('" + name + "')"
                            : "(SELECT any(value) FROM system.settings WHERE name = '"
                                + name
                                + "')")
                .toList());
    Map<String, String> values = Maps.toMap(names, name -> texts.get(names.indexOf(name)));
    if (!values.getOrDefault("additional_result_filter", "").isEmpty()) {
      throw notObeyed("additional_result_filter");
    }
    if (!values.getOrDefault("offset", "0").equals("0")) {
      throw notObeyed("offset");
    }
    UserSettings listed =
        UserSettings.of(engine, login, server, defaults, "1".equals(values.get("readonly")));
    // A SELECT hides its own limit.
    UserSettings settings = listed.with("limit", values.getOrDefault("limit", "0"));

    Map<String, String> own = defaults.own().defaults();
    Map<String, String> pins =
        Map.copyOf(
            Maps.filterEntries(
                own,
                entry ->
                    SettingDefaults.OF_MEANING.matcher(entry.getKey()).matches()
                        && !entry.getValue().equals(settings.value(entry.getKey()))));
    Map<String, String> meaning = new HashMap<>(settings.changed());
    pins.keySet().forEach(name -> meaning.put(name, requireNonNull(settings.value(name))));
    meaning.keySet().removeIf(OF_SERVER.asMatchPredicate());
    meaning.entrySet().removeAll(own.entrySet());
    if (!settings.hasAnalyzer()) {
      meaning.put(Settings.OLD_ANALYZER, "1");
    }
    return new Profile(settings, filters(engine, login, settings), pins, meaning);
  }

  private static Set<String> filters(Engine engine, Login login, UserSettings settings) {
    return settings.changed().containsKey("additional_table_filters")
        ? Set.copyOf(
            Capabilities.texts(
                engine
                    .rows(
                        EngineCall.as(login),
                        "SELECT mapKeys(CAST(getSetting('additional_table_filters'), 'Map(String, String)'))")
                    .getFirst()
                    .getFirst()))
        : Set.of();
  }

  /**
   * Evaluates constant expressions as a user, to text. Where a profile may filter or cut the result
   * of any SELECT, the values come back as column names.
   */
  public static List<String> evaluate(
      Engine engine, Login login, Capabilities server, List<String> expressions) {
    if (OF_RESULT.stream().noneMatch(server.defaults()::containsKey)) {
      return Capabilities.texts(
          engine
              .rows(
                  EngineCall.as(login),
                  expressions.stream()
                      .map(expression -> "toString(" + expression + ")")
                      .collect(Collectors.joining(", ", "SELECT [", "]")))
              .getFirst()
              .getFirst());
    }
    String name =
        expressions.stream()
            .map(expression -> "'_', hex(toString(" + expression + "))")
            .collect(Collectors.joining(", "));
    String described =
        engine
            .rows(EngineCall.as(login), "DESCRIBE null(concat(" + name + ", ' UInt8'))")
            .getFirst()
            .getFirst()
            .toString();
    return Splitter.on('_')
        .splitToStream(described.substring(1))
        .map(digits -> new String(HexFormat.of().parseHex(digits), UTF_8))
        .toList();
  }

  /**
   * Refuses a query whose result the profile's {@code limit} would truncate, unless the session
   * overrides it.
   */
  public void requireNoLimit(Map<String, String> session) {
    if (!value("limit", session).equals("0")) {
      throw notObeyed("limit");
    }
  }

  /** Refuses a user who may not lift one of some limits from scans. */
  public void requireLifted(Map<String, String> limits) {
    for (String name : settings.unattainable(limits)) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "The user's profile has ClickHouse's setting %s, which is meant for a whole query, and the user may not lift it from the stages' scans"
              .formatted(name));
    }
  }

  String value(String name, Map<String, String> session) {
    return session.getOrDefault(name, Objects.requireNonNullElse(settings.value(name), ""));
  }

  public static WeftException notObeyed(String setting) {
    return new WeftException(
        ErrorCode.NOT_IMPLEMENTED,
        "The user's profile has ClickHouse's setting %s, which the stages do not obey; run the query under use_mpp_engine = 0"
            .formatted(setting));
  }

  private static Map<String, String> wholeResults() {
    Map<String, String> settings = new HashMap<>();
    Stream.of(
            "read_overflow_mode",
            "read_overflow_mode_leaf",
            "group_by_overflow_mode",
            "sort_overflow_mode",
            "result_overflow_mode",
            "timeout_overflow_mode",
            "timeout_overflow_mode_leaf",
            "set_overflow_mode",
            "join_overflow_mode",
            "transfer_overflow_mode",
            "distinct_overflow_mode")
        .forEach(name -> settings.put(name, "throw"));
    Stream.of(
            "limit",
            "offset",
            "extremes",
            "skip_unavailable_shards",
            "use_query_cache",
            "empty_result_for_aggregation_by_empty_set")
        .forEach(name -> settings.put(name, "0"));
    return Map.copyOf(settings);
  }
}
