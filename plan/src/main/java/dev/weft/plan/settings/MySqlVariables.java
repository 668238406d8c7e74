package dev.weft.plan.settings;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Expression;
import dev.weft.sql.Dialect;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The system variables that MySQL's drivers read and set. A session's own values lie among its
 * {@link Settings}, under their names after {@code @@}.
 */
public final class MySqlVariables {
  public static final String VERSION = "8.0.36-Weft";

  /** The longest command that a client may send, in bytes. */
  public static final int MAX_ALLOWED_PACKET = 64 << 20;

  public static final Settings PORT_DEFAULTS =
      Settings.DEFAULTS
          .with(Settings.USE_MPP_ENGINE.name(), "1")
          .with(Settings.SQL_DIALECT.name(), "mysql");

  /** Of the variables that a query reads as 0 or 1, and that SHOW gives as OFF or ON. */
  private static final Type FLAG = Types.INT8;

  private static final String GLOBAL = "@@global.";
  static final String PREFIX = "@@";

  private static final String NO_LIMIT = "18446744073709551615";
  private static final String TIME_ZONE = "time_zone";

  /** As a first value, it stands for the name of the {@link ServerZone}. */
  private static final String SERVER_ZONE = "SYSTEM";

  private static final String UTF8 = "utf8(mb[34])?";
  private static final Pattern SCOPE = Pattern.compile("^@@((session|local|global|persist)\\.)?");

  /** The modes that Weft obeys, and those that change neither how SQL is read nor its answers. */
  private static final String INERT_MODES =
      "(,|ONLY_FULL_GROUP_BY|STRICT_(TRANS|ALL)_TABLES|NO_ZERO_(IN_)?DATE|TRADITIONAL|IGNORE_SPACE"
          + "|ERROR_FOR_DIVISION_BY_ZERO|NO_ENGINE_SUBSTITUTION|NO_AUTO_VALUE_ON_ZERO"
          + "|NO_AUTO_CREATE_USER|ALLOW_INVALID_DATES|TIME_ROUND_FRACTIONAL)*+";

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
    fixed(SERVER_ZONE, "system_time_zone");
    fixed("utf8mb4", "character_set_server character_set_database character_set_system");
    fixed(Collation.SERVER.sql(), "collation_server collation_database");
    fixed("MergeTree", "default_storage_engine");
    fixed("OFF", "query_cache_type");
    fixed("en_US", "lc_time_names lc_messages");
    fixed("binary", "character_set_filesystem");
    fixed(System.getProperty("os.name"), "version_compile_os");
    fixed(System.getProperty("os.arch"), "version_compile_machine");
    fixed("0", "lower_case_table_names query_cache_size default_week_format");
    fixed("0", "warning_count error_count");
    declare("last_insert_id identity", new Variable("0", Types.UINT64, null, ""));
    fixed("1", "auto_increment_increment auto_increment_offset");
    fixed("10", "protocol_version");
    fixed("16384", "net_buffer_length");
    fixed(Integer.toString(MAX_ALLOWED_PACKET), "max_allowed_packet");
    declare(
        "performance_schema read_only super_read_only innodb_read_only partial_revokes log_bin sql_auto_is_null sql_safe_updates",
        new Variable("0", FLAG, null, ""));
    declare(
        "sql_quote_show_create explicit_defaults_for_timestamp local_infile",
        new Variable("1", FLAG, null, ""));
    flag("1", "autocommit foreign_key_checks unique_checks sql_notes sql_big_selects sql_log_bin");
    flag("0", "transaction_read_only sql_warnings");
    number("28800", "\\d{1,9}", "seconds", "wait_timeout interactive_timeout");
    number("60", "\\d{1,9}", "seconds", "net_read_timeout net_write_timeout");
    number("50", "\\d{1,9}", "seconds", "lock_wait_timeout innodb_lock_wait_timeout");
    number("0", "\\d{1,9}", "seconds", "information_schema_stats_expiry");
    number("4", "[12]?\\d|30", "a number from 0 to 30", "div_precision_increment");
    number(NO_LIMIT, "\\d{1,18}|" + NO_LIMIT, "a number of bytes", "group_concat_max_len");
    number(NO_LIMIT, "\\d{1,18}|" + NO_LIMIT, "a number of rows", "sql_select_limit");
    text("utf8mb4", UTF8, "only UTF-8", "character_set_connection");
    // A dump defines each view in the character set of the client that made it.
    text(
        "utf8mb4",
        UTF8 + "|latin1|ascii",
        "only UTF-8, or latin1 for CREATE VIEW",
        "character_set_client");
    text("utf8mb4", UTF8 + "|latin1|ascii|binary|", "only UTF-8 or NULL", "character_set_results");
    text(
        Collation.SERVER.sql(),
        "(" + UTF8 + "|latin1|ascii)_\\w+",
        "only a collation of UTF-8, latin1 or ascii",
        "collation_connection");
    text(SERVER_ZONE, ".*", "", TIME_ZONE);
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
    // MariaDB's ODBC driver sets them, though the handshake offers no tracking.
    text("", "[\\w,* ]{0,1000}", "a list of names", "session_track_system_variables");
    text("OFF", "ON|OFF|[01]", "ON or OFF", "session_track_schema");
  }

  private MySqlVariables() {}

  /** The value of a variable or of one of Weft's settings, by its name as lexed. */
  public static Optional<Expression.Literal> lookup(String name, SessionState session) {
    if (UserVariables.isOne(name)) {
      return Optional.of(UserVariables.lookup(name, session.settings()));
    }
    Settings settings = inScope(session.settings(), isGlobal(name));
    String bare = bareName(name);
    Variable variable = VARIABLES.get(bare);
    if (variable != null) {
      return Optional.of(literal(value(bare, settings), variable.type()));
    }
    return Settings.declared(bare)
        .map(
            setting -> {
              Object value = settings.get(setting);
              boolean whole =
                  value instanceof Boolean
                      || value instanceof Long
                      || countsMilliseconds(bare, settings);
              return literal(text(setting, settings), whole ? Types.INT64 : Types.STRING);
            });
  }

  public static boolean isGlobal(String name) {
    return name.toLowerCase(Locale.ROOT).matches("@@(global|persist)\\..*");
  }

  /** What a session on the MySQL port begins with, once SET GLOBAL has changed these. */
  public static Settings initial(Map<String, String> globals) {
    Map<String, String> all = new HashMap<>(PORT_DEFAULTS.changed());
    all.putAll(globals);
    return new Settings(all);
  }

  /** A statement's settings, from which it can read the global values too. */
  public static Settings knowing(Map<String, String> globals, Settings settings) {
    Map<String, String> all = new HashMap<>(settings.changed());
    globals.forEach((name, text) -> all.put(GLOBAL + name, text));
    return new Settings(all);
  }

  private static Settings inScope(Settings session, boolean global) {
    if (!global || session.get(Settings.SQL_DIALECT) != Dialect.MYSQL) {
      return global ? Settings.DEFAULTS : session;
    }
    return initial(
        session.changed().entrySet().stream()
            .filter(entry -> entry.getKey().startsWith(GLOBAL))
            .collect(
                Collectors.toMap(
                    entry -> entry.getKey().substring(GLOBAL.length()), Map.Entry::getValue)));
  }

  /** MySQL and ClickHouse both have a max_execution_time. It is kept in ClickHouse's seconds. */
  public static boolean countsMilliseconds(String name, Settings settings) {
    return name.equals(Settings.MAX_EXECUTION_TIME.name())
        && settings.get(Settings.SQL_DIALECT) == Dialect.MYSQL;
  }

  public static String seconds(String milliseconds) {
    if (!milliseconds.matches("\\d{1,12}")) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The variable max_execution_time takes whole milliseconds, as in MySQL, not "
              + SqlText.string(milliseconds));
    }
    return new BigDecimal(milliseconds).movePointLeft(3).stripTrailingZeros().toPlainString();
  }

  private static String text(Setting<?> setting, Settings settings) {
    return countsMilliseconds(setting.name(), settings)
        ? Long.toString(settings.get(Settings.MAX_EXECUTION_TIME).toMillis())
        : settings.text(setting);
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
    Settings settings = inScope(session, global);
    Map<String, String> values = new TreeMap<>();
    Settings.DECLARED.forEach(setting -> values.put(setting.name(), text(setting, settings)));
    VARIABLES.forEach(
        (name, variable) -> {
          String value = value(name, settings);
          values.put(name, variable.type().equals(FLAG) ? value.equals("1") ? "ON" : "OFF" : value);
        });
    values.put("tx_isolation", values.get("transaction_isolation"));
    values.put("tx_read_only", values.get("transaction_read_only"));
    return values;
  }

  /** The bare names, in order. */
  public static Set<String> names() {
    return Collections.unmodifiableSet(VARIABLES.keySet());
  }

  /** Null if it has its first value. */
  public static @Nullable String changed(String name, Settings settings) {
    return settings.changed().get(PREFIX + name);
  }

  public static String value(String name, Settings settings) {
    String initial = variable(name).initial();
    return settings
        .changed()
        .getOrDefault(PREFIX + name, initial.equals(SERVER_ZONE) ? ServerZone.name() : initial);
  }

  /** The settings with a variable changed, or with its first value again if the text is null. */
  public static Settings assign(String name, @Nullable String text, Settings settings) {
    Variable variable = variable(name);
    Pattern allowed = variable.allowed();
    if (text == null) {
      return settings.without(PREFIX + name);
    }
    Boolean flag = variable.type().equals(FLAG) ? Setting.parseFlag(text) : null;
    String value = flag == null ? text : flag ? "1" : "0";
    if (allowed == null && !value.equalsIgnoreCase(value(name, settings))) {
      throw new WeftException(ErrorCode.READONLY, "The variable " + name + " is read-only");
    }
    if (allowed != null && !allowed.matcher(value).matches()) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The variable %s takes %s, not %s"
              .formatted(name, variable.accepted(), SqlText.string(text)));
    }
    return settings.with(PREFIX + name, spelling(name, value));
  }

  private static String spelling(String name, String value) {
    return switch (name) {
      case TIME_ZONE -> TimeZones.spelling(value);
      case "transaction_isolation" -> value.toUpperCase(Locale.ROOT);
      case "sql_mode" ->
          Splitter.on(',')
              .omitEmptyStrings()
              .splitToStream(value.toUpperCase(Locale.ROOT))
              .distinct()
              .collect(Collectors.joining(","));
      default -> value.toLowerCase(Locale.ROOT);
    };
  }

  public static Settings withLastInsertId(long id, Settings settings) {
    String text = Long.toUnsignedString(id);
    return settings.with(PREFIX + "last_insert_id", text).with(PREFIX + "identity", text);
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

  private static void flag(String initial, String names) {
    declare(names, new Variable(initial, FLAG, Pattern.compile("[01]"), "0, 1, OFF or ON"));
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
