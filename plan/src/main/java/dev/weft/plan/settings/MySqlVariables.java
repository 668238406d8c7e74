package dev.weft.plan.settings;

import static java.util.Objects.requireNonNull;

import dev.weft.block.ErrorCode;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.message.SessionState;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The system variables that MySQL's drivers read and set. A session's own values lie among its
 * {@link Settings}, under their names after {@code @@}.
 */
public final class MySqlVariables {
  public static final String VERSION = "8.0.36-Weft";

  /** The longest command that a client may send, in bytes. */
  public static final int MAX_ALLOWED_PACKET = 16 << 20;

  static final String PREFIX = "@@";

  private static final String NO_LIMIT = "18446744073709551615";
  private static final String TIME_ZONE = "time_zone";
  private static final String UTF8 = "utf8(mb[34])?";
  private static final Pattern SCOPE = Pattern.compile("^@@((session|local|global)\\.)?");

  /** The modes that change neither how SQL is read nor what Weft answers. */
  private static final String INERT_MODES =
      "(,|ONLY_FULL_GROUP_BY|STRICT_(TRANS|ALL)_TABLES|NO_ZERO_(IN_)?DATE|TRADITIONAL|IGNORE_SPACE"
          + "|ERROR_FOR_DIVISION_BY_ZERO|NO_ENGINE_SUBSTITUTION|NO_AUTO_VALUE_ON_ZERO)*+";

  /**
   * @param allowed the values that a session may give it; null if it is read-only
   * @param accepted the same in words
   */
  private record Variable(String initial, Type type, @Nullable Pattern allowed, String accepted) {}

  private static final Map<String, Variable> VARIABLES = new TreeMap<>();

  static {
    fixed(VERSION, "version");
    fixed("Weft, an MPP query layer for ClickHouse", "version_comment");
    fixed("Apache-2.0", "license");
    fixed("", "init_connect");
    fixed("UTC", "system_time_zone");
    fixed("utf8mb4", "character_set_server character_set_database character_set_system");
    fixed("utf8mb4_bin", "collation_server collation_database");
    fixed("MergeTree", "default_storage_engine");
    fixed("OFF", "query_cache_type");
    fixed("DISABLED", "have_ssl");
    fixed("0", "lower_case_table_names performance_schema query_cache_size read_only");
    fixed("0", "sql_auto_is_null warning_count");
    fixed("1", "auto_increment_increment auto_increment_offset");
    fixed("10", "protocol_version");
    fixed("16384", "net_buffer_length");
    fixed(Integer.toString(MAX_ALLOWED_PACKET), "max_allowed_packet");
    number("1", "[01]", "0 or 1", "autocommit foreign_key_checks unique_checks sql_notes");
    number("0", "[01]", "0 or 1", "transaction_read_only");
    number("28800", "\\d{1,9}", "seconds", "wait_timeout interactive_timeout");
    number("60", "\\d{1,9}", "seconds", "net_read_timeout net_write_timeout");
    number(NO_LIMIT, "\\d{1,18}|" + NO_LIMIT, "a number of rows", "sql_select_limit");
    text("utf8mb4", UTF8, "only UTF-8", "character_set_client character_set_connection");
    text("utf8mb4", UTF8 + "|binary|", "only UTF-8 or NULL", "character_set_results");
    text("utf8mb4_bin", UTF8 + "_\\w+", "only a collation of UTF-8", "collation_connection");
    text("UTC", ".*", "", TIME_ZONE);
    text(
        "REPEATABLE-READ",
        "READ-(UN)?COMMITTED|REPEATABLE-READ|SERIALIZABLE",
        "an isolation level",
        "transaction_isolation");
    text(
        "ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES",
        INERT_MODES,
        "only modes that leave the meaning of SQL as it is",
        "sql_mode");
  }

  private MySqlVariables() {}

  /** The value of a variable or of one of Weft's settings, by its name as lexed. */
  public static Optional<Expression.Literal> lookup(String name, SessionState session) {
    if (!name.startsWith(PREFIX)) {
      return Optional.empty();
    }
    boolean global = name.toLowerCase(Locale.ROOT).startsWith("@@global.");
    Settings settings = global ? Settings.DEFAULTS : session.settings();
    String bare = bareName(name);
    Variable variable = VARIABLES.get(bare);
    if (variable != null) {
      return Optional.of(literal(value(bare, settings), variable.type()));
    }
    return Settings.declared(bare)
        .map(
            setting -> {
              Object value = settings.get(setting);
              boolean whole = value instanceof Boolean || value instanceof Long;
              return literal(settings.text(setting), whole ? Types.INT64 : Types.STRING);
            });
  }

  /** A variable's name in lower case, without {@code @@} or a scope, and in its newer spelling. */
  public static String bareName(String name) {
    String bare = SCOPE.matcher(name.toLowerCase(Locale.ROOT)).replaceFirst("");
    return bare.equals("tx_isolation") || bare.equals("tx_read_only")
        ? bare.replace("tx_", "transaction_")
        : bare;
  }

  /** Every variable and setting of Weft's, by name, as SHOW VARIABLES lists them. */
  public static Map<String, String> all(Settings session, boolean global) {
    Settings settings = global ? Settings.DEFAULTS : session;
    Map<String, String> values = new TreeMap<>();
    Settings.DECLARED.forEach(setting -> values.put(setting.name(), settings.text(setting)));
    names().forEach(name -> values.put(name, value(name, settings)));
    return values;
  }

  /** The bare names, in order. */
  public static Set<String> names() {
    return Collections.unmodifiableSet(VARIABLES.keySet());
  }

  public static String value(String name, Settings settings) {
    return settings.changed().getOrDefault(PREFIX + name, variable(name).initial());
  }

  /** The settings with a variable changed, or with its first value again if the text is null. */
  public static Settings assign(String name, @Nullable String text, Settings settings) {
    Variable variable = variable(name);
    Pattern allowed = variable.allowed();
    if (text == null) {
      return settings.without(PREFIX + name);
    }
    Boolean flag = variable.type().equals(Types.STRING) ? null : Setting.parseFlag(text);
    String value = flag == null ? text : flag ? "1" : "0";
    if (allowed == null && !value.equalsIgnoreCase(variable.initial())) {
      throw new WeftException(ErrorCode.READONLY, "The variable " + name + " is read-only");
    }
    if (allowed != null && !allowed.matcher(value).matches()) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The variable %s takes %s, not %s"
              .formatted(name, variable.accepted(), SqlText.string(text)));
    }
    return settings.with(PREFIX + name, name.equals(TIME_ZONE) ? TimeZones.spelling(value) : value);
  }

  /** The most rows that a query without a LIMIT of its own gives. */
  public static long selectLimit(Settings settings) {
    String limit = value("sql_select_limit", settings);
    return limit.equals(NO_LIMIT) ? Long.MAX_VALUE : Long.parseLong(limit);
  }

  private static Variable variable(String name) {
    return requireNonNull(VARIABLES.get(name), name);
  }

  private static Expression.Literal literal(String text, Type type) {
    return new Expression.Literal(
        type.equals(Types.STRING) ? Value.of(text) : new Value.Whole(new BigInteger(text)), type);
  }

  private static void fixed(String value, String names) {
    declare(
        names, new Variable(value, value.matches("\\d+") ? Types.INT64 : Types.STRING, null, ""));
  }

  private static void number(String initial, String allowed, String accepted, String names) {
    Type type = initial.equals(NO_LIMIT) ? Types.UINT64 : Types.INT64;
    declare(names, new Variable(initial, type, Pattern.compile(allowed), accepted));
  }

  private static void text(String initial, String allowed, String accepted, String names) {
    Pattern pattern = Pattern.compile(allowed, Pattern.CASE_INSENSITIVE);
    declare(names, new Variable(initial, Types.STRING, pattern, accepted));
  }

  private static void declare(String names, Variable variable) {
    Arrays.stream(names.split(" ")).forEach(name -> VARIABLES.put(name, variable));
  }
}
