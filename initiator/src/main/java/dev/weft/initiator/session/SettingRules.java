package dev.weft.initiator.session;

import com.google.common.base.Suppliers;
import dev.weft.block.ErrorCode;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.catalog.Names;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.message.SessionState;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.statement.Assignment;
import dev.weft.plan.statement.Assignment.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides which settings a client may change, and to what. */
final class SettingRules {
  /** ClickHouse's settings that Weft obeys, and those that can change no answer. */
  private static final Pattern ACCEPTED =
      Pattern.compile(
          String.join(
              "|",
              "((in|out)put_)?format_\\w+|date_time_(in|out)put_format|bool_(true|false)_representation",
              "enable_http_compression|send_progress_in_http_headers|http_headers_progress_interval_ms",
              "max_(insert_)?threads|max_(insert_)?block_size|min_insert_block_size_(rows|bytes)",
              "max_bytes_(ratio_)?before_external_(group_by|sort)|join_algorithm|priority",
              "use_(query|query_condition|uncompressed)_cache|log_queries|send_logs_level",
              "(send|receive|connect)_timeout|(wait_for_)?async_insert|(mutations|alter)_sync",
              "distributed_(ddl_task_timeout|foreground_insert|product_mode)"));

  /** Format settings that would skip bad rows, or name a file on the node. */
  private static final Pattern EXCEPTED =
      Pattern.compile(
          "input_format_allow_errors_\\w+|\\w+_path|(output_)?format_schema\\w*|\\w+_url|format_template_(resultset|row)");

  private final Engine engine;
  private final Supplier<Set<String>> clickHouseNames =
      Suppliers.memoize(this::readClickHouseNames);

  SettingRules(Engine engine) {
    this.engine = engine;
  }

  Settings overlay(Settings settings, Map<String, String> changes) {
    Settings result = settings;
    for (Map.Entry<String, String> change : changes.entrySet()) {
      result = set(result, change.getKey(), change.getValue());
    }
    return result;
  }

  /** Carries out a SET: all of it, or none. */
  void assign(Session session, List<Assignment> assignments) {
    SessionState before = session.state();
    Settings settings = before.settings();
    for (Assignment assignment : assignments) {
      String name = assignment.name();
      Term term = assignment.value();
      String text =
          term instanceof Term.Default
              ? session.initial().changed().get(MySqlVariables.bareName(name))
              : evaluate(term, before);
      settings = set(settings, name, text);
    }
    session.change(settings);
  }

  private static String evaluate(Term term, SessionState state) {
    return switch (term) {
      case Term.Constant(String text) -> text;
      case Term.Concatenation(List<Term> parts) ->
          parts.stream().map(part -> evaluate(part, state)).collect(Collectors.joining());
      case Term.Variable(String name) ->
          MySqlVariables.lookup(name, state)
              .map(literal -> ValueFormatter.text(literal.type(), literal.value()))
              .orElseThrow(
                  () -> new WeftException(ErrorCode.UNKNOWN_SETTING, "Unknown variable " + name));
      case Term.Default _ -> throw new IllegalArgumentException("DEFAULT is not an operand");
    };
  }

  /** A null text stands for the default. */
  private Settings set(Settings settings, String written, @Nullable String text) {
    String name = MySqlVariables.bareName(written);
    if (MySqlVariables.names().contains(name)) {
      return MySqlVariables.assign(name, text, settings);
    }
    if (Settings.declared(name).isEmpty()) {
      checkClickHouse(name, text);
    }
    return text == null ? settings.without(name) : settings.with(name, text);
  }

  private void checkClickHouse(String name, @Nullable String text) {
    if (!clickHouseNames.get().contains(name)) {
      List<String> known = new ArrayList<>(clickHouseNames.get());
      known.addAll(MySqlVariables.names());
      Settings.DECLARED.forEach(setting -> known.add(setting.name()));
      throw new WeftException(
          ErrorCode.UNKNOWN_SETTING,
          "Unknown setting " + SqlText.string(name) + Names.suggestion(name, known));
    }
    if (text == null) {
      return;
    }
    if (!ACCEPTED.matcher(name).matches() || EXCEPTED.matcher(name).matches()) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "Weft does not obey ClickHouse's setting " + name + "; leave it out");
    }
    engine.rows(
        EngineCall.internal(),
        "SELECT 1 SETTINGS " + SqlText.identifier(name) + " = " + SqlText.string(text));
  }

  private Set<String> readClickHouseNames() {
    return engine.rows(EngineCall.internal(), "SELECT name FROM system.settings").stream()
        .map(row -> row.getFirst().toString())
        .collect(Collectors.toUnmodifiableSet());
  }
}
