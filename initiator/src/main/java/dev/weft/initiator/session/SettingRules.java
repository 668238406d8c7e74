package dev.weft.initiator.session;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.Names;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.initiator.engine.OwnEngine;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Setting;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.settings.UserVariables;
import dev.weft.sql.Dialect;
import dev.weft.sql.tree.Assignment;
import dev.weft.sql.tree.Assignment.Term;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides which settings a client may change, and to what. */
final class SettingRules {
  /**
   * ClickHouse's settings that the dialects standard and mysql obey, and those that can change no
   * answer.
   */
  private static final Pattern ACCEPTED =
      Pattern.compile(
          String.join(
              "|",
              "((in|out)put_)?format_\\w+|date_time_(in|out)put_format|bool_(true|false)_representation",
              "enable_http_compression|send_progress_in_http_headers|http_headers_progress_interval_ms",
              "max_(rows|bytes)_to_read|max_(insert_)?threads|max_(insert_)?block_size|min_insert_block_size_(rows|bytes)",
              "max_bytes_(ratio_)?before_external_(group_by|sort)|join_algorithm",
              "allow_(suspicious_\\w+|create_index_without_type|deprecated_syntax_for_merge_tree)|create_index_ignore_unique|(s3|engine_file)_truncate_on_insert",
              "use_(query|query_condition|uncompressed)_cache|enable_filesystem_cache|log_queries|send_logs_level",
              "(send|receive|connect)_timeout|(wait_for_)?async_insert\\w*|max_partitions_per_insert_block|(mutations|alter|lightweight_deletes)_sync|(insert_)?deduplicate\\w*|insert_deduplication_token",
              "distributed_(ddl_task_timeout|foreground_insert|product_mode)|insert_distributed_sync",
              "(max_replica_delay|fallback_to_stale_replicas)_for_distributed_queries"));

  /**
   * Those that tune ClickHouse's own engine or its protocols. They change no standard answer, and
   * do not reach scans.
   */
  private static final Pattern IGNORED =
      Pattern.compile(
          String.join(
              "|",
              "(optimize|allow|enable|log|http|network|distributed|storage|local_filesystem|describe|print)_\\w+|join_use_nulls|prefer_(global_in_and_join|localhost_replica)",
              "implicit_select|serialize_query_plan|use_cache_for_count_from_files|connections?_\\w+",
              "load_balancing|interactive_delay|queue_max_wait_ms|replace_running_query|low_cardinality_allow_in_native_format",
              "cancel_http_readonly_queries_on_client_close|readonly|max_result_(rows|bytes)|result_overflow_mode|param_.+"));

  /** Those that act between a client and its server, and not on a query. */
  private static final Pattern OF_CLIENT =
      Pattern.compile(
          String.join(
              "|",
              "readonly|allow_ddl|replace_running_query\\w*|interactive_delay|send_(logs_\\w+|progress_in_http_headers|profile_events)",
              "http_(headers_progress_interval_ms|wait_end_of_query|response_\\w+|write_exception_in_output_format)|enable_http_compression",
              "cancel_http_readonly_queries_on_client_close|low_cardinality_allow_in_native_format|use_query_cache"));

  private static final Pattern SKIPPING_ROWS = Pattern.compile("input_format_allow_errors_\\w+");

  private static final int MOST_REMEMBERED = 1_000;

  private final Engine engine;
  private final OwnEngine ownEngine;
  private final Supplier<Map<String, String>> defaults = Suppliers.memoize(this::readDefaults);
  private final Cache<List<Object>, Boolean> valid =
      CacheBuilder.newBuilder().maximumSize(MOST_REMEMBERED).build();

  SettingRules(Engine engine, OwnEngine ownEngine) {
    this.engine = engine;
    this.ownEngine = ownEngine;
  }

  boolean isKnown(String name) {
    return defaults.get().containsKey(name) || Settings.declared(name).isPresent();
  }

  /**
   * Refuses the settings that a statement would not obey, unless it is passed to a server, which
   * judges them itself.
   */
  void check(SessionState state) {
    state.settings().ofClickHouse().forEach((name, text) -> checkClickHouse(state, name, text));
    // Weft obeys these itself, so no scan's server would see that the user may not raise them.
    for (Setting<?> limit : List.of(Settings.MAX_EXECUTION_TIME, Settings.MAX_MEMORY_USAGE)) {
      String text = state.settings().changed().get(limit.name());
      if (text != null && ownEngine.limits(state.login()).containsKey(limit.name())) {
        checkValue(state, limit.name(), text);
      }
    }
  }

  /** The state with the limits of the user's profile, where the session has none of its own. */
  SessionState withLimits(SessionState state) {
    Map<String, String> all = new HashMap<>(ownEngine.limits(state.login()));
    all.putAll(state.settings().changed());
    return state.with(new Settings(all));
  }

  /** The session's settings, over those of the user's profile that the node's ClickHouse knows. */
  Settings withProfile(SessionState state) {
    Map<String, String> all =
        new HashMap<>(
            Maps.filterKeys(
                ownEngine.profile(state.login()),
                name ->
                    (defaults.get().containsKey(name) || name.equals(Settings.OLD_ANALYZER))
                        && !ExpressionChecker.FILE_SETTINGS.matcher(name).matches()));
    all.putAll(state.settings().changed());
    return new Settings(all);
  }

  /** Less the settings that no plan and no scan needs. */
  static SessionState forStages(SessionState state) {
    Predicate<String> needed =
        state.settings().get(Settings.SQL_DIALECT) == Dialect.CLICKHOUSE
            ? name -> !OF_CLIENT.matcher(name).matches()
            : name -> ACCEPTED.matcher(name).matches() || !IGNORED.matcher(name).matches();
    return state.with(new Settings(Maps.filterKeys(state.settings().changed(), needed::test)));
  }

  Settings overlay(Settings settings, Map<String, ? extends @Nullable String> changes) {
    Settings result = settings;
    for (Map.Entry<String, ? extends @Nullable String> change : changes.entrySet()) {
      result = set(result, change.getKey(), change.getValue());
    }
    return result;
  }

  /**
   * Carries out a SET: all of it, or none.
   *
   * @param before the statement's state, with whatever its request changes for itself alone
   * @param evaluator gives an expression's value, in the session as it was before the statement
   * @param globalEditor changes the global values, if the session's user may
   */
  void assign(
      Session session,
      SessionState before,
      List<Assignment> assignments,
      Function<String, Expression.Literal> evaluator,
      BiConsumer<UnaryOperator<Settings>, SessionState> globalEditor) {
    Settings settings = session.state().settings();
    Map<String, @Nullable String> globals = new LinkedHashMap<>();
    for (Assignment assignment : assignments) {
      String name = assignment.name();
      switch (assignment.scope()) {
        case USER ->
            settings =
                UserVariables.assign(
                    name, evaluator.apply(((Term.Computed) assignment.value()).sql()), settings);
        case SESSION ->
            settings = set(settings, name, value(assignment, before, session.initial(), evaluator));
        case GLOBAL ->
            globals.put(
                global(name, before),
                value(assignment, before, MySqlVariables.PORT_DEFAULTS, evaluator));
      }
    }
    SessionState after = before.with(settings);
    if (settings.meanStandard() || !ownEngine.runsAsUser()) {
      check(after);
    } else {
      after.settings().ofClickHouse().forEach((name, text) -> checkValue(after, name, text));
    }
    if (!globals.isEmpty()) {
      Writes.checkNotForbidden(before);
      globalEditor.accept(current -> overlay(current, globals), before);
    }
    session.change(settings);
  }

  private static String global(String name, SessionState session) {
    String bare = MySqlVariables.bareName(name);
    if (session.settings().get(Settings.SQL_DIALECT) != Dialect.MYSQL) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "SET GLOBAL is for the MySQL port, whose new sessions it changes");
    }
    if (!MySqlVariables.names().contains(bare)
        && Settings.declared(bare)
            .filter(setting -> !setting.equals(Settings.SQL_DIALECT))
            .isEmpty()) {
      throw new WeftException(
          ErrorCode.UNKNOWN_SETTING, "Unknown global variable " + SqlText.string(name));
    }
    return bare;
  }

  /** The text that settings keep; null if they keep none. */
  private static @Nullable String value(
      Assignment assignment,
      SessionState session,
      Settings defaults,
      Function<String, Expression.Literal> evaluator) {
    String name = MySqlVariables.bareName(assignment.name());
    String text = text(assignment.value(), evaluator);
    if (text == null) {
      return MySqlVariables.names().contains(name)
          ? MySqlVariables.changed(name, defaults)
          : defaults.changed().get(name);
    }
    return MySqlVariables.countsMilliseconds(name, session.settings())
        ? MySqlVariables.seconds(text)
        : text;
  }

  /** Null for DEFAULT. */
  static @Nullable String text(Term term, Function<String, Expression.Literal> evaluator) {
    return switch (term) {
      case Term.Default _ -> null;
      case Term.Constant(String text) -> text;
      case Term.Computed(String sql) -> {
        Expression.Literal literal = evaluator.apply(sql);
        yield literal.value().equals(Value.NULL)
            ? ""
            : ValueFormatter.text(literal.type(), literal.value());
      }
    };
  }

  /** A null text stands for the default. */
  private Settings set(Settings settings, String written, @Nullable String text) {
    String bare = MySqlVariables.bareName(written);
    if (MySqlVariables.names().contains(bare)) {
      return MySqlVariables.assign(bare, text, settings);
    }
    String name =
        defaults.get().containsKey(bare) || Settings.declared(bare).isPresent() ? bare : written;
    if (name.startsWith("@")) {
      throw new WeftException(ErrorCode.UNKNOWN_SETTING, "Unknown setting " + SqlText.string(name));
    }
    return text == null ? settings.without(name) : settings.with(name, text);
  }

  private void checkClickHouse(SessionState state, String name, String text) {
    boolean standard = state.settings().meanStandard();
    if (!defaults.get().containsKey(name)
        && !name.startsWith(Settings.PARAMETER)
        && (standard || !ownEngine.runsAsUser())) {
      List<String> known = new ArrayList<>(defaults.get().keySet());
      known.addAll(MySqlVariables.names());
      Settings.DECLARED.forEach(setting -> known.add(setting.name()));
      throw new WeftException(
          ErrorCode.UNKNOWN_SETTING,
          "Unknown setting " + SqlText.string(name) + Names.suggestion(name, known));
    }
    if (text.equals(defaults.get().get(name))) {
      return;
    }
    if (ExpressionChecker.FILE_SETTINGS.matcher(name).matches()
        && !name.startsWith(Settings.PARAMETER)) {
      throw notObeyed(name, "");
    }
    if (SKIPPING_ROWS.matcher(name).matches()) {
      throw notObeyed(name, "");
    }
    if (standard && !ACCEPTED.matcher(name).matches() && !IGNORED.matcher(name).matches()) {
      throw notObeyed(name, " in the dialect " + state.settings().text(Settings.SQL_DIALECT));
    }
    checkValue(state, name, text);
  }

  private void checkValue(SessionState state, String name, String text) {
    List<Object> key = List.of(state.login(), name, text);
    // Any text is a token, and each is new.
    if (!name.startsWith(Settings.PARAMETER)
        && !name.equals("insert_deduplication_token")
        && valid.getIfPresent(key) == null) {
      ownEngine.checkSetting(state.login(), name, text);
      valid.put(key, true);
    }
  }

  private static WeftException notObeyed(String name, String when) {
    return new WeftException(
        ErrorCode.NOT_IMPLEMENTED,
        "Weft does not obey ClickHouse's setting " + name + when + "; leave it out");
  }

  private Map<String, String> readDefaults() {
    return engine.rows(EngineCall.internal(), "SELECT name, default FROM system.settings").stream()
        .collect(
            Collectors.toUnmodifiableMap(
                row -> row.getFirst().toString(), row -> row.getLast().toString()));
  }
}
